"""The curves along which gradient flow enters and leaves each saddle."""

from dataclasses import dataclass, field

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.surfaces.critical import CriticalPoint, critical_points
from landscape.surfaces.surface import Surface, length

STRIDE = 0.003
MOST_STRIDES = 800
MOST_SADDLES = 64
_TIMES = 2.0 ** np.arange(-3, 14)


@dataclass(frozen=True, eq=False)
class SaddleCurves:
    """A saddle's stable and unstable curves. Each runs through the saddle, and has shape (n, 2)."""

    saddle: CriticalPoint
    stable: Floats
    """The starts from which infinitely small steps downhill end at the saddle."""
    unstable: Floats
    """The way such steps take after leaving it."""
    surface: Surface = field(repr=False)


def saddle_curves(surface: Surface) -> list[SaddleCurves]:
    """Returns the stable and unstable curves of the window's saddles, up to the lowest 64."""
    saddles = [point for point in critical_points(surface).points if point.kind == "saddle"]
    saddles = sorted(saddles, key=lambda saddle: saddle.loss)[:MOST_SADDLES]
    if not saddles:
        return []
    nudge = STRIDE * surface.size.min() / 4
    starts = [
        saddle.position + side * nudge * saddle.eigenvectors[:, which]
        for saddle in saddles
        for which in (1, 0)
        for side in (-1, 1)
    ]
    # The stable curve is found by climbing away from the saddle.
    arms = _follow(surface, np.array(starts), np.tile([1.0, 1, -1, -1], len(saddles)))

    def joined(first: int) -> Floats:
        return np.vstack([arms[first][::-1], saddles[first // 4].position, arms[first + 1]])

    return [
        SaddleCurves(s, joined(4 * i), joined(4 * i + 2), surface) for i, s in enumerate(saddles)
    ]


@np.errstate(all="ignore")
def _follow(surface: Surface, points: Floats, uphill: Floats) -> list[Floats]:
    """Follows the gradient flow from each point.

    Each stride solves the flow of the local quadratic exactly, which suits a stiff valley.
    """
    arms = [[point.copy()] for point in points]
    going, before = np.arange(len(points)), np.full(len(points), -np.inf)
    steepest = np.zeros(len(points))
    for _ in range(MOST_STRIDES):
        loss, gradient, hessian = surface.derivatives(points[going])
        sign = uphill[going]
        rates, vectors = np.linalg.eigh(np.nan_to_num(sign[:, None, None] * hessian))
        pull = sign[:, None] * (gradient[:, None] @ vectors)[:, 0]
        times = (STRIDE / length(gradient / surface.size))[:, None, None] * _TIMES[:, None]
        growth = rates[:, None] * times
        weights = np.where(growth == 0, times, np.expm1(growth) / rates[:, None])
        moves = (weights * pull[:, None]) @ vectors.swapaxes(1, 2)
        sizes = length(moves / surface.size)
        longest = np.logical_and.accumulate(sizes <= STRIDE, axis=1).sum(axis=1) - 1
        rows = np.arange(len(going))
        alive = (longest >= 0) & (sizes[rows, longest] > STRIDE / 100)
        alive &= (sign * loss > before[going]) & (surface.beyond(points[going]) < 0)
        before[going] = sign * loss
        # Once the slope is spent the arm has arrived, and what follows would be rounding error.
        steepest[going] = np.maximum(steepest[going], length(gradient))
        alive &= length(gradient) > 1e-4 * steepest[going]
        points[going[alive]] += moves[rows, longest][alive]
        going = going[alive]
        for arm in going:
            arms[arm].append(points[arm].copy())
        if not len(going):
            break
    return [np.array(arm) for arm in arms]
