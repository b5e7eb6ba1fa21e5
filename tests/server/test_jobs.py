"""Jobs in real worker processes."""

import asyncio
import json

import psutil
import pytest

from landscape.server import host_memory, warmup, workers
from landscape.server import jobs as module
from landscape.server.connection import ACTIVE, Connection
from landscape.server.jobs import FAULT, LOST, Jobs, Work
from landscape.server.work import rendering
from landscape.views.page_scene import PageScene
from tests.support import job_functions as work
from tests.support.examples import edited

pytestmark = pytest.mark.anyio
SECONDS = {"quick": 0, "medium": 1, "long": 9}


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def jobs():
    running = Jobs()
    yield running
    running.close()


def listener():
    pass


def join(jobs, function, *arguments, cost="long", **more):
    return jobs.join(
        Work((function, arguments), SECONDS.get(cost, cost), function, arguments, **more), listener
    )


async def until(condition):
    async with asyncio.timeout(90):
        while not condition():
            await asyncio.sleep(0.01)


async def result(job):
    await until(lambda: job.done)
    return job.failure or job.latest


async def test_a_job_that_is_left_stops_at_its_next_report_and_keeps_its_worker(jobs, tmp_path):
    old = join(jobs, work.gated, tmp_path / "gate", topic="a")
    await until(lambda: old.latest)
    jobs.leave(old, listener)
    assert await result(join(jobs, work.quick, "other", topic="a")) == ("other", old.latest[1])
    assert (old.latest[0], old.done) == ("part", False)
    assert old.latest[1] != psutil.Process().pid
    (tmp_path / "gate").touch()
    assert (await result(join(jobs, work.gated, tmp_path / "gate")))[0] == "whole"


async def test_equal_requests_share_a_job_that_lives_while_anyone_watches(jobs, tmp_path):
    job = join(jobs, work.gated, tmp_path / "gate")
    assert join(jobs, work.gated, tmp_path / "gate") is job
    jobs.leave(job, listener)
    await until(lambda: (job.doing, job.share) == ("Working", 0.5))
    (tmp_path / "gate").touch()
    assert (await result(job))[0] == "whole"


async def test_a_kept_result_is_there_at_once(jobs):
    first = await result(join(jobs, work.quick, "kept", kept=True))
    again = join(jobs, work.quick, "kept", kept=True)
    assert (again.done, again.latest) == (True, first)


async def test_a_fault_is_logged_and_not_shown_and_the_work_is_tried_again(jobs, tmp_path, caplog):
    assert await result(join(jobs, work.failing, tmp_path / "once", kept=True)) == FAULT
    assert "KeyError: 'secret'" in caplog.text
    assert await result(join(jobs, work.failing, tmp_path / "once", kept=True)) == "mended"
    assert await result(join(jobs, work.refusing)) == "That is too much."


async def test_stuck_long_jobs_hold_up_no_other_kind_and_one_that_waits_says_so(jobs, tmp_path):
    stuck = [join(jobs, work.gated, tmp_path / name) for name in "ab"]
    await until(lambda: all(job.latest for job in stuck))
    abandoned = join(jobs, work.touching, tmp_path / "never")
    waiting = join(jobs, work.quick, "third")
    for cost in ("quick", "medium"):
        assert (await result(join(jobs, work.quick, cost, cost=cost)))[0] == cost
    assert (waiting.done, waiting.doing) == (False, "Waiting for other work")
    for job in (abandoned, *stuck):
        jobs.leave(job, listener)
    assert (await result(waiting))[0] == "third"
    assert not (tmp_path / "never").exists()


async def test_the_shortest_job_that_waits_goes_first(jobs, tmp_path):
    blocking = [join(jobs, work.gated, tmp_path / name) for name in "ab"]
    await until(lambda: all(job.latest for job in blocking))
    longer, shorter = (join(jobs, work.gated, tmp_path / str(n), cost=n) for n in (50, 4))
    (tmp_path / "a").touch()
    await until(lambda: shorter.latest)
    assert longer.doing == "Waiting for other work"
    for job in (longer, shorter, blocking[1]):
        jobs.leave(job, listener)


