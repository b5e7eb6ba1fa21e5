"""Runs JAX functions in float64, and keeps a bounded number of them compiled."""

from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from typing import Any

import jax
import numpy as np

from landscape.runtime.device import options_for


def run(kernel: Callable[..., Any], *traced: Any, x64: bool = True, **static: Hashable) -> Any:
    """Calls `kernel(*traced, **static)`.

    Only a change of shapes or of `static` compiles it again.
    """
    leaves, structure = jax.tree.flatten(traced)
    shapes = tuple(getattr(leaf, "shape", ()) for leaf in leaves)
    with jax.enable_x64(x64):
        return _compiled(kernel, tuple(static.items()), structure, shapes)(*traced)


def fetch(tree: Any) -> Any:
    return jax.tree.map(np.asarray, tree)


def forget() -> None:
    _compiled.cache_clear()


@lru_cache(96)
def _compiled(kernel: Callable[..., Any], static: Any, *_: Hashable) -> Callable[..., Any]:
    # A module-level jit would keep every shape and every user's function for ever.
    return jax.jit(partial(kernel, **dict(static)), compiler_options=options_for(kernel))
