"""One bounded store in each process, for results that are costly to compute."""

import contextlib
import ctypes
import platform
from collections.abc import Callable, Hashable
from functools import partial
from threading import Condition
from typing import Any, TypeVar, cast

import numpy as np
from cachetools import LRUCache, cached
from cachetools.keys import hashkey

Function = TypeVar("Function", bound=Callable[..., Any])

MOST_BYTES = 150_000_000
OVERHEAD = 200_000


def _bytes(value: Any, depth: int = 3) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, str | bytes):
        return len(value)
    fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    parts = value if isinstance(value, tuple | list) else fields.values()
    return sum(_bytes(part, depth - 1) for part in list(parts)) if depth else 0


_store: LRUCache[Any, Any] = LRUCache(MOST_BYTES, lambda value: OVERHEAD + _bytes(value))
_turn = Condition()


def release_memory() -> None:
    """Returns freed memory to the system. glibc would keep each thread's high-water mark."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def remembered(function: Function) -> Function:
    """Keeps results by their arguments. A second caller waits for the first one's result."""
    return cast(Function, cached(_store, partial(hashkey, function), condition=_turn)(function))


def keep(key: Hashable, value: object) -> None:
    """Stores a value in the cache, unless it is larger than the whole cache."""
    with _turn, contextlib.suppress(ValueError):
        _store[key] = value


def recall(key: Hashable) -> Any:
    with _turn:
        return _store.get(key)
