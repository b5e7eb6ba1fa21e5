"""Decides whether a point is critical, and of what kind.

No test here compares with an absolute number. A gradient is zero when it is lost in its own
rounding error; an eigenvalue is zero when moving the point by as much as its position is in
doubt changes the eigenvalue by half. Lengths are in windows, which keeps the eigenvalues' signs.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from landscape.settings import Floats
from landscape.surfaces.settle import ROUNDING, settle
from landscape.surfaces.surface import Derivatives, Surface, length

Kind = Literal["minimum", "maximum", "saddle", "degenerate"]
Flags = NDArray[np.bool_]

TOUCHING = 1e-9
"""So near that the gradient departs from its linear model by rounding error alone."""
NEARBY = 1e-3
PROBE = 4e-3

# The offset keeps the directions off the axes and diagonals, where symmetric losses vanish.
_ANGLES = 0.3 + np.arange(8) * np.pi / 4
RING = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=-1)
_AROUND = np.concatenate([np.zeros((1, 2)), TOUCHING * RING, NEARBY * RING])
_INNER, _OUTER = slice(1, 9), slice(9, None)


class Finding(NamedTuple):
    critical: Flags
    flat: Flags
    """Next to the point, the gradient and the Hessian are both exactly zero."""
    signs: Floats
    """Of the two eigenvalues in ascending order: −1, 0 or +1."""


def kind_of(signs: Floats, on_curve: bool = False) -> Kind:
    """The second-derivative test. On a curve of critical points, the sign across it decides."""
    total = signs.sum()
    if not (signs.any() if on_curve else signs.all()):
        return "degenerate"
    return "minimum" if total > 0 else "maximum" if total < 0 else "saddle"


@np.errstate(all="ignore")
def examine(surface: Surface, points: Floats) -> Finding:
    """Examines points of shape (n, 2)."""
    critical, flat, here, noise = _vanishes(surface, points)
    hessian = np.where(critical[:, None, None], here.hessian, 0)
    values, vectors = np.linalg.eigh(hessian)
    directions = vectors.swapaxes(1, 2)
    slope = np.abs(directions @ here.gradient[..., None])[..., 0]
    doubt = np.nan_to_num(8 * (slope + noise[:, None]) / np.abs(values), nan=NEARBY)
    doubt = np.clip(doubt, TOUCHING, NEARBY)
    shifts = doubt[..., None] * directions
    moved = _in_windows(surface, points, np.concatenate([shifts, -shifts], axis=1))
    change = np.abs(np.linalg.eigvalsh(np.nan_to_num(moved.hessian)) - values[:, None]).max(axis=1)
    # Where tanh or the like has saturated, the gradient no longer follows the Hessian at all.
    secant = ((moved.gradient[:, :2] - moved.gradient[:, 2:]) * directions).sum(-1) / (2 * doubt)
    unsteady = ~(np.maximum(change, np.abs(secant - values)) < np.abs(values) / 2)

    a, b, _, c = (hessian / np.abs(values).max(axis=1)[:, None, None]).reshape(-1, 4).T
    cancelled = np.abs(a * c - b**2) <= ROUNDING * (np.abs(a * c) + b**2)
    zero = unsteady | (cancelled[:, None] & (np.abs(values) < np.abs(values[:, ::-1])))
    # A steep direction must not hide a real slope along a very gentle one.
    level = zero | (slope <= TOUCHING * np.abs(values) + 8 * noise[:, None])
    return Finding(critical & level.all(axis=1), flat, np.where(zero, 0, np.sign(values)))


def is_critical(surface: Surface, points: Floats) -> Flags:
    return _vanishes(surface, points)[0]


@np.errstate(all="ignore")
def is_smooth(surface: Surface, points: Floats) -> Flags:
    """Whether the loss is defined around each point, and its gradient has no jump there."""
    around = _in_windows(surface, points, _AROUND)
    change = length(around.gradient - around.gradient[:, :1])
    jump, nearby = change[:, _INNER].max(axis=1), np.nan_to_num(change[:, _OUTER]).max(axis=1)
    finite = np.isfinite(around.loss[:, 0]) & np.isfinite(around.hessian[:, 0]).all(axis=(1, 2))
    return finite & (jump <= 0.01 * nearby + ROUNDING * length(around.gradient[:, 0]))


class Company(NamedTuple):
    """How a critical point with a zero eigenvalue lies among other critical points."""

    alone: Flags
    on_curve: Flags
    heading: Floats
    """A unit vector along the curve, in windows."""


@np.errstate(all="ignore")
def company(surface: Surface, points: Floats) -> Company:
    """Settles a small ring around each point: it closes onto a lone point, or lies on a curve."""
    landed = settle(surface, points[:, None] + PROBE * RING * surface.size)
    critical = is_critical(surface, landed.reshape(-1, 2)).reshape(landed.shape[:2])
    offsets = (landed - points[:, None]) / surface.size
    reach = np.where(critical, length(offsets), np.inf)
    apart = (reach > PROBE / 4) & (reach < 1.5 * PROBE)
    farthest = offsets[np.arange(len(points)), np.where(apart, reach, 0).argmax(axis=1)]
    return Company(
        alone=(reach <= PROBE / 4).sum(axis=1) >= 5,
        on_curve=apart.sum(axis=1) >= 4,
        heading=farthest / length(farthest)[:, None],
    )


@np.errstate(all="ignore")
def _vanishes(surface: Surface, points: Floats) -> tuple[Flags, Flags, Derivatives, Floats]:
    """Which points are critical and which flat, their derivatives, and their gradient's noise."""
    around = _in_windows(surface, points, _AROUND)
    here = Derivatives(*(part[:, 0] for part in around))

    predicted = here.gradient[:, None] + _AROUND[_INNER] @ here.hessian
    noise = length(around.gradient[:, _INNER] - predicted).max(axis=1)
    slope, slopes_nearby = length(here.gradient), length(around.gradient[:, _OUTER])
    flat = ((slopes_nearby == 0) & ~around.hessian[:, _OUTER].any(axis=(2, 3))).any(axis=1)
    critical = (
        np.isfinite(here.loss)
        & ~flat
        & (slope <= ROUNDING * np.abs(here.hessian).max(axis=(1, 2)) + 8 * noise)
        # At a kink or a pole the "noise" is as large as the slopes around it.
        & (slope + noise <= 1e-3 * slopes_nearby.max(axis=1))
    )
    return critical, flat, here, noise


def _in_windows(surface: Surface, points: Floats, offsets: Floats) -> Derivatives:
    size = surface.size
    loss, gradient, hessian = surface.derivatives(points[:, None] + offsets * size)
    return Derivatives(loss, gradient * size, hessian * np.outer(size, size))
