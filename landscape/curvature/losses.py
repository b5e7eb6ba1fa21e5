"""The kinds of loss that the public functions take: JAX, JAX in batches, and PyTorch."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, Literal, get_args

import numpy as np

from landscape.curvature.batches import BatchedLoss, Batches, Reduction, Source
from landscape.curvature.jax_batches import BatchedJaxLoss
from landscape.curvature.jax_loss import JaxObjective
from landscape.curvature.objective import Objective, Precision, PyTree
from landscape.runtime.checks import checked_choice
from landscape.text.errors import InputError

SAME_LOSS = 1e-4
"""Two passes may differ by this share, since a new order of the rows rounds differently."""


def batched(
    batch_loss: Callable[[PyTree, Any], Any], batches: Source, *, reduction: Reduction = "mean"
) -> BatchedLoss:
    """Makes one function of `params` from the JAX loss `batch_loss(params, batch)` on all batches.

    `reduction` says whether `batch_loss` gives the mean over a batch's rows, or their sum.
    Any other loss is refused at its first use, unless there is only one batch.
    """
    checked_choice("reduction", reduction, get_args(Reduction))
    if not callable(batch_loss):
        raise InputError(f"batch_loss must be a function, not {batch_loss!r:.40}")
    return BatchedJaxLoss(batch_loss, Batches(batches), reduction)


def from_torch(
    model: Any,
    criterion: Callable[[Any, Any], Any] | None = None,
    batches: Source | None = None,
    *,
    batch_loss: Callable[[Any], Any] | None = None,
    reduction: Reduction | None = None,
    statistics: Literal["running", "batch"] = "running",
) -> tuple[BatchedLoss, dict[str, Any]]:
    """Returns a PyTorch model's loss over all batches, and its trainable parameters.

    The loss is `criterion(model(inputs), targets)` for (inputs, targets) batches, or else
    `batch_loss(batch)`, in eval mode and as if the batches were one. `reduction` says whether it
    is a mean or a sum, where that cannot be found out. With `statistics="batch"`, BatchNorm uses
    each batch's own, as it does in training.
    """
    checked_choice("statistics", statistics, ("running", "batch"))
    if reduction is not None:
        checked_choice("reduction", reduction, get_args(Reduction))
    if find_spec("torch") is None:
        raise InputError("from_torch needs PyTorch, which is not installed: pip install torch")
    from landscape.curvature.pytorch.loss import TorchLoss
    from landscape.curvature.pytorch.model import Model

    loss = TorchLoss(Model(model, criterion, batch_loss, statistics), Batches(batches), reduction)
    return loss, loss.params()


def objective_of(
    loss_fn: Callable[[PyTree], Any], params: PyTree, precision: Precision | None = None
) -> Objective:
    """Checks a user's loss. By default JAX computes in float64, and PyTorch as the model does."""
    if precision is not None:
        checked_choice("precision", precision, get_args(Precision))
    if not callable(loss_fn):
        raise InputError(f"loss_fn must be a function of params, not {loss_fn!r:.40}")
    if not isinstance(loss_fn, BatchedLoss):
        return JaxObjective.of(loss_fn, params, precision or "float64")
    objective = loss_fn.objective(params, precision)
    if loss_fn.batches.stored is None:
        first, second = objective.value(), objective.value()
        if not np.isclose(first, second, rtol=SAME_LOSS, atol=0, equal_nan=True):
            raise InputError(
                f"batches gives other data on each pass (losses of {first:.6g} and {second:.6g}); "
                "turn its randomness off, or give list(batches)"
            )
    return objective
