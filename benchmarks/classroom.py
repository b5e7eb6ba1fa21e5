"""What a class does all at once, on loopback: `python -m benchmarks.classroom [CASE ...]`.

Each case has its bounds, and the exit status is the number of those that were passed. The visitors
have no browsers, and run on the server's own cores.
"""

import asyncio
import contextlib
import sys
import time

import numpy as np

from benchmarks.hall import SCENES, Hall, launch_for_a_class
from benchmarks.tables import files
from landscape.scenes.links import write_link
from landscape.server.warmup import REST_SECONDS
from tests.support.session import Session
from tests.support.visits import as_request, file, request

CLASS = 30
NEW_SEED = 100 + int(time.time()) % 9000
"""An earlier run has left the results for its own seeds on disk."""
FIVE = "&".join(
    f"runs.{i}.rule={rule}"
    for i, rule in enumerate(("gd", "momentum", "adagrad", "rmsprop", "adam"))
)
FORMULAS = (
    "(x^2-{a})^2 + y^2 + 0.3x y",
    "sin({a}x)cos(2y) + 0.1(x^2+y^2)",
    "({a} - x y)^2",
    "ln(1 + x^2 + {a}y^2) - exp(-(x-1)^2-(y+1)^2)",
    "x^3 - {a}x y^2 + sqrt(1 + x^4 + y^4)",
    "tanh({a}x) y^2 + |x|/(2 + cos(y))",
)
WAVES = "".join(f"sin({k}x%2By)" for k in range(2, 26))


class Classroom(Hall):
    missed = 0

    def report(self, what, seconds, **bounds):
        """Bounds are in seconds, on the median, on p95 or on the worst."""
        found = dict(
            zip(("median", "p95", "worst"), np.percentile(seconds, [50, 95, 100]), strict=True)
        )
        over = [name for name, bound in bounds.items() if found[name] > bound]
        self.missed += len(over)
        times = " | ".join(f"{value:.2f}" for value in found.values())
        wanted = ", ".join(f"{name} {bound:g}" for name, bound in bounds.items())
        print(
            f"| {what} | {times} | {wanted}{' (missed)' * bool(over)} |",
            *self.errors[:2],
            flush=True,
        )

    async def seat(self, query, page="race", count=CLASS):
        visitors = [
            await self.enter_async_context(Session(self.address, compression=None))
            for _ in range(count)
        ]
        await asyncio.gather(*(visitor.open(query, page) for visitor in visitors))
        return visitors

    async def at_once(self, visitors, edit, first):
        """The seconds until `first` holds for each, and until its result is whole."""

        async def one(number, visitor):
            began, visitor.payload = time.perf_counter(), None
            await visitor.ask(**as_request(edit(number)))
            await visitor.until(lambda: first(visitor))
            early = time.perf_counter() - began
            await visitor.final_payload()
            self.check(visitor)
            return early, time.perf_counter() - began

        return np.transpose(await asyncio.gather(*map(one, range(len(visitors)), visitors)))

    @contextlib.asynccontextmanager
    async def dragging(self, visitors, between):
        """Each pauses every `between` seconds, on average, and so asks for verdicts."""
        self.pauses.clear()
        hands = [asyncio.create_task(self.drag(one, i, between)) for i, one in enumerate(visitors)]
        yield
        while not self.pauses:
            await asyncio.sleep(0.05)
        for hand in hands:
            if not hand.cancel():
                hand.result()

    @property
    def waits(self):
        return np.array(self.pauses) / 1000


def is_answered(visitor):
    """A browser races by itself from here on."""
    return visitor.state["acknowledged"] == visitor.edits


def has_read(visitor):
    failed = visitor.progress and visitor.progress["failure"]
    return failed or (visitor.payload and visitor.payload["controls"])


def has_a_picture(visitor):
    return visitor.payload and visitor.payload["board"]


async def formulas(room):
    visitors = await room.seat(f"surface=formula&{FIVE}")

    def typed(i):
        return request("formula", text=FORMULAS[i % len(FORMULAS)].format(a=f"{1 + i / 20:g}"))

    raced, judged = await room.at_once(visitors, typed, is_answered)
    room.report("Each types a formula: the race", raced, worst=1)
    room.report("Its critical points and verdicts", judged, median=5, worst=15)
    async with room.dragging(visitors, 1):
        await asyncio.sleep(15)
    room.report("Each drags on it: verdicts", room.waits, p95=0.5)


