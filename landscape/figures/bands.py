"""Series for what was measured on several seeds, and for distributions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from landscape.figures.panels import MUTED, RunStyle, Series, line, series
from landscape.figures.scales import Axis
from landscape.runtime.arrays import Floats


class Band(NamedTuple):
    low: Floats
    middle: Floats
    high: Floats


def band_of(values: Floats) -> Band:
    """Returns the range and the median of values by [seed, ...], over the seeds that have one."""
    kept = np.ma.masked_invalid(values)
    return Band(*(np.ma.filled(f(kept, 0), np.nan) for f in (np.min, np.ma.median, np.max)))


def banded(x: ArrayLike, values: Floats, look: RunStyle, dots: bool = False) -> list[Series]:
    """Returns a band and its line, for values by [seed, x]."""
    low, middle, high = band_of(values)
    marks = [series("band", x, high, look.named(""), low), line(x, middle, look)]
    return marks + [series("ball", x, middle, look.named(""))] * dots


def places_axis(places: Sequence[float]) -> Axis:
    """Returns a logarithmic axis with a tick at each place."""
    ticks = tuple((float(place), f"{place:,g}") for place in places)
    return Axis(places[0] / 1.25, places[-1] * 1.25, True, ticks=ticks)


def upright(place: float, axis: Axis, label: str = "") -> Series:
    return line([place, place], [axis.low, axis.high], MUTED.dashed.named(label))


def violins(edges: Floats, counts: Floats, look: RunStyle) -> Series:
    """Draws an upright histogram for each row of counts, at x = 1, 2 and so on.

    Widths go as the root of the count, so that a spike does not hide the rest.
    """
    halves = 0.46 * np.sqrt(counts / counts.max(axis=1, keepdims=True).clip(1))
    middles = np.arange(1, len(counts) + 1)[:, None]
    x = np.append(np.stack([middles - halves, middles + halves], axis=-1), 0)
    # Every second bar is a gap, which leads from one bin's right end to the next one's left.
    top, base = (
        np.stack([np.where(counts > 0, ends, np.nan), np.full(counts.shape, np.nan)], -1).ravel()
        for ends in (edges[1:], edges[:-1])
    )
    return series("bars", x, top, look, base)
