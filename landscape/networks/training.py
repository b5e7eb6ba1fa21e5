"""Trains a network, and says how it went."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape import compiled, progress
from landscape.curvature.objective import FlatLoss, Layout, Objective, Pure, flatten
from landscape.curvature.slices import Slice, loss_slice
from landscape.errors import InputError
from landscape.networks import losses
from landscape.networks.data import Dataset, Rows
from landscape.networks.loop import Batches, Kick, Trace, Whole, drive
from landscape.networks.losses import WEIGHT_DECAY, Problem
from landscape.networks.model import MLP, Params
from landscape.optim.base import CONVENTIONS, Convention, Optimizer, single
from landscape.optim.schedules import Schedule, factors_of
from landscape.settings import Floats, choose, whole
from landscape.words import number, percent

MOST_UPDATES = 1_000_000
MOST_PARAMETERS = 2_000_000
BLOWN_UP = 1000
"""A run whose loss ends more than this many times its first has diverged."""


class Scores(NamedTuple):
    """On all the rows, at one checkpoint or at each. NaN stands for what there is none of."""

    loss: Any
    gradient_norm: Any
    train_accuracy: Any
    test_loss: Any
    """Without the weight decay."""
    test_accuracy: Any


@dataclass(frozen=True, eq=False)
class Training:
    """A finished run. One that diverged ends at its last checkpoint before it did."""

    net: MLP
    data: Dataset
    optimizer: Optimizer
    weight_decay: float
    batch_size: int
    rates: Floats
    updates: Whole
    """How many updates had been made at each checkpoint."""
    checkpoints: Floats
    """The parameters then, flat, one to a row."""
    batch_loss: Floats
    """The loss that each update saw on its own batch, before it moved."""
    batch_gradient_norm: Floats
    diverged_at: int | None
    _layout: Layout

    @property
    def params(self) -> Params:
        return self.params_at(-1)

    def params_at(self, checkpoint: int) -> Params:
        return self._layout.unflatten(self.checkpoints[checkpoint].copy())

    @property
    def loss_fn(self) -> Pure:
        """The loss on all the training rows, as a JAX function of the parameters."""
        return Pure(losses.loss, self._problem(self.data.train))

    @property
    def loss(self) -> float:
        return self._last.loss

    @property
    def train_accuracy(self) -> float:
        return self._last.train_accuracy

    @property
    def test_accuracy(self) -> float:
        """A fraction; NaN for a regression, and for a run that diverged."""
        return self._last.test_accuracy

    @cached_property
    def history(self) -> Scores:
        """The scores at each checkpoint."""
        points = progress.counted("Scoring", list(self.checkpoints))
        return Scores(*np.array([np.asarray(self._score(point)) for point in points]).T)

    @property
    def verdict(self) -> str:
        if self.diverged_at is not None:
            finite = self.diverged_at < len(self.batch_loss) and np.isfinite(self.batch_loss).all()
            how = f"stays over {BLOWN_UP:,} times its first value" if finite else "blew up"
            return f"Diverged at update {self.diverged_at:,}: the loss {how}."
        first, last = float(np.asarray(self._score(self.checkpoints[0]))[0]), self._last
        way = "fell" if last.loss < first else "rose"
        moved = (
            f"{way} from {number(first)} to" if number(first) != number(last.loss) else "is still"
        )
        if self.data.classes:
            tested = f"; {percent(last.train_accuracy)} right in training"
            tested += "" if np.isnan(last.test_loss) else f", {percent(last.test_accuracy)} in test"
        else:
            tested = "" if np.isnan(last.test_loss) else f"; test loss {number(last.test_loss)}"
        return f"Loss {moved} {number(last.loss)}{tested}."

    def slice(self, resolution: int = 51, seed: int = 0, **options: Any) -> Slice:
        """`ls.loss_slice` around the trained parameters."""
        return loss_slice(self.loss_fn, self.params, resolution, seed, **options)

    def objective(self, checkpoint: int = -1) -> Objective:
        return Objective(FlatLoss(self.loss_fn, self._layout), self.checkpoints[checkpoint])

    def outputs(self, x: Floats) -> Floats:
        """The net's outputs for scaled rows, at each checkpoint."""
        problem = self._problem(Rows(x, None))
        points = progress.counted("Predicting", list(self.checkpoints))
        return np.array([compiled.run(_outputs, problem, p, layout=self._layout) for p in points])

    @cached_property
    def _last(self) -> Scores:
        if self.diverged_at is not None:
            return Scores(*[float("nan")] * len(Scores._fields))
        return Scores(*np.asarray(self._score(self.checkpoints[-1])).tolist())

    @cached_property
    def _on_device(self) -> tuple[Problem, Rows]:
        with jax.enable_x64(True):
            return jax.device_put((self._problem(self.data.train), self.data.test))

    def _score(self, point: Floats) -> Array:
        return compiled.run(_scores, *self._on_device, point, layout=self._layout)

    def _problem(self, rows: Rows) -> Problem:
        return Problem(self.net.shape, rows, self.weight_decay)


