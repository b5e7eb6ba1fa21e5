"""Makes a first visit quick: scripts are compressed, and the player loads beside Streamlit."""

import asyncio
import gzip
import posixpath
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from landscape.player import assets

STREAMLIT = Path(st.__file__).with_name("static")
LASTING = {"Content-Encoding": "gzip", "Cache-Control": "max-age=31536000, immutable"}
NO_ICON_FONT = b"""<style>
:is([data-testid=stSidebarCollapseButton], [data-testid=stExpandSidebarButton])
  [data-testid=stIconMaterial] {
  font: 0 / 1 sans-serif;
  &::before { content: "\\ab"; font-size: 24px; }
  [data-testid=stExpandSidebarButton] &::before { content: "\\bb"; }
}</style><script>{
const load = document.fonts.load.bind(document.fonts);
document.fonts.load = async (font, text) => (/Material/.test(font) ? [] : load(font, text));
}</script>"""
"""Streamlit preloads 375 KB of icons for two arrows. A page that shows others still gets them."""


@cache
def _sources() -> dict[str, Callable[[], bytes]]:
    """Returns each script and style sheet by its path. A path changes with its file."""
    files = (file for ending in ("js", "css") for file in STREAMLIT.glob(f"static/{ending}/*"))
    theirs = {file.relative_to(STREAMLIT).as_posix(): file.read_bytes for file in files}
    modules = {
        file.relative_to(assets.FOLDER).as_posix(): file.read_bytes for file in assets.modules()
    }
    ours = {f"{_folder()}/{name}": read for name, read in (modules | assets.GENERATED).items()}
    return {path: read for path, read in (theirs | ours).items() if path.endswith((".js", ".css"))}


def _folder() -> str:
    return f"{assets.ROOT}/{assets.version()}"


@cache
def _zipped(path: str) -> bytes:
    return gzip.compress(_sources()[path](), 6)


def _imported(name: str, found: dict[str, None]) -> dict[str, None]:
    """Adds a module of the player, and all that it imports."""
    if name not in found:
        found[name] = None
        source = "" if name in assets.GENERATED else (assets.FOLDER / name).read_text("utf-8")
        for other in re.findall(r'from "(\.[^"]+)"', source):
            _imported(posixpath.normpath(posixpath.join(name, "..", other)), found)
    return found


@cache
def _preloads() -> bytes:
    """Their addresses are relative, as Streamlit's own are."""
    modules = _imported("hosts/app.js", {})
    links = [f'<link rel="modulepreload" href="./{_folder()}/{name}">' for name in modules]
    return "".join(
        [*links, f'<link rel="preload" as="style" href="./{_folder()}/styles.css">']
    ).encode()


def quick_downloads(app: ASGIApp) -> ASGIApp:
    """Streamlit would send its own files as they are, and compress ours again for each visitor."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        base = f"/{st.get_option('server.baseUrlPath').strip('/')}"
        path = scope.get("path", "").removeprefix(base).lstrip("/")
        if scope.get("method") != "GET":
            return await app(scope, receive, send)
        if path in _sources():
            kind = "text/css" if path.endswith(".css") else "text/javascript"
            body = await asyncio.to_thread(_zipped, path)
            return await Response(body, 200, LASTING, kind)(scope, receive, send)
        if "text/html" not in Headers(scope=scope).get("accept", "") or re.search("[/.]", path):
            return await app(scope, receive, send)
        if not scope["path"].startswith(f"{base.rstrip('/')}/"):
            return await app(scope, receive, send)
        head = _preloads() + NO_ICON_FONT + b"</head>"
        page = (STREAMLIT / "index.html").read_bytes().replace(b"</head>", head)
        headers = {"Content-Encoding": "gzip", "Cache-Control": "no-cache"}
        return await Response(gzip.compress(page), 200, headers, "text/html")(scope, receive, send)

    return serve
