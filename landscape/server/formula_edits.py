"""The edits to a typed formula's scene that take more than setting one field."""

import numpy as np

from landscape.expressions.parse import parse
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.scenes.scene import FORMULA, Scene
from landscape.surfaces.formulas import is_defined_somewhere
from landscape.surfaces.taped import is_smooth_at
from landscape.text.errors import InputError
from landscape.text.messages import tr


def with_formula(last: Scene, text: str) -> Scene:
    try:
        parse(text)
    except InputError as error:
        raise InputError(tr("Not understood: {reason}", reason=error.message)) from None
    scene = last.edited("formula", text)
    if not is_defined_somewhere(text):
        raise InputError(tr("This formula is undefined everywhere"))
    # A slider that the visitor has moved keeps its value. One of the example's starts afresh.
    example = SURFACE_PRESETS[SURFACE_PRESETS.on(FORMULA)[0]].scene.settings
    moved = dict(last.settings.items() - example.items())
    settings = {name: moved.get(name, value) for name, value in scene.settings.items()}
    return _with_smooth_start(scene.edited("settings", settings))


def with_edge(scene: Scene, end: int, value: float) -> Scene:
    """Moves one end of an axis. If that passes the other end, the other goes along."""
    window, other = list(scene.window or scene.home_window), end ^ 1
    width, window[end] = window[other] - window[end], value
    if (window[other] > value) != (width > 0) or window[other] == value:
        window[other] = value + width
    scene = scene.edited("window", window)
    if not 0.2 < (window[1] - window[0]) / (window[3] - window[2]) < 5:
        scene = scene.edited("equal_axes", False)
    return _with_smooth_start(scene)


def _with_smooth_start(scene: Scene) -> Scene:
    """Its start is moved, if need be, to the nearest place where the loss is smooth."""
    surface, start = scene.shown_surface(), np.array([scene.start])
    points = surface.grid(21)[1:-1:2, 1:-1:2].reshape(-1, 2)
    points = points[is_smooth_at(surface, points)]
    if is_smooth_at(surface, start)[0] or not len(points):
        return scene
    nearest = points[surface.distance(points, start).argmin()]
    return scene.edited("start", [float(f"{part:.12g}") for part in nearest])
