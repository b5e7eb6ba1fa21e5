"""Where the player's files are, and the address under which they are served."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

import plotly

from landscape.text import catalogues

FOLDER = Path(__file__).parent
THUMBNAILS = FOLDER / "thumbnails"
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


@cache
def styles() -> str:
    sheets = "colors controls stage sides board slide exercises form lecture gallery embedded"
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


GENERATED: dict[str, Callable[[], bytes]] = {
    "plotly.min.js": PLOTLY_JS.read_bytes,
    "catalogues.js": lambda: catalogues_module().encode(),
    "styles.css": lambda: styles().encode(),
}
"""The files that are served beside those in the folder."""
