"""A desk that goes through the slides of a lesson or a lecture."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from landscape.lessons.library import LANGUAGES, LESSONS, lesson
from landscape.lessons.slides import slide_data
from landscape.runtime import jobs
from landscape.scenes.files import Language, Lecture, PageScene, preset
from landscape.scenes.links import write_link
from landscape.scenes.presets import OPENING
from landscape.ui.desk import Desk
from landscape.views.exhibits import content_of
from landscape.views.surfaces.grid import Data


@dataclass
class Lectern(Desk[Any]):
    lecture: Lecture = field(default_factory=Lecture)
    index: int = 0
    asked: Data = field(default_factory=dict)
    """The whole result of this slide's scene, from before any edit."""

    @classmethod
    def new(cls) -> Self:
        return cls(preset(OPENING).scene)

    def follow(self, query: dict[str, str], page: str) -> None:
        """A visitor's own lecture is in no link."""

    @property
    def page_scene(self) -> PageScene:
        """The slide's scene, as it has been edited."""
        return PageScene(self.lecture.slides[self.index].page, self.scene)

    def turn_to(self, index: int) -> None:
        self.index = max(min(index, len(self.lecture.slides) - 1), 0)
        if self.lecture.slides:
            self.scene, self.take = self.lecture.slides[self.index].scene, self.take + 1
            self.asked = {}

    def edit(self, path: str, value: Any) -> None:
        if not path.startswith("turn."):
            super().edit(path, value)
        elif value in (-1, 1):
            self.turn_to(self.index + int(value))

    def following(self) -> PageScene | None:
        return next((slide.page_scene for slide in self.lecture.slides[self.index + 1 :]), None)

    def slide(self, content: Data) -> Data:
        """Once this slide's own result is whole, the next one's is begun."""
        if not content.get("pending") and (coming := self.following()):
            jobs.ahead(coming.saved(), partial(content_of, coming))
        page, scene = self.page_scene
        full = f"{'./' if page == 'race' else page}?{write_link(scene)}"
        own = {"key": str(self.take), "open": full, "shared": full, "link": ""}
        if not scene.is_like(self.lecture.slides[self.index].scene):
            return slide_data(self.lecture, self.index, content, self.asked) | own
        self.asked = {} if content.get("pending") else content
        return slide_data(self.lecture, self.index, content) | own


@dataclass
class Course(Lectern):
    """One lesson leads into the next."""

    name: str = LESSONS[0]
    language: Language = "en"

    @classmethod
    def new(cls) -> Self:
        desk = super().new()
        desk.open(desk.name, 0)
        return desk

    def follow(self, query: dict[str, str], page: str) -> None:
        name, language = query.get("lesson", self.name), query.get("language", self.language)
        self.language = next((known for known in LANGUAGES if known == language), self.language)
        step = query.get("step", "1")
        index = int(step) - 1 if step.isdecimal() and len(step) < 4 else 0
        self.open(name if name in LESSONS else self.name, index)
        if (name, language, step) != (self.name, self.language, str(self.index + 1)):
            self.notice = "This link names no such lesson, language or step, so another is shown."

    def open(self, name: str, index: int) -> None:
        self.name, self.lecture = name, lesson(name, self.language)
        super().turn_to(index)

    def _neighbour(self, by: int) -> str | None:
        place = LESSONS.index(self.name) + by
        return LESSONS[place] if 0 <= place < len(LESSONS) else None

    def turn_to(self, index: int) -> None:
        by = -1 if index < 0 else int(index >= len(self.lecture.slides))
        if by and (name := self._neighbour(by)):
            self.open(name, 0 if by > 0 else len(lesson(name, self.language).slides))
        else:
            super().turn_to(index)

    def apply(self, widget: str, value: Any) -> None:
        if widget == "language":
            self.language = value
            self.open(self.name, self.index)
        elif widget == "lesson":
            self.open(value, 0)

    def following(self) -> PageScene | None:
        name = self._neighbour(1)
        return super().following() or (lesson(name, "en").slides[0].page_scene if name else None)

    def slide(self, content: Data) -> Data:
        data = super().slide(content)
        link = f"lesson={self.name}&step={self.index + 1}&language={self.language}"
        unedited = self.scene == self.lecture.slides[self.index].scene
        return data | {
            "before": data["before"] or bool(self._neighbour(-1)),
            "after": data["after"] or bool(self._neighbour(1)),
            "link": link,
            "shared": f"?{link}" if unedited else data["shared"],
        }
