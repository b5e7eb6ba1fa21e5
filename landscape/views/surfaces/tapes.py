"""The tapes that let the player race by itself. player/tapes/races.js gives them their inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.figures.scales import BANDS
from landscape.optim.base import CONVENTIONS, RULES, Convention, Optimizer, State
from landscape.optim.loop import StepInputs, move
from landscape.optim.newton import eigenpairs
from landscape.optim.schedules import SCHEDULES, factor
from landscape.runtime.memory import remembered
from landscape.runtime.settings import Floats
from landscape.scenes.scene import MOST_PARTICLES, MOST_STEPS
from landscape.surfaces.anatomy import taylor
from landscape.surfaces.conditions import Conditions
from landscape.surfaces.surface import Surface
from landscape.surfaces.swarm import start_draws
from landscape.surfaces.taped import SurfaceTapes, tapes_of
from landscape.tapes.tape import Tape
from landscape.tapes.tracing import trace


@dataclass(frozen=True)
class LiveSurface:
    tapes: SurfaceTapes
    axes: tuple[str, str]
    home: tuple[float, float, float, float]
    """The window before any panning or zooming."""
    bands: int = BANDS


@dataclass(frozen=True)
class RuleTapes:
    state: Sequence[str]
    settings: Sequence[str]
    curved: bool
    """It needs the Hessian."""
    tapes: Mapping[Convention, Tape]
    epsilon: Mapping[Convention, float]


@dataclass(frozen=True, eq=False)
class CommonTapes:
    """What does not depend on the surface."""

    rules: Mapping[str, RuleTapes]
    schedules: Mapping[str, tuple[Tape, Sequence[str]]]
    """Each with the names of its settings."""
    taylor: Tape
    eigenpairs: Tape
    seed: int
    noise: Floats
    """Pairs of standard normal draws: one for each step."""
    starts: Floats
    """And one for each particle."""


def live_surface(surface: Surface) -> LiveSurface:
    return LiveSurface(tapes_of(surface), surface.axes, surface.x + surface.y)


def rule_tape(rule: type[Optimizer], convention: Convention) -> Tape:
    """From t, the rate, the noise, θ, L, g, H, the state and the settings, to θ, Δθ and state."""
    sizes = [1, 1, 2, 2, 1, 2, 4, 2 * len(rule.shows), len(rule.settings)]

    def outputs(inputs: Array) -> list[Array]:
        parts = jnp.split(inputs, np.cumsum(sizes)[:-1])
        [t], [rate], noise, theta, [loss], gradient, hessian, before, settings = parts
        optimizer = rule().with_unchecked(dict(zip(rule.settings, settings, strict=True)))
        carry = theta, (State(**dict(zip(rule.shows, before.reshape(-1, 2), strict=True))),)
        found = loss, gradient, lambda: hessian.reshape(2, 2)
        (moved, _), record = move(optimizer, convention, carry, t, StepInputs(rate, noise), *found)
        state = [getattr(record.state, name) for name in rule.shows]
        return [jnp.concatenate([moved, record.step, *state])]

    return trace(outputs, sum(sizes))[0]


def _schedule_tape(kind: str) -> Tape:
    """From t, the steps, the warm-up and the settings, to what multiplies the rate."""
    names = list(SCHEDULES[kind].settings)

    def outputs(inputs: Array) -> list[Array]:
        t, steps, warmup, *values = inputs
        return [factor(kind, t, steps, warmup, dict(zip(names, values, strict=True)))]

    return trace(outputs, 3 + len(names))[0]


def _taylor(inputs: Any) -> list[Array]:
    """From a step v, L, g and H."""
    return [taylor(inputs[2], inputs[3:5], inputs[5:].reshape(2, 2), inputs[:2])]


def _eigenpairs(hessian: Array) -> list[Array]:
    """From H, the eigenvalues in ascending order, and then each one's unit eigenvector."""
    (one, other), (first, second) = eigenpairs(hessian.reshape(2, 2))
    vectors = jnp.where(one <= other, jnp.stack([first, second]), jnp.stack([second, first]))
    values = jnp.stack([jnp.minimum(one, other), jnp.maximum(one, other)])
    return [jnp.append(values, vectors / jnp.hypot(*first))]


@remembered
def _traced() -> tuple[dict[str, RuleTapes], dict[str, tuple[Tape, list[str]]], Tape, Tape]:
    rules = {
        name: RuleTapes(
            *(rule.shows, list(rule.settings), rule.planar),
            {convention: rule_tape(rule, convention) for convention in CONVENTIONS},
            {convention: rule().epsilon(convention) for convention in CONVENTIONS},
        )
        for name, rule in RULES.items()
    }
    schedules = {k: (_schedule_tape(k), list(shape.settings)) for k, shape in SCHEDULES.items()}
    return rules, schedules, trace(_taylor, 9)[0], trace(_eigenpairs, 4)[0]


@lru_cache(8)
def common_tapes(seed: int) -> CommonTapes:
    noise = Conditions(MOST_STEPS, noise=1, seed=seed).kicks[: MOST_STEPS + 1]
    return CommonTapes(*_traced(), seed, noise, start_draws(seed, MOST_PARTICLES))
