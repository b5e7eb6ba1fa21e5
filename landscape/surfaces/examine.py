"""Decides whether a point is critical, and of what kind.

No test here compares with an absolute number. A gradient is zero when it is lost in its own
rounding error; an eigenvalue is zero when moving the point by as much as its position is in
doubt changes the eigenvalue by half, or leaves the slope's sign as it was. Lengths are in windows.
"""

from typing import Literal, NamedTuple

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.surfaces.nearby import NEARBY, RING, TOUCHING, Flags, in_windows, surroundings
from landscape.surfaces.settle import ROUNDING, settle
from landscape.surfaces.surface import Surface, length

Kind = Literal["minimum", "maximum", "saddle", "degenerate"]

PROBE = 4e-3


class Examination(NamedTuple):
    critical: Flags
    flat: Flags
    """At the point or next to it, the gradient has been rounded to zero."""
    signs: Floats
    """Of the two eigenvalues in ascending order: −1, 0 or +1."""


def kind_of(signs: Floats, on_curve: bool = False) -> Kind:
    """Applies the second-derivative test.

    On a curve of critical points, the sign across it decides.
    """
    total = signs.sum()
    if not (signs.any() if on_curve else signs.all()):
        return "degenerate"
    return "minimum" if total > 0 else "maximum" if total < 0 else "saddle"


@np.errstate(all="ignore")
def examine(surface: Surface, points: Floats) -> Examination:
    """Finds which points of an (n, 2) array are critical, and the signs of their eigenvalues."""
    here, noise, _, vanishes, flat = surroundings(surface, points)
    hessian = np.where(vanishes[:, None, None], here.hessian, 0)
    values, vectors = np.linalg.eigh(hessian)
    # Each eigenvector is judged alone, so that a steep one cannot hide a slope along a gentle one.
    directions = vectors.swapaxes(1, 2)
    slope = np.abs(directions @ here.gradient[..., None])[..., 0]
    error = np.abs(noise @ vectors).max(axis=1)
    doubt = np.nan_to_num(8 * (slope + error) / np.abs(values), nan=NEARBY)
    doubt = np.clip(doubt, TOUCHING, NEARBY)
    shifts = doubt[..., None] * directions
    # A little to one side, since an eigenvector may run along a seam.
    aside = TOUCHING / 8 * RING[0]
    moved = in_windows(surface, points, np.concatenate([shifts, -shifts], axis=1) + aside)
    change = np.abs(np.linalg.eigvalsh(np.nan_to_num(moved.hessian)) - values[:, None]).max(axis=1)
    # Where a sigmoid or the like has saturated, the slope fades away without ever changing sign.
    ahead, behind = ((part * directions).sum(-1) / doubt for part in np.split(moved.gradient, 2, 1))
    misses = np.maximum.reduce([change, np.abs(ahead - values), np.abs(behind + values)])
    unsteady = ~(misses < np.abs(values) / 2)

    a, b, _, c = (hessian / np.abs(values).max(axis=1)[:, None, None]).reshape(-1, 4).T
    cancelled = np.abs(a * c - b**2) <= 4 * ROUNDING * (np.abs(a * c) + b**2)
    lost = cancelled[:, None] & (np.abs(values) < np.abs(values[:, ::-1]))
    zero = unsteady | lost
    allowed = 8 * np.where(zero, error, error.max(axis=1, keepdims=True))
    # No point can be settled along an eigenvalue that has cancelled, so some slope remains.
    level = (lost | (slope <= TOUCHING * np.abs(values) + allowed)).all(axis=1)
    critical = vanishes & level & ~(flat & zero.any(axis=1))
    return Examination(critical, flat & ~critical, np.where(zero, 0, np.sign(values)))


def onto_axes(surface: Surface, points: Floats) -> Floats:
    """Sets a small coordinate of a lone critical point to 0, if it is critical on the way too."""
    points = np.where(np.abs(points) < 1e-13 * surface.size, 0, points)
    for zeroed in np.array([[True, True], [True, False], [False, True]]):
        moved = np.where(zeroed & (np.abs(points) < NEARBY * surface.size), 0, points)
        if (tried := np.flatnonzero((moved != points).any(axis=1))).size:
            kept = tried[examine(surface, (moved[tried] + points[tried]) / 2).critical]
            kept = kept[examine(surface, moved[kept]).critical]
            points[kept] = moved[kept]
    return points


def is_level(surface: Surface, points: Floats) -> Flags:
    """Tells whether the gradient vanishes as a whole. A far gentler direction may still slope."""
    seen = surroundings(surface, points)
    return seen.vanishes & ~seen.flat


class Neighbours(NamedTuple):
    """How a critical point with a zero eigenvalue lies among other critical points."""

    alone: Flags
    on_curve: Flags
    heading: Floats
    """A unit vector along the curve, in windows."""


@np.errstate(all="ignore")
def neighbours_of(surface: Surface, points: Floats) -> Neighbours:
    """Settles a small ring around each point: it closes onto a lone point, or lies on a curve."""
    landed = settle(surface, points[:, None] + PROBE * RING * surface.size)
    level = is_level(surface, landed.reshape(-1, 2)).reshape(landed.shape[:2])
    offsets = (landed - points[:, None]) / surface.size
    reach = length(offsets)
    near, apart = reach <= PROBE / 4, (reach > PROBE / 4) & (reach < 1.5 * PROBE)
    farthest = offsets[np.arange(len(points)), np.where(apart & level, reach, 0).argmax(axis=1)]
    return Neighbours(
        alone=((near & level).sum(axis=1) >= 5) & ~apart.any(axis=1),
        on_curve=(apart & level).sum(axis=1) >= 4,
        heading=farthest / length(farthest)[:, None],
    )
