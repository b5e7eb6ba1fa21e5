"""Reads a formula, finds its two coordinates, and keeps it within the limits."""

import re
from functools import lru_cache
from typing import NamedTuple

from lark import Token

from landscape.expressions import grammar
from landscape.expressions.mistakes import FormulaError
from landscape.expressions.spelling import CALLABLE, Heading, heading, tokens
from landscape.expressions.tree import CONSTANTS, Node, Tree, walk
from landscape.text.errors import InputError
from landscape.text.messages import listed, tr

LONGEST = 500
MOST_OPERATIONS = 100
DEEPEST = 20
MOST_SLIDERS = 6

PAIRS = [(f"{stem}{i}", f"{stem}{i + 1}") for stem in "wθx" for i in (1, 0)]
"""With no heading, the first of these that a formula has in full gives its coordinates."""


class Formula(NamedTuple):
    tree: Tree
    coordinates: tuple[str, str]
    sliders: tuple[str, ...]


def parse(text: object) -> Formula:
    """Raises an InputError that shows the place of a mistake."""
    if not isinstance(text, str):
        raise InputError(f"a formula must be text, not {text!r:.40}")
    if len(text) > LONGEST:
        raise InputError(
            tr(
                "the formula has {text:,} characters, and the limit is {limit}",
                text=len(text),
                limit=LONGEST,
            )
        )
    return _parse(text)


def remarks(text: str) -> list[str]:
    """Returns remarks on how a valid formula was read, where its writer may not expect it."""
    written = {(str(t), text[t.start_pos : t.end_pos].lstrip("\\").lower()) for t in tokens(text)}
    said = [tr("e is taken as Euler's number, 2.718.")] if "e" in dict(written) else []
    if written & {("sigmoid", "σ"), ("sigmoid", "sigma")}:
        said.append(tr("σ(…) is taken as the sigmoid; a slider would be σ*(…)."))
    for name, short in sorted(written):
        if name == f"arc{short[1:]}":
            said.append(
                tr(
                    "{short} is taken as {name}; a product would be a*{rest}.",
                    short=short,
                    name=name,
                    rest=short[1:],
                )
            )
    return said


def usual_coordinates(names: set[str]) -> tuple[str, str]:
    """Returns the coordinates of a formula that has these names and no heading."""
    whole = [pair for pair in PAIRS if set(pair) <= names]
    if names & {"w1", "w2"} and not set(PAIRS[1]) <= names:
        return PAIRS[0]
    if whole or names & {"x", "y"}:
        return (*whole, ("x", "y"))[0]
    return next((pair for pair in PAIRS if set(pair) & names), ("x", "y"))


@lru_cache(maxsize=64)
def _parse(text: str) -> Formula:
    scanned = tokens(text)
    tree = grammar.read(text, scanned)
    parts = list(walk(tree))
    _within(tr("operations"), sum(isinstance(part, Node) for part in parts), MOST_OPERATIONS)
    names = {part for part in parts if isinstance(part, str)} - set(CONSTANTS)
    coordinates = _named(text, heading(text), names) or _usual(text, scanned, names)
    sliders = tuple(sorted(names - set(coordinates)))
    _within(tr("letters for sliders"), len(sliders), MOST_SLIDERS)
    _within(tr("levels of nesting"), _depth(tree), DEEPEST)
    return Formula(tree, coordinates, sliders)


def _named(text: str, head: Heading, names: set[str]) -> tuple[str, str] | None:
    """Returns the coordinates, if the heading gives them."""
    variables, usual = head.variables, usual_coordinates(names)

    def refusal(reason: str) -> FormulaError:
        return FormulaError(text, reason, 0, text[head.end :])

    if head.name in ("x", "y", "ŷ") and names & {"x", "y", "x1"}:
        raise refusal(
            tr(
                "{name} = … is a model or a curve, not a loss. Type the error of its prediction, "
                "as in L(w, b) = (2w + b − 3)^2, or the height alone",
                name=head.name,
            )
        )
    # One name may stand for the pair, as in L(w) = w1^2 + w2^2, or be one of it.
    if set(variables) & names <= set(usual) and (len(variables) < 2 or {*variables} == {*usual}):
        return (
            usual if usual in (("x", "y"), PAIRS[0]) and len(variables) == 2 else _pair(variables)
        )
    if len(set(variables)) != 2 or len(variables) != 2:
        raise refusal(
            tr("a heading names two coordinates, as in L(w, b) = …; sliders are left out")
        )
    for name in variables:
        if name in CONSTANTS or name in CALLABLE or not re.fullmatch(r"[a-zα-ω]+\d*", name):
            raise refusal(tr("“{name}” cannot be a coordinate", name=name))
    if not names & set(variables):
        raise refusal(
            tr(
                "the heading names {names}, but the formula uses neither",
                names=listed(list(variables)),
            )
        )
    return _pair(variables)


def _pair(names: tuple[str, ...]) -> tuple[str, str] | None:
    return (names[0], names[1]) if len(names) == 2 else None


def _usual(text: str, scanned: list[Token], names: set[str]) -> tuple[str, str]:
    coordinates = usual_coordinates(names)
    advice = tr("name its two coordinates in a heading, as in L(w, b) = …")
    if not names & set(coordinates):
        raise InputError(
            tr("the formula must use x and y, or w1 and w2, or {advice}", advice=advice)
        )
    # In x_1^2 + y^2, x_1 is surely not meant as a slider.
    strays = [t for t in scanned if re.fullmatch(r"[xywθ]\d+", t) and t not in coordinates]
    if strays and not set(coordinates) <= names:
        reason = tr(
            "{strays} may be a coordinate or a slider, so {advice}", strays=strays[0], advice=advice
        )
        raise FormulaError(text, reason, strays[0].start_pos or 0)
    return coordinates


def _within(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(
            tr(
                "the formula has {count} {what}, and the limit is {limit}",
                count=count,
                what=what,
                limit=limit,
            )
        )


def _depth(tree: Tree, chain: str = "") -> int:
    """Returns how deeply a tree is nested. A long sum or product counts as one level."""
    if not isinstance(tree, Node):
        return 0
    kind = {"+": "sum", "-": "sum", "*": "product", "/": "product"}.get(tree.operation, "")
    first, *rest = tree.operands
    return max([_depth(first, kind), *map(_depth, rest)]) + (not kind or kind != chain)
