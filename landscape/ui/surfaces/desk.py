"""The edits to a surface's scene that take more than setting one field."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from landscape.errors import InputError
from landscape.scenes.presets import PRESETS
from landscape.scenes.scene import Scene
from landscape.surfaces.survey import is_masked
from landscape.ui.desk import Desk


@dataclass
class SurfaceDesk(Desk[Scene]):
    shelf: ClassVar = PRESETS

    rejected: tuple[str, str] | None = None
    """A formula that could not be read, and why. It stays in its box to be mended."""
    unplaced: bool = False
    """The formula or its window is new, and the start has yet to be checked against it."""

    def apply(self, widget: str, value: Any) -> None:
        scene = self.scene
        match widget.split("."):
            case ["formula"]:
                self.type_formula(value)
            case ["window", end]:
                self.move_window(int(end), value)
            case ["layers", layer]:
                self.edit("layers", sorted({*scene.layers, layer} - (set() if value else {layer})))
            case ["warmup"]:
                self.edit("schedule.warmup", value * max(scene.steps // 10, 1))
            case ["noise"]:
                self.edit("noise", float(value))
            case _:
                super().apply(widget, value)

    def load(self, preset: str) -> None:
        super().load(preset)
        self.rejected, self.unplaced = None, False

    def type_formula(self, text: str) -> None:
        try:
            self.scene, self.rejected = self.scene.edited("formula", text), None
        except InputError as error:
            reason = str(error).removeprefix("formula: ")
            self.rejected = text, f"Not understood: {reason}. The last good surface stays."
            return
        self.unplaced = True
        self.take += 1

    def move_window(self, end: int, value: float) -> None:
        """Moves one end of an axis. If that passes the other end, the other goes along."""
        if self.scene.window is None:
            return
        window, other = list(self.scene.window), end ^ 1
        width, window[end] = window[other] - window[end], value
        if (window[other] - value) * width <= 0:
            window[other] = value + width
        self.edit("window", window)
        if not 0.2 < np.divide(*np.diff(self.scene.window)[::2]) < 5:
            self.edit("equal_axes", False)
        self.unplaced = True


def placed(scene: Scene) -> Scene:
    """With its start moved, if need be, to the nearest place where the loss is smooth."""
    surface, start = scene.terrain(), np.array([scene.start])
    points = surface.grid(21)[1:-1:2, 1:-1:2].reshape(-1, 2)
    points = points[~is_masked(surface, points)]
    if not (is_masked(surface, start)[0] and len(points)):
        return scene
    nearest = points[surface.distance(points, start).argmin()]
    return scene.edited("start", [float(f"{part:.12g}") for part in nearest])
