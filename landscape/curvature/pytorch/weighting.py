"""Finds the counts that a batch's mean loss may have been divided by."""

from functools import cache
from math import nan
from typing import Any

import torch
from torch import Tensor

from landscape.curvature.pytorch.operations import OperationMode
from landscape.curvature.rows import Rows, fields

DIVISORS = {"last divisor": -1, "divisor before the last": -2, "first divisor": 0}
LIKELIEST = next(iter(DIVISORS))
_MEAN = 1
"""How PyTorch's operations spell reduction="mean"."""


class Divisors(OperationMode):
    """Notes the divisor of each mean that gives one number, wherever the user's code takes it."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: list[float] = []

    def run(self, operation: Any, *args: Any, **options: Any) -> Any:
        result = operation(*args, **options)
        kind, place = operation.overloadpacket, _place_of_reduction(operation)
        if place is not None and [*args[place:], _MEAN][0] == _MEAN:
            # The cross-entropies also return the total weight of the targets that they counted.
            counted = kind.__name__.startswith("nll_loss")
            self.seen.append(result[1].item() if counted else args[0].numel())
        elif kind is torch.ops.aten.mean and result.numel() == 1:
            self.seen.append(args[0].numel())
        elif kind is torch.ops.aten.div and result.numel() == 1 and isinstance(args[1], Tensor):
            # Dice divides by a sum of outputs, which is no count.
            self.seen.append(nan if args[1].requires_grad else args[1].item())
        return result

    def counts(self, batch: Any, rows: Rows) -> dict[str, float]:
        """Returns the counts that the batch's loss may have been divided by, by name.

        The batch's own sizes are for a mean that divides by a plain number.
        """
        tensors = [field for field in fields(batch) if isinstance(field, Tensor)]
        count = rows.count(batch) or 1
        values = tensors[-1].numel() if tensors else count
        seen = self.seen or [values]
        divisors = {name: seen[place % len(seen)] for name, place in DIVISORS.items()}
        return divisors | {"values": values, "rows": count}


@cache
def _place_of_reduction(operation: Any) -> int | None:
    names = [argument.name for argument in operation._schema.arguments]
    is_loss = "reduction" in names and "backward" not in operation.__name__
    return names.index("reduction") if is_loss else None
