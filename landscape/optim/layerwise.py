"""The rules that scale each layer's step to the size of its weights. They follow optax.

Each array of a pytree is a layer. On a surface, the two parameters together are one.
"""

from dataclasses import replace

import jax.numpy as jnp
from jax import Array

from landscape.optim.adaptive import (
    AVERAGES,
    CORRECTED,
    TYPED_AVERAGES,
    TYPED_DIRECTION,
    Adam,
    AdamW,
    adam_step,
)
from landscape.optim.base import (
    EPSILON,
    RATE,
    Optimizer,
    State,
    StepContext,
    decay,
    in_both,
    lines,
    setting,
)
from landscape.runtime.settings import Setting
from landscape.text.messages import tr

_DECAY = replace(AdamW.settings["weight_decay"], default=0)
_TYPED_TRUST = (
    "idle ← 1 − sign(norm(θ) norm(d)); q ← idle + (1 − idle) {}norm(θ) / (norm(d) + idle)"
)


class LARS(Optimizer):
    """Momentum on a gradient that is rescaled to a fixed share of its layer's norm."""

    name = "lars"
    label = "LARS"
    colors = ("#d81b4f", "#ff5c7c")
    acts_on = "layers"
    equations = lines(
        ("d = {g} + {decay}·{θ′}",),
        ("m ← {β}·{m′} − {η}·{q}·{d}", "", tr("q = trust ‖θ‖/‖d‖ over the layer")),
        "θ ← {θ′} + {m}",
    )
    as_text = in_both(
        "d ← g + weight_decay θ", _TYPED_TRUST.format("trust · "), "m ← β m − η q d", "θ ← θ + m"
    )
    state = ("direction", "trust", "momentum", "carried")

    lr: float = setting(replace(RATE, default=1, slider=(1e-3, 100)))
    beta: float = setting(decay(tr("momentum β"), "β", 0.9))
    trust: float = setting(
        Setting(tr("trust"), 0.001, (1e-8, 1), slider=(1e-4, 1), step=None, symbol="trust")
    )
    weight_decay: float = setting(_DECAY)

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        d = g + self.weight_decay * context.theta
        q, kept = _trust(self.trust, context.theta, d), self.beta * state["momentum"]
        m = kept - context.rate * q * d
        return m, State(momentum=m, carried=kept, direction=d, trust=q)


class LAMB(Optimizer):
    """Adam's direction, with a length of η times its layer's norm."""

    name = "lamb"
    label = "LAMB"
    colors = ("#5c5c5c", "#c9c9c9")
    acts_on = "layers"
    equations = lines(
        *AVERAGES,
        CORRECTED,
        "d = {m} / ((1 − {β₁}^{n})·({σ} + {ε})) + {decay}·{θ′}",
        ("θ ← {θ′} − {η}·{q}·{d}", "", tr("q = ‖θ‖/‖d‖ over the layer")),
    )
    as_text = in_both(
        *TYPED_AVERAGES,
        f"d ← {TYPED_DIRECTION} + weight_decay θ",
        _TYPED_TRUST.format(""),
        "θ ← θ − η q d",
    )
    state = (*Adam.state, "direction", "trust")

    lr: float = setting(RATE)
    beta1: float = setting(Adam.settings["beta1"])
    beta2: float = setting(Adam.settings["beta2"])
    weight_decay: float = setting(_DECAY)
    eps: float = setting(replace(EPSILON, default=1e-6))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        unit, new = adam_step(self, g, state, context._replace(rate=jnp.ones_like(context.rate)), 1)
        d = self.weight_decay * context.theta - unit
        q = _trust(1, context.theta, d)
        scale = context.rate * q
        new = new | State(rate=scale * new["rate"], carried=scale * new["carried"])
        return -scale * d, new | State(direction=d, trust=q)


def _trust(share: float, theta: Array, d: Array) -> Array:
    """Returns the trust ratio, share·‖θ‖/‖d‖, or 1 for a layer in which either norm is zero."""
    size, pull = jnp.linalg.norm(theta.ravel()), jnp.linalg.norm(d.ravel())
    return jnp.full_like(d, jnp.where((size == 0) | (pull == 0), 1, share * size / pull))
