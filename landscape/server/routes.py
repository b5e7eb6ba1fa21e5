"""The addresses of the player's files and of its socket, and who may open a socket."""

import asyncio
import contextlib
from functools import cache, partial

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from landscape.export.web.library import library
from landscape.export.web.pages import LIBRARY, Store
from landscape.lessons.library import served_lectures
from landscape.player import assets
from landscape.server import own_lecture
from landscape.server.connection import Connection
from landscape.server.downloads import quick_downloads
from landscape.server.jobs import Jobs


@cache
def library_scripts() -> dict[str, str]:
    store = Store()
    store.add(library(store, served_lectures()), LIBRARY)
    return store.scripts


def _library_script(request: HttpRequest) -> Response:
    script = library_scripts().get(request.path_params["name"])
    headers = {"Cache-Control": "no-cache"}
    return Response(script, 200 if script else 404, headers, "text/javascript")


async def _serve_socket(jobs: Jobs, socket: WebSocket) -> None:
    async def send(message: bytes) -> None:
        # A socket that has closed is noticed below.
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):
            await socket.send_bytes(message)

    await socket.accept()
    connection = Connection(jobs, send)
    serving = asyncio.create_task(connection.serve())
    try:
        while (event := await socket.receive())["type"] == "websocket.receive":
            await connection.receive(event.get("text") or event.get("bytes") or "")
    finally:
        serving.cancel()


def routes(jobs: Jobs) -> list[BaseRoute]:
    root = "/" + f"{st.get_option('server.baseUrlPath').strip('/')}/{assets.ROOT}".lstrip("/")
    folder = f"{root}/{assets.version()}"
    return [
        WebSocketRoute(f"{root}/socket", partial(_serve_socket, jobs)),
        Route(f"{root}/lecture", own_lecture.answer, methods=["GET", "PUT"]),
        Route(f"{folder}/data/{{name}}.js", _library_script),
        Mount(folder, StaticFiles(directory=assets.FOLDER)),
    ]


def without_error_dialogs(app: ASGIApp) -> ASGIApp:
    """Streamlit's dialog about a lost connection would cover a race that still works.

    A host may turn it off, but Streamlit's own server has no option for that.
    """

    async def changed(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_changed(message: Message) -> None:
            if body := message.get("body"):
                # The space keeps the length that the headers have announced.
                body = body.replace(b'"blockErrorDialogs":false', b'"blockErrorDialogs":true ')
                message = {**message, "body": body}
            await send(message)

        is_config = scope.get("path", "").endswith("/_stcore/host-config")
        await app(scope, receive, send_changed if is_config else send)

    return changed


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
    # A proxy may pass the visitor's host on in a header of its own, which no page can set.
    hosts = headers.get("host"), headers.get("x-forwarded-host")
    # Browsers always send an origin. Without one, this is a program run by whoever can connect.
    return origin is None or origin.partition("://")[2] in hosts


MIDDLEWARE = [*map(Middleware, (same_origin_sockets, without_error_dialogs, quick_downloads))]
