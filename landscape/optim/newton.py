"""The rules that use the Hessian. They take two parameters, where it has a closed form."""

from collections.abc import Callable
from dataclasses import replace

import jax.numpy as jnp
from jax import Array

from landscape.optim.base import RATE, Optimizer, State, StepContext, lines, setting
from landscape.text.messages import tr

FULL_STEP = replace(RATE, default=1)
DIRECTION, _MOVE = "d = {A₁}·{g₁} + {A₂}·{g₂}", "θ ← {θ′} − {η}·{d}"


class Newton(Optimizer):
    """Steps to where the Taylor quadratic is level, be that a minimum, a saddle or a maximum."""

    name = "newton"
    label = tr("Newton")
    colors = ("#2f5a12", "#8aa85a")
    equations = lines((DIRECTION, "", tr("A is a row of H⁻¹")), _MOVE)
    state = ("inverse_x", "inverse_y", "direction")
    planar = True

    lr: float = setting(FULL_STEP)

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        return _step(g, context, jnp.positive)


class SaddleFreeNewton(Optimizer):
    """Newton with each eigenvalue made positive, so that every step is downhill at first."""

    name = "saddle-free"
    label = tr("Saddle-free")
    colors = ("#7a4210", "#e6b57d")
    equations = lines((DIRECTION, "", tr("A is a row of H⁻¹, with |λ| for each λ")), _MOVE)
    state = ("inverse_x", "inverse_y", "direction")
    planar = True

    lr: float = setting(FULL_STEP)

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        return _step(g, context, jnp.abs)


def _step(g: Array, context: StepContext, divisor: Callable[[Array], Array]) -> tuple[Array, State]:
    hessian = context.hessian()
    d, first, second = (_divide(vector, hessian, divisor) for vector in (g, *jnp.eye(2)))
    return -context.rate * d, State(direction=d, inverse_x=first, inverse_y=second)


def _divide(g: Array, hessian: Array, divisor: Callable[[Array], Array]) -> Array:
    """Divides g's part along each eigenvector. A zero eigenvalue gives no step along its own."""
    values, (first, second) = eigenpairs(hessian)

    def along(value: Array, vector: Array) -> Array:
        zero = jnp.abs(value) <= 1e-13 * jnp.maximum(*map(jnp.abs, values))
        part = (g[0] * vector[0] + g[1] * vector[1]) / (vector[0] ** 2 + vector[1] ** 2)
        return jnp.where(zero, 0, part * vector / divisor(value))

    return along(values[0], first) + along(values[1], second)


def eigenpairs(hessian: Array) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
    """Returns a 2×2 Hessian's eigenvalues and eigenvectors, neither sorted nor of unit length.

    This is one Jacobi rotation, which keeps the digits of a small eigenvalue beside a large one.
    """
    (a, b), (_, c) = hessian
    half = (a - c) / 2
    reach = half + jnp.where(half < 0, -1, 1) * jnp.hypot(half, b)
    tangent = b / jnp.where(reach == 0, 1, reach)
    vectors = jnp.stack([1.0, tangent]), jnp.stack([-tangent, 1.0])
    return (a + tangent * b, c - tangent * b), vectors
