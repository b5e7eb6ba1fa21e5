"""The one loop that drives every rule."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from landscape.optim.base import Convention, Optimizer, State, Tick

PyTree = Any


class Record(NamedTuple):
    """One update: where it began, what it saw there, and what it did."""

    params: PyTree
    loss: Array
    gradient: PyTree
    step: PyTree
    state: PyTree
    """A `State` in the place of each array of parameters."""


def descend(
    loss_fn: Callable[[PyTree], Array],
    optimizer: Optimizer,
    params: PyTree,
    rates: Array,
    convention: Convention,
) -> Record:
    """Makes one update per rate, and returns their records stacked along the first axis."""
    layout = jax.tree.structure(params)

    def update(carry: Any, moment: Any) -> tuple[Any, Record]:
        params, states = carry
        tick = Tick(t=moment[0], rate=moment[1], convention=convention)
        loss, gradient = jax.value_and_grad(loss_fn)(params)
        pairs = zip(jax.tree.leaves(gradient), states, strict=True)
        steps, states = zip(*(optimizer.step(g, state, tick) for g, state in pairs), strict=True)
        step = jax.tree.unflatten(layout, steps)
        record = Record(params, loss, gradient, step, jax.tree.unflatten(layout, states))
        return (jax.tree.map(jnp.add, params, step), states), record

    zeros = [jnp.zeros_like(leaf) for leaf in jax.tree.leaves(params)]
    at_rest = tuple(State(zero, zero, zero) for zero in zeros)
    times = jnp.arange(len(rates), dtype=rates.dtype)
    return jax.lax.scan(update, (params, at_rest), (times, rates))[1]
