"""A lecture hall on loopback: `python -m benchmarks.hall [MINUTES]`, ten by default.

100 visitors hold Streamlit sessions on the race page. 30 drag without rest, which the server never
hears of. Each pauses twice a second, which asks for verdicts, and lets go every three seconds.
After every tenth time it has Streamlit rerun the page, as a touch of the sidebar does. Then the
same hall shares the server with a hog.
"""

import asyncio
import contextlib
import itertools
import sys
import time
from collections import defaultdict

import numpy as np
import psutil

from landscape.scenes.links import write_link
from landscape.scenes.presets import SURFACE_PRESETS
from tests.harness import LANDSCAPE, launch
from tests.session import Session, unpack

VISITORS, HANDS = 100, 30
BETWEEN_PAUSES, BETWEEN_COMMITS = 0.5, 3
BETWEEN_RERUNS = 10
HOG_SECONDS = 40
SCENES = [
    SURFACE_PRESETS[SURFACE_PRESETS.on(name)[0]].scene
    for name in ("two-weights", "himmelblau", "bowl")
]


class Hall:
    def __init__(self, server):
        self.address, self.process = server.address, psutil.Process(server.process.pid)
        self.times, self.errors, self.visitors = defaultdict(list), [], []

    @contextlib.contextmanager
    def timed(self, name):
        began = time.perf_counter()
        yield
        self.times[name].append(1000 * (time.perf_counter() - began))

    async def enter(self, link="", page="", delay=0):
        await asyncio.sleep(delay)
        visitor = Session(self.address, link, page)
        self.visitors.append(visitor)
        with self.timed("entry"):
            await (await visitor.open()).shown()
        return visitor

    async def rerun(self, visitor):
        with self.timed("rerun"):
            await visitor.rerun()
            await visitor.shown()

    async def drag(self, visitor, seed):
        """The start goes round in a loop, or the rates up and down. No two requests are alike."""
        random, scene = np.random.default_rng(seed), dict(visitor.payload["scene"])
        grid, phase = visitor.payload["grid"], random.uniform(0, 100)
        low, high = np.transpose([grid["x"], grid["y"]])
        due = time.monotonic() + random.uniform(0, BETWEEN_COMMITS)
        while True:
            now = time.monotonic()
            shares = 0.5 + 0.4 * np.sin(np.array([1, 1.3]) * (now + phase))
            path = "start" if seed % 2 else "rate_scale"
            moved = (low + shares * (high - low)).tolist() if seed % 2 else 0.2 + float(shares[0])
            scene[path] = moved
            with self.timed("pause"):
                while True:
                    reply = await visitor.ask(scene, grid=grid["key"])
                    if not reply.startswith(b'{"waiting"', 4):
                        break
            if reply.startswith(b'{"error"', 4):
                self.errors.append(unpack(reply)["error"])
            if now > due:
                due = now + BETWEEN_COMMITS
                with self.timed("commit"):
                    if not await visitor.post(scene, path, grid=grid["key"]):
                        await visitor.shown()
                if (visitor.edits + seed) % BETWEEN_RERUNS == 0:
                    await self.rerun(visitor)
                    assert visitor.payload["scene"][path] == moved
            await asyncio.sleep(now + random.uniform(0.5, 1.5) * BETWEEN_PAUSES - time.monotonic())

    async def measure(self, title, seconds, hog=None):
        self.times.clear()
        psutil.cpu_times_percent()
        beside, memory = asyncio.create_task(hog(self) if hog else asyncio.sleep(0)), []
        for _ in range(10):
            await asyncio.sleep(seconds / 10)
            memory.append(self.process.memory_info().rss / 1e6)
        if beside.done():
            beside.result()
        beside.cancel()
        errors = self.errors + [error for visitor in self.visitors for error in visitor.errors]
        pauses = np.percentile(self.times["pause"], [50, 95, 100])
        row = [
            title,
            f"{len(self.times['pause']) / seconds:.0f}",
            " | ".join(f"{value:.0f} ms" for value in pauses),
            *(f"{np.percentile(self.times[name], 95):.0f} ms" for name in ("commit", "rerun")),
            str(len(errors)),
            ", ".join(f"{value:,.0f}" for value in (memory[0], memory[4], memory[-1])),
            f"{getattr(psutil.cpu_times_percent(), 'steal', 0):.0f}%",
        ]
        print(f"| {' | '.join(row)} |", *errors[:3], flush=True)
        return len(errors)


async def largest_network(hall):
    for seed in itertools.count():
        link = f"data=digits&depth=3&width=128&batch=32&epochs=35&runs.0.rule=adam&seed={seed}"
        await working(await hall.enter(link + "&runs.1.rule=momentum&runs.2.rule=rmsprop", "train"))


async def largest_map(hall):
    for seed in itertools.count():
        link = f"surface=rastrigin&steps=5000&runs.0.rule=adam&particles=500&noise=1&seed={seed}"
        await working(await hall.enter(link, "maps"))


async def working(visitor):
    assert not visitor.payload["page"]["notice"], visitor.payload["page"]["notice"]
    assert not visitor.payload.get("refused"), visitor.payload["board"]["headline"]
    await visitor.close()


async def new_formulas(hall):
    visitor = await hall.enter("surface=formula")
    for count in itertools.count():
        waves = "+".join(f"sin({k}x+{count}.{time.time_ns() % 1000})cos({k}y)" for k in (1, 2, 3))
        await visitor.commit("formula", f"x^2+y^2+{waves}")
        await asyncio.sleep(0.5)


async def fill(server, minutes):
    hall = Hall(server)
    links = itertools.islice(itertools.cycle(map(write_link, SCENES)), VISITORS)
    visitors = await asyncio.gather(
        *(hall.enter(link, delay=i / 10) for i, link in enumerate(links))
    )
    middle, longest = np.percentile(hall.times["entry"], [50, 100])
    print(f"Ten a second came in, each within {longest:.0f} ms (median {middle:.0f}).\n")
    hands = [asyncio.create_task(hall.drag(one, i)) for i, one in enumerate(visitors[:HANDS])]
    # Each hand's first commit leaves the example, which redraws its whole page.
    await asyncio.sleep(2 * BETWEEN_COMMITS)
    print("| Beside the hall | Replies a second | Median | 95% | Slowest | Commits, 95% |", end="")
    print(" Reruns, 95% | Errors | MB at a tenth, half, the end | CPU stolen by the host |")
    print("|---" * 10 + "|")
    errors = await hall.measure(f"Nothing, for {minutes:g} minutes", 60 * minutes)
    for hog in (largest_network, largest_map, new_formulas):
        errors += await hall.measure(hog.__name__.replace("_", " ").capitalize(), HOG_SECONDS, hog)
        for visitor in hall.visitors[VISITORS:]:
            await visitor.close()
    return errors + sum(hand.done() for hand in hands)


def main():
    with launch(LANDSCAPE, env={"LANDSCAPE_WARM_UP": "1"}) as server:
        while "is ready" not in (log := server.log.read_text()) and server.process.poll() is None:
            time.sleep(1)
        print(log.splitlines()[-1])
        sys.exit(asyncio.run(fill(server, float(sys.argv[1]) if sys.argv[1:] else 10)))


if __name__ == "__main__":
    main()
