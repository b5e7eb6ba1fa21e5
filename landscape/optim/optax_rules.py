"""Any optax gradient transformation as an optimizer."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from jax import Array

from landscape.optim.base import Optimizer, State, StepContext
from landscape.text.errors import InputError


def from_optax(transformation: Any, label: str = "optax") -> Optimizer:
    """Wraps an Optax rule as an optimizer.

    Its `lr` is 1, and like a schedule scales the updates.
    """
    try:
        import optax  # type: ignore[import-untyped]
    except ImportError:
        raise InputError("from_optax needs optax: pip install optax") from None
    if isinstance(transformation, optax.MultiSteps):
        transformation = transformation.gradient_transformation()
    if not isinstance(transformation, optax.GradientTransformation):
        example = "optax.adam(0.01)"
        raise InputError(f"expected a transformation such as {example}, not {transformation!r:.40}")
    wrapped = optax.with_extra_args_support(transformation)

    class Optax(Optimizer):
        acts_on = "tree"
        lr: float = 1

        def start(self, theta: Any) -> State:
            with _refused_on_error(label):
                return State(optax=wrapped.init(theta))

        def step(self, g: Array, state: State, context: StepContext) -> tuple[Array, State]:
            with _refused_on_error(label):
                change, after = _updated(wrapped, g, state["optax"], context)
            return optax.tree_utils.tree_scale(context.rate, change), State(optax=after)

    Optax.label = Optax.__qualname__ = str(label)
    return Optax()


def _updated(transformation: Any, g: Any, state: Any, context: StepContext) -> tuple[Any, Any]:
    """Calls Optax's `update`, trying each set of extra arguments in turn.

    Optax has no way to ask which of them a rule takes.
    """
    update = partial(transformation.update, g, state, context.theta)
    with suppress(TypeError, ValueError):
        # Line searches and Polyak's step need these, and most rules ignore them.
        return update(value=context.loss, grad=g, value_fn=context.loss_at)
    with suppress(TypeError):
        # Sophia needs this, and SAM the next.
        return update(obj_fn=context.loss_at)
    return update(grad_fn=lambda theta, _: context.gradient_at(theta))


@contextmanager
def _refused_on_error(label: str) -> Iterator[None]:
    try:
        yield
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"{label} cannot run on plain parameters and their gradient, which is all that a race "
            f"or a training has. It raised {type(error).__name__}: {error}"
        ) from error
