"""Turns a table's text into features and targets, and says what it left out."""

import os
import re
from pathlib import Path
from typing import IO, Literal, NamedTuple

import numpy as np

from landscape.networks.cells import MOST_BYTES, MOST_COLUMNS
from landscape.networks.data import Dataset
from landscape.networks.decimals import DECIMALS, Decimal, decimal_marks
from landscape.networks.summaries import summary_rows
from landscape.networks.tables import MOST_CLASSES, Table, name_lines, parse_table
from landscape.networks.texts import PERCENT, Mask, fold
from landscape.runtime.settings import Floats, choose
from landscape.text.errors import InputError
from landscape.text.messages import joined, plural, tr, with_commas

FEWEST_ROWS = 4
LARGEST = 1e100
TASKS = {"auto": tr("Auto"), "classification": tr("Classes"), "regression": tr("A number")}
_INDEX_NAME = re.compile(r"column 1|unnamed: 0|rownames|id|index|n[or]\.?|#|序号", re.IGNORECASE)
_REMARKS_NAME = re.compile(
    r"notes|remarks?|comments?|bemerkung(en)?|kommentare?|remarques?|commentaires?|备注",
    re.IGNORECASE,
)

Task = Literal["auto", "classification", "regression"]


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
    """A CSV, TSV or .xlsx file, by path or opened as bytes.

    `target` names the column to predict, and if left out is the last, but for remarks and columns
    that are mostly empty. The result's `notes` count every row and column that was dropped.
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
    notes = list(table.notes)
    goal = _place_of(default_target(table) if target is None else target, table.header)
    if target is None and goal < len(table.header) - 1:
        notes.append(
            tr(
                "Predicts “{name:.40}”, since the columns after it are remarks or mostly empty.",
                name=table.header[goal],
            )
        )
    _require_rows(len(table.lines), notes)
    marks = decimal_marks(table, decimal, notes)
    values = _values(table, marks)
    if (summaries := summary_rows(table, values)).any():
        lines = name_lines(table.lines[summaries])
        notes.append(
            plural(
                "Dropped {lines}: it holds the totals or averages of other rows.",
                "Dropped {lines}: they hold totals or averages of other rows.",
                summaries.sum(),
                lines=lines,
            )
        )
        table = table.without(summaries)
        _require_rows(len(table.lines), notes)

    wanted, columns = _column(table, goal, marks[goal], is_target=task != "regression"), []
    for place in (place for place in range(len(table.header)) if place != goal):
        if not (reason := _why_too_empty(table, place)):
            column = _column(table, place, marks[place], is_target=False)
            reason = _why_unfit(column, may_be_index=table.has_header)
        if reason:
            notes.append(
                tr("Left out “{name:.40}”: {reason}.", name=table.header[place], reason=reason)
            )
        else:
            columns.append(column)

    whole = np.isfinite(sum((column.values for column in columns), wanted.values))
    if not whole.all():
        quoted = [
            tr("“{name:.20}”", name=c.name) for c in (*columns, wanted) if np.isnan(c.values).any()
        ]
        gappy = with_commas([*quoted[:8], "…"][: len(quoted)])
        notes.append(
            tr(
                "Dropped {count:,} of {rows} for gaps: {lines}. They have an empty cell, or one "
                "such as NA, in {columns}.",
                count=(~whole).sum(),
                rows=plural("{count} row", "{count} rows", len(whole)),
                lines=name_lines(table.lines[~whole]),
                columns=gappy,
            )
        )
    _require_rows(int(whole.sum()), notes)
    features = [part for column in columns for part in _features(column.on(whole), notes)]
    if not 0 < len(features) <= MOST_COLUMNS:
        found = tr(
            "the columns give {count} features, and there must be 1 to {limit}",
            count=len(features),
            limit=MOST_COLUMNS,
        )
        raise _refusal(found, notes)
    targets, classes = _targets(wanted.on(whole), task)
    matrix, names = np.stack([f.values for f in features], 1), tuple(f.name for f in features)
    return Dataset(matrix, targets, names, classes, wanted.name, notes=tuple(notes))


def default_target(table: Table) -> str:
    """The last column, passing over remarks and any column that is mostly empty."""
    for place, name in reversed(list(enumerate(table.header))):
        if not (_REMARKS_NAME.fullmatch(name) or _why_too_empty(table, place)):
            return name
    return table.header[-1]


def _place_of(target: str, header: tuple[str, ...]) -> int:
    if target in header:
        return header.index(target)
    wanted, *names = fold([str(target), *header])
    if wanted in names:
        return names.index(wanted)
    raise InputError(
        tr(
            "there is no column {target!r:.40}; the file has {names:.300}",
            target=target,
            names=", ".join(header),
        )
    )


def _require_rows(count: int, notes: list[str]) -> None:
    if count < FEWEST_ROWS:
        found = tr(
            "the file has {rows}, and training needs at least {least}",
            rows=plural("{count} complete row", "{count} complete rows", count),
            least=FEWEST_ROWS,
        )
        raise _refusal(found, notes)


def _refusal(reason: str, notes: list[str]) -> InputError:
    """With the first of the notes, which may say where the rest of the table went."""
    return InputError(
        tr("{reason} ({notes})", reason=reason, notes=joined(*notes[:8])) if notes else reason
    )


def _values(table: Table, marks: list[str]) -> Floats:
    """Each cell's number, or NaN. One that is too large to compute with is NaN too."""
    numbers = {m: np.where(np.abs(v) > LARGEST, np.nan, v) for m, v in table.texts.numbers.items()}
    return np.array([numbers[m][places] for m, places in zip(marks, table.places.T, strict=True)]).T


