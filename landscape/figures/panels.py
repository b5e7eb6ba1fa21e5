"""Small charts as plain data. The player, Matplotlib and Plotly all draw from these."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from landscape.figures.scales import Axis
from landscape.optim.base import RULES, Optimizer
from landscape.runtime.arrays import Floats
from landscape.text.messages import tr
from landscape.text.numbers import number

DASHES = ((), (7, 6), (1, 5), (10, 5, 1, 5))
ROUNDING = 1e-13
"""A loss, a slope or an eigenvalue below this cannot be told from rounding error."""
RUNS = "runs"
"""The name that all panels about a single run share, so that they are shown or hidden together."""


@dataclass(frozen=True)
class RunStyle:
    """How a series is drawn. The colours are for a light page and a dark one."""

    colors: tuple[str, str]
    label: str = ""
    """Its entry in the panel's key, if it needs one."""
    dash: tuple[int, ...] = ()
    width: float = 2

    def named(self, label: str) -> Self:
        return replace(self, label=label)

    @property
    def dotted(self) -> Self:
        return replace(self, label="", dash=(1, 4), width=1.5)

    @property
    def dashed(self) -> Self:
        return replace(self, dash=DASHES[1], width=1.5)


INK = RunStyle(("#1b2533", "#e8edf4"))
MUTED = RunStyle(("#7d8899", "#8592a6"))
BLUE = RunStyle(("#2f6fb3", "#6fa8e6"))
ORANGE = RunStyle(("#d2620f", "#ffa04f"))
GREEN = RunStyle(("#138a6b", "#4fd1ab"))
PURPLE = RunStyle(("#8d4bb8", "#c79af0"))
_MORE_HUES = (
    "#c9a400 #d6547e #27a9c4 #8a6a4a #7f9c1c #7d8899 #d92b2b #6a5cff #f08ad8 #19c93c "
    "#c400c4 #f2a07b #0d7a85 #9c2f4f #b7cf00 #adad7a"
)
HUES = BLUE, ORANGE, GREEN, PURPLE, *(RunStyle((c, c)) for c in _MORE_HUES.split())
"""One for each class, up to the most that a table may have."""
SPARE_COLORS = [rule.colors for rule in RULES.values()]
"""A rule's second run takes the one that is least like those of the other runs."""


def _apart(one: tuple[str, str], other: tuple[str, str]) -> float:
    return math.dist(*(bytes.fromhex(light[1:]) for light, _ in (one, other)))


def looks_of(rules: Sequence[type[Optimizer]]) -> list[RunStyle]:
    """Returns a distinct style for each run, just as `looksOf` in player/theme.js does."""
    looks: list[RunStyle] = []
    for i, rule in enumerate(rules):
        if before := [one.label for one in rules[:i]].count(rule.label):
            used = {one.colors for one in rules} | {one.colors for one in looks}
            label = tr("{rule} {number}", rule=rule.label, number=before + 1)
            colors = max(SPARE_COLORS, key=lambda one: min(_apart(one, other) for other in used))
            looks.append(RunStyle(colors, label, DASHES[before % len(DASHES)]))
        else:
            looks.append(RunStyle(rule.colors, rule.label))
    return looks


@dataclass(frozen=True, eq=False)
class Series:
    """One set of marks in a panel, such as a line or some dots.

    `x` and `y` each hold one row, or a row for each frame of the playhead. NaN is a gap.
    """

    kind: Literal["line", "dots", "rings", "ball", "halo", "crosses", "band", "bars"]
    x: Floats
    y: Floats
    look: RunStyle
    base: Floats | None = None
    """The lower edge of a band or of bars. Bars stand between successive values of `x`."""
    count: int = 0
    """The length of a row of `y`."""

    def __post_init__(self) -> None:
        for name in ("x", "y", "base")[: 2 if self.base is None else 3]:
            object.__setattr__(self, name, np.asarray(getattr(self, name), np.float64))
        object.__setattr__(self, "count", self.y.shape[-1])


def series(kind: Any, x: ArrayLike, y: ArrayLike, look: RunStyle, base: Any = None) -> Series:
    return Series(kind, np.asarray(x), np.asarray(y), look, base)


def line(x: ArrayLike, y: ArrayLike, look: RunStyle) -> Series:
    return series("line", x, y, look)


CELL_RANGE = 1024


@dataclass(frozen=True, eq=False)
class Cells:
    """A picture under the series, by frame, row from the bottom, and column.

    A cell is hue × CELL_RANGE + level. Its hue is an index into `looks`.
    """

    kind: Literal["regions", "field", "shades", "counts", "colors"]
    """Regions are sampled at points, and a line parts those of different hues: a level is a share
    of that frame's `scales`, the largest margin of logits. A field is shades sampled at points.
    Counts are written in their cells. Colours are five bits each of red, green and blue, or −1."""
    values: NDArray[np.int16]
    rows: int
    columns: int
    looks: Sequence[RunStyle]
    scales: Floats
    """For shades and counts, the level that has the full colour."""


