"""Gradient descent and momentum, each beside its equations."""

from jax import Array

from landscape.optim.base import RATE, Optimizer, State, StepContext, decay, in_both, lines, setting
from landscape.text.messages import tr


class GD(Optimizer):
    """Gradient descent."""

    name = "gd"
    label = "GD"
    colors = ("#d55e00", "#ff8142")
    acts_on = "coordinates"
    equations = lines("θ ← {θ′} − {η}·{g}")
    as_text = in_both("θ ← θ − η g")

    lr: float = setting(RATE)

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        return -context.rate * g, state

    def stability(self) -> tuple[str, float]:
        return "2/λ", 2


class Momentum(Optimizer):
    """Heavy-ball momentum. The conventions' paths differ only when the rate changes."""

    name = "momentum"
    label = tr("Momentum")
    colors = ("#0072b2", "#56b4e9")
    acts_on = "coordinates"
    equations = lines(
        ("m ← {β}·{m′} − {η}·{g}", "lecture"),
        ("θ ← {θ′} + {m}", "lecture"),
        ("m ← {β}·{m′} + {g}", "pytorch"),
        ("θ ← {θ′} − {η}·{m}", "pytorch"),
    )
    as_text = in_both("m ← β m − η g", "θ ← θ + m") | {"pytorch": "m ← β m + g; θ ← θ − η m"}
    state = ("momentum", "carried")

    lr: float = setting(RATE)
    beta: float = setting(decay(tr("momentum β"), "β", 0.9))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        kept = self.beta * state["momentum"]
        if context.convention == "lecture":
            m = kept - context.rate * g
            return m, State(momentum=m, carried=kept)
        m = kept + g
        return -context.rate * m, State(momentum=m, carried=-context.rate * kept)

    def stability(self) -> tuple[str, float]:
        return "2(1+β)/λ", 2 * (1 + self.beta)


class Nesterov(Optimizer):
    """Momentum that looks one step ahead, in torch.optim's form."""

    name = "nesterov"
    label = "Nesterov"
    colors = ("#00b5d1", "#8ff5f0")
    acts_on = "coordinates"
    equations = lines("m ← {β}·{m′} + {g}", "θ ← {θ′} − {η}·({g} + {β}·{m})")
    as_text = in_both("m ← β m + g", "θ ← θ − η (g + β m)")
    state = ("momentum", "carried")

    lr: float = setting(RATE)
    beta: float = setting(decay(tr("momentum β"), "β", 0.9))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        m = self.beta * state["momentum"] + g
        carried = -context.rate * self.beta**2 * state["momentum"]
        return -context.rate * (g + self.beta * m), State(momentum=m, carried=carried)

    def stability(self) -> tuple[str, float]:
        return "2(1+β)/((1+2β)λ)", 2 * (1 + self.beta) / (1 + 2 * self.beta)
