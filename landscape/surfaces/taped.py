"""A surface as tapes, which give its values with nothing compiled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.optim.base import RULES, Optimizer
from landscape.runtime.arrays import Floats
from landscape.surfaces.surface import Loss, Surface, T, to_second_order
from landscape.tapes.interpreter import Program, as_loss, program
from landscape.tapes.tape import Tape
from landscape.tapes.tracing import trace


@dataclass(frozen=True)
class SurfaceTapes:
    """A surface's tapes. Each takes the two coordinates, and then the settings in this order."""

    settings: tuple[str, ...]
    loss: Tape
    """The loss, and then the values that are zero on a kink, a pole or an edge."""
    gradient: Tape
    """The loss, and then the gradient."""
    hessian: Tape
    together: Tape | None = field(default=None, metadata={"sent": False})
    """The loss, the gradient and the Hessian, where a `TapedSurface` needs them."""


class TapedSurface(Surface):
    """A surface that compiles nothing, as it runs its tapes through code that others share."""

    sequential = True

    def __init__(self, fn: Callable[..., Array], tapes: SurfaceTapes) -> None:
        self._begin(fn, (-2, 2), (-2, 2), dict.fromkeys(tapes.settings, 1.0))
        self.tapes, self._kernels, self._quickest = tapes, _shared_kernels, _shared_times
        if len(tapes.loss.outputs) > 1:
            self.seams = partial(_seams, tapes)

    def _loss_and_values(self) -> tuple[Callable[[Any], Loss], Any]:
        return _interpreted, self.remember(_programs_at_its_settings)

    def run(self, kernel: Callable[..., T], *args: Any, small: bool = False, **static: Any) -> T:
        # The shared code is kept for ever, so a rule that a visitor may have typed stays out of it.
        if any(isinstance(arg, Optimizer) and type(arg) not in RULES.values() for arg in args):
            return self.for_heavy_work().run(kernel, *args, small=small, **static)
        return super().run(kernel, *args, small=small, **static)

    def for_heavy_work(self) -> Surface:
        return _compiled(self.fn, self.tapes.settings).with_settings(self.settings, self.x, self.y)


_shared_kernels: dict[Any, Any] = {}
_shared_times: dict[Any, float] = {}


def _interpreted(programs: Any) -> Loss:
    return as_loss(*programs)


def _programs_at_its_settings(surface: TapedSurface) -> list[Program]:
    values = [surface.settings[name] for name in surface.tapes.settings]
    return [
        one._replace(numbers=np.concatenate([values, one.numbers[len(values) :]]))
        for one in map(_program, (surface.tapes.gradient, surface.tapes.together))
    ]


_program = lru_cache(256)(program)


@lru_cache(6)
def _compiled(fn: Callable[..., Array], names: tuple[str, ...]) -> Surface:
    """Returns a compiled surface for `fn`. Each holds about 20 MB of code, so few are cached."""
    return Surface(fn, settings=dict.fromkeys(names, 1.0))


def _seams(tapes: SurfaceTapes, points: Floats, settings: Mapping[str, float]) -> Floats:
    inputs = *np.moveaxis(points, -1, 0), *(settings[name] for name in tapes.settings)
    return np.moveaxis(tapes.loss(*inputs)[1:], 0, -1)


_traced: WeakKeyDictionary[Callable[..., Array], SurfaceTapes] = WeakKeyDictionary()


def tapes_of(surface: Surface) -> SurfaceTapes:
    """Returns the surface's tapes. Raises NoTapeError if a tape cannot hold its loss."""
    if isinstance(surface, TapedSurface):
        return surface.tapes
    names = tuple(surface.settings)

    def outputs(inputs: Array) -> list[Array]:
        point, settings = inputs[:2], dict(zip(names, inputs[2:], strict=True))
        loss, gradient, hessian = to_second_order(partial(surface.fn, **settings), point)
        return [loss, jnp.append(loss, gradient), hessian]

    if surface.fn not in _traced:
        _traced[surface.fn] = SurfaceTapes(names, *trace(outputs, 2 + len(names)))
    return _traced[surface.fn]


def is_smooth_at(surface: Surface, points: Floats) -> np.ndarray:
    """Tells whether each point of an (n, 2) array is off any seam, with finite loss and slope."""
    tapes = tapes_of(surface)
    inputs = *points.T, *(surface.settings[name] for name in tapes.settings)
    smooth = np.isfinite(tapes.gradient(*inputs)).all(axis=0) & tapes.loss(*inputs)[1:].all(axis=0)
    return np.asarray(smooth)
