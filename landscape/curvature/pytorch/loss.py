"""A PyTorch model's loss over batches, computed with tensors that stand in for the model's own."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from landscape.curvature.batches import BatchedLoss, Batches, Reduction
from landscape.curvature.objective import Layout, Objective, Precision, PyTree, finite
from landscape.curvature.pytorch import checkpoints, settings, weighting
from landscape.curvature.pytorch.stand_ins import Slots
from landscape.runtime import progress
from landscape.runtime.settings import Floats
from landscape.text.errors import InputError

GROUP = 8
"""A slice holds this many batches at a time, so that they share each move of the parameters."""
TRANSPOSED = nn.ConvTranspose1d, nn.ConvTranspose2d, nn.ConvTranspose3d
"""The layers whose weights are (in, out, …)."""


class TorchLoss(BatchedLoss):
    """Holds a copy of the model's tensors, so training it further changes no result."""

    def __init__(
        self,
        model: object,
        criterion: weighting.Criterion,
        batches: Batches,
        reduction: Reduction | None,
    ) -> None:
        if not isinstance(model, nn.Module):
            raise InputError(f"model must be a torch.nn.Module, not {model!r:.40}")
        if not callable(criterion):
            raise InputError(
                f"criterion must be a function of outputs and targets, not {criterion!r:.40}"
            )
        self.model, self.criterion, self.batches = model, criterion, batches
        self.trained, self.slots = _trainable(model), Slots(model)
        self.state = {name: tensor.detach().clone() for name, tensor in self.slots.tensors.items()}
        layers = dict(model.named_modules())
        self.layers = [layers[name.rpartition(".")[0]] for name in self.trained]
        own = OrderedDict((name, self.state[name]) for name in self.trained)
        self.layout, self.device = Layout.of(own), own[self.trained[0]].device
        double = any(tensor.dtype == torch.float64 for tensor in own.values())
        self.precision: Precision = "float64" if double else "float32"
        self.reduction = reduction or self._find_reduction()

    def params(self) -> dict[str, Tensor]:
        """In the order of `model.parameters()`, which is also that of the Hessian's rows."""
        return OrderedDict((name, self.state[name].clone()) for name in self.trained)

    def objective(self, params: PyTree, precision: Precision | None) -> "TorchObjective":
        return TorchObjective(self, np.zeros(0), precision or self.precision).at_checkpoint(
            "params", params
        )

    def _find_reduction(self) -> Reduction:
        if self.batches.single:
            # The two agree, and a sum needs no count.
            return "sum"
        # Only PyTorch's own classes, since a subclass may inherit `reduction` and ignore it.
        if type(self.criterion).__module__ == nn.MSELoss.__module__:
            return "sum" if getattr(self.criterion, "reduction", None) == "sum" else "mean"
        return self.objective(self.state, None).observed_reduction()


def _trainable(model: nn.Module) -> list[str]:
    """The names of the parameters that require a gradient, with one name for tied ones."""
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


class _Slope(NamedTuple):
    """One batch's loss and gradient, with the graph that products differentiate again."""

    loss: float
    weight: float
    gradients: dict[int, Tensor]
    """By block, for the parameters that the loss uses."""


