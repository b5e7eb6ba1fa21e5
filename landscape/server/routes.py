"""The addresses of the player's files and of its socket, and who may open a socket."""

import gzip
from collections.abc import Callable
from functools import cache

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from landscape.export import addresses
from landscape.player import assets
from landscape.runtime.jobs import Jobs
from landscape.server.connection import Connection

LONGEST_ADDRESS = 16_384


def _code(request: HttpRequest) -> Response:
    try:
        image = addresses.code(request.query_params.get("address", "")[:LONGEST_ADDRESS])
    except ValueError:
        return Response("This address is too long for a QR code.", 422)
    return Response(image, media_type="image/svg+xml")


def _script(source: Callable[[], bytes]) -> Callable[[HttpRequest], Response]:
    """Streamlit would compress it again for each visitor, while all the others wait."""
    zipped = cache(lambda: gzip.compress(source(), 3))
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=31536000, immutable"}
    return lambda _: Response(zipped(), headers=headers, media_type="text/javascript")


def routes(jobs: Jobs) -> list[BaseRoute]:
    async def serve(socket: WebSocket) -> None:
        await Connection(socket, jobs, assets.root(base_path).removesuffix("stage")).serve()

    base_path = st.get_option("server.baseUrlPath")
    prefix = assets.prefix(base_path)
    return [
        WebSocketRoute(f"{assets.root(base_path)}/socket", serve),
        Route(f"{assets.root(base_path)}/code", _code),
        Route(f"{prefix}/plotly.min.js", _script(assets.PLOTLY_JS.read_bytes)),
        Route(f"{prefix}/catalogues.js", _script(lambda: assets.catalogues_module().encode())),
        Mount(prefix, StaticFiles(directory=assets.FOLDER)),
    ]


def same_origin_sockets(app: ASGIApp) -> ASGIApp:
    """Refuses sockets opened by another site's page.

    This covers Streamlit's socket too, whose own check would ask an outside service for this
    machine's public address.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not _is_same_origin(Headers(scope=scope)):
            await WebSocket(scope, receive, send).close(1008, "another origin")
        else:
            await app(scope, receive, send)

    return guarded


def _is_same_origin(headers: Headers) -> bool:
    origin = headers.get("origin")
    # Browsers always send an origin. Without one, this is a program run by whoever can connect.
    return origin is None or origin.partition("://")[2] == headers.get("host")


MIDDLEWARE = [Middleware(same_origin_sockets)]
