"""What the player is told before anything is computed: the page, the scene and the controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from landscape.optim.base import Line
from landscape.runtime.settings import Setting
from landscape.scenes.base import BaseScene
from landscape.views.controls import Control, Menu, PageControls, SideControls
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
    figures: Mapping[str, str]
    """Plotly's figure for each view as JSON, with no values."""


class PageLink(NamedTuple):
    name: str
    title: str
    group: str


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


class QuestionText(NamedTuple):
    kind: str
    text: str
    answer: str
    scene: BaseScene
    """The one that they were written for."""


@dataclass(frozen=True)
class SlideState:
    course: str
    language: str
    index: int
    count: int
    before: bool
    after: bool
    title: str
    text: str
    equation: str
    scene: BaseScene
    """As it is before any edit."""
    controls: SideControls | None
    """The page's own make way for these."""
    question: QuestionText | None
    note: str = ""
    """Says that it is a recording, if it is one."""
    address: str = ""
    """The query that opens it."""
    sidebar: Sequence[Control] = ()
    offered: SideControls | None = None
    """On a slide of the visitor's own, all the controls that it could have."""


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
    slide: SlideState | None = None
    gallery: Sequence[Card] = ()
    """With any, it takes the place of the scene."""
    navigation: Sequence[PageLink] = ()
    formats: Sequence[tuple[str, str]] = ()
    """The endings and the names of the files that can be exported."""
    on_the_site: str | None = None
    """The static site's page for this scene, if it can show it."""
    saved: str = ""
    """What the browser keeps for the visitor, and hands back to any new connection."""
    added: str = ""
    """A lecture file's text, whose slides the browser is to add to its own."""
    acknowledged: int = 0
    """The number of the last patch that has been applied."""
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
