"""`landscape site`: surface pages, the gallery, lessons and lectures, as files for any host."""

import itertools
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from landscape.export.saving import save
from landscape.export.web.library import deck_entry, library
from landscape.export.web.pages import Recording, Store, page, record
from landscape.figures.layers import LAYERS
from landscape.lessons import gallery
from landscape.lessons.files import Lecture, Slide
from landscape.lessons.library import EXERCISES, LESSONS, lesson
from landscape.player import assets
from landscape.runtime import disk, progress
from landscape.runtime.settings import Setting
from landscape.scenes.base import BaseScene
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.scenes.scene import FORMULA, TITLES
from landscape.text.catalogues import ENGLISH, LANGUAGES, translate
from landscape.text.messages import tr
from landscape.views import sidebars
from landscape.views.controls import Examples, command, menu
from landscape.views.page_scene import PageScene
from landscape.views.registry import NAVIGATION, PAGES, address_of_page
from landscape.views.state import Library, PageLayout, PageLink, Shelf, StoredTapes
from landscape.views.surfaces.grid import scene_grid

T = TypeVar("T")

SURFACES = {name: title for name, title in TITLES.items() if name != FORMULA}
LIVE_PAGES = [name for name, one in PAGES.items() if one.needs_no_server]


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
    tapes: StoredTapes


@dataclass(frozen=True)
class SiteIndex:
    """What every page needs before anything else has loaded, such as what a link may hold."""

    layout: PageLayout
    surfaces: Mapping[str, SiteSurface]
    examples: Sequence[SiteExample]
    pages: Sequence[PageLink]
    files: Mapping[str, str]
    """By page."""
    library: Library


def write_site(folder: Path, lectures: Sequence[Lecture] = (), language: str | None = None) -> None:
    """Reports its progress. Other files in the folder are left alone."""
    (folder / "data").mkdir(parents=True, exist_ok=True)
    store = Store()
    names = [
        name
        for name, (_, _, own, scene) in SURFACE_PRESETS.items()
        if _is_built_in(scene)
        and (own in LIVE_PAGES or name == SURFACE_PRESETS.on(scene.surface)[0])
    ]
    others = recorded_examples()
    wholes = [*(lesson(name, ENGLISH) for name in (*LESSONS, EXERCISES)), *lectures]
    count = len(names) + len(others) + sum(len(whole.slides) for whole in wholes)
    done = itertools.count()

    def in_turn(title: str, work: Callable[..., T], *arguments: object) -> T:
        with progress.part(title, next(done), count):
            return work(*arguments)

    def recorded(whole: Lecture) -> list[Recording]:
        return [in_turn(slide.title, record, slide) for slide in whole.slides]

    examples = [in_turn(SURFACE_PRESETS[name].title, _example, name, store) for name in names]
    recorded_decks = []
    for name, shown in others:
        versions = {code: _as_lecture(name, shown, code) for code in LANGUAGES}
        recordings = recorded(versions[ENGLISH])
        recorded_decks.append(
            deck_entry(store, f"{shown.page}-{name}", versions, recordings, page=shown.page)
        )
    shelves = {"examples": Shelf("example", tr("Example"), recorded_decks)}
    whole = library(store, lectures, recorded, shelves)

    surfaces = {name: _surface(name, store) for name in SURFACES}
    files = {
        name: address_of_page(name, ".html") or "index.html"
        for name in (*LIVE_PAGES, "gallery", *whole.shelves)
    }
    parts = surfaces, examples, NAVIGATION, files, whole
    index = store.add(SiteIndex(PAGES["race"].layout, *parts))
    player = store.add_player()
    for name in assets.LIBRARIES:
        store.add_library(name)
    # The pages come last, so that a site that fails half way still opens as it was.
    for name, script in store.scripts.items():
        save(folder / "data" / f"{name}.js", script.encode())
    shutil.copytree(assets.THUMBNAILS, folder / "thumbnails", dirs_exist_ok=True)
    for own, file in files.items():
        # What a page opens with loads beside the player, and not after it.
        first = next((one for one in examples if one.page == own), None)
        names = [index]
        if first:
            names += [surfaces[first.scene.subject].states[own], first.payload, first.tapes.common]
        tags = [f'<script defer src="data/{name}.js"></script>' for name in names]
        scripts = "\n".join([*tags, f'<script src="data/{player}.js"></script>'])
        options = {"index": index, "page": own, "language": language}
        html = page(f"{own.title()} · Landscape", scripts, player, "hosts/site.js", options)
        save(folder / file, html.encode())


def _is_built_in(scene: Any) -> bool:
    return scene.subject in SURFACES and not scene.typed_rules


def recorded_examples() -> list[tuple[str, PageScene]]:
    """Those that only the app can compute."""
    return [
        (name, one)
        for name, one in gallery.examples()
        if one.page not in LIVE_PAGES or not _is_built_in(one.scene)
    ]


def _as_lecture(name: str, shown: PageScene, language: str) -> Lecture:
    title, note, *_ = PAGES[shown.page].presets[name]
    title, note, subject = (translate(text, language) for text in (title, note, shown.title))
    slide = Slide(title=title, notes=note, plain=True, page=shown.page, scene=shown.scene)
    return Lecture(title=subject if subject != title else "", language=language, slides=(slide,))


def _example(name: str, store: Store) -> SiteExample:
    """With every layer, so that any can be switched on."""
    _, _, own, scene = SURFACE_PRESETS[name]
    payload = PAGES[own if own in LIVE_PAGES else "race"].final_payload(scene)
    layered = scene.edited("layers", list(LAYERS))
    grid = disk.kept(f"grid {layered.model_dump_json()}", partial(scene_grid, layered))
    payload = replace(payload, grid=grid)
    return SiteExample(name, own, scene, store.add_race(payload), store.add_tapes(scene.seed))


def _surface(name: str, store: Store) -> SiteSurface:
    scene, states = SURFACE_PRESETS[SURFACE_PRESETS.on(name)[0]].scene, {}
    chooser = menu(command("subject"), tr("Surface"), SURFACES, value=name)
    for own in LIVE_PAGES:
        state, offered = PAGES[own].state(scene), sidebars.examples(SURFACE_PRESETS, own, name)
        built_in = Examples([one for one in offered.examples if _is_built_in(one.scene)])
        states[own] = store.add_state(state, list(LAYERS), [chooser, built_in])
    return SiteSurface(scene.home_window, PAGES["race"].controls(scene).side.sliders, states)
