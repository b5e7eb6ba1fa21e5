"""A tape: scalar operations on numbered values. player/tapes/tape.js runs one."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from landscape.runtime.arrays import Floats

_IN_NUMPY: dict[str, Any] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "select": lambda which, if_false, if_true: np.where(which, if_true, if_false),
    "max": np.maximum,
    "min": np.minimum,
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
    "is_finite": np.isfinite,
    "eq": np.equal,
    "lt": np.less,
    "le": np.less_equal,
} | {
    name: getattr(np, name)
    for name in (
        *("pow", "abs", "sign", "floor", "sqrt", "cbrt", "exp", "expm1", "log", "log1p"),
        *("sin", "cos", "tan", "asin", "acos", "atan", "atan2"),
        *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    )
}
OPERATIONS = tuple(_IN_NUMPY)
"""An operation's code is its place here. True and false are 1 and 0."""
MOST_VALUES = 30_000

_NEUTRAL = {"add": 0, "mul": 1}


def arity(code: int) -> int:
    return 3 if OPERATIONS[code] == "select" else getattr(_IN_NUMPY[OPERATIONS[code]], "nin", 1)


class NoTapeError(Exception):
    """The function uses something that a tape cannot hold."""


@dataclass(frozen=True, eq=False)
class Tape:
    """A list of arithmetic operations on numbered values.

    The inputs are numbered first, then the constants, then each operation's result.
    """

    inputs: int
    constants: Floats
    operations: NDArray[np.int16]
    """A row for each: its code, and three operands, of which the unused are 0."""
    outputs: NDArray[np.int16]

    @np.errstate(all="ignore")
    def __call__(self, *inputs: ArrayLike) -> Floats:
        """Runs it on arrays. The result has a row for each output."""
        values = [*np.broadcast_arrays(*inputs), *self.constants]
        for code, *operands in self.operations.tolist():
            fn = _IN_NUMPY[OPERATIONS[code]]
            values.append(np.asarray(fn(*(values[i] for i in operands[: arity(code)])), float))
        return np.array([np.broadcast_to(values[i], values[0].shape) for i in self.outputs])


class Recorder:
    """Numbers values as they are made. Equal operations share one, and constants are folded."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.known: dict[int, float] = {}
        self._made: dict[int, tuple[str, tuple[int, ...]]] = {}
        self._numbers: dict[object, int] = {}

    def constant(self, value: float) -> int:
        # As text, −0 differs from 0 and NaN equals itself.
        number = self._number(repr(float(value)))
        self.known[number] = float(value)
        return number

    def apply(self, name: str, *operands: int) -> int:
        values = [self.known.get(operand) for operand in operands]
        if None not in values:
            with np.errstate(all="ignore"):
                return self.constant(_IN_NUMPY[name](*values))
        if name in _NEUTRAL and _NEUTRAL[name] in values:
            return operands[1 - values.index(_NEUTRAL[name])]
        number = self._number((name, operands))
        self._made[number] = name, operands
        return number

    def replay(self, tape: Tape, *inputs: int) -> list[int]:
        """Records another tape's operations on these values, and gives its outputs."""
        values = [*inputs, *map(self.constant, tape.constants.tolist())]
        for code, *operands in tape.operations.tolist():
            given = (values[i] for i in operands[: arity(code)])
            values.append(self.apply(OPERATIONS[code], *given))
        return [values[i] for i in tape.outputs.tolist()]

    def _number(self, key: object) -> int:
        if len(self._numbers) > MOST_VALUES:
            raise NoTapeError(f"it takes more than {MOST_VALUES:,} operations")
        return self._numbers.setdefault(key, self.inputs + len(self._numbers))

    def tape(self, outputs: Iterable[int]) -> Tape:
        """Returns a tape with only the operations and constants that these outputs need."""
        needed = set(wanted := list(outputs))
        for number, (_, operands) in reversed(self._made.items()):
            needed.update(operands if number in needed else ())
        constants, made = ([n for n in part if n in needed] for part in (self.known, self._made))
        place = {n: i for i, n in enumerate([*range(self.inputs), *constants, *made])}
        rows = np.zeros((len(made), 4), np.int16)
        for row, (name, operands) in zip(rows, map(self._made.__getitem__, made), strict=True):
            row[: 1 + len(operands)] = OPERATIONS.index(name), *map(place.__getitem__, operands)
        values = np.array([self.known[n] for n in constants], float)
        return Tape(self.inputs, values, rows, np.array([place[n] for n in wanted], np.int16))
