"""Every kind of export, by its file's ending."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from landscape.experiments.catalogue import EXPERIMENTS
from landscape.export.pages import record_all, single_file
from landscape.export.snippets import snippet
from landscape.export.tables import table
from landscape.networks.datasets import DATASETS
from landscape.runtime.settings import choose
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.network import Upload
from landscape.scenes.scene import Scene
from landscape.text.catalogues import ENGLISH, translate
from landscape.text.errors import InputError
from landscape.text.messages import Message, tr
from landscape.views.files import LONGEST_NOTES, Lecture, PageScene, Slide
from landscape.views.payload import Payload
from landscape.views.surfaces.grid import scene_grid


def about(page_scene: PageScene) -> str:
    scene = page_scene.scene
    if isinstance(scene, Scene):
        return f"L = {scene.formula}"[:LONGEST_NOTES] if scene.formula else scene.entry.shows
    if isinstance(scene, ExperimentScene):
        return EXPERIMENTS[scene.experiment].about
    return DATASETS[scene.data].shows if scene.data in DATASETS else ""


def as_lecture(source: PageScene | Lecture, language: str | None = None) -> Lecture:
    if isinstance(source, Lecture):
        return source
    title, notes = (translate(text, language or ENGLISH) for text in (source.title, about(source)))
    slide = Slide(title=title, notes=notes, page=source.page, scene=source.scene)
    return Lecture(slides=(slide,))


def _unless_refused(payload: Payload) -> Payload:
    if isinstance(payload.refusal, Message):
        raise InputError(payload.refusal.values["clause"])
    return payload


def _page(page_scene: PageScene, upload: Upload, language: str | None) -> bytes:
    recordings = record_all(lecture := as_lecture(page_scene, language), upload)
    _unless_refused(recordings[0].payloads[0])
    # As messages, these follow the page's language switch.
    words = {"title": page_scene.title, "notes": about(page_scene)}
    lecture = lecture.model_copy(update={"slides": (lecture.slides[0].model_copy(update=words),)})
    return single_file(lecture, recordings, language).encode()


def _picture(ending: str, page_scene: PageScene, upload: Upload, language: str | None) -> bytes:
    # Matplotlib takes half a second to import, and most visits never need it.
    from landscape.export.pictures import picture

    payload, scene = _unless_refused(page_scene.whole(upload)), page_scene.scene
    if payload.grid and isinstance(scene, Scene):
        payload = replace(payload, grid=scene_grid(scene, fine=True))
    return picture(ending, page_scene.title, about(page_scene), payload, language or ENGLISH)


class Format(NamedTuple):
    label: str
    mime: str
    make: Callable[[PageScene, Upload, str | None], bytes]
    computed: bool = True
    """It holds results, and not just the scene."""


FORMATS = {
    "html": Format(tr("HTML, with the player"), "text/html", _page),
    "gif": Format("GIF", "image/gif", partial(_picture, "gif")),
    "png": Format("PNG", "image/png", partial(_picture, "png")),
    "svg": Format("SVG", "image/svg+xml", partial(_picture, "svg")),
    "csv": Format("CSV", "text/csv", lambda page_scene, upload, _: table(page_scene.scene, upload)),
    "py": Format(
        "Python", "text/x-python", lambda page_scene, *_: snippet(page_scene).encode(), False
    ),
    "json": Format(
        tr("Scene file"),
        "application/json",
        lambda page_scene, *_: page_scene.saved().encode(),
        False,
    ),
}


def export(
    source: PageScene | Lecture, ending: str, upload: Upload = None, language: str | None = None
) -> bytes:
    """With no language, a picture is in English, and a page follows its reader's browser."""
    choose("format", ending, FORMATS)
    if isinstance(source, PageScene):
        return FORMATS[ending].make(source, upload, language)
    if ending == "json":
        return source.saved().encode()
    if ending != "html":
        raise InputError(
            tr("a lecture is exported as html; only a single scene makes a {ending}", ending=ending)
        )
    if not source.slides:
        raise InputError(tr("this lecture has no slides"))
    # A slide that is refused says so in its place, and the others are kept.
    return single_file(source, record_all(source, upload), language).encode()
