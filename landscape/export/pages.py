"""One HTML file with the player, and the result of each slide."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import replace
from html import escape
from importlib.resources import files
from string import Template

from landscape import progress
from landscape.lessons.slides import slide_data
from landscape.scenes.files import Exhibit, Lecture
from landscape.stage import assets
from landscape.stage.terrain import Data
from landscape.stage.wire import pack


def lecture_page(lecture: Lecture, content_of: Callable[[Exhibit], Data]) -> str:
    contents = []
    for index, slide in enumerate(lecture.slides):
        with progress.part("Computing the slides", index, len(lecture.slides)):
            contents.append(content_of(slide.exhibit))
    return player(lecture, contents)


def player(lecture: Lecture, contents: Sequence[Data]) -> str:
    """A visitor's text travels inside the payloads, in base64, and is only ever set as text."""
    payloads = [_frozen(lecture, index, content) for index, content in enumerate(contents)]
    needs_plotly = any(content.get("terrain") for content in contents)
    template = files("landscape.export").joinpath("player.html").read_text("utf-8")
    return Template(template).substitute(
        language=lecture.language,
        title=escape(lecture.title or lecture.slides[0].title or "Landscape"),
        styles=assets.styles(),
        modules=json.dumps({"imports": _modules()}),
        plotly=assets.PLOTLY_JS.read_text("utf-8") if needs_plotly else "",
        slides=json.dumps([b64encode(pack(payload)).decode() for payload in payloads]),
    )


def _frozen(lecture: Lecture, index: int, content: Data) -> Data:
    slide: Data = slide_data(lecture, index, content) | {
        "sliders": {},
        "choices": [],
        "actions": [],
    }
    if (board := content.get("board")) and board.playhead:
        # Its main panel is for one checkpoint, and a moving playhead would claim others.
        content = content | {"board": replace(board, playhead=None, marks=None)}
    return content | {"slide": slide, "page": {"name": lecture.slides[index].page}}


def _modules() -> dict[str, str]:
    """A module at a data address has no folder, so the import map knows each by its bare name."""
    sources = {file.name: file.read_text("utf-8") for file in assets.STATIC.glob("*.js")}
    return {
        name: "data:text/javascript;base64,"
        + b64encode(re.sub(r'from "\./', 'from "', source).encode()).decode()
        for name, source in sorted(sources.items())
    }