def cells(kind: Any, hue: Any, level: Any, looks: Sequence[RunStyle], scales: ArrayLike) -> Cells:
    values = (hue * CELL_RANGE + np.clip(np.round(level), 0, CELL_RANGE - 1)).astype(np.int16)
    rows, columns = values.shape[-2:]
    return Cells(kind, values, rows, columns, looks, np.atleast_1d(scales).astype(float))


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series] = ()
    foot: str = ""
    """What the horizontal axis is."""
    aside: str | Sequence[str] = ""
    """Beside the title; one text, or one for each frame."""
    timed: bool = False
    """The horizontal axis counts updates, and the playhead moves along it."""
    equal: bool = False
    """A unit is as long on both axes."""
    cells: Cells | None = None
    look: RunStyle | None = None
    """Of the run that the whole panel is about."""
    ending: tuple[int, str] | None = None
    """From this frame on there is only this text to show."""
    floor: bool = False
    """Values below a log axis are drawn on its lowest edge, which is marked "≤"."""
    name: str = field(kw_only=True)
    """What a scene's `panels` call it. Saved scenes hold this name, so it must never change."""


def spanning(values: Iterable[ArrayLike], log: bool = False, zero: bool = False) -> Axis:
    """Returns an axis around the finite values, logarithmic only if they differ enough for that.

    `log` and `zero` are for computed sizes, in which rounding error is drawn as the 0 that it is.
    """
    kept = np.concatenate([np.zeros(0), *map(np.ravel, values)])
    kept = kept[np.abs(kept) < 1e290]
    if (log or zero) and kept.size and np.abs(kept).max() < ROUNDING:
        return Axis(-0.06, 1, log=False)
    if log and (positive := kept[kept > 1e-290]).size and positive.max() > 6 * positive.min():
        high = float(positive.max())
        low = max(float(positive.min()), 1e-8 * high, ROUNDING / 10)
        return Axis(low / 1.3, 1.3 * high, log=True)
    low, high = (float(kept.min()), float(kept.max())) if kept.size else (0.0, 1.0)
    # Rounding error is not magnified to fill the chart.
    margin = 0.06 * max(high - low, 1e-3 * abs(high)) or 1
    if zero:
        margin = 0.06 * max(high, -low) or 1
        return Axis(low - margin if low < 0 else 0, max(high, 0) + margin, log=False)
    return Axis(max(low - margin, 0) if log else low - margin, high + margin, log=False)


def signed_log(low: float, high: float, knee: float) -> Axis:
    """Returns an axis that is linear within ±knee and logarithmic beyond.

    The knee is rounded down to a power of ten.
    """
    knee = float(10 ** np.floor(np.log10(knee)))
    low, high = min(2 * low, -3 * knee), max(2 * high, 3 * knee)
    powers = knee * 10.0 ** np.arange(np.log10(max(high, -low) / knee))[::-1]
    powers = powers[:: len(powers) // 6 + 1]
    ticks = [(float(at), number(at).replace("1×", "")) for at in (0, *powers, *-powers)]
    return Axis(low, high, False, knee, tuple(t for t in ticks if low <= t[0] <= high))


def categories(names: Sequence[str]) -> Axis:
    """Returns an axis that starts at 0 and gives one unit to each name."""
    return Axis(0, len(names), False, ticks=tuple((i + 0.5, name) for i, name in enumerate(names)))


def shares(low: float = 0) -> Axis:
    """Returns an axis for fractions up to 1, whose ticks are written as percentages."""
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.25) if 1 - low <= 4.01 * step)
    marks = 1 - step * np.arange(max(np.ceil((1 - low) / step - 1e-9), 1) + 1)
    ticks = tuple((float(at), f"{abs(at):.0%}") for at in marks)
    return Axis(float(marks[-1]) - step / 10, 1 + step / 10, False, ticks=ticks)


def until(last: float) -> Axis:
    return Axis(0, max(float(last), 1), log=False)


def thinned(x: Any, y: Floats, most: int = 1200) -> tuple[Floats, Floats]:
    """Keeps the lowest and highest point of each stretch, so that no spike is lost."""
    if len(y) <= most:
        return x, y
    width = -(-2 * len(y) // most)
    stretches = np.pad(y, (0, -len(y) % width), mode="edge").reshape(-1, width)
    ends = np.stack([stretches.argmin(1), stretches.argmax(1)]) + width * np.arange(len(stretches))
    kept = np.union1d(ends.clip(max=len(y) - 1), [0, len(y) - 1])
    return x[kept], y[kept]
