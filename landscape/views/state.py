"""What the player is told before anything is computed: the page, the scene and the controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from landscape.optim.base import Line
from landscape.runtime.settings import Setting
from landscape.scenes.base import BaseScene
from landscape.views.controls import Control, Menu, PageControls
from landscape.views.payload import Payload
from landscape.views.surfaces.tapes import CommonTapes, LiveSurface, RuleTapes

SideName = Literal["board", "race", "saddles", "update", "maps"]
RunControls = Literal["", "rows", "chooser"]


@dataclass(frozen=True)
class RuleData:
    label: str
    colors: tuple[str, str]
    equations: Sequence[Line]
    shows: Mapping[str, str]
    """The symbol of each part of its state."""
    settings: Mapping[str, Setting]
    rare: bool
    """It is offered under "More"."""
    editable: bool
    """It can be opened as text."""
    reading: str
    """Which of a typed rule's names were taken for the gradient or the rate."""


class OwnRule(NamedTuple):
    """One that a visitor typed, or that a program brought."""

    data: RuleData
    tapes: RuleTapes | None


class RuleMistake(NamedTuple):
    run: int
    text: str
    reason: str
    at: int | None


class RunChart(NamedTuple):
    """A panel that is filled from the runs, and so follows a race that the player computes."""

    name: str
    title: str
    quantity: str
    """Either "loss", "slope" or "factors", or a name in a run's `inner`."""
    unless: str = ""
    """It is left out for a run whose `inner` has this."""


@dataclass(frozen=True)
class PictureRules:
    """What the screen and exported pictures must decide alike."""

    few_points: int = 5
    """Up to this many critical points, each label gives the kind."""
    crowd: int = 16
    crowd_in_3d: int = 9
    """With more points than these, only the lowest of each kind is labelled."""
    camera: tuple[float, float, float] = (-2.05, 0.78, 2.08)
    """For a scene that has none."""
    update_step: int = 3
    """The step at which the Update page waits."""


PICTURE = PictureRules()


@dataclass(frozen=True)
class PageLayout:
    name: str
    doing: str
    side: SideName
    runs: RunControls
    tabs: Menu | None
    charts: Sequence[RunChart]
    rare_panels: Sequence[str]
    rules: Mapping[str, RuleData]
    spare_colors: Sequence[tuple[str, str]]
    rate_scale: Setting
    most_runs: int
    schedules: Mapping[str, Mapping[str, Setting]]
    relief: str
    """Plotly's 3D figure as JSON, with no values."""
    convention: Menu
    """For a slide that offers it."""
    stays: Sequence[str]
    """The fields that choosing another subject or example leaves as they are."""
    fields: Mapping[str, Any]
    """The JSON schema of each field of its scenes, with which the player reads and writes links."""
    picture: PictureRules = PICTURE


@dataclass(frozen=True)
class PageLink:
    name: str
    title: str
    group: str
    subject: str = ""
    """The field that says what its scenes are about. Pages with the same one share a scene."""


@dataclass(frozen=True)
class Card:
    """One entry of the gallery."""

    title: str
    line: str
    page: str
    name: str
    """That of the lesson, or of the example on its page."""
    picture: str
    """A file in player/thumbnails/."""
    words: str
    """What a search looks through, in every language."""


class StoredTapes(NamedTuple):
    common: str
    noise: str
    """The draws that were left out of those, unless no control can ask for them."""


@dataclass(frozen=True)
class FigureOptions:
    """How `ls.show` trims a player to a figure in someone's page."""

    panels: bool
    """It has any beside the picture."""
    views: bool
    """It offers the choice of 2D, 3D and the side view."""
    plays: bool
    """Something in it moves, so it has a playhead."""


@dataclass(frozen=True)
class StoredRecording:
    """The names of the stored messages that a server would send for a scene."""

    state: str
    payloads: Sequence[str]
    tapes: StoredTapes | None


