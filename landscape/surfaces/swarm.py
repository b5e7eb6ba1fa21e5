"""Many runs of one rule from a cloud of starts."""

from dataclasses import dataclass, field
from typing import Unpack

import jax
import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from landscape.optim.base import Convention, Optimizer, single
from landscape.optim.loop import StepInputs, descend
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_integer, pair
from landscape.runtime.settings import Setting
from landscape.surfaces.conditions import Conditions, RaceInputs, RaceOptions
from landscape.surfaces.surface import Loss, Surface, checked
from landscape.text.errors import InputError
from landscape.text.messages import tr

SPREAD = Setting(tr("spread"), 0.05, (0, 1), slider=(0, 0.3), step=0.002)
MOST_POSITIONS = 20_000_000
BATCH = 100


@dataclass(frozen=True, eq=False)
class Swarm:
    paths: Floats
    """Indexed [particle, step]. A particle that diverges has values that are not finite."""
    inputs: RaceInputs = field(repr=False)


def swarm(
    surface: Surface,
    start: ArrayLike,
    steps: int,
    optimizer: Optimizer,
    particles: int = 300,
    spread: float = SPREAD.default,
    **options: Unpack[RaceOptions],
) -> Swarm:
    """Runs one optimizer from many starts, each with its own noise.

    The starts are Gaussian around `start`, with a deviation of `spread` windows.
    """
    surface, rule, conditions = checked(surface), single(optimizer), Conditions(steps, **options)
    if checked_integer("particles", particles, 1, 100_000) * conditions.steps > MOST_POSITIONS:
        raise InputError(f"particles times steps must be at most {MOST_POSITIONS:,}")
    scatter = SPREAD.check("spread", spread) * surface.size
    paths = []
    for batch in progress.counted(tr("Running the swarm"), range(-(-particles // BATCH))):
        random, offsets = _draws(conditions.seed, batch)
        starts = pair("start", start) + scatter * offsets
        kicks = np.zeros((conditions.capacity, BATCH, 2))
        if conditions.noise:
            kicks[:steps] = conditions.noise * random.standard_normal((steps, BATCH, 2))
        all_inputs = StepInputs(rule.lr * conditions.factors, kicks)
        whole_paths = surface.run(
            _paths, rule, starts, all_inputs, convention=conditions.convention
        )
        paths.append(np.asarray(whole_paths)[:, : steps + 1])
    return Swarm(np.concatenate(paths)[:particles], RaceInputs(surface, [rule], conditions))


def start_draws(seed: int, particles: int) -> Floats:
    """Returns the standard normal draws that scatter a swarm's starts."""
    return np.concatenate([_draws(seed, batch)[1] for batch in range(-(-particles // BATCH))])


def _draws(seed: int, batch: int) -> tuple[np.random.Generator, Floats]:
    """Returns a batch's random generator and its starts. Its noise is drawn after them."""
    random = np.random.default_rng([seed, batch + 1])
    return random, random.standard_normal((BATCH, 2))


def _paths(
    loss: Loss, rule: Optimizer, starts: Array, all_inputs: StepInputs, convention: Convention
) -> Array:
    def one(start: Array, own: StepInputs) -> Array:
        return descend(loss, rule, start, own, convention).params

    return jax.vmap(one, in_axes=(0, StepInputs(None, 1)))(starts, all_inputs)
