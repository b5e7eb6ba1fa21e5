"""A lecture hall on loopback: `python -m benchmarks.hall [MINUTES]`, ten by default.

100 visitors hold the race page open. 30 drag without rest, which the server never hears of. Each
pauses twice a second, which asks for verdicts. Then the same hall shares the server with a hog.
"""

import asyncio
import contextlib
import itertools
import sys
import time

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from websockets.asyncio.client import connect

from landscape.scenes.links import write_link
from landscape.scenes.presets import SURFACE_PRESETS
from tests.support.harness import AS_FOR_USERS, LANDSCAPE, launch
from tests.support.session import Session

VISITORS, HANDS = 100, 30
BETWEEN_PAUSES, HOG_SECONDS = 0.5, 40
SCENES = [
    SURFACE_PRESETS[SURFACE_PRESETS.on(name)[0]].scene
    for name in ("two-weights", "himmelblau", "bowl")
]


class Hall(contextlib.AsyncExitStack):
    def __init__(self, server):
        super().__init__()
        self.address, self.process = server.address, psutil.Process(server.process.pid)
        self.pauses, self.errors = [], []

    def total(self, measure):
        """Over the server and all its workers."""
        total = 0
        for process in (self.process, *self.process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += measure(process)
        return total

    async def enter(self, link, delay):
        """With a Streamlit session beside the socket, as a browser has."""
        await asyncio.sleep(delay)
        began, run = time.perf_counter(), BackMsg()
        run.rerun_script.query_string = link
        stream = connect(f"ws{self.address[4:]}/_stcore/stream", proxy=None, max_queue=None)
        await (await self.enter_async_context(stream)).send(run.SerializeToString())
        visitor = await self.enter_async_context(Session(self.address, compression=None))
        await visitor.open(link)
        return visitor, time.perf_counter() - began

    async def drag(self, visitor, seed, between=BETWEEN_PAUSES):
        """The start goes round in a loop, or the rates up and down. No two requests are alike."""
        random = np.random.default_rng(seed)
        low, high = np.transpose([visitor.grid["x"], visitor.grid["y"]])
        phase = random.uniform(0, 100)
        await asyncio.sleep(random.uniform(0, between))
        while True:
            now = time.perf_counter()
            shares = 0.5 + 0.4 * np.sin(np.array([1, 1.3]) * (now + phase))
            start = "start", (low + shares * (high - low)).tolist()
            await visitor.edit(*(start if seed % 2 else ("rate_scale", 0.2 + shares[0])), True)
            self.pauses.append(1000 * (took := time.perf_counter() - now))
            self.check(visitor)
            await asyncio.sleep(random.uniform(0.5, 1.5) * between - took)

    def check(self, visitor):
        said = visitor.state["notice"], visitor.progress["failure"], visitor.payload["refusal"]
        self.errors += filter(None, said)

    async def measure(self, title, seconds, hog=None):
        self.pauses.clear()
        beside, peak = asyncio.create_task(hog(self) if hog else asyncio.sleep(0)), 0
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            await asyncio.sleep(0.2)
            peak = max(peak, self.total(lambda process: process.memory_info().rss))
        if beside.done():
            beside.result()
        beside.cancel()
        times = " | ".join(f"{value:.0f} ms" for value in np.percentile(self.pauses, [50, 95, 100]))
        rate = len(self.pauses) / seconds
        print(
            f"| {title} | {rate:.0f} | {times} | {peak / 1e6:,.0f} |", *self.errors[:3], flush=True
        )


async def again_and_again(hall, page, link):
    async with Session(hall.address) as visitor:
        for seed in itertools.count():
            await visitor.open(f"{link}&seed={seed}", page)
            hall.check(visitor)


async def largest_network(hall):
    runs = "runs.0.rule=adam&runs.1.rule=momentum&runs.2.rule=rmsprop"
    await again_and_again(hall, "train", f"data=digits&depth=3&width=128&batch=32&epochs=35&{runs}")


async def largest_map(hall):
    link = "surface=rastrigin&steps=5000&runs.0.rule=adam&particles=500&noise=1"
    await again_and_again(hall, "maps", link)


async def new_formulas(hall):
    async with Session(hall.address) as visitor:
        await visitor.open("surface=formula")
        for count in itertools.count():
            waves = (f"sin({k}x+{count}.{time.time_ns() % 1000})cos({k}y)" for k in (1, 2, 3))
            await visitor.ask("formula", text="+".join(["x^2+y^2", *waves]))
            await asyncio.sleep(0.5)


async def cancelling(hall):
    """How much of a core the server still uses, a second after a compiling map was left."""
    waves = "".join(f"sin({k}x%2By%2B0.{time.time_ns() % 1000})" for k in range(2, 20))
    link = f"surface=formula&formula={waves}&runs.0.rule=newton"
    async with Session(hall.address) as visitor:
        await visitor.ask("open", page="maps", link=link)
        await visitor.until(lambda: visitor.progress)
        await asyncio.sleep(2)
        shares = [await core_share(hall)]
    await asyncio.sleep(1)
    shares.append(await core_share(hall))
    print(
        "A compiling job used {:.0%} of a core, and {:.0%} a second after it was left.".format(
            *shares
        )
    )


async def core_share(hall):
    def seconds():
        return hall.total(lambda process: sum(process.cpu_times()[:2]))

    before = seconds()
    await asyncio.sleep(0.5)
    return (seconds() - before) / 0.5


async def fill(server, minutes):
    async with Hall(server) as hall:
        await cancelling(hall)
        links = itertools.islice(itertools.cycle(map(write_link, SCENES)), VISITORS)
        entered = await asyncio.gather(*(hall.enter(link, i / 10) for i, link in enumerate(links)))
        middle, longest = np.percentile([seconds for _, seconds in entered], [50, 100])
        print(f"Ten a second came in, each within {longest:.2f} s (median {middle:.2f}).\n")
        hands = [
            asyncio.create_task(hall.drag(one, i)) for i, (one, _) in enumerate(entered[:HANDS])
        ]
        print("| Beside the hall | Verdicts a second | Median | 95% | Slowest | Peak MB |")
        print("|---" * 6 + "|")
        await hall.measure(f"Nothing, for {minutes:g} minutes", 60 * minutes)
        for hog in (largest_network, largest_map, new_formulas):
            await hall.measure(hog.__name__.replace("_", " ").capitalize(), HOG_SECONDS, hog)
        return len(hall.errors) + sum(not hand.cancel() for hand in hands)


@contextlib.contextmanager
def launch_for_a_class():
    """With a base path, a server on loopback expects a proxy, and so prepares every worker."""
    with launch([*LANDSCAPE, "--base-path=class"], env=AS_FOR_USERS) as server:
        yield server._replace(address=f"{server.address}/class")


def main():
    with launch_for_a_class() as server:
        while "is ready" not in (log := server.log.read_text()) and server.process.poll() is None:
            time.sleep(1)
        print(log.splitlines()[-1])
        errors = asyncio.run(fill(server, float(sys.argv[1]) if sys.argv[1:] else 10))
    sys.exit(errors)


if __name__ == "__main__":
    main()
