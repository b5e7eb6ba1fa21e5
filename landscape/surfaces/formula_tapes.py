"""A formula's tapes, in milliseconds.

JAX takes a fifth of a second to trace a formula's Hessian. So it differentiates each operation
alone, once, and the chain rule joins those pieces here.
"""

from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import product
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from landscape.expressions.parse import Formula
from landscape.expressions.tree import CONSTANTS, Node, Tree, evaluate, is_built_in, seams
from landscape.surfaces.taped import SurfaceTapes
from landscape.tapes.tape import Recorder, Tape
from landscape.tapes.tracing import trace

Number = int | None
"""That of a value on the tape; or None for a derivative that is 0 everywhere."""
PAIRS = (0, 0), (0, 1), (1, 1)


class Expansion(NamedTuple):
    value: int
    gradient: tuple[Number, ...] = (None, None)
    hessian: tuple[Number, ...] = (None, None, None)
    """In the order of `PAIRS`."""


@lru_cache(512)
def _derivatives(node: Node, varying: tuple[bool, ...]) -> Tape:
    """Returns a tape that computes a node's value and derivatives from its operands "0" and "1".

    The value comes first, then the first and the second derivatives by the operands that vary.
    """
    moving = [i for i, varies in enumerate(varying) if varies]

    def by(fn: Callable[..., Array], i: int) -> Callable[..., Array]:
        return jax.grad(fn, argnums=i)

    def value(*operands: Array) -> Array:
        return evaluate(node, {str(i): operand for i, operand in enumerate(operands)})

    second = [by(by(value, i), k) for i, k in product(moving, moving)]
    every = [value, *(by(value, i) for i in moving), *second]
    return trace(lambda inputs: [jnp.stack([fn(*inputs) for fn in every])], len(varying))[0]


class _Expander:
    def __init__(self, read: Formula) -> None:
        self.tape = Recorder(2 + len(read.sliders))
        one = self.tape.constant(1)
        self.known: dict[Tree, Expansion] = {
            **{name: Expansion(self.tape.constant(value)) for name, value in CONSTANTS.items()},
            **{name: Expansion(2 + i) for i, name in enumerate(read.sliders)},
            read.coordinates[0]: Expansion(0, (one, None)),
            read.coordinates[1]: Expansion(1, (None, one)),
        }

    def expand(self, tree: Tree) -> Expansion:
        if isinstance(tree, float):
            return Expansion(self.tape.constant(tree))
        if tree not in self.known:
            assert isinstance(tree, Node)
            self.known[tree] = self._chain(tree)
        return self.known[tree]

    def _chain(self, node: Node) -> Expansion:
        parts: list[Expansion] = []
        names: list[Tree] = []
        for place, operand in enumerate(node.operands):
            own = is_built_in(node, place)
            names.append(operand if own else str(len(parts)))
            parts += [] if own else [self.expand(operand)]
        varying = tuple(part.gradient != (None, None) for part in parts)
        local = _derivatives(Node(node.operation, tuple(names)), varying)
        value, *rest = self.tape.replay(local, *(part.value for part in parts))
        moving = [part for part, varies in zip(parts, varying, strict=True) if varies]
        # A constant 0, such as a sum's second derivative, must not meet an infinite factor.
        numbers = [None if self.tape.known.get(number) == 0 else number for number in rest]
        first = [*zip(numbers, moving, strict=False)]
        second = [*zip(numbers[len(moving) :], product(moving, moving), strict=True)]
        gradient = [self._sum([(d, part.gradient[i]) for d, part in first]) for i in (0, 1)]
        hessian = [
            self._sum(
                [(d, part.hessian[entry]) for d, part in first]
                + [(d, a.gradient[i], b.gradient[k]) for d, (a, b) in second]
            )
            for entry, (i, k) in enumerate(PAIRS)
        ]
        return Expansion(value, tuple(gradient), tuple(hessian))

    def _sum(self, terms: list[tuple[Number, ...]]) -> Number:
        """Adds up the terms, each of which is the product of its factors. None stands for zero."""

        def join(name: str, numbers: list[int]) -> int:
            return reduce(lambda a, b: self.tape.apply(name, a, b), numbers)

        whole = [[n for n in term if n is not None] for term in terms if None not in term]
        return join("add", [join("mul", term) for term in whole]) if whole else None


def formula_tapes(read: Formula) -> SurfaceTapes:
    expander = _Expander(read)
    loss, gradient, (xx, xy, yy) = expander.expand(read.tree)
    guards = [expander.expand(guard).value for guard in seams(read.tree)]
    zero = expander.tape.constant(0)

    def tape(*numbers: Number) -> Tape:
        return expander.tape.tape(zero if number is None else number for number in numbers)

    return SurfaceTapes(
        tuple(read.sliders),
        tape(loss, *guards),
        tape(loss, *gradient),
        tape(xx, xy, xy, yy),
        tape(loss, *gradient, xx, xy, xy, yy),
    )
