"""Runs one rule from many starts or at many settings, keeping only a summary of each run."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.optim.base import Convention, Optimizer
from landscape.optim.loop import Record, StepInputs, summarise
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.device import runs_long
from landscape.surfaces.conditions import Conditions
from landscape.surfaces.outcome import nearness
from landscape.surfaces.surface import Loss, Surface
from landscape.text.errors import InputError
from landscape.text.messages import tr

MOST_UPDATES = 2_000_000_000


class Summary(NamedTuple):
    """What is kept of a run. A watcher fills the fields that it needs, which start at zero."""

    end: Any
    step: Any
    farthest: Any
    early: Any
    late: Any
    last: Any


Watcher = Callable[[Summary, Array, Record, Array], Summary]
"""Takes the summary up to the step before, the step, its record, and four numbers of its own."""


def over_its_tail(so_far: Summary, t: Array, record: Record, goal: Array) -> Summary:
    """Measures a run's steps after goal[0] and after goal[1], in windows of size goal[2:]."""
    stride = _distance(record, so_far.end, goal[2], goal[3])
    early = jnp.maximum(so_far.early, stride * ((t > goal[0]) & (t <= goal[1])))
    late = jnp.maximum(so_far.late, stride * (t > goal[1]))
    return so_far._replace(early=early, late=late, last=stride)


def until_it_stays(so_far: Summary, t: Array, record: Record, goal: Array) -> Summary:
    """Counts the steps until a run stays at goal[:2], as verdicts do.

    Distances are in windows of size goal[2:].
    """
    distance = _distance(record, goal, goal[2], goal[3])
    farthest = jnp.maximum(so_far.farthest, distance)
    step = jnp.where(distance <= nearness(farthest), so_far.step, t + 1)
    return so_far._replace(step=step, farthest=farthest)


def until_it_leaves(so_far: Summary, t: Array, record: Record, goal: Array) -> Summary:
    """Counts the steps until a run first leaves the circle of radius goal[2] around goal[:2]."""
    farthest = jnp.maximum(so_far.farthest, _distance(record, goal, goal[2], goal[2]))
    return so_far._replace(step=jnp.where(farthest <= 1, t + 1, so_far.step), farthest=farthest)


def _distance(record: Record, goal: Array, width: Array, height: Array) -> Array:
    x, y = record.params
    return jnp.sqrt(((x - goal[0]) * (1 / width)) ** 2 + ((y - goal[1]) * (1 / height)) ** 2)


def run_many(
    surface: Surface,
    rule: Optimizer,
    conditions: Conditions,
    starts: Floats,
    varied: Mapping[str, Floats],
    watcher: Watcher,
    goals: Any,
    watched_from: int | None = None,
) -> Summary:
    """Makes one run for each row of `starts`. The settings in `varied` differ from row to row."""
    count = len(starts)
    if count * conditions.steps > MOST_UPDATES:
        raise InputError(f"runs times steps must be at most {MOST_UPDATES:,}")
    batch = 64 if count <= 64 else 2048
    surface = surface if count <= 64 else surface.for_heavy_work()
    rows = (starts, dict(varied), np.broadcast_to(np.asarray(goals, dtype=float), (count, 4)))
    course = conditions.factors, conditions.kicks, conditions.steps + 1, watched_from

    def part(first: int) -> Summary:
        chosen = np.minimum(np.arange(first, first + batch), count - 1)
        own = jax.tree.map(lambda values: values[chosen], rows)
        return surface.run(
            _many, rule, own, course, convention=conditions.convention, watcher=watcher
        )

    parts = list(progress.together(tr("Drawing the map"), part, range(0, count, batch)))
    return Summary(*(np.concatenate(column)[:count] for column in zip(*parts, strict=True)))


@runs_long
def _many(
    loss: Loss, rule: Optimizer, rows: Any, course: Any, convention: Convention, watcher: Watcher
) -> Summary:
    factors, kicks, count, watched_from = course

    # As two scalars, each coordinate becomes one contiguous array, which is several times faster.
    form: Callable[[Array], Any] = tuple if rule.acts_on == "coordinates" else jnp.asarray

    def one(start: Array, varied: dict[str, Array], goal: Array) -> Summary:
        own, zero = rule.with_unchecked(varied), jnp.zeros(())
        return summarise(
            lambda pair: loss(jnp.stack(pair)),
            own,
            form(start),
            lambda t: StepInputs(own.lr * factors[t], form(kicks[t])),
            convention,
            count,
            lambda so_far, t, record: watcher(so_far, t, record, goal)._replace(
                end=tuple(record.params)
            ),
            Summary(tuple(start), *[zero] * 5),
            watched_from,
        )

    summary = jax.vmap(one)(*rows)
    return summary._replace(end=jnp.stack(summary.end, axis=-1))
