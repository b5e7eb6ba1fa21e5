"""Keeps the meaning of a formula that version 1 saved, where today's reader would differ.

Version 1 ignored a heading and read doubtful text literally, so that σ(x) was a slider times x.
"""

import re
from collections.abc import Collection

from landscape.expressions.mistakes import FormulaError
from landscape.expressions.parse import parse
from landscape.expressions.spelling import heading
from landscape.text.errors import InputError

_ONCE_SLIDERS = {
    "σ": (r"(σ|sigma)(?=\s*(?:[(\[{（]|\\left))", r"\1*"),
    "p": (r"log1p", "log(1p)"),
    "f": (r"fabs", "f*abs"),
}


def as_saved(text: str, sliders: Collection[str]) -> str:
    """The text itself; or, if that has other sliders than those saved with it, its old meaning."""

    def fit(candidate: str) -> tuple[bool, bool]:
        try:
            found = set(parse(candidate).sliders)
        except InputError:
            return False, False
        return found >= set(sliders), found == set(sliders)

    return text if all(fit(text)) else max(text, _literally(text, sliders), key=fit)


def _literally(text: str, sliders: Collection[str]) -> str:
    for name in _ONCE_SLIDERS.keys() & set(sliders):
        text = re.sub(*_ONCE_SLIDERS[name], text, flags=re.IGNORECASE)
    # Each round settles one doubtful place, and there are fewer of those than characters.
    for _ in text:
        try:
            parse(text)
            return text[heading(text).end :].strip()
        except InputError as error:
            if not (isinstance(error, FormulaError) and error.literally):
                break
            text = error.literally
    return text
