"""What a network is trained to lower, and how it is scored."""

from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from landscape.networks.data import Rows
from landscape.networks.model import PLAIN, LayerValues, Network, Params
from landscape.networks.norms import Mode
from landscape.optim.base import Convention
from landscape.runtime.settings import Setting
from landscape.text.messages import tr

WEIGHT_DECAY = Setting(tr("weight decay"), 0, (0, 100), slider=(0, 0.02), step=0.0001, rare=True)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Problem:
    """A network on some rows. Only the network's shape is compiled in."""

    net: Network = field(metadata={"static": True})
    rows: Rows
    weight_decay: Any = 0.0
    mode: Mode = PLAIN
    convention: Convention = field(default="lecture", metadata={"static": True})

    @property
    def note(self) -> str:
        """Returns the remark that a Hessian or a slice of this loss must carry, if any."""
        if not self.net.batch_normed:
            return ""
        if self.mode.fixed is not None:
            return tr("BatchNorm's μ and σ are held fixed.")
        rows = len(self.rows.x)
        return tr(
            "BatchNorm uses μ and σ of all {rows:,} rows, found anew at each point.", rows=rows
        )


def loss(problem: Problem, params: Params) -> Array:
    """Returns the mean of the rows' losses, weighted by any shares, plus ½·decay·‖θ‖²."""
    each = row_losses(forward(problem, params)[0], jnp.asarray(problem.rows.y))
    shares = problem.mode.shares
    squares = sum(jnp.sum(jnp.square(leaf)) for leaf in jax.tree.leaves(params))
    return (each.mean() if shares is None else each @ shares) + problem.weight_decay / 2 * squares


def forward(problem: Problem, params: Params) -> tuple[Array, list[LayerValues]]:
    params, x, mode = jax.tree.map(jnp.asarray, (params, problem.rows.x, problem.mode))
    return problem.net.forward(params, x, mode, problem.convention)


def batch_moments(problem: Problem, params: Params) -> Array:
    """Returns BatchNorm's means and variances on these rows, by [2, unit]."""
    layers = forward(problem, params)[1]
    return jnp.concatenate([one.moments[:, 0] for one in layers if one.moments is not None], 1)


def row_losses(z: Array, y: Array) -> Array:
    """Returns each row's loss: half the squared error for values, and cross-entropy for classes."""
    if y.ndim == 2:
        return jnp.sum((z - y) ** 2, axis=1) / 2
    if z.shape[1] == 1:
        return jax.nn.softplus(jnp.where(y == 1, -z[:, 0], z[:, 0]))
    own = jnp.where(jnp.arange(z.shape[1])[None] == y[:, None], z, 0).sum(axis=1)
    return jax.nn.logsumexp(z, axis=1) - own


def predicted(z: Any) -> Any:
    """Returns the class that each row of logits chooses."""
    return (z[..., 0] > 0).astype("int32") if z.shape[-1] == 1 else z.argmax(axis=-1)
