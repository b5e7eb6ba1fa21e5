"""Changes how single PyTorch operations run, wherever the user's code calls them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from landscape.curvature.objective import Precision

_NARROW = torch.float32, torch.float16, torch.bfloat16


class OperationMode(TorchDispatchMode):
    """A context in which `run` takes the place of each of PyTorch's lowest operations.

    A `TorchFunctionMode` would change results: under one, `l1_loss` drops its `weight`.
    """

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    def run(self, operation: Any, *args: Any, **options: Any) -> Any:
        raise NotImplementedError

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        return self.run(func, *args, **(kwargs or {}))

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Returns False, since the default would import the compiler, which takes seconds."""
        return False


@contextmanager
def computing_in(precision: Precision) -> Iterator[None]:
    """Keeps to float64, if asked, even where the code calls `float()` or has float32 constants."""
    if precision == "float32":
        yield
        return
    default = torch.get_default_dtype()
    try:
        torch.set_default_dtype(torch.float64)
        with _Widened():
            yield
    finally:
        torch.set_default_dtype(default)


class _Widened(OperationMode):
    def run(self, operation: Any, *args: Any, **options: Any) -> Any:
        if not _returns_its_input(operation):
            args, options = _widened(args), {name: _widened(x) for name, x in options.items()}
        return operation(*args, **options)


@cache
def _returns_its_input(operation: Any) -> bool:
    """Tells whether it is a view or works in place, and so cannot be given a wider copy."""
    return operation.is_view or operation._schema.is_mutable


def _widened(value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.double() if value.dtype in _NARROW else value
    if type(value) in (list, tuple):
        return [_widened(item) for item in value]
    return torch.float64 if isinstance(value, torch.dtype) and value in _NARROW else value


class WithoutNoise(OperationMode):
    """Makes every random number a constant, so that a row has the same loss in any batch."""

    def run(self, operation: Any, *args: Any, **options: Any) -> Any:
        result = operation(*args, **options)
        if torch.Tag.nondeterministic_seeded in operation.tags and isinstance(result, Tensor):
            result.fill_(0.75 if result.is_floating_point() else 0)
        return result
