"""From a formula as people type it to the few kinds of token that the grammar knows."""

import difflib
import re
import unicodedata
from collections.abc import Iterator

from lark import Token

from landscape.expressions.tree import FUNCTIONS

ALIASES = {
    "log": "ln",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "maximum": "max",
    "minimum": "min",
    "pi": "π",
    "alpha": "α",
    "beta": "β",
    "gamma": "γ",
    "kappa": "κ",
    "lambda": "λ",
    "sigma": "σ",
    "theta": "θ",
    "eta": "η",
    "mu": "μ",
    "omega": "ω",
    "epsilon": "ε",
}
_SIGNS = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("×·⋅∙•∗", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("[{【", "("),
    **dict.fromkeys("]}】", ")"),
    **dict.fromkeys("\u200b\ufeff$", " "),
    "ˆ": "^",
    "∣": "|",
    "√": " sqrt ",
}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_HEADING = re.compile(r"\s*([^\W\d]\w*)\s*(\([\w\s,()]*\))?\s*:?=")
_KNOWN = "|".join(sorted([*FUNCTIONS, *ALIASES], key=len, reverse=True))
_PIECE = re.compile(rf"{_KNOWN}|w(?:_?[12]|_\([12]\))|.")
_LEXEME = re.compile(
    r"""(?P<skip>\s+|\b(?:jax\.numpy|numpy|jnp|np|math|torch)\.|\\(?:left|right)|\\(?=[a-z]))
    |(?P<NUMBER>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)
    |(?P<indexed>(?<![a-z])(?:[a-zα-ω]\(-?[0-9]\)|[xyθ]_?[0-9]|[xyθ]_|w_?[03-9]))
    |(?P<word>(?:w(?:_?[12]|_\([12]\))|log10|log2|[a-zα-ω])+)
    |(?P<sign>\*\*|[-+*/^(),|])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_TYPES = {"+": "PLUS", "-": "MINUS", "*": "TIMES", "/": "OVER", "^": "POWER", "**": "POWER"}
_TYPES |= {"(": "OPEN", ")": "CLOSE", ",": "COMMA", "|": "BAR"}
_BARE = r"(?:[nv](?:\^[nv])?+)++"
_ENDS_OPERAND = ("NUMBER", "NAME", "CLOSE", "BAR_CLOSE")


class SpellingError(Exception):
    def __init__(self, reason: str, position: int) -> None:
        self.reason, self.position = reason, position


def tokens(typed: str) -> list[Token]:
    """Each token's `start_pos` is its place in the text as typed."""
    listed = list(_pair_brackets(_scan(typed)))
    letters = {"FUNCTION": "f", "NUMBER": "n", "NAME": "v", "BAR_OPEN": "<", "BAR_CLOSE": ">"}
    # One character a token, so that patterns of tokens are regular expressions.
    shape = "".join(letters.get(token.type, token.replace("**", "^")) for token in listed)
    _refuse_ambiguity(typed, listed, shape)
    return list(_bracket_bare_calls(listed, shape))


def _refuse_ambiguity(typed: str, listed: list[Token], shape: str) -> None:
    """Where people mean two different things by the same text, they are asked which."""
    places = [token.start_pos or 0 for token in listed]
    for match in re.finditer(rf"f(?:\^n)?+{_BARE}(?=[*/][nv])", shape):
        if (name := listed[match.start()]) != "sqrt":
            raise SpellingError(f"put brackets round what {name} applies to", places[match.start()])
    for match in re.finditer(r"(?=v\^-?[nv](v))", shape):
        after = places[match.start(1)]
        if listed[match.start()] == "e" and not typed[after - 1].isspace():
            raise SpellingError("put the exponent in brackets, as in e^(2x), or * after it", after)
    cases: dict[str, str] = {}
    for token, at in zip(listed, places, strict=True):
        slider = token.type == "NAME" and token == typed[at].lower() and token not in "xye"
        if slider and cases.setdefault(token, typed[at]) != typed[at]:
            raise SpellingError(f"{token.upper()} and {token} would be one slider; rename one", at)


def _plain(typed: str) -> tuple[str, list[int]]:
    """Lower case and plain signs, with the place that each character came from."""
    pieces = []
    for i, character in enumerate(typed):
        piece = unicodedata.normalize("NFKC", _SIGNS.get(character, character)).lower()
        piece = "".join(_SIGNS.get(part, part) for part in piece)
        if character in _RAISED and (i == 0 or typed[i - 1] not in _RAISED):
            piece = "^" + piece
        if "/" in piece[1:] and typed[i - 1 : i].isdigit():
            raise SpellingError("write a mixed number as a decimal, such as 1.5", i)
        pieces.append(f"({piece})" if "/" in piece[1:] else piece)
    return "".join(pieces), [i for i, piece in enumerate(pieces) for _ in piece]


def _scan(typed: str) -> Iterator[Token]:
    text, places = _plain(typed)
    heading = _HEADING.match(text)
    if heading and heading[1] in ("x", "y") and "w" not in text:
        raise SpellingError(f"{heading[1]} is a coordinate; type the loss alone, or L = …", 0)
    for match in _LEXEME.finditer(text, heading.end() if heading else 0):
        kind, at = match.lastgroup, places[match.start()]
        if kind == "other":
            raise SpellingError(f"“{typed[at]}” cannot be used here", at)
        if kind == "indexed":
            advice = "the coordinates are x and y, or w1 and w2; a power is x^2, a product 2x"
            raise SpellingError(f"an index is not understood here: {advice}", at)
        if kind == "word":
            called = text[match.end() :].lstrip().startswith("(")
            yield from _split_word(match[0], places[match.start() :], called)
        elif kind != "skip":
            yield Token(_TYPES.get(match[0], "NUMBER"), match[0], at)


def _split_word(word: str, places: list[int], called: bool) -> Iterator[Token]:
    """ "xy" and "asinx" are products, but a misspelt function must not become a row of sliders."""
    pieces = [(re.sub("[_()]", "", m[0]), places[m.start()]) for m in _PIECE.finditer(word)]
    names = [ALIASES.get(piece, piece) for piece, _ in pieces]
    strange = sum(len(piece) == 1 and piece not in "xyeπ" for piece, _ in pieces)
    strange += "e" in names[:-1]
    inner_call = any(name in FUNCTIONS for name in names[:-1])
    # In "sinn(x)", the brackets were meant for the whole word.
    doubtful = called and names[-1] not in FUNCTIONS and inner_call
    if strange > 1 or doubtful:
        close = difflib.get_close_matches(word, FUNCTIONS, n=1, cutoff=0.75)
        advice = f"did you mean {close[0]}?" if close else "for a product, put * between letters"
        raise SpellingError(f"“{word}” is not a known function; {advice}", places[0])
    for name, (_, at) in zip(names, pieces, strict=True):
        yield Token("FUNCTION" if name in FUNCTIONS else "NAME", name, at)


def _pair_brackets(scanned: Iterator[Token]) -> Iterator[Token]:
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
            opened.append((token, before.type == "FUNCTION" and FUNCTIONS[before].arity == 2))
        elif token.type == "CLOSE" and not opened:
            raise SpellingError("this bracket closes nothing", at)
        elif token.type == "CLOSE" and innermost.type == "BAR_OPEN":
            break
        elif token.type in ("CLOSE", "BAR_CLOSE"):
            opened.pop()
        elif token.type == "COMMA" and not takes_two:
            raise SpellingError("only max and min take a comma; write decimals as 0.5", at)
        elif token.type == "NUMBER" and before.type in ("NAME", "NUMBER"):
            raise SpellingError(f"put an operator before {token}, such as * or ^", at)
        yield token
        before = token
    if opened:
        what = "bar" if opened[-1][0].type == "BAR_OPEN" else "bracket"
        raise SpellingError(f"this {what} is never closed", opened[-1][0].start_pos or 0)


def _bracket_bare_calls(listed: list[Token], shape: str) -> Iterator[Token]:
    """Reads "sin 2x" as sin(2x), and "sin x cos y" as sin(x) cos(y)."""
    spans = [match.span(1) for match in re.finditer(rf"f(?:\^n)?+({_BARE}|<[^<>]*>)", shape)]
    for i, token in enumerate(listed):
        if any(i == first for first, _ in spans):
            yield token.update("OPEN", "(")
        yield token
        if any(i + 1 == stop for _, stop in spans):
            yield token.update("CLOSE", ")")
