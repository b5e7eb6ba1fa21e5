"""The rules that use the Hessian. They take two parameters, where it has a closed form."""

from collections.abc import Callable
from dataclasses import replace

import jax.numpy as jnp
from jax import Array

from landscape.optim.base import RATE, Optimizer, State, Tick, lines, setting

FULL_STEP = replace(RATE, default=1)
_DIRECTION, _MOVE = "d = {A₁}·{g₁} + {A₂}·{g₂}", "θ ← {θ′} − {η}·{d}"


class Newton(Optimizer):
    """Steps to where the Taylor quadratic is level, be that a minimum, a saddle or a maximum."""

    name = "newton"
    label = "Newton"
    colors = ("#5f6b00", "#c3d24a")
    equations = lines((_DIRECTION, "", "A is a row of H⁻¹"), _MOVE)
    shows = ("inverse_x", "inverse_y", "direction")
    planar = True

    lr: float = setting(FULL_STEP)

    def step(self, g: Array, state: State, tick: Tick) -> tuple[Array, State]:
        return _step(tick, jnp.positive)


class SaddleFreeNewton(Optimizer):
    """Newton with each eigenvalue made positive, so that every step is downhill at first."""

    name = "saddle-free"
    label = "Saddle-free"
    colors = ("#8c510a", "#dfb77d")
    equations = lines((_DIRECTION, "", "A is a row of H⁻¹, with |λ| for each λ"), _MOVE)
    shows = ("inverse_x", "inverse_y", "direction")
    planar = True

    lr: float = setting(FULL_STEP)

    def step(self, g: Array, state: State, tick: Tick) -> tuple[Array, State]:
        return _step(tick, jnp.abs)


def _step(tick: Tick, divisor: Callable[[Array], Array]) -> tuple[Array, State]:
    def column(i: int) -> Array:
        return tick.by_curvature(lambda _, hessian: _divide(jnp.eye(2)[i], hessian, divisor))

    d = tick.by_curvature(lambda g, hessian: _divide(g, hessian, divisor))
    return -tick.rate * d, State(direction=d, inverse_x=column(0), inverse_y=column(1))


def _divide(g: Array, hessian: Array, divisor: Callable[[Array], Array]) -> Array:
    """Divides g's part along each eigenvector. A zero eigenvalue gives no step along its own."""
    (a, b), (_, c) = hessian
    middle, half_gap = (a + c) / 2, jnp.hypot((a - c) / 2, b)
    # H − middle·I has eigenvalues ±half_gap, so dividing by half_gap leaves a reflection.
    turned = jnp.stack([(a - c) / 2 * g[0] + b * g[1], b * g[0] - (a - c) / 2 * g[1]])
    reflected = turned / jnp.where(half_gap == 0, 1, half_gap)

    def along(sign: int) -> Array:
        eigenvalue = middle + sign * half_gap
        zero = jnp.abs(eigenvalue) <= 1e-13 * (jnp.abs(middle) + half_gap)
        return jnp.where(zero, 0, (g + sign * reflected) / 2 / divisor(eigenvalue))

    return along(1) + along(-1)
