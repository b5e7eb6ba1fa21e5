"""`landscape site`: surface pages, the gallery, lessons and lectures, as files for any host."""

import itertools
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from landscape.export.pages import Recording, Store, page, player_script, record
from landscape.export.saving import save
from landscape.figures.layers import LAYERS
from landscape.lessons import gallery
from landscape.lessons.library import LESSONS, lesson
from landscape.lessons.slides import lesson_sidebar
from landscape.player import assets
from landscape.runtime import progress
from landscape.runtime.settings import Setting
from landscape.scenes.base import BaseScene
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.scenes.scene import FORMULA, TITLES, Scene
from landscape.text.catalogues import ENGLISH, LANGUAGES, translate
from landscape.text.messages import tr
from landscape.views import sidebars
from landscape.views.controls import Examples, menu
from landscape.views.files import Lecture, PageScene, Slide
from landscape.views.registry import LEARN, NAVIGATION, PAGES
from landscape.views.state import PageLayout, PageLink
from landscape.views.surfaces.grid import scene_grid

T = TypeVar("T")

SURFACES = {name: title for name, title in TITLES.items() if name != FORMULA}
FILES = {"race": "index.html", "saddles": "saddles.html", "update": "update.html"}


@dataclass(frozen=True)
class SiteSurface:
    home: tuple[float, float, float, float]
    sliders: Mapping[str, Setting]
    states: Mapping[str, str]
    """By page. Like every string here that is not text, each names a stored message."""


@dataclass(frozen=True)
class SiteExample:
    name: str
    page: str
    scene: BaseScene
    payload: str
    common: str


@dataclass(frozen=True)
class SiteIndex:
    """What every page needs before anything else has loaded, such as what a link may hold."""

    layout: PageLayout
    layers: Sequence[str]
    fields: Mapping[str, Any]
    """The JSON schema of each of a scene's fields."""
    surfaces: Mapping[str, SiteSurface]
    examples: Sequence[SiteExample]
    decks: Mapping[str, Mapping[str, Mapping[str, str]]]
    """By "lesson", "lecture" or "example", by name, and by language."""
    navigation: Sequence[PageLink]
    galleries: Mapping[str, str]


def write_site(folder: Path, lectures: Sequence[Lecture] = (), language: str | None = None) -> None:
    """Reports its progress. Other files in the folder are left alone."""
    (folder / "data").mkdir(parents=True, exist_ok=True)
    store = Store()
    names = [
        name
        for name, (_, _, own, scene) in SURFACE_PRESETS.items()
        if _is_built_in(scene) and (own in FILES or name == SURFACE_PRESETS.on(scene.surface)[0])
    ]
    others = recorded_examples()
    wholes = [*(lesson(name, ENGLISH) for name in LESSONS), *lectures]
    count = len(names) + len(others) + sum(len(whole.slides) for whole in wholes)
    done = itertools.count()

    def in_turn(title: str, work: Callable[..., T], *arguments: object) -> T:
        with progress.part(title, next(done), count):
            return work(*arguments)

    def recorded(whole: Lecture) -> list[Recording]:
        return [in_turn(slide.title, record, slide) for slide in whole.slides]

    examples = [in_turn(SURFACE_PRESETS[name].title, _example, name, store) for name in names]
    decks: dict[str, dict[str, dict[str, str]]] = {"lesson": {}, "lecture": {}, "example": {}}
    for name, shown in others:
        recordings = recorded(_as_lecture(name, shown, ENGLISH))
        titles = {
            f"{v.page}-{k}": PAGES[v.page].presets[k].title
            for k, v in others
            if v.page == shown.page
        }
        own = f"{shown.page}-{name}"
        sidebar = [menu("example", tr("Example"), titles, value=own, style="radios")]
        decks["example"][own] = {
            code: store.add_deck(_as_lecture(name, shown, code), recordings, sidebar)
            for code in LANGUAGES
        }
    for name, recordings in zip(LESSONS, map(recorded, wholes), strict=False):
        decks["lesson"][name] = {
            code: store.add_deck(lesson(name, code), recordings, lesson_sidebar(name, code))
            for code in LANGUAGES
        }
    titles = {str(i + 1): one.title or one.slides[0].title for i, one in enumerate(lectures)}
    for name, one in zip(titles, lectures, strict=True):
        sidebar = [menu("lecture", tr("Lecture"), titles, value=name, style="radios")]
        decks["lecture"][name] = dict.fromkeys(
            LANGUAGES, store.add_deck(one, recorded(one), sidebar)
        )

    surfaces = {name: _surface(name, store) for name in SURFACES}
    fields = Scene.model_json_schema()["properties"]
    files = FILES | {name: f"{name}.html" for name in ("gallery", "examples", "lessons")}
    navigation = [link for link in NAVIGATION if link.name != "lecture"]
    if lectures:
        files["lectures"] = "lectures.html"
        navigation.insert(2, PageLink("lectures", tr("Watch the lectures"), LEARN))
    galleries = {code: store.add(gallery.cards(code)) for code in LANGUAGES}
    parts = [*LAYERS], fields, surfaces, examples, decks, navigation, galleries
    index = store.add(SiteIndex(PAGES["race"].layout, *parts))
    # The pages come last, so that a site that fails half way still opens as it was.
    for name, script in store.scripts.items():
        save(folder / "data" / f"{name}.js", script.encode())
    shutil.copytree(assets.THUMBNAILS, folder / "thumbnails", dirs_exist_ok=True)
    save(folder / "plotly.min.js", assets.PLOTLY_JS.read_bytes())
    save(folder / "player.js", player_script().encode())
    for own, file in files.items():
        options = {"index": index, "page": own, "files": files}
        scripts = f'<script src="player.js?{assets.version()}"></script>'
        html = page(f"{own.title()} · Landscape", language, scripts, "connection/site.js", options)
        save(folder / file, html.encode())


def _is_built_in(scene: Any) -> bool:
    return scene.subject in SURFACES and not scene.typed_rules


def recorded_examples() -> list[tuple[str, PageScene]]:
    """Those that only the app can compute."""
    return [
        (name, one)
        for name, one in gallery.examples()
        if one.page not in FILES or not _is_built_in(one.scene)
    ]


def _as_lecture(name: str, shown: PageScene, language: str) -> Lecture:
    title, note, *_ = PAGES[shown.page].presets[name]
    title, note, subject = (translate(text, language) for text in (title, note, shown.title))
    slide = Slide(title=title, notes=note, page=shown.page, scene=shown.scene)
    return Lecture(title=subject if subject != title else "", language=language, slides=(slide,))


def _example(name: str, store: Store) -> SiteExample:
    """With every layer, so that any can be switched on."""
    _, _, own, scene = SURFACE_PRESETS[name]
    payload = PAGES[own if own in FILES else "race"].whole(scene)
    payload = replace(payload, grid=scene_grid(scene.edited("layers", list(LAYERS))))
    return SiteExample(name, own, scene, store.add(payload), store.add_tapes(scene.seed))


def _surface(name: str, store: Store) -> SiteSurface:
    scene, states = SURFACE_PRESETS[SURFACE_PRESETS.on(name)[0]].scene, {}
    chooser = menu("subject", tr("Surface"), SURFACES, value=name)
    for own in FILES:
        state, offered = PAGES[own].state(scene), sidebars.examples(SURFACE_PRESETS, own, name)
        built_in = Examples([one for one in offered.examples if _is_built_in(one.scene)])
        states[own] = store.add_state(state, list(LAYERS), [chooser, built_in])
    return SiteSurface(scene.home_window, PAGES["race"].controls(scene).side.sliders, states)
