"""Many visitors on one server. benchmarks/hall.py has the times; here is who waits for whom."""

import asyncio
import contextlib
import json
from threading import Event, Thread

import pytest

from landscape.runtime import jobs, progress
from landscape.runtime.jobs import Watcher
from landscape.server import previews, warmup
from landscape.views import payload
from landscape.views.files import preset
from landscape.views.surfaces.grid import grid_key
from tests.session import Session, unpack

RACE = preset("saddle-escape").scene
FORMULA = RACE.read(
    RACE.model_dump()
    | {"surface": "formula", "formula": "x^2+1.234y^4", "window": (-2, 2, -2, 2), "settings": {}}
)
NETWORK = preset("train/circles").scene


def ask(scene, watcher=None, **rest):
    message = json.dumps({"scene": scene.model_dump(mode="json"), **rest})
    return unpack(asyncio.run(previews.answer(message, watcher or Watcher())))


def whole(scene, **rest):
    watcher = Watcher()
    while "waiting" in (reply := ask(scene, watcher, **rest)):
        pass
    return reply


@contextlib.contextmanager
def occupied(lane, count):
    """That many visitors wait for work that does not end."""
    gate, visitors = Event(), [Watcher() for _ in range(count)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "PATIENCE", 600)
        for visitor in visitors:
            visitor.watch(visitor, jobs.once(lambda: gate.wait(120)), lane)
        try:
            yield visitors
        finally:
            gate.set()


def test_only_what_is_ready_is_done_at_once():
    def quick(scene):
        return jobs.at_once(lambda: payload.result(scene, known_grid=grid_key(scene)))

    for _ in range(3):
        payload.result(RACE)
    assert len(quick(RACE.edited("rate_scale", 0.5))["runs"]) == 5
    for path, value in [("settings.sample_y", 1.2345), ("particles", 10), ("steps", 5000)]:
        assert quick(RACE.edited(path, value)) is None
    assert quick(FORMULA.edited("formula", "x^2+4.321y^4")) is None


def test_stuck_networks_and_formulas_hold_up_no_race():
    with occupied(jobs.LONG, 2), occupied(jobs.FORMULAS, 1):
        assert ask(FORMULA) == {"waiting": True}
        assert ask(NETWORK, page="train")["pending"]
        assert len(whole(RACE.edited("settings.sample_y", 0.77))["runs"]) == 5
    assert len(whole(FORMULA)["runs"]) == 5


def test_a_full_lane_says_busy_until_somebody_leaves():
    with occupied(jobs.LONG, jobs.LONG.room) as visitors:
        assert ask(NETWORK.edited("seed", 7), page="train")["error"].startswith(
            "The server is busy"
        )
        assert Watcher().watch(visitors[0], None).lane, "joining a job takes no room"
        visitors[-1].leave()
        assert ask(NETWORK.edited("seed", 7), page="train")["pending"]


def test_work_that_is_abandoned_in_the_queue_never_begins():
    begun, visitor = [], Watcher()
    with occupied(jobs.FORMULAS, 1):
        for n in range(50):
            job = visitor.watch(
                ("formula", n), jobs.once(lambda n=n: begun.append(n)), jobs.FORMULAS
            )
    assert jobs.finished(job, 30)
    assert begun == [49]


def test_an_edit_waits_for_the_next_rerun_unless_the_page_shows_it(address):
    async def visit():
        visitor = await Session(address).open()
        scene, taken = dict((await visitor.shown())["scene"]), []
        for path, value in [
            ("rate_scale", 0.5),  # It leaves the example, whose note must go.
            ("rate_scale", 1),  # And comes back to it.
            ("steps", 77),
            ("rate_scale", 500),
            ("start", [1, 1]),
        ]:
            before = visitor.payload["page"]["serial"]
            taken.append(await visitor.post(scene | {path: value}, path))
            if taken[-1]:
                await asyncio.sleep(0.3)
                assert visitor.payload["page"]["serial"] == before
                await visitor.rerun()
            scene = (await visitor.shown())["scene"]
        assert (scene["start"], scene["steps"], scene["rate_scale"]) == ([1, 1], 77, 1)
        visitor.payload["page"]["desk"] = "from before a restart"
        taken.append(await visitor.post(scene | {"start": [0, 1]}, "start"))
        assert (await visitor.shown())["scene"]["start"] == [0, 1]
        await visitor.close()
        return taken

    assert asyncio.run(visit()) == [False, False, False, False, True, False]


def test_the_warm_up_gives_way_to_a_visitor_and_then_goes_on(monkeypatch):
    calls = []

    def content_of(name):
        calls.append(name)
        if len(calls) == 2:
            jobs.at_once(list)
        progress.slow()
        calls.append(name.upper())
        return {}

    monkeypatch.setattr(warmup.gc, "freeze", list)
    monkeypatch.setattr(warmup.compiled, "forget", list)
    monkeypatch.setattr(jobs, "LULL", 0.3)
    monkeypatch.setattr(warmup, "content_of", content_of)
    calls.append("")
    thread = Thread(target=warmup.warm, args=(iter("ab"), Event()))
    thread.start()
    thread.join(30)
    assert "".join(calls) == "aaAbB"


def test_each_of_many_sessions_keeps_its_own_scene_and_is_sent_its_surface_once(address):
    async def visit(number):
        visitor = await Session(address, "surface=bowl").open()
        first = await visitor.shown()
        for step in (1, 2):
            asked = first["scene"] | {"rate_scale": step / number}
            assert "error" not in unpack(await visitor.ask(asked))
            await visitor.commit("rate_scale", step / number)
            lean = await visitor.shown()
        assert lean["scene"]["rate_scale"] == 2 / number
        assert lean["grid"] is first["grid"]
        await visitor.commit("settings.rotation", number)
        assert (await visitor.shown())["grid"]["shape"] != first["grid"]["shape"]
        await visitor.close()
        return visitor.errors

    async def hall():
        return await asyncio.gather(*map(visit, range(1, 13)))

    assert asyncio.run(hall()) == [[]] * 12
