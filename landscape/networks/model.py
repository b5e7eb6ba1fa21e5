"""What every network is made of, and the multilayer perceptron."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from math import prod
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.curvature.objective import Block
from landscape.networks.norms import NORMS, Mode, normalized
from landscape.optim.base import Convention
from landscape.runtime.checks import checked_choice, checked_integer
from landscape.runtime.seeds import seeded
from landscape.runtime.settings import Setting
from landscape.text.errors import InputError
from landscape.text.messages import plural, tr


class Activation(NamedTuple):
    label: str
    apply: Callable[[Array], Array]


ACTIVATIONS = {
    "tanh": Activation("tanh", jnp.tanh),
    "relu": Activation("ReLU", jax.nn.relu),
    "sigmoid": Activation("sigmoid", jax.nn.sigmoid),
    "gelu": Activation("GELU", partial(jax.nn.gelu, approximate=False)),
    "linear": Activation(tr("linear"), lambda z: z),
}


class Initializer(NamedTuple):
    label: str
    variance: Callable[[int, int], float]
    """Of a layer's weights, from its fan-in and fan-out."""


INITS = {
    "xavier": Initializer(tr("Xavier, √(1/fan in)"), lambda into, out: 1 / into),
    "glorot": Initializer(tr("Glorot, √(2/(in + out))"), lambda into, out: 2 / (into + out)),
    "he": Initializer(tr("He, √(2/fan in)"), lambda into, out: 2 / into),
    "zero": Initializer(tr("All zero"), lambda into, out: 0),
}
DEVIATION = Setting(tr("initial std"), 0.01, (0, 100), slider=(1e-8, 10), step=None)
GAIN = Setting(tr("initial weights ×"), 1, (1e-3, 100), slider=(0.03, 10), step=None)


class Layer(NamedTuple):
    """Computes x @ weights + bias. With a norm, that is normalized, times gamma, plus beta."""

    weights: Any
    bias: Any = None
    gamma: Any = None
    beta: Any = None


class LayerValues(NamedTuple):
    """One hidden layer's values, by [row, any positions, unit]."""

    linear: Array
    moments: Array | None
    """The means and the variances that its norm found."""
    before: Array
    after: Array
    """Of the activation."""


