"""Reads the lessons. Each file in course/ is one, and its text is given for each language."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from landscape.lessons.files import Lecture, Slide
from landscape.scenes.links import write_link
from landscape.text.catalogues import ENGLISH
from landscape.views.page_scene import preset

_FOLDER = files("landscape.lessons")
_FILES = {
    file.name[3:].removesuffix(".toml"): file
    for file in sorted((_FOLDER / "course").iterdir(), key=lambda file: file.name)
}
LESSONS = list(_FILES)


def _in_language(data: Any, language: str) -> Any:
    if isinstance(data, list):
        return [_in_language(part, language) for part in data]
    if not isinstance(data, dict):
        return data
    if ENGLISH in data:
        return data.get(language, data[ENGLISH])
    return {key: _in_language(part, language) for key, part in data.items()}


def _read(name: str, language: str) -> Any:
    return _in_language(tomllib.loads(_FILES[name].read_text("utf-8")), language)


def about(name: str, language: str) -> str:
    return _read(name, language)["about"]


@cache
def lesson(name: str, language: str) -> Lecture:
    data = _read(name, language)
    return Lecture(title=data["title"], language=language, slides=tuple(map(_slide, data["steps"])))


def _slide(step: dict[str, Any]) -> Slide:
    page, scene = preset(step.pop("scene"))
    for path, value in step.pop("edits", {}).items():
        scene = scene.edited(path, value)
    if "question" in step:
        step["question"]["written_for"] = write_link(scene)
    return Slide.model_validate({"page": page, "scene": scene, "controls": (), **step})
