"""Respells a formula or a rule from a version 1 link or file, so that it keeps its meaning.

Version 1 read doubtful text literally, so that σ(x) was a slider times x, and its first release
ignored a heading.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress

from landscape.expressions import assignments
from landscape.expressions.mistakes import FormulaError
from landscape.expressions.parse import parse
from landscape.expressions.spelling import heading
from landscape.text.errors import InputError

_ONCE_SLIDERS = {
    "σ": (r"(σ|sigma)(?=\s*(?:[(\[{（]|\\left))", r"\1*"),
    "p": (r"log1p", "log(1p)"),
    "f": (r"fabs", "f*abs"),
}


def saved_formula(text: str, sliders: Collection[str]) -> str:
    """Returns the least changed spelling that has the sliders which were saved with it."""

    def fit(candidate: str) -> tuple[bool, bool]:
        try:
            found = set(parse(candidate).sliders)
        except InputError:
            return False, False
        return found >= set(sliders), found == set(sliders)

    oldest = text
    for name in _ONCE_SLIDERS.keys() & set(sliders):
        oldest = re.sub(*_ONCE_SLIDERS[name], oldest, flags=re.IGNORECASE)
    oldest = _literally(oldest, parse)
    headless = text
    with suppress(InputError):
        headless = oldest[heading(oldest).end :].strip()
    return max(text, _literally(text, parse), headless, key=fit)


def saved_rule(text: str) -> str:
    """Returns the rule under the line that has each of its names taken as it is written."""
    return _literally(f"{assignments.LITERAL}\n{text}", assignments.read)


def without_word_roots(text: str) -> str:
    """Replaces the & of √(3&x) with a space, which is how version 1 read it."""
    return re.sub(r"((?:√|sqrt)\s*\([^&()]+)&", r"\1 ", text)


def _literally(text: str, read: Callable[[str], object]) -> str:
    # Each round settles one doubtful place, and there are fewer of those than characters.
    for _ in text:
        try:
            read(text)
            break
        except InputError as error:
            if not (isinstance(error, FormulaError) and error.literally):
                break
            text = error.literally
    return text
