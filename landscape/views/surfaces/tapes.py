"""The tapes that let the player race by itself. player/tapes/races.js gives them their inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.figures.scales import BANDS
from landscape.optim.base import CONVENTIONS, RULES, Convention, Optimizer
from landscape.optim.loop import StepInputs, Surroundings, move
from landscape.optim.newton import eigenpairs
from landscape.optim.schedules import SCHEDULES, factor
from landscape.optim.searching import BFGS, LineSearch
from landscape.runtime import disk
from landscape.runtime.arrays import Floats
from landscape.runtime.memory import remembered
from landscape.scenes.scene import MOST_PARTICLES, MOST_STEPS
from landscape.surfaces.anatomy import taylor
from landscape.surfaces.conditions import Conditions
from landscape.surfaces.criteria import CRITERIA, SENTENCES, Criteria
from landscape.surfaces.settle import damped_step
from landscape.surfaces.surface import Surface
from landscape.surfaces.swarm import start_draws
from landscape.surfaces.taped import SurfaceTapes, tapes_of
from landscape.tapes.tape import OPERATIONS, Tape
from landscape.tapes.tracing import trace
from landscape.text.errors import InputError
from landscape.text.messages import tr
from landscape.views import answers


@dataclass(frozen=True)
class LiveSurface:
    tapes: SurfaceTapes
    axes: tuple[str, str]
    home: tuple[float, float, float, float]
    """The window before any panning or zooming."""
    smooth: bool
    """None of its operations can make a kink."""
    bands: int = BANDS


@dataclass(frozen=True)
class RuleTapes:
    state: Sequence[str]
    settings: Sequence[str]
    curved: bool
    """It needs the Hessian."""
    probes: Sequence[int]
    """For each other point that it looks at, how much it needs: 1 for L, and 3 for L and g."""
    tapes: Mapping[Convention, Tape]
    epsilon: Mapping[Convention, float]
    """The usual one."""
    stability: tuple[str, Tape] | None
    """The formula of its stability limit c/λ, and a tape from its settings to c."""
    searches: bool
    """It finds its step by a line search."""


@dataclass(frozen=True)
class JudgingData:
    """What the player needs to give verdicts and to mark predictions as Python does."""

    criteria: Criteria
    sentences: Mapping[str, str]
    options: Mapping[str, Sequence[str]]
    """By kind of question."""
    fates: Mapping[str, int]
    """The right option for each kind of verdict."""
    point_kinds: Sequence[str]
    """The kind that each option names."""


JUDGING = JudgingData(CRITERIA, SENTENCES, answers.OPTIONS, answers.FATE_OF, [*answers.POINTS])


@dataclass(frozen=True, eq=False)
class CommonTapes:
    """The tapes that do not depend on the surface."""

    rules: Mapping[str, RuleTapes]
    schedules: Mapping[str, tuple[Tape, Sequence[str]]]
    """Each with the names of its settings."""
    taylor: Tape
    eigenpairs: Tape
    newton_step: Tape
    """From a gradient and a Hessian to a step towards a critical point."""
    seed: int
    noise: Floats
    """Pairs of standard normal draws: one for each step."""
    starts: Floats
    """And one for each particle."""
    judging: JudgingData


_MAY_KINK = {"select", "max", "min", "abs", "sign", "floor", "eq", "lt", "le"}
_MAY_KINK |= {"pow", "sqrt", "cbrt", "asin", "acos", "atan2", "acosh"}


def live_surface(surface: Surface) -> LiveSurface:
    tapes = tapes_of(surface)
    smooth = _MAY_KINK.isdisjoint(OPERATIONS[code] for code in tapes.loss.operations[:, 0])
    return LiveSurface(tapes, surface.axes, surface.x + surface.y, smooth)


MOST_PROBES = 24


_traced_rules: WeakKeyDictionary[type[Optimizer], RuleTapes] = WeakKeyDictionary()


def rule_tapes(rule: type[Optimizer]) -> RuleTapes:
    return _traced_rules.get(rule) or _traced_rules.setdefault(rule, _trace_rule(rule))


def _trace_rule(rule: type[Optimizer]) -> RuleTapes:
    """Records the tapes that make one update of a rule.

    Each takes t, the rate, the noise, θ, L, g, H, the state, the settings, and L and g at each
    probe. It gives θ, Δθ, the state, and the place of each probe.
    """
    sizes = [1, 1, 2, 2, 1, 2, 4, 2 * len(rule.state), len(rule.settings), 3 * MOST_PROBES]
    probes: list[tuple[Array, int]] = []
    asked = set()

    def outputs(convention: Convention, inputs: Array) -> list[Array]:
        parts = jnp.split(inputs, np.cumsum(sizes)[:-1])
        [t], [rate], noise, theta, [loss], gradient, hessian, before, settings, found = parts
        probes.clear()

        def probe(point: Array, count: int) -> Array:
            if len(probes) == MOST_PROBES:
                raise InputError(tr("a rule may look at {limit} other points", limit=MOST_PROBES))
            probes.append((point, count))
            return found.reshape(-1, 3)[len(probes) - 1]

        def curvature() -> Array:
            asked.add("hessian")
            return hessian.reshape(2, 2)

        around = Surroundings(
            lambda point: probe(point, 1)[0],
            lambda points: jnp.stack([probe(point, 1)[0] for point in points]),
            lambda point: probe(point, 3)[1:],
            curvature,
        )
        optimizer = rule().with_unchecked(dict(zip(rule.settings, settings, strict=True)))
        carry = theta, (dict(zip(rule.state, before.reshape(-1, 2), strict=True)),)
        now = StepInputs(rate, noise)
        (moved, _), record = move(optimizer, convention, carry, t, now, loss, gradient, around)
        state = [record.state[name] for name in rule.state]
        return [jnp.concatenate([moved, record.step, *state, *(point for point, _ in probes)])]

    tapes = {one: trace(partial(outputs, one), sum(sizes))[0] for one in CONVENTIONS}
    epsilon = {one: rule().epsilon(one) for one in CONVENTIONS}
    counts = [count for _, count in probes]
    verdicts = _stability(rule), issubclass(rule, BFGS | LineSearch)
    return RuleTapes(
        rule.state, list(rule.settings), bool(asked), counts, tapes, epsilon, *verdicts
    )


def _stability(rule: type[Optimizer]) -> tuple[str, Tape] | None:
    def constant(settings: Array) -> list[Array]:
        optimizer: Any = rule().with_unchecked(dict(zip(rule.settings, settings, strict=True)))
        return [jnp.asarray(optimizer.stability()[1], float)]

    usual = rule().stability()
    return usual and (usual[0], trace(constant, len(rule.settings))[0])


def _schedule_tape(kind: str) -> Tape:
    """Records a tape from t, the steps, the warm-up and the settings to the factor on the rate."""
    names = list(SCHEDULES[kind].settings)

    def outputs(inputs: Array) -> list[Array]:
        t, steps, warmup, *values = inputs
        return [factor(kind, t, steps, warmup, dict(zip(names, values, strict=True)))]

    return trace(outputs, 3 + len(names))[0]


def _taylor(inputs: Any) -> list[Array]:
    """Evaluates the Taylor quadratic, from inputs that hold a step v, L, g and H."""
    return [taylor(inputs[2], inputs[3:5], inputs[5:].reshape(2, 2), inputs[:2])]


def _eigenpairs(hessian: Array) -> list[Array]:
    """Returns the eigenvalues of H in ascending order, and then each one's unit eigenvector."""
    (one, other), (first, second) = eigenpairs(hessian.reshape(2, 2))
    vectors = jnp.where(one <= other, jnp.stack([first, second]), jnp.stack([second, first]))
    values = jnp.stack([jnp.minimum(one, other), jnp.maximum(one, other)])
    return [jnp.append(values, vectors / jnp.hypot(*first))]


def _newton_step(inputs: Array) -> list[Array]:
    return [damped_step(inputs[:2], inputs[2:].reshape(2, 2))]


@remembered
def _traced() -> dict[str, Any]:
    """Reads them from disk if it can, since tracing takes a second or two of each start."""
    return disk.kept("tapes", _trace_all)


def _trace_all() -> dict[str, Any]:
    rules = {name: rule_tapes(rule) for name, rule in RULES.items()}
    schedules = {k: (_schedule_tape(k), list(shape.settings)) for k, shape in SCHEDULES.items()}
    return {
        "rules": rules,
        "schedules": schedules,
        "taylor": trace(_taylor, 9)[0],
        "eigenpairs": trace(_eigenpairs, 4)[0],
        "newton_step": trace(_newton_step, 6)[0],
    }


@lru_cache(8)
def common_tapes(seed: int) -> CommonTapes:
    noise = Conditions(MOST_STEPS, noise=1, seed=seed).kicks[: MOST_STEPS + 1]
    draws: Any = {"seed": seed, "noise": noise, "starts": start_draws(seed, MOST_PARTICLES)}
    return CommonTapes(**_traced(), **draws, judging=JUDGING)
