"""Turns a table's text into features and targets, and says what it left out."""

import os
import re
import unicodedata
from pathlib import Path
from typing import IO, Literal, NamedTuple

import numpy as np

from landscape.errors import InputError
from landscape.networks.data import Dataset
from landscape.networks.tables import MOST_BYTES, MOST_COLUMNS, Table, parse_table
from landscape.settings import Floats, choose
from landscape.words import plural

MOST_CLASSES = 20
FEWEST_ROWS = 4
LARGEST = 1e100
TASKS = {"auto": "Auto", "classification": "Classes", "regression": "A number"}
DECIMALS = {"auto": "Auto", ".": "Point", ",": "Comma"}
GAPS = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—"}

Task = Literal["auto", "classification", "regression"]
Decimal = Literal["auto", ".", ","]

_NUMBER = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in (".,", ",.")
}


class Column(NamedTuple):
    name: str
    values: Floats
    """Numbers, or places in `labels`. NaN is a gap."""
    labels: tuple[str, ...] = ()
    """Empty for a column of numbers."""

    def on(self, rows: np.ndarray) -> "Column":
        """Only these rows, and only the labels that they use."""
        if not self.labels:
            return self._replace(values=self.values[rows])
        used, places = np.unique(self.values[rows].astype(int), return_inverse=True)
        return Column(self.name, places.astype(float), tuple(self.labels[i] for i in used))


def read_table(
    source: str | os.PathLike[str] | IO[bytes],
    target: str | None = None,
    *,
    task: Task = "auto",
    decimal: Decimal = "auto",
) -> Dataset:
    """A CSV or TSV file with a header, by path or opened as bytes.

    `target` names the column to predict, and is the last one if left out. The result's `notes`
    count every row and column that was dropped.
    """
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return read_table(file, target, task=task, decimal=decimal)
        except OSError as error:
            raise InputError(f"cannot read {source}: {error.strerror}") from None
    if not hasattr(source, "read") or not isinstance(raw := source.read(MOST_BYTES + 1), bytes):
        raise InputError("source must be a path, or a file opened with mode 'rb'")
    return understand(parse_table(raw), target, task, decimal)


def understand(table: Table, target: str | None, task: Task, decimal: Decimal) -> Dataset:
    choose("task", task, TASKS)
    choose("decimal", decimal, DECIMALS)
    if all(map(_is_number, table.header)):
        raise InputError("the first row holds only numbers; add a header that names the columns")
    goal, notes = _place_of(target, table.header), list(table.notes)
    if 2 * sum(map(_is_number, table.header)) >= len(table.header):
        notes.append("The first row is taken as the header, though it holds numbers.")
    mark = _decimal_mark(table) if decimal == "auto" else decimal
    wanted, columns = _column(table, goal, mark, is_target=task != "regression"), []
    for place in (place for place in range(len(table.header)) if place != goal):
        column = _column(table, place, mark, is_target=False)
        if reason := _why_unfit(column):
            notes.append(f"Left out “{column.name:.40}”: {reason}.")
        else:
            columns.append(column)

    whole = np.isfinite(sum((column.values for column in columns), wanted.values))
    if not whole.all():
        lines = [str(row.line) for row, kept in zip(table.rows, whole, strict=True) if not kept]
        where = f"line{'s' * (len(lines) > 1)} {', '.join(lines[:5])}{', …' * (len(lines) > 5)}"
        gappy = ", ".join(f"“{c.name:.20}”" for c in (*columns, wanted) if np.isnan(c.values).any())
        notes.append(
            f"Dropped {len(lines):,} of {plural(len(whole), 'row')} for gaps: {where}. "
            f"They have an empty cell, or one such as NA, in {gappy:.200}."
        )
    if whole[-1] and _ends_in_totals([*columns, wanted]):
        whole[-1] = False
        notes.append(f"Dropped line {table.rows[-1].line}: it holds the totals of the rows above.")
    if whole.sum() < FEWEST_ROWS:
        count = plural(int(whole.sum()), "complete row")
        raise InputError(f"the file has {count}, and training needs at least {FEWEST_ROWS}")
    features = [part for column in columns for part in _features(column.on(whole), notes)]
    if not 0 < len(features) <= MOST_COLUMNS:
        found = f"{len(features)} features, and there must be 1 to {MOST_COLUMNS}"
        raise InputError(f"the columns give {found}. {' '.join(notes)}".strip(" ."))
    targets, classes = _targets(wanted.on(whole), task)
    matrix, names = np.stack([f.values for f in features], 1), tuple(f.name for f in features)
    return Dataset(matrix, targets, names, classes, wanted.name, notes=tuple(notes))


def _place_of(target: str | None, header: tuple[str, ...]) -> int:
    if target is None:
        return len(header) - 1
    alike = [i for i, name in enumerate(header) if _folded(name) == _folded(str(target))]
    if target in header or alike:
        return header.index(target) if target in header else alike[0]
    raise InputError(f"there is no column {target!r:.40}; the file has {', '.join(header):.300}")


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")


def _folded(text: str) -> str:
    return " ".join(_plain(text).casefold().split())


def _is_number(cell: str) -> bool:
    return any(pattern.fullmatch(_plain(cell)) for pattern in _NUMBER.values())


