"""From tokens to a tree. Where people mean two things by the same text, they are asked which."""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

from lark import Lark, Token, UnexpectedToken
from lark.exceptions import VisitError
from lark.lexer import Lexer
from lark.visitors import Transformer_NonRecursive, v_args

from landscape.expressions.mistakes import FormulaError, ambiguous
from landscape.expressions.spelling import CALLABLE
from landscape.expressions.tree import SHORTHANDS, Node, Tree
from landscape.text.errors import InputError
from landscape.text.messages import tr

# A function with no brackets takes all the factors that follow it, since the parser prefers
# reading on to finishing a rule: "sin 2x cos y" is sin(2x) cos(y).
GRAMMAR = """
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product (TIMES | OVER) signed -> binary | product power -> beside
?signed: power | (PLUS | MINUS) signed -> sign
?power: factor | group | group POWER signed -> raised | applied
?applied: closed | closed POWER signed -> raised | head (run | applied) -> bare_call
?closed: BAR_OPEN sum BAR_CLOSE -> bars | head OPEN sum (COMMA sum)* CLOSE -> call
?run: factor | run factor -> beside
?factor: simple | simple POWER signed -> raised
?simple: leaf | FRACTION argument argument -> fraction
?argument: leaf | group
leaf: NUMBER -> number | NAME -> name
group: OPEN sum CLOSE
head: FUNCTION [INDEX argument] [POWER [MINUS] argument]
%declare PLUS MINUS TIMES OVER POWER OPEN CLOSE BAR_OPEN BAR_CLOSE COMMA INDEX
%declare NUMBER NAME FUNCTION FRACTION
"""
FUNCTION_LETTERS = ("f", "g", "φ", "ψ", "ζ")
"""Before a bracket, these more often name a function than a slider."""

Form = Literal["number", "name", "bracket", "root", "function", "fraction", "sign", "open"]
"""An open part could go on: a function or an exponential, with no bracket to end it."""


class Edge(NamedTuple):
    """The first or last thing in a part of the formula, and its place in the text as typed."""

    form: Form
    tree: Tree
    start: int
    end: int


class Part(NamedTuple):
    tree: Tree
    first: Edge
    last: Edge


class Head(NamedTuple):
    """A function's name, with any base and power, as in log₂ and sin²."""

    name: Token
    base: Part | None
    power: Part | None


def read(typed: str, tokens: list[Token]) -> Tree:
    if not tokens:
        raise InputError(tr("the formula is empty; try x^2 - y^2"))
    try:
        return _Build(typed).transform(_parser().parse(tokens)).tree
    except UnexpectedToken as error:
        at = len(typed) if error.token.type == "$END" else error.token.start_pos or 0
        missing = (
            tr("a bracket")
            if {"BAR_OPEN", "INDEX"} <= error.expected
            else tr("a number or a letter")
        )
        raise FormulaError(typed, tr("{what} is missing", what=missing), at) from None
    except VisitError as error:
        raise error.orig_exc from None


def _whole(form: Form, tree: Tree, first: Token | Part, last: Token | Part) -> Part:
    start = first.first.start if isinstance(first, Part) else first.start_pos or 0
    end = last.last.end if isinstance(last, Part) else last.end_pos or 0
    return Part(tree, Edge(form, tree, start, end), Edge(form, tree, start, end))


