"""Finds what separates the cells of a text file, by trying each choice on its first lines."""

import re
from collections import Counter
from itertools import compress
from typing import NamedTuple

from landscape.networks.texts import read_texts

SEPARATORS = "\t;|, "
"""Each is likelier than those before it to stand inside a value. The space is any run of blanks."""
_SAMPLE = 20_000


class _Fit(NamedTuple):
    even_rows: int
    """How many rows have the commonest number of cells."""
    in_numbers: int
    """How many characters stand in cells that are numbers."""


def find_separator(text: str) -> str:
    """A later one must be no worse in both ways: commas split “1,5;2,5” evenly, but not better."""
    lines = re.sub('"[^"]*"', "quoted", text[:_SAMPLE]).splitlines()
    best, to_beat = ",", _Fit(0, 0)
    for separator in SEPARATORS:
        fit = _fit(lines, separator)
        if fit != to_beat and all(new >= old for new, old in zip(fit, to_beat, strict=True)):
            best, to_beat = separator, fit
    return best


def _fit(lines: list[str], separator: str) -> _Fit:
    rows = [
        re.findall(r"[^ \t]+", line) if separator == " " else line.split(separator)
        for line in lines
    ]
    rows = [row for row in rows if len(row) > 1]
    cells = list({cell for row in rows for cell in row})
    numbers = set(compress(cells, read_texts(cells).is_number))
    if separator == " ":
        # Spaces split prose too, but they leave the true separator behind in its words.
        rows = [row for row in rows if not re.search("[,;|]", "".join(set(row) - numbers))]
    return _Fit(
        max(Counter(map(len, rows)).values(), default=0),
        sum(len(cell.strip()) for row in rows for cell in row if cell in numbers),
    )
