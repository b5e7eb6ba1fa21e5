"""Pages that play with no server: one HTML file, or the parts that a static site shares."""

import hashlib
import json
import posixpath
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from string import Template
from typing import NamedTuple

from landscape.lessons.files import Lecture, Slide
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
    Library,
    PageState,
    Practice,
    Shelf,
    StoredRecording,
)
from landscape.views.surfaces.sidebar import settings
from landscape.views.surfaces.tapes import common_tapes
from landscape.views.wire import pack

LIBRARY = "library"
"""The name under which every host stores its decks and its gallery."""
_AS_THEY_ARE = "title", "notes", "equation", "controls", "cases", "hint", "page", "scene"


class Recording(NamedTuple):
    """What the server would send for a scene, and then for each of its other cases."""

    state: PageState
    payloads: Sequence[Payload]


class Store:
    """Messages for the player, each as a script, since a page on disk may fetch nothing else.

    A visitor's text travels inside them, in base64, and is only ever set as text.
    """

    def __init__(self) -> None:
        self.scripts: dict[str, str] = {}

    def add(self, message: object, name: str = "") -> str:
        """Returns its name, which unless given is a hash, so that no browser keeps a stale one."""
        packed = pack(message)
        name = name or hashlib.sha256(packed).hexdigest()[:16]
        text = b64encode(packed).decode()
        self.scripts[name] = f'(self.landscapeData ??= {{}})["{name}"] = "{text}";'
        return name

    def add_tapes(self, seed: int) -> str:
        return self.add(common_tapes(seed))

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
        self, lecture: Lecture, recordings: Sequence[Recording], practice: Sequence[Practice] = ()
    ) -> str:
        slides = [
            DeckSlide(
                **{name: getattr(slide, name) for name in _AS_THEY_ARE},
                question=slide.question.model_dump() if slide.question else None,
                goal=slide.goal.model_dump() if slide.goal else None,
                # A figure in a notebook has no words, and starts afresh each time.
                key=slide.key if slide.title or slide.question or slide.goal else "",
                recording=recording and self._add_recording(*recording),
            )
            for slide, recording in zip_longest(lecture.slides, recordings)
        ]
        return self.add(Deck(lecture.title, lecture.language, slides, practice))

    def _add_recording(self, state: PageState, payloads: Sequence[Payload]) -> StoredRecording:
        grid, common = payloads[0].grid, self.add_tapes(state.common.seed) if state.common else ""
        stored = self.add_state(state, grid.layers if grid else ())
        return StoredRecording(stored, [*map(self.add, payloads)], common)


def record(slide: Slide, upload: Upload = None) -> Recording:
    state = PAGES[slide.page].state(slide.scene)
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
    lecture: Lecture, recordings: Sequence[Recording], language: str | None = None
) -> str:
    language = language or (None if lecture.language == ENGLISH else lecture.language)
    store = Store()
    stored = dict.fromkeys(LANGUAGES, store.add_deck(lecture, recordings))
    store.add(Library({"slides": Shelf("", "", [DeckEntry("", "", {}, stored)])}, {}), LIBRARY)
    plotted = any(payload.grid for one in recordings for payload in one.payloads)
    plotly = [assets.PLOTLY_JS.read_text("utf-8")] if plotted else []
    scripts = [player_script(), *plotly, *store.scripts.values()]
    return page(
        title=translate(
            lecture.title or lecture.slides[0].title or "Landscape", language or ENGLISH
        ),
        language=language,
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
        module="hosts/file.js",
        options={},
    )


def page(
    title: str, language: str | None, scripts: str, module: str, options: Mapping[str, object]
) -> str:
    """A page that passes `options` to the module's `start`. The language may be left open."""
    template = Template(files("landscape.export.web").joinpath("player.html").read_text("utf-8"))
    fields = {
        "scripts": scripts,
        "module": module,
        "options": json.dumps({**options, "language": language}),
    }
    return template.substitute(fields, language=language or ENGLISH, title=escape(title))


def player_script() -> str:
    """Adds the styles and the modules to a page, which from disk may not import a module's file."""
    modules = {
        file.relative_to(assets.FOLDER).as_posix(): _as_address(_with_whole_paths(file))
        for file in sorted(assets.FOLDER.rglob("*.js"))
    } | {"catalogues.js": _as_address(assets.catalogues_module())}
    styles = assets.styles() + (assets.FOLDER / "styles" / "site.css").read_text("utf-8")
    parts = [
        ("style", {"textContent": styles}),
        ("script", {"type": "importmap", "textContent": json.dumps({"imports": modules})}),
    ]
    return (
        f"for (const [tag, fields] of {json.dumps(parts)})\n"
        "  document.head.append(Object.assign(document.createElement(tag), fields));\n"
    )


def _with_whole_paths(module: Path) -> str:
    """A module at a data address has no folder, so it imports others by their whole paths."""
    folder = module.parent.relative_to(assets.FOLDER).as_posix()
    return re.sub(
        r'(?<=from ")\.[^"]+',
        lambda path: posixpath.normpath(f"{folder}/{path[0]}"),
        module.read_text("utf-8"),
    )


def _as_address(source: str) -> str:
    return f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