@v_args(inline=True)
class _Build(Transformer_NonRecursive[Token, Part]):
    def __init__(self, typed: str) -> None:
        super().__init__()
        self.typed = typed

    def number(self, token: Token) -> Part:
        at, end = token.start_pos or 0, token.end_pos or 0
        if math.isinf(float(token)):
            raise FormulaError(self.typed, tr("this number is too large"), at)
        if re.fullmatch(r".*e−\d+[a-z]", self.typed[at : end + 1]):
            raise ambiguous(self.typed, tr("write a power of e as e^(−2x), or put * here"), end)
        return _whole("number", float(token), token, token)

    def name(self, token: Token) -> Part:
        return _whole("name", str(token), token, token)

    def group(self, opening: Token, inside: Part, closing: Token) -> Part:
        return _whole("bracket", inside.tree, opening, closing)

    def bars(self, opening: Token, inside: Part, closing: Token) -> Part:
        return _whole("bracket", Node("abs", (inside.tree,)), opening, closing)

    def fraction(self, token: Token, above: Part, below: Part) -> Part:
        return _whole("fraction", Node("/", (above.tree, below.tree)), token, below)

    def sign(self, sign: Token, operand: Part) -> Part:
        tree = Node("negate", (operand.tree,)) if sign == "-" else operand.tree
        return _whole("sign", tree, sign, operand)._replace(last=operand.last)

    def binary(self, left: Part, sign: Token, right: Part) -> Part:
        before, after, at = left.last, right.first, sign.start_pos or 0
        if sign in "*/" and _is_bare_call(before) and after.form in ("number", "name"):
            raise self._unbracketed(before)
        if sign == "/" and re.search(r"(\^|\*\*)-?1$", self.typed[:at]) and after.form == "number":
            raise ambiguous(self.typed, tr("put a fractional power in brackets: x^(1/2)"), at, " ")
        touching = before.end == at == after.start - 1 and after.form != "number"
        if sign == "-" and before[:2] == ("name", "e") and touching:
            raise ambiguous(
                self.typed, tr("a power of e is e^(−x); to subtract, add spaces"), at, " "
            )
        return Part(Node(str(sign), (left.tree, right.tree)), left.first, right.last)

    def beside(self, left: Part, right: Part) -> Part:
        typed, before, after = self.typed, left.last, right.first
        touching = before.end == after.start
        if after.form == "number":
            written = typed[after.start : after.end]
            reason = tr(
                "put an operator before {written}: ^ for a power, or * for a product",
                written=written,
            )
            if before.form in ("number", "name"):
                raise FormulaError(typed, reason, after.start)
            raise ambiguous(typed, reason, after.start)
        if before.form == "number" and after.form == "fraction" and _is_plain_fraction(after.tree):
            raise FormulaError(
                typed, tr("write a mixed number as a decimal, such as 1.5"), after.start
            )
        if _is_bare_call(before) and after.form in ("bracket", "root"):
            raise self._unbracketed(before)
        if before.form == "open" and not _is_bare_call(before) and touching:
            simple = isinstance(before.tree, Node) and isinstance(before.tree.operands[1], str)
            if after.form == "name" or (after.form == "bracket" and not simple):
                reason = tr("put the exponent in brackets, as in e^(2x), or * after it")
                raise ambiguous(typed, reason, after.start)
        if before.form == "name" and after.form == "bracket" and typed[after.start] not in "{〖|":
            letter = typed[before.start : before.end]
            needless = touching and not isinstance(after.tree, Node) and before.tree != "π"
            if needless or before.tree in FUNCTION_LETTERS or letter in ("Γ", "\\Gamma"):
                reason = tr(
                    "“{letter}” is not a known function; for a product, put * after it",
                    letter=letter,
                )
                raise ambiguous(typed, reason, before.end)
        return Part(Node("*", (left.tree, right.tree)), left.first, right.last)

    def raised(self, base: Part, _: Token, exponent: Part) -> Part:
        self._refuse_power_after_braces(base.last)
        tree = Node("^", (base.tree, exponent.tree))
        exponential = base.tree == "e" or (isinstance(base.tree, float) and base.tree != 10)
        if exponential and exponent.last.form in ("number", "name"):
            return _whole("open", tree, base, exponent)._replace(first=base.first)
        # What follows x^a is not an argument of a.
        form = "sign" if exponent.last.form == "name" else exponent.last.form
        return Part(tree, base.first, exponent.last._replace(form=form))

    def _refuse_power_after_braces(self, base: Edge) -> None:
        r"""Refuses \sin{x}^2, which LaTeX shows as sin x² but which may mean (sin x)²."""
        typed, call = self.typed, self.typed[base.start : base.end]
        bracketed = re.search(r"[{〖]\s*(\\left)?[(|].*[)|]\s*[}〗]$", call)
        if base.form == "function" and re.search(r"(?<!\\)[}〗]$", call) and not bracketed:
            reason = tr("braces do not show what is raised; write sin(x^2) or sin(x)^2")
            start = base.start - (typed[base.start - 1 : base.start] == "\\")
            literally = f"{typed[:start]}({typed[start : base.end]}){typed[base.end :]}"
            raise FormulaError(typed, reason, base.end, literally)

    def head(self, name: Token, *rest: Any) -> Head:
        _, index, _, minus, power = rest
        at = name.start_pos or 0
        if minus or (power and isinstance(power.tree, Node) and power.tree.operation == "negate"):
            reason = tr(
                "write the inverse by its name, as arcsin, or 1/{name}(x) for a quotient", name=name
            )
            raise FormulaError(self.typed, reason, at)
        if name == "root" and not index:
            raise FormulaError(
                self.typed, tr("write a root as {example}", example=r"\sqrt[3]{x}"), at
            )
        return Head(name, index, power)

    def call(self, head: Head, _: Token, *rest: Any) -> Part:
        tree = self._applied(head, tuple(part.tree for part in rest[::2]))
        form: Form = "root" if head.name in ("sqrt", "root") else "function"
        return _whole(form, tree, head.name, rest[-1])

    def bare_call(self, head: Head, operand: Part) -> Part:
        start, end = operand.first.start, operand.last.end
        part = _whole("function", self._applied(head, (operand.tree,)), head.name, operand)
        last = Edge("open", str(head.name), start, end)
        if head.name in ("sqrt", "root"):
            # Pasting loses the bar that showed how far a root reaches.
            if operand.first != operand.last:
                raise self._unbracketed(last)
            return _whole("root", part.tree, head.name, operand)
        power = head.power and head.power.last
        if power and power.form == "number" and power.end - power.start > 1 and power.end == start:
            raise ambiguous(self.typed, tr("write sin^2(3x), with brackets"), start, " ")
        closed = operand.first.form in ("bracket", "function", "root")
        return part._replace(last=operand.last if closed else last)

    def _applied(self, head: Head, operands: tuple[Tree, ...]) -> Tree:
        name, at = str(head.name), head.name.start_pos or 0
        if len(operands) != (CALLABLE[name].arity if name in CALLABLE else 1):
            raise FormulaError(
                self.typed, tr("{name} takes two values, as in {name}(x, 2)", name=name), at
            )
        if head.base:
            tree = (_root if name == "root" else _logarithm)(operands[0], head.base.tree)
        else:
            tree = SHORTHANDS[name].tree(*operands) if name in SHORTHANDS else Node(name, operands)
        return Node("^", (tree, head.power.tree)) if head.power else tree

    def _unbracketed(self, operand: Edge) -> FormulaError:
        typed, (_, name, start, end) = self.typed, operand
        literally = f"{typed[:start]}({typed[start:end]}){typed[end:]}"
        return FormulaError(
            typed, tr("put brackets round what {name} applies to", name=name), start, literally
        )


