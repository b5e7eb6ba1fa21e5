"""Controls as data, which player/controls/form.js draws.

A control shows the scene's value at its `path`, and sends an edit of that path. One that is made
by `command` gives the browser's shell a command instead, and shows its own `value`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from landscape.runtime.arrays import Floats
from landscape.runtime.settings import Setting
from landscape.scenes.base import BaseScene
from landscape.text.messages import tr
from landscape.text.numbers import number

Value = str | float | bool | None


def command(name: str) -> str:
    """Returns what a control has in the place of a path, to send that command."""
    return f"!{name}"


class Control:
    """The player is told the name of each one's class, as its `type`."""


@dataclass(frozen=True)
class Menu(Control):
    path: str
    label: str
    options: Sequence[tuple[Value, str]]
    value: Value = None
    style: Literal["menu", "radios", "inline"] = "menu"
    help: str = ""
    notes: Mapping[str, str] = field(default_factory=dict)
    """By option, what to say beneath the menu while that one is chosen."""


def menu(path: str, label: str, titles: Mapping[Any, str], **more: Any) -> Menu:
    return Menu(path, label, list(titles.items()), **more)


@dataclass(frozen=True)
class Switch(Control):
    """Where the path holds a list, it adds or removes `on`."""

    path: str
    label: str
    on: Value = True
    off: Value = False
    per: str = ""
    """A field of the scene, of which `on` is then a multiple, rounded down to 1 or more."""


@dataclass(frozen=True)
class NumberBox(Control):
    path: str
    label: str
    limits: tuple[float, float]
    step: float
    """What its two buttons add and subtract. With 0 it has none."""
    whole: bool = True
    value: float | None = None


@dataclass(frozen=True)
class TextBox(Control):
    path: str
    label: str
    value: str
    longest: int
    placeholder: str = ""
    rows: int = 1
    on_enter: bool = False
    """It waits for Enter, and does not send each key."""


@dataclass(frozen=True)
class Button(Control):
    label: str
    edits: Mapping[str, Any]
    playhead: str = ""
    """A path that it also sets, to the update at the playhead."""
    icon: str = ""
    disabled: bool = False


@dataclass(frozen=True)
class FileButton(Control):
    """Sends the file's `name`, and its `data` in base64, cut off one byte past `most_bytes`."""

    path: str
    label: str
    most_bytes: int


@dataclass(frozen=True)
class PointsBox(Control):
    """The scene's points as text, which the player reads itself."""

    most: int


@dataclass(frozen=True)
class Note(Control):
    text: str


@dataclass(frozen=True)
class TextTable(Control):
    """Its title opens it: in place, or if it is `wide` over the page."""

    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    wide: bool = False


@dataclass(frozen=True)
class Group(Control):
    """Folded under its title; or with none, side by side."""

    controls: Sequence[Control]
    title: str = ""
    open: bool = False


class Example(NamedTuple):
    name: str
    title: str
    note: str
    scene: BaseScene


@dataclass(frozen=True)
class Examples(Control):
    """Each one's note shows only while the scene is that one's."""

    examples: Sequence[Example]


@dataclass(frozen=True, eq=False)
class SideControls:
    """Beside the picture. They need no result, so a refusal keeps the one that would undo it."""

    sliders: Mapping[str, Setting] = field(default_factory=dict)
    menus: Sequence[Menu] = ()
    buttons: Sequence[Button] = ()
    marks: Floats | None = None
    """The update at each frame of the playhead, until a board has its own."""
    playhead: str = ""
    """The path of the scene that follows the playhead."""

    def paths_for(self, scene: BaseScene) -> list[str]:
        """Returns the paths that a slide or a figure can offer a control for."""
        paths = [*self.sliders, *(menu.path for menu in self.menus), "convention"]
        paths += ["cases"] * bool(self.buttons)
        for i, run in enumerate(getattr(scene, "runs", ())):
            paths += [f"runs.{i}.{name}" for name in run.model_extra]
        return paths + [path for path in ("rate_scale", "start") if hasattr(scene, path)]

    def describe(self, path: str, value: Any) -> str:
        """Names a setting and a value of it, in the words of its control."""
        label = self.sliders[path].label if path in self.sliders else path
        for one in (menu for menu in self.menus if menu.path == path):
            label, value = one.label, dict(one.options).get(value, value)
        text = number(value, 6) if isinstance(value, int | float) else value
        return tr("{field:.60}: {reason}", field=label, reason=text)


@dataclass(frozen=True)
class PageHeading:
    title: str
    about: str = ""
    detail: str = ""
    mathml: str = ""
    formula: TextBox | None = None
    """It takes the title's place."""
    mistake: bool = False
    """`about` says what is wrong with the formula."""


@dataclass(frozen=True, eq=False)
class PageControls:
    heading: PageHeading
    sidebar: Sequence[Control]
    settings: Sequence[Control] = ()
    """The rest of the sidebar, which an exported page offers too."""
    side: SideControls = field(default_factory=SideControls)
    incomplete: bool = False
    """They depend on a visitor's table, which only a worker reads, so a payload brings the rest."""
