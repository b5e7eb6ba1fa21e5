"""Panels that are pictures: images side by side, and a loss seen from above."""

from collections.abc import Sequence

import numpy as np
from contourpy import contour_generator

from landscape.figures.grid import Grid
from landscape.figures.layers import with_gaps
from landscape.figures.panels import BLUE, CELL_RANGE, Cells, Panel, RunStyle, Series, cells, line
from landscape.figures.scales import BANDS, Axis
from landscape.runtime.arrays import Floats

BLANK = Axis(0, 1, False, ticks=((0, ""),))
CONTOUR = RunStyle(("#4a6a94", "#93aac4"), width=0.8)
LEVELS = 32
"""Of red, green and blue in a cell of a colour image."""


def tiled(images: Floats) -> Floats:
    """Joins images into one, with the bottom row first and NaN between them.

    The images are indexed [row, column, y, x, any channel].
    """
    rim = [(0, 0), (0, 0), (0, 1), (0, 1), *[(0, 0)] * (images.ndim - 4)]
    framed = np.pad(images, rim, constant_values=np.nan).swapaxes(1, 2)
    rows, height, columns, width, *channels = framed.shape
    return framed.reshape(rows * height, columns * width, *channels)[-2::-1, :-1]


def shaded(
    title: str, images: Floats, look: RunStyle = BLUE, foot: str = "", *, name: str
) -> Panel:
    """Returns a square panel of images whose values start at 0. The largest has the full colour."""
    values = tiled(images / (images.max() or 1))
    levels = np.where(np.isnan(values), 0, 60 + (CELL_RANGE - 61) * values)
    picture = cells("shades", 0, levels, [look.named("")], CELL_RANGE - 1)
    return Panel(title, BLANK, BLANK, foot=foot, equal=True, cells=picture, name=name)


def coloured(title: str, images: Floats, foot: str = "", *, name: str) -> Panel:
    """Returns a square panel of images whose red, green and blue run from 0 to 1."""
    levels = np.round(tiled(images).clip(0, 1) * (LEVELS - 1)) @ [LEVELS**2, LEVELS, 1]
    values = np.nan_to_num(levels, nan=-1).astype(np.int16)
    picture = Cells("colors", values, len(values), values.shape[1], [], np.ones(1))
    return Panel(title, BLANK, BLANK, foot=foot, equal=True, cells=picture, name=name)


def grid_panel(
    title: str, grid: Grid, marks: Sequence[Series] = (), aside: str = "", *, name: str
) -> Panel:
    """Returns a contour plot of the grid's loss, in which darker is lower, as on the stage."""
    x, y, places = grid.x, grid.y, grid.shade(grid.loss)
    contours = contour_generator(x, y, places)
    lines = with_gaps(
        part for level in np.arange(1, BANDS) / BANDS for part in contours.lines(level)
    )
    depth = np.nan_to_num(1 - places).clip(0, 1) * (CELL_RANGE - 1)
    return Panel(
        title,
        Axis(x[0], x[-1], False),
        Axis(y[0], y[-1], False),
        [line(lines[:, 0], lines[:, 1], CONTOUR), *marks],
        aside=aside,
        equal=True,
        cells=cells("field", 0, depth, [BLUE], 1.8 * CELL_RANGE),
        name=name,
    )
