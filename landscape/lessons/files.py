"""Scene files and lecture files."""

import copy
import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializeAsAny,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from landscape.experiments.catalogue import EXPERIMENTS
from landscape.lessons.goals import Goal
from landscape.networks.datasets import DATASETS
from landscape.runtime.checks import checked_choice
from landscape.scenes.base import DISPLAY, VERSION, BaseScene, refusal
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.links import write_link
from landscape.scenes.presets import OPENING
from landscape.scenes.scene import Scene
from landscape.text.catalogues import ENGLISH, LANGUAGES, translate
from landscape.text.errors import InputError
from landscape.text.messages import tr, with_commas
from landscape.views.page_scene import PageScene, as_json, preset
from landscape.views.registry import PAGES

MOST_BYTES = 2_000_000
MOST_SLIDES = 100
LONGEST_TITLE, LONGEST_NOTES = 120, 2000
MOST_OPTIONS = MOST_CASES = 8
KEY_LENGTH = 6

_NO_PART_OF_A_TASK = {*DISPLAY, "version", "height", "equal_axes", "layers"}

Title = Annotated[str, Field(max_length=LONGEST_TITLE)]
Notes = Annotated[str, Field(max_length=LONGEST_NOTES)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Question(_Strict):
    """The engine supplies the options and knows which is right, unless it is a "choice"."""

    kind: Literal["first", "fate", "point", "best", "choice"]
    text: Notes = ""
    answer: Notes = ""
    """Shown once the result is."""
    written_for: Annotated[str, Field(max_length=16_384)] = ""
    """The link of the scene of which those two are true; or if empty, the slide's own.

    Of any other scene, the player asks in its own words.
    """
    options: Annotated[tuple[Notes, ...], Field(max_length=MOST_OPTIONS)] = ()
    right: Annotated[int, Field(ge=0, lt=MOST_OPTIONS)] = 0
    """The right option, counted from 0."""
    hides_result: bool = False
    """These three are a choice's. Every other kind hides the result until it is answered."""


class Slide(_Strict):
    title: Title = ""
    notes: Notes = ""
    equation: Notes = ""
    speaker_notes: Notes = ""
    """They are in the editor and in a PowerPoint deck, and in nothing that students are given."""
    plain: bool = False
    """The notes, the equation and the hint are shown as typed, and not as Markdown with LaTeX."""
    text_only: bool = False
    """Its scene is not shown. A slide that has no page and no scene is one."""
    controls: Annotated[tuple[Title, ...], Field(max_length=12)] | None = None
    """Paths of the scene, or "cases" for an experiment's buttons. None keeps all its controls."""
    cases: Annotated[tuple[dict[str, Any], ...], Field(max_length=MOST_CASES)] = ()
    """Edits of the scene that the notes speak of. A recording offers each as a button."""
    question: Question | None = None
    goal: Goal | None = None
    hint: Notes = ""
    page: str
    scene: SerializeAsAny[BaseScene]

    @model_validator(mode="before")
    @classmethod
    def _text_alone(cls, data: Any) -> Any:
        if not isinstance(data, dict) or data.get("page") or data.get("scene"):
            return data
        return data | preset(OPENING)._asdict() | {"text_only": True}

    @field_validator("page")
    @classmethod
    def _known(cls, page: str) -> str:
        return checked_choice("page", page, PAGES)

    @field_validator("scene", mode="before")
    @classmethod
    def _of_its_page(cls, scene: Any, info: ValidationInfo) -> Any:
        if "page" not in info.data:
            return scene
        return PageScene.read(info.data["page"], scene).scene

    @model_validator(mode="after")
    def _with_a_full_link(self) -> Self:
        """The browser compares the question's link with the scene's, field by field."""
        if self.question and self.question.written_for:
            link = write_link(self.question_scene)
            object.__setattr__(
                self, "question", self.question.model_copy(update={"written_for": link})
            )
        return self

    @model_validator(mode="after")
    def _with_a_goal_and_cases_that_fit(self) -> Self:
        if self.goal and PAGES[self.page].side not in ("race", "update"):
            raise InputError(tr("a goal needs a race on a surface, on the page race or update"))
        if self.text_only:
            object.__setattr__(self, "goal", None)
        if self.goal and self.controls is None:
            object.__setattr__(self, "controls", ())
        for edits in self.cases:
            self.page_scene.edited(edits)
        return self

    @property
    def is_choice(self) -> bool:
        return bool(self.question and self.question.kind == "choice")

    @property
    def is_exercise(self) -> bool:
        return bool(self.goal) or self.is_choice

    @property
    def key(self) -> str:
        """Names the slide in a browser's storage and in a code of answers.

        It changes with the task, and not with the notes, the order of slides or the view.
        Codes must stay valid, so a new field may enter only where it is not at its default.
        """
        task: list[Any] = [self.scene.model_dump(exclude=_NO_PART_OF_A_TASK, exclude_defaults=True)]
        if self.goal:
            task += [self.controls, self.goal.model_dump(exclude_defaults=True)]
        if self.question and self.is_choice:
            task += [self.question.text, self.question.options]
        return hashlib.sha256(json.dumps(task, sort_keys=True).encode()).hexdigest()[:KEY_LENGTH]

    @property
    def page_scene(self) -> PageScene:
        return PageScene(self.page, self.scene)

    @property
    def question_scene(self) -> BaseScene:
        if not (self.question and self.question.written_for):
            return self.scene
        return PageScene.linked(self.page, self.question.written_for)[0].scene

    @property
    def question_holds(self) -> bool:
        return self.is_choice or self.question_scene.is_like(self.scene)


class Lecture(_Strict):
    version: Annotated[int, Field(ge=VERSION, le=VERSION)] = VERSION
    title: Title = ""
    language: str = ENGLISH
    slides: Annotated[tuple[Slide, ...], Field(max_length=MOST_SLIDES)] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, data: Any) -> Any:
        """A scene that names no version has its lecture's, and text was plain then."""
        if not isinstance(data, dict) or data.get("version") != 1:
            return data
        data = copy.deepcopy(data) | {"version": VERSION}
        for slide in data["slides"] if isinstance(data.get("slides"), list) else ():
            if isinstance(slide, dict) and isinstance(slide.get("scene"), dict):
                slide["scene"].setdefault("version", 1)
                slide.setdefault("plain", True)
        return data

    @field_validator("language")
    @classmethod
    def _known(cls, language: str) -> str:
        return checked_choice("language", language, LANGUAGES)

    def saved(self) -> str:
        return as_json(self.model_dump(mode="json"))


