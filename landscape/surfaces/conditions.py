"""What all the runs of a race or a map have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypedDict

import numpy as np

from landscape.optim.base import CONVENTIONS, Convention, Optimizer
from landscape.optim.schedules import Schedule, factors_of
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_choice, checked_integer
from landscape.runtime.settings import Setting
from landscape.surfaces.surface import Surface
from landscape.text.errors import InputError
from landscape.text.messages import tr

MOST_STEPS = 1_000_000
NOISE = Setting(tr("noise"), 0, (0, 1e6), slider=(1e-3, 100), step=None)


class RaceOptions(TypedDict, total=False):
    """The keywords of `race` that swarms and maps take too."""

    convention: Convention
    schedule: Schedule | None
    noise: float
    seed: int


@dataclass(frozen=True)
class Conditions:
    steps: int
    convention: Convention = "lecture"
    schedule: Schedule | None = None
    noise: float = 0
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", checked_integer("steps", self.steps, 1, MOST_STEPS))
        checked_choice("convention", self.convention, CONVENTIONS)
        NOISE.check("noise", self.noise)
        checked_integer("seed", self.seed, 0, 2**32 - 1)
        _ = self.factors

    @property
    def capacity(self) -> int:
        """Returns the length of a run's arrays.

        It is compiled in, so it is rounded up to a power of 2.
        """
        return max(512, 1 << self.steps.bit_length())

    @cached_property
    def factors(self) -> Floats:
        """Returns the schedule's factor for each update, padded with zeros."""
        factors = np.zeros(self.capacity)
        factors[: self.steps + 1] = factors_of(self.schedule, self.steps)
        return factors

    @cached_property
    def kicks(self) -> Floats:
        """Returns the noise on each update's gradient. A longer run begins with the same draws."""
        if not self.noise:
            return np.zeros((self.capacity, 2))
        return self.noise * np.random.default_rng(self.seed).standard_normal((self.capacity, 2))


def listed(optimizers: Iterable[Optimizer]) -> list[Optimizer]:
    rules = list(optimizers) if isinstance(optimizers, Iterable) else [None]
    if not all(isinstance(rule, Optimizer) for rule in rules):
        raise InputError("optimizers must be a list such as [ls.GD(lr=0.01), ls.Adam(lr=0.1)]")
    return rules


def loss_at_start(surface: Surface, start: Floats) -> float:
    if not np.isfinite(loss := surface.loss(start)):
        raise InputError(
            tr(
                "the loss is not a finite number at the start {surface}",
                surface=surface.describe(start),
            )
        )
    return loss


class RaceInputs(NamedTuple):
    """What a swarm or a map was computed from, which `ls.show` needs to draw it."""

    surface: Surface
    optimizers: Sequence[Optimizer]
    conditions: Conditions
