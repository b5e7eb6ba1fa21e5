"""`ls.scene`: a scene from an example's name, a link or a file."""

import os
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from landscape.lessons import files
from landscape.lessons.files import Lecture
from landscape.lessons.library import EXERCISES, LESSONS, lesson
from landscape.runtime.checks import checked_choice, checked_integer
from landscape.text.catalogues import ENGLISH
from landscape.text.errors import InputError
from landscape.views.page_scene import PageScene, preset
from landscape.views.registry import PAGES, page_at

SceneSource = PageScene | str | os.PathLike[str]


def scene(source: SceneSource) -> PageScene:
    """Returns the scene that an example's name, a link or a scene file's path stands for."""
    found = opened(source)
    if isinstance(found, Lecture):
        raise InputError(f"{source} holds a lecture, and not one scene")
    return found


def opened(source: SceneSource, language: str | None = None) -> PageScene | Lecture:
    """Takes a lecture file too. With a `language`, a lesson's link gives its whole slide."""
    if isinstance(source, PageScene):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a scene is an example's name, a link or a path, not {source!r:.40}")
    text = os.fspath(source).strip()
    is_link = "=" in text or "://" in text or text in ("/", *(f"/{name}" for name in PAGES))
    if isinstance(source, str) and is_link and not os.path.isfile(text):  # noqa: PTH113
        return _linked(text, language)
    if isinstance(source, str) and not (Path(text).suffix or Path(text).is_file()):
        return preset(text)
    try:
        return files.read_path(Path(text))
    except OSError as error:
        raise InputError(f"{text}: {error.strerror}") from None


def _linked(link: str, language: str | None) -> PageScene | Lecture:
    address = urlsplit(link if "?" in link or "=" not in link else f"?{link}")
    page, fields = page_at(address.path), dict(parse_qsl(address.query))
    if page in ("lessons", EXERCISES):
        name = checked_choice("lesson", fields.pop("lesson", LESSONS[0]), LESSONS)
        slides = lesson(name if page == "lessons" else page, language or ENGLISH).slides
        step = int(text) if (text := fields.pop("step", "1")).isdecimal() else text
        slide = slides[checked_integer("step", step, 1, len(slides)) - 1]
        found = _unless_damaged(*slide.page_scene.changed(urlencode(fields)))
        if language:
            own = slide.model_copy(update={"scene": found.scene})
            return Lecture(language=language, slides=(own,))
        if slide.text_only:
            raise InputError("that slide is text alone, and has no scene")
        return found
    if not address.path:
        # A bare query is for the first page that shows its kind of scene.
        page = next((k for k, one in PAGES.items() if one.presets.kind.SUBJECT in fields), page)
    return _unless_damaged(*PageScene.linked(page, address.query))


def _unless_damaged(found: PageScene, problems: list[str]) -> PageScene:
    if problems:
        raise InputError(f"this link is damaged: {'; '.join(problems[:4])}")
    return found
