"""How the rate changes from update to update."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_choice
from landscape.runtime.settings import Setting, fill
from landscape.text.errors import InputError
from landscape.text.messages import tr, tr_as


class Shape(NamedTuple):
    label: str
    equation: str
    factor: Callable[..., Floats]
    """Of NumPy or JAX, the updates t made since the warm-up, their number T, and the settings."""
    settings: Mapping[str, Setting] = {}


def _updates(label: str, default: int) -> Setting:
    return Setting(label, default, (0, 1e6), slider=(0, 1000), step=1)


WARMUP = _updates(tr("warm-up"), 0)
SCHEDULES = {
    "constant": Shape(tr("Constant"), "η", lambda xp, t, total: xp.ones_like(t)),
    "exponential": Shape(
        tr("Exponential"),
        "η γᵗ",
        lambda xp, t, total, gamma: gamma**t,
        {"gamma": Setting(tr("decay factor γ"), 0.995, (0, 1), slider=(0.95, 1), step=0.0005)},
    ),
    "step": Shape(
        tr_as("schedule", "Step"),
        tr("η, times 0.1 from each milestone on"),
        lambda xp, t, total, first, second: 0.1 ** (1.0 * (t >= first) + (t >= second)),
        {"first": _updates(tr("milestone 1"), 100), "second": _updates(tr("milestone 2"), 200)},
    ),
    "linear": Shape(tr_as("schedule", "Linear"), "η (1 − t/T)", lambda xp, t, total: 1 - t / total),
    "inverse-sqrt": Shape("1/√t", "η / √(t + 1)", lambda xp, t, total: 1 / xp.sqrt(t + 1)),
    "cosine": Shape(
        tr("Cosine"),
        "η (1 + cos(πt/T)) / 2",
        lambda xp, t, total: (1 + xp.cos(np.pi * t / total)) / 2,
    ),
}


@dataclass(frozen=True, init=False)
class Schedule:
    """A schedule by name, after a linear warm-up: `Schedule("exponential", gamma=0.99)`."""

    kind: str
    warmup: float
    settings: dict[str, float]

    def __init__(self, kind: str = "constant", warmup: float = 0, **settings: float) -> None:
        shape = SCHEDULES[checked_choice("schedule", kind, SCHEDULES)]
        self.__dict__.update(
            kind=kind,
            warmup=WARMUP.check("warmup", warmup),
            settings=fill(tr("the {kind} schedule", kind=kind), shape.settings, settings),
        )

    def __hash__(self) -> int:
        return hash((self.kind, self.warmup, *self.settings.values()))

    def factors(self, steps: int) -> Floats:
        """Returns the factor on the rate at each of the steps + 1 points of a run."""
        return factor(self.kind, np.arange(steps + 1.0), steps, self.warmup, self.settings)


def factor(kind: str, t: Any, steps: Any, warmup: Any, settings: Mapping[str, Any]) -> Any:
    """Returns the factor on the rate at update t.

    The engine runs it in NumPy, and JAX traces it.
    """
    xp = t.__array_namespace__()
    since, total = xp.maximum(t - warmup, 0), xp.maximum(steps - warmup, 1)
    later = SCHEDULES[kind].factor(xp, since, total, **settings)
    return xp.where(t < warmup, xp.minimum((t + 1) / xp.maximum(warmup, 1), 1), later)


def factors_of(schedule: Schedule | None, steps: int) -> Floats:
    if not isinstance(schedule, Schedule | None):
        raise InputError("schedule must be a schedule, such as ls.Schedule('cosine')")
    return (schedule or Schedule()).factors(steps)
