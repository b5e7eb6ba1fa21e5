"""Sets a rate against its rule's stability limit, which depends on the curvature where it is."""

import numpy as np

from landscape.optim.base import Optimizer
from landscape.runtime.arrays import Floats
from landscape.surfaces.criteria import CRITERIA, say
from landscape.surfaces.surface import Surface
from landscape.text.numbers import number


def limits_at(surface: Surface, optimizer: Optimizer, points: Floats) -> Floats:
    """Returns the largest stable rate at each point, which is infinite where there is no limit."""
    stability = optimizer.stability()
    if stability is None:
        return np.full(len(points), np.inf)
    a, b, _, c = surface.derivatives(points).hessian.reshape(-1, 4).T
    sharpest = (a + c) / 2 + np.hypot((a - c) / 2, b)
    return np.where(sharpest > 0, stability[1] / sharpest, np.inf)


def against_limit(surface: Surface, optimizer: Optimizer, path: Floats, rates: Floats) -> str:
    """Sets the rate against the limit where it first reaches it. It is empty if it never does."""
    limits = limits_at(surface, optimizer, path)
    index = int((limits < rates[: len(path)] * (1 + CRITERIA.at_limit)).argmax())
    where = say("at step", index=index) if index else say("at start")
    return compare(optimizer, rates[index], limits[index], where)


def compare(optimizer: Optimizer, rate: float, limit: float, where: str) -> str:
    """Says that the rate is at or above the limit. A rate below it explains nothing."""
    stability = optimizer.stability()
    if stability is None or not 0 < limit < rate * (1 + CRITERIA.at_limit):
        return ""
    digits = next((d for d in range(3, 10) if number(rate, d) != number(limit, d)), 3)
    used, bound = number(rate, digits), f"{stability[0]} = {number(limit, digits)}"
    name = "at limit" if abs(rate - limit) < CRITERIA.at_limit * limit else "above limit"
    return say(name, rate=used, limit=bound, where=where)
