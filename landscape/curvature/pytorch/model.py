"""A user's PyTorch model with its loss on one batch, run at parameters of our choice."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.modules.dropout import _DropoutNd

from landscape.curvature.objective import Layout, Precision
from landscape.curvature.pytorch import operations, settings
from landscape.curvature.pytorch.stand_ins import View, exchanged, tensors_of
from landscape.curvature.rows import map_fields
from landscape.runtime.arrays import Floats
from landscape.text.errors import InputError
from landscape.text.messages import tr

OTHER_SHAPES = (
    "for any other shape of batch or model, give batch_loss= in place of criterion, "
    "as in batch_loss=lambda batch: model(**batch).loss"
)


class Model:
    """Holds a copy of the model's tensors, so training it further changes no result."""

    def __init__(self, module: object, criterion: Any, batch_loss: Any, statistics: str) -> None:
        if not isinstance(module, nn.Module):
            raise InputError(f"model must be a torch.nn.Module, not {module!r:.40}")
        if batch_loss is None and not callable(criterion):
            raise InputError(
                f"criterion must be a function of outputs and targets, not {criterion!r:.40}; "
                + OTHER_SHAPES
            )
        if batch_loss is not None and (criterion is not None or not callable(batch_loss)):
            raise InputError("batch_loss must be a function of one batch, in place of criterion")
        self.module, self.trained = module, _trainable(module)
        self._criterion: Callable[[Any, Any], Any] = criterion
        self._batch_loss: Callable[[Any], Any] | None = batch_loss
        self.state = {name: own.detach().clone() for name, own in tensors_of(module).items()}
        layers = dict(module.named_modules())
        self.layers = [layers[name.rpartition(".")[0]] for name in self.trained]
        own = OrderedDict((name, self.state[name]) for name in self.trained)
        self.layout, self.device = Layout.of(own), own[self.trained[0]].device
        double = any(tensor.dtype == torch.float64 for tensor in own.values())
        self.precision: Precision = "float64" if double else "float32"
        self.views: list[View] = []
        self.statistics = statistics
        """Which of them BatchNorm uses: "running", "batch", or "rows" to keep the rows apart."""
        self.norms = [
            layer
            for layer in layers.values()
            if isinstance(layer, _BatchNorm) or getattr(layer, "running_mean", None) is not None
        ]
        self.differentiates_its_weights = False
        """Whether even the loss's value needs a graph, as a penalty on the gradient does."""

    @property
    def _uses_running_statistics(self) -> bool:
        kept = any(layer.running_mean is not None for layer in self.norms)
        return kept and self.statistics == "running"

    @property
    def norms_note(self) -> str:
        if self._uses_running_statistics:
            return tr("BatchNorm uses its running statistics.")
        return tr("BatchNorm uses each batch's own statistics.") if self.norms else ""

    @property
    def unlike_training(self) -> str:
        """Says how this loss differs from the one that training saw, if it does."""
        if self._uses_running_statistics:
            return tr('training saw the statistics of each batch, so pass statistics="batch"')
        for layer in self.module.modules():
            share = layer.p if isinstance(layer, _DropoutNd) else getattr(layer, "dropout", 0)
            if isinstance(share, float) and share:
                return tr("training saw dropout, which is off here")
        return ""

    def parameters(self) -> list[Tensor]:
        """Returns the user's own objects, which inside `holding` have our values."""
        own = dict(self.module.named_parameters())
        return [own[name] for name in self.trained]

    @cached_property
    def outside_padding(self) -> Floats:
        """Returns 0 for embeddings' padding rows, which PyTorch never trains, and 1 elsewhere."""
        masks = [np.ones(block.shape) for block in self.layout.blocks]
        for mask, layer in zip(masks, self.layers, strict=True):
            if isinstance(layer, nn.Embedding | nn.EmbeddingBag) and layer.padding_idx is not None:
                mask[layer.padding_idx] = 0
        return np.concatenate([mask.ravel() for mask in masks])

    @contextmanager
    def holding(
        self,
        parameters: list[Tensor],
        fixed: Mapping[str, Tensor],
        precision: Precision,
        derivatives: bool,
    ) -> Iterator[None]:
        """Makes the model hold these parameters for a while, and copies of its other tensors."""
        # A criterion may be a module too, with class weights to move or a dropout to turn off.
        parts = self.module, self._criterion, self._batch_loss
        modules = nn.ModuleList(part for part in parts if isinstance(part, nn.Module))
        own, trained = tensors_of(self.module), dict(zip(self.trained, parameters, strict=True))
        if missing := trained.keys() - own.keys():
            raise InputError(f"model no longer has {min(missing)!r}; call from_torch again")
        values, names = {**self.state, **fixed}, {id(tensor): name for name, tensor in own.items()}

        def stand_in(tensor: Tensor) -> Tensor:
            name = names.get(id(tensor), "")
            if name in trained:
                return trained[name]
            return self._placed(values.get(name, tensor).detach(), precision)

        with settings.measuring(modules, self.device, derivatives):
            # Leaving `measuring` undoes these.
            for layer in self.norms:
                layer.training = self.statistics == "batch"
                if self.statistics == "rows" and layer.running_mean is None:
                    layer.forward = torch.tanh
            pairs = [(tensor, stand_in(tensor)) for tensor in tensors_of(modules).values()]
            pairs += [(view.tensor, view.of(trained[view.parameter])) for view in self.views]
            with exchanged(pairs):
                yield

    def prepared(self, batch: Any, precision: Precision) -> Any:
        """Returns a copy of the batch on the model's device, since a layer may work in place."""
        if self._batch_loss is None and not (isinstance(batch, list | tuple) and len(batch) == 2):
            size = f" of {len(batch)}" if isinstance(batch, list | tuple) else ""
            raise InputError(
                f"each batch must be a pair (inputs, targets), not a {type(batch).__name__}{size}; "
                f"for one batch, give [(inputs, targets)]; {OTHER_SHAPES}"
            )

        def place(field: Any) -> Any:
            if isinstance(field, np.ndarray) and self._batch_loss is None:
                field = torch.tensor(field)
            return self._placed(field, precision) if isinstance(field, Tensor) else field

        return map_fields(place, batch)

    def loss(self, batch: Any, precision: Precision) -> Tensor:
        """Runs the user's code on a prepared batch."""
        try:
            with settings.same_noise(self.device), operations.computing_in(precision):
                if self._batch_loss:
                    loss = self._batch_loss(batch)
                else:
                    loss = self._criterion(self.module(batch[0]), batch[1])
        except (InputError, torch.OutOfMemoryError):
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(
                f"batch_loss failed on a batch, with {cause}"
                if self._batch_loss
                else f"criterion(model(inputs), targets) failed, with {cause}; {OTHER_SHAPES}"
            ) from error
        if not isinstance(loss, Tensor) or loss.numel() != 1:
            kind = (
                f"a tensor of shape {tuple(loss.shape)}" if isinstance(loss, Tensor) else type(loss)
            )
            name = "batch_loss" if self._batch_loss else "criterion"
            raise InputError(f"{name} must return one number as a tensor, not {kind}")
        return loss.reshape(())

    def _placed(self, tensor: Tensor, precision: Precision) -> Tensor:
        dtype = getattr(torch, precision) if tensor.is_floating_point() else tensor.dtype
        copy = tensor.detach().to(self.device, dtype, copy=True)
        return copy.requires_grad_(tensor.requires_grad)


def _trainable(model: nn.Module) -> list[str]:
    """Returns the names of the parameters that require a gradient, with one name for tied ones."""
    if any(isinstance(layer, torch.jit.ScriptModule) for layer in model.modules()):
        raise InputError(
            "model uses TorchScript, whose second derivatives can be wrong; give the plain module"
        )
    if any(map(nn.parameter.is_lazy, (*model.parameters(), *model.buffers()))):
        raise InputError("model has lazy layers with no weights yet; call it on a batch first")
    trained = {name: tensor for name, tensor in model.named_parameters() if tensor.requires_grad}
    if not sum(tensor.numel() for tensor in trained.values()):
        raise InputError("model has no parameters that require a gradient")
    if any(tensor.is_complex() for tensor in trained.values()):
        raise InputError("model has complex parameters, and only real ones are supported")
    if len({tensor.device for tensor in trained.values()}) > 1:
        raise InputError("model must have all its parameters on one device")
    return list(trained)
