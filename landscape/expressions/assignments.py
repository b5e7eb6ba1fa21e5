"""Reads an update rule: a few assignments, each with a formula on its right."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from lark import Token

from landscape.expressions import grammar
from landscape.expressions.mistakes import FormulaError
from landscape.expressions.spelling import ALIASES, CALLABLE, COMMANDS, TYPES, pair_brackets
from landscape.expressions.tree import CONSTANTS, Node, Tree, walk
from landscape.expressions.typesetting import Plain, plain
from landscape.text.errors import InputError
from landscape.text.messages import tr

LONGEST = 600
MOST_LINES = 12
MOST_OPERATIONS = 150
MOST_SLIDERS = 6
GIVEN = "g", "θ", "η", "t"
OWN_FUNCTIONS = "norm", "grad"
PARAMETERS = "w", "x", "param", "params", "parameters", "weight", "weights"
"""What else course notes and programs call θ."""
_OF = rf"(?:{'|'.join(PARAMETERS)}|θ|theta|p|l|loss)"
GRADIENT = re.compile(rf"grad(?:ient)?s?(?:_{_OF})?|d_?{_OF}|nabla")
"""What else they call g."""
LITERAL = "# names as written"
"""Under this first line, every name that is not given or set is a plain slider."""

_ARROW = r"←|⟵|<-|:=|\\(?:leftarrow|gets)(?![a-z])|[-+*/]?="
_WORDS = {**ALIASES, "lr": "η", "eps": "ε", "xi": "ξ"}
_NAME = r"(?:\\[a-z]+|log1p|expm1|log10|log2|[α-ω]|[a-z]+(?:_[a-z]{3,})*)"
_LEXEME = re.compile(
    rf"""(?P<skip>\s+)
    |(?P<NUMBER>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)
    |(?:(?:jnp|numpy|np|math|torch)\.)?(?P<word>{_NAME})(?P<index>_\(\s*\d\s*\)|_?\d(?![\d.]))?
    |(?P<sign>\*\*|[-+*/^(),|])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_COMPOUND = re.compile(r"(?:δ|d|[a-z]+_(?![tkin]$))(?:[a-zα-ω]|d[a-zα-ω]|[a-z]{2,})")
"""A name such as Δθ or v_dw, which is one name only in a rule that sets it."""
_FLAT_INDEX = re.compile(r"(?<![^\W\d])[^\W\d_](?P<index>[tk])\s*[-−+]\s*1(?![\w.])")
"""A subscript that copying from a PDF has flattened, as in mt−1."""
_NO_INDICES = tr("leave out indices such as t: the lines run in order")


class Assignment(NamedTuple):
    name: str
    tree: Tree


class Assignments(NamedTuple):
    lines: tuple[Assignment, ...]
    literal: bool

    @property
    def used(self) -> list[str]:
        """Returns the names on the right sides, in order."""
        parts = (part for line in self.lines for part in walk(line.tree))
        return list(dict.fromkeys(part for part in parts if isinstance(part, str)))

    @property
    def sliders(self) -> tuple[str, ...]:
        known = {*(line.name for line in self.lines), *GIVEN, *CONSTANTS}
        return tuple(name for name in self.used if name not in known)

    def renamed(self, names: Mapping[str, str]) -> "Assignments":
        def rename(tree: Tree) -> Tree:
            if isinstance(tree, Node):
                return Node(tree.operation, tuple(map(rename, tree.operands)))
            return names.get(tree, tree) if isinstance(tree, str) else tree

        lines = (Assignment(names.get(name, name), rename(tree)) for name, tree in self.lines)
        return self._replace(lines=tuple(lines))


def looks_like_a_rule(text: str) -> bool:
    return bool(re.search(rf"{_ARROW}|[＝≔]", text))


def spelt(word: str) -> str:
    """Returns the one spelling of a name: β1 for beta1, beta_1 and β₁."""
    found = _LEXEME.fullmatch(plain(word).text)
    if not (found and found["word"]):
        return word
    return _WORDS.get(found["word"], found["word"]) + re.sub(r"\D", "", found["index"] or "")


