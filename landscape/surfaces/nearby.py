"""The derivatives at a point, checked against those on small rings around it.

Lengths are in windows, which keeps the signs of the Hessian's eigenvalues.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from landscape.runtime.arrays import Floats
from landscape.surfaces.settle import ROUNDING
from landscape.surfaces.surface import Derivatives, Surface, length

Flags = NDArray[np.bool_]

TOUCHING = 1e-9
"""So near that the gradient departs from its linear model by rounding error alone."""
NEARBY = 1e-3
WITHIN_A_WELL = 1e-6
"""For a well so narrow that the ring at `NEARBY` lies outside it."""

# The offset keeps the directions off the axes and diagonals, where symmetric losses vanish.
_ANGLES = 0.3 + np.arange(8) * np.pi / 4
RING = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=-1)
_AROUND = np.concatenate(
    [np.zeros((1, 2)), TOUCHING * RING, WITHIN_A_WELL * RING[:2], NEARBY * RING]
)
_INNER, _FARTHER, _OUTER = slice(1, 9), slice(9, None), slice(-8, None)


class Surroundings(NamedTuple):
    """What the loss is like at and around each of n points."""

    here: Derivatives
    noise: Floats
    """(n, 8, 2): samples of the gradient's rounding error."""
    smooth: Flags
    """The loss is defined, and neither its gradient nor its Hessian jumps."""
    vanishes: Flags
    """It is smooth, and the gradient is lost in its rounding error."""
    flat: Flags
    """Somewhere next to the point, the gradient has been rounded to exactly zero."""

    def in_own_units(self, surface: Surface) -> Derivatives:
        loss, gradient, hessian = self.here
        size = surface.size
        return Derivatives(loss, gradient / size, hessian / np.outer(size, size))


@np.errstate(all="ignore")
def surroundings(surface: Surface, points: Floats) -> Surroundings:
    loss, gradients, hessians = in_windows(surface, points, _AROUND)
    slopes = length(gradients)
    scale = ROUNDING * (slopes[:, 1] + np.abs(hessians[:, 1]).max(axis=(1, 2)))
    gradient, steady_gradient = _limit(gradients, scale)
    hessian, steady_hessian = _limit(hessians, scale)
    smooth = np.isfinite(loss[:, 0]) & steady_gradient & steady_hessian

    noise = gradients[:, _INNER] - (gradient[:, None] + _AROUND[_INNER] @ hessian)
    slope, error = length(gradient), length(noise).max(axis=1)
    vanishes = (
        smooth
        & (slope <= ROUNDING * np.abs(hessian).max(axis=(1, 2)) + 8 * error)
        # At a weak kink the "noise" is as large as the slopes around it.
        & (slope + error <= 1e-3 * np.fmax.reduce(slopes[:, _FARTHER], axis=1))
    )
    flat = (slopes[:, _OUTER] == 0).any(axis=1)
    return Surroundings(Derivatives(loss[:, 0], gradient, hessian), noise, smooth, vanishes, flat)


def _limit(values: Floats, rounding: Floats) -> tuple[Floats, Flags]:
    """Returns a derivative at the rings' centre, and whether it has one limit from all sides.

    Exactly on the seam of an `abs` or a `max`, automatic differentiation picks a side for each of
    them separately. Its value can then be wrong even where the kinks cancel, so the limit is taken.
    """
    entries = values.reshape(*values.shape[:2], np.prod(values.shape[2:]))
    # Products are several times faster than sums over such short axes.
    limit = np.full(len(RING), 1 / len(RING)) @ entries[:, _INNER]
    apart = np.abs(entries - limit[:, None]) @ np.ones(entries.shape[2])
    jump, change = apart[:, _INNER].max(axis=1), np.nan_to_num(apart[:, _FARTHER]).max(axis=1)
    trusted = apart[:, 0] <= 8 * jump + rounding
    centre = np.where(trusted[:, None], entries[:, 0], limit)
    return centre.reshape(values[:, 0].shape), jump <= 0.01 * change + rounding


@np.errstate(all="ignore")
def has_kink(surface: Surface, points: Floats) -> Flags:
    """Tells whether the loss has no Hessian at each point.

    Jumps on all sides are rounding error.
    """
    around = points[:, None] + np.vstack([np.zeros(2), NEARBY * RING]) * surface.size
    seen = surroundings(surface, around.reshape(-1, 2))
    (loss, gradient, hessian), shape = seen.here, around.shape[:2]
    # A weak kink shows only as "noise" in the gradient.
    scales = (length(gradient) + np.abs(hessian).max(axis=(1, 2))).reshape(shape)
    noise = length(seen.noise).max(axis=1).reshape(shape)
    quiet = noise <= WITHIN_A_WELL * np.fmax.reduce(scales, axis=1, keepdims=True)
    smooth = seen.smooth.reshape(shape) & quiet
    rough = ~smooth & np.isfinite(loss + hessian.sum(axis=(1, 2))).reshape(shape)
    noisy = rough[:, 0] & rough[:, 1:].any(axis=1)
    return np.asarray(~(smooth[:, 0] | noisy))


def in_windows(surface: Surface, points: Floats, offsets: Floats) -> Derivatives:
    size = surface.size
    loss, gradient, hessian = surface.derivatives(points[:, None] + offsets * size)
    return Derivatives(loss, gradient * size, hessian * np.outer(size, size))
