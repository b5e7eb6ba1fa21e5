"""Finds the table among a file's cells: its header, if it has one, and its rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from landscape.networks.cells import MOST_COLUMNS, MOST_ROWS, CellRows, read_cells
from landscape.networks.texts import Mask, Places, Texts
from landscape.text.errors import InputError
from landscape.text.messages import plural, tr

MOST_CLASSES = 20
_ROWS_SEARCHED = 100
"""For the first row of data."""
_ROWS_COMPARED = 1_000
"""With a row, to see whether it is like them."""


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    texts: Texts
    places: Places
    """By [row, column], each cell's place in `texts`."""
    lines: Places
    separator: str
    has_header: bool
    """If not, the names in `header` are made up."""
    notes: tuple[str, ...]

    def without(self, rows: Mask) -> Self:
        return replace(self, places=self.places[~rows], lines=self.lines[~rows])

    def quote(self, row: int, column: int) -> str:
        [text] = self.texts.spell([self.places[row, column]])
        return tr("line {line} has “{text:.30}”", line=self.lines[row], text=text)


def name_lines(lines: Places) -> str:
    numbers = ", ".join([*map(str, lines[:5]), "…"][: len(lines)])
    return plural("line {numbers}", "lines {numbers}", len(lines), numbers=numbers)


def parse_table(raw: bytes) -> Table:
    cells = read_cells(raw)
    if ((cells.places > 0).sum(1) > 1).sum() < 2:
        raise InputError(
            tr(
                "the file needs a header and rows of at least two columns, separated by commas, "
                "semicolons, tabs or spaces"
            )
        )
    layout, notes = _Layout(cells), list(cells.notes)
    head, start = layout.header_and_start()
    if above := start if head is None else head:
        skipped = plural("{count} line", "{count} lines", above)
        notes.append(
            tr("Skipped {lines} above the table.", lines=skipped)
            if head is None
            else tr("Skipped {lines} above the header.", lines=skipped)
        )
    body = np.arange(len(cells.lines)) >= start
    names = np.zeros(cells.places.shape[1], int) if head is None else cells.places[head]
    if head is None:
        notes.append(
            tr("The first row looks like data and not a header, so the columns are numbered.")
        )
    elif not layout.is_plainly_header(head):
        notes.append(
            tr(
                "Line {line} is taken as the header. If it is data, add one.",
                line=cells.lines[head],
            )
        )

    copies = body & (cells.places == names).all(1)
    if copies.any():
        notes.append(
            tr(
                "Skipped the header where it is repeated: {lines}.",
                lines=name_lines(cells.lines[copies]),
            )
        )
    remarks = body & ~copies & layout.remarks(start)
    if remarks.any():
        first = cells.places[remarks][0]
        notes.append(
            tr(
                "Skipped what is not a row of data: {lines}, beginning “{text:.30}”.",
                lines=name_lines(cells.lines[remarks]),
                text=cells.texts.spell(first[first > 0])[0],
            )
        )
    body &= ~(copies | remarks)
    if head is not None and layout.lacks_name_for_row_names(head):
        names, head = np.roll(names, 1), start
        notes.append(
            tr("The header is one cell short, so the first column is taken to name the rows.")
        )
    layout.refuse_long_rows(body, head)

    used = (names > 0) | (cells.places[body] > 0).any(0)
    if used.sum() > MOST_COLUMNS:
        raise InputError(
            tr(
                "the file has {count:,} columns, and the limit is {limit}",
                count=used.sum(),
                limit=MOST_COLUMNS,
            )
        )
    if body.sum() > MOST_ROWS:
        raise InputError(
            tr(
                "the file has {count:,} rows, and the limit is {limit:,}",
                count=body.sum(),
                limit=MOST_ROWS,
            )
        )
    header = _names(cells.texts.spell(names[used]))
    places, lines = np.asfortranarray(cells.places[body][:, used]), cells.lines[body]
    return Table(
        header, cells.texts, places, lines, cells.separator, head is not None, tuple(notes)
    )