def read(text: object) -> Assignments:
    """Raises an InputError that shows the place of a mistake."""
    if not isinstance(text, str):
        raise InputError(f"a rule must be text, not {text!r:.40}")
    literal = text.startswith(LITERAL)
    _within(tr("characters"), len(text.removeprefix(f"{LITERAL}\n")), LONGEST)
    spans = [found.span() for found in re.finditer(r"#[^\n]*|[^#;；\n]+", text) if found[0].strip()]
    spans = [(start, end) for start, end in spans if text[start] != "#"]
    for span in () if literal else spans:
        if indexed := _FLAT_INDEX.search(text, *span):
            raise FormulaError(text, _NO_INDICES, indexed.start("index"))
    halves = [_halves(text, start, end) for start, end in spans]
    _within(tr("lines"), len(halves), MOST_LINES)
    assigned = {str(name) for name, *_ in halves}
    parameters = {"θ"} & assigned or assigned & {*PARAMETERS}
    if len(parameters) != 1:
        raise InputError(tr("the rule never sets θ; end it with a line such as θ ← θ − η g"))
    lines, names = [], []
    for name, operator, right, end in halves:
        tokens = list(pair_brackets(text, list(_scan(text, right, {*assigned, *GIVEN}, literal))))
        if not tokens or tokens[-1].type in ("PLUS", "MINUS", "TIMES", "OVER", "POWER"):
            raise FormulaError(text, tr("{what} is missing", what=tr("a number or a letter")), end)
        tree = grammar.read(text, tokens)
        if any(_divides_by_zero_at_first(part) for part in walk(tree)):
            at = next(token.start_pos or 0 for token in tokens[::-1] if token == "t")
            raise FormulaError(text, tr("t counts from 0, so this divides by 0: write (t+1)"), at)
        lines.append(Assignment(str(name), Node(operator, (str(name), tree)) if operator else tree))
        names += [token for token in tokens if token.type == "NAME"]
    rule = Assignments(tuple(lines), literal).renamed(dict.fromkeys(parameters, "θ"))
    parts = [part for line in lines for part in walk(line.tree)]
    _within(tr("operations"), sum(isinstance(part, Node) for part in parts), MOST_OPERATIONS)
    _within(tr("letters for sliders"), len(rule.sliders), MOST_SLIDERS)
    if not literal:
        _refuse_merged_names(text, [name for name, *_ in halves], names)
    return rule


def _refuse_merged_names(text: str, left: list[Token], right: list[Token]) -> None:
    """Refuses a rule that uses a letter and its capital as two names.

    A capital is read as its small letter, since phones begin lines with one.
    """
    cases: dict[str, str] = {}
    for token in (*left, *(token for token in right if token not in left)):
        at, letter = token.start_pos or 0, text[token.start_pos or 0]
        if text[at : token.end_pos] == "Δ" and re.match(r"\s*[^\W\d]", text[at + 1 :]):
            raise FormulaError(
                text, tr("no line sets this change; keep it in a name of its own"), at
            )
        if re.fullmatch(r"[a-z]\d?", token) and cases.setdefault(token, letter) != letter:
            reason = tr(
                "{capital} and {letter} would be one name; rename one",
                capital=token.upper(),
                letter=token,
            )
            raise FormulaError(text, reason, at)


def _divides_by_zero_at_first(tree: Tree, divisor: bool = False) -> bool:
    """Tells whether it divides by t, 1 − βᵗ or the root of either, as books counting from 1 do."""
    match tree:
        case Node("/", (_, below)) if not divisor:
            return _divides_by_zero_at_first(below, divisor=True)
        case Node("sqrt", (inside,)) if divisor:
            return _divides_by_zero_at_first(inside, divisor)
        case "t" | Node("-", (1.0, Node("^", (_, "t")))):
            return divisor
    return False


def _halves(text: str, start: int, end: int) -> tuple[Token, str, Plain, int]:
    """Returns a line's name, the sign of any +=, its right side, and its end."""
    line = plain(" " * start + text[start:end])
    line = line.replaced(r"\\hat\s*\(?\s*([a-z])\)?", r"\1_hat").replaced("\u0302", "_hat")
    line = line.replaced(r"(?:‖|\|\|)(.+?)(?:‖|\|\|)", r" norm(\1)")
    line = line.replaced(r"\\delta\s*\\theta", "δθ")
    first = start + len(text[start:end]) - len(text[start:end].lstrip())
    if not (arrow := re.search(_ARROW, line.text)):
        raise FormulaError(text, tr("each line sets a name, as in m ← β m + g"), first)
    name = _name_set(text, Plain(line.text[: arrow.start()], line.places[: arrow.start()]), first)
    if name in {*GIVEN, *CONSTANTS} - {"θ"}:
        if not text[first].isupper() or not name.isascii():
            raise FormulaError(text, tr("{name} is given, so use another name", name=name), first)
        # AdaGrad's G is not g.
        name = name.update(value=name.upper())
    operator = arrow[0][0] if arrow[0][0] in "+-*/" else ""
    return name, operator, Plain(line.text[arrow.end() :], line.places[arrow.end() :]), end


def _name_set(text: str, left: Plain, at: int) -> Token:
    if _COMPOUND.fullmatch(word := left.text.strip()) and not _LEXEME.fullmatch(word):
        return Token("NAME", re.sub("^δ(?!_)", "Δ", word), at, end_pos=at + len(word))
    tokens = list(_scan(text, left, None, literal=True))
    if [token.type for token in tokens] != ["NAME"]:
        raise FormulaError(text, tr("one name must stand before the arrow"), at)
    return tokens[0]


