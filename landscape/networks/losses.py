"""What a network is trained to lower, and how it is scored."""

from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from landscape.networks.data import Rows
from landscape.networks.model import MLP, Params
from landscape.settings import Setting

WEIGHT_DECAY = Setting("weight decay", 0, (0, 100), slider=(0, 0.02), step=0.0001)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Problem:
    """A network on some rows. Only the network's shape is compiled in."""

    net: MLP = field(metadata={"static": True})
    rows: Rows
    weight_decay: Any = 0.0


def loss(problem: Problem, params: Params, shares: Array | None = None) -> Array:
    """The mean of the rows' losses, or their sum weighted by `shares`, plus ½·decay·‖θ‖²."""
    each = row_losses(outputs(problem, params), jnp.asarray(problem.rows.y))
    squares = sum(jnp.sum(jnp.square(leaf)) for leaf in jax.tree.leaves(params))
    return (each.mean() if shares is None else each @ shares) + problem.weight_decay / 2 * squares


def outputs(problem: Problem, params: Params) -> Array:
    return problem.net.apply(jax.tree.map(jnp.asarray, params), jnp.asarray(problem.rows.x))


def row_losses(z: Array, y: Array) -> Array:
    """Half the squared error for rows of values, and cross-entropy for classes."""
    if y.ndim == 2:
        return jnp.sum((z - y) ** 2, axis=1) / 2
    if z.shape[1] == 1:
        return jax.nn.softplus(jnp.where(y == 1, -z[:, 0], z[:, 0]))
    own = jnp.where(jnp.arange(z.shape[1])[None] == y[:, None], z, 0).sum(axis=1)
    return jax.nn.logsumexp(z, axis=1) - own


def predicted(z: Any) -> Any:
    """The class that each row of logits chooses."""
    return (z[..., 0] > 0).astype("int32") if z.shape[-1] == 1 else z.argmax(axis=-1)
