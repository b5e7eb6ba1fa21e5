"""The one update that drives every rule, and two ways to repeat it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
from jax import Array
from jax.flatten_util import ravel_pytree

from landscape.optim.base import Convention, Optimizer, State, StepContext

PyTree = Any
LossFn = Callable[[PyTree], Array]
Summary = TypeVar("Summary")


class Record(NamedTuple):
    """One update: where it began, what it saw there, and what it did."""

    params: PyTree
    loss: Array
    gradient: PyTree
    """The true one, without noise."""
    step: PyTree
    state: PyTree
    """A `State` in the place of each array of parameters."""


class StepInputs(NamedTuple):
    """What the outside world brings to an update; or, stacked, to each of many."""

    rate: Any
    noise: PyTree = None
    """Added to the gradient, and shaped like it."""


def descend(
    loss_fn: LossFn,
    optimizer: Optimizer,
    params: PyTree,
    all_inputs: StepInputs,
    convention: Convention,
) -> Record:
    """Makes one update for each row of the inputs, and stacks their records in that order."""

    def advance(carry: Any, now: Any) -> tuple[Any, Record]:
        return update(loss_fn, optimizer, convention, carry, *now)

    times = jnp.arange(len(all_inputs.rate))
    return jax.lax.scan(advance, at_rest(optimizer, params), (times, all_inputs))[1]


def summarise(
    loss_fn: LossFn,
    optimizer: Optimizer,
    params: PyTree,
    moment_at: Callable[[Array], StepInputs],
    convention: Convention,
    count: Array,
    watch: Callable[[Summary, Array, Record], Summary],
    summary: Summary,
) -> Summary:
    """Folds `count` records into a summary without keeping them, as many runs at once must."""

    def advance(t: Array, both: Any) -> Any:
        carry, record = update(loss_fn, optimizer, convention, both[0], t, moment_at(t))
        return carry, watch(both[1], t, record)

    return jax.lax.fori_loop(0, count, advance, (at_rest(optimizer, params), summary))[1]


def at_rest(optimizer: Optimizer, params: PyTree) -> tuple[PyTree, tuple[State, ...]]:
    leaves = jax.tree.leaves(params)
    return params, tuple(State(**dict.fromkeys(optimizer.shows, jnp.zeros_like(x))) for x in leaves)


def update(
    loss_fn: LossFn,
    optimizer: Optimizer,
    convention: Convention,
    carry: Any,
    t: Array,
    now: StepInputs,
) -> tuple[Any, Record]:
    params = carry[0]

    def hessian() -> Array:
        flat, unflatten = ravel_pytree(params)
        return jax.hessian(lambda w: loss_fn(unflatten(w)))(flat)

    loss, gradient = jax.value_and_grad(loss_fn)(params)
    return move(optimizer, convention, carry, t, now, loss, gradient, hessian)


def move(
    optimizer: Optimizer,
    convention: Convention,
    carry: Any,
    t: Array,
    now: StepInputs,
    loss: Array,
    gradient: PyTree,
    hessian: Callable[[], Array],
) -> tuple[Any, Record]:
    """The part of an update that comes after the loss has been differentiated."""
    params, states = carry
    thetas, layout = jax.tree.flatten(params)
    seen = jax.tree.leaves(
        gradient if now.noise is None else jax.tree.map(jnp.add, gradient, now.noise)
    )

    def context(leaf: int) -> StepContext:
        def by_curvature(combine: Callable[[Array, Array], Array]) -> Array:
            flat, unflatten = ravel_pytree(seen)
            return unflatten(combine(flat, hessian()))[leaf]

        theta = thetas[leaf]
        return StepContext(jnp.asarray(t, theta.dtype), now.rate, convention, theta, by_curvature)

    moves = map(optimizer.step, seen, states, map(context, range(len(thetas))))
    steps, states = zip(*moves, strict=True)
    step = jax.tree.unflatten(layout, steps)
    record = Record(params, loss, gradient, step, jax.tree.unflatten(layout, states))
    # ln(x) has a finite slope at x < 0, but a run cannot go on from where there is no loss.
    moved = jax.tree.map(lambda x, dx: jnp.where(jnp.isfinite(loss), x + dx, jnp.nan), params, step)
    return (moved, states), record
