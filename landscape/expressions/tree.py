"""A formula as a tree, and the whitelist of what it may hold."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array


class Node(NamedTuple):
    operation: str
    operands: tuple["Tree", ...]


Tree = Node | float | str
"""A string is a coordinate, a slider or a constant."""


class Operation(NamedTuple):
    fn: Callable[..., Array]
    latex: str
    """With # for each operand."""
    seam: Callable[..., Tree] | None = None
    """From the operands, what is zero where the result has a kink, a pole or an edge."""
    arity: int = 1


def _power(base: Array, exponent: Array) -> Array:
    """Returns aᵇ in a form that stops XLA from turning ln(aᵇ) into b·ln|a|.

    That would have a value where aᵇ has none.
    """
    power = jnp.power(base, exponent)
    return jnp.where(jnp.isnan(power), power + 1, power)


def _named(name: str) -> str:
    return rf"\operatorname{{{name}}}\left(#\right)"


def _operand(operand: Tree) -> Tree:
    return operand


def _difference(a: Tree, b: Tree) -> Tree:
    return Node("-", (a, b))


def _cosine(operand: Tree) -> Tree:
    return Node("cos", (operand,))


FUNCTIONS: dict[str, Operation] = {
    "sin": Operation(jnp.sin, _named("sin")),
    "cos": Operation(jnp.cos, _named("cos")),
    "tan": Operation(jnp.tan, _named("tan"), _cosine),
    "arcsin": Operation(jnp.arcsin, _named("arcsin")),
    "arccos": Operation(jnp.arccos, _named("arccos")),
    "arctan": Operation(jnp.arctan, _named("arctan")),
    "sinh": Operation(jnp.sinh, _named("sinh")),
    "cosh": Operation(jnp.cosh, _named("cosh")),
    "tanh": Operation(jnp.tanh, _named("tanh")),
    "arcsinh": Operation(jnp.arcsinh, _named("arcsinh")),
    "arccosh": Operation(jnp.arccosh, _named("arccosh")),
    "arctanh": Operation(jnp.arctanh, _named("arctanh")),
    "expm1": Operation(jnp.expm1, _named("expm1")),
    "log1p": Operation(jnp.log1p, _named("log1p"), lambda z: Node("+", (1.0, z))),
    "exp": Operation(jnp.exp, r"\exp\left(#\right)"),
    "ln": Operation(jnp.log, _named("ln"), _operand),
    "log2": Operation(jnp.log2, r"\log_2\left(#\right)", _operand),
    "log10": Operation(jnp.log10, r"\log_{10}\left(#\right)", _operand),
    "sqrt": Operation(jnp.sqrt, r"\sqrt{#}", _operand),
    "cbrt": Operation(jnp.cbrt, r"\sqrt[3]{#}", _operand),
    "sign": Operation(jnp.sign, _named("sign"), _operand),
    "abs": Operation(jnp.abs, r"\left|#\right|", _operand),
    "relu": Operation(jax.nn.relu, _named("relu"), _operand),
    "sigmoid": Operation(jax.nn.sigmoid, _named("sigmoid")),
    "softplus": Operation(jax.nn.softplus, _named("softplus")),
    "max": Operation(jnp.maximum, r"\max\left(#, #\right)", _difference, arity=2),
    "min": Operation(jnp.minimum, r"\min\left(#, #\right)", _difference, arity=2),
}


class Shorthand(NamedTuple):
    """A function that is read as other operations."""

    tree: Callable[..., Tree]
    arity: int = 1


def _reciprocal(name: str) -> Shorthand:
    return Shorthand(lambda z: Node("/", (1.0, Node(name, (z,)))))


SHORTHANDS = {
    "square": Shorthand(lambda z: Node("^", (z, 2.0))),
    "pow": Shorthand(lambda z, power: Node("^", (z, power)), arity=2),
    "cot": Shorthand(lambda z: Node("/", (Node("cos", (z,)), Node("sin", (z,))))),
    "sec": _reciprocal("cos"),
    "csc": _reciprocal("sin"),
    "sech": _reciprocal("cosh"),
}
ARITHMETIC: dict[str, Callable[..., Array]] = {
    "+": jnp.add,
    "-": jnp.subtract,
    "*": jnp.multiply,
    "/": jnp.divide,
    "^": _power,
    "negate": jnp.negative,
}
CONSTANTS = {"e": np.e, "π": np.pi}


def walk(tree: Tree) -> Iterator[Tree]:
    yield tree
    if isinstance(tree, Node):
        for operand in tree.operands:
            yield from walk(operand)


def evaluate(tree: Tree, values: Mapping[str, Any]) -> Array:
    if not isinstance(tree, Node):
        return jnp.asarray(
            tree if isinstance(tree, float) else {**CONSTANTS, **values}[tree], float
        )
    if tree.operation == "^":
        base, exponent = tree.operands
        if base == "e":
            return jnp.exp(evaluate(exponent, values))
        # As a whole power, x^2 keeps its derivatives at x = 0 and compiles to a product.
        if (whole := _whole(exponent)) is not None:
            return evaluate(base, values) ** whole
    # A rule brings functions of its own among the values.
    own = (
        FUNCTIONS[tree.operation].fn if tree.operation in FUNCTIONS else values.get(tree.operation)
    )
    fn: Any = ARITHMETIC.get(tree.operation, own)
    return fn(*(evaluate(operand, values) for operand in tree.operands))


def is_built_in(node: Node, place: int) -> bool:
    """Tells whether `evaluate` reads this operand as part of the operation, and not as a value."""
    if node.operation != "^":
        return False
    base, exponent = node.operands
    return place == 0 if base == "e" else place == 1 and _whole(exponent) is not None


def seams(tree: Tree) -> list[Tree]:
    """Returns the expressions whose zeros are the formula's kinks, poles and edges."""
    found: list[Tree] = []
    for node in (part for part in walk(tree) if isinstance(part, Node)):
        if node.operation == "/":
            found.append(node.operands[1])
        elif node.operation == "^":
            whole = _whole(node.operands[1])
            smooth = isinstance(node.operands[1], str) or (whole is not None and whole >= 0)
            found += [] if smooth else [node.operands[0]]
        elif node.operation in FUNCTIONS and (seam := FUNCTIONS[node.operation].seam):
            found.append(seam(*node.operands))
    return [seam for seam in dict.fromkeys(found) if not isinstance(seam, float)]


def _whole(tree: Tree) -> int | None:
    if isinstance(tree, Node) and tree.operation == "negate":
        whole = _whole(tree.operands[0])
        return whole and -whole
    return int(tree) if isinstance(tree, float) and tree.is_integer() and tree < 1e6 else None
