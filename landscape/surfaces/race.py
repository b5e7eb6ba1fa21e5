"""Runs optimizers across a surface from one start."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import jax
import numpy as np
from numpy.typing import ArrayLike

from landscape.optim.base import Convention, Optimizer
from landscape.optim.loop import Moment, Record, descend
from landscape.optim.schedules import Schedule
from landscape.settings import Floats, pair
from landscape.surfaces.conditions import Conditions, listed, loss_at_start
from landscape.surfaces.outcome import Journey, Outcome, judge
from landscape.surfaces.settle import settle
from landscape.surfaces.surface import Surface, checked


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
    """What that update computed: the fields of `State` that the rule has."""
    outcome: Outcome
    surface: Surface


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
    loss_at_start(surface, origin)
    if len(rules) > 1 and not surface.has_compiled(descend):
        _compile_together(surface, rules, origin, conditions)
    records = [_record(surface, rule, origin, conditions) for rule in rules]
    journeys = [_finite_part(*both, conditions) for both in zip(rules, records, strict=True)]
    outcomes = judge(surface, journeys)
    return [
        _run(surface, *each, conditions) for each in zip(records, journeys, outcomes, strict=True)
    ]


def _compile_together(
    surface: Surface, rules: list[Optimizer], start: Floats, conditions: Conditions
) -> None:
    """XLA compiles outside the GIL, so a new surface's first race is ready sooner this way."""
    with ThreadPoolExecutor(2) as pool:
        pool.submit(settle, surface, start)
        for rule in {type(rule): rule for rule in rules}.values():
            pool.submit(_record, surface, rule, start, conditions)


def _record(surface: Surface, rule: Optimizer, start: Floats, conditions: Conditions) -> Record:
    moments = Moment(rule.lr * conditions.factors, conditions.kicks)
    record = surface.run(descend, rule, start, moments, convention=conditions.convention)
    return jax.tree.map(lambda rows: rows[: conditions.steps + 1], record)


def _finite_part(rule: Optimizer, record: Record, conditions: Conditions) -> Journey:
    loss, path = np.asarray(record.loss), record.params
    finite = np.isfinite(loss) & np.isfinite(path[:, 0]) & np.isfinite(path[:, 1])
    if (sigma := record.state.sigma) is not None:
        # An overflowed σ makes every later step zero, which would pass for standing still.
        finite[1:] &= np.isfinite(sigma[:-1, 0]) & np.isfinite(sigma[:-1, 1])
    count = len(loss) if finite.all() else int(finite.argmin())
    rates, noisy = rule.lr * conditions.factors[:count], conditions.noise > 0
    journey = Journey(rule, path[:count], loss[:count], rates, noisy, broke=None)
    if count == len(loss):
        return journey
    return journey._replace(broke="nan" if np.isnan(loss[count]) else "inf")


def _run(
    surface: Surface, record: Record, journey: Journey, outcome: Outcome, conditions: Conditions
) -> Run:
    rule, kept = journey.optimizer, slice(len(journey.path))
    return Run(
        rule,
        journey.path,
        journey.loss,
        record.gradient[kept],
        conditions.kicks[kept],
        journey.rates,
        record.step[kept],
        {name: getattr(record.state, name)[kept] for name in rule.shows},
        outcome,
        surface,
    )
