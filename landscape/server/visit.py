"""All that the server holds for one connection. The browser keeps enough to rebuild it."""

import contextlib
from base64 import b64decode
from dataclasses import replace
from typing import Annotated, Any
from urllib.parse import parse_qsl

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from landscape.export.formats import FORMATS, as_lecture
from landscape.runtime.jobs import Work
from landscape.runtime.settings import choose
from landscape.scenes.base import refusal
from landscape.scenes.network import TableFile, Upload
from landscape.server import work
from landscape.server.lecture_editor import LectureEditor
from landscape.server.lesson_state import GalleryState, LessonState, SlideShow
from landscape.server.scene_state import History, SceneState
from landscape.text.catalogues import ENGLISH, LANGUAGES, translate
from landscape.text.errors import InputError
from landscape.text.messages import plural, tr
from landscape.views import files
from landscape.views.controls import Button, Control, TextBox, menu
from landscape.views.files import LONGEST_NOTES, LONGEST_TITLE, Lecture, PageScene, Slide
from landscape.views.registry import NAVIGATION, OPENING_PAGE, PAGES
from landscape.views.state import PageState


class Patch(BaseModel):
    """One edit of a path of the scene, or one command. A player sends only lists of these."""

    number: int
    path: str
    value: Any = None
    dragged: bool = False


_PATCHES: TypeAdapter[list[Patch]] = TypeAdapter(Annotated[list[Patch], Field(max_length=5000)])


class Saved(BaseModel):
    history: History = Field({}, max_length=100)
    lecture: Lecture = Lecture()


class Visit:
    def __init__(self) -> None:
        self.history: History = {}
        self.editor = LectureEditor(Lecture(), 0)
        self.current: SceneState = SceneState.opened(PAGES[OPENING_PAGE], {}, self.history)
        self.upload: Upload = None
        self.share = {"title": "", "notes": "", "format": "html"}
        self.export: Work | None = None
        """A file that has been asked for, until the connection starts on it."""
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
            self.acknowledged, adding = patch.number, patch.path in ("file", "copy", "collect")
            try:
                self.apply(patch.path, patch.value)
            except InputError as error:
                reason = error.message
                self.current.notice = (
                    tr("Nothing was added: {reason}.", reason=reason)
                    if adding
                    else tr("That change was not made. {reason}.", reason=reason)
                )
        return patches

    def apply(self, path: str, value: Any) -> None:
        current = self.current
        match path, value:
            case "restore", str():
                with contextlib.suppress(ValidationError):
                    saved = Saved.model_validate_json(value)
                    self.history, self.editor = saved.history, LectureEditor(saved.lecture, 0)
            case "open", {"page": page, "query": str(query)}:
                self._open(page, _query(query))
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
                self.editor.add(as_lecture(files.read(_decoded(data)), self.language))
            case "copy", _ if isinstance(current, LessonState):
                self._collect(current.lecture)
            case "collect", _ if current.shown:
                title, notes = (
                    self.share["title"][:LONGEST_TITLE]
                    or translate(current.shown.title, self.language),
                    self.share["notes"],
                )
                slide = Slide(title=title, notes=notes, page=current.page.name, scene=current.scene)
                self._collect(Lecture(slides=(slide,)))
                self.share |= {"title": "", "notes": ""}
            case "share.title" | "share.notes" | "share.format", str():
                self.share[path.removeprefix("share.")] = value[:LONGEST_NOTES]
            case "export", _:
                self._export(value or self.share["format"])
            case "retry", _:
                pass
            case _:
                current.apply(path, value)

    def _open(self, page: str, query: dict[str, str]) -> None:
        choose("page", page, [link.name for link in NAVIGATION])
        self.current.leave()
        if page == "lecture":
            step = query.get("step", "")[:3]
            self.editor.turn_to(int(step) - 1 if step.isdecimal() else self.editor.index)
            self.current = self.editor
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
        if self.upload and self.current.scene.SUBJECT == "data":
            for path, value in ("target", None), ("task", "auto"), ("decimal", "auto"):
                self.current.apply(path, value)
        self.upload, self.current.restart = upload, True

    def _collect(self, more: Lecture) -> None:
        self.editor.add(more)
        count = plural("{count} slide", "{count} slides", len(self.editor.lecture.slides))
        self.current.notice = tr("My lecture now has {slides}.", slides=count)

    def _export(self, ending: str) -> None:
        current = self.current
        source: PageScene | Lecture = PageScene(current.page.name, current.scene)
        name = f"{current.scene.subject}-{current.page.name}"
        if isinstance(current, SlideShow):
            source, name = current.lecture, getattr(current, "name", "lecture")
        self.export = work.exporting(source, ending, name, self.upload, self.language)

    def for_player(self) -> PageState:
        """A notice and a restart are told once."""
        current, lecture = self.current, self.editor.lecture
        state = current.for_player()
        if isinstance(current, LessonState) and state.slide:
            self.history["lessons"] = state.slide.address
        state = replace(
            state,
            controls=replace(state.controls, incomplete=self.upload is not None),
            navigation=NAVIGATION,
            share=() if state.slide or state.gallery else self._share_controls(),
            saved=Saved.model_construct(history=self.history, lecture=lecture).model_dump_json(),
            has_lecture=bool(lecture.slides),
            acknowledged=self.acknowledged,
            restart=current.restart,
            notice=current.notice,
        )
        current.restart, current.notice = False, ""
        return state

    def _share_controls(self) -> list[Control]:
        scene, share = self.current.scene, self.share
        formats = {name: kind.label for name, kind in FORMATS.items()}
        return [
            TextBox(
                "share.title",
                tr("Title"),
                share["title"],
                LONGEST_TITLE,
                scene.TITLES[scene.subject],
            ),
            TextBox("share.notes", tr("Notes"), share["notes"], LONGEST_NOTES, rows=3),
            Button(tr("Add to my lecture"), {"collect": True}),
            menu("share.format", tr("Export as"), formats, value=share["format"]),
            Button(tr("Download"), {"export": None}),
        ]


def _query(link: str) -> dict[str, str]:
    return dict(parse_qsl(link, keep_blank_values=True))


def _decoded(data: str) -> bytes:
    try:
        return b64decode(data)
    except ValueError:
        raise InputError(tr("the file did not arrive whole")) from None