def _gaps(table: Table, place: int) -> Mask:
    texts, cells = table.texts, table.places[:, place]
    gaps = texts.is_gap_among_numbers[cells]
    if not gaps.any() or texts.is_number[cells].sum() > texts.is_word[cells].sum():
        return gaps
    # Where a column has +, its − is a sign and not a dash.
    return texts.is_gap[cells] & ~(texts.is_minus[cells] & texts.is_plus[cells].any())


def _why_too_empty(table: Table, place: int) -> str:
    gaps = _gaps(table, place)
    if gaps.all():
        return tr("it is empty")
    return tr("most of it is empty") if gaps.mean() > 0.5 else ""


def _column(table: Table, place: int, mark: str, is_target: bool) -> Column:
    name, texts, cells = table.header[place], table.texts, table.places[:, place]
    values, gaps = texts.numbers[mark][cells], _gaps(table, place)
    is_text = np.isnan(values) & ~gaps
    if not is_text.any():
        _refuse_unlike_numbers(table, place, values)
        return Column(name, values)
    # A few words among many different numbers are mistakes. Among 1, 2 and 3, "4+" is a category,
    # and a feature with many words is one of codes.
    numbers, has_other_mark = values[~np.isnan(values)], is_text & texts.is_number[cells]
    may_be_classes = is_target and (np.floor(numbers) == numbers).all()
    measured = len(np.unique(numbers)) > (MOST_CLASSES if may_be_classes else 5)
    few = is_text.sum() <= max(1, len(numbers) / 9) and len(set(cells[is_text])) <= MOST_CLASSES
    is_mistake = measured and (few or (is_target and len(numbers) > is_text.sum()))
    if is_mistake or 2 * has_other_mark.sum() >= is_text.sum():
        row = int((has_other_mark if has_other_mark.any() else is_text).argmax())
        mark_used = (
            tr(", whose decimal mark is a {mark:lower}", mark=DECIMALS[mark])
            if has_other_mark[row]
            else ""
        )
        raise InputError(
            tr(
                "{cell} among the numbers of “{name:.40}”{mark_used}; mend it, or empty the cell "
                "to drop the row",
                cell=table.quote(row, place),
                name=name,
                mark_used=mark_used,
            )
        )
    # Labels that differ only in case or spacing are one label, spelt as it first appears.
    _, first, places = np.unique(texts.keys[cells[~gaps]], return_index=True, return_inverse=True)
    spellings = cells[~gaps][first]
    order = np.argsort(texts.folded.take(spellings))
    values = np.full(len(cells), np.nan)
    values[~gaps] = np.argsort(order)[places]
    return Column(name, values, tuple(texts.spell(spellings[order])))


