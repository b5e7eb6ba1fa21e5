"""What the player is told about the surface itself."""

import json
from typing import Any

import numpy as np

from landscape.figures.grid import RELIEF_STRIDE, Grid, contour_figure, relief_figure
from landscape.figures.layers import LAYERS
from landscape.figures.scales import BANDS, Scale, loss_axis, slope_axis
from landscape.scenes.scene import Scene
from landscape.surfaces.critical import CriticalCurve, CriticalPoint, critical_points
from landscape.surfaces.surface import Surface
from landscape.surfaces.survey import survey
from landscape.text.numbers import cleaned, number, signed

Data = dict[str, Any]

CURVE_NAMES = {
    "minimum": "valley of minima",
    "maximum": "ridge of maxima",
    "degenerate": "curve of critical points, inconclusive",
}


def shape_key(scene: Scene) -> str:
    """Changes when Plotly must draw again."""
    return json.dumps([scene.surface, scene.formula, scene.window, scene.settings, scene.height])


def grid_key(scene: Scene) -> str:
    return " ".join([shape_key(scene), *scene.layers])


def grid(scene: Scene) -> Data:
    surface, home = scene.shown_surface(), scene.surface_in(scene.home_window)
    return {
        **marked(surface, scene.entry.axes, scene.height == "log"),
        # Zooming the picture moves no chart's axis.
        **({} if home is surface else {"lossAxis": loss_axis(home), "slopeAxis": slope_axis(home)}),
        "key": grid_key(scene),
        "shape": shape_key(scene),
        "overlays": [part for name in scene.layers for part in surface.remember(LAYERS[name].draw)],
        "layers": scene.layers,
    }


def marked(surface: Surface, axes: tuple[str, str], log: bool) -> Data:
    """A grid with its critical points."""
    found = critical_points(surface)
    return {
        **grid_data(Grid.of(surface, axes, log, RELIEF_STRIDE)),
        "masked": "undefined, kink or pole" if survey(surface).masked else "",
        "complete": found.complete,
        "lossAxis": loss_axis(surface),
        "slopeAxis": slope_axis(surface),
        "points": [{**vars(point), **describe_point(surface, point)} for point in found.points],
        "curves": [{**vars(curve), "name": CURVE_NAMES[curve.kind]} for curve in found.curves],
    }


def grid_data(grid: Grid) -> Data:
    """A grid with nothing marked on it."""
    return {
        "axes": grid.axes,
        "x": grid.x[[0, -1]].tolist(),
        "y": grid.y[[0, -1]].tolist(),
        "losses": grid.loss,
        "shade": grid.shade,
        "bands": BANDS,
        "ticks": grid.shade.ticks(),
        "height": grid.height,
        "compressed": grid.height.bent,
        "complete": True,
        "points": [],
        "curves": [],
    }


def blank_figures() -> Data:
    """Plotly's figures with no values, for the player to fill from a surface's tape."""
    ends, scale = np.array([0.0, 1.0]), Scale(0, 1, 1)
    blank = Grid(ends, ends, np.zeros((2, 2)), ("", ""), scale, scale)
    return as_json(blank, blank)


def drawn(surface: Surface, axes: tuple[str, str], log: bool) -> Data:
    """As JSON text, which the player parses only when it has to redraw."""
    return surface.remember(_as_json, axes, log)


def _as_json(surface: Surface, axes: tuple[str, str], log: bool) -> Data:
    return as_json(Grid.of(surface, axes, log), Grid.of(surface, axes, log, RELIEF_STRIDE))


def as_json(flat: Grid, solid: Grid) -> Data:
    return {"2d": contour_figure(flat).to_json(), "3d": relief_figure(solid).to_json()}


def describe_point(surface: Surface, point: CriticalPoint) -> dict[str, str]:
    scale = np.abs(point.eigenvalues).max() * surface.size.min() ** 2
    return {
        "name": "inconclusive" if point.kind == "degenerate" else point.kind,
        "where": surface.describe(point.position),
        "value": number(cleaned(point.loss, scale)),
        "spectrum": ", ".join(map(signed, point.eigenvalues)),
    }


def name_place(surface: Surface, place: CriticalPoint | CriticalCurve) -> str:
    if isinstance(place, CriticalCurve):
        middle = place.positions[len(place.positions) // 2]
        return f"{CURVE_NAMES[place.kind]} through {surface.describe(middle)}"
    kind = "flat point" if place.kind == "degenerate" else place.kind
    return f"{kind} {surface.describe(place.position)}"
