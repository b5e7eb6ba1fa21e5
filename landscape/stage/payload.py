"""What the player is told about a scene. static/types.d.ts describes the same shapes."""

import json
from functools import lru_cache
from typing import Any

from landscape.figures.scales import BANDS, Scale, loss_axis, slope_axis
from landscape.figures.terrain import RELIEF_STRIDE, contour_figure, relief_figure
from landscape.optim.base import RULES
from landscape.scenes.links import write_link
from landscape.scenes.scene import MOST_RUNS, RATE, RATE_SCALE, Scene
from landscape.surfaces.catalogue import SURFACES
from landscape.surfaces.critical import CriticalPoint, critical_points
from landscape.surfaces.race import Run
from landscape.surfaces.surface import Surface, length, survey
from landscape.words import number, signed

Data = dict[str, Any]

CURVE_NAMES = {
    "minimum": "valley of minima",
    "maximum": "ridge of maxima",
    "degenerate": "curve of critical points, inconclusive",
}


def result(scene: Scene, known_terrain: str = "", inner: bool = True) -> Data:
    """The race, with the terrain unless the player already holds it."""
    runs = scene.race()
    key = terrain_key(scene)
    return {
        "scene": scene.model_dump(),
        "link": write_link(scene),
        "startLoss": scene.terrain().loss(scene.start),
        "runs": [_run(index, run, inner) for index, run in runs.items()],
        "terrain": None if key == known_terrain else _terrain(scene, key),
    }


def fixtures(scene: Scene) -> Data:
    """What a preview leaves out: the Plotly figures, and the rules on offer."""
    rules = {
        name: {
            "label": rule.label,
            "colors": rule.colors,
            "equations": rule.equations,
            "shows": rule.shows,
            "settings": {**rule.settings, "lr": RATE},
        }
        for name, rule in RULES.items()
    }
    figures = _figures(scene.terrain(), SURFACES[scene.surface].axes, scene.height == "log")
    return {
        "figures": {"key": terrain_key(scene), **figures},
        "rules": rules,
        "rateScale": RATE_SCALE,
        "mostRuns": MOST_RUNS,
    }


def terrain_key(scene: Scene) -> str:
    return json.dumps([scene.surface, scene.settings, scene.height])


def describe_point(surface: Surface, point: CriticalPoint) -> dict[str, str]:
    level = abs(point.loss) < 1e-12 * survey(surface).relief
    return {
        "name": "inconclusive" if point.kind == "degenerate" else point.kind,
        "where": surface.describe(point.position),
        "value": number(0 if level else point.loss),
        "spectrum": ", ".join(map(signed, point.eigenvalues)),
    }


def _run(index: int, run: Run, inner: bool) -> Data:
    return {
        "index": index,
        "kind": run.outcome.kind,
        "verdict": run.outcome.text,
        "divergedAt": run.outcome.step if run.outcome.kind == "diverged" else None,
        "path": run.path,
        "loss": run.loss,
        "slope": length(run.gradient),
        "inner": {"gradient": run.gradient, "step": run.step, **run.state} if inner else None,
    }


def _terrain(scene: Scene, key: str) -> Data:
    surface, entry = scene.terrain(), SURFACES[scene.surface]
    found, shade = critical_points(surface), Scale.for_shade(surface)
    height = Scale.for_height(surface, scene.height == "log")
    return {
        "key": key,
        "title": entry.title,
        "axes": entry.axes,
        "x": surface.x,
        "y": surface.y,
        "settings": entry.settings,
        "grid": survey(surface).loss[::RELIEF_STRIDE, ::RELIEF_STRIDE],
        "shade": shade,
        "bands": BANDS,
        "ticks": shade.ticks(),
        "height": height,
        "compressed": height.bent,
        "lossAxis": loss_axis(surface),
        "slopeAxis": slope_axis(surface),
        "points": [{**vars(point), **describe_point(surface, point)} for point in found.points],
        "curves": [{**vars(curve), "name": CURVE_NAMES[curve.kind]} for curve in found.curves],
    }


@lru_cache(maxsize=16)
def _figures(surface: Surface, axes: tuple[str, str], log: bool) -> dict[str, str]:
    """As JSON text, which the player parses only when it has to redraw."""
    return {
        "2d": contour_figure(surface, axes).to_json(),
        "3d": relief_figure(surface, axes, log).to_json(),
    }
