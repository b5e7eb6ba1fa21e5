"""`landscape site`: the surface pages, the lessons and some lectures, as files for any host."""

import itertools
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from latex2mathml.converter import convert

from landscape.export.pages import Store, deck, page, player_script, recordings
from landscape.figures.layers import LAYERS
from landscape.lessons.library import LANGUAGES, LESSONS, lesson, words
from landscape.optim.base import RULES
from landscape.player import assets
from landscape.runtime import progress
from landscape.scenes.files import Lecture, PageScene
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.scenes.scene import Page, Scene
from landscape.surfaces.catalogue import SURFACES
from landscape.views import payload
from landscape.views.exhibits import content_of
from landscape.views.surfaces.grid import Data, grid

T = TypeVar("T")

PAGES: dict[Page, str] = {"race": "index.html", "saddles": "saddles.html", "update": "update.html"}


def write_site(folder: Path, lectures: Sequence[Lecture] = ()) -> None:
    """Reports its progress. Other files in the folder are left alone."""
    (folder / "data").mkdir(parents=True, exist_ok=True)
    store = Store()
    examples = [
        name
        for name, (_, _, own, scene) in SURFACE_PRESETS.items()
        if scene.surface in SURFACES
        and (own in PAGES or name == SURFACE_PRESETS.on(scene.surface)[0])
    ]
    wholes = [*(lesson(name, "en") for name in LESSONS), *lectures]
    done, count = itertools.count(), len(examples) + sum(len(whole.slides) for whole in wholes)

    def in_turn(title: str, work: Callable[..., T], *arguments: object) -> T:
        with progress.part(title, next(done), count):
            return work(*arguments)

    def computed(whole: Lecture) -> list[list[Data]]:
        return [in_turn(slide.title, recordings, slide, content_of) for slide in whole.slides]

    index = _surface_pages()
    index["examples"] = [
        in_turn(SURFACE_PRESETS[name].title, _example, name, store) for name in examples
    ]
    index["lessons"] = {
        name: {code: _listed(lesson(name, code), contents, store) for code in LANGUAGES}
        for name, contents in zip(LESSONS, map(computed, wholes), strict=False)
    }
    index["lectures"] = [_listed(lecture, computed(lecture), store) for lecture in lectures]
    index["languages"] = {code: {"name": name, **words(code)} for code, name in LANGUAGES.items()}

    name = store.add(index)
    pages = {str(own): file for own, file in PAGES.items()} | {"lessons": "lessons.html"}
    pages |= {"lectures": "lectures.html"} if lectures else {}
    for own, file in pages.items():
        options = {"index": name, "page": own, "pages": pages}
        scripts = f'<script src="player.js?{assets.version()}"></script>'
        html = page(f"{own.title()} · Landscape", "en", scripts, "connection/site.js", options)
        (folder / file).write_text(html, "utf-8")
    for name, script in store.scripts.items():
        (folder / "data" / f"{name}.js").write_text(script, "utf-8")
    (folder / "player.js").write_text(player_script(), "utf-8")
    shutil.copyfile(assets.PLOTLY_JS, folder / "plotly.min.js")


def _listed(lecture: Lecture, contents: list[list[Data]], store: Store) -> Data:
    return {
        "title": lecture.title or lecture.slides[0].title,
        "deck": deck(lecture, contents, store),
    }


def _example(name: str, store: Store) -> Data:
    """With every layer, so that any can be switched on."""
    title, note, own, scene = SURFACE_PRESETS[name]
    content = content_of(PageScene(own if own in PAGES else "race", scene))
    content["grid"] = grid(scene.edited("layers", list(LAYERS)))
    listed = {"title": title, "note": note, "page": own, "scene": scene.model_dump()}
    return listed | {"content": store.add_content(content)}


def _surface_pages() -> Data:
    """What the pages need before any example has loaded: headings, and what a link may hold."""
    surfaces = {}
    for name, entry in SURFACES.items():
        scene = SURFACE_PRESETS[SURFACE_PRESETS.on(name)[0]].scene
        surfaces[name] = {
            "title": entry.title,
            "shows": entry.shows,
            "mathml": convert(entry.equation),
            "home": scene.home_window,
            "sliders": {own: payload.sliders(scene, own) for own in PAGES},
        }
    fields = Scene.model_json_schema()["properties"]
    return {
        "surfaces": surfaces,
        "fields": fields,
        **payload.rule_fixtures(RULES),
        **payload.CONDITIONS,
    }
