"""A visitor's place among the slides of a lecture or of the lessons, or in the gallery."""

from dataclasses import replace
from typing import Any

from landscape.lessons.gallery import cards
from landscape.lessons.library import LESSONS, lesson
from landscape.lessons.slides import lesson_sidebar, slide_state
from landscape.runtime.settings import choose
from landscape.scenes.presets import OPENING
from landscape.server.scene_state import SceneState
from landscape.text.catalogues import ENGLISH
from landscape.text.messages import tr
from landscape.views.controls import Button
from landscape.views.files import Lecture, PageScene, Slide, preset
from landscape.views.registry import PAGES
from landscape.views.state import PageState, SlideState


class SlideShow(SceneState):
    def __init__(self, lecture: Lecture, index: int) -> None:
        page, scene = preset(OPENING)
        super().__init__(PAGES[page], scene)
        self.lecture = lecture
        self.turn_to(index)

    def turn_to(self, index: int) -> None:
        self.index, self.restart = max(min(index, len(self.lecture.slides) - 1), 0), True
        self.rule_mistake = None
        if self.lecture.slides:
            self.page, self.scene = PAGES[self.slide.page], self.slide.scene

    @property
    def slide(self) -> Slide:
        return self.lecture.slides[self.index]

    def apply(self, path: str, value: Any) -> None:
        if path == "turn" and value in (-1, 1):
            self.turn_to(self.index + int(value))
        else:
            self.edit(path, value)

    @property
    def upcoming(self) -> PageScene | None:
        return next((slide.page_scene for slide in self.lecture.slides[self.index + 1 :]), None)

    def for_player(self) -> PageState:
        state = super().for_player()
        return replace(state, slide=self.slide_for_player(state))

    def slide_for_player(self, page: PageState) -> SlideState:
        return slide_state(self.lecture, self.index, page)


class LessonState(SlideShow):
    """One lesson leads into the next."""

    def __init__(self, query: dict[str, str], language: str) -> None:
        name, step = query.get("lesson", LESSONS[0]), query.get("step", "1")
        self.name = name if name in LESSONS else LESSONS[0]
        self.set_language(language)
        index = int(step) - 1 if step.isdecimal() and len(step) < 4 else 0
        super().__init__(self.lecture, index)
        if (name, step) != (self.name, str(self.index + 1)):
            self.notice = tr("This link names no such lesson or step, so another is shown.")

    def set_language(self, language: str) -> None:
        self.language, self.lecture = language, lesson(self.name, language)

    def _open(self, name: str, index: int) -> None:
        self.name, self.lecture = name, lesson(name, self.language)
        self.turn_to(index)

    def _neighbour(self, by: int) -> str | None:
        place = LESSONS.index(self.name) + by
        return LESSONS[place] if 0 <= place < len(LESSONS) else None

    def apply(self, path: str, value: Any) -> None:
        last = len(self.lecture.slides) - 1
        leaving = path == "turn" and (self.index, value) in ((0, -1), (last, 1))
        if leaving and (name := self._neighbour(int(value))):
            self._open(name, 0 if value > 0 else len(lesson(name, self.language).slides))
        elif path == "lesson":
            self._open(choose("lesson", value, LESSONS), 0)
        else:
            super().apply(path, value)

    @property
    def upcoming(self) -> PageScene | None:
        name = self._neighbour(1)
        return super().upcoming or (lesson(name, ENGLISH).slides[0].page_scene if name else None)

    def slide_for_player(self, page: PageState) -> SlideState:
        slide = super().slide_for_player(page)
        buttons = (
            Button(tr("Copy to my lecture"), {"copy": True}),
            Button(tr("Download as HTML"), {"export": {"format": "html", "lecture": True}}),
            Button(tr("Download as PowerPoint"), {"export": {"format": "pptx", "lecture": True}}),
        )
        return replace(
            slide,
            before=slide.before or bool(self._neighbour(-1)),
            after=slide.after or bool(self._neighbour(1)),
            address=f"lesson={self.name}&step={self.index + 1}",
            sidebar=[*lesson_sidebar(self.name, self.language), *buttons],
        )


class GalleryState(SceneState):
    """It has a scene, as every page has, but neither shows nor computes it."""

    def __init__(self, language: str) -> None:
        page, scene = preset(OPENING)
        super().__init__(PAGES[page], scene)
        self.language = language

    def set_language(self, language: str) -> None:
        self.language = language

    @property
    def shown(self) -> None:
        return None

    def for_player(self) -> PageState:
        return replace(super().for_player(), gallery=cards(self.language))
