"""Settles each column's decimal mark, or asks for it."""

import re

import numpy as np

from landscape.tables.files import Table
from landscape.tables.options import DECIMALS
from landscape.tables.texts import PERCENT, IntArray
from landscape.text.errors import InputError
from landscape.text.messages import tr

_PRICE_WITH_DECIMAL_POINT = re.compile(r"[-+(]?(us|[acs]|hk|nz)?[$£¥₹₩].*|.*[元円원]")


def decimal_marks(table: Table, notes: list[str]) -> list[str]:
    """Lets a column's own numbers decide or, if they all read both ways, the other columns."""
    texts, cells = table.texts, table.cells
    point, comma = texts.numbers["."], texts.numbers[","]
    only_point = (texts.is_number & np.isnan(comma))[cells].sum(0)
    only_comma = (texts.is_number & np.isnan(point))[cells].sum(0)
    marks = ["," if more else "." for more in only_comma > only_point]
    is_numeric = texts.is_number[cells].sum(0) > texts.is_word[cells].sum(0)
    is_shown = only_point + only_comma > 0
    shown = {marks[column] for column in np.flatnonzero(is_numeric & is_shown)}
    in_doubt = ((point < comma) | (point > comma))[cells]
    for column in np.flatnonzero(is_numeric & ~is_shown & in_doubt.any(0)).tolist():
        rows = np.flatnonzero(in_doubt[:, column])
        marks[column] = min(shown) if len(shown) == 1 else _customary(table, column, rows, notes)
    return marks


def _customary(table: Table, column: int, rows: IntArray, notes: list[str]) -> str:
    """Returns the usual mark for a column whose `rows` read both ways, as 1.100 and 1,553 do."""
    texts, cells = table.texts, table.cells[:, column]
    first = cells[rows[0]]
    [text], unit = texts.spell([first]), texts.units[first]
    sign, other = (",", ".") if "," in text else (".", ",")
    cell = tr("{text:.30} on line {line}", text=text, line=table.lines[rows[0]])
    values = np.abs(texts.numbers[sign][cells])
    ends_in_zero = np.round(values[rows], 2) == values[rows]
    # Whoever writes 840 without decimals does not write 1.1 as 1.100. Nor is a price padded so.
    is_padded = ends_in_zero.any() and (np.delete(values, rows) >= 100).any()
    is_price = sign == "," and _PRICE_WITH_DECIMAL_POINT.fullmatch(str(texts.folded[first]))
    # Where the decimal mark is a comma, cells are separated by semicolons.
    is_from_point_locale = table.separator == "," or (sign == "." and table.separator != ";")
    if is_padded or (unit > PERCENT and ends_in_zero.all()):
        mark = other
    elif is_price or (is_from_point_locale and not unit):
        mark = "."
    else:
        raise InputError(
            tr(
                "{cell} may have a decimal {mark:lower} or a thousands {mark:lower}; set the "
                "decimal mark",
                cell=cell,
                mark=DECIMALS[sign],
            )
        )
    notes.append(
        tr(
            "Read {cell} as {value:.10g}. If that is wrong, set the decimal mark.",
            cell=cell,
            value=texts.numbers[mark][first],
        )
    )
    return mark
