"""Finds the rows that sum up other rows: totals, subtotals and statistics.

A label proves little, since “Average” may be a class and “Max” a name. Its rows are summaries only
if every one of them has the right figures, and chance is unlikely to have put those there.
"""

from collections.abc import Hashable
from math import comb

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.tables.files import Table
from landscape.tables.texts import IntArray, Mask

_TOTAL_OR_MEAN = (
    r"(grand |sub-? ?|sous-)?total(s|e|es)?( général| general| geral)?|totaux|totaal|sum|somme"
    r"|suma|soma|somma|(gesamt|zwischen|end)?summe|(ins)?gesamt|(gesamt|teil)ergebnis|итого|всего"
    r"|mean|average|avg|mittelwert|durchschnitt|ø|moyenne|promedio|média|gemiddelde|среднее"
    r"|[合总總小共][计計]|总和|汇总|平均[值値数]?|합계|평균"
)
_OTHER = (
    r"all|overall|result|ergebnis|résultat|zusammen|ensemble|media|median|médiane|min(imum)?"
    r"|max(imum)?|count|anzahl|sd|std|st(d|andard)?\.? ?dev(iation)?|standardabweichung|écart.type"
    r"|中位数|最[大小]值|标准差"
)
_LABEL = rf"(.*\P{{Latin}})?({_TOTAL_OR_MEAN}|{_OTHER})(\P{{Latin}}.*)?"
_NAMED_SUBTOTAL = rf"({_TOTAL_OR_MEAN}) .+|.+ ({_TOTAL_OR_MEAN})"
_GREATEST_CHANCE = 1e-3
_GROUPS_SEARCHED = 30
_ROWS_OF_STATISTICS = 10


def find_summaries(table: Table, values: Floats) -> Mask:
    """Marks the summaries. `values` holds each cell's number, or NaN."""
    texts, cells, lines = table.texts, table.cells, table.lines
    labels = np.where(texts.matching(_LABEL), texts.keys, 0)
    is_plain = texts.matching(rf"({_TOTAL_OR_MEAN})[ :.]*")
    # It reads down, then up for summaries above their rows, then down for any that those hid.
    for _ in range(3):
        if labels.any() and (suspects := _suspects(labels[cells], values)):
            occurs_once = np.bincount(cells.ravel(), minlength=len(labels)) == 1
            is_named = (texts.matching(_NAMED_SUBTOTAL) & occurs_once)[cells].sum(1) > 0
            found = _confirmed_rows(values, suspects, is_named)
            is_data = ~np.isin(np.arange(len(lines)), found)
            cells, values, lines = cells[is_data], values[is_data], lines[is_data]
        while len(lines) > 4 and _ends_with_summary(cells, values, is_plain):
            cells, values, lines = cells[:-1], values[:-1], lines[:-1]
        cells, values, lines = cells[::-1], values[::-1], lines[::-1]
    return ~np.isin(table.lines, lines)


def _suspects(labels: IntArray, values: Floats) -> dict[int, Hashable]:
    """Returns the rows that may be summaries, each with the label whose rows it is judged with."""
    rows = np.flatnonzero(labels.any(1)).tolist()
    # A summary may share its label with a class. So the first and last rows are judged alone,
    # and rows that tower over the unlabelled ones are judged apart.
    largest = np.fmax.reduce(np.abs(np.delete(values, rows, 0)), initial=0)
    suspects = {
        row: (labels[row].tobytes(), (np.abs(values[row]) > 2 * largest).any())
        if 0 < row < len(labels) - 1
        else row
        for row in rows
    }
    in_runs = {label for row, label in suspects.items() if suspects.get(row + 1) == label}
    return {row: label for row, label in suspects.items() if label not in in_runs}


