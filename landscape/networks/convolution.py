"""The convolutional network, for square images of one channel."""

from dataclasses import dataclass
from itertools import pairwise, product
from math import isqrt, prod

import jax.numpy as jnp
from jax import Array

from landscape.networks.model import Network
from landscape.runtime.checks import checked_choice, checked_integer
from landscape.text.errors import InputError
from landscape.text.messages import plural, tr

HEADS = ("max", "flat")


@dataclass(frozen=True)
class CNN(Network):
    """A network of convolutions that wrap around the edges, followed by a linear layer.

    That layer sees each channel's maximum over the image; or, with head="flat", every position.
    """

    channels: tuple[int, ...] = (8, 24)
    activation: str = "relu"
    init: str | float = "he"
    norm: str | None = None
    bias: bool = True
    gain: float = 1
    kernel: int = 3
    head: str = "max"

    def __post_init__(self) -> None:
        self.check("channels", self.channels)
        checked_choice("head", self.head, HEADS)
        if not self.channels:
            raise InputError(tr("a CNN needs at least one hidden layer"))
        if checked_integer("kernel", self.kernel, 1, 9) % 2 == 0:
            raise InputError(f"kernel must be odd, not {self.kernel}")

    @property
    def widths(self) -> tuple[int, ...]:
        return self.channels

    def name_with(self, layers: str, widths: str) -> str:
        name = tr("Max-pooled CNN") if self.head == "max" else tr("Flat CNN")
        return plural(
            "{name}, {layers} of {widths} channel",
            "{name}, {layers} of {widths} channels",
            max(self.widths),
            name=name,
            layers=layers,
            widths=widths,
        )

    def shapes(self, inputs: int, outputs: int) -> list[tuple[int, ...]]:
        if isqrt(inputs) ** 2 != inputs or isqrt(inputs) < self.kernel:
            raise InputError(
                tr(
                    "a CNN needs square images of at least {kernel}×{kernel} pixels, such as the "
                    "digits, and these rows have {features}",
                    kernel=self.kernel,
                    features=plural("{count} feature", "{count} features", inputs),
                )
            )
        kept = self.channels[-1] * (inputs if self.head == "flat" else 1)
        filters = [(self.kernel, self.kernel, *ends) for ends in pairwise((1, *self.channels))]
        return [*filters, (kept, outputs)]

    def positions(self, inputs: int) -> int:
        return inputs

    def mix(self, x: Array, weights: Array) -> Array:
        # Inside a loop on the CPU, slices and one product are many times faster than lax.conv.
        side, rim = isqrt(x.shape[1]) if x.ndim == 2 else x.shape[1], (self.kernel // 2,) * 2
        images = x.reshape(len(x), side, side, weights.shape[-2])
        padded = jnp.pad(images, ((0, 0), rim, rim, (0, 0)), mode="wrap")
        corners = product(range(self.kernel), repeat=2)
        patches = jnp.concatenate([padded[:, i : i + side, j : j + side] for i, j in corners], -1)
        return patches @ weights.reshape(-1, weights.shape[-1])

    def pool(self, x: Array) -> Array:
        return x.max(axis=(1, 2)) if self.head == "max" else x.reshape(len(x), prod(x.shape[1:]))
