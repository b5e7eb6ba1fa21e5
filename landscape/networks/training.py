"""A finished run of training, and how it went."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.curvature.jax_loss import JaxObjective, PureLoss
from landscape.curvature.objective import Layout
from landscape.curvature.slices import Slice, loss_slice
from landscape.networks import losses
from landscape.networks.data import Dataset, Rows
from landscape.networks.losses import Problem
from landscape.networks.model import Network, Params
from landscape.networks.norms import Mode
from landscape.networks.shortcuts import loss_of
from landscape.optim.base import RULES, Optimizer
from landscape.runtime import compiled, progress
from landscape.runtime.arrays import Floats, IntArray
from landscape.runtime.device import runs_long
from landscape.text.messages import joined, sentence, tr, with_semicolons
from landscape.text.numbers import number, percent

BLOWN_UP = 1000
"""A run whose loss ends more than this many times its first has diverged."""
SMALL_PASS = 5e6
"""Rows times parameters."""


class Score(NamedTuple):
    loss: float
    accuracy: float


class Scores(NamedTuple):
    """A net's scores on all the rows, at one checkpoint or at each. A missing score is NaN."""

    loss: Any
    gradient_norm: Any
    train_accuracy: Any
    test_loss: Any
    """Without the weight decay."""
    test_accuracy: Any


@dataclass(frozen=True, eq=False)
class Training:
    """A finished run. One that diverged ends at its last checkpoint before it did."""

    net: Network
    data: Dataset
    optimizer: Optimizer
    batch_size: int
    rates: Floats
    updates: IntArray
    """How many updates had been made at each checkpoint."""
    checkpoints: Floats
    """The parameters then, flat, one to a row."""
    batch_loss: Floats
    """The loss that each update saw on its own batch, before it moved."""
    batch_gradient_norm: Floats
    running: Floats
    """BatchNorm's running μ and σ, by [checkpoint, 2, unit]."""
    sigmas: Floats
    """As in `Trace`."""
    diverged_at: int | None
    _problem: Problem
    _layout: Layout
    recipe: Any = field(default=None, repr=False)
    """The `Recipe` that trains it again. A run that was kicked has none."""

    @property
    def params(self) -> Params:
        return self.params_at(-1)

    def params_at(self, checkpoint: int) -> Params:
        return self._layout.unflatten(self.checkpoints[checkpoint].copy())

    def nearest_checkpoint(self, update: float | None) -> int:
        """Returns the index of the checkpoint nearest to `update`, or the last one for None."""
        last = len(self.updates) - 1
        return last if update is None else int(np.abs(self.updates - update).argmin())

    @property
    def loss_fn(self) -> PureLoss:
        """Returns the loss on all the training rows, as a JAX function of the parameters."""
        return loss_of(replace(self._problem, rows=self.data.train))

    @property
    def loss(self) -> float:
        return self._last[0].loss

    @property
    def train_accuracy(self) -> float:
        return self._last[0].accuracy

    @property
    def test_accuracy(self) -> float:
        """Returns the test accuracy as a fraction, or NaN for a regression or a diverged run."""
        return self._last[1].accuracy

    @cached_property
    def history(self) -> Scores:
        """Returns the scores at each checkpoint."""
        test = self.data.on_device[1]
        return Scores(*self._at_each(tr("Scoring"), _scores, test, self._problem).T)

    def _at_each(self, doing: str, kernel: Callable[..., Array], rows: Rows, *more: Any) -> Floats:
        """Runs a kernel at each checkpoint.

        Each call takes a few checkpoints, since a call costs more than a small net's pass.
        """
        work = len(self.data.train.x) * self.checkpoints.shape[1]
        count, size = len(self.updates), 17 if work < SMALL_PASS else 1
        parts = []
        for first in progress.counted(doing, range(0, count, size)):
            chosen = np.minimum(np.arange(first, first + size), count - 1)
            own = self.checkpoints[chosen], self.running[chosen]
            static: Any = {"kernel_of_one": kernel, "layout": self._layout}
            parts.append(compiled.run(_mapped, self.testing(rows), own, more, **static))
        return np.concatenate(parts)[:count]

    def in_training(self, checkpoint: int = -1) -> Score:
        """Scores a checkpoint on all training rows at once, whose statistics BatchNorm uses."""
        return self.score(self._problem, checkpoint)

    def in_test(self, checkpoint: int = -1, rows: Rows | None = None) -> Score:
        """Scores a checkpoint without the weight decay, using BatchNorm's running averages."""
        return self.score(self.testing(rows or self.data.on_device[1], checkpoint), checkpoint)

    def testing(self, rows: Rows, checkpoint: int = -1) -> Problem:
        mode = Mode(fixed=self.running[checkpoint]) if self.running.size else self._problem.mode
        return replace(self._problem, rows=rows, weight_decay=0.0, mode=mode)

    def score(self, problem: Problem, checkpoint: int = -1) -> Score:
        both = compiled.run(_score, problem, self.checkpoints[checkpoint], layout=self._layout)
        return Score(*np.asarray(both).tolist())

    @property
    def caution(self) -> str:
        """Says why a norm cannot work as meant in this run, if it cannot."""
        alone = self.net.positions(self.data.features.shape[1]) == 1
        if alone and self.net.norm in ("layer", "group") and 1 in self.net.widths:
            return tr(
                "A layer of one unit is its own mean, so the norm gives β whatever the input."
            )
        if not (alone and self.running.size):
            return ""
        if self.batch_size == 1:
            return tr("A batch of one is its own mean, so BatchNorm gives β whatever the input.")
        if len(self.data.train.x) % self.batch_size == 1:
            return tr(
                "Each epoch's last batch is one row, which BatchNorm turns into β. The running "
                "averages skip it."
            )
        return ""

    @property
    def verdict(self) -> str:
        if self.diverged_at is not None:
            finite = self.diverged_at < len(self.batch_loss) and np.isfinite(self.batch_loss).all()
            # An own rule may divide by zero, or take a negative root, while the loss is small.
            small = (np.nan_to_num(self.batch_loss) <= BLOWN_UP * self.batch_loss[0]).all()
            if not finite and small and type(self.optimizer) not in RULES.values():
                return tr(
                    "Stopped at update {update:,}: its numbers became undefined.",
                    update=self.diverged_at,
                )
            if not finite:
                return tr(
                    "Diverged at update {update:,}: the loss blew up.", update=self.diverged_at
                )
            return tr(
                "Diverged at update {update:,}: the loss stays over {factor:,} times its first "
                "value.",
                update=self.diverged_at,
                factor=BLOWN_UP,
            )
        first, (last, test) = self.in_training(0).loss, self._last
        before, after = number(first), number(last.loss)
        moved = (
            tr("Loss fell from {before} to {after}", before=before, after=after)
            if last.loss < first
            else tr("Loss rose from {before} to {after}", before=before, after=after)
        )
        tested = "" if np.isnan(test.loss) else tr("test loss {loss}", loss=number(test.loss))
        if self.data.classes:
            right = percent(last.accuracy)
            tested = (
                tr(
                    "{training} right in training, {test} in test",
                    training=right,
                    test=percent(test.accuracy),
                )
                if tested
                else tr("{training} right in training", training=right)
            )
        clauses = [tr("Loss is still {after}", after=after) if before == after else moved, tested]
        return joined(sentence(with_semicolons(clauses)), self.caution)

    def slice(self, resolution: int = 51, seed: int = 0, **options: Any) -> Slice:
        """Returns `ls.loss_slice` around the trained parameters."""
        return loss_slice(self.loss_fn, self.params, resolution, seed, **options)

    def objective(self, checkpoint: int = -1, problem: Problem | None = None) -> JaxObjective:
        return loss_of(problem or self._problem).at(self._layout, self.checkpoints[checkpoint])

    def outputs(self, x: Floats) -> Floats:
        """Returns the net's outputs for scaled rows, at each checkpoint."""
        return self._at_each(tr("Predicting"), _outputs, Rows(x, None))

    @cached_property
    def _last(self) -> tuple[Score, Score]:
        if self.diverged_at is not None:
            return Score(np.nan, np.nan), Score(np.nan, np.nan)
        return self.in_training(), self.in_test()


