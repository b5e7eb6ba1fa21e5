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
from landscape.text.errors import InputError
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


def as_lecture(source: PageScene | Lecture) -> Lecture:
    if isinstance(source, Lecture):
        return source
    slide = Slide(title=source.title, notes=about(source), page=source.page, scene=source.scene)
    return Lecture(slides=(slide,))


def _unless_refused(payload: Payload) -> Payload:
    if reason := payload.refusal:
        raise InputError(reason[0].lower() + reason[1:].rstrip("."))
    return payload


def _page(page_scene: PageScene, upload: Upload) -> bytes:
    recordings = record_all(lecture := as_lecture(page_scene), upload)
    _unless_refused(recordings[0].payloads[0])
    return single_file(lecture, recordings).encode()


def _picture(ending: str, page_scene: PageScene, upload: Upload) -> bytes:
    # Matplotlib takes half a second to import, and most visits never need it.
    from landscape.export.pictures import picture

    payload, scene = _unless_refused(page_scene.whole(upload)), page_scene.scene
    if payload.grid and isinstance(scene, Scene):
        payload = replace(payload, grid=scene_grid(scene, fine=True))
    return picture(ending, page_scene.title, about(page_scene), payload)


class Format(NamedTuple):
    label: str
    mime: str
    make: Callable[[PageScene, Upload], bytes]
    computed: bool = True
    """It holds results, and not just the scene."""


FORMATS = {
    "html": Format("HTML, with the player", "text/html", _page),
    "gif": Format("GIF", "image/gif", partial(_picture, "gif")),
    "png": Format("PNG", "image/png", partial(_picture, "png")),
    "svg": Format("SVG", "image/svg+xml", partial(_picture, "svg")),
    "csv": Format("CSV", "text/csv", lambda page_scene, upload: table(page_scene.scene, upload)),
    "py": Format(
        "Python", "text/x-python", lambda page_scene, _: snippet(page_scene).encode(), False
    ),
    "json": Format(
        "Scene file", "application/json", lambda page_scene, _: page_scene.saved().encode(), False
    ),
}


def export(source: PageScene | Lecture, ending: str, upload: Upload = None) -> bytes:
    choose("format", ending, FORMATS)
    if isinstance(source, PageScene):
        return FORMATS[ending].make(source, upload)
    if ending == "json":
        return source.saved().encode()
    if ending != "html":
        raise InputError(f"a lecture is exported as html; only a single scene makes a {ending}")
    if not source.slides:
        raise InputError("this lecture has no slides")
    # A slide that is refused says so in its place, and the others are kept.
    return single_file(source, record_all(source, upload)).encode()
