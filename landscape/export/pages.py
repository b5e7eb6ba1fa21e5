"""Pages that play with no server: one HTML file, or the parts that a static site shares."""

import hashlib
import json
import posixpath
import re
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from landscape.lessons.slides import slide_data
from landscape.player import assets
from landscape.runtime import progress
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.files import Lecture, PageScene, Slide
from landscape.views.surfaces.grid import Data
from landscape.views.surfaces.tapes import common_tapes
from landscape.views.wire import pack

Compute = Callable[[PageScene], Data]


class Store:
    """Messages for the player, each as a script, since a page on disk may fetch nothing else.

    A visitor's text travels inside them, in base64, and is only ever set as text.
    """

    def __init__(self) -> None:
        self.scripts: dict[str, str] = {}
        self.needs_plotly = False
        self._tapes: dict[int, str] = {}

    def add(self, message: Data) -> str:
        """Returns its name, which is a hash, so that no browser keeps a stale one."""
        packed = pack(message)
        name = hashlib.sha256(packed).hexdigest()[:16]
        text = b64encode(packed).decode()
        self.scripts[name] = f'(self.landscapeData ??= {{}})["{name}"] = "{text}";'
        return name

    def add_content(self, content: Data) -> str:
        """A page's payload. One that the player can recompute names the tapes that it needs."""
        self.needs_plotly |= bool(content.get("grid"))
        if "live" in content:
            if (seed := content["scene"]["seed"]) not in self._tapes:
                self._tapes[seed] = self.add(common_tapes(seed))
            # Only the server can draw a layer, so those that it has drawn are all that is offered.
            layers = {name: content["layers"][name] for name in content["grid"]["layers"]}
            content = content | {"common": self._tapes[seed], "layers": layers}
        elif (board := content.get("board")) and board.playhead:
            # Its main panel is for one checkpoint, and a moving playhead would claim others.
            content = content | {"board": replace(board, playhead=None, marks=None)}
        return self.add({key: value for key, value in content.items() if key != "stamp"})


def recordings(slide: Slide, compute: Compute) -> list[Data]:
    """The slide's payload, and then one for each case of an experiment that it offers."""
    content = compute(slide.page_scene)
    if not (isinstance(slide.scene, ExperimentScene) and _offers_cases(slide)):
        return [content]
    cases = [
        slide.scene.edited("settings", one.edits["settings"]) for one in content["board"].actions
    ]
    return [content, *(compute(PageScene(slide.page, one)) for one in cases if one != slide.scene)]


def _offers_cases(slide: Slide) -> bool:
    return slide.controls is None or "cases" in slide.controls


def deck(lecture: Lecture, contents: Sequence[Sequence[Data]], store: Store) -> str:
    """Stores a lecture's words with the names of its slides' payloads, and returns its own name."""
    slides = []
    for index, (slide, recorded) in enumerate(zip(lecture.slides, contents, strict=True)):
        words = slide_data(lecture, index, recorded[0])
        if "live" not in recorded[0]:
            cases = recorded[0]["board"].actions if recorded[1:] else []
            note = words["words"]["recording"]
            words |= {"sliders": {}, "choices": [], "actions": cases, "note": note}
        names = [store.add_content(content) for content in recorded]
        slides.append({"slide": words, "page": slide.page, "contents": names})
    return store.add({"title": lecture.title, "slides": slides})


def lecture_page(lecture: Lecture, compute: Compute) -> str:
    contents = []
    for index, slide in enumerate(lecture.slides):
        with progress.part("Computing the slides", index, len(lecture.slides)):
            contents.append(recordings(slide, compute))
    return player(lecture, contents)


def player(lecture: Lecture, contents: Sequence[Sequence[Data]]) -> str:
    """One file that holds everything."""
    store = Store()
    name = deck(lecture, contents, store)
    plotly = [assets.PLOTLY_JS.read_text("utf-8")] if store.needs_plotly else []
    scripts = [player_script(), *plotly, *store.scripts.values()]
    return page(
        title=lecture.title or lecture.slides[0].title or "Landscape",
        language=lecture.language,
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
        module="connection/offline.js",
        options={"deck": name},
    )


def page(
    title: str, language: str, scripts: str, module: str, options: Mapping[str, object]
) -> str:
    """A page that passes `options` to the module's `start`."""
    template = Template(files("landscape.export").joinpath("player.html").read_text("utf-8"))
    fields = {"scripts": scripts, "module": module, "options": json.dumps(options)}
    return template.substitute(fields, language=language, title=escape(title))


def player_script() -> str:
    """Adds the styles and the modules to a page, which from disk may not import a module's file."""
    modules = {
        file.relative_to(assets.FOLDER).as_posix(): _as_address(file)
        for file in sorted(assets.FOLDER.rglob("*.js"))
    }
    styles = assets.styles() + (assets.FOLDER / "styles" / "site.css").read_text("utf-8")
    parts = [
        ("style", {"textContent": styles}),
        ("script", {"type": "importmap", "textContent": json.dumps({"imports": modules})}),
    ]
    return (
        f"for (const [tag, fields] of {json.dumps(parts)})\n"
        "  document.head.append(Object.assign(document.createElement(tag), fields));\n"
    )


def _as_address(module: Path) -> str:
    """A module at a data address has no folder, so it imports others by their whole paths."""
    folder = module.parent.relative_to(assets.FOLDER).as_posix()
    source = re.sub(
        r'(?<=from ")\.[^"]+',
        lambda path: posixpath.normpath(f"{folder}/{path[0]}"),
        module.read_text("utf-8"),
    )
    return f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"
