"""All that decides a run of training, and `ls.train`."""

from dataclasses import dataclass, replace

import numpy as np

from landscape.curvature.jax_loss import JaxObjective
from landscape.curvature.objective import Layout, flatten
from landscape.networks import losses
from landscape.networks.data import Dataset
from landscape.networks.loop import Batches, Kick, drive
from landscape.networks.losses import WEIGHT_DECAY, Problem
from landscape.networks.model import Network, Params
from landscape.networks.norms import EPSILON, Mode, recalled
from landscape.networks.shortcuts import loss_of
from landscape.networks.training import BLOWN_UP, Training
from landscape.optim.base import CONVENTIONS, Convention, Optimizer, single
from landscape.optim.schedules import Schedule, factors_of
from landscape.runtime import compiled
from landscape.runtime.arrays import IntArray
from landscape.runtime.checks import checked_choice, checked_integer
from landscape.runtime.seeds import seeded
from landscape.text.errors import InputError

MOST_UPDATES = 1_000_000
MOST_PARAMETERS = 2_000_000
SHIFT_ROWS = 1000


def train(
    net: Network,
    data: Dataset,
    optimizer: Optimizer,
    batch_size: int | None = None,
    epochs: int = 100,
    seed: int = 0,
    convention: Convention = "lecture",
    *,
    weight_decay: float = 0,
    schedule: Schedule | None = None,
) -> Training:
    """Trains `net` on `data`, on all the training rows at once unless there is a `batch_size`.

    The seed alone decides the first weights and the order of the batches. Divergence is a result.
    """
    check_pair(net, data)
    if single(optimizer).planar:
        raise InputError(f"{optimizer.label} takes two parameters only, and cannot train a network")
    checked_choice("convention", convention, CONVENTIONS)
    decay = WEIGHT_DECAY.check("weight_decay", weight_decay)
    batch = 0 if batch_size is None else checked_integer("batch_size", batch_size, 1, 10**9)
    recipe = Recipe(net, data, optimizer, batch, 1, seed, convention, decay, schedule or Schedule())
    epochs = checked_integer("epochs", epochs, 1, MOST_UPDATES // recipe.batches.per_epoch)
    return recipe.for_epochs(epochs).run()


def recipe_of(run: object) -> "Recipe":
    if not isinstance(run, Training) or run.recipe is None:
        raise InputError(f"a run must come from ls.train, not {run!r:.40}")
    return run.recipe


def check_pair(net: Network, data: Dataset) -> None:
    if not isinstance(net, Network):
        raise InputError(f"net must be a network, such as ls.MLP(hidden=(16,)), not {net!r:.40}")
    if not isinstance(data, Dataset):
        raise InputError("data must come from ls.dataset or ls.read_table")
    if (size := net.size(data.features.shape[1], data.outputs)) > MOST_PARAMETERS:
        raise InputError(f"the net has {size:,} parameters, and the limit is {MOST_PARAMETERS:,}")


@dataclass(frozen=True)
class Recipe:
    """Everything that decides one training run. It is already checked, and can be a cache's key."""

    net: Network
    data: Dataset
    optimizer: Optimizer
    batch_size: int
    """0 for all the rows."""
    updates: int
    seed: int = 0
    convention: Convention = "lecture"
    weight_decay: float = 0.0
    schedule: Schedule | None = None
    shuffle: bool = True
    intervals: int = 100
    """Between evenly spaced checkpoints."""
    stops: tuple[int, ...] = ()
    """Further checkpoints."""
    start: tuple[float, ...] = ()
    """The first parameters, flat, in place of random ones."""
    frozen: bool = False
    """BatchNorm keeps the μ and σ that all the rows had at the start."""
    shifts: float = 0
    """The deviation of a random shift of every hidden unit, drawn anew for each update."""

    @property
    def batches(self) -> Batches:
        rows = len(self.data.train.x)
        return Batches(rows, min(self.batch_size or rows, rows), self.seed, self.shuffle)

    @property
    def marks(self) -> IntArray:
        even = np.linspace(0, self.updates, self.intervals + 1).round()
        return np.union1d(even, self.stops).astype(np.int64)

    @property
    def size(self) -> int:
        return self.net.size(self.data.features.shape[1], self.data.outputs)

    @property
    def work(self) -> int:
        """Counts the multiplications in one pass over the training rows."""
        return self.batches.rows * self.net.work(self.data.features.shape[1], self.data.outputs)

    def for_epochs(self, epochs: int) -> "Recipe":
        return replace(self, updates=epochs * self.batches.per_epoch)

    def initial(self) -> Params:
        params = self.net.initial(self.data.features.shape[1], self.data.outputs, self.seed)
        return Layout.of(params).unflatten(np.array(self.start, float)) if self.start else params

    def problem(self) -> Problem:
        rows, decay = self.data.on_device[0], float(self.weight_decay)
        problem = Problem(self.net.shape, rows, decay, convention=self.convention)
        if not self.frozen:
            return problem
        mean, variance = np.asarray(compiled.run(losses.batch_moments, problem, self.initial()))
        fixed = np.array([mean, np.sqrt(variance + EPSILON[self.convention])])
        return replace(problem, mode=Mode(fixed=fixed))

    def untrained(self) -> JaxObjective:
        params = self.initial()
        return loss_of(self.problem()).at(Layout.of(params), flatten(params))

    def run(self, kick: Kick | None = None) -> Training:
        rule, params, problem, marks = self.optimizer, self.initial(), self.problem(), self.marks
        rates, shaken = rule.lr * factors_of(self.schedule, self.updates), problem
        if self.shifts:
            shape = SHIFT_ROWS, sum(self.net.widths)
            shifts = seeded(self.seed, stream=3).normal(0, self.shifts, shape)
            shaken = replace(problem, mode=problem.mode._replace(shifts=shifts))
        trace = drive(shaken, rule, params, rates, self.batches, marks, kick)
        run = Training(
            *(self.net, self.data, rule, self.batches.size, rates, marks, *trace[:3]),
            *(recalled(trace.running, self.convention), trace.sigmas, None),
            *(problem, Layout.of(params)),
            recipe=None if kick else self,
        )
        if (broke := _divergence(run)) is None:
            return run
        kept = slice(max(int((marks < broke).sum()), 1))
        sound = {name: getattr(run, name)[kept] for name in ("updates", "checkpoints", "running")}
        return replace(run, **sound, diverged_at=broke)


def _divergence(run: Training) -> int | None:
    """Returns the first update from which the loss is never again within bounds."""
    bound, last = BLOWN_UP * run.in_training(0).loss, run.in_training(-1).loss
    if last <= bound and np.isfinite(last) and len(run.checkpoints) == len(run.updates):
        return None
    within = np.flatnonzero(run.batch_loss <= bound)
    return int(within[-1]) + 1 if len(within) else 0
