"""Reads one column of a table as numbers or as categories."""

import re
from typing import NamedTuple

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.tables.files import Table
from landscape.tables.options import MOST_CLASSES
from landscape.tables.texts import LARGEST, PERCENT, IntArray, Mask, read_texts
from landscape.text.errors import InputError
from landscape.text.messages import tr

_INDEX_NAME = re.compile(r"column 1|unnamed: 0|rownames|id|index|n[or]\.?|#|序号", re.IGNORECASE)
_GAP_CODES = (-99, -999, -9999, -99.9, -999.9, -99.99)


class Column(NamedTuple):
    name: str
    values: Floats
    """Holds numbers, or indices in `labels` if there are any. NaN is a gap."""
    labels: tuple[str, ...] = ()

    def as_classes(self) -> tuple[IntArray, tuple[str, ...]]:
        """Returns each row's class, and the names of the classes that occur."""
        kinds, indices = np.unique(self.values, return_inverse=True)
        return indices, tuple(self.labels[int(k)] if self.labels else f"{k:.12g}" for k in kinds)


def find_gaps(table: Table, index: int) -> Mask:
    texts, cells = table.texts, table.cells[:, index]
    is_number, is_word = texts.is_number[cells], texts.is_word[cells]
    if is_number.sum() > is_word.sum() or (is_number | is_word).all():
        return ~(is_number | is_word)
    # Where a column has +, its − is a sign and not a dash.
    own = read_texts(texts.written.take(cells))
    return own.is_gap & ~(own.matching("-+") & own.matching("[+]+").any())


def read_column(table: Table, index: int, numbers: Floats, may_be_classes: bool) -> Column:
    """Reads a column, given the number that each of its cells is, or NaN."""
    name, texts, cells = table.header[index], table.texts, table.cells[:, index]
    is_gap = find_gaps(table, index)
    is_text = np.isnan(numbers) & ~is_gap
    if not is_text.any():
        _refuse_unlike_numbers(table, index, numbers)
        return Column(name, numbers)
    # A few words among many different numbers are mistakes. Among 1, 2 and 3, "4+" is a category,
    # and a feature with many words is one of codes.
    given, has_other_mark = numbers[~np.isnan(numbers)], is_text & texts.is_number[cells]
    is_measured = len(set(given)) > (MOST_CLASSES if may_be_classes and not any(given % 1) else 5)
    are_few = is_text.sum() <= max(1, len(given) / 9) and len(set(cells[is_text])) <= MOST_CLASSES
    is_mistake = is_measured and (are_few or (may_be_classes and len(given) > is_text.sum()))
    if is_mistake or 2 * has_other_mark.sum() >= is_text.sum():
        raise InputError(
            tr(
                "{cell} among the numbers of “{name:.40}”; correct the cell or the decimal mark, "
                "or empty the cell to drop the row",
                cell=table.quote(int(is_text.argmax()), index),
                name=name,
            )
        )
    # Labels that differ only in case or spacing are one label, spelt as it first appears.
    keys = texts.keys[cells[~is_gap]]
    _, first, indices = np.unique(keys, return_index=True, return_inverse=True)
    spellings = cells[~is_gap][first]
    order = np.argsort(texts.folded.take(spellings))
    values = np.full(len(cells), np.nan)
    values[~is_gap] = np.argsort(order)[indices]
    return Column(name, values, tuple(texts.spell(spellings[order])))


def _refuse_unlike_numbers(table: Table, index: int, numbers: Floats) -> None:
    """Refuses numbers that are too large, or that cannot be compared without their units."""
    name = table.header[index]
    if (is_huge := np.abs(numbers) > LARGEST).any():
        line = table.lines[is_huge][0]
        raise InputError(
            tr("line {line} has a number beyond ±10¹⁰⁰ in “{name:.40}”", line=line, name=name)
        )
    units = np.where(np.isnan(numbers), 0, table.texts.units[table.cells[:, index]])
    first = int((units > 0).argmax())
    # Beside 75%, 0.8 is a share too, but 80 may be 80% or 8,000%.
    needs_unit = (units > 0) | ((units[first] == PERCENT) & (np.abs(numbers) > 1))
    if (is_unlike := needs_unit & (units != units[first])).any():
        raise InputError(
            tr(
                "in “{name:.40}”, {cell} but {other}; write the whole column in one unit",
                name=name,
                cell=table.quote(first, index),
                other=table.quote(int(is_unlike.argmax()), index),
            )
        )


def reason_to_leave_out(column: Column, has_header: bool) -> str:
    """Says why a column is of no use as a feature, or returns an empty text."""
    given = column.values[~np.isnan(column.values)]
    if _is_constant(given):
        return tr("it is constant")
    if len(column.labels) > MOST_CLASSES or len(column.labels) == len(given):
        # Digits sort before letters, so in a column of both the last label shows the text.
        count, text = len(column.labels), column.labels[-1]
        return tr("it has {count:,} different texts, such as “{text:.30}”", count=count, text=text)
    is_index = has_header and not column.labels and _INDEX_NAME.fullmatch(column.name)
    if is_index and len(set(given)) == len(given) and not any(given % 1):
        return tr("it numbers the rows")
    return ""


def features_of(column: Column, notes: list[str]) -> list[Column]:
    """Returns the column itself, or a column of 0 and 1 for each of its categories."""
    name, values = column.name, column.values
    if _is_constant(values):
        notes.append(tr("Left out “{name:.40}”: {reason}.", name=name, reason=tr("it is constant")))
        return []
    if column.labels:
        indices, labels = column.as_classes()
        count = len(labels)
        notes.append(
            tr("“{name:.40}” has {count} categories, one feature for each.", name=name, count=count)
        )
        names = [tr("{name} = {label}", name=name, label=label) for label in labels]
        return [Column(each, (indices == i).astype(float)) for i, each in enumerate(names)]
    if values[0] in (0, 1) and np.diff(values).min() >= 1 == np.median(np.diff(values)):
        notes.append(tr("“{name:.40}” counts the rows. If it is only an ID, remove it.", name=name))
    if (low := values.min()) in _GAP_CODES:
        notes.append(
            tr(
                "“{name:.40}” holds {low:g}. If that marks a gap, empty its cells.",
                name=name,
                low=low,
            )
        )
    return [column]


def _is_constant(values: Floats) -> bool:
    return bool((values == values[:1]).all())
