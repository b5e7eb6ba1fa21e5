"""Gets the workers ready, and computes the examples while nobody needs the server."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from landscape.lessons.library import LESSONS, lesson
from landscape.scenes.presets import EXPERIMENT_PRESETS, NETWORK_PRESETS, OPENING, SURFACE_PRESETS
from landscape.server.host_memory import ENOUGH_BYTES
from landscape.server.jobs import FRESH_BYTES, MEDIUM_SECONDS, Jobs, Work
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


def _for_the_quick_worker() -> list[Work]:
    """What anyone does first: a race of their own, and a look at a net."""
    race = PageScene("race", preset(OPENING).scene.edited("seed", 1))
    return [replace(rendering(race), stored=None), *filter(None, [previewing(preset("moons"))])]


def _for_the_shared_workers(copies: int) -> list[Work]:
    """What a class does first, once for each worker that it may go to."""
    race, moons = preset(OPENING).scene, preset("moons").scene
    typed = preset("your-formula").scene.edited("formula", _USUAL_OPERATIONS)
    typed = typed.edited("runs", race.model_dump()["runs"])
    return [
        _always_computed(rendering(PageScene(page, scene.edited("seed", seed + 1))))
        for page, scene in (("race", typed), ("train", moons), ("race", race))
        for seed in range(copies)
    ]


def _always_computed(work: Work) -> Work:
    """Such work always reaches a worker, and so leaves its compiled code there."""
    return replace(work, kept=False, stored=None, seconds=1)


async def _all_of(jobs: Jobs, works: Iterable[Work]) -> None:
    started = [jobs.join(work, _ignore) for work in works]
    while not all(job.done for job in started):
        await asyncio.sleep(0.05)


async def prepare(jobs: Jobs) -> None:
    """Starts the shared workers only once they are wanted, since each holds about 400 MB."""
    await _all_of(jobs, await asyncio.to_thread(_for_the_quick_worker))
    if jobs.wants_every_worker:
        works = await asyncio.to_thread(_for_the_shared_workers, jobs.at_once)
        for first in range(0, len(works), jobs.at_once):
            await _all_of(jobs, works[first : first + jobs.at_once])
        await asyncio.gather(*(asyncio.shield(worker.start()) for worker in jobs.workers))


def examples() -> Iterator[Work]:
    """The likeliest first. Timings wait for a visitor, since they are never kept on disk."""
    works = (rendering(one, example=True) for one in _scenes() if not one.scene.is_timed)
    # As long jobs, they all go to one worker, and leave the others to visitors.
    return (replace(work, seconds=max(work.seconds, 2 * MEDIUM_SECONDS)) for work in works)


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
    await _all_of(jobs, [opening()])
    # The first visitor's page is loading, on the same cores.
    await asyncio.sleep(FIRST_PAGE_SECONDS)
    for_a_class = jobs.wants_every_worker
    await prepare(jobs)
    if for_a_class:
        print(f"Ready for a class, after {time.monotonic() - began:.0f} s", flush=True)
    await asyncio.gather(_keep_workers_ready(jobs), _compute_examples(jobs))


async def _compute_examples(jobs: Jobs) -> None:
    # On a small host, the larger examples would only get their workers killed.
    if jobs.most_bytes == ENOUGH_BYTES:
        await compute(jobs, examples())
    jobs.warming = False


async def _keep_workers_ready(jobs: Jobs) -> None:
    while True:
        if _is_idle(jobs, REST_SECONDS):
            jobs.drop_large_workers()
        # A worker takes seconds to start, so one that was stopped is replaced in a quiet moment.
        wanted = jobs.workers if jobs.wants_every_worker else [jobs.quick]
        if jobs.warming:
            # The examples replace their own worker.
            wanted = [one for one in wanted if one is not jobs.shared[-1]]
        roomy = jobs.spare_bytes() > 1.5 * FRESH_BYTES
        if not all(one.started for one in wanted) and roomy and _is_idle(jobs):
            await prepare(jobs)
        await asyncio.sleep(IDLE_SECONDS)
