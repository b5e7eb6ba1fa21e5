"""Each optimizer over a range of rates, and over a range of distances from a saddle."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from landscape.maps.batch import run_many, until_it_leaves
from landscape.optim.base import Optimizer
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import pair
from landscape.surfaces.conditions import Conditions, RaceInputs, RaceOptions, listed, loss_at_start
from landscape.surfaces.critical import CriticalPoint, critical_points
from landscape.surfaces.race import Run, race
from landscape.surfaces.surface import Surface, checked
from landscape.text.errors import InputError
from landscape.text.messages import tr

RATES = np.array([float(f"{rate:.3g}") for rate in np.logspace(-5, 1, 61)])
REMAINING = 1e-3
STEPS_HELD = 200_000
"""Runs are raced in groups of at most this many steps in all, which bounds the memory."""


@dataclass(frozen=True, eq=False)
class RateSweep:
    """How each optimizer does at each rate. Arrays are indexed [optimizer, rate]."""

    rates: Floats
    goal: float
    """The loss that leaves a thousandth of the way from the start's to the window's lowest."""
    steps: Floats
    """The step from which the loss stays at or below the goal, or NaN."""
    arrivals: Floats
    """The step at which its verdict says that it reached a minimum as low as the goal, or NaN."""
    final_loss: Floats
    lost: NDArray[np.bool_]
    """It diverged, or ended outside the window at no such minimum. It then has no `steps`."""
    best: list[Optimizer]
    """Each at its rate of earliest arrival; or else of fewest `steps`, or of lowest final loss."""
    inputs: RaceInputs = field(repr=False)


class RateScore(NamedTuple):
    """One run of a sweep. Fields that come first count for more, and less is better."""

    lost: bool
    arrival: float
    steps: float
    final_loss: float


@dataclass(frozen=True, eq=False)
class EscapeTimes:
    saddle: CriticalPoint
    distances: Floats
    starts: Floats
    """At those distances from the saddle, straight across its stable curve."""
    radius: float
    steps: Floats
    """[optimizer, distance]: the first step farther than `radius` from the saddle, or NaN."""
    inputs: RaceInputs = field(repr=False)


def rate_sweep(
    surface: Surface,
    start: ArrayLike,
    steps: int,
    optimizers: Iterable[Optimizer],
    **options: Unpack[RaceOptions],
) -> RateSweep:
    """Tries every optimizer at the same rates, leaving its other settings alone.

    They are 61 fixed rates and the optimizers' own, so that no `best` is worse than what was given.
    """
    origin, rules = pair("start", start), listed(optimizers)
    if any("lr" not in rule.settings for rule in rules):
        raise InputError("a rule with no learning rate has none to sweep")
    conditions, first = Conditions(steps, **options), loss_at_start(checked(surface), origin)
    lowest = critical_points(surface).lowest_loss
    goal = lowest + REMAINING * (first - lowest)
    own = sorted({rule.lr for rule in rules} - set(RATES))
    rates, order = np.unique(np.append(RATES, own), return_index=True)
    scores = []
    for rule in progress.counted(tr("Drawing the map"), rules):
        trial = _at(rule, 1), tuple(origin), conditions, goal
        # The fixed rates are kept, so that a change of one's own rate costs only a few races.
        scores.append(
            surface.remember(_scores, *trial, tuple(RATES)) + _scores(surface, *trial, own)
        )
    table = np.reshape(scores, (len(rules), len(rates), len(RateScore._fields)))[:, order]
    lost, arrivals, needed, final = table.transpose(2, 0, 1)
    # NaN sorts last. If every rate is lost, that leaves the smallest.
    ranks = np.lexsort([np.where(lost, np.nan, final), needed, arrivals, lost])
    best = [_at(rule, rates[rank[0]]) for rule, rank in zip(rules, ranks, strict=True)]
    inputs = RaceInputs(surface, rules, conditions)
    return RateSweep(rates, goal, needed, arrivals, final, lost.astype(bool), best, inputs)


def _at(rule: Optimizer, rate: float) -> Optimizer:
    return rule.with_unchecked({"lr": float(rate)})


def _scores(
    surface: Surface,
    rule: Optimizer,
    start: ArrayLike,
    conditions: Conditions,
    goal: float,
    rates: Sequence[float],
) -> list[RateScore]:
    options = {one.name: getattr(conditions, one.name) for one in fields(conditions)}
    rules, group = [_at(rule, rate) for rate in rates], max(1, STEPS_HELD // conditions.steps)
    return [
        _score(run, goal)
        for i in range(0, len(rules), group)
        for run in race(surface, start, optimizers=rules[i : i + group], **options)
    ]


def _score(run: Run, goal: float) -> RateScore:
    outcome, surface, final = run.outcome, run.surface, float(run.loss[-1])
    place = outcome.position if outcome.kind in ("minimum", "plateau") else None
    arrival = outcome.step if place is not None and surface.loss(place) <= goal else None
    if arrival is None and (outcome.kind == "diverged" or surface.beyond(run.path[-1]) > 0):
        return RateScore(True, np.nan, np.nan, final)
    steps = np.flatnonzero(run.loss > goal).max(initial=-1) + 1 if final <= goal else np.nan
    return RateScore(False, np.nan if arrival is None else arrival, steps, final)


def escape_times(
    surface: Surface,
    near: ArrayLike,
    steps: int,
    optimizers: Iterable[Optimizer],
    **options: Unpack[RaceOptions],
) -> EscapeTimes:
    """Times how long each optimizer takes, from rest, to leave the saddle nearest to `near`."""
    point, rules, conditions = pair("near", near), listed(optimizers), Conditions(steps, **options)
    points = critical_points(surface).points
    saddles = [found for found in points if found.kind == "saddle"]
    if not saddles:
        raise InputError(tr("this window has no saddle to escape from"))
    saddle = min(saddles, key=lambda found: float(surface.distance(found.position, point)))
    # The circle holds no other critical point, at which a run could stop without leaving it.
    apart = [np.hypot(*(p.position - saddle.position)) / 2 for p in points if p is not saddle]
    radius = float(f"{min([surface.size.min() / 10, *apart]):.1g}")
    distances = radius * np.logspace(-10, -0.25, 40)
    way = saddle.eigenvectors[:, 0]
    inwards = surface.corner + surface.size / 2 - saddle.position
    starts = saddle.position + distances[:, None] * way * (-1 if way @ inwards < 0 else 1)
    goal = [*saddle.position, radius, 0]
    runs = [
        run_many(surface, rule, conditions, starts, {}, until_it_leaves, goal) for rule in rules
    ]
    needed = _within([run.step for run in runs], steps, len(distances))
    return EscapeTimes(
        saddle, distances, starts, radius, needed, RaceInputs(surface, rules, conditions)
    )


def _within(counts: list[Floats], steps: int, width: int) -> Floats:
    table = np.reshape(counts, (-1, width))
    return np.where(table <= steps, table, np.nan)
