"""Drives an update rule through batches, a stretch at a time, keeping checkpoints."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.flatten_util import ravel_pytree

from landscape.curvature.objective import Layout, flatten
from landscape.networks.losses import Problem, batch_moments, loss
from landscape.networks.model import Params
from landscape.networks.norms import averaged
from landscape.optim.base import Optimizer
from landscape.optim.loop import StepInputs, at_rest, update
from landscape.runtime import compiled, progress
from landscape.runtime.arrays import Floats, IntArray
from landscape.runtime.seeds import seeded
from landscape.text.messages import tr

LONGEST_STRETCH = 1024
STOPS = 32
STRETCH_WORK = 2e8
"""Multiplications between two reports of progress: about a tenth of a second."""


@dataclass(frozen=True)
class Batches:
    """The way that rows are divided into batches. An epoch's last batch may be short."""

    rows: int
    size: int
    seed: int = 0
    shuffle: bool = True

    @property
    def per_epoch(self) -> int:
        return -(-self.rows // self.size)

    def __iter__(self) -> Iterator[IntArray]:
        """Yields each batch's row numbers, without end. A short batch is padded with −1."""
        random, padding = seeded(self.seed, stream=1), np.full(-self.rows % self.size, -1)
        while True:
            order = random.permutation(self.rows) if self.shuffle else np.arange(self.rows)
            yield from np.concatenate([order, padding]).reshape(-1, self.size)


class Kick(NamedTuple):
    """A jump of the parameters after some update. The optimizer's state is left alone."""

    update: int
    vector: Floats


class Trace(NamedTuple):
    checkpoints: Floats
    """The flat parameters at each mark that was reached."""
    batch_loss: Floats
    """What each update saw before it moved; with `batch_slope`, its gradient's norm."""
    batch_slope: Floats
    running: Floats
    """BatchNorm's averages, by [mark, 2, unit]. Other nets have no such units."""
    sigmas: Floats
    """The rule's σ at each mark, in float32, if its stability depends on that."""


def drive(
    problem: Problem,
    optimizer: Optimizer,
    params: Params,
    rates: Floats,
    batches: Batches,
    marks: IntArray,
    kick: Kick | None = None,
) -> Trace:
    """Makes updates as far as the last mark, or until the loss is no longer finite.

    If the problem has shifts, each update takes the next row of them.
    """
    layout, dealer, total = Layout.of(params), iter(batches), int(marks[-1])
    net = problem.net
    work = batches.size * net.work(problem.rows.x.shape[1], params[-1].weights.shape[-1])
    longest = int(np.clip(STRETCH_WORK / work, 1, LONGEST_STRETCH))
    units = sum(net.widths) * (net.batch_normed and problem.mode.fixed is None)
    running = np.repeat([[0.0], [1.0]], units, axis=1)
    _, states = at_rest(optimizer, params)
    divided = layout.blocks[-1].stop * _is_divided(optimizer)
    kept: list[tuple[Floats, ...]] = [
        (flatten(params)[None], running[None], np.zeros((1, divided), np.float32))
    ]
    seen, t = [np.zeros((0, 2))], 0
    while t < total:
        progress.report(tr("Training"), t / total)
        if kick and t == kick.update:
            params = layout.unflatten(flatten(params) + kick.vector)
        ahead = marks[marks > t][:STOPS]
        end = min(t + longest, int(ahead[-1]), kick.update if kick and t < kick.update else total)
        stretch = np.zeros(longest)
        stretch[: end - t] = rates[t:end]
        batch_rows = None
        if batches.size < batches.rows:
            batch_rows = np.zeros((longest, batches.size), np.int32)
            batch_rows[: end - t] = [next(dealer) for _ in range(t, end)]
        stops = np.pad(ahead, (0, STOPS - len(ahead)), mode="edge").clip(max=end) - t
        arguments = problem, optimizer, ((params, states), running), t, stretch, batch_rows, stops
        ((params, states), running), log, stopped = compiled.run(_stretch, *arguments)
        kept.append(tuple(np.asarray(part)[: (ahead <= end).sum()] for part in stopped))
        seen.append(np.asarray(log)[: end - t])
        t = end
        if not np.isfinite(seen[-1][-1, 0]):
            break
    checkpoints, averages, sigmas = map(np.concatenate, zip(*kept, strict=True))
    losses, slopes = np.concatenate(seen).T
    return Trace(checkpoints, losses, slopes, averages, sigmas)


def _is_divided(optimizer: Optimizer) -> bool:
    return type(optimizer).divided_stability is not Optimizer.divided_stability


def _stretch(
    problem: Problem,
    optimizer: Optimizer,
    carry: Any,
    first: Array,
    rates: Array,
    batch_rows: Array | None,
    stops: Array,
) -> tuple[Any, Array, Any]:
    convention, shifts = problem.convention, problem.mode.shifts

    def batch(i: Array) -> tuple[Problem, Array | int]:
        """Returns the i-th batch's problem and its number of rows."""
        shift = None if shifts is None else shifts[(first + i) % len(shifts)]
        mode = problem.mode._replace(shifts=shift)
        if batch_rows is None:
            return replace(problem, mode=mode), len(problem.rows.x)
        # Padding repeats a real row. Any other could be blown up by a short batch's tiny σ.
        real = batch_rows[i] >= 0
        rows = jax.tree.map(
            lambda part: part[jnp.where(real, batch_rows[i], batch_rows[i, 0])], problem.rows
        )
        shares = real / real.sum(dtype=rates.dtype)
        return replace(problem, rows=rows, mode=mode._replace(shares=shares)), real.sum()

    def advance(i: Array, both: Any) -> Any:
        ((learner, running), log), (own, rows) = both, batch(i)
        if running.size:
            count = rows * own.net.positions(own.rows.x.shape[1])
            running = averaged(running, batch_moments(own, learner[0]), count, convention)
        now = StepInputs(rates[i])
        learner, record = update(partial(loss, own), optimizer, convention, learner, first + i, now)
        slope = jnp.sqrt(sum(jnp.sum(leaf**2) for leaf in jax.tree.leaves(record.gradient)))
        return (learner, running), log.at[i].set(jnp.stack([record.loss, slope]))

    def reach(both: Any, span: Any) -> tuple[Any, Any]:
        ((params, states), running), _ = both = jax.lax.fori_loop(span[0], span[1], advance, both)
        sigmas = [state["sigma"] for state in states if _is_divided(optimizer)]
        return both, (ravel_pytree(params)[0], running, ravel_pytree(sigmas)[0].astype(jnp.float32))

    spans = jnp.concatenate([jnp.zeros(1, stops.dtype), stops[:-1]]), stops
    (carry, log), stopped = jax.lax.scan(reach, (carry, jnp.zeros((len(rates), 2))), spans)
    return carry, log, stopped
