"""Computes the presets while nobody needs the server, so that a class never waits for one."""

import contextlib
import gc
import os
import time
from collections.abc import Iterator
from functools import partial
from threading import Event, Thread

from landscape.lessons.library import LESSONS, lesson
from landscape.runtime import compiled, device, jobs, memory, progress
from landscape.scenes.files import PageScene
from landscape.scenes.presets import EXPERIMENT_PRESETS, NETWORK_PRESETS, SURFACE_PRESETS
from landscape.views.exhibits import content_of
from landscape.views.surfaces.tapes import common_tapes

SWITCH = "LANDSCAPE_WARM_UP"


def exhibits() -> Iterator[PageScene]:
    """The likeliest first."""
    for presets in (SURFACE_PRESETS, NETWORK_PRESETS, EXPERIMENT_PRESETS):
        yield from (PageScene(preset.page, preset.scene) for preset in presets.values())
    for name in LESSONS:
        yield from (slide.page_scene for slide in lesson(name, "en").slides)


def warm(coming: Iterator[PageScene], ending: Event) -> None:
    """Gives way to any visitor, and takes the same page_scene up again once they pause."""

    def needed() -> bool:
        return ending.is_set() or not jobs.idle()

    began = time.monotonic()
    for page_scene in coming:
        while needed() or progress.unless(needed, partial(content_of, page_scene)) is None:
            if ending.wait(0.25):
                return
        _settle()
    # The networks' results are kept and their code is on disk, so its memory can go to visitors.
    compiled.forget()
    gc.unfreeze()
    _settle()
    print(f"Every example is ready, after {time.monotonic() - began:.0f} s", flush=True)


def _settle() -> None:
    # What is left is there for good, and would only slow the collector down.
    gc.collect()
    gc.freeze()
    memory.hand_back()


@contextlib.contextmanager
def running() -> Iterator[None]:
    ending, coming = Event(), exhibits()
    opening = next(coming)

    def work() -> None:
        jobs.give_way()
        common_tapes(0)
        content_of(opening)
        if os.environ.get(SWITCH) != "0" and not ending.wait(jobs.LULL):
            warm(coming, ending)

    def tidy() -> None:
        while not ending.wait(60):
            device.trim_cache()
            memory.hand_back()

    Thread(target=tidy, name="tidy", daemon=True).start()
    thread = Thread(target=work, name="warm-up", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ending.set()
        # Python must not exit under a compilation.
        thread.join(10)
