"""The edits to a surface's scene that take more than setting one field."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from landscape.scenes.presets import SURFACE_PRESETS
from landscape.scenes.scene import FORMULA, Scene
from landscape.surfaces.formulas import is_defined_somewhere
from landscape.surfaces.taped import is_smooth_at
from landscape.text.errors import InputError
from landscape.ui.desk import Desk


@dataclass
class SurfaceDesk(Desk[Scene]):
    presets: ClassVar = SURFACE_PRESETS

    rejected: tuple[str, str] | None = None
    """A formula that could not be read, and why. It stays in its box to be mended."""
    typed: Scene | None = None
    """The scene of the visitor's own formula, while they look at another surface."""

    def apply(self, widget: str, value: Any) -> None:
        scene = self.scene
        match widget.split("."):
            case ["formula"]:
                self.type_formula(value)
            case ["surface"] if value == FORMULA and self.typed:
                super().apply(widget, value)
                self.scene = self.typed.edited("view", scene.view)
            case ["window", end]:
                self.move_window(int(end), value)
            case _:
                super().apply(widget, value)

    def load(self, preset: str) -> None:
        if self.scene.formula and self.presets[preset].scene.surface != FORMULA:
            self.typed = self.scene
        super().load(preset)
        self.rejected = None

    def type_formula(self, text: str) -> None:
        try:
            scene = self.scene.edited("formula", text)
        except InputError as error:
            reason = str(error).removeprefix("formula: ")
            self.rejected = text, f"Not understood: {reason}. The last good surface stays."
            return
        if not is_defined_somewhere(text):
            self.rejected = (
                text,
                "This formula is undefined everywhere. The last good surface stays.",
            )
            return
        # A slider that the visitor has moved keeps its value. One of the example's starts afresh.
        example = self.presets[self.presets.on(FORMULA)[0]].scene.settings
        moved = dict(self.scene.settings.items() - example.items())
        settings = {name: moved.get(name, value) for name, value in scene.settings.items()}
        self.scene, self.rejected = placed(scene.edited("settings", settings)), None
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
        self.scene = placed(self.scene)


def placed(scene: Scene) -> Scene:
    """With its start moved, if need be, to the nearest place where the loss is smooth."""
    surface, start = scene.shown_surface(), np.array([scene.start])
    points = surface.grid(21)[1:-1:2, 1:-1:2].reshape(-1, 2)
    points = points[is_smooth_at(surface, points)]
    if is_smooth_at(surface, start)[0] or not len(points):
        return scene
    nearest = points[surface.distance(points, start).argmin()]
    return scene.edited("start", [float(f"{part:.12g}") for part in nearest])
