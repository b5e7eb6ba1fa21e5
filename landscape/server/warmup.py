"""Computes the examples while nobody needs the server, so that a class never waits for one."""

import asyncio
import time
from collections.abc import Iterable, Iterator

from landscape.lessons.library import LESSONS, lesson
from landscape.runtime.jobs import FRESH_BYTES, Jobs, Work
from landscape.scenes.presets import EXPERIMENT_PRESETS, NETWORK_PRESETS, SURFACE_PRESETS
from landscape.server.work import rendering
from landscape.text.catalogues import ENGLISH
from landscape.views.files import PageScene

SWITCH = "LANDSCAPE_WARM_UP"
IDLE_SECONDS = 3.0
"""Since any visitor's last edit."""


def examples() -> Iterator[Work]:
    """The likeliest first."""
    for presets in (SURFACE_PRESETS, NETWORK_PRESETS, EXPERIMENT_PRESETS):
        yield from (rendering(PageScene(one.page, one.scene)) for one in presets.values())
    for name in LESSONS:
        yield from (rendering(slide.page_scene) for slide in lesson(name, ENGLISH).slides)


def _is_idle(jobs: Jobs) -> bool:
    return time.monotonic() > jobs.last_request + IDLE_SECONDS


async def compute(jobs: Jobs, coming: Iterable[Work]) -> None:
    """Gives way to any visitor, and takes the same example up again once they pause."""
    began = time.monotonic()
    for work in coming:
        done = False
        while not done:
            while not (_is_idle(jobs) and jobs.is_free("long")):
                await asyncio.sleep(0.25)
            job = jobs.join(work, _ignore)
            while not job.done and _is_idle(jobs):
                await asyncio.sleep(0.05)
            done = job.done
            jobs.leave(job, _ignore, patient=True)
    print(f"Every example is ready, after {time.monotonic() - began:.0f} s", flush=True)


def _ignore() -> None:
    """The warm-up asks a job how it is, and needs no call."""


async def keep_workers_started(jobs: Jobs) -> None:
    """A worker takes seconds to start, so one that was stopped is replaced in a quiet moment."""
    while True:
        await asyncio.sleep(IDLE_SECONDS)
        stopped = [worker for worker in jobs.workers if not worker.started]
        if stopped and _is_idle(jobs) and jobs.spare_bytes() > 1.5 * FRESH_BYTES:
            await asyncio.shield(stopped[0].start())
