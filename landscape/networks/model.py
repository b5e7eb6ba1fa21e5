"""The multilayer perceptron."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.curvature.objective import Block
from landscape.errors import InputError
from landscape.settings import Setting, choose, seeded, whole


class Activation(NamedTuple):
    label: str
    apply: Callable[[Array], Array]


ACTIVATIONS = {
    "tanh": Activation("tanh", jnp.tanh),
    "relu": Activation("ReLU", jax.nn.relu),
    "sigmoid": Activation("sigmoid", jax.nn.sigmoid),
    "gelu": Activation("GELU", partial(jax.nn.gelu, approximate=False)),
    "linear": Activation("linear", lambda z: z),
}


class Initializer(NamedTuple):
    label: str
    variance: Callable[[int, int], float]
    """Of a layer's weights, from its fan-in and fan-out."""


INITS = {
    "xavier": Initializer("Xavier, √(1/fan in)", lambda into, out: 1 / into),
    "glorot": Initializer("Glorot, √(2/(in + out))", lambda into, out: 2 / (into + out)),
    "he": Initializer("He, √(2/fan in)", lambda into, out: 2 / into),
}
DEVIATION = Setting("initial std", 0.01, (0, 100), slider=(1e-8, 10), step=None)


class Dense(NamedTuple):
    """One layer, which computes x @ weights + bias."""

    weights: Any
    bias: Any = None


Params = list[Dense]
_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class MLP:
    """`init` is a name, or the standard deviation of every weight. Biases start at zero."""

    hidden: tuple[int, ...] = (16,)
    activation: str = "tanh"
    init: str | float = "xavier"
    norm: None = None
    bias: bool = True

    def __post_init__(self) -> None:
        if isinstance(self.hidden, str) or not isinstance(self.hidden, Iterable):
            raise InputError(f"hidden must list the widths, such as (16,), not {self.hidden!r:.40}")
        widths = tuple(whole("a hidden width", width, 1, 4096) for width in self.hidden)
        object.__setattr__(self, "hidden", widths)
        choose("activation", self.activation, ACTIVATIONS)
        if isinstance(self.init, str):
            choose("init", self.init, INITS)
        else:
            DEVIATION.check("init", self.init)
        if self.norm is not None:
            raise InputError(f"there is no norm {self.norm!r:.40}; it must be None")

    @property
    def shape(self) -> Self:
        """Without what only decides the first weights, so that changing that never compiles."""
        return replace(self, init="xavier")

    def size(self, inputs: int, outputs: int) -> int:
        return sum((a + bool(self.bias)) * b for a, b in pairwise((inputs, *self.hidden, outputs)))

    def initial(self, inputs: int, outputs: int, seed: int) -> Params:
        random, layers = seeded(seed), []
        for fans in pairwise((inputs, *self.hidden, outputs)):
            std = (
                INITS[self.init].variance(*fans) ** 0.5 if isinstance(self.init, str) else self.init
            )
            bias = np.zeros(fans[1]) if self.bias else None
            layers.append(Dense(std * random.standard_normal(fans), bias))
        return layers

    def apply(self, params: Params, x: Array) -> Array:
        """The logits or values, a row for each row of `x`."""
        for depth, (weights, bias) in enumerate(params):
            x = (ACTIVATIONS[self.activation].apply(x) if depth else x) @ weights
            x = x if bias is None else x + bias[None]
        return x


def name_block(block: Block) -> str:
    """W₁, b₁, W₂ and so on, for the arrays of a network's parameters."""
    layer, part = block.name.split(".")
    return {"weights": "W", "bias": "b"}[part] + str(int(layer) + 1).translate(_SUBSCRIPT)


def name_parameter(blocks: Iterable[Block], index: int) -> str:
    block = next(block for block in blocks if index < block.stop)
    place = np.unravel_index(index - block.start, block.shape)
    return f"{name_block(block)}[{', '.join(map(str, place))}]"
