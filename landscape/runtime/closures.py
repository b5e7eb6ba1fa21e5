"""Lets a user's function, which closes over NumPy arrays, be traced in a second precision.

JAX 0.10 converts such an array once, and reuses the result in either precision for as long as any
trace holds it. A float32 jit of the user's would break our float64 trace, and ours would break
theirs. So the function is traced once between two clearings of JAX's caches, and that trace is
given copies of its own.
"""

from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np
from jax import Array
from jax.extend.core import ClosedJaxpr, jaxpr_as_fun


def detached(fn: Callable[..., Array], *args: Any, **named: Any) -> Callable[..., Array]:
    """Returns `fn` with its own copies of any arrays that it closes over.

    `fn` must return one array. The result is for arguments like these, in the present precision.
    """

    def trace() -> ClosedJaxpr:
        return jax.make_jaxpr(lambda args, named: fn(*args, **named))(args, named)

    if not any(_arrays(trace())):
        return fn
    jax.clear_caches()
    traced = trace()
    jax.clear_caches()
    for constants, i in _arrays(traced):
        constants[i] = constants[i].copy()
    return lambda *args, **named: jaxpr_as_fun(traced)(*jax.tree.leaves((args, named)))[0]


def _arrays(traced: ClosedJaxpr) -> Iterator[tuple[list[Any], int]]:
    yield from (
        (traced.consts, i) for i, c in enumerate(traced.consts) if isinstance(c, np.ndarray)
    )
    for inner in jax.tree.leaves([equation.params for equation in traced.eqns]):
        if isinstance(inner, ClosedJaxpr):
            yield from _arrays(inner)
