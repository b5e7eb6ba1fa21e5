"""Splits a text file or an Excel workbook into cells."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import compress
from typing import Any, NamedTuple

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landscape.tables.options import MOST_BYTES, MOST_COLUMNS, MOST_ROWS
from landscape.tables.separators import find_separator
from landscape.tables.texts import IntArray, Mask, Texts, read_texts
from landscape.text.errors import InputError
from landscape.text.messages import tr

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
MOST_UNPACKED_BYTES = 30_000_000
# Titles, totals and margins make a file somewhat larger than its table.
_SPARE_ROWS, _SPARE_COLUMNS = 20_000, 50
_ROWS_OF_A_SHEET = 2**20
_SHEETS_SEARCHED = 10
_ZIP = b"PK\3\4"
_UNREADABLE = tr(
    "the file is not plain text, nor a workbook that can be read; save it as CSV or .xlsx"
)
_TOO_LARGE = tr(
    "the workbook unpacks to more than the limit of {limit} MB; save its table as CSV",
    limit=MOST_UNPACKED_BYTES // 10**6,
)

NumberedRows = Iterable[tuple[int, list[str]]]


class Table(NamedTuple):
    """Holds rows of cells: at first all those of a file that are not blank, and later its data."""

    texts: Texts
    cells: IntArray
    """Gives each cell's index in `texts`, by [row, column]. An empty cell has 0."""
    lines: IntArray
    lengths: IntArray
    """Counts the cells that each row was written with, the empty ones included."""
    separator: str
    header: tuple[str, ...] = ()
    has_header: bool = False
    notes: tuple[str, ...] = ()

    def on_rows(self, rows: Mask) -> "Table":
        return self._replace(
            cells=self.cells[rows], lines=self.lines[rows], lengths=self.lengths[rows]
        )

    def quote(self, row: int, column: int) -> str:
        [text] = self.texts.spell([self.cells[row, column]])
        return tr("line {line} has “{text:.30}”", line=self.lines[row], text=text)


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(tr("the file has too many rows: the limit is {limit:,}", limit=MOST_ROWS))
    if columns > MOST_COLUMNS:
        raise InputError(
            tr("the file has too many columns: the limit is {limit}", limit=MOST_COLUMNS)
        )


def read_cells(raw: bytes, notes: list[str]) -> Table:
    with _reading(raw):
        return _read_workbook(raw, notes) if raw.startswith(_ZIP) else _read_text(raw, notes)


def read_sheets(raw: bytes) -> list[list[list[str]]]:
    """Returns each sheet's rows as they were written, apart from blank ones. Text is one sheet."""
    with _reading(raw):
        if raw.startswith(_ZIP):
            sheets = [(row for _, row in _worksheet_rows(one, set())) for one in _worksheets(raw)]
        else:
            text = _decoded(raw, [])
            # People write spaces in names, so here a space separates nothing.
            separator = find_separator(text.replace(" ", "_"))
            csv.field_size_limit(MOST_BYTES)
            sheets = [(row for row in csv.reader(io.StringIO(text, ""), delimiter=separator))]
        kept = ([row for row in rows if "".join(row).strip()] for rows in sheets[:_SHEETS_SEARCHED])
        return list(map(_without_empty_columns, kept))


def _without_empty_columns(rows: list[list[str]]) -> list[list[str]]:
    """A worksheet's rows are all padded to the widest that is read."""
    width = max((i + 1 for row in rows for i, cell in enumerate(row) if cell), default=0)
    return [row[:width] for row in rows]


