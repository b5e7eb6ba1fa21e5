"""Gets the workers ready, and computes the examples while nobody needs the server."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from landscape.lessons.library import LESSONS, lesson
from landscape.scenes.presets import EXPERIMENT_PRESETS, NETWORK_PRESETS, OPENING, SURFACE_PRESETS
from landscape.server.host_memory import ENOUGH_BYTES
from landscape.server.jobs import FRESH_BYTES, Jobs, Work
from landscape.server.work import previewing, rendering
from landscape.text.catalogues import ENGLISH
from landscape.views.page_scene import PageScene, preset

SWITCH = "LANDSCAPE_WARM_UP"
IDLE_SECONDS = 3.0
"""Since any visitor's last edit, drag or frame of playback."""
FIRST_PAGE_SECONDS = 4.0
REST_SECONDS = 120.0
"""After this long with no edit, workers that have grown are replaced."""
GROWN_BYTES = 650_000_000
"""Between two examples, a larger worker is replaced."""
_USUAL_OPERATIONS = (
    "x^2 + y^2 + (x^3 - y^4 - 2x y)/9 + sin(x) cos(y)/(2 + exp(-x)) + ln(2 + |tanh(y)|)"
    " + sqrt(9 + x^4) - 1"
)


def opening() -> Work:
    return rendering(preset(OPENING))


def _essentials(copies: int) -> list[Work]:
    """What a class does first, once for each worker that it may go to."""
    race, moons = preset(OPENING).scene, preset("moons").scene
    typed = preset("your-formula").scene.edited("formula", _USUAL_OPERATIONS)
    typed = typed.edited("runs", race.model_dump()["runs"])
    works = [
        replace(rendering(PageScene(page, scene.edited("seed", seed + 1))), kept=False, seconds=1)
        for page, scene in (("race", typed), ("train", moons), ("race", race))
        for seed in range(copies)
    ]
    return [*works, *filter(None, [previewing(PageScene("train", moons))])]


async def _all_of(jobs: Jobs, works: Iterable[Work]) -> None:
    started = [jobs.join(work, _ignore) for work in works]
    while not all(job.done for job in started):
        await asyncio.sleep(0.05)


async def prepare(jobs: Jobs) -> None:
    await _all_of(jobs, [opening()])
    # The first visitor's page is loading, on the same cores.
    await asyncio.sleep(FIRST_PAGE_SECONDS)
    works = await asyncio.to_thread(_essentials, jobs.at_once)
    for first in range(0, len(works), jobs.at_once):
        await _all_of(jobs, works[first : first + jobs.at_once])
    await asyncio.gather(*(asyncio.shield(worker.start()) for worker in jobs.workers))


def examples() -> Iterator[Work]:
    """The likeliest first. Timings wait for a visitor, since they are never kept on disk."""
    return (rendering(one, example=True) for one in _scenes() if not one.scene.is_timed)


def _scenes() -> Iterator[PageScene]:
    for presets in (SURFACE_PRESETS, NETWORK_PRESETS, EXPERIMENT_PRESETS):
        yield from (PageScene(one.page, one.scene) for one in presets.values())
    for name in LESSONS:
        slides = lesson(name, ENGLISH).slides
        yield from (slide.page_scene for slide in slides if not slide.text_only)


def _is_idle(jobs: Jobs, seconds: float = 0) -> bool:
    return time.monotonic() > jobs.last_request + (seconds or IDLE_SECONDS)


async def compute(jobs: Jobs, coming: Iterable[Work]) -> None:
    """Gives way to any visitor, and takes the same example up again once they pause."""
    began = time.monotonic()
    for work in coming:
        await asyncio.sleep(0)
        done = await jobs.is_on_disk(work)
        while not done:
            while not (_is_idle(jobs) and jobs.is_free("long")):
                await asyncio.sleep(0.25)
            job = jobs.join(work, _ignore)
            while not job.done and _is_idle(jobs):
                await asyncio.sleep(0.05)
            done = job.done
            jobs.leave(job, _ignore, patient=True)
            jobs.drop_large_workers(GROWN_BYTES)
    print(f"Every example is ready, after {time.monotonic() - began:.0f} s", flush=True)


def _ignore() -> None:
    """The warm-up asks a job how it is, and needs no call."""


async def run(jobs: Jobs) -> None:
    began = time.monotonic()
    await prepare(jobs)
    print(f"Ready for a class, after {time.monotonic() - began:.0f} s", flush=True)
    # On a small host, the larger examples would only get their workers killed.
    if jobs.most_bytes == ENOUGH_BYTES:
        await compute(jobs, examples())
    jobs.warming = False
    while True:
        # The examples have left their results with the server, and their code on disk.
        if _is_idle(jobs, REST_SECONDS):
            jobs.drop_large_workers()
        # A worker takes seconds to start, so one that was stopped is replaced in a quiet moment.
        ready = all(worker.started for worker in jobs.workers)
        roomy = jobs.spare_bytes() > 1.5 * FRESH_BYTES
        if not ready and roomy and _is_idle(jobs):
            await prepare(jobs)
        await asyncio.sleep(IDLE_SECONDS)
