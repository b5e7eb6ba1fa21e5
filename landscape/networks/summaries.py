"""Finds the rows that sum up other rows: totals, subtotals and averages.

A label alone proves little, since “average” may be a class and “Max” a name. So the row's numbers
must bear it out, unless it is the first row or the last.
"""

import numpy as np

from landscape.networks.tables import Table
from landscape.networks.texts import Mask, Places
from landscape.runtime.settings import Floats

_TOTAL_OR_MEAN = (
    r"(grand |sub-? ?|sous-)?total(s|e|es)?( général| general| geral)?|totaux|totaal|sum|somme"
    r"|suma|soma|somma|(gesamt|zwischen|end)?summe|(ins)?gesamt|(gesamt|teil)ergebnis|итого|всего"
    r"|mean|average|avg|mittelwert|durchschnitt|ø|moyenne|promedio|média|media|gemiddelde|среднее"
    r"|[合总總小共][计計]|总和|汇总|平均[值値数]?|합계|평균"
)
_OTHER = (
    r"all|overall|result|ergebnis|résultat|zusammen|ensemble|median|médiane|min(imum)?|max(imum)?"
    r"|count|anzahl|sd|std|st(d|andard)?\.? ?dev(iation)?|standardabweichung|écart.type"
    r"|中位数|最[大小]值|标准差"
)
_LABEL = rf"(.*\P{{Latin}})?({_TOTAL_OR_MEAN}|{_OTHER})(\P{{Latin}}.*)?"
_PLAIN_LABEL = rf"({_TOTAL_OR_MEAN})[ :.]*"
_FEWEST_ROWS = 4


def summary_rows(table: Table, values: Floats) -> Mask:
    """`values` holds each cell's number, or NaN."""
    labels = table.texts.matching(_LABEL)[table.places]
    is_plain, found = table.texts.matching(_PLAIN_LABEL), np.zeros(len(values), bool)
    for column in np.flatnonzero(labels.any(0)):
        found |= _confirmed(table.places[:, column], labels[:, column], is_plain, values, found)
    rest = np.flatnonzero(~found)
    if len(rest) > _FEWEST_ROWS:
        found[rest[-1]] = _is_total_of(values[rest[-1]], values[rest[:-1]])
        found[rest[0]] = _is_total_of(values[rest[0]], values[rest[1:]])
    return found


def _confirmed(cells: Places, labelled: Mask, is_plain: Mask, values: Floats, found: Mask) -> Mask:
    """The rows with a label among these cells that is borne out wherever it stands."""
    rows, is_data = np.flatnonzero(labelled), ~(labelled | found)
    if not is_data.any():
        return np.zeros_like(labelled)
    places, rows_above = cells[rows], np.cumsum(is_data)[rows]
    borne_out = _are_sums_or_means(values[rows], values[is_data], rows_above)
    # Outside the data, a word such as “Total” is enough: its figures may be stale or weighted.
    outside = np.isin(rows_above, (0, is_data.sum()))
    borne_out |= outside & is_plain[places]
    if (unexplained := outside & ~borne_out).any():
        borne_out[unexplained] = _are_statistics(values[rows[unexplained]], values[is_data])
    return labelled & ~np.isin(cells, places[~borne_out])


def _are_sums_or_means(rows: Floats, data: Floats, rows_above: np.ndarray) -> Mask:
    """Whether each row sums up all the data, or the group just above it, or the one just below."""
    sums, counts = (
        np.cumsum(np.vstack([np.zeros(data.shape[1]), part]), 0)
        for part in (np.nan_to_num(data), np.isfinite(data))
    )
    edges = np.unique([0, *rows_above, len(data)])
    at = np.searchsorted(edges, rows_above)
    before, after = edges[(at - 1).clip(0)], edges[(at + 1).clip(max=len(edges) - 1)]
    found, numbers = np.zeros(len(rows), bool), np.isfinite(rows).sum(1)
    # A small whole number is too often a sum, or a rounded mean, by chance.
    sizes = np.where(np.floor(rows) < rows, np.inf, np.abs(rows))
    for start, end in ((0, len(data)), (before, rows_above), (rows_above, after)):
        total, count = sums[end] - sums[start], counts[end] - counts[start]
        is_sum = _agrees(rows, total) & (count > 1)
        explained = (is_sum | _agrees(rows, total / count.clip(1))).sum(1)
        is_alone = np.asarray(end) - start == 1
        found |= (is_sum & (sizes > 2)).any(1) & (2 * explained >= numbers)
        found |= ((sizes >= 100).any(1) | is_alone) & (explained == numbers) & (numbers > 0)
    return found


def _are_statistics(rows: Floats, data: Floats) -> Mask:
    """Whether each row holds one statistic of every column that it has a number in."""
    known = np.ma.masked_invalid(data)
    median = np.ma.median(known, 0)  # type: ignore[no-untyped-call]
    spreads = known.std(0, ddof=1), known.std(0)
    figures = known.min(0), known.max(0), median, known.count(0), *spreads
    agree = [_agrees(rows, np.ma.filled(figure, 0)) | np.isnan(rows) for figure in figures]
    return np.all(agree, 2).any(0) & np.isfinite(rows).any(1)


def _is_total_of(row: Floats, data: Floats) -> bool:
    """With no label, it must be a sum that towers over its column, and mostly sums or means."""
    if not (towers := np.abs(row) > 2 * np.fmax.reduce(np.abs(data))).any():
        return False
    total, count = np.nansum(data, 0), np.isfinite(data).sum(0)
    is_sum, is_mean = _agrees(row, total), _agrees(row, total / count.clip(1))
    return bool((is_sum & towers).any() and 2 * (is_sum | is_mean).sum() >= np.isfinite(row).sum())


def _agrees(shown: Floats, exact: Floats) -> Mask:
    """Whether one is the other, rounded as a spreadsheet might show it."""
    agrees = np.abs(shown - exact) <= 2e-4 * np.abs(exact)
    for digits in range(5):
        is_rounded = np.abs(shown - np.round(shown, digits)) < 1e-12
        agrees |= is_rounded & (np.abs(shown - exact) <= 0.51 / 10**digits)
    return agrees