class _Layout:
    """What most rows look like, and so which rows are something else."""

    def __init__(self, cells: CellRows) -> None:
        self.cells, filled = cells, cells.places > 0
        self.counts = filled.sum(1)
        self.widths = filled.shape[1] - filled[:, ::-1].argmax(1)
        """Up to each row's last cell that is not empty."""
        self.wide = self.counts > 1
        self.usual_count, self.usual_width, self.usual_length = (
            int(np.bincount(sizes[self.wide]).argmax())
            for sizes in (self.counts, self.widths, cells.lengths)
        )
        self.is_word, is_number = (
            kind[cells.places] for kind in (cells.texts.is_word, cells.texts.is_number)
        )
        self.numeric = is_number[self.wide].sum(0) >= self.is_word[self.wide].sum(0).clip(1)
        self.numbers = (is_number & self.numeric).sum(1)
        self.misplaced = (self.is_word & self.numeric).sum(1)
        """How many words each row has in the columns of numbers."""
        self.sample = cells.texts.keys[cells.places[self.wide][:_ROWS_COMPARED]]
        kinds = (np.diff(np.sort(self.sample, 0), axis=0) != 0).sum(0)
        self.categorical = ~self.numeric & (kinds <= min(MOST_CLASSES, len(self.sample) / 2))

    def header_and_start(self) -> tuple[int | None, int]:
        """The header's row, if there is one, and the row at which the table's body starts."""
        rows = np.flatnonzero(self.wide)[:_ROWS_SEARCHED].tolist()
        others: list[int] = []
        for row in rows:
            names_by_number = self._counts_up(row) and not any(map(self._spans, others))
            if names_by_number or not self._is_data(row):
                others.append(row)
            elif self.counts[row] >= self.usual_count:
                break
        if not others and rows[0] and self.usual_length == 2:
            # It is one column after all, and its commas are decimal marks.
            others = [rows[0] - 1]
        if not others:
            return None, rows[0]
        head = max(others, key=self._fitness_as_header)
        return head, head + 1

    def _is_data(self, row: int) -> bool:
        """A header has words over numbers, and words that its columns never use again."""
        same = self.sample == self.cells.texts.keys[self.cells.places[row]]
        copies = same.all(1)
        # A few copies of the row may be a repeated header. Many are data.
        recurs = same[~copies].any(0) | (copies.sum() - 1 > len(copies) / 5)
        familiar = (self.is_word[row] & ~self.numeric & recurs).sum()
        foreign = self.misplaced[row] + (self.is_word[row] & self.categorical & ~recurs).sum()
        return bool(familiar > foreign or (self.numbers[row] and not foreign))

    def _counts_up(self, row: int) -> bool:
        """As do columns that are named for years, or numbered by pandas."""
        values = self.cells.texts.numbers["."][self.cells.places[row]]
        values = values[np.isfinite(values)]
        are_years = np.isin(values, np.arange(1900, 2100)).all() and (np.diff(values) > 0).all()
        are_places = len(values) > 2 and (values == np.arange(len(values))).all()
        return bool(len(values) > 1 and (are_years or are_places))

    def _spans(self, row: int) -> bool:
        """Whether the row reaches across the table. Split at spaces, a title can reach further."""
        beyond = self.widths[row] - self.usual_width
        reaches = beyond == 0 if self.cells.separator == " " else beyond >= 0
        return bool(reaches) or self.lacks_name_for_row_names(row)

    def _fitness_as_header(self, row: int) -> tuple[int, ...]:
        """Of rows that tie the first is taken, since a row of units comes after the names."""
        if not self.numeric.any():
            return (self._spans(row),)
        names, blank_lines_above = set(self.cells.places[row]) - {0}, self.cells.lines[row] - row
        return self._spans(row), self.misplaced[row], len(names), blank_lines_above

    def is_plainly_header(self, row: int) -> bool:
        return bool(self.misplaced[row] > self.numbers[row])

    def lacks_name_for_row_names(self, row: int) -> bool:
        """R writes a name or a number before each row, and nothing above them."""
        if self.cells.lengths[row] != self.usual_length - 1:
            return False
        first = self.cells.places[row + 1 :, 0][self.cells.lengths[row + 1 :] == self.usual_length]
        values = self.cells.texts.numbers["."][first]
        return len(np.unique(first)) == len(first) and not (np.floor(values) < values).any()

    def remarks(self, start: int) -> Mask:
        """Units under the header, headings between the rows, and footnotes."""
        rows = np.arange(len(self.counts))
        is_full = self.counts >= self.usual_count
        has_data = (rows >= start) & (self.numbers > 0)
        before = np.cumsum(has_data) == 0
        after = rows > rows[is_full & (self.cells.lengths <= self.usual_length)].max(initial=0)
        only_words = ~has_data & (before | after | ~is_full)
        is_footnote = after & ~is_full & (self.counts <= 2)
        is_alone = ~self.wide & self.is_word.any(1)
        return is_alone | ((self.misplaced > 0) & (only_words | is_footnote))

    def refuse_long_rows(self, body: Mask, model: int | None) -> None:
        """A separator inside a value moves the cells after it into the wrong columns."""
        lines, lengths = self.cells.lines, self.cells.lengths
        if model is None:
            model = int((body & (lengths == self.usual_length)).argmax())
        too_long = body & (lengths > lengths[model]) & (self.widths > self.widths[model])
        if too_long.any():
            row = too_long.argmax()
            raise InputError(
                tr(
                    "line {line} has {cells} cells, but line {other} has {usual}; name every "
                    "column, and quote any value that holds the separator",
                    line=lines[row],
                    cells=self.widths[row],
                    other=lines[model],
                    usual=self.widths[model],
                )
            )


def _names(cells: list[str]) -> tuple[str, ...]:
    """Every column gets a name of its own."""
    names = [
        " ".join(cell.split()) or tr("column {number}", number=i + 1)
        for i, cell in enumerate(cells)
    ]
    return tuple(
        tr("{name} (column {number})", name=n, number=i + 1) if n in names[:i] else n
        for i, n in enumerate(names)
    )
