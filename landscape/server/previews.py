"""The socket over which a stage asks for verdicts when a hand pauses, and for boards."""

import asyncio
import contextlib
import logging
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from landscape.runtime import jobs
from landscape.runtime.jobs import Job, Watcher
from landscape.runtime.settings import choose
from landscape.scenes.base import refusal
from landscape.scenes.files import SHELVES
from landscape.scenes.scene import Page, Scene
from landscape.text.errors import InputError
from landscape.ui.desk import Patches, post
from landscape.views import pages, payload
from landscape.views.exhibits import lane_for
from landscape.views.wire import pack

LARGEST_MESSAGE = 16_384
LONGEST_WAIT = 0.4
"""Seconds after which the answer is "not yet", so that the stage can ask for something newer."""

_turn = asyncio.Lock()


class Request(BaseModel):
    scene: dict[str, Any]
    page: str = "race"
    grid: str = ""
    """The key of the grid that the player already holds."""
    desk: str = ""
    edits: Patches | None = None
    """What the hand has committed, for the desk with that token."""


async def serve(socket: WebSocket) -> None:
    await socket.accept()
    watcher = Watcher()
    try:
        with contextlib.suppress(WebSocketDisconnect):
            while (event := await socket.receive())["type"] == "websocket.receive":
                message = event.get("text") or event.get("bytes") or ""
                await socket.send_bytes(await answer(message, watcher))
    finally:
        watcher.leave()


async def answer(message: str | bytes, watcher: Watcher) -> bytes:
    """The result that a message asks for, "not yet", or why it is refused."""
    try:
        if len(message) > LARGEST_MESSAGE:
            raise InputError(f"message: longer than the limit of {LARGEST_MESSAGE:,} characters")
        request = Request.model_validate_json(message)
        scene = SHELVES[choose("page", request.page, SHELVES)].kind.read(request.scene)
        if isinstance(scene, Scene):
            return await _on_a_surface(request, scene, watcher)
        job = pages.watch(watcher, request.page, scene)
        pending = not await _finished(job)
        return pack(pages.result(request.page, scene, job.latest, pending, preview=True))
    except ValidationError as error:
        return pack({"error": str(refusal(error))})
    except InputError as error:
        return pack({"error": str(error)})
    except Exception:
        logging.getLogger(__name__).exception("A request over the socket failed")
        return pack({"error": "Something went wrong on the server, and its log has the details"})


async def _on_a_surface(request: Request, scene: Scene, watcher: Watcher) -> bytes:
    page: Page = request.page  # type: ignore[assignment]
    posted = request.edits is not None and post(request.desk, request.edits)
    asked = page, request.grid, posted
    work = partial(_packed, scene, *asked)
    # A ready race takes less time than handing it to a thread and back would. One to a turn of the
    # event loop lets Streamlit's messages through, since it too sends one to a turn.
    async with _turn:
        await asyncio.sleep(0)
        reply = jobs.at_once(work)
    if reply:
        watcher.leave()
        return reply
    job = watcher.watch((scene.model_dump_json(), *asked), jobs.once(work), lane_for(scene))
    return job.latest if await _finished(job) else pack({"waiting": True})


def _packed(scene: Scene, page: Page, grid: str, posted: bool) -> bytes:
    return pack({"posted": posted, **payload.result(scene, page, grid)})


async def _finished(job: Job) -> bool:
    if not job.lane:
        raise InputError(f"{jobs.BUSY}. The picture will follow after you let go")
    await asyncio.wait([asyncio.wrap_future(job.future)], timeout=LONGEST_WAIT)
    return jobs.finished(job, 0)
