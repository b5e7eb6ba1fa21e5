"""Finds a table's header and its rows of data among titles, units and footnotes."""

import numpy as np

from landscape.tables.files import Table, check_size, read_cells
from landscape.tables.options import MOST_CLASSES
from landscape.tables.texts import IntArray, Mask
from landscape.text.errors import InputError
from landscape.text.messages import plural, tr

_ROWS_SEARCHED = 100
_ROWS_COMPARED = 1_000
_NO_TABLE = tr(
    "the file needs a header and rows of at least two columns, separated by commas, semicolons, "
    "tabs or spaces"
)
_NO_HEADER = tr("The first row looks like data and not a header, so the columns are numbered.")
_ROW_NAMES = tr("The header is one cell short, so the first column is taken to name the rows.")


def parse_table(raw: bytes) -> Table:
    notes: list[str] = []
    sheet = read_cells(raw, notes)
    layout = _Layout(sheet)
    header_row = layout.find_header()
    is_body = ~layout.find_remarks(header_row)
    if not is_body.all():
        notes.append(dropped_note(sheet.lines, ~is_body, tr("as titles, headings or footnotes")))

    if header_row is None:
        notes.append(_NO_HEADER)
        names = np.zeros_like(sheet.cells[0])
    else:
        names, line = sheet.cells[header_row], sheet.lines[header_row]
        is_body[header_row] = False
        if layout.misplaced[header_row] <= layout.numbers[header_row]:
            notes.append(
                tr("Line {line} is taken as the header. If it is data, add one.", line=line)
            )
        if layout.omits_row_names(header_row):
            notes.append(_ROW_NAMES)
            names, header_row = np.roll(names, 1), header_row + 1
    layout.refuse_long_rows(is_body, header_row)

    body = sheet.on_rows(is_body)
    is_used = (names > 0) | body.cells.any(0)
    check_size(len(body.lines), is_used.sum())
    return body._replace(
        cells=np.asfortranarray(body.cells[:, is_used]),
        header=_unique_names(sheet.texts.spell(names[is_used])),
        has_header=header_row is not None,
        notes=tuple(notes),
    )


def dropped_note(lines: IntArray, is_dropped: Mask, reason: str) -> str:
    """Words the note for dropped rows of any kind, so that each gives their count and lines."""
    count = int(is_dropped.sum())
    numbers = ", ".join([*map(str, lines[is_dropped][:5]), "…"][:count])
    return tr(
        "Dropped {count:,} of {total:,} rows {reason}: {lines}.",
        count=count,
        total=len(lines),
        reason=reason,
        lines=plural("line {numbers}", "lines {numbers}", count, numbers=numbers),
    )