def about(page_scene: PageScene) -> str:
    scene = page_scene.scene
    if isinstance(scene, Scene):
        return f"L = {scene.formula}"[:LONGEST_NOTES] if scene.formula else scene.entry.shows
    if isinstance(scene, ExperimentScene):
        return EXPERIMENTS[scene.experiment].about
    return DATASETS[scene.data].shows if scene.data in DATASETS else ""


def as_lecture(
    source: PageScene | Lecture, language: str | None = None, title: str = ""
) -> Lecture:
    if isinstance(source, Lecture):
        return source
    texts = title or source.title, about(source)
    title, notes = (translate(text, language or ENGLISH) for text in texts)
    # A typed formula may hold stars, which Markdown would take for emphasis.
    plain = bool(getattr(source.scene, "formula", None))
    slide = Slide(title=title, notes=notes, plain=plain, page=source.page, scene=source.scene)
    return Lecture(slides=(slide,))


def read_lecture(path: Path, language: str | None = None) -> Lecture:
    """Reads a file of either kind as a lecture with slides. A refusal names the file."""
    try:
        lecture = as_lecture(read_path(path), language)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not lecture.slides:
        raise InputError(f"{path}: this lecture has no slides")
    return lecture


def read_path(path: Path) -> PageScene | Lecture:
    with path.open("rb") as file:
        return read(file.read(MOST_BYTES + 1))


def read(raw: bytes) -> PageScene | Lecture:
    """A file of either kind. A fault anywhere refuses the whole, and names its place."""
    if len(raw) > MOST_BYTES:
        raise InputError(tr("the file is over the limit of {limit} MB", limit=MOST_BYTES // 10**6))
    try:
        data = json.loads(raw)
    except json.JSONDecodeError as error:
        place = tr("line {line}, column {column}", line=error.lineno, column=error.colno)
        raise InputError(
            tr(
                "the file is not whole JSON: {reason}, {place}",
                reason=error.msg.lower(),
                place=place,
            )
        ) from None
    except (ValueError, RecursionError):
        raise InputError(tr("the file is not JSON text")) from None
    if not isinstance(data, dict):
        raise InputError(tr("the file holds neither a scene nor a lecture"))
    if isinstance(version := data.get("version"), int) and version > VERSION:
        raise InputError(
            tr(
                "the file has version {version!s:.9}, so it needs a newer Landscape",
                version=version,
            )
        )
    return lecture_of(data) if "slides" in data else _page_scene(data)


def _page_scene(data: dict[str, Any]) -> PageScene:
    presets = next((p.presets for p in PAGES.values() if p.presets.kind.SUBJECT in data), None)
    if presets is None:
        raise InputError(tr("the file has no slides, and names no surface, data or experiment"))
    pages = [name for name, other in PAGES.items() if other.presets is presets]
    return PageScene.read(checked_choice("page", data.pop("page", presets.home), pages), data)


def lecture_of(data: Any) -> Lecture:
    try:
        return Lecture.model_validate(data)
    except ValidationError as error:
        match error.errors()[0]["loc"]:
            case ("slides", int(index), *rest):
                place = with_commas([tr("slide {number}", number=index + 1), *map(str, rest)])
                raise refusal(error, place) from None
        raise refusal(error) from None
