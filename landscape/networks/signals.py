"""How activations and gradients grow or fade through an untrained network."""

from dataclasses import dataclass, replace
from math import prod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.networks import losses
from landscape.networks.data import Dataset, Rows
from landscape.networks.losses import Problem
from landscape.networks.model import ACTIVATIONS, Network, Params
from landscape.networks.norms import Mode
from landscape.networks.recipe import check_pair
from landscape.runtime import compiled
from landscape.runtime.arrays import Floats
from landscape.runtime.seeds import seeded
from landscape.text.errors import InputError

ROWS = 256
MOST_VALUES = 20_000_000
FLAT = 0.1
"""An activation is saturated where its slope is below this share of its slope at 0."""


@dataclass(frozen=True, eq=False)
class LayerStats:
    """The activations and gradients in a net, with an entry for each hidden layer.

    A gradient is that of a row's own loss with respect to a unit's input.
    """

    activations: list[Floats]
    gradients: list[Floats]
    predicted_std: Floats
    """Of the activations, if each unit's input were Gaussian. NaN with a norm."""
    predicted_gradient_std: Floats
    """Likewise, going back from the last hidden layer's as measured."""
    saturated: Floats
    """The share of values in the flat tails of tanh or the sigmoid."""
    dead: Floats
    """The share of units whose output is 0 for every row."""

    @property
    def activation_std(self) -> Floats:
        return _deviations(self.activations)

    @property
    def gradient_std(self) -> Floats:
        return _deviations(self.gradients)


@np.errstate(all="ignore")
def layer_stats(net: Network, data: Dataset, seed: int = 0) -> LayerStats:
    """Measures each layer of the net at initialization, on up to 256 of the training rows."""
    check_pair(net, data)
    if not net.widths:
        raise InputError("the net has no hidden layer")
    inputs = data.features.shape[1]
    if ROWS * net.positions(inputs) * sum(net.widths) > MOST_VALUES:
        raise InputError(f"the hidden layers would hold more than {MOST_VALUES:,} values")
    chosen = seeded(0).permutation(len(data.train.x))[:ROWS]
    rows = Rows(data.train.x[chosen], data.train.y[chosen])
    params = net.initial(inputs, data.outputs, seed)
    *signals, slopes = compiled.fetch(compiled.run(_signals, Problem(net.shape, rows), params))
    after, gradients = (np.split(part, np.cumsum(net.widths)[:-1], axis=-1) for part in signals)
    tails = net.activation in ("tanh", "sigmoid")
    dead = [np.mean(~a.reshape(-1, a.shape[-1]).any(axis=0)) for a in after]
    forward, backward = _predicted(net, params, float(np.mean(rows.x**2)))
    backward *= _deviations(gradients[-1:])
    return LayerStats(after, gradients, forward, backward, slopes * tails, np.array(dead))


def _deviations(layers: list[Floats]) -> Floats:
    tops = [np.abs(values).max() or 1 for values in layers]
    return np.array([top * (values / top).std() for values, top in zip(layers, tops, strict=True)])


def _signals(problem: Problem, params: Params) -> tuple[Array, Array, Array]:
    layers = losses.forward(problem, params)[1]
    after = jnp.concatenate([layer.after for layer in layers], axis=-1)

    def total(shifts: Array) -> Array:
        return len(after) * losses.loss(replace(problem, mode=Mode(shifts=shifts)), params)

    name = problem.net.activation
    floor = FLAT * _with_slope(jnp.zeros(()), name)[1]
    flat = [(_with_slope(one.before, name)[1] < floor).mean(dtype=after.dtype) for one in layers]
    return after, jax.grad(total)(jnp.zeros_like(after)), jnp.array(flat)


def _with_slope(z: Array, activation: str) -> Any:
    return jax.jvp(ACTIVATIONS[activation].apply, (z,), (jnp.ones_like(z),))


def _predicted(net: Network, params: Params, square: float) -> tuple[Floats, Floats]:
    """Predicts the deviation of each layer's activations, and the relative size of its gradients.

    A unit's input has variance fan-in × the weights' variance × its inputs' mean square.
    """
    # The midpoints crowd around 0, where a saturated unit has all of its slope.
    edges = 1e-4 * np.sinh(np.linspace(-1, 1, 1001) * np.arcsinh(8e4))
    z = (edges[1:] + edges[:-1]) / 2
    weights = np.diff(edges) * np.exp(-(z**2) / 2)
    weights /= weights.sum()
    spreads, slopes, returns = [], [], []
    for shape in (layer.weights.shape for layer in params[:-1]):
        variance = np.nan if net.norm else net.deviation(shape) ** 2
        inputs = np.sqrt(prod(shape[:-1]) * variance * square) * z
        a, slope = compiled.fetch(compiled.run(_with_slope, inputs, activation=net.activation))
        square = weights @ a**2
        spreads.append(np.sqrt(weights @ (a - weights @ a) ** 2))
        slopes.append(weights @ slope**2)
        returns.append(prod(shape) // shape[-2] * variance)
    factors = np.sqrt(np.append(np.multiply(slopes[:-1], returns[1:]), np.nan if net.norm else 1))
    return np.array(spreads), np.cumprod(factors[::-1])[::-1]