@dataclass(frozen=True, eq=False)
class TorchObjective(Objective):
    loss: TorchLoss
    fixed: Mapping[str, Tensor] = field(default_factory=dict)
    """Buffers and frozen parameters, where a checkpoint has brought its own."""

    def at_tree(self, name: str, tree: PyTree) -> Self:
        return self.at_checkpoint(f"an item of {name}", tree)

    def at_checkpoint(self, what: str, checkpoint: object) -> Self:
        found = checkpoints.read(what, checkpoint, self.loss.state, self.loss.trained)
        parts = [found.pop(name).cpu().double().numpy().ravel() for name in self.loss.trained]
        return replace(
            self, point=finite(what, np.concatenate(parts)), fixed={**self.fixed, **found}
        )

    def filter_axes(self) -> list[int | None]:
        return [
            None if len(block.shape) < 2 else 1 if isinstance(layer, TRANSPOSED) else 0
            for block, layer in zip(self.loss.layout.blocks, self.loss.layers, strict=True)
        ]

    def value(self) -> float:
        return float(self._values(self._leaves, lambda _: None, 1)[0])

    def on_plane(self, directions: Floats, coordinates: Floats) -> Floats:
        if self.loss.device.type == "cpu" and self.precision == "float32":
            # The CPU convolves and pools much faster with the channels last, but a model that
            # calls `view` on the result refuses. Any other error is raised again below.
            with suppress(RuntimeError):
                return self._on_plane(directions, coordinates, channels_last=True)
        return self._on_plane(directions, coordinates, channels_last=False)

    def _on_plane(self, directions: Floats, coordinates: Floats, channels_last: bool) -> Floats:
        def parts(flat: Floats) -> list[Tensor]:
            return [
                part.to(memory_format=torch.channels_last)
                if channels_last and isinstance(layer, nn.Conv2d) and part.ndim == 4
                else part
                for part, layer in zip(
                    self._blocks(self._tensor(flat)), self.loss.layers, strict=True
                )
            ]

        moved, centre, first, second = map(parts, (self.point, self.point, *directions))

        def move(index: int) -> None:
            x, y = coordinates[index].tolist()
            for own, middle, across, up in zip(moved, centre, first, second, strict=True):
                torch.add(middle, across, alpha=x, out=own).add_(up, alpha=y)

        return self._values(moved, move, len(coordinates))

    def value_and_gradient(self) -> tuple[float, Floats]:
        with self._model_at(self._leaves, derivatives=True):
            total, weights, gradient = 0.0, 0.0, self._zeros(self.size)
            parts = self._blocks(gradient)
            for slope in self._slopes(graph=False):
                total, weights = total + slope.weight * slope.loss, weights + slope.weight
                for block, own in slope.gradients.items():
                    parts[block].add_(own.detach(), alpha=slope.weight)
            divisor = self._divisor(weights)
            return total / divisor, gradient.div_(divisor).cpu().numpy()

    def products(self, vectors: Floats) -> Floats:
        with self._model_at(self._leaves, derivatives=True):
            given, found, weights = self._tensor(vectors), self._zeros(*vectors.shape), 0.0
            for slope in self._slopes(graph=True):
                weights += slope.weight
                for vector, product in zip(given, found, strict=True):
                    self._add_product(slope, self._blocks(vector), self._blocks(product))
                # Or this batch's graph would live on while the next one is built.
                del slope
            return found.div_(self._divisor(weights)).cpu().numpy()

    def observed_reduction(self) -> Reduction:
        with self._model_at(self._leaves), self.loss.batches.reading() as batches:
            for inputs, targets in map(self._pair, batches):
                with settings.same_noise(self.loss.device):
                    outputs = self._outputs(inputs)
                    if found := weighting.observed_reduction(self.loss.criterion, outputs, targets):
                        return found
        return "mean"

    def _values(self, parameters: list[Tensor], move: Callable[[int], None], count: int) -> Floats:
        """The loss after each `move` of the parameters. Each batch is read once for all of them."""
        total, weights = np.zeros(count), 0.0
        with self._model_at(parameters), self.loss.batches.reading() as batches:
            while group := [*map(self._pair, islice(batches, GROUP if count > 1 else 1))]:
                losses, counts = self._zeros(count, len(group)), np.zeros(len(group))
                for index in range(count):
                    move(index)
                    for place, (inputs, targets) in enumerate(group):
                        progress.checkpoint()
                        losses[index, place], counts[place] = self._batch_loss(inputs, targets)
                # A batch whose targets are all ignored has a mean of NaN.
                counted = losses.cpu().double().numpy()[:, counts > 0]
                with np.errstate(over="ignore", invalid="ignore"):
                    total += counted @ counts[counts > 0]
                weights += counts.sum()
        return total / self._divisor(weights)

    def _slopes(self, graph: bool) -> Iterator[_Slope]:
        if self.loss.batches.single:
            yield self._only_slope
            return
        with self.loss.batches.reading() as batches:
            for batch in batches:
                yield self._slope(batch, graph)

    @cached_property
    def _only_slope(self) -> _Slope:
        """With one batch, all products can share one graph."""
        with self.loss.batches.reading() as batches:
            return self._slope(next(batches), graph=True)

    def _slope(self, batch: object, graph: bool) -> _Slope:
        loss, weight = self._batch_loss(*self._pair(batch))
        if not weight:
            # All its targets are ignored, and the mean of none is NaN.
            return _Slope(0, 0, {})
        if not loss.requires_grad:
            raise InputError("the loss has no gradient: model or criterion detaches its result")
        found = torch.autograd.grad(loss, self._leaves, create_graph=graph, allow_unused=True)
        return _Slope(loss.item(), weight, {i: g for i, g in enumerate(found) if g is not None})

    def _add_product(self, slope: _Slope, vector: list[Tensor], product: list[Tensor]) -> None:
        progress.checkpoint()
        # Where the loss is linear, the gradient is a constant and has no graph.
        varying = {block: own for block, own in slope.gradients.items() if own.requires_grad}
        if varying:
            along = [vector[block] for block in varying]
            found = torch.autograd.grad(
                list(varying.values()), self._leaves, along, retain_graph=True, allow_unused=True
            )
            for total, own in zip(product, found, strict=True):
                if own is not None:
                    total.add_(own, alpha=slope.weight)

    def _batch_loss(self, inputs: Any, targets: Any) -> tuple[Tensor, float]:
        """A batch's loss, and how much it counts."""
        criterion = self.loss.criterion
        with settings.same_noise(self.loss.device):
            if self.loss.reduction == "mean":
                return weighting.mean_and_count(criterion, self._outputs(inputs), targets)
            return weighting.one_number(criterion(self._outputs(inputs), targets)), 1

    def _outputs(self, inputs: Any) -> Any:
        # Copies, since a first layer may work in place.
        return self.loss.model(tree_map_only(Tensor, Tensor.clone, inputs))

    def _divisor(self, weights: float) -> float:
        if not weights:
            raise InputError("batches holds no target that the criterion counts")
        return weights if self.loss.reduction == "mean" else 1

    @contextmanager
    def _model_at(self, parameters: list[Tensor], derivatives: bool = False) -> Iterator[None]:
        """The model holds these parameters, and copies of its other tensors that it may change."""
        loss, trained = self.loss, dict(zip(self.loss.trained, parameters, strict=True))
        # A criterion may be a module too, with class weights to move or a dropout to turn off.
        criterion = loss.criterion if isinstance(loss.criterion, nn.Module) else nn.Module()
        slots = Slots(criterion)
        with settings.measuring(nn.ModuleList([loss.model, criterion]), loss.device, derivatives):
            rest = {
                name: own
                for name, own in {**loss.state, **self.fixed}.items()
                if name not in trained
            }
            with (
                slots.holding(self._copies(slots.tensors)),
                loss.slots.holding(self._copies(rest) | trained),
            ):
                yield

    def _copies(self, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {name: self._placed(tensor) for name, tensor in tensors.items()}

    @cached_property
    def _leaves(self) -> list[Tensor]:
        with torch.inference_mode(False):
            return [
                part.clone().requires_grad_() for part in self._blocks(self._tensor(self.point))
            ]

    def _pair(self, batch: object) -> tuple[Any, Any]:
        if not isinstance(batch, list | tuple) or len(batch) != 2:
            size = f" of {len(batch)}" if isinstance(batch, list | tuple) else ""
            raise InputError(
                f"each batch must be a pair (inputs, targets), not a {type(batch).__name__}{size}; "
                "for one batch, give [(inputs, targets)]"
            )
        inputs, targets = tree_map_only(np.ndarray, torch.tensor, batch)
        return tree_map_only(Tensor, self._placed, (inputs, targets))

    def _placed(self, tensor: Tensor) -> Tensor:
        dtype = getattr(torch, self.precision) if tensor.is_floating_point() else tensor.dtype
        return tensor.detach().to(self.loss.device, dtype, copy=True)

    def _tensor(self, array: Floats) -> Tensor:
        with torch.inference_mode(False):
            return torch.from_numpy(array.astype(self.precision, order="C")).to(self.loss.device)

    def _zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, dtype=getattr(torch, self.precision), device=self.loss.device)

    def _blocks(self, flat: Tensor) -> list[Tensor]:
        return [flat[start:stop].view(shape) for _, shape, start, stop in self.loss.layout.blocks]