async def test_long_jobs_each_show_a_first_picture_before_any_goes_on(jobs, tmp_path):
    crowd = [join(jobs, work.gated, tmp_path / "gate", index / 100) for index in range(1, 6)]
    await until(lambda: all(job.latest for job in crowd))
    assert not any(job.done for job in crowd)
    (tmp_path / "gate").touch()
    assert [(await result(job))[0] for job in crowd] == ["whole"] * 5


async def test_workers_that_died_idle_cost_no_attempt(jobs, tmp_path):
    await asyncio.gather(*(worker.start() for worker in jobs.shared))
    processes = [worker._process for worker in jobs.shared]
    for process in processes:
        process.kill()
    await until(lambda: not any(worker.resident_bytes for worker in jobs.shared))
    assert await result(join(jobs, work.dying, tmp_path / "tries", 1)) == "survived"


async def test_a_lone_visitor_gets_one_worker_until_they_go_on_to_another_scene():
    async def send(_):
        pass

    own = Jobs()
    connection = Connection(own, send)
    serving = asyncio.create_task(connection.serve())
    try:
        await warmup.prepare(own)
        for number, link in enumerate(["surface=bowl", "surface=bowl&seed=2"], 1):
            assert not own.wants_every_worker
            assert [worker.started for worker in own.workers] == [True, False, False, False]
            asked = {"number": number, "kind": "open", "page": "race", "link": link}
            await connection.receive(json.dumps([asked]))
            await until(lambda number=number: connection.visit.acknowledged == number)
            await until(lambda: "shown" in connection.held and connection.held["shown"].done)
        await until(lambda: own.wants_every_worker)
        # A player that only draws holds the warm-up off too.
        own.last_request = 0
        await connection.receive(ACTIVE)
        assert not warmup._is_idle(own, 60)
    finally:
        serving.cancel()
        own.close()


def test_a_jobs_cost_counts_its_formula_its_rule_and_its_net():
    def cost(page, name, **edits):
        return rendering(PageScene(page, edited(name, **edits).scene))

    waves = "".join(f"sin({k}x+y)" for k in range(2, 26))
    assert cost("race", "saddle-escape").cost == "quick"
    assert cost("race", "your-formula").cost == cost("train", "moons").cost == "medium"
    assert cost("race", "your-formula", formula=waves).cost == "long"
    assert cost("train", "moons", width=128, epochs=5000).cost == "long"
    gd, newton = (
        cost("maps", "your-formula", formula=waves, runs=[{"rule": rule}]).seconds
        for rule in ("gd", "newton")
    )
    assert newton > 2 * gd


async def test_a_worker_that_has_grown_is_dropped_unless_it_is_busy(jobs, tmp_path, monkeypatch):
    busy = join(jobs, work.gated, tmp_path / "gate")
    await until(lambda: busy.latest)
    _, idle = await result(join(jobs, work.quick, "idle", cost="quick"))
    monkeypatch.setattr(module, "IDLE_BYTES", 10**7)
    jobs.drop_large_workers()
    await until(lambda: not psutil.pid_exists(idle))
    (tmp_path / "gate").touch()
    assert await result(busy) == ("whole", busy.latest[1])


async def test_the_warm_up_gives_way_to_a_visitor_and_then_goes_on(jobs, tmp_path, monkeypatch):
    monkeypatch.setattr(warmup, "IDLE_SECONDS", 0)
    first = Work("first", 9, work.gated, (tmp_path / "gate",))
    second = Work("second", 9, work.touching, (tmp_path / "second",))
    warming = asyncio.create_task(warmup.compute(jobs, [first, second]))
    await until(lambda: not jobs.is_free("long"))
    monkeypatch.setattr(warmup, "IDLE_SECONDS", 1e9)
    await until(lambda: jobs.is_free("long"))
    (tmp_path / "gate").touch()
    await asyncio.sleep(0.5)
    assert not (tmp_path / "second").exists()
    monkeypatch.setattr(warmup, "IDLE_SECONDS", 0)
    await warming
    assert (tmp_path / "second").exists()


