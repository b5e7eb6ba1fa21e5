"""How much each batch's loss counts, so that together they give the loss of one large batch."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map_only

from landscape.curvature.batches import Reduction
from landscape.text.errors import InputError

Criterion = Callable[[Any, Any], Any]


def one_number(loss: object) -> Tensor:
    if not isinstance(loss, Tensor) or loss.numel() != 1:
        kind = f"a tensor of shape {tuple(loss.shape)}" if isinstance(loss, Tensor) else type(loss)
        raise InputError(f"criterion must return one number as a tensor, not {kind}")
    return loss.reshape(())


def mean_and_count(criterion: Criterion, outputs: Any, targets: Any) -> tuple[Tensor, float]:
    """A criterion's mean, and what it divided by to get it."""
    with _Divisors() as divisors:
        loss = one_number(criterion(outputs, targets))
    if len(set(divisors.seen)) == 1:
        return loss, divisors.seen[0]
    tensors = (leaf for leaf in tree_leaves((targets, outputs)) if isinstance(leaf, Tensor))
    return loss, next(tensors, loss).numel()


def observed_reduction(criterion: Criterion, outputs: Any, targets: Any) -> Reduction | None:
    """With every row twice, a sum doubles and a mean stays. None if this batch cannot tell."""
    once = one_number(criterion(outputs, targets))
    if once == 0 or not once.isfinite():
        return None
    unclear = InputError(
        "cannot tell whether criterion gives a mean or a sum over a batch; "
        'say so with reduction="mean" or reduction="sum"'
    )
    try:
        twice = tree_map_only(Tensor, lambda rows: torch.cat([rows, rows]), (outputs, targets))
        ratio = float(criterion(*twice) / once)
    except (RuntimeError, ValueError, IndexError) as error:
        raise unclear from error
    if abs(ratio - 1) < 1e-3:
        return "mean"
    if abs(ratio - 2) < 1e-3:
        return "sum"
    raise unclear


class _Divisors(TorchFunctionMode):
    """Notes what PyTorch's loss functions divide by, even inside a user's own function."""

    def __init__(self) -> None:
        self.seen: list[float] = []

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        options = kwargs or {}
        result = func(*args, **options)
        if options.get("reduction") == "batchmean":
            self.seen.append(len(args[0]))
        elif options.get("reduction") == "mean":
            self.seen.append(_divisor(func, args, options))
        return result


def _divisor(func: Any, args: Any, options: dict[str, Any]) -> float:
    if func is functional.ctc_loss:
        return len(args[2])
    if func not in (functional.cross_entropy, functional.nll_loss):
        return args[0].numel()
    (scores, targets), weight = args[:2], options.get("weight")
    if targets.is_floating_point():
        return scores.numel() / scores.shape[min(1, scores.ndim - 1)]
    counted = targets[targets != options["ignore_index"]]
    return len(counted) if weight is None else float(weight[counted.long()].sum())
