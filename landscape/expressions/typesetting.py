"""Turns typeset text, in Unicode or LaTeX, into plain lower-case signs and letters."""

import re
import unicodedata
from itertools import groupby
from typing import NamedTuple

from landscape.expressions.mistakes import FormulaError
from landscape.text.messages import tr

_SIGNS = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("×·⋅∙•∗⊙", "*"),
    **dict.fromkeys("÷∕⁄⊘", "/"),
    **dict.fromkeys("\u200b\u2061\u2062\ufeff", " "),
    **{"【": "[", "】": "]", "ˆ": "^", "∣": "|", "。": ".", "≔": "=", "∆": "δ"},
    **{"√": " sqrt ", "∛": r"\sqrt[3]", "∜": r"\sqrt[4]"},
    # Word groups with these, which like LaTeX's braces it does not show.
    **{"〖": "{", "〗": "}"},
}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_FONTS = "operatorname|text|textrm|math(?:rm|it|bf|cal|scr|sf)|boldsymbol|bm"
_LAYOUT = r"equation|align(?:ed)?|eqnarray|gather(?:ed)?|multline|split|(?:display)?math"
_GAP = r"(?:\s|[&~]|\\\\|\\[,;:! ]|\\q?quad\b)+"
_LATEX = [
    (r"^\s*\{\s*\\(?:display|text)style\b(.*)\}\s*$", r"\1"),
    # A Chinese keyboard's caret.
    (r"\.{6}(?=\s*[-\w({])", "^"),
    (r"sqrt\s*\(([^&()]+)&", r"\root_(\1)("),
    (rf"(?<!\\)\\[()\[\]]|\\(?:display|text)style\b|\\(?:begin|end)\{{(?:{_LAYOUT})\*?\}}", " "),
    (r"^[\s$]+|\$[\s$.,;]*$", " "),
    # Signs that lay out lines are spaces only beside an operator, or at either end.
    (rf"(^|[-+*/=]){_GAP}", r"\1 "),
    (rf"{_GAP}($|[-+*/=.,;]|\\(?:cdot|times)\b)", r" \1"),
    (r"(?<!\\)\\[,;:! ]|\\q?quad\b", " "),
    (r"\s*(?<!\.)[.,;]?\s*$", ""),
    (r"\\(?:left|bigg?l)\s*(?:\||\\l?vert\b)|\\lvert(?![a-z])", " abs("),
    (r"\\(?:right|bigg?r)\s*(?:\||\\r?vert\b)|\\rvert(?![a-z])", ")"),
    (r"\\(?:left|right|bigg?[lr]?)(?![a-z])", ""),
    (rf"\\(?:{_FONTS})\s*\{{([^{{}}]*)\}}", r" \1 "),
    (r"\\hat\s*(?:\{\s*y\s*\}|y)", "ŷ"),
    (r"\\ell(?![a-z])", "l"),
    (r"\\(?:cdot|times|ast|odot)(?![a-z])", "*"),
    (r"\\(?:div|oslash)(?![a-z])", "/"),
    (r"\\vert(?![a-z])", "|"),
    (r"\\[dtc](frac)", r"\\1"),
    # Without braces, each half of a fraction is one character: \frac12 is a half.
    (r"(\\frac)(?:\s*(\d)|\s+([a-z]))", r"\1{\2\3}"),
    (r"(\\frac\s*(?:\{[^{}]*\}|\\[a-z]+))\s*([a-z0-9])(?<!\\[a-z])(?<![a-z]{2})", r"\1{\2}"),
    (r"\\sqrt\s*\[([^\]]*)\]", r"\root_(\1)"),
    (r"(?<![a-z])([a-zα-ω]|theta)\[(\d)\]", r"\1_\2"),
    (r"(\^\s*(?:\d+|\{[^{}]*\}))\s*(_\s*(?:\d|\{\s*\d+\s*\}))", r"\2\1"),
    (r"(?<=[^\d\s])\s*\.([*/^])", r"\1"),
    (r"\\?\{|\[", "("),
    (r"\\?\}|\]", ")"),
]


class Plain(NamedTuple):
    text: str
    places: list[int]
    """For each character, where it came from in the text as typed."""

    def replaced(self, pattern: str, template: str) -> "Plain":
        r"""Works like `re.sub`, but characters keep their places. Only \1 to \9 are special."""
        kept: list[tuple[str, int]] = []
        done, pairs = 0, list(zip(self.text, self.places, strict=True))
        for match in re.finditer(pattern, self.text, re.DOTALL):
            kept += pairs[done : match.start()]
            for i, part in enumerate(re.split(r"\\(\d)", template)):
                literal = [(character, self.places[match.start()]) for character in part]
                kept += pairs[slice(*match.span(int(part)))] if i % 2 else literal
            done = match.end()
        return _joined(kept + pairs[done:])


def plain(typed: str) -> Plain:
    if sign := re.search("[ΣΠ∑∏]", typed):
        reason = tr("write the terms out: “{sign}” cannot be used", sign=sign[0])
        raise FormulaError(typed, reason, sign.start(), typed.translate({931: "σ", 928: "π"}))
    if (at := typed.find("——")) >= 0:
        reason = tr("—— is a Chinese keyboard's underscore; type _ for an index, or - to subtract")
        raise FormulaError(typed, reason, at, typed.replace("——", "--"))
    pieces: list[tuple[str, int]] = []
    for script, run in groupby(enumerate(typed), lambda pair: _script(pair[1])):
        spelt = [(_spelt(character), i) for i, character in run]
        pieces += [(script + "{", spelt[0][1]), *spelt, ("}", spelt[-1][1])] if script else spelt
    text = _joined([(character, i) for piece, i in pieces for character in piece])
    for pattern, template in _LATEX:
        text = text.replaced(pattern, template)
    if found := re.search(r"[$~&]|\\\\|\\(?:begin|end)\([a-z*]+\)", text.text):
        at, end = text.places[found.start()], text.places[found.end() - 1] + 1
        reason = tr("“{sign}” cannot be used here{advice}", sign=typed[at:end], advice="")
        raise FormulaError(typed, reason, at, f"{typed[:at]} {typed[end:]}")
    return text


def _script(character: str) -> str:
    """Returns "^" for a raised character, "_" for a lowered one, and "" for any other."""
    tag = unicodedata.decomposition(character).partition(" ")[0]
    return "" if character in "ªº" else _SCRIPTS.get(tag, "")


def _spelt(character: str) -> str:
    if character in "ªº":
        return "°"
    parts = unicodedata.normalize("NFKC", _SIGNS.get(character, character)).lower()
    above, slash, below = parts.partition("⁄")
    if above and slash:
        return rf"\frac{{{above}}}{{{below}}}"
    return "".join(_SIGNS.get(part, part) for part in parts)


def _joined(pairs: list[tuple[str, int]]) -> Plain:
    return Plain("".join(character for character, _ in pairs), [place for _, place in pairs])
