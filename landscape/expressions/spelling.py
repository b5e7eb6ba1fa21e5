"""From a formula as people type it to its heading and the tokens that the grammar knows."""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from lark import Token

from landscape.expressions.mistakes import FormulaError, ambiguous
from landscape.expressions.tree import FUNCTIONS, SHORTHANDS
from landscape.expressions.typesetting import Plain, plain
from landscape.text.messages import tr

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
ALIASES = {
    **{f"a{name[3:]}": name for name in FUNCTIONS if name.startswith("arc")},
    **{"log": "ln", "fabs": "abs", "sgn": "sign", "expit": "sigmoid", "power": "pow"},
    **{"maximum": "max", "minimum": "min"},
    # Without a backslash, "xi" is x times i.
    **{name: letter for name, letter in GREEK.items() if name != "xi"},
}
CALLABLE = FUNCTIONS | SHORTHANDS
COMMANDS = {name: name for name in (*CALLABLE, "frac", "root")} | ALIASES | GREEK
COMMANDS |= {f"var{name}": GREEK[name] for name in ("epsilon", "phi", "theta")}
_OTHER_FUNCTIONS = re.compile("[lprc]relu|[ri]sqrt|[af]m(?:ax|in)")
"""Libraries' names that would pass for a slider times a function."""

