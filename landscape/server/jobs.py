"""Runs work in worker processes. Equal requests share a job, and one that nobody awaits stops."""

import asyncio
import logging
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import psutil

from landscape.runtime import disk, memory
from landscape.server import host_memory
from landscape.server.workers import Worker
from landscape.text.errors import InputError
from landscape.text.messages import sentence, tr

Cost = Literal["quick", "medium", "long"]
"""Milliseconds once its code is compiled; a second or two; or up to a minute."""
Listener = Callable[[], object]

QUICK_SECONDS, MEDIUM_SECONDS = 0.1, 2.5
RUSH = 3
"""With more jobs than this waiting, a quick one may go to a shared worker."""
PATIENCE = 20
"""Shorter work goes ahead of a job until that has waited this many times its own length."""
EARLY_SHARE = 0.25
"""A long job whose first picture takes less of it than this lets those that wait draw theirs."""
STOP_SECONDS, PATIENT_SECONDS, LONGEST_SECONDS = 0.7, 6.0, 300.0
FRESH_BYTES, GPU_BYTES = 350_000_000, 1_500_000_000
"""Resident in a new worker; and allowed on top for each on a GPU."""
IDLE_BYTES = 560_000_000
"""What a worker may keep once nobody has asked for anything for a while."""
WAITING = tr("Waiting for other work")
FAULT = tr("Something went wrong on the server, and its log has the details.")
LOST = tr("The computation stopped twice, perhaps for lack of memory. Try a smaller one.")


class Stored(NamedTuple):
    """Where on disk a result may be, and what turns that entry into the work's last value."""

    key: str
    as_value: Callable[[Any], Any]

    def read(self, device: str) -> Any:
        found = disk.read(self.key, device)
        return found and self.as_value(found)


@dataclass(frozen=True)
class Work:
    """A generator function, each of whose values is a fuller result than the last."""

    key: Hashable
    seconds: float = field(compare=False)
    """A guess at how long it takes."""
    function: Callable[..., Iterator[Any]] = field(compare=False)
    arguments: tuple[Any, ...] = field(compare=False)
    topic: str = ""
    """Work on one topic shares compiled code, so it goes to a worker that has that."""
    detail: Hashable = None
    """Work with one detail shares results too, such as a surface's critical points."""
    kept: bool = False
    """Whether the last value is stored for other visitors."""
    parts: int = 1
    """It may take this many times as long as other work."""
    stored: Stored | None = field(default=None, compare=False)

    @property
    def cost(self) -> Cost:
        if self.seconds <= QUICK_SECONDS:
            return "quick"
        return "medium" if self.seconds <= MEDIUM_SECONDS else "long"


@dataclass(eq=False)
class Job:
    work: Work
    latest: Any = None
    done: bool = False
    failure: str = ""
    """Why it ended early, in a sentence."""
    doing: str = WAITING
    share: float = 0
    began: float = field(default_factory=time.monotonic)
    listeners: list[Listener] = field(default_factory=list)
    seconds_to_stop: float = STOP_SECONDS

    def announce(self) -> None:
        for listener in self.listeners:
            listener()


