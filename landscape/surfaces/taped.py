"""A surface as tapes, which give its values with nothing compiled."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.runtime.settings import Floats
from landscape.surfaces.surface import Surface, to_second_order
from landscape.tapes.tape import Tape
from landscape.tapes.tracing import trace


@dataclass(frozen=True)
class SurfaceTapes:
    """Each takes the two coordinates, and then the settings in this order."""

    settings: tuple[str, ...]
    loss: Tape
    """The loss, and then the values that are zero on a kink, a pole or an edge."""
    gradient: Tape
    """The loss, and then the gradient."""
    hessian: Tape


_traced: WeakKeyDictionary[Callable[..., Array], SurfaceTapes] = WeakKeyDictionary()


def tapes_of(surface: Surface) -> SurfaceTapes:
    """Raises NoTapeError if the loss uses something that a tape cannot hold."""
    names = tuple(surface.settings)

    def outputs(inputs: Array) -> list[Array]:
        point, settings = inputs[:2], dict(zip(names, inputs[2:], strict=True))
        loss, gradient, hessian = to_second_order(partial(surface.fn, **settings), point)
        seams = surface.seams(point, settings) if surface.seams else jnp.zeros(0)
        return [jnp.append(loss, seams), jnp.append(loss, gradient), hessian]

    if surface.fn not in _traced:
        _traced[surface.fn] = SurfaceTapes(names, *trace(outputs, 2 + len(names)))
    return _traced[surface.fn]


def is_smooth_at(surface: Surface, points: Floats) -> np.ndarray:
    """For points of shape (n, 2): whether the loss and its slope are defined, off any seam."""
    tapes = tapes_of(surface)
    inputs = *points.T, *(surface.settings[name] for name in tapes.settings)
    smooth = np.isfinite(tapes.gradient(*inputs)).all(axis=0) & tapes.loss(*inputs)[1:].all(axis=0)
    return np.asarray(smooth)
