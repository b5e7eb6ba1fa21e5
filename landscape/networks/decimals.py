"""Settles each column's decimal mark, or asks for it."""

from typing import Literal

import numpy as np

from landscape.networks.tables import Table
from landscape.text.errors import InputError
from landscape.text.messages import tr, tr_as

DECIMALS = {"auto": tr("Auto"), ".": tr_as("decimal mark", "Point"), ",": tr("Comma")}

Decimal = Literal["auto", ".", ","]


def decimal_marks(table: Table, decimal: Decimal, notes: list[str]) -> list[str]:
    """A column's own numbers decide. If all read both ways, as 1.100 does, the other columns do."""
    if decimal != "auto":
        return [decimal] * len(table.header)
    texts, places = table.texts, table.places
    point, comma = texts.numbers["."], texts.numbers[","]
    if not (texts.is_number & (point != comma)).any():
        return ["."] * len(table.header)
    only_point, only_comma, numbers, words = (
        kind[places].sum(0)
        for kind in (
            texts.is_number & np.isnan(comma),
            texts.is_number & np.isnan(point),
            texts.is_number,
            texts.is_word,
        )
    )
    marks = ["," if more else "." for more in only_comma > only_point]
    is_numeric, is_shown = numbers > words, only_point + only_comma > 0
    shown = {marks[column] for column in np.flatnonzero(is_numeric & is_shown)}
    if len(shown) > 1:
        notes.append(
            tr("Some columns are read with a decimal point, and some with a decimal comma.")
        )
    in_doubt = ((point < comma) | (point > comma))[places]
    for column in np.flatnonzero(is_numeric & ~is_shown & in_doubt.any(0)).tolist():
        rows = np.flatnonzero(in_doubt[:, column])
        marks[column] = min(shown) if len(shown) == 1 else _by_custom(table, column, rows, notes)
    return marks


def _by_custom(table: Table, column: int, rows: np.ndarray, notes: list[str]) -> str:
    """The mark for a column whose `rows` read both ways, where no other column tells."""
    texts, places = table.texts, table.places[:, column]
    [text] = texts.spell(places[rows[:1]])
    sign, other = (",", ".") if "," in text else (".", ",")
    cell = tr("{text:.30} on line {line}", text=text, line=table.lines[rows[0]])
    values = np.abs(texts.numbers[sign][places])
    ends_in_zero = np.round(values[rows], 2) == values[rows]
    # Whoever writes 840 without decimals does not write 1.1 as 1.100.
    if ends_in_zero.any() and (np.delete(values, rows) >= 100).any():
        mark = other
    elif sign == "." and table.separator != ";" and not texts.units[places[rows]].any():
        mark = sign
    else:
        raise InputError(
            tr(
                "{cell} may have a decimal {mark:lower} or a thousands {mark:lower}; set the "
                "decimal mark",
                cell=cell,
                mark=DECIMALS[sign],
            )
        )
    value = texts.numbers[mark][places[rows[0]]]
    notes.append(
        tr(
            "Read {cell} as {value:.10g}. If that is wrong, set the decimal mark.",
            cell=cell,
            value=value,
        )
    )
    return mark
