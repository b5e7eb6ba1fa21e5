"""Normalization layers: which values each one averages over, and BatchNorm's running averages."""

from math import prod
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array

from landscape.optim.base import Convention

NORMS = {
    "batch": "BatchNorm",
    "layer": "LayerNorm",
    "instance": "InstanceNorm",
    "group": "GroupNorm",
}
EPSILON: dict[Convention, float] = {"lecture": 1e-8, "pytorch": 1e-5}
"""Inside the root."""
DECAY = 0.9
MOST_GROUPS = 4


class Mode(NamedTuple):
    """What a pass through a net depends on, besides its parameters and its rows.

    `fixed` and `shifts` run over all the hidden units, layer after layer, along their last axis.
    """

    shares: Any = None
    """Each row's weight in the batch. A row that only pads a short batch has none."""
    fixed: Any = None
    """A row of μ and a row of σ, which BatchNorm uses in place of the batch's own."""
    shifts: Any = None
    """Added just before the activation."""
    product: Any = None
    """The rows times the first layer's weights, where that is known already."""


def groups(norm: str, channels: int) -> int:
    """Returns how many groups a norm divides the channels into.

    A group of one unit would have no spread in an MLP, so GroupNorm's hold at least two.
    """
    fitting = [n for n in range(1, MOST_GROUPS + 1) if channels % n == 0 and channels >= 2 * n]
    return {"layer": 1, "group": max(fitting, default=1)}.get(norm, channels)


def normalized(norm: str, z: Array, mode: Mode, convention: Convention) -> tuple[Array, Array]:
    """Returns (z − μ)/σ, and the means and variances of z.

    z is indexed [row, any positions, channel].
    """
    count = groups(norm, z.shape[-1])
    cube = z.reshape(len(z), prod(z.shape[1:-1]), count, z.shape[-1] // count)

    def average(values: Array) -> Array:
        own = values.mean(axis=(1, 3), keepdims=True)
        if norm != "batch":
            return own
        if mode.shares is None:
            return own.mean(axis=0, keepdims=True)
        return jnp.tensordot(mode.shares, own, 1)[None]

    mean = average(cube)
    variance = average((cube - mean) ** 2)
    centre, deviation = mean, jnp.sqrt(variance + EPSILON[convention])
    if mode.fixed is not None:
        centre, deviation = mode.fixed.reshape(2, 1, 1, count, 1)
    moments = jnp.stack([mean, variance])[:, :, 0, :, 0]
    return ((cube - centre) / deviation).reshape(z.shape), moments


def averaged(running: Array, seen: Array, count: Array | int, convention: Convention) -> Array:
    """Updates the running averages with a batch's means and variances, each of `count` values.

    Lectures average σ, and PyTorch the unbiased variance. One value has no spread, and is skipped.
    """
    mean, variance = seen
    spread = jnp.sqrt(variance + EPSILON[convention])
    if convention == "pytorch":
        spread = variance * count / jnp.maximum(count - 1, 1)
    return jnp.where(count > 1, DECAY * running + (1 - DECAY) * jnp.stack([mean, spread]), running)


def recalled(running: Any, convention: Convention) -> Any:
    """Converts running averages, by [..., 2, unit], to μ and σ."""
    if convention == "lecture":
        return running
    recall = running.copy()
    recall[..., 1, :] = (running[..., 1, :] + EPSILON[convention]) ** 0.5
    return recall
