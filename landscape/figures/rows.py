"""A result's numbers as the rows of a table. No cell may hold a visitor's text."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from landscape.figures.panels import Panel

Rows = Iterator[dict[str, Any]]
MakeRows = Callable[[], Iterable[dict[str, Any]]]
"""It is called only when someone asks for the table."""


def rows_of(**columns: ArrayLike) -> Rows:
    """Yields a row for each entry of the columns, once they are broadcast together."""
    spread = np.broadcast_arrays(*map(np.asarray, columns.values()))
    for values in zip(*(column.ravel().tolist() for column in spread), strict=True):
        yield dict(zip(columns, values, strict=True))


def panel_rows(panels: Iterable[Panel]) -> Rows:
    """Yields the points of charts that do not change with the playhead. A bar gives its middle."""
    for panel in panels:
        for one in panel.series:
            x = (one.x[:-1] + one.x[1:]) / 2 if one.kind == "bars" else one.x
            y = one.y if one.base is None else one.y - one.base
            if one.look.label or len(panel.series) == 1:
                yield from rows_of(chart=panel.title, series=one.look.label, x=x, y=y)
