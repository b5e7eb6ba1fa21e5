"""The page on which a visitor's own lecture is put in order, saved, opened and presented."""

from dataclasses import replace
from typing import Any

from landscape.lessons.slides import slide_state
from landscape.server.lesson_state import EXPORT_HTML, SlideShow
from landscape.text.errors import InputError
from landscape.text.messages import tr
from landscape.views.controls import Button, Control, FileButton, Group, Note, TextBox, menu
from landscape.views.files import (
    LONGEST_NOTES,
    LONGEST_TITLE,
    MOST_BYTES,
    MOST_SLIDES,
    Lecture,
    PageScene,
    Slide,
)
from landscape.views.state import PageState, SlideState

EMPTY = tr(
    "1. On any page, set up a scene, open Share, and add it with a title and notes. A whole lesson "
    "can be copied too.\n2. Come back here to put the slides in order, and press Present.\n3. Save "
    "it as one file. It lasts only until this tab is closed."
)


class LectureEditor(SlideShow):
    removed: tuple[int, Slide] | None = None
    """The last slide that was, with its place."""

    def add(self, more: Lecture) -> None:
        slides, first = (*self.lecture.slides, *more.slides), len(self.lecture.slides)
        if len(slides) > MOST_SLIDES:
            raise InputError(
                tr(
                    "that makes {count} slides, and the limit is {limit}",
                    count=len(slides),
                    limit=MOST_SLIDES,
                )
            )
        self.lecture = (self.lecture if first else more).model_copy(update={"slides": slides})
        self.turn_to(first)

    def apply(self, path: str, value: Any) -> None:
        slides, index = list(self.lecture.slides), self.index
        match path, value:
            case "slide", int():
                return self.turn_to(value)
            case "course", str():
                self.lecture = self.lecture.model_copy(update={"title": value[:LONGEST_TITLE]})
                return None
            case "title" | "notes", str() if slides:
                longest = LONGEST_TITLE if path == "title" else LONGEST_NOTES
                slides[index] = self.slide.model_copy(update={path: value[:longest]})
            case "arrange", "keep" if slides:
                slides[index] = self.slide.model_copy(update={"scene": self.scene})
            case "arrange", "undo" if self.removed and len(slides) < MOST_SLIDES:
                (index, slide), self.removed = self.removed, None
                slides.insert(index, slide)
            case "arrange", "remove" if slides:
                self.removed = index, slides.pop(index)
            case "arrange", "up" | "down" if slides:
                index = max(index + (1 if value == "down" else -1), 0)
                slides.insert(index, slides.pop(self.index))
            case "arrange" | "title" | "notes", _:
                # The second half of a double click, say, finds nothing left to do.
                return None
            case _:
                return super().apply(path, value)
        self.lecture = self.lecture.model_copy(update={"slides": tuple(slides)})
        return self.turn_to(index) if path == "arrange" and value != "keep" else None

    @property
    def shown(self) -> PageScene | None:
        return super().shown if self.lecture.slides else None

    def slide_for_player(self, page: PageState) -> SlideState:
        sidebar = self._slide_controls() if self.lecture.slides else []
        if self.removed:
            sidebar.append(Button(tr("Put the removed slide back"), {"arrange": "undo"}))
        sidebar.append(
            FileButton("file", tr("Add the slides of a lecture or scene file"), MOST_BYTES)
        )
        if self.lecture.slides:
            slide = super().slide_for_player(page)
            return replace(slide, address=f"step={self.index + 1}", sidebar=sidebar, editable=True)
        empty = slide_state(
            Lecture(slides=(Slide(page=self.page.name, scene=self.scene),)), 0, page
        )
        return replace(empty, title=tr("Your own lecture"), text=EMPTY, count=0, sidebar=sidebar)

    def _slide_controls(self) -> list[Control]:
        titles = {i: f"{i + 1}. {one.title}" for i, one in enumerate(self.lecture.slides)}
        actions = [
            ("up", tr("Move up"), self.index == 0),
            ("down", tr("Move down"), self.index == len(titles) - 1),
            ("keep", tr("Keep the scene as it is now"), self.scene == self.slide.scene),
            ("remove", tr("Remove"), False),
        ]
        return [
            TextBox("course", tr("Lecture"), self.lecture.title, LONGEST_TITLE, tr("Its title")),
            menu("slide", tr("Slide"), titles, value=self.index),
            Group([Button(text, {"arrange": k}, icon=k, disabled=off) for k, text, off in actions]),
            TextBox("title", tr("Title"), self.slide.title, LONGEST_TITLE),
            TextBox("notes", tr("Notes"), self.slide.notes, LONGEST_NOTES, rows=4),
            Group([Button(tr("Save"), {"export": "json"}), Button("HTML", EXPORT_HTML)]),
            Note(tr("Save before you close this tab.")),
        ]
