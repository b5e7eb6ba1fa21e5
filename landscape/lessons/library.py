"""Reads the lessons. Each file in course/ is one, and its text is given for each language."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from landscape.views.files import Language, Lecture, Slide, preset

LANGUAGES: dict[Language, str] = {"en": "English", "zh": "简体中文"}

_FOLDER = files("landscape.lessons")
_FILES = {
    file.name[3:].removesuffix(".toml"): file
    for file in sorted((_FOLDER / "course").iterdir(), key=lambda file: file.name)
}
LESSONS = list(_FILES)


def _in_language(data: Any, language: Language) -> Any:
    if isinstance(data, list):
        return [_in_language(part, language) for part in data]
    if not isinstance(data, dict):
        return data
    if data.keys() == LANGUAGES.keys():
        return data[language]
    return {key: _in_language(part, language) for key, part in data.items()}


@cache
def words(language: Language) -> dict[str, Any]:
    """The labels around a slide, and the notation key."""
    return _in_language(tomllib.loads((_FOLDER / "words.toml").read_text("utf-8")), language)


@cache
def lesson(name: str, language: Language) -> Lecture:
    data = _in_language(tomllib.loads(_FILES[name].read_text("utf-8")), language)
    return Lecture(title=data["title"], language=language, slides=tuple(map(_slide, data["steps"])))


def _slide(step: dict[str, Any]) -> Slide:
    page, scene = preset(step.pop("scene"))
    for path, value in step.pop("edits", {}).items():
        scene = scene.edited(path, value)
    return Slide.model_validate({"page": page, "scene": scene, "controls": (), **step})