@contextmanager
def _reading(raw: bytes) -> Iterator[None]:
    if len(raw) > MOST_BYTES:
        raise InputError(
            tr("the file is larger than the limit of {limit} MB", limit=MOST_BYTES // 10**6)
        )
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # A damaged file raises many types, from codecs, ZIP and XML.
        raise InputError(_UNREADABLE) from error


def _read_text(raw: bytes, notes: list[str]) -> Table:
    text = _decoded(raw, notes)
    separator = find_separator(text)
    return _table(_text_rows(text, separator), separator, set())


def _decoded(raw: bytes, notes: list[str]) -> str:
    encoding = chardet.detect(raw, max_bytes=MOST_BYTES, include_encodings=ENCODINGS)["encoding"]
    text = raw.decode(str(encoding))
    if not raw.isascii() and not str(encoding).lower().startswith("utf"):
        note = tr(
            "Read as {encoding}. If names look garbled, save the file as UTF-8.", encoding=encoding
        )
        notes.append(note)
    return text


def _text_rows(text: str, separator: str) -> NumberedRows:
    lines = io.StringIO(text, newline=None).readlines()
    if separator == " ":
        # R writes a quotation mark inside a value as \", and NumPy writes a header as a comment.
        lines = [line.replace("\t", " ").replace('\\"', '""').strip() for line in lines]
        lines = [line.removeprefix("# ") + "\n" for line in lines]
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for row in reader:
            if len(spanned := lines[start : reader.line_num]) > 1:
                _check_cell_of_several_lines(spanned, reader.dialect, len(row))
            yield start + 1, row
            start = reader.line_num
    except csv.Error:
        raise InputError(
            tr("line {number} has a quotation mark that is not closed", number=start + 1)
        ) from None


def _check_cell_of_several_lines(lines: list[str], dialect: Any, length: int) -> None:
    """Raises if a stray quotation mark, or a pair of them, has made one cell of whole rows."""
    next(csv.reader(lines, dialect, strict=True))
    if {len(line.split(dialect.delimiter)) for line in lines} == {length}:
        raise csv.Error


def _worksheets(raw: bytes) -> list[Any]:
    """Returns the visible sheets, with the values that formulas were saved with."""
    import openpyxl

    # The sizes can be trusted, since zipfile unpacks no more than they say.
    parts = zipfile.ZipFile(io.BytesIO(raw)).infolist()
    if sum(part.file_size for part in parts) > MOST_UNPACKED_BYTES:
        raise InputError(_TOO_LARGE)
    # It warns of styles and extensions that it leaves out, none of which hold values.
    warnings.filterwarnings("ignore", module="openpyxl")
    book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
    return [worksheet for worksheet in book.worksheets if worksheet.sheet_state == "visible"]


def _read_workbook(raw: bytes, notes: list[str]) -> Table:
    """Reads the first sheet that holds a table."""
    visible = _worksheets(raw)
    for worksheet in visible[:_SHEETS_SEARCHED]:
        exact: set[str] = set()
        table = _table(_worksheet_rows(worksheet, exact), "", exact)
        if (np.count_nonzero(table.cells, 1) > 1).sum() > 3:
            if len(visible) > 1:
                title, sheets = worksheet.title, len(visible)
                notes.append(
                    tr("Read the sheet “{title:.40}”, one of {sheets}.", title=title, sheets=sheets)
                )
            return table
    raise InputError(
        tr("no sheet of the workbook holds a table of at least two columns and four rows")
    )


def _worksheet_rows(worksheet: Any, exact: set[str]) -> NumberedRows:
    """Yields the rows as text, and adds to `exact` the texts of numbers with decimals."""
    size, width = 0, MOST_COLUMNS + _SPARE_COLUMNS + 1
    rows = worksheet.iter_rows(1, _ROWS_OF_A_SHEET, 1, width, values_only=True)
    for line, values in enumerate(rows, 1):
        if values.count(None) < width:
            exact.update(str(value) for value in values if isinstance(value, float))
            row = ["" if value is None else str(value) for value in values]
            # A workbook stores a text once, however many cells repeat it.
            if (size := size + len("".join(row))) > MOST_UNPACKED_BYTES:
                raise InputError(_TOO_LARGE)
            yield line, row


def _table(rows: NumberedRows, separator: str, exact: set[str]) -> Table:
    # The empty text comes first, which gives it the index 0.
    written, lines, lengths, widths = [""], list[int](), [], []
    for line, row in rows:
        if "".join(row).strip():
            # The width reaches to the last cell that is not empty.
            width = next(compress(range(len(row), 0, -1), reversed(row)))
            check_size(len(lines) - _SPARE_ROWS, width - _SPARE_COLUMNS)
            written += row[:width]
            lines.append(line)
            lengths.append(len(row))
            widths.append(width)
    encoded = pc.utf8_trim_whitespace(pa.array(written, pa.string())).dictionary_encode()
    cells = np.zeros((len(lines), max(widths, default=0)), np.intp)
    cells[np.arange(cells.shape[1]) < np.c_[widths]] = encoded.indices[1:]
    texts = read_texts(encoded.dictionary, exact)
    return Table(texts, cells, np.array(lines), np.array(lengths), separator)
