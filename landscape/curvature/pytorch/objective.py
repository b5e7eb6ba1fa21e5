"""The value, gradient and Hessian-vector products of a PyTorch model's loss over batches."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, pairwise
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves

from landscape.curvature import runs
from landscape.curvature.batched_objective import BatchedObjective
from landscape.curvature.objective import PyTree, checked_finite
from landscape.curvature.pytorch import checkpoints, optimizers
from landscape.curvature.pytorch.model import Model
from landscape.curvature.pytorch.operations import WithoutNoise, computing_in
from landscape.curvature.pytorch.stand_ins import ViewFinder
from landscape.curvature.pytorch.weighting import Divisors
from landscape.curvature.splitting import SUM, BatchLoss
from landscape.curvature.stability import NoLimitError, Stability
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.text.errors import InputError
from landscape.text.messages import joined, tr

GROUP = 8
"""A slice holds this many batches at a time, so that they share each move of the parameters."""
TRANSPOSED = nn.ConvTranspose1d, nn.ConvTranspose2d, nn.ConvTranspose3d
"""The layers whose weights are (in, out, …)."""


class _Slope(NamedTuple):
    """One batch's loss and gradient, with the graph that products differentiate again."""

    loss: float
    weight: float
    gradients: dict[int, Tensor]
    """By block, for the parameters that the loss uses."""


