"""Pictures of a Hessian."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from landscape.curvature.dense import Spectrum
from landscape.curvature.lanczos import Density, Extremes
from landscape.figures.panels import (
    BLUE,
    CELL_RANGE,
    INK,
    MUTED,
    ORANGE,
    Panel,
    categories,
    cells,
    line,
    series,
    signed_log,
    spanning,
)
from landscape.figures.scales import Axis
from landscape.runtime.arrays import Floats
from landscape.text.messages import tr
from landscape.text.numbers import number, signed

POSITIVE, NEGATIVE = BLUE.named(tr("positive")), ORANGE.named(tr("negative"))
ZERO = MUTED.named(tr("zero"))
MOST_CELLS = 240
DECADES = 3


def _axis(values: Floats, depth: float) -> Axis:
    """Returns a signed log axis down to the smallest |λ| or `depth` × the largest, if more."""
    top = float(np.abs(values).max()) or 1.0
    knee = max(float(np.abs(values).min()), depth * top, 1e-290)
    return signed_log(float(values.min()), float(values.max()), knee)


def sorted_panel(spectrum: Spectrum) -> Panel:
    values, cutoff = spectrum.eigenvalues, spectrum.cutoff
    ranks, across = np.arange(1, len(values) + 1), Axis(0, len(values) + 1, False)
    band = series("band", [0, across.high], [cutoff] * 2, MUTED, [-cutoff] * 2)
    kinds = (NEGATIVE, values < -cutoff), (ZERO, abs(values) <= cutoff), (POSITIVE, values > cutoff)
    mark = "dots" if len(values) > 40 else "ball"
    dots = [series(mark, ranks[rows], values[rows], look) for look, rows in kinds]
    aside = tr("zero means |λ| ≤ {cutoff}", cutoff=number(cutoff))
    foot = tr("in ascending order; the vertical scale is logarithmic on both sides of 0")
    return Panel(
        tr("Eigenvalues"),
        across,
        _axis(values, 1e-10),
        [band, *dots],
        foot,
        aside,
        name="eigenvalues",
    )


def density_panel(density: Density) -> Panel:
    # Quadrature cannot tell small eigenvalues apart, so the middle bar takes them all.
    axis = _axis(density.nodes, 1e-2)
    ends = np.arcsinh(np.array([axis.low, axis.high]) / axis.knee)
    width = np.ptp(ends) / 24
    edges = axis.knee * np.sinh(
        width * (np.arange(ends[0] // width - 1, ends[1] // width + 2) + 0.5)
    )
    weights, middles = (
        np.histogram(density.nodes, edges, weights=density.weights)[0],
        edges[:-1] + edges[1:],
    )
    inner = edges[:-1] * edges[1:] < 0
    kinds = (
        (NEGATIVE, (middles < 0) & ~inner),
        (ZERO.named(tr("near zero")), inner),
        (POSITIVE, (middles > 0) & ~inner),
    )
    low = max(float(weights[weights > 0].min()) / 3, 1e-7)
    bars = [
        series(
            "bars",
            edges,
            np.where(rows & (weights > low), weights, np.nan),
            look,
            0 * weights + low,
        )
        for look, rows in kinds
    ]
    across = replace(axis, low=float(edges[0]), high=float(edges[-1]))
    foot = tr("λ, on a scale that is logarithmic on both sides of 0")
    return Panel(
        tr("Share of the eigenvalues"),
        across,
        Axis(low, 1.5, True),
        bars,
        foot,
        tr("a Lanczos estimate"),
        name="share-of-the-eigenvalues",
    )


def extremes_panel(ends: Extremes) -> Panel:
    values, errors = np.array([ends.lowest, ends.highest]), np.array(ends.residuals)
    marks = []
    for place, value, error in zip((0.5, 1.5), values, errors, strict=True):
        look = POSITIVE if value > error else NEGATIVE if value < -error else ZERO
        label = f"{signed(value, 6)} ± {number(error, 2)}"
        marks.append(series("bars", [place - 0.25, place + 0.25], [value], look.named(label), [0]))
        marks.append(line([place, place], [value - error, value + error], INK))
    up = spanning([values - errors, values + errors], zero=True)
    aside = "" if ends.converged else tr("not converged")
    return Panel(
        tr("Extreme eigenvalues"),
        categories([tr("lowest"), tr("highest")]),
        up,
        marks,
        aside=aside,
        name="extreme-eigenvalues",
    )


def matrix_panel(spectrum: Spectrum, names: Sequence[str]) -> Panel:
    n = len(spectrum.hessian)
    stride = -(-n // MOST_CELLS)
    starts = np.arange(0, n, stride)
    high, low = (
        pool.reduceat(pool.reduceat(spectrum.hessian, starts, 0), starts, 1)
        for pool in (np.maximum, np.minimum)
    )
    pooled = np.where(high >= -low, high, low)[::-1]
    top, size = float(np.abs(pooled).max()), len(starts) * stride
    level = 1 + np.log10((np.abs(pooled) / (top or 1)).clip(1e-300)) / DECADES
    picture = cells(
        "shades", pooled < 0, (CELL_RANGE - 1) * level, (POSITIVE, NEGATIVE), CELL_RANGE
    )
    middles = [(block.start + block.stop) / 2 for block in spectrum.blocks]
    x = Axis(0, size, False, ticks=tuple(zip(middles, names, strict=True)))
    y = Axis(0, size, False, ticks=tuple((size - at, name) for at, name in x.ticks))
    cuts = np.outer([block.stop for block in spectrum.blocks], [1, 1, np.nan]).ravel()
    along = np.resize([0, size, np.nan], len(cuts))
    borders = line(np.r_[cuts, along], np.r_[along, size - cuts], replace(INK, width=0.7))
    aside = tr(
        "|H| from {low} to {high}, on a log scale",
        low=number(top / 10**DECADES, 2),
        high=number(top, 2),
    )
    foot = (
        tr("each cell shows the largest of {stride}×{stride} entries", stride=stride)
        if stride > 1
        else ""
    )
    return Panel(
        tr("Hessian"), x, y, [borders], foot, aside, equal=True, cells=picture, name="hessian"
    )