def _confirmed_rows(values: Floats, suspects: dict[int, Hashable], is_named: Mask) -> list[int]:
    """Returns the suspects that sum up the data above them, or the last groups of that data."""
    ordinary = np.ma.masked_invalid(np.delete(values, list(suspects), 0))
    if not ordinary.count():
        return []
    spread, largest = ordinary.std(0).filled(0), np.abs(ordinary).max(0).filled(np.inf)
    # Each of these holds the columns' sums, and then their counts.
    terms = np.stack([np.nan_to_num(values), ~np.isnan(values)], 1)
    running, removed = terms.cumsum(0), np.zeros_like(terms[0])
    starts, found = [removed], list[int]()
    last_rows = {label: row for row, label in suspects.items()}
    chances = dict.fromkeys(last_rows, 1.0)
    for row, label in suspects.items():
        if label not in chances:
            continue
        above = running[row] - terms[row] - removed
        sums, counts = np.swapaxes(above - [starts[0], *starts[-_GROUPS_SEARCHED:]], 0, 1)
        matches = _matches_sum_or_mean(values[row], sums, counts)
        matched = matches[matches.sum(1).argmax()]
        is_given = ~np.isnan(values[row])
        if row >= max(2, len(values) - _ROWS_OF_STATISTICS):
            statistics = _statistics(np.delete(values[:row], found, 0))
            matched |= is_given & _agrees(values[row], statistics)[:, is_given].all(1).any()
        chances[label] *= _chance(values, row, matched, spread, largest)
        # “North Total” needs less proof where there is a “South Total”.
        limit = _GREATEST_CHANCE * (100 if is_named[row] and is_named.sum() > 1 else 1)
        is_proved = chances[label] < limit or row < last_rows[label]
        if is_proved and 2 * matched.sum() >= max(1, is_given.sum()):
            found.append(row)
            removed = removed + terms[row]
        elif any(suspects[earlier] == label for earlier in found):
            others = {row: other for row, other in suspects.items() if other != label}
            return _confirmed_rows(values, others, is_named)
        else:
            del chances[label]
        starts.append(running[row] - removed)
    return found


def _chance(values: Floats, row: int, matched: Mask, spread: Floats, largest: Floats) -> float:
    """Estimates how likely a row of data is to have the figures that matched."""
    figures = values[row, matched]
    each = (2 * _tolerance(figures) / spread[matched].clip(1e-100)).clip(max=1)
    each[np.abs(figures) > 1.5 * largest[matched]] = 0
    choices = comb(int((~np.isnan(values[row])).sum()), len(figures))
    # Neighbours with the same figures show values that are commoner than the spread suggests.
    twins = (values[max(0, row - 500) : row + 500, matched] == figures).all(1)
    return min(1, choices * float(each.prod()) + (twins.sum() - 1) / len(twins))


def _ends_with_summary(cells: IntArray, values: Floats, is_plain: Mask) -> bool:
    """Judges the last row, which may lack a label, or have stale or weighted figures."""
    figures, data = values[-1], values[:-1]
    low, high = np.fmin.reduce(data), np.fmax.reduce(data)
    towers = np.abs(figures) > 2 * np.fmax(-low, high)
    is_lone_label = is_plain[cells[-1]] & (cells[:-1] != cells[-1]).all(0)
    if not (towers.any() or is_lone_label.any()):
        return False
    matched = _matches_sum_or_mean(figures, np.nansum(data, 0), (~np.isnan(data)).sum(0))
    share = matched.sum() / max(1, (~np.isnan(figures)).sum())
    if not is_lone_label.any():
        return bool((matched & towers).any() and share >= 0.5)
    # Among names the label is enough. Among categories it may be a rare one.
    is_among_names = len(set(cells[:, is_lone_label.argmax()])) > len(cells) / 2
    is_far = np.abs(figures - (low + high) / 2) > 1.5 * (high - low)
    is_mean = share == 1 and (20 * _tolerance(figures) < high - low).any()
    return bool(is_among_names or is_far.any() or is_mean)


def _statistics(data: Floats) -> Floats:
    known = np.ma.masked_invalid(data)
    median = np.ma.median(known, 0)  # type: ignore[no-untyped-call]
    figures = known.min(0), known.max(0), median, known.count(0), known.std(0), known.std(0, ddof=1)
    return np.array([np.ma.filled(figure, 0) for figure in figures])


def _matches_sum_or_mean(figures: Floats, sums: Floats, counts: Floats) -> Mask:
    return (_agrees(figures, sums) | _agrees(figures, sums / counts.clip(1))) & (counts > 0)


def _agrees(shown: Floats, exact: Floats) -> Mask:
    return np.abs(shown - exact) <= _tolerance(shown)


def _tolerance(shown: Floats) -> Floats:
    """Returns how far each number may be from its exact value, if a spreadsheet has rounded it."""
    steps = 10.0 ** -np.c_[:5]
    is_rounded = np.abs(shown - np.round(shown / steps) * steps) < 1e-9
    return np.fmax(0.51 * (steps * is_rounded).max(0), 2e-4 * np.abs(shown))
