"""The update rules, each beside its equations."""

import jax.numpy as jnp
from jax import Array

from landscape.optim.base import CONVENTIONS, Optimizer, State, Tick, setting
from landscape.settings import Setting

EPSILON = 1e-8
RATE = Setting("rate η", 0.01, limits=(1e-300, 1e300), slider=(1e-5, 10), step=None)


def decay(label: str, default: float, step: float = 0.01) -> Setting:
    """The share of a running average that survives one update."""
    return Setting(label, default, limits=(0, 1 - 1e-6), slider=(0, 1 - step), step=step)


class GD(Optimizer):
    """Gradient descent."""

    name = "gd"
    label = "GD"
    colors = ("#d55e00", "#ff8142")
    equations = dict.fromkeys(CONVENTIONS, ("θ ← θ − η g",))

    lr: float = setting(RATE)

    def step(self, g: Array, state: State, tick: Tick) -> tuple[Array, State]:
        return -tick.rate * g, state

    def stability(self) -> tuple[str, float]:
        return "2/λ", 2


class Momentum(Optimizer):
    """Heavy-ball momentum. The conventions differ only when the rate changes."""

    name = "momentum"
    label = "Momentum"
    colors = ("#0072b2", "#56b4e9")
    equations = {
        "lecture": ("m ← β m − η g", "θ ← θ + m"),
        "pytorch": ("m ← β m + g", "θ ← θ − η m"),
    }
    shows = {"momentum": "m"}

    lr: float = setting(RATE)
    beta: float = setting(decay("β", 0.9))

    def step(self, g: Array, state: State, tick: Tick) -> tuple[Array, State]:
        if tick.convention == "lecture":
            m = self.beta * state.momentum - tick.rate * g
            return m, state._replace(momentum=m)
        m = self.beta * state.momentum + g
        return -tick.rate * m, state._replace(momentum=m)

    def stability(self) -> tuple[str, float]:
        return "2(1+β)/λ", 2 * (1 + self.beta)


class AdaGrad(Optimizer):
    """Divides by the root mean (lecture) or root sum (PyTorch) of all squared gradients."""

    name = "adagrad"
    label = "AdaGrad"
    colors = ("#009e73", "#2fd0a2")
    equations = {
        "lecture": ("σ² = mean of all g² so far", "θ ← θ − η g / (σ + ε)"),
        "pytorch": ("σ² = sum of all g² so far", "θ ← θ − η g / (σ + ε)"),
    }
    shows = {"sigma": "σ"}

    lr: float = setting(RATE)

    def step(self, g: Array, state: State, tick: Tick) -> tuple[Array, State]:
        total = state.square + g**2
        if tick.convention == "lecture":
            sigma, epsilon = jnp.sqrt(total / (tick.t + 1)), EPSILON
        else:
            sigma, epsilon = jnp.sqrt(total), 1e-10
        return -tick.rate * g / (sigma + epsilon), state._replace(square=total, sigma=sigma)


class RMSProp(Optimizer):
    """Divides by the root of a running average of squared gradients."""

    name = "rmsprop"
    label = "RMSProp"
    colors = ("#e69f00", "#f0e442")
    equations = {
        "lecture": ("σ² ← α σ² + (1 − α) g², first σ = |g|", "θ ← θ − η g / (σ + ε)"),
        "pytorch": ("σ² ← α σ² + (1 − α) g², from 0", "θ ← θ − η g / (σ + ε)"),
    }
    shows = {"sigma": "σ"}

    lr: float = setting(RATE)
    alpha: float = setting(decay("α", 0.99, step=0.001))

    def step(self, g: Array, state: State, tick: Tick) -> tuple[Array, State]:
        square = self.alpha * state.square + (1 - self.alpha) * g**2
        if tick.convention == "lecture":
            square = jnp.where(tick.t == 0, g**2, square)
        sigma = jnp.sqrt(square)
        return -tick.rate * g / (sigma + EPSILON), state._replace(square=square, sigma=sigma)


class Adam(Optimizer):
    """Running averages of g and g², both corrected for starting at zero."""

    name = "adam"
    label = "Adam"
    colors = ("#a8439b", "#e892d6")
    equations = dict.fromkeys(
        CONVENTIONS,
        (
            "m ← β₁ m + (1 − β₁) g",
            "v ← β₂ v + (1 − β₂) g²",
            "σ² = v / (1 − β₂ᵗ⁺¹)",
            "θ ← θ − η m / ((1 − β₁ᵗ⁺¹)(σ + ε))",
        ),
    )
    shows = {"momentum": "m", "square": "v", "sigma": "σ"}

    lr: float = setting(RATE)
    beta1: float = setting(decay("β₁", 0.9))
    beta2: float = setting(decay("β₂", 0.999, step=0.001))

    def step(self, g: Array, state: State, tick: Tick) -> tuple[Array, State]:
        m = self.beta1 * state.momentum + (1 - self.beta1) * g
        v = self.beta2 * state.square + (1 - self.beta2) * g**2
        m_hat = m / (1 - self.beta1 ** (tick.t + 1))
        sigma = jnp.sqrt(v / (1 - self.beta2 ** (tick.t + 1)))
        return -tick.rate * m_hat / (sigma + EPSILON), State(m, v, sigma)
