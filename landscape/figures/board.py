"""All that one page shows about a scene, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from landscape.figures.layers import Overlay
from landscape.figures.panels import Look, Panel
from landscape.runtime.settings import Floats, Setting
from landscape.surfaces.surface import Surface


class Fact(NamedTuple):
    label: str
    value: str
    look: Look | None = None


class Choice(NamedTuple):
    """The values that one path of the scene may take, with their names."""

    path: str
    label: str
    options: Sequence[tuple[Any, str]]


class Action(NamedTuple):
    """A button. With `playhead`, it also sets that path to the update at the playhead."""

    label: str
    edits: Mapping[str, Any]
    playhead: str = ""


class Path(NamedTuple):
    look: Look
    points: Floats
    """One for each frame, and NaN once it has diverged."""


class SurfacePaths(NamedTuple):
    """A surface for the stage, in the place of the main panels."""

    surface: Surface
    axes: tuple[str, str]
    paths: Sequence[Path] = ()
    frames: Sequence[Sequence[Overlay]] = ()
    """What else lies on it at each frame."""


@dataclass(frozen=True, eq=False)
class Board:
    headline: str = ""
    """What the result says, in a sentence or two."""
    main: Sequence[Panel] = ()
    caption: str = ""
    """How to read the main panels."""
    side: Sequence[Panel] = ()
    facts: Sequence[Fact] = ()
    marks: Floats | None = None
    """The update at each frame of the playhead. Without them there is no playback."""
    counters: Sequence[str] = ()
    """What the player's counter says at each frame, if not just the update."""
    surface_paths: SurfacePaths | None = None
    playhead: tuple[str, int] | None = None
    """The path of the scene that follows the playhead, and the frame that this board is for."""
    sliders: Mapping[str, Setting] = field(default_factory=dict)
    choices: Sequence[Choice] = ()
    actions: Sequence[Action] = ()
    guests: Sequence[Look] = ()
    """For runs beyond the scene's own."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Runs, grid and figures, in the form that the race page has them."""