@dataclass(frozen=True)
class DeckSlide:
    """A slide as a lecture file has it. Its words may be messages, which follow the language."""

    title: str
    notes: str
    equation: str
    controls: Sequence[str] | None
    cases: Sequence[Mapping[str, Any]]
    question: Mapping[str, Any] | None
    goal: Mapping[str, Any] | None
    hint: str
    plain: bool
    text_only: bool = field(metadata={"sent as": "text_only"})
    page: str
    scene: BaseScene
    key: str
    """The browser keeps a visitor's work under it. With none, it keeps nothing."""
    recording: StoredRecording | None


class Practice(NamedTuple):
    """A slide of the course of exercises."""

    title: str
    step: int
    key: str


@dataclass(frozen=True)
class Deck:
    title: str
    language: str
    slides: Sequence[DeckSlide]
    practice: Sequence[Practice] = ()
    """The exercises that its last slide points at."""


@dataclass(frozen=True)
class DeckEntry:
    name: str
    page: str
    """For a recorded example, the page that it stands in for."""
    titles: Mapping[str, str]
    stored: Mapping[str, str]
    """The name of its stored message. This and the title are by language."""


@dataclass(frozen=True)
class Shelf:
    """The decks that one page offers, such as the lessons."""

    field: str
    """What names one of them in a link."""
    label: str
    decks: Sequence[DeckEntry]
    sidebar: Sequence[Control] = ()


@dataclass(frozen=True)
class Library:
    shelves: Mapping[str, Shelf]
    """By page."""
    galleries: Mapping[str, str]
    """The name of the stored cards, by language."""


@dataclass(frozen=True)
class AppSetup:
    """What each run of the app's script tells the browser."""

    page: str
    pages: Sequence[PageLink]
    formats: Sequence[tuple[str, str]]
    """The endings and the names of the files that can be exported."""
    site: str
    """The address of a static site, if shared links are to point to one."""
    network: str
    """This computer's address on the network, if the app listens there."""


@dataclass(frozen=True)
class Delivery:
    """A connection's messages, as one rerun brings them."""

    player: str
    connection: str
    tick: int
    applied: int
    """The number of the player's last message that has arrived."""
    before: int
    """How many messages the connection sent before these."""
    messages: Sequence[bytes]


@dataclass(frozen=True)
class StageSetup:
    """What each run of `ls.stage` tells the browser."""

    key: str
    """Unlike the key that Streamlit gives the browser, it lasts when the stage moves."""
    origin: str
    """It changes when the script brings a new scene."""
    page: str
    scene: BaseScene
    controls: Sequence[str] | None
    delivery: Delivery | None


@dataclass(frozen=True, eq=False)
class PageState:
    layout: PageLayout
    scene: BaseScene
    controls: PageControls
    title: str = ""
    """That of the scene's subject."""
    live: LiveSurface | None = None
    """With `common`, this lets the player race by itself."""
    common: CommonTapes | None = None
    own_rules: Mapping[str, OwnRule] = field(default_factory=dict)
    rule_mistake: RuleMistake | None = None
    idle: bool = False
    """Nothing is computed for this scene, since it was refused or is not on show."""
    on_the_site: bool = False
    """Whether a static site could show it."""
    added: str = ""
    """A lecture file's text, whose slides the browser is to add to its own."""
    acknowledged: int = 0
    """The number of the last request that has been applied."""
    restart: bool = True
    """This is another scene, and not an edit of the last, so playback starts again."""
    notice: str = ""


@dataclass(frozen=True)
class JobProgress:
    doing: str = ""
    share: float = 0
    done: bool = False
    failure: str = ""


@dataclass(frozen=True)
class Download:
    name: str
    mime: str
    data: bytes


@dataclass(frozen=True)
class Thumbnail:
    key: str
    """What the player called it."""
    data: bytes
    """As WebP; or nothing, if it could not be drawn."""


@dataclass(frozen=True, eq=False)
class ResultSetup:
    """What `ls.stage` tells the browser of a result that has no scene to compute again."""

    key: str
    origin: str
    state: PageState
    payload: Payload
