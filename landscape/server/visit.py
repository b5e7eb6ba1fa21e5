"""All that the server holds for one connection. The browser keeps enough to rebuild it."""

import contextlib
import json
import os
from base64 import b64decode
from dataclasses import replace
from typing import Annotated, Any
from urllib.parse import parse_qsl

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from landscape.export.addresses import page_on_the_site
from landscape.export.formats import FORMATS, as_lecture
from landscape.player.assets import SITE_ADDRESS
from landscape.runtime.jobs import Work
from landscape.runtime.settings import choose
from landscape.scenes.base import refusal
from landscape.scenes.network import TABLE, TableFile, Upload
from landscape.server import work
from landscape.server.lesson_state import GalleryState, LessonState
from landscape.server.own_slide import OwnSlide
from landscape.server.scene_state import History, SceneState
from landscape.text.catalogues import ENGLISH, LANGUAGES
from landscape.text.errors import InputError
from landscape.text.messages import tr
from landscape.views import files
from landscape.views.files import Lecture, PageScene, Slide, Title
from landscape.views.registry import NAVIGATION, OPENING_PAGE, PAGES
from landscape.views.state import PageState


class Patch(BaseModel):
    """One edit of a path of the scene, or one command. A player sends only lists of these."""

    number: int
    path: str
    value: Any = None
    dragged: bool = False


_PATCHES: TypeAdapter[list[Patch]] = TypeAdapter(Annotated[list[Patch], Field(max_length=5000)])


_HISTORY: TypeAdapter[History] = TypeAdapter(Annotated[History, Field(max_length=100)])


class ExportRequest(BaseModel):
    format: str
    lecture: bool | dict[str, Any] = False
    """True for the whole of the open lesson, or the visitor's own lecture."""
    title: Title = ""
    panel: Title = ""
    playhead: int | None = Field(None, ge=0)
    """Where playback has got to, which the scene knows only while it is paused."""