def train(
    net: MLP,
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
    if not isinstance(net, MLP):
        raise InputError(f"net must be a network, such as ls.MLP(hidden=(16,)), not {net!r:.40}")
    if not isinstance(data, Dataset):
        raise InputError("data must come from ls.dataset or ls.read_table")
    if single(optimizer).planar:
        raise InputError(f"{optimizer.label} takes two parameters only, and cannot train a network")
    if (size := net.size(data.features.shape[1], data.outputs)) > MOST_PARAMETERS:
        raise InputError(f"the net has {size:,} parameters, and the limit is {MOST_PARAMETERS:,}")
    choose("convention", convention, CONVENTIONS)
    decay = WEIGHT_DECAY.check("weight_decay", weight_decay)
    batch = 0 if batch_size is None else whole("batch_size", batch_size, 1, 10**9)
    recipe = Recipe(net, data, optimizer, batch, 1, seed, convention, decay, schedule or Schedule())
    epochs = whole("epochs", epochs, 1, MOST_UPDATES // recipe.batches.per_epoch)
    return replace(recipe, updates=epochs * recipe.batches.per_epoch).run()


@dataclass(frozen=True)
class Recipe:
    """All that decides a run, already checked. It can be a cache's key."""

    net: MLP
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
    """Between checkpoints."""

    @property
    def batches(self) -> Batches:
        rows = len(self.data.train.x)
        return Batches(rows, min(self.batch_size or rows, rows), self.seed, self.shuffle)

    @property
    def marks(self) -> Whole:
        return np.unique(np.linspace(0, self.updates, self.intervals + 1).round().astype(np.int64))

    @property
    def size(self) -> int:
        return self.net.size(self.data.features.shape[1], self.data.outputs)

    def untrained(self) -> Objective:
        params = self.net.initial(self.data.features.shape[1], self.data.outputs, self.seed)
        problem = Problem(self.net.shape, self.data.train, float(self.weight_decay))
        return Objective(FlatLoss(Pure(losses.loss, problem), Layout.of(params)), flatten(params))

    def run(self, kick: Kick | None = None) -> Training:
        net, data, rule, batches = self.net, self.data, self.optimizer, self.batches
        params = net.initial(data.features.shape[1], data.outputs, self.seed)
        rates = rule.lr * factors_of(self.schedule, self.updates)
        with jax.enable_x64(True):
            problem = jax.device_put(Problem(net.shape, data.train, float(self.weight_decay)))
        trace = drive(problem, rule, self.convention, params, rates, batches, self.marks, kick)
        whole_run = Training(
            *(net, data, rule, float(self.weight_decay), batches.size, rates, self.marks),
            *(*trace, None, Layout.of(params)),
        )
        if (broke := _divergence(whole_run, trace)) is None:
            return whole_run
        kept = max(int((self.marks < broke).sum()), 1)
        updates, checkpoints = self.marks[:kept], trace.checkpoints[:kept]
        return replace(whole_run, updates=updates, checkpoints=checkpoints, diverged_at=broke)


def _divergence(run: Training, trace: Trace) -> int | None:
    """The first update from which the loss is never again within bounds."""
    first, last = (float(np.asarray(run._score(trace.checkpoints[i]))[0]) for i in (0, -1))
    if last <= BLOWN_UP * first and np.isfinite(last):
        return None
    within = np.flatnonzero(trace.batch_loss <= BLOWN_UP * first)
    return int(within[-1]) + 1 if len(within) else 0


def _scores(problem: Problem, test: Rows, point: Array, layout: Layout) -> Array:
    params = layout.unflatten(point)
    loss, gradient = jax.value_and_grad(lambda at: losses.loss(problem, layout.unflatten(at)))(
        point
    )

    def scored(rows: Rows) -> tuple[Array, Array | float]:
        z = losses.outputs(replace(problem, rows=rows), params)
        right = jnp.nan if rows.y.ndim == 2 else (losses.predicted(z) == rows.y).mean(dtype=z.dtype)
        return losses.row_losses(z, rows.y).mean(), right

    return jnp.array([loss, jnp.linalg.norm(gradient), scored(problem.rows)[1], *scored(test)])


def _outputs(problem: Problem, point: Array, layout: Layout) -> Array:
    return losses.outputs(problem, layout.unflatten(point))
