"""Moves points onto the nearest zero of the gradient, of whatever kind.

This is Newton's method on g = 0, damped as by Levenberg and Marquardt with μ = (‖g‖/TRUST)².
The damping matters on a curve of zeros: a plain Newton step can slide all the way along it.
All lengths are in windows, so neither the loss's scale nor an axis's enters.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from landscape.runtime.arrays import Floats
from landscape.surfaces.surface import Loss, Surface, to_second_order

TRUST = 0.05
SHRINK = 0.93
"""A point is given up when its steps stop shrinking at least this fast. x¹² manages 0.91."""
STILL = 1e-14
ROUNDING = 1e-12
"""A sum this much smaller than its terms has cancelled to nothing."""


class _Search(NamedTuple):
    point: Array
    stride: Any
    allowance: Any
    best: Array
    """Where the shortest stride ended. Landing exactly on a seam can throw the point off again."""
    shortest: Any


def settle(surface: Surface, points: Floats, batch: int = 32) -> Floats:
    """Returns where each point comes to rest. `examine` says whether that is a critical point."""
    return surface.run_batches(_settle, points, surface.size, batch=batch)


def _settle(loss: Loss, points: Array, size: Array) -> Array:
    def unfinished(search: _Search) -> Array:
        return (search.stride > STILL) & (search.stride < search.allowance)

    def advance(search: _Search) -> _Search:
        _, gradient, hessian = to_second_order(loss, search.point)
        step = damped_step(gradient * size, hessian * jnp.outer(size, size))
        point, stride = search.point + step * size, jnp.abs(step).max()
        best = jnp.where(stride < search.shortest, point, search.best)
        shortest = jnp.minimum(stride, search.shortest)
        return _Search(point, stride, search.allowance * SHRINK, best, shortest)

    def from_one(point: Array) -> Array:
        first = _Search(point, TRUST, 2 * TRUST, point, jnp.inf)
        return jax.lax.while_loop(unfinished, advance, first).best

    return jax.vmap(from_one)(points)


def damped_step(gradient: Array, hessian: Array) -> Array:
    """Returns one step of the method. The player runs it as a tape."""
    # Dividing by the largest entry keeps the squares below from overflowing or underflowing.
    scale = jnp.maximum(jnp.abs(gradient).max(), jnp.abs(hessian).max())
    gx, gy = gradient / scale
    (a, b), (_, c) = hessian / scale
    damping = (gx**2 + gy**2) / TRUST**2

    def along(x: Array, y: Array) -> Array:
        terms = a * x**2, 2 * b * x * y, c * y**2
        eigenvalue = sum(terms)
        # Along a valley floor the eigenvalue is rounding error, and dividing by it would wander.
        real = jnp.abs(eigenvalue) > ROUNDING * sum(map(jnp.abs, terms))
        amount = -eigenvalue * (gx * x + gy * y) / (eigenvalue**2 + damping)
        return jnp.where(real & jnp.isfinite(amount), amount, 0) * jnp.stack([x, y])

    angle = jnp.arctan2(2 * b, a - c) / 2
    cos, sin = jnp.cos(angle), jnp.sin(angle)
    return jnp.nan_to_num(along(cos, sin) + along(-sin, cos))
