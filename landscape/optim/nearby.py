"""The rules that leave the straight way down: by a random kick, or by looking at a point nearby."""

import jax.numpy as jnp
from jax import Array

from landscape.optim.base import RATE, Optimizer, State, StepContext, in_both, lines, setting
from landscape.runtime.settings import Setting
from landscape.text.messages import tr

_PRIME = 67_108_859
"""Its square is still exact in float64."""


class PerturbedGD(Optimizer):
    """GD that takes a random kick where the gradient is small, after Jin and others (2017).

    It is kicked again only once the loss has fallen by `threshold × radius`, so that it comes to
    rest at a minimum.
    """

    name = "perturbed"
    label = tr("Perturbed GD")
    colors = ("#ff55aa", "#ee44aa")
    equations = lines(("θ ← {θ′} − {η}·{g} + {ξ}", "", tr("ξ is a random kick, once ‖g‖ is small")))
    state = ("offset", "kicks", "kicked_at")

    lr: float = setting(RATE)
    radius: float = setting(Setting(tr("kick length"), 0.01, (0, 1e6), (1e-4, 1), step=None))
    threshold: float = setting(Setting(tr("kick below ‖g‖"), 0.001, (0, 1e6), (1e-6, 1), step=None))
    seed: float = setting(Setting(tr("seed"), 0, (0, 1e6), slider=(0, 20), step=1))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        lower = context.loss < state["kicked_at"] - self.threshold * self.radius
        due = (jnp.linalg.norm(g) <= self.threshold) & ((state["kicks"] == 0) | lower)
        way = _scattered(len(g), context.t, self.seed)
        kick = jnp.where(due, self.radius * way / jnp.linalg.norm(way), 0)
        level = jnp.where(due, context.loss, state["kicked_at"])
        return kick - context.rate * g, State(
            offset=kick, kicks=state["kicks"] + due, kicked_at=level
        )


def _scattered(count: int, t: Array, seed: float) -> Array:
    """Returns pseudo-random numbers within ±½, from arithmetic that a browser repeats exactly."""
    x = 7919.0 * jnp.arange(1, count + 1) + 104_729 * t + 1_299_709 * jnp.floor(seed)
    for _ in range(3):
        x = (x - _PRIME * jnp.floor(x / _PRIME)) ** 2 + 12_345
    return x / _PRIME - jnp.floor(x / _PRIME) - 0.5


class SAM(Optimizer):
    """Sharpness-aware minimization: GD with the gradient from a distance ρ uphill."""

    name = "sam"
    label = "SAM"
    colors = ("#881144", "#bb6677")
    equations = lines(
        ("ξ = {ρ}·{g} / {‖g‖}", "‖g‖", tr("a step uphill")),
        ("ξ = 0", "!‖g‖", tr("where it is level")),
        "d = ∇L({θ′} + {ξ})",
        "θ ← {θ′} − {η}·{d}",
    )
    as_text = in_both("ξ ← ρ g / max(norm(g), 1e-300)", "θ ← θ − η grad(θ + ξ)")
    state = ("length", "offset", "direction")

    lr: float = setting(RATE)
    rho: float = setting(Setting(tr("reach ρ"), 0.05, (0, 1e6), (1e-3, 2), step=None, symbol="ρ"))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        length = jnp.linalg.norm(g)
        offset = self.rho * g / jnp.where(length == 0, 1, length)
        d = context.gradient_at(context.theta + offset)
        return -context.rate * d, State(length=jnp.full_like(g, length), offset=offset, direction=d)
