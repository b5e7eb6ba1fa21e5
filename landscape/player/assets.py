"""Where the player's files are, and the address under which they are served."""

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Callable
from functools import cache
from pathlib import Path

import plotly

from landscape.text import catalogues

FOLDER = Path(__file__).parent
THUMBNAILS = FOLDER / "thumbnails"
VENDOR = FOLDER / "vendor"
PLOTLY_JS = Path(plotly.__file__).with_name("package_data") / "plotly.min.js"
ROOT = "stage"
"""The app serves the player's files and its socket under this path."""
SITE_ADDRESS = "LANDSCAPE_SITE"
"""The variable that holds the address of a static site, to which shared links then point."""


@cache
def version() -> str:
    """It changes with the files, so that a browser never mixes modules of two releases."""
    digest = hashlib.sha256(plotly.__version__.encode())
    for file in sorted(
        [*FOLDER.rglob("*.js"), *FOLDER.rglob("*.css"), *catalogues.FOLDER.glob("*.po")]
    ):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:10]


def modules() -> list[Path]:
    return sorted(file for file in FOLDER.rglob("*.js") if not file.name.endswith(".min.js"))


@cache
def styles() -> str:
    sheets = "colors controls stage sides board slide text exercises form lecture gallery embedded"
    return "".join(
        (FOLDER / "styles" / f"{name}.css").read_text(encoding="utf-8") for name in sheets.split()
    )


@cache
def catalogues_module() -> str:
    """The source of catalogues.js, which holds every language, so that a switch needs no server."""
    every = {
        code: {
            "name": catalogues.translate(catalogues.OWN_NAME, code),
            **catalogues.catalogue(code)._asdict(),
        }
        for code in catalogues.LANGUAGES
    }
    return f"export const CATALOGUES = {json.dumps(every, ensure_ascii=False)};"


def _typesetting() -> bytes:
    """Returns markdown-it and KaTeX as one script, with the styles and the fonts that we carry."""

    def with_its_font(rule: re.Match[str]) -> str:
        font = VENDOR / re.findall(r"KaTeX_[\w-]+\.woff2", rule[0])[0]
        data = b64encode(font.read_bytes()).decode() if font.exists() else ""
        return data and re.sub("src:[^;}]+", f"src:url(data:font/woff2;base64,{data})", rule[0])

    sheet = (VENDOR / "katex.min.css").read_text("utf-8")
    sheet = json.dumps(re.sub(r"@font-face\{.*?\}", with_its_font, sheet))
    style = f'document.head.appendChild(document.createElement("style")).textContent = {sheet};'
    scripts = [(VENDOR / f"{name}.min.js").read_bytes() for name in ("markdown-it", "katex")]
    return b"\n;".join([*scripts, style.encode()])


LIBRARIES: dict[str, Callable[[], bytes]] = {
    "plotly": PLOTLY_JS.read_bytes,
    "typesetting": _typesetting,
}
"""The large scripts, which the player loads only when it needs them."""
GENERATED: dict[str, Callable[[], bytes]] = {
    **{f"{name}.js": source for name, source in LIBRARIES.items()},
    "catalogues.js": lambda: catalogues_module().encode(),
    "styles.css": lambda: styles().encode(),
}
"""The files that are served beside those in the folder."""
