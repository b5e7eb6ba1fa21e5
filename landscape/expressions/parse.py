"""Reads a formula into a tree, within the limits that keep it quick to compile."""

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedToken, v_args
from lark.lexer import Lexer

from landscape.errors import InputError
from landscape.expressions.spelling import SpellingError, tokens
from landscape.expressions.tree import CONSTANTS, FUNCTIONS, Node, Tree, walk

LONGEST = 500
MOST_OPERATIONS = 100
DEEPEST = 20
MOST_SLIDERS = 6

GRAMMAR = """
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product (TIMES | OVER) signed -> binary | product power -> beside
?signed: power | (PLUS | MINUS) signed -> sign
?power: atom | atom POWER signed -> binary
atom: NUMBER -> number
    | NAME -> name
    | OPEN sum CLOSE -> group
    | BAR_OPEN sum BAR_CLOSE -> bars
    | FUNCTION OPEN sum (COMMA sum)* CLOSE -> call
    | FUNCTION POWER NUMBER OPEN sum CLOSE -> raised_call
%declare PLUS MINUS TIMES OVER POWER OPEN CLOSE BAR_OPEN BAR_CLOSE COMMA NUMBER NAME FUNCTION
"""


class Formula(NamedTuple):
    tree: Tree
    coordinates: tuple[str, str]
    sliders: tuple[str, ...]


def parse(text: object) -> Formula:
    """Raises an InputError that shows the place of a mistake."""
    if not isinstance(text, str):
        raise InputError(f"a formula must be text, not {text!r:.40}")
    if len(text) > LONGEST:
        raise InputError(f"the formula has {len(text):,} characters, and the limit is {LONGEST}")
    return _parse(text)


@lru_cache(maxsize=64)
def _parse(text: str) -> Formula:
    tree = _read(text)
    parts = list(walk(tree))
    names = {part for part in parts if isinstance(part, str)} - set(CONSTANTS)
    coordinates = ("w1", "w2") if names & {"w1", "w2"} else ("x", "y")
    if not names & set(coordinates):
        raise InputError("the formula must use x and y, or w1 and w2")
    sliders = tuple(sorted(names - set(coordinates)))
    _within("letters for sliders", len(sliders), MOST_SLIDERS)
    _within("levels of nesting", _depth(tree), DEEPEST)
    return Formula(tree, coordinates, sliders)


def _read(text: str) -> Tree:
    try:
        listed = tokens(text)
        if not listed:
            raise InputError("the formula is empty; try x^2 - y^2")
        tree: Any = _parser().parse(listed)
    except UnexpectedToken as error:
        at = len(text) if error.token.type == "$END" else error.token.start_pos or 0
        missing = "a bracket" if error.expected <= {"OPEN", "POWER"} else "a number or a letter"
        raise _pointing(text, f"{missing} is missing", at) from None
    except SpellingError as error:
        raise _pointing(text, error.reason, error.position) from None
    _within("operations", sum(isinstance(part, Node) for part in walk(tree)), MOST_OPERATIONS)
    return tree


def _pointing(text: str, reason: str, at: int) -> InputError:
    before = ("…" if at > 16 else "") + text[max(at - 16, 0) : at]
    after = text[at : at + 12] + ("…" if len(text) > at + 12 else "")
    return InputError(f"{reason} (character {at + 1}: {before}▸{after})")


def _within(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"the formula has {count} {what}, and the limit is {limit}")


def _depth(tree: Tree, chain: str = "") -> int:
    """A long sum or product is one level, though its tree leans far to the left."""
    if not isinstance(tree, Node):
        return 0
    kind = {"+": "sum", "-": "sum", "*": "product", "/": "product"}.get(tree.operation, "")
    first, *rest = tree.operands
    return max([_depth(first, kind), *map(_depth, rest)]) + (not kind or kind != chain)


class _Listed(Lexer):
    """Hands Lark the tokens that `spelling` made."""

    def __init__(self, _: Any) -> None: ...

    def lex(self, listed: Any) -> Iterator[Token]:  # type: ignore[override]
        return iter(listed)


@v_args(inline=True)
class _Build(Transformer[Token, Tree]):
    def binary(self, left: Tree, sign: Token, right: Tree) -> Tree:
        return Node(sign.replace("**", "^"), (left, right))

    def beside(self, left: Tree, right: Tree) -> Tree:
        return Node("*", (left, right))

    def sign(self, sign: Token, operand: Tree) -> Tree:
        return Node("negate", (operand,)) if sign == "-" else operand

    def number(self, token: Token) -> Tree:
        if math.isinf(float(token)):
            raise SpellingError("this number is too large", token.start_pos or 0)
        return float(token)

    def name(self, token: Token) -> Tree:
        return str(token)

    def group(self, _: Token, inside: Tree, __: Token) -> Tree:
        return inside

    def bars(self, _: Token, inside: Tree, __: Token) -> Tree:
        return Node("abs", (inside,))

    def call(self, name: Token, *rest: Tree) -> Tree:
        operands, arity = rest[1::2], FUNCTIONS[name].arity
        if len(operands) != arity:
            raise SpellingError(f"{name} takes two values, as in {name}(x, 0)", name.start_pos or 0)
        return Node(str(name), operands)

    def raised_call(self, name: Token, _: Token, power: Token, *rest: Tree) -> Tree:
        return Node("^", (self.call(name, *rest), self.number(power)))


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="sum", parser="lalr", lexer=_Listed, transformer=_Build())
