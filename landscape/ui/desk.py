"""One visitor's scene, and the only place where it changes."""

import contextlib
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from landscape.errors import InputError
from landscape.scenes.links import read_link
from landscape.scenes.presets import PRESETS, presets_for
from landscape.scenes.scene import Page, Scene
from landscape.surfaces.survey import is_masked


class Patch(BaseModel):
    number: int
    path: str
    value: Any


class Patches(BaseModel):
    """All of one stage's edits that it has not yet seen acknowledged."""

    stage: str = Field(max_length=40)
    patches: list[Patch] = Field(max_length=500)


@dataclass
class Desk:
    scene: Scene
    notice: str = ""
    """What went wrong, until the stage has been told."""
    preset: str | None = None
    """The preset last loaded, which the scene may since have left."""
    rejected: tuple[str, str] | None = None
    """A formula that could not be read, and why. It stays in its box to be mended."""
    take: int = 0
    """Rises when a preset is loaded, which restarts playback."""
    acknowledged: tuple[str, int] = ("", 0)
    widgets: dict[str, tuple[str, Any]] = field(default_factory=dict)
    """Each sidebar widget's current key, and the value it last showed."""

    @classmethod
    def from_link(cls, query: dict[str, str], page: Page = "race") -> Self:
        scene, problems = read_link(query)
        shown = "; ".join(problems[:4]) + (f"; and {len(problems) - 4} more" * (len(problems) > 4))
        notice = f"This link is damaged, so defaults fill in. {shown}." if problems else ""
        matches = (name for name in presets_for(page, scene.surface) if is_preset(scene, name))
        return cls(scene, notice, next(matches, None))

    def edit(self, path: str, value: Any) -> None:
        try:
            self.scene = self.scene.edited(path, value)
        except InputError as error:
            self.notice = f"That change was not made. {error}."

    def type_formula(self, text: str) -> None:
        try:
            self.scene, self.rejected = self.scene.edited("formula", text), None
        except InputError as error:
            reason = str(error).removeprefix("formula: ")
            self.rejected = text, f"Not understood: {reason}. The last good surface stays."
            return
        self._start_somewhere_defined()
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
        if not 0.2 < np.divide(*self.scene.terrain().size) < 5:
            self.edit("equal_axes", False)
        self._start_somewhere_defined()

    def _start_somewhere_defined(self) -> None:
        surface, start = self.scene.terrain(), np.array([self.scene.start])
        points = surface.grid(21)[1:-1:2, 1:-1:2].reshape(-1, 2)
        points = points[~is_masked(surface, points)]
        if is_masked(surface, start)[0] and len(points):
            nearest = points[surface.distance(points, start).argmin()]
            self.edit("start", [float(f"{part:.12g}") for part in nearest])

    def load(self, preset: str) -> None:
        self.scene = PRESETS[preset].scene.edited("view", self.scene.view)
        self.rejected = None
        self.preset, self.take = preset, self.take + 1

    def receive(self, message: Any) -> None:
        """Applies each patch once, however often it is sent."""
        with contextlib.suppress(ValidationError):
            sent = Patches.model_validate(message)
            for patch in sent.patches:
                stage, number = self.acknowledged
                if stage != sent.stage or patch.number > number:
                    self.edit(patch.path, patch.value)
                    self.acknowledged = sent.stage, patch.number


def is_preset(scene: Scene, name: str) -> bool:
    """Whether the scene runs that preset's race, however it is viewed."""
    looks = {"view", "height", "equal_axes", "layers"}
    return scene.model_dump(exclude=looks) == PRESETS[name].scene.model_dump(exclude=looks)