async def weight_decay(room):
    *visitors, bystander = await room.seat("surface=two-weights", count=CLASS + 1)
    async with room.dragging([bystander], 0.1):
        _, done = await room.at_once(
            visitors, lambda i: ("settings.weight_decay", 0.01 * (i + 1)), is_answered
        )
    room.report("Each lets go of weight decay", done, worst=1.5)
    room.report("A bystander meanwhile", room.waits, worst=0.25)


async def moons(room):
    visitors = await room.seat("data=moons", "train")
    first, done = await room.at_once(visitors, lambda i: ("seed", NEW_SEED + i), has_a_picture)
    room.report("Each trains moons: a first picture", first, worst=1)
    room.report("The whole result", done, median=4)


async def rates(room):
    visitors = await room.seat("", "rates")
    first, done = await room.at_once(visitors, lambda i: ("seed", NEW_SEED + i), has_a_picture)
    room.report("Each reseeds an experiment on /rates: a first picture", first, median=5)
    room.report("The whole result", done)


async def hundred(room):
    visitors = [one for scene in SCENES for one in await room.seat(write_link(scene), count=34)]
    async with room.dragging(visitors[:100], 2):
        await asyncio.sleep(15)
    room.report("100 drag and pause: verdicts", room.waits, p95=0.15)


async def hogs(room):
    [trainer], [typist] = (
        await room.seat("data=moons", "train", 1),
        await room.seat("surface=formula", count=1),
    )
    for i, hog in enumerate(await room.seat("surface=bowl", count=3)):
        link = f"surface=formula&formula={WAVES}%2B{i}&runs.0.rule=newton"
        await hog.ask("open", page="maps" if i else "race", link=link)
    await asyncio.sleep(3)
    _, trained = await room.at_once([trainer], lambda _: ("seed", NEW_SEED + CLASS), is_answered)
    room.report("A training, beside two huge maps and a huge race", trained, worst=2)
    _, typed = await room.at_once(
        [typist], lambda _: request("formula", text="x^4 - y^2"), is_answered
    )
    room.report("A formula, beside them", typed, worst=2)


async def tables(room):
    visitors, [bystander] = (
        await room.seat("data=table&epochs=5", "train", 5),
        await room.seat("", count=1),
    )
    raw = dict(files())["20,000 × 26 decimals"]
    uploads = [file(raw.replace(b"c0", f"own{i}".encode())) for i in range(5)]
    async with room.dragging([bystander], 0.1):
        read, _ = await room.at_once(
            visitors, lambda i: request("upload", file=uploads[i]), has_read
        )
    room.report("Five upload 5 MB: the table is read", read, worst=15)
    room.report("A bystander meanwhile", room.waits, p95=0.5)


CASES = {
    case.__name__: case for case in (formulas, weight_decay, moons, rates, hundred, tables, hogs)
}


def megabytes(server):
    return Hall(server).total(lambda process: process.memory_info().rss) / 1e6


async def run(server, case):
    async with Classroom(server) as room:
        await case(room)
        return room.missed + len(room.errors)


def main():
    names = sys.argv[1:] or [*CASES, "memory"]
    with launch_for_a_class() as server:
        while "for a class" not in (log := server.log.read_text()):
            assert server.process.poll() is None, log
            time.sleep(0.1)
        warm = megabytes(server)
        print(f"{log.splitlines()[-1]}, in {warm:,.0f} MB\n")
        print("| Seconds for | Median | 95% | Worst | Bound |\n" + "|---" * 5 + "|")
        missed = sum(asyncio.run(run(server, CASES[name])) for name in names if name in CASES)
        if "memory" in names:
            print(f"\nAfter the class: {megabytes(server):,.0f} MB", flush=True)
            began = time.monotonic()
            while (
                "is ready" not in server.log.read_text() or time.monotonic() < began + REST_SECONDS
            ):
                time.sleep(1)
            time.sleep(40)
            rest, minutes = megabytes(server), (time.monotonic() - began) / 60
            print(f"After {minutes:.0f} idle minutes: {rest:,.0f} MB, {rest / warm:.2f}x")
            missed += rest > 1.5 * warm
    sys.exit(missed)


if __name__ == "__main__":
    main()
