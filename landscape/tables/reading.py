"""Turns a table into features and targets, and says what it left out."""

import os
import re
from pathlib import Path
from typing import IO

import numpy as np

from landscape.networks.data import Dataset
from landscape.runtime.checks import checked_choice
from landscape.tables.columns import (
    Column,
    features_of,
    find_gaps,
    read_column,
    reason_to_leave_out,
)
from landscape.tables.decimals import decimal_marks
from landscape.tables.files import Table
from landscape.tables.layout import dropped_note, parse_table
from landscape.tables.options import (
    DECIMALS,
    MOST_BYTES,
    MOST_CLASSES,
    MOST_COLUMNS,
    TASKS,
    Decimal,
    Task,
)
from landscape.tables.summaries import find_summaries
from landscape.tables.texts import IntArray, read_texts
from landscape.text.errors import InputError
from landscape.text.messages import joined, plural, tr, with_commas

FEWEST_ROWS = 4
_REMARKS_NAME = re.compile(
    r"notes|remarks?|comments?|bemerkung(en)?|kommentare?|remarques?|commentaires?|备注",
    re.IGNORECASE,
)


def read_table(
    source: str | os.PathLike[str] | IO[bytes],
    target: str | None = None,
    *,
    task: Task = "auto",
    decimal: Decimal = "auto",
) -> Dataset:
    """Reads a CSV, TSV or .xlsx file, given by its path or opened as bytes.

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
    return dataset_from_table(parse_table(raw), target, task, decimal)


def dataset_from_table(table: Table, target: str | None, task: Task, decimal: Decimal) -> Dataset:
    checked_choice("task", task, TASKS)
    checked_choice("decimal", decimal, DECIMALS)
    notes = list(table.notes)
    target_index = find_target(table, target)
    if target is None and target_index < len(table.header) - 1:
        notes.append(
            tr(
                "Predicts “{name:.40}”, since the columns after it are remarks or mostly empty.",
                name=table.header[target_index],
            )
        )
    marks = decimal_marks(table, notes) if decimal == "auto" else [decimal] * len(table.header)
    numbers = np.array([table.texts.numbers[m][table.cells[:, i]] for i, m in enumerate(marks)]).T
    if (is_summary := find_summaries(table, numbers)).any():
        notes.append(dropped_note(table.lines, is_summary, tr("as totals or averages")))
        table, numbers = table.on_rows(~is_summary), numbers[~is_summary]

    predicted = read_column(table, target_index, numbers[:, target_index], task != "regression")
    columns = []
    for index, name in enumerate(table.header):
        if index == target_index:
            continue
        if _is_mostly_empty(table, index):
            reason = tr("most of it is empty")
        else:
            column = read_column(table, index, numbers[:, index], may_be_classes=False)
            reason = reason_to_leave_out(column, table.has_header)
        if reason:
            notes.append(tr("Left out “{name:.40}”: {reason}.", name=name, reason=reason))
        else:
            columns.append(column)

    *columns, predicted = _without_gaps([*columns, predicted], table.lines, notes)
    features = [feature for column in columns for feature in features_of(column, notes)]
    _check_trainable(len(predicted.values), len(features), notes)
    targets, classes = _targets_and_classes(predicted, task)
    matrix, names = np.stack([f.values for f in features], 1), tuple(f.name for f in features)
    return Dataset(matrix, targets, names, classes, predicted.name, notes=tuple(notes))


def find_target(table: Table, target: str | None) -> int:
    """Returns the named column's index, or else the last that is not remarks or mostly empty."""
    if target is None:
        for index, name in reversed(list(enumerate(table.header))):
            if not (_REMARKS_NAME.fullmatch(name) or _is_mostly_empty(table, index)):
                return index
        return len(table.header) - 1
    if target in table.header:
        return table.header.index(target)
    wanted, *names = read_texts([str(target), *table.header]).folded.to_pylist()
    if wanted in names:
        return names.index(wanted)
    raise InputError(
        tr(
            "there is no column {target!r:.40}; the file has {names:.300}",
            target=target,
            names=", ".join(table.header),
        )
    )


def _is_mostly_empty(table: Table, index: int) -> bool:
    return bool(2 * find_gaps(table, index).sum() > len(table.lines))


def _without_gaps(columns: list[Column], lines: IntArray, notes: list[str]) -> list[Column]:
    has_gap = np.isnan(np.sum([column.values for column in columns], 0))
    if has_gap.any():
        quoted = [tr("“{name:.20}”", name=c.name) for c in columns if np.isnan(c.values).any()]
        listing = with_commas([*quoted[:8], "…"][: len(quoted)])
        where = tr("They have an empty cell, or one such as NA, in {columns}.", columns=listing)
        notes.append(joined(dropped_note(lines, has_gap, tr("for gaps")), where))
    return [column._replace(values=column.values[~has_gap]) for column in columns]


def _check_trainable(rows: int, features: int, notes: list[str]) -> None:
    """Refuses with the first notes, since they may say where the rest of the table went."""
    if rows < FEWEST_ROWS or not 0 < features <= MOST_COLUMNS:
        reason = tr(
            "the file gives {rows} of {features}, and training needs at least {least} rows of 1 "
            "to {limit} features",
            rows=plural("{count} complete row", "{count} complete rows", rows),
            features=plural("{count} feature", "{count} features", features),
            least=FEWEST_ROWS,
            limit=MOST_COLUMNS,
        )
        details = joined(*notes[:8])
        raise InputError(
            tr("{reason} ({notes})", reason=reason, notes=details) if notes else reason
        )


def _targets_and_classes(column: Column, task: Task) -> tuple[np.ndarray, tuple[str, ...]]:
    indices, classes = column.as_classes()
    name = tr("the target “{name:.40}”", name=column.name)
    if len(classes) < 2:
        raise InputError(tr("{name} has only one value, so there is nothing to learn", name=name))
    if task == "regression" and column.labels:
        raise InputError(tr("{name} holds text, which cannot be predicted as a number", name=name))
    are_few = len(classes) <= min(10, len(indices) / 2) and not (column.values % 1).any()
    if task == "regression" or (task == "auto" and not column.labels and not are_few):
        return column.values, ()
    if len(classes) > MOST_CLASSES:
        raise InputError(
            tr(
                "{name} has {kinds:,} classes, and the limit is {limit}; choose another column to "
                "predict",
                name=name,
                kinds=len(classes),
                limit=MOST_CLASSES,
            )
        )
    return indices, classes
