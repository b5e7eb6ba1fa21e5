"""The rules that give each coordinate a rate of its own."""

from dataclasses import replace
from typing import Any

import jax.numpy as jnp
from jax import Array

from landscape.optim.base import (
    EPSILON,
    RATE,
    Convention,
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

_DIVIDE = "θ ← {θ′} − {η}·{g} / ({σ} + {ε})"
AVERAGES = "m ← {β₁}·{m′} + (1 − {β₁})·{g}", "v ← {β₂}·{v′} + (1 − {β₂})·{g}²"
CORRECTED = "σ = √({v} / (1 − {β₂}^{n}))"
_ADAM_STEP = "{η}·{m} / ((1 − {β₁}^{n})·({σ} + {ε}))"
TYPED_AVERAGES = "m ← β₁ m + (1 − β₁) g", "v ← β₂ v + (1 − β₂) g²"
TYPED_DIRECTION = "(m / (1 − β₁^(t+1))) / (√(v / (1 − β₂^(t+1))) + ε)"
_TYPED_DIVIDE = "θ ← θ − η g / (√(v) + ε)"


class AdaGrad(Optimizer):
    """Divides by the root mean (lecture) or root sum (PyTorch) of all squared gradients."""

    name = "adagrad"
    label = "AdaGrad"
    colors = ("#009e73", "#2fd0a2")
    acts_on = "coordinates"
    equations = lines(
        "v ← {v′} + {g}²",
        ("σ = √({v} / {n})", "lecture", tr("the mean of all g²")),
        ("σ = √{v}", "pytorch", tr("the sum of all g²")),
        _DIVIDE,
    )
    as_text = in_both("v ← v + g²", _TYPED_DIVIDE) | {
        "lecture": "v ← v + g²; θ ← θ − η g / (√(v / (t+1)) + ε)"
    }
    state = ("square", "sigma", "rate")

    lr: float = setting(RATE)
    eps: float = setting(replace(EPSILON, label=tr("ε, or 0 for usual"), default=0))

    def epsilon(self, convention: Convention) -> float:
        """Returns ε. A setting of 0 stands for the usual one, which depends on the convention."""
        return self.eps + (self.eps == 0) * (1e-8 if convention == "lecture" else 1e-10)

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        v = state["square"] + g**2
        sigma = jnp.sqrt(v / (context.t + 1) if context.convention == "lecture" else v)
        rate = context.rate / (sigma + self.epsilon(context.convention))
        return -rate * g, State(square=v, sigma=sigma, rate=rate)


class RMSProp(Optimizer):
    """Divides by the root of a running average of squared gradients."""

    name = "rmsprop"
    label = "RMSProp"
    colors = ("#e69f00", "#f0e442")
    acts_on = "coordinates"
    equations = lines(
        ("v = {g}²", "lecture !t", tr("at first")),
        ("v ← {α}·{v′} + (1 − {α})·{g}²", "lecture t"),
        ("v ← {α}·{v′} + (1 − {α})·{g}²", "pytorch", tr("from 0")),
        "σ = √{v}",
        _DIVIDE,
    )
    as_text = in_both("v ← α v + (1 − α) g²", _TYPED_DIVIDE) | {
        "lecture": f"a ← α · sign(t); v ← a v + (1 − a) g²; {_TYPED_DIVIDE}"
    }
    state = ("square", "sigma", "rate")

    lr: float = setting(RATE)
    alpha: float = setting(decay(tr("memory α"), "α", 0.99, step=0.001))
    eps: float = setting(EPSILON)

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        v = self.alpha * state["square"] + (1 - self.alpha) * g**2
        if context.convention == "lecture":
            v = jnp.where(context.t == 0, g**2, v)
        sigma = jnp.sqrt(v)
        rate = context.rate / (sigma + self.epsilon(context.convention))
        return -rate * g, State(square=v, sigma=sigma, rate=rate)

    def divided_stability(self) -> float:
        return 2


class Adam(Optimizer):
    """Divides a running average of g by the root of one of g², both corrected for starting at 0."""

    name = "adam"
    label = "Adam"
    colors = ("#a8439b", "#e892d6")
    acts_on = "coordinates"
    equations = lines(
        *AVERAGES,
        (CORRECTED, "bias_correction"),
        (f"θ ← {{θ′}} − {_ADAM_STEP}", "bias_correction"),
        ("σ = √{v}", "!bias_correction", tr("without correction")),
        ("θ ← {θ′} − {η}·{m} / ({σ} + {ε})", "!bias_correction", tr("without correction")),
    )
    as_text = in_both(*TYPED_AVERAGES, f"θ ← θ − η {TYPED_DIRECTION}")
    state = ("momentum", "square", "sigma", "rate", "carried")

    lr: float = setting(RATE)
    beta1: float = setting(decay(tr("momentum β₁"), "β₁", 0.9))
    beta2: float = setting(decay(tr("memory β₂"), "β₂", 0.999, step=0.001))
    bias_correction: float = setting(Setting(tr("bias correction"), 1, (0, 1), switch=True))
    eps: float = setting(EPSILON)

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        return adam_step(self, g, state, context, self.bias_correction)

    def divided_stability(self) -> float:
        return (2 + 2 * self.beta1) / (1 - self.beta1)


class AdamW(Optimizer):
    """Adam, with a weight decay that shrinks θ directly instead of passing through σ."""

    name = "adamw"
    label = "AdamW"
    colors = ("#4b3fd1", "#9a8cff")
    acts_on = "coordinates"
    equations = lines(*AVERAGES, CORRECTED, f"θ ← (1 − {{η}}·{{decay}})·{{θ′}} − {_ADAM_STEP}")
    as_text = in_both(*TYPED_AVERAGES, f"θ ← θ − η ({TYPED_DIRECTION} + weight_decay θ)")
    state = Adam.state

    lr: float = setting(RATE)
    beta1: float = setting(Adam.settings["beta1"])
    beta2: float = setting(Adam.settings["beta2"])
    weight_decay: float = setting(
        Setting(tr("weight decay"), 0.01, (0, 100), slider=(0, 1), symbol="decay")
    )
    eps: float = setting(EPSILON)

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        step, state = adam_step(self, g, state, context, corrected=1)
        return step - context.rate * self.weight_decay * context.theta, state


class RAdam(Optimizer):
    """Adam that ignores v until it rests on enough gradients, then brings it in gradually."""

    name = "radam"
    label = "RAdam"
    colors = ("#6aa800", "#7ddc3a")
    acts_on = "coordinates"
    equations = lines(
        *AVERAGES,
        ("a = {η}", "!r", tr("while v is too young to use")),
        ("a = {η}·{r}·√(1 − {β₂}^{n}) / (√{v} + {ε})", "r", tr("r rises towards 1")),
        "θ ← {θ′} − {a}·{m} / (1 − {β₁}^{n})",
    )
    as_text = in_both(
        *TYPED_AVERAGES,
        "k ← 2 / (1 − β₂) − 1",
        "ρ ← k − 2 (t+1) β₂^(t+1) / (1 − β₂^(t+1))",
        "ready ← sign(max(ρ − 5, 0))",
        "r ← √(|(ρ − 4) (ρ − 2) k / ((k − 4) (k − 2) ρ)|)",
        "a ← 1 − ready + ready · r · √(1 − β₂^(t+1)) / (√(v) + ε)",
        "θ ← θ − η a m / (1 − β₁^(t+1))",
    )
    state = (*Adam.state, "rectifier")

    lr: float = setting(RATE)
    beta1: float = setting(Adam.settings["beta1"])
    beta2: float = setting(Adam.settings["beta2"])
    eps: float = setting(EPSILON)

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        _, new = adam_step(self, g, state, context, corrected=1)
        n, longest = context.t + 1, 2 / (1 - self.beta2) - 1
        rho = longest - 2 * n * self.beta2**n / (1 - self.beta2**n)
        ratio = (rho - 4) * (rho - 2) * longest / ((longest - 4) * (longest - 2) * rho)
        r = jnp.where(rho > 5, jnp.sqrt(ratio), 0)
        scale = jnp.sqrt(1 - self.beta2**n) / (
            jnp.sqrt(new["square"]) + self.epsilon(context.convention)
        )
        rate = context.rate * jnp.where(rho > 5, r * scale, 1)
        per_momentum = -rate / (1 - self.beta1**n)
        carried = per_momentum * self.beta1 * state["momentum"]
        new = new | State(rate=rate, carried=carried, rectifier=jnp.full_like(g, r))
        return per_momentum * new["momentum"], new


class Lion(Optimizer):
    """Moves every coordinate by η, against the sign of a mix of the gradient and its average."""

    name = "lion"
    label = "Lion"
    colors = ("#887700", "#998800")
    acts_on = "coordinates"
    equations = lines(
        "d = {β₁}·{m′} + (1 − {β₁})·{g}",
        "θ ← {θ′} − {η}·(sign({d}) + {decay}·{θ′})",
        "m ← {β₂}·{m′} + (1 − {β₂})·{g}",
    )
    as_text = in_both(
        "d ← β₁ m + (1 − β₁) g", "θ ← θ − η (sign(d) + weight_decay θ)", "m ← β₂ m + (1 − β₂) g"
    )
    state = ("direction", "momentum")

    lr: float = setting(RATE)
    beta1: float = setting(Adam.settings["beta1"])
    beta2: float = setting(replace(Adam.settings["beta2"], default=0.99))
    weight_decay: float = setting(replace(AdamW.settings["weight_decay"], default=0))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        d, m = (beta * state["momentum"] + (1 - beta) * g for beta in (self.beta1, self.beta2))
        step = -context.rate * (jnp.sign(d) + self.weight_decay * context.theta)
        return step, State(direction=d, momentum=m)


def adam_step(
    rule: Any, g: Array, state: State, context: StepContext, corrected: float
) -> tuple[Array, State]:
    m = rule.beta1 * state["momentum"] + (1 - rule.beta1) * g
    v = rule.beta2 * state["square"] + (1 - rule.beta2) * g**2
    sigma = jnp.sqrt(v / (1 - corrected * rule.beta2 ** (context.t + 1)))
    rate = context.rate / (sigma + rule.epsilon(context.convention))
    per_momentum = -rate / (1 - corrected * rule.beta1 ** (context.t + 1))
    carried = per_momentum * rule.beta1 * state["momentum"]
    return per_momentum * m, State(momentum=m, square=v, sigma=sigma, rate=rate, carried=carried)
