"""Scene files and lecture files."""

import copy
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import parse_qsl

import numpy as np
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

from landscape.runtime.settings import choose
from landscape.scenes.base import VERSION, BaseScene, refusal
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.links import read_link, write_link
from landscape.scenes.migration import migrated
from landscape.scenes.network import Upload
from landscape.text.catalogues import ENGLISH, LANGUAGES
from landscape.text.errors import InputError
from landscape.text.messages import tr, with_commas
from landscape.views.payload import Payload
from landscape.views.registry import PAGES, address_of_page

MOST_BYTES = 2_000_000
MOST_SLIDES = 100
LONGEST_TITLE, LONGEST_NOTES = 120, 2000
_SHOWING = "mode", "controls", "language"
"""The fields of an address that say how it is shown, and are no part of its scene."""

Title = Annotated[str, Field(max_length=LONGEST_TITLE)]
Notes = Annotated[str, Field(max_length=LONGEST_NOTES)]


class PageScene(NamedTuple):
    """A scene on one of its pages. `ls.scene` and `ls.stage` return one."""

    page: str
    scene: Any

    @classmethod
    def read(cls, page: object, scene: Any) -> "PageScene":
        """Checks a scene as a file holds it, and brings it up to the present format."""
        page = choose("page", page, PAGES)
        return cls(page, PAGES[page].presets.kind.read(migrated(scene)))

    @classmethod
    def linked(cls, page: str, query: str) -> tuple["PageScene", list[str]]:
        """Returns a link's scene, or the page's first example, with what was wrong in the link."""
        presets, problems = PAGES[choose("page", page, PAGES)].presets, list[str]()
        fields = {k: v for k, v in parse_qsl(query, keep_blank_values=True) if k not in _SHOWING}
        scene = presets[presets.first_for(page)].scene
        is_experiment = isinstance(scene, ExperimentScene)
        if list(fields) == ["example"] and fields["example"] in presets:
            scene = presets[fields["example"]].scene
        elif fields:
            own = {scene.SUBJECT: scene.subject} if is_experiment else {}
            read, problems = read_link(own | fields, presets)
            scene = scene if is_experiment and read is presets[presets.opening].scene else read
        # Each experiment belongs to one page.
        return cls(presets[scene.subject].page if is_experiment else page, scene), problems

    @property
    def link(self) -> str:
        return f"/{address_of_page(self.page)}?{write_link(self.scene)}"

    def edited(self, changes: Mapping[str, Any]) -> "PageScene":
        """Returns a copy with new values at the paths that links use, such as "runs.0.lr"."""
        if not isinstance(changes, Mapping):
            raise InputError(f'edited takes a dict such as {{"steps": 50}}, not {changes!r:.40}')
        scene = self.scene
        for path, value in changes.items():
            scene = scene.edited(
                str(path), np.asarray(value).tolist() if _is_numpy(value) else value
            )
        return PageScene(self.page, scene)

    def runs(self) -> Any:
        """Returns what `ls.race`, `ls.train` for each optimizer, or `ls.experiment` gives."""
        return self.scene.results()

    def checked_controls(self, controls: Sequence[str]) -> list[str]:
        """Refuses a path that has no control on this page."""
        side = PAGES[self.page].controls(self.scene).side
        offered = [*side.sliders, *(menu.path for menu in side.menus), "convention"]
        offered += ["cases"] * bool(side.buttons)
        for i, run in enumerate(getattr(self.scene, "runs", ())):
            offered += [f"runs.{i}.{name}" for name in run.kind.settings]
        offered += [path for path in ("rate_scale", "start") if hasattr(self.scene, path)]
        paths = [controls] if isinstance(controls, str) else controls
        return [choose("control", path, offered) for path in paths]

    @property
    def title(self) -> str:
        return self.scene.TITLES[self.scene.subject]

    def whole(self, upload: Upload = None) -> Payload:
        return PAGES[self.page].whole(self.scene, upload)

    def saved(self) -> str:
        return _text({"version": VERSION, "page": self.page} | self.scene.model_dump(mode="json"))


def _is_numpy(value: object) -> bool:
    return isinstance(value, np.ndarray | np.generic)


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Question(_Strict):
    """The engine supplies the options, and knows which is right."""

    kind: Literal["first", "fate", "point", "best"]
    text: Notes = ""
    answer: Notes = ""
    """Shown once the result is."""
    written_for: Annotated[str, Field(max_length=16_384)] = ""
    """The link of the scene of which those two are true; or if empty, the slide's own.

    Of any other scene, the player asks in its own words.
    """


class Slide(_Strict):
    title: Title = ""
    notes: Notes = ""
    equation: Notes = ""
    controls: Annotated[tuple[Title, ...], Field(max_length=12)] | None = None
    """Paths of the scene, or "cases" for an experiment's buttons. None keeps all its controls."""
    question: Question | None = None
    page: str
    scene: SerializeAsAny[BaseScene]

    @field_validator("page")
    @classmethod
    def _known(cls, page: str) -> str:
        return choose("page", page, PAGES)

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
        return self.question_scene.is_like(self.scene)


class Lecture(_Strict):
    version: Annotated[int, Field(ge=VERSION, le=VERSION)] = VERSION
    title: Title = ""
    language: str = ENGLISH
    slides: Annotated[tuple[Slide, ...], Field(max_length=MOST_SLIDES)] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, data: Any) -> Any:
        """A scene that names no version has its lecture's."""
        if not isinstance(data, dict) or data.get("version") != 1:
            return data
        data = copy.deepcopy(data) | {"version": VERSION}
        for slide in data["slides"] if isinstance(data.get("slides"), list) else ():
            if isinstance(slide, dict) and isinstance(slide.get("scene"), dict):
                slide["scene"].setdefault("version", 1)
        return data

    @field_validator("language")
    @classmethod
    def _known(cls, language: str) -> str:
        return choose("language", language, LANGUAGES)

    def saved(self) -> str:
        return _text(self.model_dump(mode="json"))


def _text(data: dict[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"


def preset(name: str) -> PageScene:
    """By its name; or as PAGE/NAME, which also tells apart two of one name."""
    page, _, name = name.rpartition("/")
    pages = [PAGES[choose("page", page, PAGES)]] if page else [*PAGES.values()][::-1]
    known = {key: one for other in pages for key, one in other.presets.items()}
    found = known[choose("preset", name, sorted(known))]
    return PageScene(page or found.page, found.scene)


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
    return PageScene.read(choose("page", data.pop("page", presets.home), pages), data)


def lecture_of(data: Any) -> Lecture:
    try:
        return Lecture.model_validate(data)
    except ValidationError as error:
        match error.errors()[0]["loc"]:
            case ("slides", int(index), *rest):
                place = with_commas([tr("slide {number}", number=index + 1), *map(str, rest)])
                raise refusal(error, place) from None
        raise refusal(error) from None