def _decimal_mark(table: Table) -> str:
    """The mark that more cells can only be read with. 1.234 alone is taken to have a point."""
    votes, doubt = {".": 0, ",": 0}, ""
    for line, cells in table.rows:
        for cell in (cell for cell in map(_plain, cells) if "," in cell or "." in cell):
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                votes[marks[0]] += 1
            elif marks and "," in cell:
                doubt = doubt or f"{cell} on line {line}"
    if doubt and not any(votes.values()):
        raise InputError(
            f"{doubt} may have a decimal comma or a thousands comma; set the decimal mark"
        )
    return max(votes, key=votes.__getitem__)


def _column(table: Table, place: int, mark: str, is_target: bool) -> Column:
    name, cells = table.header[place], [row.cells[place] for row in table.rows]
    numbers = {cell: _number(cell, mark) for cell in cells if _folded(cell) not in GAPS}
    texts = [cell for cell in cells if numbers.get(cell, 0) is None]
    counted = sum(cell in numbers for cell in cells) - len(texts)
    # A few words among many different numbers are mistakes. Among 1, 2 and 3, "4+" is a category.
    measured = len(numbers) - len(set(texts)) > (MOST_CLASSES if is_target else 5)
    if texts and ((counted > len(texts) and measured) or any(map(_is_number, texts))):
        line = table.rows[cells.index(stray := next(filter(_is_number, texts), texts[0]))].line
        raise InputError(
            f"line {line} has “{stray:.30}” among the numbers of “{name:.40}”, whose decimal mark "
            f"is a {DECIMALS[mark].lower()}; mend it, or empty the cell to drop the row"
        )
    if not texts:
        values = np.array([numbers.get(cell, np.nan) for cell in cells], float)
        if (huge := np.abs(values) > LARGEST).any():
            line = table.rows[huge.argmax()].line
            raise InputError(f"line {line} has a number beyond ±10¹⁰⁰ in “{name:.40}”")
        return Column(name, values)
    # Labels that differ only in case or spacing are one label, spelt as it first appears.
    spelling = {_folded(cell): cell for cell in reversed(numbers)}
    order = {key: float(i) for i, key in enumerate(sorted(spelling))}
    values = np.array([order.get(_folded(cell), np.nan) for cell in cells])
    return Column(name, values, tuple(spelling[key] for key in order))


def _number(cell: str, mark: str) -> float | None:
    """Units that leave a column's z-scores alone are dropped: a currency sign, or percent."""
    text = re.sub(r"^([-+]?)[$€£¥] ?| ?[$€£¥%]$", r"\1", _plain(cell))
    if not _NUMBER[mark].fullmatch(text):
        return None
    value = float(re.sub(rf"[^-+\deE{mark}]", "", text).replace(",", "."))
    return value / 100 if cell.endswith("%") else value


def _why_unfit(column: Column) -> str:
    given = column.values[~np.isnan(column.values)]
    if len(given) < len(column.values) / 2:
        return "most of it is empty" if len(given) else "it is empty"
    if np.ptp(given) == 0:
        return "it is constant"
    if len(column.labels) > MOST_CLASSES or len(column.labels) == len(given):
        return f"it has {len(column.labels):,} different texts, like names or dates"
    named = re.fullmatch(r"column 1|unnamed: 0|id|index|no\.?|#", _folded(column.name))
    if named and not column.labels and (np.diff(given) > 0).all():
        return "it numbers the rows"
    return ""


def _ends_in_totals(columns: list[Column]) -> bool:
    numbers = [column.values for column in columns if not column.labels]
    sums = [np.isclose(values[-1], np.nansum(values[:-1]), 1e-3, 0) for values in numbers]
    return any(
        len(v) > 2 * FEWEST_ROWS and abs(v[-1]) > 2 * np.nanmax(abs(v[:-1])) for v in numbers
    ) and all(sums)


def _features(column: Column, notes: list[str]) -> list[Column]:
    if np.ptp(column.values) == 0:
        notes.append(f"Left out “{column.name:.40}”: it is constant.")
        return []
    if not column.labels:
        if (
            column.values[0] in (0, 1)
            and np.median(steps := np.diff(column.values)) == 1 <= steps.min()
        ):
            notes.append(f"“{column.name:.40}” counts the rows. If it is only an ID, remove it.")
        return [column]
    notes.append(f"“{column.name:.40}” has {len(column.labels)} categories, one feature for each.")
    return [
        Column(f"{column.name} = {label}", (column.values == place).astype(float))
        for place, label in enumerate(column.labels)
    ]


def _targets(column: Column, task: Task) -> tuple[np.ndarray, tuple[str, ...]]:
    kinds, places = np.unique(column.values, return_inverse=True)
    name = f"the target “{column.name:.40}”"
    if len(kinds) < 2:
        raise InputError(f"{name} has only one value, so there is nothing to learn")
    if task == "regression" and column.labels:
        raise InputError(f"{name} holds text, which cannot be predicted as a number")
    few = len(kinds) <= min(10, len(places) / 2) and not (kinds % 1).any()
    if task == "regression" or (task == "auto" and not column.labels and not few):
        return column.values, ()
    if len(kinds) > MOST_CLASSES:
        raise InputError(f"{name} has {len(kinds):,} classes, and the limit is {MOST_CLASSES}")
    return places, column.labels or tuple(f"{kind:.12g}" for kind in kinds)
