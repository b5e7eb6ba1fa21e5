"""Makes a model's own tensor objects hold our values for a while.

A forward pass may reach a weight through the module, a list, a closure or a view made earlier, so
replacing the module's entries, as `torch.func.functional_call` does, is not enough. Each Python
object instead exchanges its contents with a stand-in. The user's memory, gradients, hooks and
graphs stay with the contents, and are never touched.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from landscape.text.errors import InputError


def tensors_of(module: nn.Module) -> dict[str, Tensor]:
    """Returns the parameters and buffers by name. Tied ones have the first of their names."""
    return dict(module.named_parameters()) | dict(module.named_buffers())


@contextmanager
def exchanged(pairs: Iterable[tuple[Tensor, Tensor]]) -> Iterator[None]:
    """Swaps the contents of each pair's two tensors, and swaps them back afterwards."""
    # The exchange refuses a tensor that the cache of autocast refers to.
    torch.clear_autocast_cache()
    # The public `swap_tensors` refuses a weight that the last training step's graph still uses.
    swap = torch._C._swap_tensor_impl
    with ExitStack() as stack:
        for own, stand_in in pairs:
            swap(own, stand_in)
            stack.callback(swap, own, stand_in)
        yield


class View(NamedTuple):
    """A tensor that shares a parameter's memory and was made before the forward pass."""

    tensor: Tensor
    parameter: str
    offset: int

    def of(self, stand_in: Tensor) -> Tensor:
        """Returns the same view of the parameter's stand-in."""
        base = stand_in if self.tensor.requires_grad else stand_in.detach()
        offset = base.storage_offset() + self.offset
        return base.as_strided(self.tensor.shape, self.tensor.stride(), offset)


class ViewFinder(TorchFunctionMode):
    """Notes the tensors that still read the parameters' memory while stand-ins are in place."""

    def __init__(self, parameters: Mapping[str, Tensor]) -> None:
        self.views: dict[int, View] = {}
        self._parameters: dict[int, list[tuple[str, Tensor]]] = {}
        for name, tensor in parameters.items():
            if tensor.numel():
                self._parameters.setdefault(_memory(tensor), []).append((name, tensor.detach()))

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        for tensor in tree_leaves((args, kwargs)):
            if isinstance(tensor, Tensor) and tensor.layout == torch.strided:
                for name, own in self._parameters.get(_memory(tensor), ()):
                    self._note(tensor, name, own)
        return func(*args, **(kwargs or {}))

    def _note(self, tensor: Tensor, name: str, own: Tensor) -> None:
        first = tensor.storage_offset() - own.storage_offset()
        last = first + sum((n - 1) * s for n, s in zip(tensor.shape, tensor.stride(), strict=True))
        if last < 0 or first >= own.numel():
            return
        if first < 0 or last >= own.numel() or not own.is_contiguous():
            raise InputError(
                f"the loss reads {name!r} through a tensor that shares its memory in a way that "
                "cannot be followed; make that tensor inside the forward pass, or clone it"
            )
        self.views.setdefault(id(tensor), View(tensor, name, int(first)))


def _memory(tensor: Tensor) -> int:
    return tensor.untyped_storage()._cdata
