"""Pages that play with no server: one HTML file, or the parts that a static site shares."""

import hashlib
import json
import posixpath
import re
import zlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from html import escape
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from landscape.lessons.files import Lecture, Slide
from landscape.lessons.library import translations
from landscape.player import assets
from landscape.runtime import progress
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.network import Upload
from landscape.scenes.scene import Scene
from landscape.text.catalogues import ENGLISH, LANGUAGES, translate
from landscape.text.messages import tr, with_commas
from landscape.views.controls import Button, Control, SideControls
from landscape.views.payload import Payload
from landscape.views.registry import PAGES
from landscape.views.state import (
    Deck,
    DeckEntry,
    DeckSlide,
    FigureOptions,
    Library,
    PageState,
    Practice,
    Shelf,
    StoredRecording,
    StoredTapes,
)
from landscape.views.surfaces.sidebar import settings
from landscape.views.surfaces.tapes import common_tapes
from landscape.views.wire import fields_of, pack

LIBRARY = "library"
"""The name under which every host stores its decks and its gallery."""
_AS_THEY_ARE: tuple[str, ...] = (
    "title",
    "notes",
    "equation",
    "controls",
    "cases",
    "hint",
    "page",
    "scene",
)
_AS_THEY_ARE += "plain", "text_only"


class Recording(NamedTuple):
    """What the server would send for a scene, and then for each of its other cases."""

    state: PageState
    payloads: Sequence[Payload]


class Store:
    """Messages for the player. Each is compressed in a script, as a page on disk may fetch nothing.

    A visitor's text travels inside them, in base64, and is only ever set as text.
    """

    def __init__(self) -> None:
        self.scripts: dict[str, str] = {}

    def add(self, message: object, name: str = "") -> str:
        """Returns its name, which unless given is a hash, so that no browser keeps a stale one."""
        return self._add_bytes(pack(message), name)

    def _add_bytes(self, data: bytes, name: str = "") -> str:
        name = name or hashlib.sha256(data).hexdigest()[:16]
        if name not in self.scripts:
            text = b64encode(zlib.compress(data)).decode()
            self.scripts[name] = f'(self.landscapeData ??= {{}})["{name}"] = "{text}";'
        return name

    def add_player(self) -> str:
        return self._add_bytes(_styles_and_modules())

    def add_library(self, name: str) -> None:
        self._add_bytes(assets.LIBRARIES[name](), name)

    def add_tapes(self, seed: int, noisy: bool = True) -> StoredTapes:
        """The draws for noise are most of their size, so those are loaded only if they are used."""
        tapes = common_tapes(seed)
        noise = self.add(tapes.noise) if noisy else ""
        return StoredTapes(self.add(replace(tapes, noise=tapes.noise[:0])), noise)

    def add_race(self, payload: Payload) -> str:
        """Leaves out all but each run's end and verdict, since the player makes the paths again."""
        ends = [
            replace(run, path=run.path[-1], loss=run.loss[:0], slope=run.slope[:0], inner={})
            for run in payload.runs
        ]
        return self.add(replace(payload, runs=ends))

    def add_state(
        self,
        state: PageState,
        layers: Sequence[str],
        sidebar: Sequence[Control] = (),
    ) -> str:
        """Keeps only the controls that work with no server, and any cases that were recorded."""
        side = state.controls.side
        if state.live and isinstance(state.scene, Scene):
            own = settings(state.layout.name, state.scene, layers)
        else:
            side, own = replace(side, sliders={}, menus=()), []
        controls = replace(state.controls, sidebar=sidebar, settings=own, side=side)
        return self.add(replace(state, controls=controls, common=None))

    def add_deck(
        self,
        lecture: Lecture,
        recordings: Sequence[Recording],
        practice: Sequence[Practice] = (),
        keep: bool = True,
    ) -> str:
        slides = [
            DeckSlide(
                **{name: getattr(slide, name) for name in _AS_THEY_ARE},
                question=slide.question.model_dump() if slide.question else None,
                goal=slide.goal.model_dump() if slide.goal else None,
                key=slide.key if keep else "",
                recording=recording and self._add_recording(slide, *recording),
            )
            for slide, recording in zip_longest(lecture.slides, recordings)
        ]
        return self.add(Deck(lecture.title, lecture.language, slides, practice))

    def _add_recording(
        self, slide: Slide, state: PageState, payloads: Sequence[Payload]
    ) -> StoredRecording:
        grid = payloads[0].grid if payloads else None
        stored = self.add_state(state, grid.layers if grid else ())
        if not state.common:
            return StoredRecording(stored, [*map(self.add, payloads)], None)
        noisy = slide.controls is None or bool(getattr(state.scene, "noise", 0))
        tapes = self.add_tapes(state.common.seed, noisy)
        return StoredRecording(stored, [*map(self.add_race, payloads)], tapes)


