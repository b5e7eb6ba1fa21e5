"""Finds what separates the cells of a text file, by trying each choice on its first lines."""

import re
from collections import Counter
from itertools import compress

from landscape.tables.texts import read_texts

SEPARATORS = "\t;|, "
"""Each is likelier than those before it to stand inside a value. The space is any run of blanks."""
_SAMPLE = 20_000


def find_separator(text: str) -> str:
    """Prefers a later separator only if it is better in one way, and no worse in the other."""
    lines = re.sub('"[^"]*"', "quoted", text[:_SAMPLE]).splitlines()
    best, to_beat = ",", (0, 0)
    for separator in SEPARATORS:
        score = _score(lines, separator)
        if score > to_beat and score[1] >= to_beat[1]:
            best, to_beat = separator, score
    return best


def _score(lines: list[str], separator: str) -> tuple[int, int]:
    """Counts the rows of the commonest length, and the characters of cells that are numbers."""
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
    return (
        max(Counter(map(len, rows)).values(), default=0),
        sum(len(cell.strip()) for row in rows for cell in row if cell in numbers),
    )
