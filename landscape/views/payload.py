"""What a page shows of a scene. player/server.d.ts is generated from these classes.

An array reaches the player flat, so a list of points is x and y in turn.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from landscape.figures.board import Board, Fact
from landscape.figures.layers import Overlay
from landscape.figures.panels import Cells, Panel
from landscape.figures.rows import MakeRows
from landscape.figures.scales import BANDS, Axis, Scale
from landscape.runtime.arrays import Floats
from landscape.scenes.base import BaseScene
from landscape.surfaces.critical import CriticalCurve, CriticalPoint
from landscape.text.messages import tr
from landscape.views.controls import PageControls, TextTable

UNIT_AXIS = Axis(0, 1, log=False)


def _empty() -> Floats:
    return np.zeros(0)


@dataclass(frozen=True, eq=False)
class MarkedPoint(CriticalPoint):
    name: str
    where: str
    value: str
    spectrum: str


@dataclass(frozen=True, eq=False)
class MarkedCurve(CriticalCurve):
    name: str


@dataclass(frozen=True, eq=False)
class GridData:
    """A surface's losses in a window, with its scales and all that is marked on it."""

    shape: str
    """Changes when Plotly must draw again."""
    axes: tuple[str, str]
    x: tuple[float, float]
    y: tuple[float, float]
    losses: Floats
    """Square, by rows from the lowest y."""
    shade: Scale
    height: Scale
    ticks: Sequence[tuple[float, str]]
    compressed: bool
    """Heights are on a log scale."""
    scales: tuple[float, float]
    """A length for each coordinate, which is written to a thousandth of it or better."""
    fine: Floats | None = None
    """A closer grid for the contours, where the player has no tape to sample."""
    bands: int = BANDS
    masked: str = ""
    """What the gaps in the surface are, if it has any."""
    loss_axis: Axis = UNIT_AXIS
    slope_axis: Axis = UNIT_AXIS
    points: Sequence[MarkedPoint] = ()
    curves: Sequence[MarkedCurve] = ()
    complete: bool = True
    """False when there are more critical points than are listed."""
    layers: Sequence[str] = ()
    overlays: Sequence[Overlay] = ()
    table: TextTable | None = None


@dataclass(frozen=True, eq=False)
class RunData:
    index: int
    """Its place among the scene's runs, and then the board's guests."""
    kind: str = ""
    verdict: str = ""
    path: Floats = field(default_factory=_empty)
    loss: Floats = field(default_factory=_empty)
    diverged_at: int | None = None
    ending: str = tr("diverged")
    """The word on its label from then on."""
    lr: float = 0
    epsilon: float = 0
    slope: Floats = field(default_factory=_empty)
    inner: Mapping[str, Floats] = field(default_factory=dict)
    """The gradient, the step and the rule's state, for each coordinate."""
    step: int | None = None
    overshoots: bool = False
    lowest: bool = False
    """These three are as in its `Outcome`."""


@dataclass(frozen=True, eq=False)
class SwarmData:
    """A frame every `stride` steps, with `units` to the window, and −1 for outside it."""

    stride: int
    units: int
    frames: NDArray[np.int16]
    ends: Sequence[Fact]


@dataclass(frozen=True, eq=False)
class AnatomyData:
    """The Saddles page's point, with its numbers written out."""

    loss: str
    gradient: Sequence[str]
    hessian: Sequence[str]
    equation: str
    eigenpairs: Sequence[tuple[str, str]]
    verdict: str
    along_cut: str
    way_out: float | None
    """The angle of the negative eigenvector, in degrees."""
    escape_length: float | None
    overlays: Sequence[Overlay]
    cut: Panel
    step: Floats
    """Its x and y, its true loss, and its predicted loss."""
    predicted: Sequence[str]
    real: Sequence[str]


@dataclass(frozen=True, eq=False)
class MapData:
    kind: Literal["none", "starts", "momentum", "sweep", "escape"]
    caption: str
    ignores: str = ""
    """A pattern for the fields of a link on which it does not depend."""
    cells: Cells | None = None
    """A map of starts, which lies on the picture."""
    panel: Panel | None = None
    """Any other map."""
    legend: Sequence[Fact] = ()
    x: Floats = field(default_factory=_empty)
    y: Floats = field(default_factory=_empty)
    """The middles of the cells; or where each of `runs` is drawn, by [x, run]."""
    runs: Sequence[int] = ()
    best: Sequence[tuple[int, float]] = ()
    """Runs with their tuned rates."""
    starts: Floats = field(default_factory=_empty)
    rows: MakeRows = field(default=list, metadata={"sent": False})


class Answer(NamedTuple):
    options: Sequence[str]
    right: int | None


@dataclass(frozen=True, eq=False)
class Payload:
    scene: BaseScene
    board: Board | None = None
    grid: GridData | None = None
    runs: Sequence[RunData] = ()
    point: Floats = field(default_factory=_empty)
    """The x, y and loss of the start, or of the Saddles page's point."""
    lowest: Floats | None = None
    """Where the lowest minimum found is."""
    factors: Floats | None = None
    """What multiplies the rates at each step, if there is a schedule."""
    swarm: SwarmData | None = None
    anatomy: AnatomyData | None = None
    map: MapData | None = None
    frames: Sequence[Sequence[Overlay]] = ()
    """What lies on a board's surface at each frame."""
    answers: Mapping[str, Answer] = field(default_factory=dict)
    """To the kinds of question that a slide may ask about this result."""
    refusal: str = ""
    """Why there is no result, in a sentence."""
    rows: MakeRows = field(default=list, metadata={"sent": False})
    """The numbers behind it, for a CSV file."""
    controls: PageControls | None = None
    """With what a visitor's table adds."""
    page: str = ""
    device: str = ""
