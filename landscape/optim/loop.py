"""The one update that drives every rule, and two ways to repeat it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
from jax import Array
from jax.flatten_util import ravel_pytree

from landscape.optim.base import Convention, Optimizer, State, StepContext
from landscape.text.errors import InputError

PyTree = Any
LossFn = Callable[[PyTree], Array]
Summary = TypeVar("Summary")


class Record(NamedTuple):
    """The record of one update: where it began, what it saw there, and what it did."""

    params: PyTree
    loss: Array
    gradient: PyTree
    """The true one, without noise."""
    step: PyTree
    state: State
    """That of the first part that the rule acts on, which on a surface is the only one."""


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
    watched_from: Array | None = None,
) -> Summary:
    """Folds `count` records into a summary without keeping them, as many runs at once must."""

    def advance(t: Array, both: Any) -> Any:
        carry, record = update(loss_fn, optimizer, convention, both[0], t, moment_at(t))
        return carry, watch(both[1], t, record)

    def unwatched(t: Array, carry: Any) -> Any:
        return update(loss_fn, optimizer, convention, carry, t, moment_at(t))[0]

    carry = at_rest(optimizer, params)
    if watched_from is None:
        return jax.lax.fori_loop(0, count, advance, (carry, summary))[1]
    carry = jax.lax.fori_loop(0, watched_from, unwatched, carry)
    return jax.lax.fori_loop(watched_from, count, advance, (carry, summary))[1]


class Surroundings(NamedTuple):
    """The functions by which a rule looks beyond its own point."""

    loss: LossFn
    losses: LossFn
    """Of a stack of parameters."""
    gradient: Callable[[PyTree], PyTree]
    hessian: Callable[[], Array]


def _parts(optimizer: Optimizer, tree: PyTree) -> tuple[list[Any], Callable[[Any], PyTree]]:
    """Splits a pytree into the parts that the rule acts on, with a function to rejoin them."""
    if optimizer.acts_on == "tree":
        return [tree], lambda parts: parts[0]
    if optimizer.acts_on == "all":
        flat, unflatten = ravel_pytree(tree)
        return [flat], lambda parts: unflatten(parts[0])
    leaves, layout = jax.tree.flatten(tree)
    return leaves, partial(jax.tree.unflatten, layout)


def at_rest(optimizer: Optimizer, params: PyTree) -> tuple[PyTree, tuple[State, ...]]:
    with jax.enable_x64(True):
        return params, tuple(map(optimizer.start, _parts(optimizer, params)[0]))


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
    around = Surroundings(loss_fn, jax.vmap(loss_fn), jax.grad(loss_fn), hessian)
    return move(optimizer, convention, carry, t, now, loss, gradient, around)


def move(
    optimizer: Optimizer,
    convention: Convention,
    carry: Any,
    t: Array,
    now: StepInputs,
    loss: Array,
    gradient: PyTree,
    around: Surroundings,
) -> tuple[Any, Record]:
    """Performs the part of an update that comes after the loss has been differentiated."""
    params, states = carry
    thetas, joined = _parts(optimizer, params)

    def seen(true: PyTree) -> list[Any]:
        return _parts(
            optimizer, true if now.noise is None else jax.tree.map(jnp.add, true, now.noise)
        )[0]

    def loss_at(theta: Any) -> Array:
        if optimizer.acts_on == "all" and theta.ndim == 2:
            return around.losses(jax.vmap(lambda row: joined([row]))(theta))
        return around.loss(joined([theta]))

    def gradient_at(theta: Any) -> Any:
        return seen(around.gradient(joined([theta])))[0]

    time, functions = jnp.asarray(t, loss.dtype), (loss_at, gradient_at, around.hessian)
    contexts = (StepContext(time, now.rate, convention, x, loss, *functions) for x in thetas)
    moves = map(partial(_step, optimizer), seen(gradient), states, contexts)
    steps, states = zip(*moves, strict=True)
    record = Record(params, loss, gradient, step := joined(steps), states[0])
    # ln(x) has a finite slope at x < 0, but a run cannot go on from where there is no loss.
    moved = jax.tree.map(lambda x, dx: jnp.where(jnp.isfinite(loss), x + dx, jnp.nan), params, step)
    return (moved, states), record


def _step(optimizer: Optimizer, g: Any, state: State, context: StepContext) -> tuple[Any, State]:
    """Calls the rule's `step`, names a mistake in its result, and turns numbers into arrays."""
    result = optimizer.step(g, dict(state), context)
    if optimizer.acts_on == "tree":
        return result
    if not (isinstance(result, tuple) and isinstance(result[-1], dict)):
        raise InputError(f"{optimizer.label}.step must return the change and a dict of its state")
    change, after = result
    if after.keys() != state.keys():
        names = f"{sorted(after)}, but its `state` names {sorted(state)}"
        raise InputError(f"{optimizer.label}.step returned {names}")

    def like(value: Any, old: Any) -> Array:
        return jnp.broadcast_to(jnp.asarray(value, g.dtype), jnp.shape(old))

    return like(change, g), jax.tree.map(like, after, state)
