"""Ready-made scenes, read from presets.toml. Tests check each note against its race."""

import tomllib
from importlib.resources import files
from typing import NamedTuple

from landscape.scenes.scene import Page, Scene

OPENING = "saddle-escape"


class Preset(NamedTuple):
    title: str
    note: str
    page: Page
    scene: Scene


PRESETS = {
    name: Preset(
        fields.pop("title"), fields.pop("note"), fields.pop("page", "race"), Scene.read(fields)
    )
    for name, fields in tomllib.loads(
        files("landscape.scenes").joinpath("presets.toml").read_text(encoding="utf-8")
    ).items()
}


def presets_on(surface: str) -> list[str]:
    """The names of a surface's presets. The first is the one it opens with."""
    return [name for name, preset in PRESETS.items() if preset.scene.surface == surface]


def presets_for(page: Page, surface: str) -> list[str]:
    """The race page offers its surface's presets. Each other page has few, and offers them all."""
    names = presets_on(surface) if page == "race" else PRESETS
    return [name for name in names if PRESETS[name].page == page]
