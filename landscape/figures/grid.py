"""A surface's grid as Plotly's contours and relief. The player uses only the relief."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from landscape.curvature.slices import Slice
from landscape.figures.scales import BANDS, Scale
from landscape.runtime.arrays import Floats
from landscape.surfaces.surface import Surface
from landscape.surfaces.survey import SURVEY, thinned
from landscape.text.messages import plural

RELIEF_STRIDE = 3


class Grid(NamedTuple):
    """Losses on a grid, by rows from the lowest y, with their scales."""

    x: Floats
    y: Floats
    loss: Floats
    axes: Sequence[str]
    shade: Scale
    height: Scale

    @classmethod
    def of(cls, surface: Surface, axes: Sequence[str], log: bool, stride: int = 1) -> "Grid":
        x, y = (np.linspace(*ends, SURVEY)[::stride] for ends in (surface.x, surface.y))
        scales = Scale.for_shade(surface), Scale.for_height(surface, log)
        return cls(x, y, thinned(surface, stride), axes, *scales)

    @classmethod
    def of_slice(cls, cut: Slice, axes: Sequence[str], log: bool) -> "Grid":
        return cls(cut.x, cut.y, cut.loss, axes, *Scale.for_grid(cut.loss, log))


def not_finite(cells: int) -> str:
    """Says how many cells of a slice are left out, if any are."""
    return plural("{count} cell not finite", "{count} cells not finite", cells) if cells else ""


def contour_figure(grid: Grid) -> go.Figure:
    # Plotly spaces contours evenly, so it is given the loss's place on the scale, not the loss.
    x, y, loss, axes, shade, _ = grid
    trace = go.Contour(
        x=x,
        y=y,
        z=shade(loss).astype(np.float32),
        zmin=0,
        zmax=1,
        contours={"start": 1 / BANDS, "end": 1 - 0.5 / BANDS, "size": 1 / BANDS},
        line={"width": 0.6, "smoothing": 0},
        connectgaps=False,
        showscale=False,
    )
    axis = {"showgrid": False, "zeroline": False, "ticks": "outside", "ticklen": 4}
    axis["ticklabeloverflow"] = "allow"
    layout = {
        "template": "none",
        "xaxis": {**axis, "range": (x[0], x[-1]), "title": {"text": axes[0], "standoff": 2}},
        "yaxis": {**axis, "range": (y[0], y[-1]), "title": {"text": axes[1], "standoff": 2}},
    }
    return go.Figure(trace, layout)


def relief_figure(grid: Grid) -> go.Figure:
    x, y, loss, axes, shade, height = grid
    # A tick at the very foot would be printed over the last tick of a level axis.
    ticks = {place: text for place, text in height.ticks() if place > 0.2}
    trace = go.Surface(
        x=x,
        y=y,
        z=height(loss).astype(np.float32),
        surfacecolor=shade(loss).astype(np.float32),
        cmin=0,
        cmax=1,
        showscale=False,
        lighting={"ambient": 0.72, "diffuse": 0.36, "specular": 0.02, "roughness": 1, "fresnel": 0},
        lightposition={"x": -30_000, "y": 50_000, "z": 40_000},
        contours={"z": {"show": True, "start": 1 / BANDS, "end": 1, "size": 1 / BANDS, "width": 1}},
    )
    axis = {"showbackground": False, "zeroline": False, "nticks": 6, "tickangle": 0}
    scene = {
        "xaxis": {**axis, "range": (x[0], x[-1]), "title": {"text": axes[0]}},
        "yaxis": {**axis, "range": (y[0], y[-1]), "title": {"text": axes[1]}},
        "zaxis": {
            **axis,
            "range": (0, 1),
            "title": {"text": "L"},
            "tickvals": list(ticks),
            "ticktext": list(ticks.values()),
        },
    }
    return go.Figure(trace, {"template": "none", "scene": scene})


@cache
def blank_relief() -> str:
    """Returns the 3D figure as JSON with no values, for the player to fill."""
    ends, scale = np.array([0.0, 1.0]), Scale(0, 1, 1)
    blank = Grid(ends, ends, np.zeros((2, 2)), ("", ""), scale, scale)
    return relief_figure(blank).to_json()