@dataclass(frozen=True, eq=False)
class TorchObjective(BatchedObjective):
    loss: Model
    fixed: Mapping[str, Tensor] = field(default_factory=dict)
    """Buffers and frozen parameters, where a checkpoint has brought its own."""

    @property
    def trained(self) -> Floats:
        return self.loss.outside_padding

    @property
    def note(self) -> str:
        return joined(self.loss.norms_note, self.remarks)

    def at_tree(self, name: str, tree: PyTree, finite: bool = True) -> Self:
        return self.at_checkpoint(f"an item of {name}", tree, finite)

    def at_checkpoint(self, what: str, checkpoint: object, finite: bool = True) -> Self:
        what, checkpoint = checkpoints.loaded(what, checkpoint)
        found = checkpoints.read(what, checkpoint, self.loss.state, self.loss.trained)
        parts = [found.pop(name).cpu().double().numpy().ravel() for name in self.loss.trained]
        point = checked_finite(what, np.concatenate(parts)) if finite else np.concatenate(parts)
        return replace(self, point=point, fixed={**self.fixed, **found})

    def towards(self, other: Self, share: float) -> Self:
        """Blends the buffers too, so that each end has its own running statistics."""
        fixed = {
            name: own + share * (other.fixed[name].to(own) - own)
            if own.is_floating_point()
            else own
            for name, own in self.fixed.items()
        }
        return replace(super().towards(other, share), fixed=fixed)

    def _clocks(self, name: str, given: Sequence[Any]) -> list[runs.Clock]:
        clocks: list[runs.Clock] = []
        for checkpoint in given:
            progress.checkpoint()
            what, whole = checkpoints.loaded(f"an item of {name}", checkpoint)
            checkpoints.read(what, whole, self.loss.state, self.loss.trained)
            if whole is not checkpoint:
                checkpoints.refuse_others(what, whole, self.loss.module)
            entries = whole if isinstance(whole, Mapping) else {}
            clocks.append({k: entries[k] for k in runs.UNITS if isinstance(entries.get(k), Real)})
        return clocks

    def refuse_shared(self, given: Sequence[Any]) -> None:
        """Refuses checkpoints that share memory, and so all hold the last step's values."""

        def memory(checkpoint: object) -> set[int]:
            found = checkpoints.read("", checkpoint, self.loss.state, ())
            tensors = [found[name] for name in self.loss.trained]
            tensors += tree_leaves((optimizers.state_in(checkpoint) or {}).get("state"))
            return {one.data_ptr() for one in tensors if isinstance(one, Tensor) and one.numel()}

        for one, other in pairwise(item for item in given if isinstance(item, Mapping)):
            if one is not other and memory(one) & memory(other):
                raise InputError(
                    "the checkpoints share their tensors, which training has overwritten; "
                    "keep a copy.deepcopy of each state_dict, the optimizer's too"
                )

    def stability(self, checkpoint: object) -> Stability:
        if not (saved := optimizers.state_in(checkpoints.loaded("", checkpoint)[1])):
            raise NoLimitError(tr("the checkpoint holds no optimizer's state_dict"))
        if unlike := self.loss.unlike_training:
            raise NoLimitError(unlike)
        if self.weighting == SUM and self.batches.count > 1:
            raise NoLimitError(tr("this loss sums its batches, and a step may have seen only one"))
        return optimizers.stability_of(saved, self.loss)

    def filter_axes(self) -> list[int | None]:
        return [
            None if len(block.shape) < 2 else 1 if isinstance(layer, TRANSPOSED) else 0
            for block, layer in zip(self.loss.layout.blocks, self.loss.layers, strict=True)
        ]

    def observe_first_batch(self) -> None:
        """Tells the model how its forward pass reaches the weights, and if it needs a graph."""
        model = self.loss
        finder = ViewFinder(dict(zip(model.trained, model.parameters(), strict=True)))
        batch = self.batches.at(0)

        def run() -> None:
            with self._for_values(self._parts(self.point)), finder:
                self._weighted_loss(batch)

        try:
            run()
        except InputError:
            model.differentiates_its_weights = True
            run()
        model.views = list(finder.views.values())

    def comparable_loss(self, batch: Any) -> BatchLoss:
        # The graph shows which divisors depend on the parameters.
        with self._for_derivatives(), WithoutNoise():
            loss, counts = self._counted_loss(batch)
        return BatchLoss(loss.item(), counts)

    def value(self) -> float:
        return float(self._values(self._parts(self.point), lambda _: None, 1)[0])

    def on_plane(self, directions: Floats, coordinates: Floats) -> Floats:
        if self.loss.device.type == "cpu" and self.precision == "float32" and not self.loss.views:
            # The CPU convolves and pools much faster with the channels last, but a model that
            # calls `view` on the result refuses. Any other error is raised again below.
            with suppress(InputError):
                return self._on_plane(directions, coordinates, channels_last=True)
        return self._on_plane(directions, coordinates, channels_last=False)

    def _on_plane(self, directions: Floats, coordinates: Floats, channels_last: bool) -> Floats:
        def parts(flat: Floats) -> list[Tensor]:
            return [
                part.to(memory_format=torch.channels_last)
                if channels_last and isinstance(layer, nn.Conv2d) and part.ndim == 4
                else part
                for part, layer in zip(self._parts(flat), self.loss.layers, strict=True)
            ]

        moved, centre, first, second = map(parts, (self.point, self.point, *directions))

        def move(index: int) -> None:
            x, y = coordinates[index].tolist()
            for own, middle, across, up in zip(moved, centre, first, second, strict=True):
                torch.add(middle, across, alpha=x, out=own).add_(up, alpha=y)

        return self._values(moved, move, len(coordinates))

    def value_and_gradient(self) -> tuple[float, Floats]:
        with self._for_derivatives():
            total, weights, gradient = 0.0, 0.0, self._zeros(self.size)
            parts = self._blocks(gradient)
            for slope in self._slopes(graph=False):
                total, weights = total + slope.weight * slope.loss, weights + slope.weight
                for block, own in slope.gradients.items():
                    parts[block].add_(own, alpha=slope.weight)
            divisor = self._divisor(weights)
            gradient.div_(divisor)
        return total / divisor, gradient.cpu().numpy()

    def products(self, vectors: Floats) -> Floats:
        with self._for_derivatives():
            given, found, weights = self._tensor(vectors), self._zeros(*vectors.shape), 0.0
            for slope in [self._only_slope] if self.batches.single else self._slopes(graph=True):
                weights += slope.weight
                for vector, product in zip(given, found, strict=True):
                    self._add_product(slope, self._blocks(vector), self._blocks(product))
                # Or this batch's graph would live on while the next one is built.
                del slope
            found.div_(self._divisor(weights))
        return found.cpu().numpy()

    def _values(self, parameters: list[Tensor], move: Callable[[int], None], count: int) -> Floats:
        """Returns the loss after each `move` of the parameters.

        Each batch is read once for all of them.
        """
        total, weights, done = np.zeros(count), np.zeros(count), 0
        with self._for_values(parameters), self.batches.reading() as batches:
            while group := list(islice(batches, GROUP if count > 1 else 1)):
                losses, counts = self._zeros(count, len(group)), np.zeros((count, len(group)))
                for index in range(count):
                    if count > 1:
                        share = (done + len(group) * index / count) / self.batches.count
                        progress.report(tr("Evaluating the slice"), min(share, 1))
                    move(index)
                    for place, batch in enumerate(group):
                        progress.checkpoint()
                        loss, counts[index, place] = self._weighted_loss(batch)
                        losses[index, place] = loss.detach()
                with np.errstate(over="ignore", invalid="ignore"):
                    # A batch whose targets are all ignored has a mean of NaN.
                    total += np.where(counts > 0, counts * losses.cpu().numpy(), 0).sum(axis=1)
                weights, done = weights + counts.sum(axis=1), done + len(group)
        return total / [self._divisor(weight) for weight in weights]

    def _slopes(self, graph: bool) -> Iterator[_Slope]:
        with self.batches.reading() as batches:
            for batch in batches:
                yield self._slope(batch, graph)

    @cached_property
    def _only_slope(self) -> _Slope:
        """Returns the only batch's slope, whose graph all the products can share."""
        [slope] = self._slopes(graph=True)
        return slope

    def _slope(self, batch: object, graph: bool) -> _Slope:
        loss, weight = self._weighted_loss(batch)
        if not weight:
            # All its targets are ignored, and the mean of none is NaN.
            return _Slope(0, 0, {})
        if not loss.requires_grad:
            raise InputError("the loss has no gradient: model or criterion detaches its result")
        try:
            found = self._backward(loss, create_graph=graph)
        except RuntimeError as error:
            if graph or isinstance(error, torch.OutOfMemoryError):
                raise
            raise InputError(f"autograd gives no gradient of this loss: {error}") from error
        return _Slope(loss.item(), weight, {i: g for i, g in enumerate(found) if g is not None})

    def _add_product(self, slope: _Slope, vector: list[Tensor], product: list[Tensor]) -> None:
        progress.checkpoint()
        # Where the loss is linear, the gradient is a constant and has no graph.
        varying = {block: own for block, own in slope.gradients.items() if own.requires_grad}
        if varying:
            along = [vector[block] for block in varying]
            found = self._backward(list(varying.values()), grad_outputs=along, retain_graph=True)
            for total, own in zip(product, found, strict=True):
                if own is not None:
                    total.add_(own, alpha=slope.weight)

    def _backward(self, outputs: Any, **options: Any) -> tuple[Tensor | None, ...]:
        with computing_in(self.precision):
            parameters = self.loss.parameters()
            return torch.autograd.grad(outputs, parameters, allow_unused=True, **options)

    def _weighted_loss(self, batch: Any) -> tuple[Tensor, float]:
        """Returns a batch's loss, and how much it counts."""
        if self.weighting == SUM:
            return self.loss.loss(self.loss.prepared(batch, self.precision), self.precision), 1
        loss, counts = self._counted_loss(batch)
        return loss, counts[self.weighting]

    def _counted_loss(self, batch: Any) -> BatchLoss:
        given = self.loss.prepared(batch, self.precision)
        with Divisors() as divisors:
            loss = self.loss.loss(given, self.precision)
        return BatchLoss(loss, divisors.counts(given, self.rows))

    def _divisor(self, weights: float) -> float:
        if not weights:
            raise InputError("batches holds no target that the criterion counts")
        return 1 if self.weighting == SUM else weights

    def _for_values(self, parameters: list[Tensor]) -> AbstractContextManager[None]:
        """Makes the model hold stand-ins that share memory with `parameters`, and follow them."""
        graph = self.loss.differentiates_its_weights
        with torch.inference_mode(False):
            stand_ins = [part.detach().requires_grad_(graph) for part in parameters]
        return self.loss.holding(stand_ins, self.fixed, self.precision, derivatives=False)

    def _for_derivatives(self) -> AbstractContextManager[None]:
        return self.loss.holding(self._leaves, self.fixed, self.precision, derivatives=True)

    @cached_property
    def _leaves(self) -> list[Tensor]:
        with torch.inference_mode(False):
            return [part.clone().requires_grad_() for part in self._parts(self.point)]

    def _parts(self, flat: Floats) -> list[Tensor]:
        with torch.inference_mode(False):
            return self._blocks(self._tensor(flat))

    def _tensor(self, array: Floats) -> Tensor:
        return torch.from_numpy(array.astype(self.precision, order="C")).to(self.loss.device)

    def _zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, dtype=getattr(torch, self.precision), device=self.loss.device)

    def _blocks(self, flat: Tensor) -> list[Tensor]:
        return [flat[start:stop].view(shape) for _, shape, start, stop in self.loss.layout.blocks]
