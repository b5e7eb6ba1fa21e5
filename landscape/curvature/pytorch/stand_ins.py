"""Puts other tensors in the place of a module's parameters and buffers for a while.

`torch.func.functional_call` lasts for one forward pass only, and leaves its tensors behind in a
layer that is registered under two names.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from torch import Tensor, nn


class Slots:
    """Every place where a module holds a tensor. Tied places share the first one's name."""

    def __init__(self, module: nn.Module) -> None:
        self.tensors: dict[str, Tensor] = dict(module.named_parameters())
        self.tensors.update(module.named_buffers())
        names = {id(tensor): name for name, tensor in self.tensors.items()}
        self._places: list[tuple[Any, str, str]] = [
            (holder, key, names[id(tensor)])
            for layer in module.modules()
            for holder in (layer._parameters, layer._buffers)
            for key, tensor in holder.items()
            if tensor is not None
        ]

    @contextmanager
    def holding(self, tensors: Mapping[str, Tensor]) -> Iterator[None]:
        with ExitStack() as stack:
            for holder, key, name in self._places:
                stack.callback(holder.__setitem__, key, holder[key])
                holder[key] = tensors[name]
            yield