def _refuse_unlike_numbers(table: Table, place: int, values: Floats) -> None:
    """Numbers that are too large, or that cannot be compared once their units are dropped."""
    name, texts, cells = table.header[place], table.texts, table.places[:, place]
    if (huge := np.abs(values) > LARGEST).any():
        line = table.lines[huge.argmax()]
        raise InputError(
            tr("line {line} has a number beyond ±10¹⁰⁰ in “{name:.40}”", line=line, name=name)
        )
    units = texts.units[cells]
    has_unit = (units > 0) & ~np.isnan(values)
    if not has_unit.any():
        return
    first = int(has_unit.argmax())
    # Beside 75%, 0.8 is a share too, but 80 may be 80% or 8,000%.
    unlike = (units != units[first]) & (
        has_unit | ((units[first] == PERCENT) & (np.abs(values) > 1))
    )
    if unlike.any():
        raise InputError(
            tr(
                "in “{name:.40}”, {cell} but {other}; write the whole column in one unit",
                name=name,
                cell=table.quote(first, place),
                other=table.quote(int(unlike.argmax()), place),
            )
        )


def _why_unfit(column: Column, may_be_index: bool) -> str:
    given = column.values[~np.isnan(column.values)]
    if np.ptp(given) == 0:
        return tr("it is constant")
    if len(column.labels) > MOST_CLASSES or len(column.labels) == len(given):
        # Digits sort before letters, so in a column of both the last label shows the text.
        return tr(
            "it has {count:,} different texts, such as “{text:.30}”",
            count=len(column.labels),
            text=column.labels[-1],
        )
    named = may_be_index and not column.labels and _INDEX_NAME.fullmatch(column.name)
    if named and len(np.unique(given)) == len(given) and not (given % 1).any():
        return tr("it numbers the rows")
    return ""


def _features(column: Column, notes: list[str]) -> list[Column]:
    if np.ptp(column.values) == 0:
        notes.append(tr("Left out “{name:.40}”: it is constant.", name=column.name))
        return []
    if not column.labels:
        if column.values[0] in (0, 1) and (steps := np.diff(column.values)).min() >= 1 == np.median(
            steps
        ):
            notes.append(
                tr(
                    "“{name:.40}” counts the rows. If it is only an ID, remove it.",
                    name=column.name,
                )
            )
        if (low := column.values.min()) in (-99, -999, -9999, -99.9, -999.9, -99.99):
            notes.append(
                tr(
                    "“{name:.40}” holds {low:g}. If that marks a gap, empty its cells.",
                    name=column.name,
                    low=low,
                )
            )
        return [column]
    notes.append(
        tr(
            "“{name:.40}” has {count} categories, one feature for each.",
            name=column.name,
            count=len(column.labels),
        )
    )
    return [
        Column(
            tr("{name} = {label}", name=column.name, label=label),
            (column.values == place).astype(float),
        )
        for place, label in enumerate(column.labels)
    ]


def _targets(column: Column, task: Task) -> tuple[np.ndarray, tuple[str, ...]]:
    kinds, places = np.unique(column.values, return_inverse=True)
    name = tr("the target “{name:.40}”", name=column.name)
    if len(kinds) < 2:
        raise InputError(tr("{name} has only one value, so there is nothing to learn", name=name))
    if task == "regression" and column.labels:
        raise InputError(tr("{name} holds text, which cannot be predicted as a number", name=name))
    few = len(kinds) <= min(10, len(places) / 2) and not (kinds % 1).any()
    if task == "regression" or (task == "auto" and not column.labels and not few):
        return column.values, ()
    if len(kinds) > MOST_CLASSES:
        raise InputError(
            tr(
                "{name} has {kinds:,} classes, and the limit is {limit}; choose another column to "
                "predict",
                name=name,
                kinds=len(kinds),
                limit=MOST_CLASSES,
            )
        )
    return places, column.labels or tuple(f"{kind:.12g}" for kind in kinds)