Params = list[Layer]
PLAIN = Mode()
_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Network:
    """A network of hidden layers of one kind, then a linear one.

    Subclasses are frozen dataclasses.
    """

    activation: str
    init: str | float
    norm: str | None
    bias: bool
    gain: float

    @property
    def widths(self) -> tuple[int, ...]:
        """Returns the units or channels of each hidden layer."""
        raise NotImplementedError

    def shapes(self, inputs: int, outputs: int) -> list[tuple[int, ...]]:
        """Returns each layer's shape of weights, whose last two axes are inputs and outputs."""
        return list(pairwise((inputs, *self.widths, outputs)))

    def positions(self, inputs: int) -> int:
        """Returns the number of places at which each hidden layer's weights are used."""
        return 1

    def mix(self, x: Array, weights: Array) -> Array:
        return x @ weights

    def pool(self, x: Array) -> Array:
        """Turns the last hidden layer's values into the input of the output layer."""
        return x

    def check(self, name: str, widths: object) -> None:
        if isinstance(widths, str) or not isinstance(widths, Iterable):
            raise InputError(f"{name} must list the widths, such as (16,), not {widths!r:.40}")
        object.__setattr__(
            self, name, tuple(checked_integer("a width", n, 1, 4096) for n in widths)
        )
        checked_choice("activation", self.activation, ACTIVATIONS)
        GAIN.check("gain", self.gain)
        if isinstance(self.init, str):
            checked_choice("init", self.init, INITS)
        else:
            DEVIATION.check("init", self.init)
        if self.norm is not None:
            checked_choice("norm", self.norm, NORMS)

    @property
    def shape(self) -> Self:
        """Returns the net with a fixed `init` and `gain`, so that changing them never compiles."""
        return replace(self, init="xavier", gain=1)  # type: ignore[type-var]

    @property
    def batch_normed(self) -> bool:
        return self.norm == "batch" and bool(self.widths)

    def size(self, inputs: int, outputs: int) -> int:
        own = sum(prod(s) + bool(self.bias) * s[-1] for s in self.shapes(inputs, outputs))
        return own + 2 * sum(self.widths) * bool(self.norm)

    def name_with(self, layers: str, widths: str) -> str:
        return plural(
            "MLP, {layers} of {widths} unit",
            "MLP, {layers} of {widths} units",
            max(self.widths),
            layers=layers,
            widths=widths,
        )

    def describe(self, inputs: int, outputs: int) -> str:
        size = plural("{count} parameter", "{count} parameters", self.size(inputs, outputs))
        if not self.widths:
            return tr("Linear model, {size}", size=size)
        widths = ", ".join(map(str, self.widths if len({*self.widths}) > 1 else self.widths[:1]))
        net = self.name_with(name_layers(len(self.widths), self.activation), widths)
        return (
            tr("{net} with {norm}, {size}", net=net, norm=NORMS[self.norm], size=size)
            if self.norm
            else tr("{net}, {size}", net=net, size=size)
        )

    def work(self, inputs: int, outputs: int) -> int:
        """Counts the multiplications that one row takes."""
        *hidden, last = map(prod, self.shapes(inputs, outputs))
        return self.positions(inputs) * sum(hidden) + last

    def deviation(self, shape: tuple[int, ...]) -> float:
        """Returns the deviation of a layer's first weights.

        A convolution's fan-in is k² × channels.
        """
        fans = prod(shape[:-1]), prod(shape) // shape[-2]
        std = INITS[self.init].variance(*fans) ** 0.5 if isinstance(self.init, str) else self.init
        return self.gain * std

    def initial(self, inputs: int, outputs: int, seed: int) -> Params:
        random, layers = seeded(seed), []
        for depth, shape in enumerate(self.shapes(inputs, outputs)):
            weights, zeros = (
                self.deviation(shape) * random.standard_normal(shape),
                np.zeros(shape[-1]),
            )
            scaling = (zeros + 1, zeros) if self.norm and depth < len(self.widths) else ()
            layers.append(Layer(weights, zeros if self.bias else None, *scaling))
        return layers

    def forward(
        self, params: Params, x: Array, mode: Mode = PLAIN, convention: Convention = "lecture"
    ) -> tuple[Array, list[LayerValues]]:
        """Returns the logits or values for each row of `x`, and what each hidden layer did."""
        seen: list[LayerValues] = []
        first = 0
        for weights, bias, gamma, beta in params[:-1]:
            units, first = slice(first, first + weights.shape[-1]), first + weights.shape[-1]
            mixed = self.mix(x, weights) if seen or mode.product is None else mode.product
            z = linear = _plus(mixed, bias)
            moments = None
            if self.norm:
                own = mode if mode.fixed is None else mode._replace(fixed=mode.fixed[:, units])
                z, moments = normalized(self.norm, z, own, convention)
                z = _plus(z * jnp.broadcast_to(gamma, z.shape), beta)
            z = z if mode.shifts is None else _plus(z, mode.shifts[..., units])
            x = ACTIVATIONS[self.activation].apply(z)
            seen.append(LayerValues(linear, moments, z, x))
        last = self.pool(x) @ params[-1].weights if seen or mode.product is None else mode.product
        return _plus(last, params[-1].bias), seen


def _plus(z: Array, addend: Array | None) -> Array:
    return z if addend is None else z + jnp.broadcast_to(addend, z.shape)


@dataclass(frozen=True)
class MLP(Network):
    """A fully connected network.

    `init` is a name, or the deviation of every weight, and `gain` multiplies it.

    Biases start at zero. A `norm` stands between each hidden layer and its activation.
    """

    hidden: tuple[int, ...] = (16,)
    activation: str = "tanh"
    init: str | float = "xavier"
    norm: str | None = None
    bias: bool = True
    gain: float = 1

    def __post_init__(self) -> None:
        self.check("hidden", self.hidden)
        if self.norm == "instance":
            raise InputError(
                tr(
                    "InstanceNorm averages over an image's positions, and an MLP's units have "
                    "none. Take a CNN, or another norm"
                )
            )

    @property
    def widths(self) -> tuple[int, ...]:
        return self.hidden


def name_layers(count: int, activation: str) -> str:
    label = ACTIVATIONS[activation].label
    return plural(
        "{count} {activation} layer", "{count} {activation} layers", count, activation=label
    )


def name_block(block: Block) -> str:
    """Names one array of a network's parameters as W₁, b₁, W₂ and so on."""
    layer, part = block.name.split(".")
    symbols = {"weights": "W", "bias": "b", "gamma": "γ", "beta": "β"}
    return symbols[part] + str(int(layer) + 1).translate(_SUBSCRIPT)


def name_parameter(blocks: Iterable[Block], index: int) -> str:
    block = next(block for block in blocks if index < block.stop)
    place = np.unravel_index(index - block.start, block.shape)
    return f"{name_block(block)}[{', '.join(map(str, place))}]"
