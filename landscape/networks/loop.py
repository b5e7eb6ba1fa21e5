"""Drives an update rule through batches, a stretch at a time, keeping checkpoints."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.flatten_util import ravel_pytree
from numpy.typing import NDArray

from landscape import compiled, progress
from landscape.curvature.objective import Layout, flatten
from landscape.networks.losses import Problem, loss
from landscape.networks.model import Params
from landscape.optim.base import Convention, Optimizer, State
from landscape.optim.loop import Moment, update
from landscape.settings import Floats, seeded

LONGEST_STRETCH = 1024
STOPS = 32
STRETCH_WORK = 2e8
"""Rows times parameters between two reports of progress: about a tenth of a second."""

Whole = NDArray[Any]


@dataclass(frozen=True)
class Batches:
    """How rows are dealt out. An epoch's last batch may be short."""

    rows: int
    size: int
    seed: int = 0
    shuffle: bool = True

    @property
    def per_epoch(self) -> int:
        return -(-self.rows // self.size)

    def __iter__(self) -> Iterator[Whole]:
        """Each batch's row numbers, for ever. −1 pads a short one."""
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


def drive(
    problem: Problem,
    optimizer: Optimizer,
    convention: Convention,
    params: Params,
    rates: Floats,
    batches: Batches,
    marks: Whole,
    kick: Kick | None = None,
) -> Trace:
    """Makes updates as far as the last mark, or until the loss is no longer finite."""
    layout, dealer, total = Layout.of(params), iter(batches), int(marks[-1])
    longest = int(
        np.clip(STRETCH_WORK / (batches.size * layout.blocks[-1].stop), 1, LONGEST_STRETCH)
    )
    leaves = jax.tree.leaves(params)
    states = tuple(State(**dict.fromkeys(optimizer.shows, np.zeros_like(x))) for x in leaves)
    kept, seen, t = [flatten(params)[None]], [], 0
    while t < total:
        progress.report("Training", t / total)
        if kick and t == kick.update:
            params = layout.unflatten(flatten(params) + kick.vector)
        ahead = marks[marks > t][:STOPS]
        end = min(t + longest, int(ahead[-1]), kick.update if kick and t < kick.update else total)
        stretch = np.zeros(longest)
        stretch[: end - t] = rates[t:end]
        dealt = None
        if batches.size < batches.rows:
            dealt = np.zeros((longest, batches.size), np.int32)
            dealt[: end - t] = [next(dealer) for _ in range(t, end)]
        stops = np.pad(ahead, (0, STOPS - len(ahead)), mode="edge").clip(max=end) - t
        arguments = problem, optimizer, (params, states), t, stretch, dealt, stops
        (params, states), log, stopped = compiled.run(_stretch, *arguments, convention=convention)
        kept.append(np.asarray(stopped)[: (ahead <= end).sum()])
        seen.append(np.asarray(log)[: end - t])
        t = end
        if not np.isfinite(seen[-1][-1, 0]):
            break
    return Trace(np.concatenate(kept), *np.concatenate(seen).T)


def _stretch(
    problem: Problem,
    optimizer: Optimizer,
    carry: Any,
    first: Array,
    rates: Array,
    dealt: Array | None,
    stops: Array,
    convention: Convention,
) -> tuple[Any, Array, Array]:
    def batch_loss(i: Array, params: Params) -> Array:
        if dealt is None:
            return loss(problem, params)
        real, rows = dealt[i] >= 0, jax.tree.map(lambda column: column[dealt[i]], problem.rows)
        return loss(replace(problem, rows=rows), params, real / real.sum(dtype=rates.dtype))

    def advance(i: Array, both: Any) -> Any:
        loss_fn = jax.tree_util.Partial(batch_loss, i)
        carry, record = update(loss_fn, optimizer, convention, both[0], first + i, Moment(rates[i]))
        slope = jnp.sqrt(sum(jnp.sum(leaf**2) for leaf in jax.tree.leaves(record.gradient)))
        return carry, both[1].at[i].set(jnp.stack([record.loss, slope]))

    def reach(both: Any, span: Any) -> tuple[Any, Array]:
        both = jax.lax.fori_loop(span[0], span[1], advance, both)
        return both, ravel_pytree(both[0][0])[0]

    spans = jnp.concatenate([jnp.zeros(1, stops.dtype), stops[:-1]]), stops
    (carry, log), stopped = jax.lax.scan(reach, (carry, jnp.zeros((len(rates), 2))), spans)
    return carry, log, stopped