class Visit:
    def __init__(self, app: str = "") -> None:
        """`app` is the address by which the visitor came."""
        self.app, self.site = app, os.environ.get(SITE_ADDRESS, "")
        self.history: History = {}
        self.current: SceneState = SceneState.opened(PAGES[OPENING_PAGE], {}, self.history)
        self.upload: Upload = None
        self.export: Work | None = None
        """A file that has been asked for, until it is sent or cancelled."""
        self.thumbnail: tuple[str, Work] | None = None
        """The same for a slide's small picture, with the player's name for it."""
        self.added = ""
        self.acknowledged = 0
        self.language = ENGLISH
        """For the lessons, exports and slide titles. The player translates all else."""

    def receive(self, message: str | bytes) -> list[Patch]:
        """Applies each patch of a message, or leaves a notice of why it cannot be."""
        try:
            patches = _PATCHES.validate_json(message)
        except ValidationError as error:
            self.current.notice = tr(
                "That message was not understood. {reason}.", reason=refusal(error).message
            )
            return []
        for patch in patches:
            self.acknowledged = max(self.acknowledged, patch.number)
            try:
                self.apply(patch.path, patch.value)
            except InputError as error:
                reason = error.message
                self.current.notice = (
                    tr("Nothing was added: {reason}.", reason=reason)
                    if patch.path == "file"
                    else tr("That change was not made. {reason}.", reason=reason)
                )
        return patches

    def apply(self, path: str, value: Any) -> None:
        current = self.current
        match path, value:
            case "restore", str():
                with contextlib.suppress(ValidationError):
                    self.history = _HISTORY.validate_json(value)
            case "open", {"page": page, "query": str(query)}:
                self._open(page, _query(query), value.get("slide"))
            case "language", _:
                self.language = choose("language", value, LANGUAGES)
                if isinstance(current, LessonState | GalleryState):
                    current.set_language(self.language)
            case "resume", dict():
                # The same scene as before the connection broke, so playback goes on.
                current.scene = current.page.presets.kind.read(value)
                current.restart, current.notice = False, ""
            case "table", None | {"name": str(), "data": str()}:
                self._take_table(value and TableFile(value["name"], _decoded(value["data"])))
            case "file", {"data": str(data)}:
                self.added = as_lecture(files.read(_decoded(data)), self.language).saved()
            case "copy", _ if isinstance(current, LessonState):
                self.added = current.lecture.saved()
            case "export", _:
                self.export = None if value is None else self._exporting(value)
            case "thumbnail", {"key": str(key), "slide": slide}:
                self._want_thumbnail(key, slide)
            case "retry", _:
                pass
            case _:
                current.apply(path, value)

    def _open(self, page: str, query: dict[str, str], slide: Any) -> None:
        choose("page", page, [link.name for link in NAVIGATION])
        self.current.leave()
        if page == "lecture":
            # A slide that is refused must not leave another's scene in its place.
            self.current = OwnSlide(None)
            self.current = OwnSlide(slide)
        elif page == "gallery":
            self.current = GalleryState(self.language)
        elif page == "lessons":
            self.current = LessonState(
                query or _query(self.history.get("lessons", "")), self.language
            )
        else:
            self.current = SceneState.opened(PAGES[page], query, self.history)

    def _take_table(self, upload: Upload) -> None:
        # Choices made for one file may misread the next. A link's choices wait for its file.
        linked = isinstance(self.current, OwnSlide) or not self.upload
        if not linked and self.current.scene.SUBJECT == "data":
            for path, value in ("target", None), ("task", "auto"), ("decimal", "auto"):
                self.current.apply(path, value)
        self.upload, self.current.restart = upload, True

    def _exporting(self, value: Any) -> Work:
        try:
            asked, current = ExportRequest.model_validate(value), self.current
        except ValidationError as error:
            raise refusal(error) from None
        scene = current.scene
        if asked.playhead is not None:
            scene = scene.edited("playhead", asked.playhead)
        source: PageScene | Lecture = PageScene(current.page.name, scene)
        name = f"{scene.subject}-{current.page.name}"
        if isinstance(asked.lecture, dict):
            source, name = files.lecture_of(asked.lecture), "lecture"
        elif asked.lecture and isinstance(current, LessonState):
            source, name = current.lecture, current.name
        options = {"title": asked.title, "panel": asked.panel, "app": self.app, "site": self.site}
        return work.exporting(
            source, asked.format, name, self.upload, language=self.language, **options
        )

    def _want_thumbnail(self, key: str, slide: Any) -> None:
        # Opening a damaged slide says what is wrong with it.
        with contextlib.suppress(ValidationError):
            self.thumbnail = (
                key,
                work.thumbnail(Slide.model_validate(slide).page_scene, self.upload),
            )

    def for_player(self) -> PageState:
        """A notice, a restart and added slides are told once."""
        current = self.current
        state = current.for_player()
        if isinstance(current, LessonState) and state.slide:
            self.history["lessons"] = state.slide.address
        controls = state.controls
        if self.upload and current.scene.subject == TABLE:
            # Until a worker has read the table, and its payload brings the rest.
            reading = tr("Reading “{name:.80}”.", name=self.upload.name)
            heading = replace(controls.heading, about=reading)
            controls = replace(controls, heading=heading, incomplete=True)
        state = replace(
            state,
            controls=controls,
            navigation=NAVIGATION,
            formats=[(name, kind.label) for name, kind in FORMATS.items()],
            on_the_site=current.shown and page_on_the_site(current.shown),
            saved=json.dumps(self.history),
            added=self.added,
            acknowledged=self.acknowledged,
            restart=current.restart,
            notice=current.notice,
        )
        current.restart, current.notice, self.added = False, "", ""
        return state


def _query(link: str) -> dict[str, str]:
    return dict(parse_qsl(link, keep_blank_values=True))


def _decoded(data: str) -> bytes:
    try:
        return b64decode(data)
    except ValueError:
        raise InputError(tr("the file did not arrive whole")) from None
