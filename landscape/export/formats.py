"""Every kind of export, by its file's ending."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from landscape.export.snippets import snippet
from landscape.export.tables import table
from landscape.export.web.addresses import address_of
from landscape.export.web.pages import record_all, single_file
from landscape.lessons.files import Lecture, Slide, about, as_lecture
from landscape.runtime.checks import checked_choice
from landscape.scenes.network import Upload
from landscape.scenes.scene import Scene
from landscape.text.catalogues import ENGLISH
from landscape.text.errors import InputError
from landscape.text.messages import Message, tr
from landscape.views.page_scene import PageScene
from landscape.views.payload import Payload
from landscape.views.surfaces.grid import scene_grid


def _unless_refused(payload: Payload) -> Payload:
    if isinstance(payload.refusal, Message):
        raise InputError(payload.refusal.values["clause"])
    return payload


@dataclass(frozen=True)
class Options:
    """What an export is told, besides its scene or lecture."""

    upload: Upload = None
    language: str | None = None
    """With none, a picture is in English, and a page follows its reader's browser."""
    title: str = ""
    """In place of the subject's name."""
    panel: str = ""
    """The name of the only one that a picture is to show."""
    app: str = ""
    site: str = ""
    """The addresses of the app and of a static site, for a deck's links."""
    answered: bool = False
    """A picture of a slide shows the answer to its question."""


def _page(source: PageScene | Lecture, options: Options) -> bytes:
    lecture = as_lecture(source, options.language, options.title)
    # A lecture's slide that is refused says so in its place, and the others are kept.
    recordings = record_all(lecture, options.upload)
    if isinstance(source, PageScene):
        _unless_refused(recordings[0].payloads[0])
        # As messages, these follow the page's language switch.
        words = {"title": options.title or source.title, "notes": about(source), "plain": True}
        slide = lecture.slides[0].model_copy(update=words)
        lecture = lecture.model_copy(update={"slides": (slide,)})
    return single_file(lecture, recordings, options.language).encode()


# Matplotlib takes half a second to import, and most visits never need it.


def _contents(shown: PageScene, upload: Upload, title: str, about: str, panel: str = "") -> Any:
    from landscape.export.pictures.contents import contents

    payload, scene = _unless_refused(shown.final_payload(upload)), shown.scene
    if payload.grid and isinstance(scene, Scene):
        payload = replace(payload, grid=scene_grid(scene, fine=True))
    return contents(title, about, payload, panel)


def _of_slide(slide: Slide, options: Options, title: str = "", answered: bool = True) -> Any:
    from landscape.export.pictures.questions import with_question

    if slide.text_only:
        raise InputError(tr("this slide is text alone, so it has no picture"))
    shown = _contents(slide.page_scene, options.upload, title, "", options.panel)
    return with_question(shown, slide, answered)


def _picture(ending: str, source: PageScene | Lecture, options: Options) -> bytes:
    from landscape.export.pictures import animations, stills

    language = options.language or ENGLISH
    if isinstance(source, Lecture):
        [slide], language = source.slides, options.language or source.language
        shown = _of_slide(slide, options, options.title or slide.title, options.answered)
    else:
        title = options.title or source.title
        shown = _contents(source, options.upload, title, about(source), options.panel)
    if ending == "mp4":
        return animations.video(shown, language).mp4
    if ending == "gif":
        return animations.gif(shown, language)
    return stills.still(ending, shown, language)


def _deck(source: PageScene | Lecture, options: Options) -> bytes:
    from landscape.export.pictures.powerpoint import deck

    lecture = as_lecture(source, options.language, options.title)
    language = options.language or lecture.language
    return deck(
        lecture,
        language,
        lambda slide, answered: _of_slide(slide, replace(options, panel=""), answered=answered),
        lambda slide: address_of(slide, options.app, options.site, language),
    )


def _table(source: PageScene, options: Options) -> bytes:
    return table(_unless_refused(source.final_payload(options.upload)))


def _program(source: PageScene, options: Options) -> bytes:
    return snippet(source, options.upload).encode()


class Format(NamedTuple):
    label: str
    mime: str
    make: Callable[[Any, Options], bytes]
    lectures: bool = False
    """It can hold a whole lecture."""


_PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
FORMATS = {
    "html": Format(tr("HTML, with the player"), "text/html", _page, lectures=True),
    "png": Format("PNG", "image/png", partial(_picture, "png")),
    "svg": Format("SVG", "image/svg+xml", partial(_picture, "svg")),
    "mp4": Format(tr("MP4 video"), "video/mp4", partial(_picture, "mp4")),
    "gif": Format("GIF", "image/gif", partial(_picture, "gif")),
    "pptx": Format("PowerPoint", _PPTX, _deck, lectures=True),
    "csv": Format("CSV", "text/csv", _table),
    "py": Format("Python", "text/x-python", _program),
    "json": Format(
        tr("Scene file"), "application/json", lambda source, _: source.saved().encode(), True
    ),
}


def export(
    source: PageScene | Lecture,
    ending: str,
    upload: Upload = None,
    language: str | None = None,
    **more: Any,
) -> bytes:
    """`more` are the other fields of `Options`."""
    kind = FORMATS[checked_choice("format", ending, FORMATS)]
    if isinstance(source, Lecture) and len(source.slides) == 1 and ending in ("csv", "py"):
        source = source.slides[0].page_scene
    if isinstance(source, Lecture) and len(source.slides) != 1 and not kind.lectures:
        raise InputError(
            tr(
                "a lecture is exported as html or pptx; only a single scene makes a {ending}",
                ending=ending,
            )
        )
    if isinstance(source, Lecture) and not source.slides and ending != "json":
        raise InputError(tr("this lecture has no slides"))
    return kind.make(source, Options(upload, language, **more))
