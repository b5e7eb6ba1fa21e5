"""Reads the lessons in course/ and the exercises, whose text is given for each language."""

import os
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from landscape.lessons.files import Lecture, Slide, read_lecture
from landscape.scenes.links import write_link
from landscape.text.catalogues import ENGLISH, LANGUAGES
from landscape.views.page_scene import preset

_FOLDER = files("landscape.lessons")
_FILES = {
    file.name[3:].removesuffix(".toml"): file
    for file in sorted((_FOLDER / "course").iterdir(), key=lambda file: file.name)
}
LESSONS = list(_FILES)
EXERCISES = "exercises"
"""`lesson` takes this name too."""
_FILES[EXERCISES] = _FOLDER / "exercises.toml"
SERVED = "LANDSCAPE_LECTURES"
"""The variable that holds the paths of the lectures that the app's visitors can open."""


def _in_language(data: Any, language: str) -> Any:
    if isinstance(data, list):
        return [_in_language(part, language) for part in data]
    if not isinstance(data, dict):
        return data
    if ENGLISH in data:
        return data.get(language, data[ENGLISH])
    return {key: _in_language(part, language) for key, part in data.items()}


@cache
def _parsed(name: str) -> Any:
    return tomllib.loads(_FILES[name].read_text("utf-8"))


def _read(name: str, language: str) -> Any:
    return _in_language(_parsed(name), language)


def about(name: str, language: str) -> str:
    return _read(name, language)["about"]


@cache
def lesson(name: str, language: str) -> Lecture:
    data = _read(name, language)
    return Lecture(title=data["title"], language=language, slides=tuple(map(_slide, data["steps"])))


def translations(lecture: Lecture) -> dict[str, Lecture]:
    """Returns a lecture by language. Only a lesson that is unedited differs between them."""
    own = next((name for name in _FILES if lesson(name, lecture.language) == lecture), None)
    return {code: lesson(own, code) if own else lecture for code in LANGUAGES}


def exercises_of(name: str) -> list[int]:
    """Returns the places, among the exercises, of those that practise a lesson."""
    steps = _read(EXERCISES, ENGLISH)["steps"]
    return [i for i, step in enumerate(steps) if name in step["lessons"]]


@cache
def served_lectures() -> list[Lecture]:
    paths = os.environ.get(SERVED, "").split(os.pathsep)
    return [read_lecture(Path(path)) for path in paths if path]


def _slide(step: dict[str, Any]) -> Slide:
    step.pop("lessons", None)
    if "scene" not in step:
        return Slide.model_validate(step)
    page, scene = preset(step.pop("scene"))
    for path, value in step.pop("edits", {}).items():
        scene = scene.edited(path, value)
    if "question" in step:
        step["question"]["written_for"] = write_link(scene)
    return Slide.model_validate({"page": page, "scene": scene, "controls": (), **step})
