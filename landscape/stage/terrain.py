"""What the player is told about the surface itself."""

import json
from typing import Any

import numpy as np

from landscape.figures.layers import LAYERS
from landscape.figures.scales import BANDS, Scale, loss_axis, slope_axis
from landscape.figures.terrain import RELIEF_STRIDE, contour_figure, relief_figure
from landscape.scenes.scene import Scene
from landscape.surfaces.critical import CriticalCurve, CriticalPoint, critical_points
from landscape.surfaces.surface import Surface
from landscape.surfaces.survey import survey, thinned
from landscape.words import cleaned, number, signed

Data = dict[str, Any]

CURVE_NAMES = {
    "minimum": "valley of minima",
    "maximum": "ridge of maxima",
    "degenerate": "curve of critical points, inconclusive",
}


def shape_key(scene: Scene) -> str:
    """Changes when Plotly must draw again."""
    return json.dumps([scene.surface, scene.formula, scene.window, scene.settings, scene.height])


def terrain_key(scene: Scene) -> str:
    return " ".join([shape_key(scene), *scene.layers])


def terrain(scene: Scene) -> Data:
    surface = scene.terrain()
    found, shade = critical_points(surface), Scale.for_shade(surface)
    height = Scale.for_height(surface, scene.height == "log")
    return {
        "key": terrain_key(scene),
        "shape": shape_key(scene),
        "axes": scene.entry.axes,
        "x": surface.x,
        "y": surface.y,
        "grid": thinned(surface, RELIEF_STRIDE),
        "masked": survey(surface).masked,
        "complete": found.complete,
        "shade": shade,
        "bands": BANDS,
        "ticks": shade.ticks(),
        "height": height,
        "compressed": height.bent,
        "lossAxis": loss_axis(surface),
        "slopeAxis": slope_axis(surface),
        "points": [{**vars(point), **describe_point(surface, point)} for point in found.points],
        "curves": [{**vars(curve), "name": CURVE_NAMES[curve.kind]} for curve in found.curves],
        "overlays": [part for name in scene.layers for part in surface.remember(LAYERS[name].draw)],
    }


def figures(scene: Scene) -> Data:
    """As JSON text, which the player parses only when it has to redraw."""
    surface, axes = scene.terrain(), scene.entry.axes
    return {
        "shape": shape_key(scene),
        "2d": surface.remember(_as_json, contour_figure, axes),
        "3d": surface.remember(_as_json, relief_figure, axes, scene.height == "log"),
    }


def _as_json(surface: Surface, figure: Any, *arguments: Any) -> str:
    return figure(surface, *arguments).to_json()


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
