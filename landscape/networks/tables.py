"""Reads a CSV or TSV file into a header and rows of text. Libraries find encoding and dialect."""

import csv
import io
from collections import Counter
from typing import NamedTuple

import chardet

from landscape.errors import InputError
from landscape.words import plural

MOST_BYTES = 5_000_000
MOST_ROWS = 20_000
MOST_COLUMNS = 200
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def width(self) -> int:
        return max(i for i, cell in enumerate(self.cells) if cell) + 1


class Table(NamedTuple):
    header: tuple[str, ...]
    rows: list[Row]
    """Each as wide as the header."""
    notes: tuple[str, ...]


def parse_table(raw: bytes) -> Table:
    if len(raw) > MOST_BYTES:
        raise InputError(f"the file is larger than the limit of {MOST_BYTES // 10**6} MB")
    text, encoding = _decoded(raw)
    rows = _rows(text)
    wide = [row for row in rows if row.filled > 1]
    if len(wide) < 2:
        raise InputError(
            "the file needs a header and rows of at least two columns, "
            "separated by commas, semicolons or tabs"
        )
    if len(wide) > MOST_ROWS + 1:
        raise InputError(f"the file has {len(wide) - 1:,} rows, and the limit is {MOST_ROWS:,}")
    # A title fills fewer cells than the table does. A header may leave one out, over row numbers.
    usual = Counter(row.filled for row in wide).most_common(1)[0][0]
    head = next(row for row in wide if row.filled >= usual - (not row.cells[0]))
    body = [row for row in rows if row.line > head.line and row.cells != head.cells]
    if head.width > MOST_COLUMNS:
        raise InputError(f"the file has {head.width:,} columns, and the limit is {MOST_COLUMNS}")
    for row in body:
        if row.width > head.width:
            raise InputError(
                f"line {row.line} has {row.width} cells, but the header on line {head.line} has "
                f"{head.width}; name every column, and quote any value that holds the separator"
            )
    above = sum(row.line < head.line for row in rows)
    notes: tuple[str, ...] = (
        (f"Skipped {plural(above, 'line')} above the header.",) if above else ()
    )
    if not raw.isascii() and not encoding.lower().startswith("utf"):
        notes += (f"Read as {encoding}. If names look garbled, save the file as UTF-8.",)
    padded = [Row(line, (cells + [""] * head.width)[: head.width]) for line, cells in body]
    return Table(_names(head.cells[: head.width]), padded, notes)


def _decoded(raw: bytes) -> tuple[str, str]:
    encoding = chardet.detect(raw, max_bytes=MOST_BYTES, include_encodings=ENCODINGS)["encoding"]
    try:
        return raw.decode(encoding or ""), encoding or ""
    except (LookupError, UnicodeDecodeError):
        raise InputError("the file is not plain text; save it as CSV in UTF-8") from None


def _rows(text: str) -> list[Row]:
    """Those that are not blank."""
    # Its import is slow enough to be felt at every start.
    import clevercsv

    try:
        sample = "\n".join([line for line in text[:50_000].splitlines() if line.strip()][:100])
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=",;\t|")
        delimiter = (dialect and dialect.delimiter) or ","
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        rows = (Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
        return [row for row in rows if any(row.cells)]
    except (csv.Error, clevercsv.Error) as error:
        raise InputError(f"the file cannot be read as CSV: {error}") from None


def _names(cells: list[str]) -> tuple[str, ...]:
    """Every column gets a name of its own."""
    names = [" ".join(cell.split()) or f"column {i + 1}" for i, cell in enumerate(cells)]
    return tuple(f"{n} (column {i + 1})" if n in names[:i] else n for i, n in enumerate(names))