async def test_a_job_that_reports_nothing_is_killed_unless_it_is_left_patiently(jobs, tmp_path):
    for patient in (True, False):
        gate = tmp_path / str(patient)
        job = join(jobs, work.gated, gate, None, topic="b")
        await until(lambda job=job: job.latest)
        jobs.leave(job, listener, patient)
        if patient:
            await asyncio.sleep(2 * module.STOP_SECONDS)
            gate.touch()
        _, process = await result(join(jobs, work.quick, patient, topic="b"))
        assert (process == job.latest[1]) == patient
    await until(lambda: not psutil.pid_exists(job.latest[1]))


@pytest.mark.parametrize(("deaths", "outcome"), [(1, "survived"), (9, LOST)])
async def test_a_job_whose_worker_dies_is_tried_once_more(jobs, tmp_path, deaths, outcome):
    bystander = join(jobs, work.gated, tmp_path / "gate")
    await until(lambda: bystander.latest)
    process = bystander.latest[1]
    assert await result(join(jobs, work.dying, tmp_path / "tries", deaths)) == outcome
    assert (tmp_path / "tries").read_text() == ".."
    (tmp_path / "gate").touch()
    assert await result(bystander) == ("whole", process)


async def test_a_job_that_passes_the_memory_bound_is_tried_twice(jobs, tmp_path, monkeypatch):
    for worker in jobs.shared:
        worker.kill()
    _, process = await result(join(jobs, work.quick, "before", cost="quick"))
    room = jobs.most_bytes - jobs.spare_bytes() + 2 * module.FRESH_BYTES
    monkeypatch.setattr(jobs, "most_bytes", room)
    watching = asyncio.create_task(jobs.bound_memory())
    assert await result(join(jobs, work.hungry, tmp_path / "tries", 3 * module.FRESH_BYTES)) == LOST
    watching.cancel()
    assert (tmp_path / "tries").read_text() == ".."
    assert await result(join(jobs, work.quick, "after", cost="quick")) == ("after", process)


async def test_a_worker_whose_device_fails_goes_on_with_the_cpu(monkeypatch, caplog):
    monkeypatch.setenv("JAX_PLATFORMS", "broken")
    own = Jobs()
    try:
        assert await result(join(own, work.on_the_device)) == "cpu"
    finally:
        own.close()
    assert (
        "goes on with the CPU: RuntimeError(\"Unable to initialize backend 'broken'" in caplog.text
    )


async def test_a_job_ends_when_no_worker_can_start(monkeypatch, caplog):
    monkeypatch.setattr(workers, "START_SECONDS", 0)
    own = Jobs()
    try:
        assert await result(join(own, work.quick, 1)) == LOST
    finally:
        own.close()
    assert "could not start JAX on its CPU: TimeoutError" in caplog.text


@pytest.mark.parametrize(
    ("limit", "workers", "most"), [("max", 4, 3e9), (2.7e9, 3, 2.43e9), (1e9, 1, 0.9e9)]
)
async def test_the_workers_fit_the_containers_memory(limit, workers, most, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text(f"{limit if limit == 'max' else int(limit)}\n")
    monkeypatch.setattr(host_memory, "_CONTAINER_LIMITS", [tmp_path / "limit", tmp_path / "none"])
    own = Jobs()
    try:
        assert (len(own.workers), own.most_bytes) == (workers, most)
        both = [join(own, work.quick, cost, cost=cost) for cost in ("long", "quick")]
        assert [(await result(job))[0] for job in both] == ["long", "quick"]
    finally:
        own.close()
