"""One visitor's scene, and the only place where it changes."""

import contextlib
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError

from landscape.errors import InputError
from landscape.scenes.links import read_link
from landscape.scenes.presets import PRESETS, presets_on
from landscape.scenes.scene import Scene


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
    take: int = 0
    """Rises when a preset is loaded, which restarts playback."""
    acknowledged: tuple[str, int] = ("", 0)
    widgets: dict[str, tuple[str, Any]] = field(default_factory=dict)
    """Each sidebar widget's current key, and the value it last showed."""

    @classmethod
    def from_link(cls, query: dict[str, str]) -> Self:
        scene, problems = read_link(query)
        shown = "; ".join(problems[:4]) + (f"; and {len(problems) - 4} more" * (len(problems) > 4))
        notice = f"This link is damaged, so defaults fill in. {shown}." if problems else ""
        matches = (name for name in presets_on(scene.surface) if is_preset(scene, name))
        return cls(scene, notice, next(matches, None))

    def edit(self, path: str, value: Any) -> None:
        try:
            self.scene = self.scene.edited(path, value)
        except InputError as error:
            self.notice = f"That change was not made. {error}."

    def load(self, preset: str) -> None:
        self.scene = PRESETS[preset].scene.edited("view", self.scene.view)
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
    looks = {"view", "height", "equal_axes"}
    return scene.model_dump(exclude=looks) == PRESETS[name].scene.model_dump(exclude=looks)
