"""The first minutes after a start, with an empty cache and again: `python -m benchmarks.warmup`.

One visitor has a race open. Processor time and memory are those of the server and all its workers.
"""

import contextlib
import tempfile
import time
from statistics import median

import psutil

from benchmarks.stage import STAGE_FRAMES, STAGE_MOVES
from tests.support.harness import AS_FOR_USERS, LANDSCAPE, PROJECTOR, chromium, launch

PAGES = "train", "curvature", "rates"
PICTURE = "[data-stage]:not([data-revision='0'])"
WHOLE = f"{PICTURE}:not([data-pending])"
SECOND_START_SECONDS = 45


class Usage:
    def __init__(self, server):
        self.server, self.seconds, self.peak = psutil.Process(server.process.pid), {}, 0

    def sample(self):
        resident = 0
        for process in (self.server, *self.server.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                self.seconds[process.pid] = sum(process.cpu_times()[:2])
                resident += process.memory_info().rss
        self.peak = max(self.peak, resident)

    def until(self, condition):
        while not condition():
            self.sample()
            time.sleep(0.1)
        return f"{sum(self.seconds.values()):.0f} CPU-s, and {self.peak / 1e6:,.0f} MB at the peak"


def start(cache):
    return launch(LANDSCAPE, env=AS_FOR_USERS | {"JAX_COMPILATION_CACHE_DIR": cache})


def opened(page, address):
    """Returns the seconds until a page has a first picture, and until that is whole."""
    began = time.perf_counter()
    page.goto(address, wait_until="commit")
    page.wait_for_selector(PICTURE, timeout=90_000)
    first = time.perf_counter() - began
    page.wait_for_selector(WHOLE, timeout=90_000)
    return first, time.perf_counter() - began


def smoothness(page, address):
    opened(page, f"{address}/?steps=500")
    # Long enough for the warm-up to begin, if it took a still page for an idle one.
    page.wait_for_timeout(15_000)
    page.get_by_label("Speed").select_option("2")
    page.get_by_role("button", name="Play").click()
    fps = page.evaluate(STAGE_FRAMES)
    page.locator("input[name=step]").fill("250")
    drags, _ = page.evaluate(STAGE_MOVES, ["lr", [i / 100 for i in range(-30, 30)]])
    return f"{fps:.0f} fps, and {median(drags):.0f} ms for a drag"


def openings(page, cache, title):
    """Each page is opened in a start of its own, once the race has been on screen for a while."""
    for name in PAGES:
        with tempfile.TemporaryDirectory() as empty, start(cache or empty) as server:
            opened(page, server.address)
            page.wait_for_timeout(10_000)
            _, race = opened(page, server.address)
            first, whole = opened(page, f"{server.address}/{name}")
            times = f"a picture in {first:.1f} s, whole in {whole:.1f} s"
            print(f"{title}, /{name}: {times}, {whole / race:.2f}x a race", flush=True)


def main():
    with chromium() as browser, tempfile.TemporaryDirectory() as cache:
        page = browser.new_page(viewport=PROJECTOR, reduced_motion="reduce")
        with start(cache) as server:
            opened(page, server.address)
            used = Usage(server).until(lambda: "is ready" in server.log.read_text())
            print(f"First start: {used}. {server.log.read_text().splitlines()[-1]}", flush=True)
        with start(cache) as server:
            end = time.monotonic() + SECOND_START_SECONDS
            opened(page, server.address)
            print(f"Second start: {Usage(server).until(lambda: time.monotonic() > end)}")
            print(f"With nothing to compute: {smoothness(page, server.address)}", flush=True)
        with tempfile.TemporaryDirectory() as empty, start(empty) as server:
            print(f"During the warm-up: {smoothness(page, server.address)}", flush=True)
        openings(page, cache, "After a restart")
        openings(page, None, "With an empty cache")


if __name__ == "__main__":
    main()
