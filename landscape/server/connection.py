"""One player's connection to the server: numbered requests in, and results pushed out."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from landscape.server import work
from landscape.server.jobs import FAULT, Job, Jobs, Work
from landscape.server.requests import Edit, Request
from landscape.server.visit import Visit
from landscape.text.messages import joined, tr
from landscape.views.state import JobProgress, PageState, Thumbnail
from landscape.views.wire import fields_of, pack

DRAG_SECONDS = 0.4
"""During a drag, a job has this long to finish before a newer one replaces it."""
PREVIEW_SECONDS = 0.35
ACTIVE = "active"
"""During the warm-up, a player says this each second in which it draws."""
ALWAYS_SENT = "acknowledged", "restart", "notice", "added"


class Connection:
    """Its messages travel on the app's socket, or through Streamlit's reruns."""

    def __init__(self, jobs: Jobs, send: Callable[[bytes], Awaitable[None]]) -> None:
        self.jobs, self.send, self.visit = jobs, send, Visit()
        self.inbox: asyncio.Queue[str | bytes] = asyncio.Queue(16)
        self.news = asyncio.Event()
        self.held: dict[str, Job] = {}
        """The jobs by role: "shown", "preview", "upcoming", "export" and "thumbnail"."""
        self.wanted: Work | None = None
        self.preview: Work | None = None
        self.dragged, self.fault = False, ""
        self.sent: dict[str, Any] = {}
        """What the player has of each kind of message, and of each field of the state."""

    async def receive(self, message: str | bytes) -> None:
        if message == ACTIVE:
            self.jobs.last_request = time.monotonic()
        else:
            await self.inbox.put(message)
        self.news.set()

    async def serve(self) -> None:
        """Answers until it is cancelled, and then lets go of its jobs."""
        try:
            while await self.news.wait():
                self.news.clear()
                if messages := [self.inbox.get_nowait() for _ in range(self.inbox.qsize())]:
                    await self._apply(messages)
                self._choose_jobs()
                await self._push_results()
        finally:
            for role in list(self.held):
                self._hold(role, None)

    async def _apply(self, messages: list[str | bytes]) -> None:
        def update() -> tuple[list[Request], bytes]:
            received = [one for message in messages for one in self.visit.receive(message)]
            self.wanted = (one := self.visit.shown) and work.rendering(one, self.visit.upload)
            self.preview = one and work.previewing(one)
            return received, self._changes(self.visit.for_player())

        self.jobs.last_request, self.fault = time.monotonic(), ""
        self.sent.pop("progress", None)
        try:
            # Tracing a formula takes tenths of a second, which the event loop must not wait for.
            received, state = await asyncio.to_thread(update)
        except Exception:
            logging.getLogger(__name__).exception("A request could not be applied")
            self.wanted, self.preview, self.fault = None, None, FAULT
            failed = JobProgress(done=True, failure=FAULT)
            answer = {"state": {"acknowledged": self.visit.acknowledged}, "progress": failed}
            received, state = [], pack(answer)
        self.dragged = all(isinstance(one, Edit) and one.dragged for one in received)
        if (job := self.held.get("shown")) and job.failure:
            self._hold("shown", None)
        await self.send(state)

    def _changes(self, state: PageState) -> bytes:
        """The fields that the player does not have yet."""
        changed = {}
        for name, value in fields_of(state).items():
            last, packed = self.sent.get(name, (object(), b""))
            if name in ALWAYS_SENT:
                changed[name] = value
            # The rules' tapes are large, so they stay while a page has no use for them.
            elif value is not last and (value is not None or name != "common"):
                self.sent[name] = value, pack(value)
                changed |= {name: value} if self.sent[name][1] != packed else {}
        return pack({"state": changed})

    def _choose_jobs(self) -> None:
        job = self.held.get("shown")
        unsent = job and (not job.done or job.latest is not self.sent.get("payload"))
        spare = job.began + DRAG_SECONDS - time.monotonic() if job and unsent else 0
        if self.dragged and spare > 0:
            asyncio.get_running_loop().call_later(spare, self.news.set)
        else:
            self._hold("shown", self.wanted)
        self._hold_preview()
        self._hold("export", self.visit.export)
        upcoming = (one := self.visit.upcoming) and work.rendering(one, self.visit.upload)
        job, begun = self.held.get("shown"), self.held.get("upcoming")
        # Small pictures wait for the large one.
        shown = not job or job.done or "thumbnail" in self.held
        self._hold("thumbnail", self.visit.thumbnail[1] if self.visit.thumbnail and shown else None)
        may_begin = upcoming and job and job.done and self.jobs.is_free(upcoming.cost)
        self._hold(
            "upcoming", upcoming if may_begin or (begun and begun.work == upcoming) else None
        )

    def _hold_preview(self) -> None:
        """Only once the result is late, so that a quick one replaces the last with no flicker."""
        job = self.held.get("shown")
        awaited = job and not (job.latest or job.done or self.dragged) and self.preview
        spare = job.began + PREVIEW_SECONDS - time.monotonic() if job and awaited else 0
        if spare > 0:
            asyncio.get_running_loop().call_later(spare, self.news.set)
        self._hold("preview", self.preview if awaited and spare <= 0 else None)

    def _hold(self, role: str, wanted: Work | None) -> None:
        last = self.held.pop(role, None)
        if wanted and last and last.work == wanted:
            self.held[role] = last
            return
        self.jobs.wants_every_worker |= bool(wanted and last)
        if wanted:
            self.held[role] = self.jobs.join(wanted, self.news.set)
        if last:
            self.jobs.leave(last, self.news.set, patient=self.dragged and wanted is not None)
        if role == "shown":
            self.sent.pop("payload", None)

    async def _push_results(self) -> None:
        job = self.held.get("shown")
        progress = JobProgress(done=True, failure=self.fault)
        if job:
            done, preview = job.done and job.work == self.wanted, self.held.get("preview")
            latest = job.latest or (preview and preview.latest)
            progress = JobProgress(job.doing, round(job.share, 2), done, job.failure * done)
            if latest and latest is not self.sent.get("payload"):
                self.sent["payload"] = latest
                await self._push("grid", latest[0])
                await self.send(latest[1])
                # During a drag, the next job has been waiting for this.
                self.news.set()
        await self._push("progress", pack({"progress": progress}))
        if self.jobs.warming or "warming" in self.sent:
            await self._push("warming", pack({"warming": self.jobs.warming}))
        await self._push_export()
        if (drawn := self.held.get("thumbnail")) and drawn.done and self.visit.thumbnail:
            (key, _), self.visit.thumbnail = self.visit.thumbnail, None
            self._hold("thumbnail", None)
            await self.send(pack({"thumbnail": Thumbnail(key, drawn.latest or b"")}))

    async def _push_export(self) -> None:
        export, progress = self.held.get("export"), None
        if export and export.done:
            self._hold("export", None)
            self.visit.export = None
            notice = {"state": {"notice": joined(tr("Nothing was exported."), export.failure)}}
            await self.send(pack(notice) if export.failure else export.latest)
            self.sent.pop("progress", None)
            self.news.set()
        elif export:
            progress = JobProgress(export.doing, round(export.share, 2))
        if progress or "exporting" in self.sent:
            await self._push("exporting", pack({"exporting": progress}))

    async def _push(self, kind: str, message: bytes) -> None:
        if message != self.sent.get(kind):
            self.sent[kind] = message
            await self.send(message)
