"""Each optimizer over a range of rates, and over a range of distances from a saddle."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from landscape.errors import InputError
from landscape.maps.batch import run_many, until_it_leaves, until_loss_stays_below
from landscape.optim.base import Optimizer
from landscape.settings import Floats, pair
from landscape.surfaces.conditions import Conditions, Options, listed, loss_at_start
from landscape.surfaces.critical import CriticalPoint, critical_points
from landscape.surfaces.surface import Surface, checked
from landscape.surfaces.survey import survey

RATES = np.array([float(f"{rate:.3g}") for rate in np.logspace(-5, 1, 61)])
REMAINING = 1e-3


@dataclass(frozen=True, eq=False)
class RateSweep:
    """Arrays are indexed [optimizer, rate]."""

    rates: Floats
    goal: float
    """The loss that leaves a thousandth of the way from the start's to the window's lowest."""
    steps: Floats
    """The step from which the loss stays at or below the goal, or NaN."""
    final_loss: Floats
    best: list[Optimizer]
    """Each at its rate of fewest steps; if it never meets the goal, of the lowest final loss."""


@dataclass(frozen=True, eq=False)
class EscapeTimes:
    saddle: CriticalPoint
    distances: Floats
    starts: Floats
    """At those distances from the saddle, straight across its stable curve."""
    radius: float
    steps: Floats
    """[optimizer, distance]: the first step farther than `radius` from the saddle, or NaN."""


def rate_sweep(
    surface: Surface,
    start: ArrayLike,
    steps: int,
    optimizers: Iterable[Optimizer],
    **options: Unpack[Options],
) -> RateSweep:
    """Tries every optimizer at the same 61 rates, leaving its other settings alone."""
    origin, rules, conditions = (
        pair("start", start),
        listed(optimizers),
        Conditions(steps, **options),
    )
    first = loss_at_start(checked(surface), origin)
    marked = [point.loss for point in critical_points(surface).points]
    lowest = min([survey(surface).lowest, *marked])
    goal = lowest + REMAINING * (first - lowest)
    starts, varied = np.tile(origin, (len(RATES), 1)), {"lr": RATES}
    runs = [
        run_many(surface, rule, conditions, starts, varied, until_loss_stays_below, goal)
        for rule in rules
    ]
    final = np.reshape([run.loss for run in runs], (-1, len(RATES)))
    needed = _within([run.step for run in runs], steps, len(RATES))
    ranks = np.lexsort(
        [np.where(np.isfinite(final), final, np.inf), np.nan_to_num(needed, nan=np.inf)]
    )
    best = [
        rule.with_unchecked({"lr": float(RATES[rank[0]])})
        for rule, rank in zip(rules, ranks, strict=True)
    ]
    return RateSweep(RATES.copy(), goal, needed, final, best)


def escape_times(
    surface: Surface,
    near: ArrayLike,
    steps: int,
    optimizers: Iterable[Optimizer],
    **options: Unpack[Options],
) -> EscapeTimes:
    """How long each optimizer takes, from rest, to leave the saddle that is nearest to `near`."""
    point, rules, conditions = pair("near", near), listed(optimizers), Conditions(steps, **options)
    points = critical_points(surface).points
    saddles = [found for found in points if found.kind == "saddle"]
    if not saddles:
        raise InputError("this window has no saddle to escape from")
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
    return EscapeTimes(saddle, distances, starts, radius, needed)


def _within(counts: list[Floats], steps: int, width: int) -> Floats:
    table = np.reshape(counts, (-1, width))
    return np.where(table <= steps, table, np.nan)
