"""Finds the minima and maxima that lie on a kink, where Newton's method has no Hessian to use.

A maximum is sought as a minimum of the loss times a `sign` of −1. Lengths are in windows.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.runtime.arrays import Floats
from landscape.surfaces.nearby import (
    NEARBY,
    RING,
    TOUCHING,
    WITHIN_A_WELL,
    Flags,
    has_kink,
    in_windows,
)
from landscape.surfaces.rounding import loss_error
from landscape.surfaces.surface import Loss, Surface
from landscape.surfaces.survey import CELL

REACHES = CELL * np.array([2, 1 / 32, 32])
"""How far around a start to look: first nearby, then for a narrow cone, then along a valley."""
POLISHES = 1e-3, 1e-4, 1e-5, 1e-6, 1e-7
"""Shorter reaches, since a curved valley stops a descent short of its tip."""
MOST_CUTS = 600
_ANGLES = 0.3 + np.linspace(0, 2 * np.pi, 33)


def kink_extrema(surface: Surface, starts: Floats, sign: int) -> Floats:
    """Returns the isolated minima at a kink that are reached from these starts, with repeats."""
    found = [np.zeros((0, 2))]
    for reach in REACHES:
        if not len(starts):
            break
        ends = _lowered(surface, starts, reach, sign)
        ends = ends[surface.beyond(ends) <= TOUCHING]
        wide, narrow = _rise_on_rings(surface, ends, [NEARBY, NEARBY / 100], sign)
        ringed = (wide > 0) | (narrow > 0)
        found.append(ends[ringed])
        starts = ends[~ringed & (wide < 0)]
    tips = np.concatenate(found)
    for reach in POLISHES if len(tips) else ():
        tips = _lowered(surface, tips, reach, sign)
    tips = _onto_axes(surface, tips, sign)
    [closest] = _rise_on_rings(surface, tips, [TOUCHING / 10], sign)
    return tips[(closest >= 0) & has_kink(surface, tips) & _is_continuous(surface, tips)]


def _lowered(surface: Surface, starts: Floats, reach: float, sign: int) -> Floats:
    """Returns where a descent from each start ends, or the start itself if that is lower."""
    ends = surface.run_batches(_descend, starts, surface.size, reach, float(sign), batch=32)
    return _unless_higher(surface, starts, ends, sign)


def _unless_higher(surface: Surface, points: Floats, moved: Floats, sign: int) -> Floats:
    before, after = sign * surface.derivatives(np.stack([points, moved])).loss
    return np.where((after > before + loss_error(surface, points))[:, None], points, moved)


class _Ellipse(NamedTuple):
    centre: Array
    axes: Array
    """It takes the unit disc to the ellipse."""
    cuts: Any


def _descend(loss: Loss, starts: Array, size: Array, reach: Array, sign: Array) -> Array:
    """Runs the ellipsoid method, which needs only the gradient's direction and so passes kinks.

    Each cut drops the uphill half of an ellipse, and draws the smallest one around the other half.
    """

    def cut(ellipse: _Ellipse) -> _Ellipse:
        gradient = sign * size * jax.grad(loss)(ellipse.centre)
        uphill = gradient / jnp.hypot(*gradient) @ ellipse.axes
        width = jnp.hypot(*uphill)
        unit = uphill / width
        radius = ellipse.axes @ unit
        axes = 2 / 3**0.5 * (ellipse.axes - (1 - 3**-0.5) * jnp.outer(radius, unit))
        # A gradient that is zero or undefined gives NaN, which ends the descent too.
        going = width > 1e-17
        centre = jnp.where(going, ellipse.centre - radius * size / 3, ellipse.centre)
        return _Ellipse(centre, axes, jnp.where(going, ellipse.cuts + 1, MOST_CUTS))

    def from_one(start: Array) -> Array:
        # A little to one side, since the derivatives exactly on a seam may be wrong.
        first = _Ellipse(start + reach / 100 * RING[0] * size, reach * jnp.eye(2), 0)
        return jax.lax.while_loop(lambda ellipse: ellipse.cuts < MOST_CUTS, cut, first).centre

    return jax.vmap(from_one)(starts)


def _onto_axes(surface: Surface, points: Floats, sign: int) -> Floats:
    """Sets a small coordinate to 0 where the loss cannot tell the difference."""
    for zeroed in np.array([[True, True], [True, False], [False, True]]):
        moved = np.where(zeroed & (np.abs(points) < NEARBY * surface.size), 0, points)
        points = _unless_higher(surface, points, moved, sign)
    return points


@np.errstate(all="ignore")
def _rise_on_rings(surface: Surface, points: Floats, radii: list[float], sign: int) -> Floats:
    """Returns, by [radius, point], +1 if all of a ring is higher, −1 if part is lower, or else 0.

    It is 0 on a level valley floor, and beside a place where the loss is undefined. Each dip of a
    ring is bisected, since a kinked valley passes between any samples.
    """
    centres, sizes = np.tile(points, (len(radii), 1)), np.repeat(radii, len(points))

    def at(ring: np.ndarray, angles: Floats) -> tuple[Floats, Floats, Flags]:
        outwards = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        places = centres[ring] + sizes[ring][..., None] * outwards * surface.size
        loss, gradient, _ = surface.derivatives(places)
        turn = (gradient * surface.size * outwards[..., ::-1] * [-1, 1]).sum(axis=-1)
        return places, sign * loss, sign * turn < 0

    _, loss, falling = at(np.arange(len(centres))[:, None], _ANGLES)
    lowest, error = loss.min(axis=1), loss_error(surface, centres)
    ring, dip = np.nonzero(falling[:, :-1] & ~falling[:, 1:])
    if len(ring):
        before, after = _ANGLES[dip], _ANGLES[dip + 1]
        for _ in range(42):
            places, loss, falling = at(ring, middle := (before + after) / 2)
            before, after = np.where(falling, middle, before), np.where(falling, after, middle)
            np.minimum.at(lowest, ring, loss)
        np.maximum.at(error, ring, loss_error(surface, places))
    rise = lowest - sign * surface.derivatives(centres).loss
    return np.where(np.abs(rise) > 8 * error, np.sign(rise), 0).reshape(len(radii), -1)


@np.errstate(all="ignore")
def _is_continuous(surface: Surface, points: Floats) -> Flags:
    """Tells whether the loss tends to its value at each point, unlike at a jump or a pole."""
    own = surface.derivatives(points).loss[:, None]
    near, far = (
        np.abs(in_windows(surface, points, radius * RING).loss - own).max(axis=1)
        for radius in (TOUCHING, WITHIN_A_WELL)
    )
    return np.asarray(np.isfinite(far) & (near <= far / 4 + 4 * np.spacing(np.abs(own[:, 0]))))