class _Layout:
    """Measures what most rows look like, and so which rows are something else."""

    def __init__(self, sheet: Table) -> None:
        self.sheet, is_filled = sheet, sheet.cells > 0
        self.counts = is_filled.sum(1)
        self.is_wide = self.counts > 1
        if self.is_wide.sum() < 2:
            raise InputError(_NO_TABLE)
        self.widths = is_filled.shape[1] - is_filled[:, ::-1].argmax(1)
        """Counts each row's cells up to the last that is not empty."""
        usual_count, self.usual_width, self.usual_length = (
            np.bincount(sizes[self.is_wide]).argmax()
            for sizes in (self.counts, self.widths, sheet.lengths)
        )
        self.is_full = self.counts >= usual_count
        self.is_word = sheet.texts.is_word[sheet.cells]
        is_number = sheet.texts.is_number[sheet.cells]
        is_numeric = is_number[self.is_wide].sum(0) >= self.is_word[self.is_wide].sum(0).clip(1)
        self.numbers = (is_number & is_numeric).sum(1)
        self.misplaced = (self.is_word & is_numeric).sum(1)
        """Counts the words that each row has in the columns of numbers."""
        self.sample = sheet.texts.keys[sheet.cells[self.is_wide][:_ROWS_COMPARED]]
        kinds = (np.diff(np.sort(self.sample, 0), axis=0) != 0).sum(0)
        self.is_free_text = ~is_numeric & (kinds > min(MOST_CLASSES, len(self.sample) / 2))

    def find_header(self) -> int | None:
        """Returns the row that is most like a header, among those above the first row of data."""
        rows, above = np.flatnonzero(self.is_wide)[:_ROWS_SEARCHED].tolist(), []
        for row in rows:
            if not self._is_data(row):
                above.append(row)
            elif self.is_full[row]:
                break
        if not above and rows[0] and self.usual_length == 2:
            # It is one column after all, and its commas are decimal marks.
            return rows[0] - 1
        return max(above, key=self._header_score, default=None)

    def _is_data(self, row: int) -> bool:
        recurring, new = self._count_words(row)
        if self.misplaced[row] or not self.numbers[row]:
            return recurring > new
        # Columns may be named by rising numbers: years, the 0, 1, 2 of pandas, or wavelengths.
        numbers, last = self.sheet.texts.numbers["."][self.sheet.cells[[row, -1]]]
        numbers, last = numbers[~np.isnan(numbers)], last[~np.isnan(numbers)]
        is_year, is_last_year = np.isin([numbers, last], np.arange(1900, 2100))
        are_years = len(numbers) > 1 and is_year.all() and not is_last_year.any()
        are_indices = len(numbers) > 2 and (numbers == np.arange(len(numbers))).all()
        are_names = new and (len(numbers) > 2 or not (numbers % 1).any())
        return not ((np.diff(numbers) > 0).all() and (are_years or are_indices or are_names))

    def _count_words(self, row: int) -> tuple[int, int]:
        """Counts the row's words that recur in their columns, and those that stand out there."""
        same = self.sample == self.sheet.texts.keys[self.sheet.cells[row]]
        is_copy = same.all(1)
        # A few scattered copies of the row may be a repeated header. Other copies are data.
        are_data = (is_copy[1:] & is_copy[:-1]).any() or is_copy.sum() - 1 > len(is_copy) / 5
        words, recurs = self.is_word[row], same[~is_copy].any(0) | are_data
        return int((words & recurs).sum()), int((words & ~recurs & ~self.is_free_text).sum())

    def _header_score(self, row: int) -> tuple[int, ...]:
        """Ranks a possible header. Of a tie the first wins, since units come after the names."""
        beyond = self.widths[row] - self.usual_width
        # Split at spaces, a title can reach beyond the table.
        spans = beyond == 0 if self.sheet.separator == " " else beyond >= 0
        spans = spans or self.omits_row_names(row)
        if not self.numbers.any():
            return (spans,)
        names, blank_lines_above = set(self.sheet.cells[row]) - {0}, self.sheet.lines[row] - row
        return spans, self.misplaced[row], len(names), blank_lines_above

    def omits_row_names(self, row: int) -> bool:
        """Recognizes R's header, which has nothing above the names or numbers of the rows."""
        texts, cells, lengths = self.sheet.texts, self.sheet.cells, self.sheet.lengths
        if lengths[row] != self.usual_length - 1:
            return False
        body = cells[row + 1 :][lengths[row + 1 :] == self.usual_length]
        # A price such as $127,000 makes a row one cell longer too, if it is not quoted.
        has_thousands = texts.matching(r"\d{3}(\.\d\d)?")[body[:, 1:]].all(0).any()
        is_split = has_thousands and self.sheet.separator == ","
        has_decimals = (texts.numbers["."][body[:, 0]] % 1 > 0).any()
        return len(set(body[:, 0])) == len(body) and not (has_decimals or is_split)

    def find_remarks(self, header_row: int | None) -> Mask:
        """Marks titles, headings and footnotes, the units under the header, and its repeats."""
        rows = np.arange(len(self.counts))
        last_full = rows[self.is_full & (self.sheet.lengths <= self.usual_length)].max(initial=0)
        is_footnote = (rows > last_full) & ((self.counts <= 2) | (self.numbers == 0))
        is_heading = ~self.is_full & (self.numbers == 0)
        is_remark = (self.misplaced > 0) & (is_heading | is_footnote)
        is_remark |= ~self.is_wide & self.is_word.any(1)
        if header_row is None:
            return is_remark
        is_remark |= (rows < header_row) | (self.sheet.cells == self.sheet.cells[header_row]).all(1)
        for row in rows[header_row + 1 :][:2]:
            if self.numbers[row] or not self.misplaced[row] or self._count_words(row)[0]:
                break
            is_remark[row] = True
        return is_remark & (rows != header_row)

    def refuse_long_rows(self, is_body: Mask, model_row: int | None) -> None:
        """Refuses a separator inside a value, which moves later cells into the wrong columns."""
        lines, lengths, widths = self.sheet.lines, self.sheet.lengths, self.widths
        if model_row is None:
            model_row = int((is_body & (lengths == self.usual_length)).argmax())
        is_long = is_body & (lengths > lengths[model_row]) & (widths > widths[model_row])
        if is_long.any():
            raise InputError(
                tr(
                    "line {line} has {cells} cells, but line {other} has {usual}; name every "
                    "column, and quote any value that holds the separator",
                    line=lines[is_long][0],
                    cells=widths[is_long][0],
                    other=lines[model_row],
                    usual=widths[model_row],
                )
            )


def _unique_names(written: list[str]) -> tuple[str, ...]:
    names: list[str] = []
    for number, text in enumerate(written, 1):
        name = " ".join(text.split()) or tr("column {number}", number=number)
        is_taken = name in names
        names.append(tr("{name} (column {number})", name=name, number=number) if is_taken else name)
    return tuple(names)