def _scan(text: str, part: Plain, known: Collection[str] | None, literal: bool) -> Iterator[Token]:
    compounds = {name.lower(): name for name in known or () if not _LEXEME.fullmatch(name.lower())}
    words = [*sorted(compounds, key=len, reverse=True), *[GRADIENT.pattern] * (not literal)]
    whole_word, done = re.compile(rf"(?:{'|'.join(words)})(?![a-z0-9_])"), 0
    while found := _LEXEME.match(part.text, done):
        if words and (word := whole_word.match(part.text, done)) and word[0] != "grad":
            first, last, done = part.places[done], part.places[word.end() - 1], word.end()
            called = part.text.startswith("(", done) and word[0] not in {*compounds, *(known or ())}
            kind, name = ("FUNCTION", "grad") if called else ("NAME", word[0])
            yield Token(kind, compounds.get(name, name), first, end_pos=last + 1)
            continue
        done = found.end()
        at, end = part.places[found.start()], part.places[found.end() - 1] + 1
        if found["other"] == "_":
            raise FormulaError(text, _NO_INDICES, at)
        if found["other"] == "∇":
            raise FormulaError(text, tr("the gradient is g, or grad(…) at another point"), at)
        if found["other"]:
            raise FormulaError(
                text, tr("“{sign}” cannot be used here{advice}", sign=text[at], advice=""), at
            )
        if found["word"]:
            yield _word(text, found, at, end, known)
        elif not found["skip"]:
            yield Token(TYPES.get(found[0], "NUMBER"), found[0], at, end_pos=end)


def _word(
    text: str, found: re.Match[str], at: int, end: int, known: Collection[str] | None
) -> Token:
    """Reads a word as one name, and refuses it if it may be a product or a misspelt function."""
    word = found["word"]
    if word.startswith("\\") and word[1:] not in COMMANDS:
        raise FormulaError(text, tr("“{shown}” is not known here", shown=word), at)
    name = COMMANDS.get(word[1:], "") if word[0] == "\\" else _WORDS.get(word, word)
    applied = re.match(r"\s*\(", found.string[found.end() :])
    if name == "grad" and not applied and known is not None:
        name = "g"
    if name in TYPES or name in OWN_FUNCTIONS:
        if found["index"]:
            raise FormulaError(text, tr("put brackets round what {name} applies to", name=name), at)
        return Token(TYPES.get(name, "FUNCTION"), name, at, end_pos=end)
    name += re.sub(r"\D", "", found["index"] or "")
    if known is not None and text[at:end].isupper() and name.upper() in known:
        name = name.upper()
    if known is not None and name not in known and name.isascii() and len(word) > 1:
        heads = {*known, *_WORDS, *CALLABLE}
        glued = any(word[:i] in heads and word[i:] in heads for i in range(1, len(word)))
        if glued or (len(word) == 2 and word[1] in known):
            raise FormulaError(text, tr("for a product, put * between letters"), at + 1)
        close = difflib.get_close_matches(word, [*CALLABLE, *OWN_FUNCTIONS], 1, 0.75)
        if applied and (close or found.string[found.end()] == "("):
            advice = (
                tr("did you mean {close}?", close=close[0])
                if close
                else tr("for a product, put * between letters")
            )
            raise FormulaError(
                text, tr("“{word}” is not a known function; {advice}", word=word, advice=advice), at
            )
    if known is not None and name not in known and found["index"] and name[:-1] in known:
        reason = tr(
            "a power is {stem}^{digit}, a product {digit}{stem}, and an index is {stem}_{digit}",
            stem=name[:-1],
            digit=name[-1],
        )
        if "_" not in found["index"]:
            raise FormulaError(text, reason, end - 1)
    return Token("NAME", name, at, end_pos=end)


def _within(what: str, count: int, limit: int) -> None:
    if count > limit:
        reason = tr(
            "the rule has {count} {what}, and the limit is {limit}",
            count=count,
            what=what,
            limit=limit,
        )
        raise InputError(reason)


def written(tree: Tree, symbols: dict[str, str], least: int = 0) -> str:
    """Writes a tree on one line, with each name's symbol in braces.

    Parts that bind less tightly than `least` get brackets.
    """
    if isinstance(tree, float):
        return f"{tree:.15g}"
    if isinstance(tree, str):
        return f"{{{symbols[tree]}}}" if tree in symbols else tree
    if tree.operation not in _SIGNS:
        inside = ", ".join(written(operand, symbols) for operand in tree.operands)
        return f"{'√' if tree.operation == 'sqrt' else tree.operation}({inside})"
    form, own, *needed = _SIGNS[tree.operation]
    text = form.format(*map(written, tree.operands, [symbols] * 2, needed))
    return f"({text})" if own < least else text


_SIGNS: dict[str, tuple[str, int, *tuple[int, ...]]] = {
    "+": ("{} + {}", 1, 1, 2),
    "-": ("{} − {}", 1, 1, 2),
    "negate": ("−{}", 1, 2),
    "*": ("{}·{}", 2, 2, 3),
    "/": ("{} / {}", 2, 2, 3),
    "^": ("{}^{}", 3, 4, 4),
}
"""Each one's form, how tightly it binds, and how tightly each operand must."""
