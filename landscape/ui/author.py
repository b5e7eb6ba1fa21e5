"""The edits to a visitor's own lecture."""

from dataclasses import dataclass
from typing import Any

from landscape.scenes.files import MOST_SLIDES, Lecture, Slide
from landscape.text.errors import InputError
from landscape.ui.lectern import Lectern


@dataclass
class Author(Lectern):
    removed: tuple[int, Slide] | None = None
    """The last slide that was, with its place."""
    opened: int = 0
    """Files so far. Each empties the box that it came through."""

    def add(self, more: Lecture) -> None:
        slides = (*self.lecture.slides, *more.slides)
        if len(slides) > MOST_SLIDES:
            raise InputError(f"that makes {len(slides)} slides, and the limit is {MOST_SLIDES}")
        first, self.notice = len(self.lecture.slides), ""
        self.lecture = (self.lecture if first else more).model_copy(update={"slides": slides})
        self.turn_to(first)

    def apply(self, widget: str, value: Any) -> None:
        """A text box is named for the turn at which it was shown, so a late edit finds no slide."""
        name, _, turn = widget.partition(".")
        if name == "slide":
            self.turn_to(value)
        elif name == "course":
            self.lecture = self.lecture.model_copy(update={"title": value})
        elif turn == str(self.take):
            self._change({name: value})

    def act(self, action: str) -> None:
        slides, index = list(self.lecture.slides), self.index
        if action == "keep":
            return self._change({"scene": self.scene})
        if action == "undo" and self.removed and len(slides) < MOST_SLIDES:
            (index, slide), self.removed = self.removed, None
            slides.insert(index, slide)
        elif action == "remove" and slides:
            self.removed = index, slides.pop(index)
        elif action in ("up", "down") and slides:
            index = max(index + (1 if action == "down" else -1), 0)
            slides.insert(index, slides.pop(self.index))
        self.lecture = self.lecture.model_copy(update={"slides": tuple(slides)})
        return self.turn_to(index)

    def _change(self, fields: dict[str, Any]) -> None:
        slides = list(self.lecture.slides)
        slides[self.index] = slides[self.index].model_copy(update=fields)
        self.lecture = self.lecture.model_copy(update={"slides": tuple(slides)})