def record(slide: Slide, upload: Upload = None) -> Recording:
    state = PAGES[slide.page].state(slide.scene)
    if slide.text_only:
        return Recording(replace(state, live=None, common=None), [])
    buttons = [] if state.live else _case_buttons(slide, state.controls.side)
    others = [slide.page_scene.edited(button.edits) for button in buttons]
    scenes = [slide.page_scene, *(one for one in others if one != slide.page_scene)]
    controls = replace(state.controls, side=replace(state.controls.side, buttons=buttons))
    state = state if state.live else replace(state, controls=controls)
    return Recording(state, [one.final_payload(upload) for one in scenes])


def _case_buttons(slide: Slide, side: SideControls) -> list[Button]:
    """Returns a button for each case that the slide names, or that its experiment offers."""
    if not slide.cases:
        offered = slide.controls is None or "cases" in slide.controls
        return [*side.buttons] if offered and isinstance(slide.scene, ExperimentScene) else []
    cases = {tr("As at first"): slide.page_scene}
    for edits in slide.cases:
        label = with_commas(side.describe(path, value) for path, value in edits.items())
        cases[label] = slide.page_scene.edited(edits)
    fields = {path.partition(".")[0] for edits in slide.cases for path in edits}
    return [
        Button(label, case.scene.model_dump(mode="json", include=fields))
        for label, case in cases.items()
    ]


def record_all(lecture: Lecture, upload: Upload) -> list[Recording]:
    recordings = []
    for index, slide in enumerate(lecture.slides):
        with progress.part(tr("Computing the slides"), index, len(lecture.slides)):
            recordings.append(record(slide, upload))
    return recordings


def single_file(
    lecture: Lecture,
    recordings: Sequence[Recording],
    language: str | None = None,
    figure: FigureOptions | None = None,
    keep: bool = True,
) -> str:
    """Without `keep`, the browser stores nothing, and the page starts afresh each time."""
    language = language or (None if lecture.language == ENGLISH else lecture.language)
    store = Store()
    versions = translations(lecture) if lecture.title else dict.fromkeys(LANGUAGES, lecture)
    stored = {code: store.add_deck(one, recordings, keep=keep) for code, one in versions.items()}
    store.add(Library({"slides": Shelf("", "", [DeckEntry("", "", {}, stored)])}, {}), LIBRARY)
    grids = [payload for one in recordings for payload in one.payloads if payload.grid]
    solid = any(getattr(payload.scene, "view", "") == "3d" for payload in grids)
    if solid or (grids and (not figure or figure.views)):
        store.add_library("plotly")
    if any((one.notes or one.equation or one.hint) and not one.plain for one in lecture.slides):
        store.add_library("typesetting")
    title = lecture.title or lecture.slides[0].title or "Landscape"
    player = store.add_player()
    scripts = "\n".join(f"<script>{script}</script>" for script in store.scripts.values())
    options = {"figure": figure and fields_of(figure), "language": language}
    return page(translate(title, language or ENGLISH), scripts, player, "hosts/file.js", options)


def page(title: str, scripts: str, player: str, module: str, options: Mapping[str, Any]) -> str:
    """A page that passes `options` to the module's `start`. Their language may be left open."""
    template = Template(files("landscape.export.web").joinpath("player.html").read_text("utf-8"))
    fields = {"scripts": scripts, "player": player, "module": module, "title": escape(title)}
    language = options["language"] or ENGLISH
    return template.substitute(fields, language=language, options=json.dumps(options))


@cache
def _styles_and_modules() -> bytes:
    modules = {
        file.relative_to(assets.FOLDER).as_posix(): _source(file) for file in assets.modules()
    }
    modules["catalogues.js"] = assets.catalogues_module()
    sheets = [(assets.FOLDER / "styles" / f"{name}.css") for name in ("site", "figure")]
    styles = assets.styles() + "".join(sheet.read_text("utf-8") for sheet in sheets)
    return json.dumps({"styles": styles, "modules": modules}, ensure_ascii=False).encode()


def _source(module: Path) -> str:
    """Drops the lines of comments. The module will have no folder, so it imports by whole paths."""
    folder = module.parent.relative_to(assets.FOLDER).as_posix()
    text = re.sub(
        r"^ *(//.*|/\*\*((?!\*/)[\s\S])*\*/)\n", "", module.read_text("utf-8"), flags=re.M
    )
    return re.sub(r'(?<=from ")\.[^"]+', lambda to: posixpath.normpath(f"{folder}/{to[0]}"), text)
