"""Lines, arrows and dots that lie on a surface, for either view."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from contourpy import contour_generator

from landscape.figures.scales import BANDS, Scale
from landscape.runtime.arrays import Floats
from landscape.surfaces.anatomy import Anatomy
from landscape.surfaces.flow import SaddleCurves, saddle_curves
from landscape.surfaces.surface import Surface, length
from landscape.surfaces.survey import is_masked
from landscape.text.messages import tr

TAYLOR_RADIUS = 0.27

Layer = Literal["field", "concave", "curves"]


@dataclass(frozen=True)
class Overlay:
    style: str
    """A name in player/picture/overlays.js, which draws the points as lines, arrows or dots."""
    points: Floats
    """Rows of x, y and loss. A row of NaN ends a line, and an arrow is two rows."""


def _field(surface: Surface) -> list[Overlay]:
    points = surface.grid(39)[1::2, 1::2].reshape(-1, 2)
    loss, gradient, _ = surface.derivatives(points)
    shown = ~is_masked(surface, points) & (length(gradient) > 0) & np.isfinite(length(gradient))
    downhill = -gradient[shown] / length(gradient[shown])[:, None]
    tips = points[shown] + 1e-4 * surface.size.min() * downhill
    ends = [np.column_stack([at, loss[shown]]) for at in (points[shown], tips)]
    return [Overlay("field", np.stack(ends, axis=1))]


@np.errstate(all="ignore")
def _concave(surface: Surface) -> list[Overlay]:
    grid = surface.grid(121)
    loss, _, hessian = surface.derivatives(grid)
    masked = is_masked(surface, grid.reshape(-1, 2)).reshape(loss.shape)
    low, high = np.moveaxis(np.linalg.eigvalsh(np.nan_to_num(hessian)), -1, 0)
    # The allowance keeps rounding error along a straight valley from counting as negative.
    lowest = np.where(masked, np.nan, low + 1e-12 * np.abs(high))
    edges = contour_generator(grid[..., 0], grid[..., 1], -lowest).lines(0)
    stipple = np.dstack([grid, loss])[1::2, 1::2][lowest[1::2, 1::2] < 0]
    return [Overlay("concave", stipple), Overlay("concave-edge", _on(surface, edges))]


def _curves(surface: Surface) -> list[Overlay]:
    return curve_overlays(surface, saddle_curves(surface))


def curve_overlays(surface: Surface, found: Sequence[SaddleCurves]) -> list[Overlay]:
    return [
        Overlay("stable", _on(surface, [curves.stable for curves in found])),
        Overlay("unstable", _on(surface, [curves.unstable for curves in found])),
    ]


class LayerKind(NamedTuple):
    label: str
    draw: Callable[[Surface], list[Overlay]]


LAYERS: dict[Layer, LayerKind] = {
    "field": LayerKind(tr("Gradient field"), _field),
    "concave": LayerKind(tr("Negative curvature"), _concave),
    "curves": LayerKind(tr("Stable and unstable curves"), _curves),
}


def taylor_overlays(at: Anatomy, height: Scale) -> list[Overlay]:
    """Draws the Taylor quadratic near the point, as a mesh and at the surface's contour levels."""
    surface, sides = at.surface, np.linspace(-1, 1, 61)
    square = np.stack(np.meshgrid(sides, sides), axis=-1)
    grid = at.position + TAYLOR_RADIUS * surface.size * square
    values = np.where(length(square) <= 1, at.taylor(grid), np.nan)
    contours = contour_generator(grid[..., 0], grid[..., 1], values)
    levels = Scale.for_shade(surface).inverse(np.arange(1, BANDS) / BANDS)
    lines = with_gaps(line for level in levels for line in contours.lines(level))

    rows = np.dstack([grid, values])
    mesh = with_gaps([*rows[::5], *rows[:, ::5].swapaxes(0, 1)], columns=3)
    # Where the quadratic leaves the picture's box it is cut off, not flattened against it.
    mesh[(mesh[:, 2] < height.low) | (mesh[:, 2] > height.high)] = np.nan
    flat = np.column_stack([lines, at.taylor(lines)])
    return [Overlay("taylor-2d", flat), Overlay("taylor-3d", mesh)]


def with_gaps(lines: Iterable[object], columns: int = 2) -> Floats:
    gap = np.full((1, columns), np.nan)
    return np.concatenate([gap, *(part for line in lines for part in (np.asarray(line), gap))])


def _on(surface: Surface, lines: Iterable[object]) -> Floats:
    points = with_gaps(lines)
    return np.column_stack([points, surface.derivatives(points).loss])
