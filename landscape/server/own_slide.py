"""The open slide of a visitor's own lecture. The browser keeps the lecture, and edits it."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from landscape.lessons.slides import possible_controls, slide_state
from landscape.scenes.base import refusal
from landscape.server.lesson_state import SlideShow
from landscape.server.scene_state import SceneState
from landscape.text.messages import tr
from landscape.views.files import MOST_SLIDES, Lecture, PageScene, Slide
from landscape.views.state import PageState, SlideState

EMPTY = tr(
    "1. On any page, set up a scene, open Share, and add it with a title and notes. A whole lesson "
    "can be copied too.\n2. Come back here to edit the slides and put them in order, and press "
    "Present.\n3. This browser keeps the lecture. Save it as a file to take it elsewhere."
)


class Excerpt(BaseModel):
    """The open slide and the next, with the first one's place in the whole lecture."""

    lecture: Lecture = Lecture()
    index: int = Field(0, ge=0, lt=MOST_SLIDES)
    count: int = Field(0, ge=0, le=MOST_SLIDES)


class OwnSlide(SlideShow):
    def __init__(self, excerpt: Any) -> None:
        self._read(excerpt)
        super().__init__(self.lecture, 0)

    def _read(self, excerpt: Any) -> None:
        try:
            self.excerpt = Excerpt.model_validate(excerpt or {})
        except ValidationError as error:
            raise refusal(error, tr("slide")) from None
        self.lecture = self.excerpt.lecture

    def apply(self, path: str, value: Any) -> None:
        """All that its page allows. "slide" brings new words, and leaves the scene alone."""
        if path == "slide":
            self._read(value)
        else:
            SceneState.apply(self, path, value)

    @property
    def shown(self) -> PageScene | None:
        return super().shown if self.lecture.slides else None

    def slide_for_player(self, page: PageState) -> SlideState:
        if not self.lecture.slides:
            blank = Lecture(slides=(Slide(page=self.page.name, scene=self.scene),))
            empty = slide_state(blank, 0, page)
            return replace(empty, title=tr("Your own lecture"), text=EMPTY, count=0)
        index, count = self.excerpt.index, self.excerpt.count
        return replace(
            super().slide_for_player(page),
            index=index,
            count=count,
            before=index > 0,
            after=index < count - 1,
            address=f"step={index + 1}",
            offered=possible_controls(page),
        )