class Jobs:
    """Used from the event loop alone."""

    def __init__(self) -> None:
        self.quick = Worker(low_priority=False)
        self.most_bytes = host_memory.allowed_bytes()
        """Resident in all processes together."""
        count = host_memory.shared_workers(self.most_bytes)
        self.shared = [Worker(low_priority=True) for _ in range(count)] or [self.quick]
        """For medium and long jobs. On a very small host, one worker does everything."""
        self.at_once = max(count - 1, 1)
        """Of each cost, so that neither medium nor long jobs take every shared worker."""
        self.last_request = time.monotonic()
        self.device = ""
        self.wants_every_worker = False
        """True if a class may come, or once a visitor has gone on from their first scene."""
        self.warming = False
        """Whether the examples are being computed, which gives way to visitors who are active."""
        self._running: dict[Work, tuple[Job, asyncio.Task[None]]] = {}
        self._busy: dict[Worker, Job] = {}
        self._waiting: dict[Job, asyncio.Future[Worker]] = {}

    @property
    def workers(self) -> list[Worker]:
        return list(dict.fromkeys([self.quick, *self.shared]))

    def is_free(self, cost: Cost) -> bool:
        return all(work.cost != cost for work in self._running)

    def join(self, work: Work, listener: Listener) -> Job:
        """The job for this work, started if need be. `listener` is called whenever it has news."""
        if work.kept and (latest := memory.recall(work)) is not None:
            return Job(work, latest, done=True, listeners=[listener])
        if work not in self._running:
            job = Job(work)
            self._running[work] = job, asyncio.create_task(self._run(job))
        job, _ = self._running[work]
        job.listeners.append(listener)
        return job

    def leave(self, job: Job, listener: Listener, patient: bool = False) -> None:
        """`patient` lets a compilation finish, where the next job will need its code."""
        job.listeners.remove(listener)
        if not job.listeners and not job.done:
            if patient or job.work.cost == "quick":
                job.seconds_to_stop = PATIENT_SECONDS
            self._running.pop(job.work)[1].cancel()

    async def is_on_disk(self, work: Work) -> bool:
        """Results are kept by device, and only a worker knows which that is."""
        if not (work.stored and disk.is_on()):
            return False
        if not self.device:
            await asyncio.shield(self.quick.start())
            self.device = self.quick.device
        return disk.has(work.stored.key, self.device)

    async def _run(self, job: Job) -> None:
        limit = LONGEST_SECONDS * job.work.parts
        if (stored := job.work.stored) and await self.is_on_disk(job.work):
            job.latest = await asyncio.to_thread(stored.read, self.device)
        deaths, ending = 0, "finished" if job.latest else ""
        while ending != "finished" and deaths < 2:
            ending = await self._attempt(job, limit)
            deaths += ending == "died"
        if ending != "finished":
            job.failure = LOST
        job.done = True
        del self._running[job.work]
        if job.work.kept and not job.failure:
            memory.keep(job.work, job.latest)
        job.announce()

    async def _attempt(self, job: Job, limit: float) -> Literal["finished", "died", "gave way"]:
        turn = self._waiting[job] = asyncio.get_running_loop().create_future()
        self._hand_out_workers()
        finished = False
        try:
            worker = await asyncio.shield(turn)
            job.doing = tr("Computing")
            async with asyncio.timeout(limit):
                async for report in worker.run(job.work.function, job.work.arguments):
                    first = job.latest is None and report.latest is not None
                    job.doing, job.share, finished = report.doing, report.share, report.done
                    job.latest = job.latest if report.latest is None else report.latest
                    job.failure = _failure(report.refusal, report.fault) if finished else ""
                    if not finished:
                        job.announce()
                        if first and self._should_give_way(job):
                            job.began, job.seconds_to_stop = time.monotonic(), PATIENT_SECONDS
                            job.doing, job.share = WAITING, 0
                            return "gave way"
        except BrokenExecutor:
            worker.kill()
        except TimeoutError:
            job.failure = tr("That took over {limit:.0f} s, so it was stopped.", limit=limit)
            return "finished"
        finally:
            self._waiting.pop(job, None)
            if turn.done():
                if not finished:
                    await turn.result().stop(job.seconds_to_stop)
                del self._busy[turn.result()]
                self._hand_out_workers()
        return "finished" if finished else "died"

    def _should_give_way(self, job: Job) -> bool:
        """Its work so far is done again later, which is cheaper than a class with blank pages."""
        blank = any(one.latest is None and one.work.cost == "long" for one in self._waiting)
        return blank and job.work.cost == "long" and job.share < EARLY_SHARE

    def _hand_out_workers(self) -> None:
        for job in sorted(self._waiting, key=self._due):
            if worker := self._worker_for(job):
                self._busy[worker] = job
                worker.seen[job.work.topic] = worker.seen[job.work.detail] = True
                self._waiting.pop(job).set_result(worker)

    def _due(self, job: Job) -> float:
        known = any(job.work.detail in worker.seen for worker in self.workers)
        return job.began + PATIENCE * (job.work.seconds + QUICK_SECONDS * (not known))

    def _worker_for(self, job: Job) -> Worker | None:
        work = job.work
        if sum(one.work.cost == work.cost for one in self._busy.values()) >= self.at_once:
            return None
        workers = self.shared
        if work.cost == "quick" and self.quick not in self._busy:
            return self.quick
        if work.cost == "quick":
            # In a rush, a second worker helps if it has the code and nothing else to do.
            rush = len(self._waiting) > RUSH and len(self._busy) == 1
            workers = [one for one in workers if rush and work.topic in one.seen]
        # One that is dropping a job on the same thing is worth waiting for.
        for worker, other in self._busy.items():
            same = (other.work.topic, other.work.detail) == (work.topic, work.detail)
            if worker in workers and same and not other.listeners:
                return None

        def suits(one: Worker) -> tuple[bool, ...]:
            # Long work takes the last worker, which leaves the others' code to the short jobs.
            kept_for_it = (one is self.shared[-1]) == (work.cost == "long")
            knows = work.topic in one.seen
            return knows and work.detail in one.seen, kept_for_it, knows, one.ready, one.started

        return max((one for one in workers if one not in self._busy), key=suits, default=None)

    def drop_large_workers(self, most: int = 0) -> None:
        """Stops idle workers that have grown, which frees all they hold."""
        grown = [
            one
            for one in self.workers
            if one not in self._busy
            and one.resident_bytes - GPU_BYTES * one.has_gpu > (most or IDLE_BYTES)
        ]
        for worker in grown:
            worker.kill()

    def spare_bytes(self) -> int:
        used = sum(one.resident_bytes - GPU_BYTES * one.has_gpu for one in self.workers)
        return self.most_bytes - used - psutil.Process().memory_info().rss

    async def bound_memory(self) -> None:
        """Past the bound, idle workers go first, and then the largest, whose job is tried again."""
        while True:
            await asyncio.sleep(0.1)
            if self.spare_bytes() < 0:
                idle = [one for one in self.shared if one.ready and one not in self._busy]
                max(idle or self.workers, key=lambda one: one.resident_bytes).kill()

    def close(self) -> None:
        for _, task in self._running.values():
            task.cancel()
        self.kill_workers()

    def kill_workers(self) -> None:
        for worker in self.workers:
            worker.kill(wait=True)


def _failure(refusal: InputError | None, fault: str) -> str:
    if fault:
        logging.getLogger(__name__).error("A job failed\n%s", fault)
        return FAULT
    return sentence(refusal.message) if refusal else ""