def _is_bare_call(edge: Edge) -> bool:
    return edge.form == "open" and isinstance(edge.tree, str)


def _is_plain_fraction(tree: Tree) -> bool:
    return isinstance(tree, Node) and all(isinstance(part, float) for part in tree.operands)


def _logarithm(operand: Tree, base: Tree) -> Tree:
    if name := {2.0: "log2", 10.0: "log10", "e": "ln"}.get(base):
        return Node(name, (operand,))
    return Node("/", (Node("ln", (operand,)), Node("ln", (base,))))


def _root(operand: Tree, degree: Tree) -> Tree:
    """Returns the tree for a root. An odd root of a negative number is negative."""
    if name := {2.0: "sqrt", 3.0: "cbrt"}.get(degree):  # type: ignore[arg-type]
        return Node(name, (operand,))
    share = Node("/", (1.0, degree))
    if isinstance(degree, float) and degree % 2 == 1:
        return Node("*", (Node("sign", (operand,)), Node("^", (Node("abs", (operand,)), share))))
    return Node("^", (operand, share))


class _Listed(Lexer):
    """Hands Lark the tokens that `spelling` made."""

    def __init__(self, _: Any) -> None: ...

    def lex(self, listed: Any) -> Iterator[Token]:  # type: ignore[override]
        return iter(listed)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="sum", parser="lalr", lexer=_Listed)