def _score(problem: Problem, point: Array, layout: Layout) -> Array:
    params, y = layout.unflatten(point), problem.rows.y
    z = losses.forward(problem, params)[0]
    right = jnp.nan if y.ndim == 2 else (losses.predicted(z) == y).mean(dtype=z.dtype)
    return jnp.array([losses.loss(problem, params), right])


def _scores(testing: Problem, point: Array, training: Problem, layout: Layout) -> Array:
    """Returns one checkpoint's scores, in the order of the fields of `Scores`."""
    gradient = jax.grad(lambda flat: losses.loss(training, layout.unflatten(flat)))(point)
    loss, right = _score(training, point, layout)
    return jnp.array([loss, jnp.linalg.norm(gradient), right, *_score(testing, point, layout)])


def _outputs(problem: Problem, point: Array, layout: Layout) -> Array:
    return losses.forward(problem, layout.unflatten(point))[0]


@runs_long
def _mapped(
    testing: Problem,
    checkpoints: Any,
    more: Any,
    kernel_of_one: Callable[..., Array],
    layout: Layout,
) -> Array:
    def at(checkpoint: Any) -> Array:
        point, running = checkpoint
        own = replace(testing, mode=Mode(fixed=running)) if running.size else testing
        return kernel_of_one(own, point, *more, layout=layout)

    return jax.lax.map(at, checkpoints)
