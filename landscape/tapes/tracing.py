"""Flattens what JAX traces into tapes. Each array becomes an array of its values' numbers."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import jax
import numpy as np
from jax import Array
from jax.extend.core import Literal
from numpy.typing import NDArray

from landscape.tapes.tape import OPERATIONS, NoTapeError, Recorder, Tape

Numbers = NDArray[np.int_]


def trace(fn: Callable[[Array], Sequence[Array]], inputs: int) -> list[Tape]:
    """Records a tape for each array that `fn` makes from a vector of inputs, without compiling."""
    # Without their own jit, the functions of jax.numpy are traced in two thirds of the time.
    with jax.enable_x64(True), jax.disable_jit():
        traced = jax.make_jaxpr(fn)(np.zeros(inputs))
    recorder = Recorder(inputs)
    results = _flatten(recorder, traced, [np.arange(inputs)])
    return [recorder.tape(result.ravel().tolist()) for result in results]


def _flatten(recorder: Recorder, traced: Any, arguments: Sequence[Numbers]) -> list[Numbers]:
    jaxpr, constant = getattr(traced, "jaxpr", traced), partial(_each, recorder.constant)
    given = [*map(constant, getattr(traced, "consts", ())), *arguments]
    numbers = dict(zip([*jaxpr.constvars, *jaxpr.invars], given, strict=True))

    def read(variable: Any) -> Numbers:
        return constant(variable.val) if isinstance(variable, Literal) else numbers[variable]

    # A call whose results are all unused may be left in, with none.
    for equation in (one for one in jaxpr.eqns if one.outvars):
        if any(out.aval.dtype.name not in _KINDS for out in equation.outvars):
            raise NoTapeError("it computes in another precision than float64")
        results = _results(recorder, equation, [*map(read, equation.invars)])
        numbers.update(zip(equation.outvars, map(np.asarray, results), strict=True))
    return [*map(read, jaxpr.outvars)]


def _results(recorder: Recorder, equation: Any, operands: list[Numbers]) -> Sequence[Numbers]:
    name, options, out = equation.primitive.name, equation.params, equation.outvars[0].aval
    if name in _CALLS:
        return _flatten(recorder, options[_CALLS[name]], operands)
    if name in _REARRANGEMENTS:
        moved = _REARRANGEMENTS[name](*operands, **options)
        return moved if equation.primitive.multiple_results else [moved]
    whole = out.dtype.kind != "f"
    if name == "convert_element_type" and not (whole and equation.invars[0].aval.dtype.kind == "f"):
        return operands
    if name == "iota":
        return [_each(recorder.constant, np.indices(out.shape)[options["dimension"]])]
    if name == "dynamic_slice" and all(int(at) in recorder.known for at in operands[1:]):
        starts = [int(recorder.known[int(at)]) for at in operands[1:]]
        starts = np.clip(starts, 0, np.subtract(operands[0].shape, out.shape)).tolist()
        return [_slice(operands[0], starts, np.add(starts, out.shape), None)]
    if name in _REDUCTIONS:
        return [_reduced(recorder, _REDUCTIONS[name], operands[0], options["axes"])]
    if name == "dot_general":
        return [_dot(recorder, operands[0], operands[1], options["dimension_numbers"])]
    if spelled := _SPELLED.get(name) or (out.dtype == bool and _LOGIC.get(name)):
        return [_each(partial(spelled, recorder, **options), *operands)]
    if name in OPERATIONS and not (whole and name == "div"):
        return [_each(partial(recorder.apply, name), *operands)]
    raise NoTapeError(f"it uses {name}")


def _each(fn: Callable[..., int], *arrays: Any) -> Numbers:
    together = np.broadcast(*arrays)
    return np.array([fn(*(x.item() for x in row)) for row in together], int).reshape(together.shape)


def _reduced(recorder: Recorder, name: str, array: Numbers, axes: Sequence[int]) -> Numbers:
    last = np.moveaxis(array, axes, range(array.ndim - len(axes), array.ndim))
    rows = last.reshape(*last.shape[: array.ndim - len(axes)], -1)
    if not rows.shape[-1]:
        raise NoTapeError("it reduces an empty array")
    return reduce(partial(_each, partial(recorder.apply, name)), np.moveaxis(rows, -1, 0))


def _dot(recorder: Recorder, a: Numbers, b: Numbers, dimensions: Any) -> Numbers:
    (summed_a, summed_b), (batch_a, batch_b) = dimensions

    def ordered(array: Numbers, batch: Sequence[int], summed: Sequence[int]) -> Numbers:
        free = [axis for axis in range(array.ndim) if axis not in (*batch, *summed)]
        return array.transpose(*batch, *free, *summed)

    a, b = ordered(a, batch_a, summed_a), ordered(b, batch_b, summed_b)
    lead, middle = len(batch_a), a.ndim - len(summed_a)
    end = middle + b.ndim - lead - len(summed_b)
    a, b = np.expand_dims(a, [*range(middle, end)]), np.expand_dims(b, [*range(lead, middle)])
    return _reduced(
        recorder, "add", _each(partial(recorder.apply, "mul"), a, b), range(end, a.ndim)
    )


def _integer_power(recorder: Recorder, x: int, y: int) -> int:
    """Records xʸ by repeated squaring, as XLA computes it."""
    result, left = recorder.constant(1), abs(y)
    while left:
        result = recorder.apply("mul", result, x) if left % 2 else result
        x, left = recorder.apply("mul", x, x), left // 2
    return recorder.apply("div", recorder.constant(1), result) if y < 0 else result


def _select(recorder: Recorder, which: int, *cases: int) -> int:
    if len(cases) != 2:
        raise NoTapeError("it selects among more than two cases")
    return recorder.apply("select", which, *cases)


def _broadcast(x: Numbers, shape: Any, broadcast_dimensions: Any, **_: Any) -> Numbers:
    added = [axis for axis in range(len(shape)) if axis not in broadcast_dimensions]
    return np.broadcast_to(np.expand_dims(x, added), shape)


def _slice(x: Numbers, start_indices: Any, limit_indices: Any, strides: Any) -> Numbers:
    return x[tuple(map(slice, start_indices, limit_indices, strides or [1] * x.ndim))]


def _pad(x: Numbers, value: Numbers, padding_config: Any) -> Numbers:
    if any(low < 0 or high < 0 or between for low, high, between in padding_config):
        raise NoTapeError("it pads between values")
    return np.pad(x, [(low, high) for low, high, _ in padding_config], constant_values=value)


_KINDS = ("float64", "bool", "int32", "int64")
_CALLS = {
    **dict.fromkeys(("jit", "pjit", "checkpoint"), "jaxpr"),
    **dict.fromkeys(("custom_jvp_call", "custom_vjp_call", "closed_call"), "call_jaxpr"),
}
_REDUCTIONS = {"reduce_sum": "add", "reduce_prod": "mul", "reduce_max": "max", "reduce_min": "min"}
_REARRANGEMENTS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("copy", "stop_gradient"), lambda x: x),
    "broadcast_in_dim": _broadcast,
    "slice": _slice,
    "pad": _pad,
    "reshape": lambda x, new_sizes, dimensions, **_: x.transpose(
        dimensions or range(x.ndim)
    ).reshape(new_sizes),
    "squeeze": lambda x, dimensions: x.squeeze(dimensions),
    "transpose": lambda x, permutation: x.transpose(permutation),
    "rev": lambda x, dimensions: np.flip(x, dimensions),
    "concatenate": lambda *parts, dimension: np.concatenate(parts, dimension),
    "stack": lambda *parts, axis: np.stack(parts, axis),
    "unstack": lambda x, axis: list(np.moveaxis(x, axis, 0)),
    "split": lambda x, sizes, axis: np.split(x, np.cumsum(sizes)[:-1], axis),
}
_SPELLED: dict[str, Callable[..., int]] = {
    "integer_pow": _integer_power,
    "select_n": _select,
    "add_any": lambda r, a, b: r.apply("add", a, b),
    "square": lambda r, x: r.apply("mul", x, x),
    "rsqrt": lambda r, x, **_: r.apply("div", r.constant(1), r.apply("sqrt", x)),
    "one_minus_square": lambda r, x: r.apply(
        "mul", r.apply("add", r.constant(1), x), r.apply("sub", r.constant(1), x)
    ),
    "gt": lambda r, a, b: r.apply("lt", b, a),
    "ge": lambda r, a, b: r.apply("le", b, a),
    "ne": lambda r, a, b: r.apply("sub", r.constant(1), r.apply("eq", a, b)),
    "clamp": lambda r, low, x, high: r.apply("min", r.apply("max", x, low), high),
}
"""Primitives that are written with other operations."""
_LOGIC: dict[str, Callable[..., int]] = {
    "and": lambda r, a, b: r.apply("min", a, b),
    "or": lambda r, a, b: r.apply("max", a, b),
    "not": lambda r, x: r.apply("sub", r.constant(1), x),
}
"""For truth values alone. On integers these work bit by bit."""
