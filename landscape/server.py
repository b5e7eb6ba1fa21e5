"""What the app serves besides Streamlit: the player's files and the preview socket."""

import asyncio
import contextlib
import os
import time
import webbrowser
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from threading import Thread
from typing import Any

import streamlit as st
from pydantic import BaseModel, ValidationError
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request as HttpRequest
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from threadpoolctl import threadpool_limits

from landscape.errors import InputError
from landscape.jobs import Watcher, finished
from landscape.scenes.base import refusal
from landscape.scenes.presets import OPENING, PRESETS
from landscape.scenes.scene import Page, Scene
from landscape.stage import assets, codes, payload
from landscape.stage.boards import pages
from landscape.stage.wire import pack

LARGEST_MESSAGE = 16_384
BOARD_WAIT = 0.5
OPEN_BROWSER = "LANDSCAPE_OPEN_BROWSER"

# One thread: a preview takes milliseconds, and several at once would only fight for the GIL.
_previews = ThreadPoolExecutor(1, thread_name_prefix="preview")


class Request(BaseModel):
    scene: Scene
    page: Page = "race"
    terrain: str = ""
    """The key of the terrain that the player already holds."""
    inner: bool = False


def answer(message: str | bytes) -> bytes:
    """The race that a socket message asks for, or why it is refused."""
    try:
        if len(message) > LARGEST_MESSAGE:
            raise InputError(f"message: longer than the limit of {LARGEST_MESSAGE:,} characters")
        request = Request.model_validate_json(message)
        return pack(payload.result(request.scene, request.page, request.terrain, request.inner))
    except ValidationError as error:
        return pack({"error": str(refusal(error)).removeprefix("scene.")})
    except InputError as error:
        return pack({"error": str(error)})


class BoardRequest(BaseModel):
    scene: dict[str, Any]
    page: str


async def _board(message: str | bytes, watcher: Watcher) -> bytes | None:
    """The answer, if the message is for a page whose work is a job. It may be "not yet"."""
    try:
        request = BoardRequest.model_validate_json(message[:LARGEST_MESSAGE])
        scene = pages.PAGES[request.page].scene.read(request.scene)
    except (ValidationError, KeyError):
        return None
    except InputError as error:
        return pack({"error": str(error)})
    job, deadline = pages.watch(watcher, request.page, scene), time.monotonic() + BOARD_WAIT
    while not (done := finished(job, 0)) and time.monotonic() < deadline:
        await asyncio.sleep(0.004)
    return pack(pages.result(request.page, scene, job.latest, not done, preview=True))


async def _preview_socket(socket: WebSocket) -> None:
    await socket.accept()
    watcher = Watcher()
    with contextlib.suppress(WebSocketDisconnect):
        while (event := await socket.receive())["type"] == "websocket.receive":
            message = event.get("text") or event.get("bytes") or ""
            reply = await _board(message, watcher)
            if reply is None:
                reply = await asyncio.wrap_future(_previews.submit(answer, message))
            await socket.send_bytes(reply)


def _code(request: HttpRequest) -> Response:
    try:
        image = codes.code(request.query_params.get("address", "")[:LARGEST_MESSAGE])
    except ValueError:
        return Response("This address is too long for a QR code.", 422)
    return Response(image, media_type="image/svg+xml")


def routes() -> list[BaseRoute]:
    base_path = st.get_option("server.baseUrlPath")
    prefix = assets.prefix(base_path)
    return [
        WebSocketRoute(assets.socket_path(base_path), _preview_socket),
        Route(assets.code_path(base_path), _code),
        Route(f"{prefix}/plotly.min.js", lambda _: FileResponse(assets.PLOTLY_JS)),
        Mount(prefix, StaticFiles(directory=assets.STATIC)),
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


@contextlib.asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    """Compiles the opening scene while the browser starts."""
    # BLAS's threads spin while they wait for each other, which stalls a busy machine.
    threadpool_limits(1, "blas")
    _previews.submit(payload.result, PRESETS[OPENING].scene)
    host, port = st.get_option("server.address"), st.get_option("server.port")
    host = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{host}:{port}/{st.get_option('server.baseUrlPath').strip('/')}"
    print(f"Landscape is at {address}  (Ctrl+C stops it)", flush=True)
    if os.environ.get(OPEN_BROWSER):
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    yield
