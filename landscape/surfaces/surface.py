"""A loss of two parameters, seen through a window."""

import copy
import math
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

import jax
import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import numbers, pair
from landscape.runtime.closures import detached
from landscape.runtime.device import options_for, placed
from landscape.runtime.settings import Setting
from landscape.text import numbers as words
from landscape.text.errors import InputError

Loss = Callable[[Array], Array]
T = TypeVar("T")

BATCH = 1024
BRIEF = 0.002
"""Seconds. A kernel is slow until it has run within this time, as none does that must compile."""


class Derivatives(NamedTuple):
    loss: Floats
    gradient: Floats
    hessian: Floats


class Surface:
    """Any JAX function of a 2-vector, with the window in which it is drawn and searched.

    `settings` are passed to `fn` as keywords and traced, so other values need no compilation.
    """

    fn: Callable[..., Array]
    settings: dict[str, float]
    sequential = False
    """All its work is a sequence of tiny steps."""

    def __init__(
        self,
        fn: Callable[..., Array],
        x: Sequence[float] = (-2, 2),
        y: Sequence[float] = (-2, 2),
        *,
        settings: Mapping[str, float] | None = None,
    ) -> None:
        self._begin(fn, x, y, settings or {})
        _check_scalar(partial(fn, **self.settings))
        with jax.enable_x64(True):
            self.fn = detached(fn, np.zeros(2), **self.settings)

    def _begin(
        self,
        fn: Callable[..., Array],
        x: Sequence[float],
        y: Sequence[float],
        settings: Mapping[str, float],
    ) -> None:
        progress.checkpoint()
        self._frame(x, y)
        self.fn = fn
        self.settings = {name: float(value) for name, value in settings.items()}
        # Held here, not in a module-level jit, so that compiled code is freed with the surface.
        self._kernels: dict[tuple[Any, ...], Callable[..., Any]] = {}
        self._quickest: dict[tuple[Any, ...], float] = {}
        self._results: dict[Hashable, Any] = {}
        self.latex, self.axes = "", ("x", "y")
        self.sliders: Mapping[str, Setting] = {}
        self.elementwise = False
        """It is known to hold plain arithmetic alone, with no call to a library or a tape."""
        self.seams: Callable[..., Floats] | None = None
        """Of points and the settings: values that are zero on a kink, a pole or an edge."""
        self.own_scales: Callable[..., Floats] | None = None
        """Of the settings: `scales`, where the window is no guide to them."""
        self.known_lowest: Callable[..., tuple[Floats, float]] | None = None
        """Of the settings: the lowest place and its loss, where a closed form gives them."""

    def loss(self, point: ArrayLike) -> float:
        return float(self._at(point).loss)

    def gradient(self, point: ArrayLike) -> Floats:
        return self._at(point).gradient

    def hessian(self, point: ArrayLike) -> Floats:
        return self._at(point).hessian

    def _at(self, point: ArrayLike) -> Derivatives:
        return self.derivatives(pair("a point", point))

    # The rest serves the package itself and is not part of the public interface.

    def _frame(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.x, self.y = interval("x", x), interval("y", y)
        self.corner: Floats = np.array([self.x[0], self.y[0]])
        self.size: Floats = np.array([self.x[1], self.y[1]]) - self.corner

    def beyond(self, points: Floats) -> Floats:
        """Returns how many windows outside this one each point lies, which is negative inside."""
        return np.abs((points - self.corner) / self.size - 0.5).max(axis=-1) - 0.5

    def distance(self, a: Floats, b: Floats) -> Floats:
        """Measures distance with the window as the unit square, so that scale does not matter."""
        return length((a - b) / self.size)

    @property
    def scales(self) -> Floats:
        """Returns a length for each coordinate, which is written to at least a thousandth of it."""
        return self.own_scales(**self.settings) if self.own_scales else self.size

    def describe(self, point: Floats) -> str:
        return f"({', '.join(map(words.rounded, point, self.scales))})"

    def with_settings(
        self,
        settings: Mapping[str, float],
        x: Sequence[float] | None = None,
        y: Sequence[float] | None = None,
    ) -> Self:
        """Returns a copy with other settings or another window, which shares the compiled code."""
        other = copy.copy(self)
        other._frame(self.x if x is None else x, self.y if y is None else y)
        other.settings, other._results = dict(settings), {}
        return other

    def run(
        self, kernel: Callable[..., T], *args: Any, small: bool = False, **static: Hashable
    ) -> T:
        """Calls `kernel(loss, *args, **static)`, compiled once, in float64, for NumPy results.

        `small` work is a sequence of tiny steps, which a GPU may not be the best place for.
        """
        key, (loss_of, values) = (kernel, *static.items()), self._loss_and_values()
        if key not in self._kernels:
            jitted = jax.jit(
                lambda values, *args: kernel(loss_of(values), *args, **static),
                compiler_options=options_for(kernel),
            )
            self._kernels.setdefault(key, jitted)
        form = key, small, *(getattr(arg, "shape", type(arg)) for arg in args)
        if (quickest := self._quickest.get(form, math.inf)) > BRIEF:
            progress.checkpoint()
        began = time.perf_counter()
        with jax.enable_x64(True), placed(small or self.sequential):
            result = jax.tree.map(np.asarray, self._kernels[key](values, *args))
        self._quickest[form] = min(quickest, time.perf_counter() - began)
        return result

    def _loss_and_values(self) -> tuple[Callable[[Any], Loss], Any]:
        """Returns a function that makes the loss inside a kernel, and the values that it takes."""
        fn = self.fn
        return lambda settings: partial(fn, **settings), self.settings

    def for_heavy_work(self) -> "Surface":
        """Returns the fastest form of this surface, for work that is worth seconds of compiling."""
        return self

    def has_compiled(self, kernel: Callable[..., Any]) -> bool:
        return any(key[0] is kernel for key in list(self._kernels))

    def run_batches(
        self, kernel: Callable[..., Any], points: Floats, *args: Any, batch: int
    ) -> Floats:
        """Calls `run` on any number of points, in batches of one shape so that it compiles once."""
        rows = points.reshape(-1, 2)
        padded = np.empty((max(1, -(-len(rows) // batch)) * batch, 2))
        padded[: len(rows)] = rows
        padded[len(rows) :] = rows[0] if len(rows) else self.corner
        results = np.concatenate(
            [
                self.run(kernel, part, *args, small=len(rows) <= batch)
                for part in padded.reshape(-1, batch, 2)
            ]
        )
        return results[: len(rows)].reshape(*points.shape[:-1], results.shape[-1])

    def remember(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """Returns `compute(self, *arguments)`, which is computed once and then cached."""
        if (key := (compute, *arguments)) not in self._results:
            progress.checkpoint()
            self._results[key] = compute(self, *arguments)
        return self._results[key]

    def derivatives(self, points: Floats) -> Derivatives:
        """Returns the exact loss, gradient and Hessian at points of shape (..., 2)."""
        rows = self.run_batches(_derivatives, points, batch=BATCH)
        return Derivatives(
            rows[..., 0], rows[..., 1:3], rows[..., 3:].reshape(*points.shape[:-1], 2, 2)
        )

    def grid(self, count: int) -> Floats:
        """Returns evenly spaced points of the window, indexed [y, x]."""
        return np.stack(np.meshgrid(np.linspace(*self.x, count), np.linspace(*self.y, count)), -1)


def checked(surface: Surface) -> Surface:
    if not isinstance(surface, Surface):
        raise InputError(f"expected a surface, such as ls.surface('bowl'), not {surface!r:.40}")
    return surface


def length(vectors: Floats) -> Floats:
    """Returns the Euclidean length along the last axis, safe from overflow and underflow."""
    return np.hypot(vectors[..., 0], vectors[..., 1])


def to_second_order(loss: Loss, point: Array) -> tuple[Array, Array, Array]:
    """Returns the loss, gradient and Hessian from one trace of the loss."""

    def slope(at: Array) -> tuple[Array, tuple[Array, Array]]:
        value, gradient = jax.value_and_grad(loss)(at)
        return gradient, (value, gradient)

    hessian, (value, gradient) = jax.jacfwd(slope, has_aux=True)(point)
    return value, gradient, hessian


def _derivatives(loss: Loss, points: Array) -> Array:
    def at(point: Array) -> Array:
        value, gradient, hessian = to_second_order(loss, point)
        return jax.numpy.concatenate([value[None], gradient, hessian.ravel()])

    return jax.vmap(at)(points)


def interval(name: str, ends: Sequence[float]) -> tuple[float, float]:
    low, high = numbers(name, ends, (2,), "two finite numbers, (low, high)").tolist()
    if not low < high:
        raise InputError(f"{name} must run from low to high, not from {low:g} to {high:g}")
    return low, high


def _check_scalar(loss: Loss) -> None:
    try:
        with jax.enable_x64(True):
            result = jax.eval_shape(loss, np.zeros(2))
    except (TypeError, ValueError, IndexError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"the loss must be a JAX function of one 2-vector: {reason}") from error
    if getattr(result, "shape", None) != () or not np.issubdtype(result.dtype, np.floating):
        raise InputError(f"the loss must return one real number, not {result}")
