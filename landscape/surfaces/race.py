"""Runs optimizers across a surface from one start."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

import jax
import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from landscape.errors import InputError
from landscape.optim.base import CONVENTIONS, Convention, Optimizer
from landscape.optim.loop import Record, descend
from landscape.settings import Floats, choose, numbers
from landscape.surfaces.outcome import Journey, Outcome, judge
from landscape.surfaces.surface import Loss, Surface

MOST_STEPS = 1_000_000


@dataclass(frozen=True, eq=False)
class Run:
    """One optimizer's run. Row t of each array belongs to the point reached after t updates.

    A diverged run ends at its last finite point, so its arrays may be short.
    """

    optimizer: Optimizer
    path: Floats
    loss: Floats
    gradient: Floats
    step: Floats
    """The move that the update at this point makes."""
    state: dict[str, Floats]
    """What that update computed: "momentum", "square" and "sigma", where the rule has them."""
    outcome: Outcome


def race(
    surface: Surface,
    start: ArrayLike,
    steps: int,
    optimizers: Iterable[Optimizer],
    convention: Convention = "lecture",
) -> list[Run]:
    """Runs each optimizer for `steps` updates from `start`. Divergence is a result."""
    if not isinstance(surface, Surface):
        raise InputError(f"expected a surface, such as ls.surface('bowl'), not {surface!r:.40}")
    origin = numbers("start", start, (2,), "two finite numbers")
    if isinstance(steps, bool) or not isinstance(steps, Integral) or not 1 <= steps <= MOST_STEPS:
        raise InputError(
            f"steps must be a whole number from 1 to {MOST_STEPS:,}, not {steps!r:.40}"
        )
    choose("convention", convention, CONVENTIONS)
    rules = list(optimizers) if isinstance(optimizers, Iterable) else None
    if rules is None or not all(isinstance(rule, Optimizer) for rule in rules):
        raise InputError("optimizers must be a list such as [ls.GD(lr=0.01), ls.Adam(lr=0.1)]")

    records = [_record(surface, rule, origin, int(steps), convention) for rule in rules]
    journeys = [_finite_part(rule, record) for rule, record in zip(rules, records, strict=True)]
    runs = []
    for record, journey, outcome in zip(records, journeys, judge(surface, journeys), strict=True):
        rule, kept = journey.optimizer, slice(len(journey.path))
        state = {name: getattr(record.state, name)[kept] for name in rule.shows}
        gradient, step = record.gradient[kept], record.step[kept]
        runs.append(Run(rule, journey.path, journey.loss, gradient, step, state, outcome))
    return runs


def _record(
    surface: Surface, rule: Optimizer, start: Floats, steps: int, convention: Convention
) -> Record:
    # The length of the loop is compiled in, so it is rounded up to a power of two.
    rates = np.full(max(512, 1 << steps.bit_length()), rule.lr)
    record = surface.run(_descend, rule, start, rates, convention=convention)
    if not np.isfinite(record.loss[0]):
        raise InputError(f"the loss is not a finite number at the start {surface.describe(start)}")
    return jax.tree.map(lambda rows: rows[: steps + 1], record)


def _descend(
    loss: Loss, rule: Optimizer, start: Array, rates: Array, convention: Convention
) -> Record:
    return descend(loss, rule, start, rates, convention)


def _finite_part(rule: Optimizer, record: Record) -> Journey:
    loss, path = np.asarray(record.loss), record.params
    finite = np.isfinite(loss) & np.isfinite(path[:, 0]) & np.isfinite(path[:, 1])
    # An overflowed σ makes every later step zero, which would pass for standing still.
    sigma = record.state.sigma[:-1]
    finite[1:] &= np.isfinite(sigma[:, 0]) & np.isfinite(sigma[:, 1])
    if finite.all():
        return Journey(rule, path, loss, broke=None)
    count = int(finite.argmin())
    return Journey(rule, path[:count], loss[:count], "nan" if np.isnan(loss[count]) else "inf")
