"""Runs optimizers across a surface from one start."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from landscape.optim.base import Convention, Optimizer
from landscape.optim.loop import StepInputs, at_rest, update
from landscape.optim.schedules import Schedule
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import pair
from landscape.runtime.device import as_one_kernel
from landscape.surfaces.conditions import Conditions, listed, loss_at_start
from landscape.surfaces.outcome import Outcome, RunHistory, judge
from landscape.surfaces.settle import settle
from landscape.surfaces.surface import Loss, Surface, checked
from landscape.text.messages import tr

_PLAIN = "coordinates", "layers"
"""Rules that act on these are plain arithmetic."""
_LOSS = 2
"""Its column in a run's table, after the point and before the gradient, step and state."""


@dataclass(frozen=True, eq=False)
class Run:
    """One optimizer's run. Row t of each array belongs to the point reached after t updates.

    A diverged run ends at its last finite point, so its arrays may be short.
    """

    optimizer: Optimizer
    path: Floats
    loss: Floats
    gradient: Floats
    """The true gradient. The update sees this plus `noise`."""
    noise: Floats
    rate: Floats
    step: Floats
    """The move that the update at this point makes."""
    state: dict[str, Floats]
    """What that update computed: the rule's state, by name."""
    surface: Surface
    conditions: Conditions = field(repr=False)
    _judged: Callable[[], list[Outcome]] = field(repr=False)
    _place: int = field(repr=False)

    @property
    def outcome(self) -> Outcome:
        """Returns how the run ended.

        Judging is slow, so it waits until one of the runs is asked.
        """
        return self._judged()[self._place]


def race(
    surface: Surface,
    start: ArrayLike,
    steps: int,
    optimizers: Iterable[Optimizer],
    convention: Convention = "lecture",
    *,
    schedule: Schedule | None = None,
    noise: float = 0,
    seed: int = 0,
) -> list[Run]:
    """Runs each optimizer for `steps` updates from `start`. Divergence is a result.

    `noise` is the standard deviation of Gaussian noise on the gradient, the same draws for all.
    """
    surface, origin, rules = checked(surface), pair("start", start), listed(optimizers)
    conditions = Conditions(steps, convention, schedule, noise, seed)
    course = np.column_stack([np.arange(conditions.capacity), conditions.factors, conditions.kicks])

    def table_of(rule: Optimizer) -> Floats:
        static = {"convention": convention, "whole": surface.elementwise and rule.acts_on in _PLAIN}
        table = surface.run(_table, rule, origin, course, small=True, **static)
        return np.asarray(table)[: steps + 1]

    if len(rules) > 1 and not surface.has_compiled(_table):
        kinds = {type(rule): partial(table_of, rule) for rule in rules}
        tasks = [partial(settle, surface, origin), *kinds.values()]
        list(progress.together(tr("Compiling"), lambda task: task(), tasks))
    tables = list(map(table_of, rules))
    if not (tables and np.isfinite(tables[0][0, _LOSS])):
        loss_at_start(surface, origin)
    journeys = [_finite_part(*both, conditions) for both in zip(rules, tables, strict=True)]
    judged = cache(partial(judge, surface, journeys))
    return [
        _run(surface, table[: len(history.path)], history, conditions, judged, place)
        for place, (table, history) in enumerate(zip(tables, journeys, strict=True))
    ]


def _table(
    loss: Loss, rule: Optimizer, start: Array, course: Array, convention: Convention, whole: bool
) -> Array:
    """Runs the rule, and returns one array with a row for each row of `course`.

    It is one array because each array that leaves JAX takes time.
    """

    def advance(carry: Any, row: Array) -> tuple[Any, Array]:
        now = StepInputs(rule.lr * row[1], row[2:])
        carry, (point, value, gradient, step, state) = update(
            loss, rule, convention, carry, row[0], now
        )
        shown = [jnp.broadcast_to(state[name], 2) for name in rule.state]
        return carry, jnp.concatenate([point, value[None], gradient, step, *shown])

    def loop(start: Array, course: Array) -> Array:
        return jax.lax.scan(advance, at_rest(rule, start), course)[1]

    return (as_one_kernel(loop) if whole else loop)(start, course)


def _state(rule: Optimizer, table: Floats) -> dict[str, Floats]:
    return {name: table[:, 7 + 2 * i : 9 + 2 * i] for i, name in enumerate(rule.state)}


def _finite_part(rule: Optimizer, table: Floats, conditions: Conditions) -> RunHistory:
    count, broke = len(table), None
    if not np.isfinite(table).all():
        finite = np.asarray(np.isfinite(table[:, : _LOSS + 1]).all(axis=1))
        # An overflowed σ makes every later step zero, which would pass for standing still.
        finite[1:] &= ~np.isinf(table[:-1, 7:]).any(axis=1)
        if not finite.all():
            count = int(finite.argmin())
            broke = "nan" if np.isnan(table[count, _LOSS]) else "inf"
            before = table[count - 1]
            if count and np.isnan(before[5:7]).any() and (np.abs(before[:5]) < 1e100).all():
                broke = "rule"
    rates, noisy = rule.lr * conditions.factors[:count], conditions.noise > 0
    return RunHistory(rule, table[:count, :2], table[:count, _LOSS], rates, noisy, broke)  # type: ignore[arg-type]


def _run(
    surface: Surface, table: Floats, history: RunHistory, conditions: Conditions, *verdict: Any
) -> Run:
    rule, path, loss, rates = history[:4]
    noise, state = conditions.kicks[: len(table)], _state(rule, table)
    arrays = path, loss, table[:, 3:5], noise, rates, table[:, 5:7]
    return Run(rule, *arrays, state, surface, conditions, *verdict)
