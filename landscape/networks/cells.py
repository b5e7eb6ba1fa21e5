"""Splits a text file or an Excel workbook into cells."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import chardet
import numpy as np

from landscape.networks.separators import find_separator
from landscape.networks.texts import Places, Texts, read_texts
from landscape.text.errors import InputError
from landscape.text.messages import tr

MOST_BYTES = 5_000_000
MOST_UNPACKED_BYTES = 30_000_000
MOST_ROWS = 20_000
MOST_COLUMNS = 200
MOST_SHEETS = 10
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
# Titles, totals and margins make a file somewhat larger than its table.
_ROWS_READ, _COLUMNS_READ = 2 * MOST_ROWS, MOST_COLUMNS + 50
_ROWS_OF_A_SHEET = 2**20

_LONGEST_CELL = 1_000
_TOO_LARGE = tr(
    "the workbook unpacks to more than the limit of {limit} MB; save its table as CSV",
    limit=MOST_UNPACKED_BYTES // 10**6,
)
_JOINT = "\0"
_FILLED = re.compile(r"[^\s\0]")

Row = tuple[int, str]
"""The line on which it starts, and its cells with `_JOINT` between them."""


class CellRows(NamedTuple):
    """The rows that are not blank."""

    texts: Texts
    places: Places
    """By [row, column], each cell's place in `texts`. An empty cell's is 0."""
    lines: Places
    lengths: Places
    """How many cells each row was written with, counting the empty ones."""
    separator: str
    """Empty for a workbook."""
    notes: tuple[str, ...]


def read_cells(raw: bytes) -> CellRows:
    if len(raw) > MOST_BYTES:
        raise InputError(
            tr("the file is larger than the limit of {limit} MB", limit=MOST_BYTES // 10**6)
        )
    return _from_workbook(raw) if raw.startswith(b"PK\x03\x04") else _from_text(raw)


def _from_text(raw: bytes) -> CellRows:
    encoding = chardet.detect(raw, max_bytes=MOST_BYTES, include_encodings=ENCODINGS)["encoding"]
    try:
        text = raw.decode(encoding or "")
    except (LookupError, UnicodeDecodeError):
        raise InputError(
            tr("the file is not plain text; save it as CSV in UTF-8, or .xlsx")
        ) from None
    notes: tuple[str, ...] = ()
    if not raw.isascii() and not str(encoding).lower().startswith("utf"):
        notes = (
            tr(
                "Read as {encoding}. If names look garbled, save the file as UTF-8.",
                encoding=encoding,
            ),
        )
    separator = find_separator(text)
    return _cells(_limited(_text_rows(text, separator)), separator, notes)


def _text_rows(text: str, separator: str) -> Iterator[Row]:
    lines = io.StringIO(text.replace(_JOINT, ""), newline=None).readlines()
    if separator == " ":
        # R writes a quotation mark inside a value as \", and NumPy writes a header as a comment.
        lines = [line.replace("\t", " ").replace('\\"', '""').strip() for line in lines]
        lines = [line.removeprefix("# ") + "\n" for line in lines]
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    remaining, number = iter(lines), 1
    for line in remaining:
        row, spanned = line.rstrip("\n").replace(separator, _JOINT), 1
        if '"' in line or (separator == " " and "  " in line):
            try:
                reader = csv.reader(chain([line], remaining), **dialect)
                row, spanned = _JOINT.join(next(reader)), reader.line_num
                if spanned > 1:
                    # A stray quotation mark would otherwise make one cell of the rows below it.
                    next(
                        csv.reader(lines[number - 1 : number - 1 + spanned], strict=True, **dialect)
                    )
            except csv.Error:
                raise InputError(
                    tr("line {number} has a quotation mark that is not closed", number=number)
                ) from None
        yield number, row
        number += spanned


def _from_workbook(raw: bytes) -> CellRows:
    """The first sheet that holds a table, with the values that its formulas were saved with."""
    import openpyxl

    try:
        # The sizes can be trusted, since zipfile unpacks no more than they say.
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist())
        if unpacked > MOST_UNPACKED_BYTES:
            raise InputError(_TOO_LARGE)
        # It warns of styles and extensions that it leaves out, none of which hold values.
        warnings.filterwarnings("ignore", module="openpyxl")
        book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets[:MOST_SHEETS]:
            exact: set[str] = set()
            rows = _limited(_sheet_rows(sheet, exact))
            if sum(_JOINT in row.strip(_JOINT) for _, row in rows) > 3:
                note = tr(
                    "Read the sheet “{title:.40}”, one of {sheets}.",
                    title=sheet.title,
                    sheets=len(sheets),
                )
                return _cells(rows, "", (note,) if len(sheets) > 1 else (), exact)
    except InputError:
        raise
    except Exception:  # A damaged workbook raises errors of many types, from ZIP, XML and openpyxl.
        raise InputError(
            tr(
                "the file is not plain text, nor a workbook that can be read; save it as CSV or "
                ".xlsx"
            )
        ) from None
    raise InputError(
        tr("no sheet of the workbook holds a table of at least two columns and four rows")
    )


def _sheet_rows(sheet: Any, exact: set[str]) -> Iterator[Row]:
    """Adds to `exact` the texts that stand for numbers with decimals."""
    rows = sheet.iter_rows(1, _ROWS_OF_A_SHEET, 1, _COLUMNS_READ, values_only=True)
    size = 0
    for line, values in enumerate(rows, 1):
        if values.count(None) < len(values):
            exact.update(str(value) for value in values if isinstance(value, float))
            row = _JOINT.join(["" if v is None else str(v)[:_LONGEST_CELL] for v in values])
            # A workbook stores a text once, however many cells repeat it.
            if (size := size + len(row)) > MOST_UNPACKED_BYTES:
                raise InputError(_TOO_LARGE)
            yield line, row


def _limited(rows: Iterable[Row]) -> list[Row]:
    """Those that are not blank."""
    filled = (row for row in rows if _FILLED.search(row[1]))
    kept = list(islice(filled, _ROWS_READ + 1))
    if len(kept) > _ROWS_READ:
        raise InputError(
            tr(
                "the file has over {rows_read:,} rows, and the limit is {limit:,}",
                rows_read=_ROWS_READ,
                limit=MOST_ROWS,
            )
        )
    return kept


def _cells(
    rows: list[Row], separator: str, notes: tuple[str, ...], exact: Collection[str] = ()
) -> CellRows:
    lines, lengths = np.array([(n, row.count(_JOINT) + 1) for n, row in rows], int).reshape(-1, 2).T
    trimmed = [row.rstrip(_JOINT) for _, row in rows]
    widths = lengths - [len(row) - len(kept) for (_, row), kept in zip(rows, trimmed, strict=True)]
    if (too_wide := widths >= _COLUMNS_READ).any():
        line = lines[too_wide.argmax()]
        raise InputError(
            tr(
                "line {line} has too many columns: the limit is {limit}",
                line=line,
                limit=MOST_COLUMNS,
            )
        )
    # The empty cell that comes first gives the empty text place 0.
    written, found = _different_cells(_JOINT.join(["", *trimmed, ""]))
    texts = read_texts(written, exact)
    places = np.zeros((len(rows), int(widths.max(initial=0))), np.intp)
    blank_as_empty = np.where(texts.matching(""), 0, np.arange(len(written)))
    places[np.arange(places.shape[1]) < widths[:, None]] = blank_as_empty.take(found[1:])
    return CellRows(texts, places, lines, lengths, separator, notes)


def _different_cells(joined: str) -> tuple[Any, Places]:
    """An Arrow array of the different cells, and each cell's place in it. `_JOINT` ends each."""
    import pyarrow as pa
    import pyarrow.compute as pc

    # Arrow takes the bytes as they lie, which saves making millions of Python strings.
    data = joined.encode()
    offsets = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == ord(_JOINT)) + 1)
    cells = pa.StringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)
    ).dictionary_encode()
    return pc.utf8_rtrim(cells.dictionary, _JOINT), cells.indices.to_numpy()
