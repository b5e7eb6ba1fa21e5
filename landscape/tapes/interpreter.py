"""Runs any tape inside compiled code, so that a new tape compiles nothing."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.custom_batching import custom_vmap

from landscape.runtime.device import as_one_kernel
from landscape.tapes.tape import OPERATIONS, Tape, arity

SIZES = (1024, 96), (8192, 512), (65536, 8192)
"""The rows and registers that a program is padded to. Each size is compiled once."""
LOAD = len(OPERATIONS)
"""The code of the operation that fetches an input or a constant."""

_SPELLED: dict[str, Callable[..., Array]] = {
    "select": lambda which, if_false, if_true: jnp.where(which != 0, if_true, if_false),
}


class Program(NamedTuple):
    """A tape whose values share a few registers, which stay in the processor's cache."""

    rows: Any
    """A code, three operands and the result's register. The point is in registers 0 and 1."""
    count: Any
    numbers: Any
    """The tape's other inputs, and then its constants."""
    outputs: Any
    registers: Any
    """Zeros, one for each."""


def program(tape: Tape) -> Program:
    """Makes a program from a tape whose first two inputs are a point. The rest are 0 until set."""
    given, operations = tape.inputs + len(tape.constants), tape.operations.tolist()
    reads = [row[1 : 1 + arity(row[0])] for row in operations]
    last_read = {value: i for i, operands in enumerate(reads) for value in operands}
    last_read |= dict.fromkeys(tape.outputs.tolist(), len(reads))
    held, free, rows = {0: 0, 1: 1}, list[int](), list[list[int]]()

    def new_register(value: int) -> int:
        held[value] = free.pop() if free else len(held)
        return held[value]

    def register(value: int) -> int:
        if value not in held:
            rows.append([LOAD, value - 2, 0, 0, new_register(value)])
        return held[value]

    for i, ((code, *_), operands) in enumerate(zip(operations, reads, strict=True)):
        places = [*map(register, operands), 0, 0][:3]
        free += [held.pop(value) for value in set(operands) if last_read[value] == i]
        rows.append([code, *places, new_register(given + i)])
    outputs = np.array([*map(register, tape.outputs.tolist())], np.int32)
    needed = max(len(rows), given), len(held) + len(free)
    length, width = next((size for size in SIZES if np.all(np.less_equal(needed, size))), needed)
    padded, numbers = np.zeros((length, 5), np.int32), np.zeros(length)
    padded[: len(rows)] = np.reshape(rows, (-1, 5))
    numbers[tape.inputs - 2 : given - 2] = tape.constants
    return Program(padded, np.int32(len(rows)), numbers, outputs, np.zeros(width))


def _operation(name: str) -> Callable[..., Array]:
    fn, count = _SPELLED.get(name) or getattr(jax.lax, name), arity(OPERATIONS.index(name))
    return lambda _, *operands: fn(*operands[:count]).astype(float)


def _loop(code: Program, point: Array) -> Array:
    def load(index: Array, like: Array, *_: Array) -> Array:
        return jnp.full_like(like, code.numbers[index])

    branches = [*map(_operation, OPERATIONS), load]
    read = partial(jax.lax.dynamic_index_in_dim, keepdims=False, allow_negative_indices=False)

    def advance(i: Array, values: Array) -> Array:
        which, *operands, result = read(code.rows, i)
        value = jax.lax.switch(which, branches, operands[0], *(read(values, at) for at in operands))
        return jax.lax.dynamic_update_index_in_dim(
            values, value, result, 0, allow_negative_indices=False
        )

    shape = len(code.registers), *point.shape[1:]
    values = jax.lax.broadcast_in_dim(code.registers, shape, (0,)).at[:2].set(point)
    values = jax.lax.fori_loop(0, code.count, advance, values)
    return jnp.stack([read(values, at) for at in code.outputs])


@custom_vmap
def interpret(code: Program, point: Array) -> Array:
    """Returns the outputs at a point, or at points along further axes."""
    return _whole(code, point)


_whole = jax.jit(as_one_kernel(_loop))


@interpret.def_vmap
def _with_the_batch_last(_: int, __: Any, code: Program, points: Array) -> tuple[Array, bool]:
    """Interprets a batch of points with the batch axis last, so each register is contiguous."""
    return jnp.moveaxis(interpret(code, jnp.moveaxis(points, 0, -1)), -1, 0), True


def as_loss(slope: Program, curve: Program) -> Callable[[Array], Array]:
    """Makes a loss that JAX can differentiate twice, from programs for (L, g) and for (L, g, H)."""

    @jax.custom_jvp
    def first(slope: Program, curve: Program, point: Array) -> Array:
        return interpret(slope, point)

    @first.defjvp
    def _(primals: Any, tangents: Any) -> tuple[Array, Array]:
        (_, curve, point), move = primals, tangents[2]
        found = interpret(curve, point)
        return found[:3], _times(found[1:].reshape(3, 2), move)

    @jax.custom_jvp
    def loss(slope: Program, curve: Program, point: Array) -> Array:
        return first(slope, curve, point)[0]

    @loss.defjvp
    def _(primals: Any, tangents: Any) -> tuple[Array, Array]:
        found = first(*primals)
        return found[0], _times(found[1:], tangents[2])

    return partial(loss, slope, curve)


def _times(rows: Array, move: Array) -> Array:
    return rows[..., 0] * move[0] + rows[..., 1] * move[1]
