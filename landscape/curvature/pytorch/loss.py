"""A PyTorch model's loss over batches, and the checks that are made when it is built."""

from collections import OrderedDict
from dataclasses import replace

import numpy as np
from torch import Tensor

from landscape.curvature import splitting
from landscape.curvature.batches import BatchedLoss, Batches, Reduction
from landscape.curvature.objective import Precision, PyTree
from landscape.curvature.pytorch.model import Model
from landscape.curvature.pytorch.objective import TorchObjective
from landscape.curvature.pytorch.weighting import LIKELIEST
from landscape.curvature.rows import Rows
from landscape.text.errors import InputError


class TorchLoss(BatchedLoss):
    def __init__(self, model: Model, batches: Batches, reduction: Reduction | None) -> None:
        self.model, self.batches = model, batches
        layers = model.module.modules()
        time_first = any(getattr(layer, "batch_first", True) is False for layer in layers)
        found = TorchObjective(model, np.zeros(0), model.precision, batches=batches, rows=Rows())
        self._objective = found = found.at_checkpoint("params", model.state)
        found.observe_first_batch()
        if batches.single:
            # With one batch a sum is right for any loss, and needs no count.
            return
        # With each batch's own statistics no two batches can be joined, so the check does without.
        wanted, model.statistics = model.statistics, model.statistics.replace("batch", "rows")
        try:
            self._objective = _weighted(found, reduction)
        except InputError as error:
            if not time_first:
                raise
            try:
                self._objective = _weighted(replace(found, rows=Rows(axis=1)), reduction)
            except InputError:
                raise error from None
        model.statistics = wanted

    def params(self) -> dict[str, Tensor]:
        """Copies the parameters, in the order of `model.parameters()` and the Hessian's rows."""
        return OrderedDict((name, self.model.state[name].clone()) for name in self.model.trained)

    def objective(self, params: PyTree, precision: Precision | None) -> TorchObjective:
        found = replace(self._objective, precision=precision or self.model.precision)
        return found.at_checkpoint("params", params)


def _weighted(objective: TorchObjective, reduction: Reduction | None) -> TorchObjective:
    if weighting := objective.found_weighting(reduction):
        return replace(objective, weighting=weighting)
    if reduction is None:
        raise InputError(
            "cannot tell whether the loss is a mean or a sum over a batch, since these batches can "
            'be neither joined nor divided; pass one batch, or reduction="mean" or reduction="sum"'
        )
    weighting = splitting.SUM if reduction == "sum" else LIKELIEST
    return replace(objective, weighting=weighting, remarks=splitting.UNCHECKED)
