"""The rules that try several step lengths, and take the longest that lowers the loss enough."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.optim.base import Optimizer, State, StepContext, lines, setting
from landscape.optim.newton import DIRECTION, FULL_STEP
from landscape.runtime.settings import Setting
from landscape.text.messages import tr

TRIALS = 20
_HALVED = tr("a is η, halved until the loss falls enough")


class LineSearch(Optimizer):
    """GD that halves its rate until the loss falls by `decrease` times what the slope promises."""

    name = "line-search"
    label = tr("Line search")
    colors = ("#9999bb", "#448888")
    equations = lines(("θ ← {θ′} − {a}·{g}", "", _HALVED))
    state = ("rate",)

    lr: float = setting(FULL_STEP)
    decrease: float = setting(Setting(tr("share of the slope"), 0.3, (0, 0.99)))

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        rate = _backtracked(g, g, self.decrease, context)
        return -rate * g, State(rate=rate)


class BFGS(Optimizer):
    """Learns the inverse Hessian from how the gradient changes, and searches along its step."""

    name = "bfgs"
    label = "BFGS"
    colors = ("#9911ee", "#bb33ff")
    equations = lines(
        (DIRECTION, "", tr("A is a row of the estimate of H⁻¹")),
        ("θ ← {θ′} − {a}·{d}", "", _HALVED),
    )
    state = ("inverse_x", "inverse_y", "direction", "rate", "last_gradient")
    planar = True

    lr: float = setting(FULL_STEP)

    def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
        kept = jnp.stack([state["inverse_x"], state["inverse_y"]])
        inverse = jnp.where(context.t == 0, jnp.eye(2), kept)
        s, y = -state["rate"] * state["direction"], g - state["last_gradient"]
        # Where the slope did not rise along the last step, learning would point it uphill.
        rose = s @ y > 1e-10 * jnp.linalg.norm(s) * jnp.linalg.norm(y) + 1e-290
        # Over a very short step, the gradient's change is mostly rounding error.
        rose &= jnp.linalg.norm(s) > 1e-5 * jnp.linalg.norm(context.theta)
        scaled = s / jnp.where(rose, s @ y, 1)
        shear = jnp.eye(2) - jnp.outer(scaled, y)
        inverse = jnp.where(rose, shear @ inverse @ shear.T + jnp.outer(scaled, s), inverse)
        d = inverse @ g
        rate = _backtracked(g, d, 1e-4, context)
        columns = State(inverse_x=inverse[:, 0], inverse_y=inverse[:, 1])
        return -rate * d, columns | State(direction=d, rate=rate, last_gradient=g)


def _backtracked(g: Array, d: Array, decrease: float, context: StepContext) -> Array:
    """Returns Armijo's rate for a step along −d, or 0 if no trial passes."""
    rates = context.rate * 0.5 ** np.arange(TRIALS)
    losses = context.loss_at(context.theta[None] - jnp.outer(rates, d))
    passed = losses <= context.loss - decrease * rates * (g @ d)
    # Rounding error would decide for a step that is too short to tell.
    passed &= rates * jnp.linalg.norm(d) > 1e-10 * jnp.linalg.norm(context.theta)
    passed &= rates * (g @ d) > 1e-13 * jnp.abs(context.loss) + 1e-24
    return jnp.full_like(g, jnp.where(passed, rates, 0).max())