_INDEX = r"\s*_\s*(?:\d|\(\s*\d+\s*\))"
_INDEXED = ("log", "root")
_HEADING = re.compile(r"([^=()+*/^|-]+?(?:_\([\w\s]+\))?)\s*(?:\(([\w\s,;\\()]*)\))?\s*:?=")
_HEADING_NAME = re.compile(r"(?!\d|\\nabla|\\partial)[\w\s\\()\u0300-\u036f:]+")
_LEXEME = re.compile(
    r"""(?P<skip>\s+)
    |(?P<NUMBER>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)
    |(?:(?:jax|jnp|numpy|np|math|torch|tf|nn|functional|f)\.)+(?P<library>[a-z]\w*)
    |\\(?P<command>log10|log2|(?:sin|cos|tan|exp|ln|log)(?=[wxy])|[a-z]+)
    |(?P<word>(?:log10|log2|log1p|expm1|[a-zα-ω])+)
    |(?P<sign>\*\*|[-+*/^(),|_])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
TYPES = {"+": "PLUS", "-": "MINUS", "*": "TIMES", "/": "OVER", "^": "POWER", "**": "POWER"}
TYPES |= {"(": "OPEN", ")": "CLOSE", ",": "COMMA", "|": "BAR", "_": "INDEX", "frac": "FRACTION"}
TYPES |= dict.fromkeys([*CALLABLE, "root"], "FUNCTION")
_ENDS_OPERAND = ("NUMBER", "NAME", "CLOSE", "BAR_CLOSE")


class Heading(NamedTuple):
    """What stands before the equals sign, as in L(w, b) = …"""

    name: str = ""
    variables: tuple[str, ...] = ()
    end: int = 0
    """Where the formula itself begins, in the text as typed."""


def heading(typed: str) -> Heading:
    text, places = plain(typed)
    if not (match := _HEADING.match(text)):
        return Heading()
    end = places[match.end() - 1] + 1
    words = re.findall(r"[a-z]+", match[1].partition("_")[0])
    if not _HEADING_NAME.fullmatch(match[1].strip()) or {*words[:-1]} & {*CALLABLE, "log"} - {
        "min"
    }:
        reason = tr("only a name may stand before the equals sign, as in L(w, b) = …")
        raise FormulaError(typed, reason, 0, typed[end:])
    listed = re.sub(r"[\s_()\\]", "", (match[2] or "").partition(";")[0]).split(",")
    variables = [re.sub(r"\D+", lambda m: COMMANDS.get(m[0], m[0]), one) for one in listed if one]
    return Heading(match[1].strip(), tuple(variables), end)


def tokens(typed: str) -> list[Token]:
    """Splits a formula into tokens, whose `start_pos` and `end_pos` refer to the typed text."""
    head, whole = heading(typed), plain(typed)
    body = whole.replaced("^[^=]*=", "") if head.end else whole
    scanned = list(_scan(typed, body, head.variables))
    _refuse_doubtful_names(typed, scanned, head.variables)
    return list(pair_brackets(typed, scanned))


def _scan(typed: str, body: Plain, variables: tuple[str, ...]) -> Iterator[Token]:
    text, places = body
    end = 0
    while match := _LEXEME.match(text, end):
        kind, start, end = match.lastgroup or "", *match.span()
        found = match[kind]
        if kind == "other" or (found == "_" and not text[:start].rstrip().endswith(_INDEXED)):
            advice = tr("; an index is a digit, as in x_1") if found == "_" and start else ""
            at = places[start]
            raise FormulaError(
                typed, tr("“{sign}” cannot be used here{advice}", sign=typed[at], advice=advice), at
            )
        if kind in ("library", "command"):
            if (name := "e" if found == "e" else COMMANDS.get(found)) is None:
                shown = match[0] if kind == "library" else f"\\{found}"
                raise FormulaError(
                    typed, tr("“{shown}” is not known here", shown=shown), places[start]
                )
            pieces = [(name, start, end)]
        elif kind == "word":
            pieces = _split_word(typed, body, match, variables)
        else:
            pieces = [] if kind == "skip" else [(found, start, end)]
        for name, first, last in pieces:
            sort = "NUMBER" if kind == "NUMBER" else TYPES.get(name, "NAME")
            if sort == "NAME" and (index := re.match(rf"{_INDEX}|\d(?![\d.])", text[last:])):
                name, last = name + re.sub(r"\D", "", index[0]), last + index.end()
                end = last
            if name == "σ" and name not in variables and text[last:].lstrip().startswith("("):
                sort, name = "FUNCTION", "sigmoid"
            yield Token(sort, name, places[first], end_pos=places[last - 1] + 1)


def _split_word(
    typed: str, body: Plain, match: re.Match[str], variables: tuple[str, ...]
) -> list[tuple[str, int, int]]:
    """Splits a product such as "xy" or "asinx" into names, but refuses a misspelt function."""
    word, rest, at = match[0], body.text[match.end() :], body.places[match.start()]
    stems = {name.rstrip("0123456789") for name in variables} - {""}
    known = sorted([*CALLABLE, *ALIASES, *stems], key=len, reverse=True)
    parts = re.compile("|".join([*known, "."])).finditer(body.text, *match.span())
    pieces = [(ALIASES.get(part[0], part[0]), *part.span()) for part in parts]
    names = [name for name, _, _ in pieces]
    usual = {*"xyeπ", *stems, *(["w"] if re.match(rf"{_INDEX}|\d", rest) else [])}
    strange = [len(name) == 1 and name.isascii() and name not in usual for name in names]
    # In "sinn(x)" and "sinc x", what follows was meant for the whole word.
    applied = re.match(r"\s*\(", rest) or (strange[-1] and re.match(r"\s+[xy]\b", rest))
    inner_call = any(name in CALLABLE for name in names[:-1]) and names[-1] not in CALLABLE
    if _OTHER_FUNCTIONS.fullmatch(word):
        raise ambiguous(
            typed, tr("“{word}” is not a known function; for a product, put *", word=word), at + 1
        )
    if sum(strange) + ("e" in names[:-1]) > 1 or (applied and inner_call):
        close = difflib.get_close_matches(word, FUNCTIONS, n=1, cutoff=0.75)
        advice = (
            tr("did you mean {close}?", close=close[0])
            if close
            else tr("for a product, put * between letters")
        )
        spaced = ambiguous(typed, "", body.places[pieces[-1][1]], " ").literally
        literally = (
            spaced if applied and inner_call and rest[0] != "(" and sum(strange) < 2 else None
        )
        raise FormulaError(
            typed,
            tr("“{word}” is not a known function; {advice}", word=word, advice=advice),
            at,
            literally,
        )
    if word == "log2" + word[4:] and word[4:] and "log2" in names:
        raise ambiguous(typed, tr("write log2(x) or log(2x)"), at + 4, " ")
    return pieces


def _refuse_doubtful_names(typed: str, listed: list[Token], variables: tuple[str, ...]) -> None:
    names, cases = {str(token) for token in listed if token.type == "NAME"}, dict[str, str]()
    for token in listed:
        at, written = token.start_pos or 0, typed[token.start_pos : token.end_pos]
        if token == "sigmoid" and "σ" in names and re.fullmatch(r"σ|\\?sigma", written):
            reason = tr("σ is a slider elsewhere, so write σ*(…) or sigmoid(…)")
            raise ambiguous(typed, reason, token.end_pos or 0)
        if token.type != "NAME":
            continue
        stem = token.rstrip("0123456789")
        if re.fullmatch(r"[^\W\d_]+[0-9]", written) and token not in variables:
            # x1 beside x2 is an index. Alone, x2 is more often a power that was lost in pasting.
            family = {name[len(stem) :] for name in names if name.rstrip("0123456789") == stem}
            numbered = len(family) > 1 and family & {"0", "1"}
            if stem in {*names, *variables} or not (numbered or token in ("w1", "w2")):
                digit = written[-1]
                reason = tr(
                    "a power is {stem}^{digit}, a product {digit}{stem}, and an index is "
                    "{stem}_{digit}",
                    stem=stem,
                    digit=digit,
                )
                literal = token in ("w1", "w2")
                end = (token.end_pos or 0) - 1
                raise (
                    ambiguous(typed, reason, end, "_")
                    if literal
                    else FormulaError(typed, reason, end)
                )
        slider = token == written.lower() and token not in ("x", "y", "e", "w1", "w2")
        if slider and cases.setdefault(token, written) != written:
            reason = tr(
                "{capital} and {letter} would be one slider; rename one",
                capital=token.upper(),
                letter=token,
            )
            raise FormulaError(typed, reason, at)


def pair_brackets(typed: str, scanned: list[Token]) -> Iterator[Token]:
    """Decides which bars open and which close, and names the mistakes that show between tokens."""
    opened: list[tuple[Token, bool]] = []
    before = Token("START", "", 0)
    for token in scanned:
        at = token.start_pos or 0
        innermost, takes_two = opened[-1] if opened else (before.update("START"), False)
        if token.type == "BAR":
            closes = innermost.type == "BAR_OPEN" and before.type in _ENDS_OPERAND
            token = token.update("BAR_CLOSE" if closes else "BAR_OPEN")
        if token.type in ("OPEN", "BAR_OPEN"):
            opened.append((token, before in CALLABLE and CALLABLE[before].arity == 2))
        elif token.type == "CLOSE" and not opened:
            raise FormulaError(typed, tr("this bracket closes nothing"), at)
        elif token.type == "CLOSE" and innermost.type == "BAR_OPEN":
            break
        elif token.type in ("CLOSE", "BAR_CLOSE"):
            opened.pop()
        elif token.type == "COMMA" and not takes_two:
            reason = tr("only max, min and pow take a comma; write decimals as 0.5")
            raise FormulaError(typed, reason, at)
        yield token
        before = token
    if opened:
        is_bar = opened[-1][0].type == "BAR_OPEN"
        raise FormulaError(
            typed,
            tr("this bar is never closed") if is_bar else tr("this bracket is never closed"),
            opened[-1][0].start_pos or 0,
        )
