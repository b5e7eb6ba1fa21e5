"""Any optax gradient transformation as an optimizer."""

from typing import Any

from jax import Array

from landscape.optim.base import Optimizer, State, StepContext
from landscape.text.errors import InputError


def from_optax(transformation: Any, label: str = "optax") -> Optimizer:
    """Its `lr` is 1, and multiplies the updates, as a schedule then does too."""
    try:
        import optax  # type: ignore[import-untyped]
    except ImportError:
        raise InputError("from_optax needs optax: pip install optax") from None
    if not isinstance(transformation, optax.GradientTransformation):
        example = "optax.adam(0.01)"
        raise InputError(f"expected a transformation such as {example}, not {transformation!r:.40}")
    wrapped = optax.with_extra_args_support(transformation)

    class Optax(Optimizer):
        acts_on = "tree"
        lr: float = 1

        def start(self, theta: Any) -> State:
            return State(optax=wrapped.init(theta))

        def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
            # Line searches and Polyak's step ask for these.
            more = {"value": context.loss, "grad": g, "value_fn": context.loss_at}
            change, after = wrapped.update(g, state["optax"], context.theta, **more)
            return optax.tree_utils.tree_scale(context.rate, change), State(optax=after)

    Optax.label = Optax.__qualname__ = str(label)
    return Optax()
