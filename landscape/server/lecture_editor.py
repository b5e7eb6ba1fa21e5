"""The page on which a visitor's own lecture is put in order, saved, opened and presented."""

from dataclasses import replace
from typing import Any

from landscape.lessons.slides import slide_state
from landscape.server.lesson_state import EXPORT_HTML, SlideShow
from landscape.text.errors import InputError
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

EMPTY = (
    "1. On any page, set up a scene, open Share, and add it with a title and notes. "
    "A whole lesson can be copied too.\n"
    "2. Come back here to put the slides in order, and press Present.\n"
    "3. Save it as one file. It lasts only until this tab is closed."
)


class LectureEditor(SlideShow):
    removed: tuple[int, Slide] | None = None
    """The last slide that was, with its place."""

    def add(self, more: Lecture) -> None:
        slides, first = (*self.lecture.slides, *more.slides), len(self.lecture.slides)
        if len(slides) > MOST_SLIDES:
            raise InputError(f"that makes {len(slides)} slides, and the limit is {MOST_SLIDES}")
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
            sidebar.append(Button("Put the removed slide back", {"arrange": "undo"}))
        sidebar.append(FileButton("file", "Add the slides of a lecture or scene file", MOST_BYTES))
        if self.lecture.slides:
            slide = super().slide_for_player(page)
            return replace(slide, address=f"step={self.index + 1}", sidebar=sidebar)
        empty = Slide(title="Your own lecture", notes=EMPTY, page=self.page.name, scene=self.scene)
        return replace(slide_state(Lecture(slides=(empty,)), 0, page), count=0, sidebar=sidebar)

    def _slide_controls(self) -> list[Control]:
        titles = {i: f"{i + 1}. {one.title}" for i, one in enumerate(self.lecture.slides)}
        actions = [
            ("up", "Move up", self.index == 0),
            ("down", "Move down", self.index == len(titles) - 1),
            ("keep", "Keep the scene as it is now", self.scene == self.slide.scene),
            ("remove", "Remove", False),
        ]
        return [
            TextBox("course", "Lecture", self.lecture.title, LONGEST_TITLE, "Its title"),
            menu("slide", "Slide", titles, value=self.index),
            Group([Button(text, {"arrange": k}, icon=k, disabled=off) for k, text, off in actions]),
            TextBox("title", "Title", self.slide.title, LONGEST_TITLE),
            TextBox("notes", "Notes", self.slide.notes, LONGEST_NOTES, rows=4),
            Group([Button("Save", {"export": "json"}), Button("HTML", EXPORT_HTML)]),
            Note("Save before you close this tab."),
        ]
