"""`landscape site`: the surface pages, the lessons and some lectures, as files for any host."""

import itertools
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from landscape.export.pages import Recording, Store, page, player_script, record
from landscape.figures.layers import LAYERS
from landscape.lessons.library import LESSONS, lesson
from landscape.lessons.slides import lesson_sidebar
from landscape.player import assets
from landscape.runtime import progress
from landscape.runtime.settings import Setting
from landscape.scenes.base import BaseScene
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.scenes.scene import Scene
from landscape.surfaces.catalogue import SURFACES
from landscape.text.catalogues import ENGLISH, LANGUAGES
from landscape.text.messages import tr
from landscape.views import sidebars
from landscape.views.controls import Examples, menu
from landscape.views.files import Lecture
from landscape.views.registry import PAGES
from landscape.views.state import PageLayout
from landscape.views.surfaces.grid import scene_grid

T = TypeVar("T")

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
    """By "lesson" or "lecture", by name, and by language."""


def write_site(folder: Path, lectures: Sequence[Lecture] = (), language: str | None = None) -> None:
    """Reports its progress. Other files in the folder are left alone."""
    (folder / "data").mkdir(parents=True, exist_ok=True)
    store = Store()
    names = [
        name
        for name, (_, _, own, scene) in SURFACE_PRESETS.items()
        if scene.surface in SURFACES
        and (own in FILES or name == SURFACE_PRESETS.on(scene.surface)[0])
    ]
    wholes = [*(lesson(name, ENGLISH) for name in LESSONS), *lectures]
    done, count = itertools.count(), len(names) + sum(len(whole.slides) for whole in wholes)

    def in_turn(title: str, work: Callable[..., T], *arguments: object) -> T:
        with progress.part(title, next(done), count):
            return work(*arguments)

    def recorded(whole: Lecture) -> list[Recording]:
        return [in_turn(slide.title, record, slide) for slide in whole.slides]

    examples = [in_turn(SURFACE_PRESETS[name].title, _example, name, store) for name in names]
    decks: dict[str, dict[str, dict[str, str]]] = {"lesson": {}, "lecture": {}}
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
    index = store.add(SiteIndex(PAGES["race"].layout, [*LAYERS], fields, surfaces, examples, decks))
    files = (
        FILES | {"lessons": "lessons.html"} | ({"lectures": "lectures.html"} if lectures else {})
    )
    for own, file in files.items():
        options = {"index": index, "page": own, "files": files}
        scripts = f'<script src="player.js?{assets.version()}"></script>'
        html = page(f"{own.title()} · Landscape", language, scripts, "connection/site.js", options)
        (folder / file).write_text(html, "utf-8")
    for name, script in store.scripts.items():
        (folder / "data" / f"{name}.js").write_text(script, "utf-8")
    (folder / "player.js").write_text(player_script(), "utf-8")
    shutil.copyfile(assets.PLOTLY_JS, folder / "plotly.min.js")


def _example(name: str, store: Store) -> SiteExample:
    """With every layer, so that any can be switched on."""
    _, _, own, scene = SURFACE_PRESETS[name]
    payload = PAGES[own if own in FILES else "race"].whole(scene)
    payload = replace(payload, grid=scene_grid(scene.edited("layers", list(LAYERS))))
    return SiteExample(name, own, scene, store.add(payload), store.add_tapes(scene.seed))


def _surface(name: str, store: Store) -> SiteSurface:
    scene, states = SURFACE_PRESETS[SURFACE_PRESETS.on(name)[0]].scene, {}
    chooser = menu("subject", tr("Surface"), {k: v.title for k, v in SURFACES.items()}, value=name)
    for own in FILES:
        state, offered = PAGES[own].state(scene), sidebars.examples(SURFACE_PRESETS, own, name)
        built_in = Examples([one for one in offered.examples if one.scene.subject in SURFACES])
        states[own] = store.add_state(state, list(LAYERS), [chooser, built_in])
    return SiteSurface(scene.home_window, PAGES["race"].controls(scene).side.sliders, states)
