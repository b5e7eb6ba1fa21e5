"""The rules that give each coordinate a rate of its own."""

from typing import Any

import jax.numpy as jnp
from jax import Array

from landscape.optim.base import (
    RATE,
    Convention,
    Optimizer,
    State,
    StepContext,
    decay,
    lines,
    setting,
)
from landscape.runtime.settings import Setting
from landscape.text.messages import tr

_DIVIDE = "θ ← {θ′} − {η}·{g} / ({σ} + {ε})"
AVERAGES = "m ← {β₁}·{m′} + (1 − {β₁})·{g}", "v ← {β₂}·{v′} + (1 − {β₂})·{g}²"
CORRECTED = "σ = √({v} / (1 − {β₂}^{n}))"
_ADAM_STEP = "{η}·{m} / ((1 − {β₁}^{n})·({σ} + {ε}))"


class AdaGrad(Optimizer):
    """Divides by the root mean (lecture) or root sum (PyTorch) of all squared gradients."""

    name = "adagrad"
    label = "AdaGrad"
    colors = ("#009e73", "#2fd0a2")
    equations = lines(
        "v ← {v′} + {g}²",
        ("σ = √({v} / {n})", "lecture", tr("the mean of all g²")),
        ("σ = √{v}", "pytorch", tr("the sum of all g²")),
        _DIVIDE,
    )
    shows = ("square", "sigma", "rate")

    lr: float = setting(RATE)

    def epsilon(self, convention: Convention) -> float:
        return 1e-8 if convention == "lecture" else 1e-10

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        v = state.square + g**2
        sigma = jnp.sqrt(v / (context.t + 1) if context.convention == "lecture" else v)
        rate = context.rate / (sigma + self.epsilon(context.convention))
        return -rate * g, State(square=v, sigma=sigma, rate=rate)


class RMSProp(Optimizer):
    """Divides by the root of a running average of squared gradients."""

    name = "rmsprop"
    label = "RMSProp"
    colors = ("#e69f00", "#f0e442")
    equations = lines(
        ("v = {g}²", "lecture !t", tr("at first")),
        ("v ← {α}·{v′} + (1 − {α})·{g}²", "lecture t"),
        ("v ← {α}·{v′} + (1 − {α})·{g}²", "pytorch", tr("from 0")),
        "σ = √{v}",
        _DIVIDE,
    )
    shows = ("square", "sigma", "rate")

    lr: float = setting(RATE)
    alpha: float = setting(decay(tr("memory α"), "α", 0.99, step=0.001))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        v = self.alpha * state.square + (1 - self.alpha) * g**2
        if context.convention == "lecture":
            v = jnp.where(context.t == 0, g**2, v)
        sigma = jnp.sqrt(v)
        rate = context.rate / (sigma + self.epsilon(context.convention))
        return -rate * g, State(square=v, sigma=sigma, rate=rate)


class Adam(Optimizer):
    """Running averages of g and g², both corrected for starting at zero."""

    name = "adam"
    label = "Adam"
    colors = ("#a8439b", "#e892d6")
    equations = lines(
        *AVERAGES,
        (CORRECTED, "bias_correction"),
        (f"θ ← {{θ′}} − {_ADAM_STEP}", "bias_correction"),
        ("σ = √{v}", "!bias_correction", tr("without correction")),
        ("θ ← {θ′} − {η}·{m} / ({σ} + {ε})", "!bias_correction", tr("without correction")),
    )
    shows = ("momentum", "square", "sigma", "rate", "carried")

    lr: float = setting(RATE)
    beta1: float = setting(decay(tr("momentum β₁"), "β₁", 0.9))
    beta2: float = setting(decay(tr("memory β₂"), "β₂", 0.999, step=0.001))
    bias_correction: float = setting(Setting(tr("bias correction"), 1, (0, 1), switch=True))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        return adam_step(self, g, state, context, self.bias_correction)


class AdamW(Optimizer):
    """Adam, with a weight decay that shrinks θ directly instead of passing through σ."""

    name = "adamw"
    label = "AdamW"
    colors = ("#4b3fd1", "#9a8cff")
    equations = lines(*AVERAGES, CORRECTED, f"θ ← (1 − {{η}}·{{decay}})·{{θ′}} − {_ADAM_STEP}")
    shows = Adam.shows

    lr: float = setting(RATE)
    beta1: float = setting(Adam.settings["beta1"])
    beta2: float = setting(Adam.settings["beta2"])
    weight_decay: float = setting(
        Setting(tr("weight decay"), 0.01, (0, 100), slider=(0, 1), symbol="decay")
    )

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        step, state = adam_step(self, g, state, context, corrected=1)
        return step - context.rate * self.weight_decay * context.theta, state


class RAdam(Optimizer):
    """Adam that ignores v until it rests on enough gradients, then brings it in gradually."""

    name = "radam"
    label = "RAdam"
    colors = ("#6aa800", "#7ddc3a")
    equations = lines(
        *AVERAGES,
        ("a = {η}", "!r", tr("while v is too young to use")),
        ("a = {η}·{r}·√(1 − {β₂}^{n}) / (√{v} + {ε})", "r", tr("r rises towards 1")),
        "θ ← {θ′} − {a}·{m} / (1 − {β₁}^{n})",
    )
    shows = (*Adam.shows, "rectifier")

    lr: float = setting(RATE)
    beta1: float = setting(Adam.settings["beta1"])
    beta2: float = setting(Adam.settings["beta2"])

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        _, new = adam_step(self, g, state, context, corrected=1)
        n, longest = context.t + 1, 2 / (1 - self.beta2) - 1
        rho = longest - 2 * n * self.beta2**n / (1 - self.beta2**n)
        ratio = (rho - 4) * (rho - 2) * longest / ((longest - 4) * (longest - 2) * rho)
        r = jnp.where(rho > 5, jnp.sqrt(ratio), 0)
        scale = jnp.sqrt(1 - self.beta2**n) / (
            jnp.sqrt(new.square) + self.epsilon(context.convention)
        )
        rate = context.rate * jnp.where(rho > 5, r * scale, 1)
        per_momentum = -rate / (1 - self.beta1**n)
        carried = per_momentum * self.beta1 * state.momentum
        new = new._replace(rate=rate, carried=carried, rectifier=jnp.full_like(g, r))
        return per_momentum * new.momentum, new


def adam_step(
    rule: Any, g: Array, state: State, context: StepContext, corrected: float
) -> tuple[Array, State]:
    m = rule.beta1 * state.momentum + (1 - rule.beta1) * g
    v = rule.beta2 * state.square + (1 - rule.beta2) * g**2
    sigma = jnp.sqrt(v / (1 - corrected * rule.beta2 ** (context.t + 1)))
    rate = context.rate / (sigma + rule.epsilon(context.convention))
    per_momentum = -rate / (1 - corrected * rule.beta1 ** (context.t + 1))
    return per_momentum * m, State(m, v, sigma, rate, per_momentum * rule.beta1 * state.momentum)
