"""The socket over which a stage asks for results while a control is held."""

import asyncio
import contextlib
import time
from collections import deque
from functools import partial
from statistics import fmean
from typing import Any

from cachetools import TTLCache
from pydantic import BaseModel, ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from landscape import jobs
from landscape.errors import InputError
from landscape.jobs import Job, Watcher
from landscape.scenes.base import refusal
from landscape.scenes.files import SHELVES
from landscape.scenes.scene import Page, Scene
from landscape.settings import choose
from landscape.stage import payload
from landscape.stage.boards import pages
from landscape.stage.exhibits import lane_for
from landscape.stage.wire import pack
from landscape.ui.desk import Patches, post

LARGEST_MESSAGE = 16_384
LONGEST_WAIT = 0.4
"""Seconds after which the answer is "not yet", so that the stage can ask for something newer."""
CROWD = 6
"""With more hands than this at work, a moving hand's races go without their verdicts."""
SHARE = 0.3
"""Of a core, for computing those races. Stages are asked to space their requests to fit."""
SLOWEST_PACE = 200
"""Milliseconds between a stage's requests, at most. Beyond it, a queue would be the quicker."""

_hands: TTLCache[Watcher, None] = TTLCache(500, ttl=0.75)
_costs = deque([0.001], maxlen=100)
"""Seconds of the processor's time, for each of the last hurried races."""
_turn = asyncio.Lock()


class Request(BaseModel):
    scene: dict[str, Any]
    page: str = "race"
    terrain: str = ""
    """The key of the terrain that the player already holds."""
    inner: bool = False
    moving: bool = False
    """The hand has not paused, so another request is about to follow."""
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
    _hands[watcher] = None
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


async def _on_a_surface(request: Request, scene: Scene, watcher: Watcher) -> bytes:
    page: Page = request.page  # type: ignore[assignment]
    pace = _pace() if request.moving else 0
    posted = request.edits is not None and post(request.desk, request.edits)
    asked = page, request.terrain, request.inner, pace, posted
    work = partial(_packed, scene, *asked)
    # A ready race takes less time than handing it to a thread and back would. One to a turn of the
    # event loop lets Streamlit's messages through, since it too sends one to a turn.
    async with _turn:
        await asyncio.sleep(0)
        began = time.thread_time()
        reply = jobs.at_once(work)
    if reply:
        if pace:
            _costs.append(time.thread_time() - began)
        watcher.leave()
        return reply
    job = watcher.watch((scene.model_dump_json(), *asked), jobs.once(work), lane_for(scene))
    return job.latest if await _finished(job) else pack({"waiting": True})


def _pace() -> int:
    hands = len(_hands)
    return min(1 + round(1000 * hands * fmean(_costs) / SHARE), SLOWEST_PACE) * (hands > CROWD)


def _packed(scene: Scene, page: Page, terrain: str, inner: bool, pace: int, posted: bool) -> bytes:
    result = payload.result(scene, page, terrain, inner, hurried=pace > 0)
    return pack({"pace": pace, "posted": posted, **result})


async def _finished(job: Job) -> bool:
    if not job.lane:
        raise InputError(f"{jobs.BUSY}. The picture will follow after you let go")
    await asyncio.wait([asyncio.wrap_future(job.future)], timeout=LONGEST_WAIT)
    return jobs.finished(job, 0)
