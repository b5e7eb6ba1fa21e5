"""A headline, panels and facts about one result, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from landscape.figures.layers import Overlay
from landscape.figures.panels import Panel, RunStyle
from landscape.figures.rows import MakeRows
from landscape.runtime.arrays import Floats
from landscape.surfaces.surface import Surface


class Fact(NamedTuple):
    label: str
    value: str
    look: RunStyle | None = None


class Path(NamedTuple):
    look: RunStyle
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
    surface_paths: SurfacePaths | None = field(default=None, metadata={"sent": False})
    guests: Sequence[RunStyle] = ()
    """For runs beyond the scene's own."""
    rows: MakeRows | None = field(default=None, metadata={"sent": False})
    """Its numbers, where the points of its main panels would not do."""
