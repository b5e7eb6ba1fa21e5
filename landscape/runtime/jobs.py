"""Long work in the background. Equal requests share a job, and one that nobody awaits stops."""

import os
import sys
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from cachetools import TTLCache

from landscape.runtime import progress

PATIENCE = 3.0
"""Seconds without a look from anyone, after which a job counts as abandoned."""
LULL = 3.0
"""Seconds since anyone asked for anything, after which the server counts as idle."""
MOST_AHEAD = 3
BUSY = "The server is busy"

Work = Callable[[], Iterator[Any]]
Result = TypeVar("Result")


def give_way() -> None:
    """Lowers this thread's priority. Only on Linux has a thread one of its own."""
    if sys.platform == "linux":
        os.nice(10)


class Lane:
    """Threads for one sort of work, which therefore cannot hold up another sort."""

    def __init__(self, name: str, threads: int, room: int) -> None:
        self.pool, self.room = ThreadPoolExecutor(threads, name, give_way), room

    @property
    def full(self) -> bool:
        own = [job for ref in _jobs.valuerefs() if (job := ref()) and job.lane is self]
        return sum(job.wanted and not job.future.done() for job in own) >= self.room


SURFACES = Lane("surfaces", 1, room=40)
"""Up to a second or two each: a built-in surface's compilation, new settings, or a swarm."""
FORMULAS = Lane("formulas", 1, room=12)
"""The same for typed formulas, which take longer to compile."""
LONG = Lane("long", 2, room=16)
"""Networks, experiments and maps: up to a minute each."""
EXPORTS = Lane("exports", 1, room=4)

_jobs: WeakValueDictionary[Hashable, "Job"] = WeakValueDictionary()
_lock = Lock()
_last_asked = -LULL
_spare = ThreadPoolExecutor(1, "ahead", give_way)
_early: TTLCache[Hashable, Future[object]] = TTLCache(200, ttl=600)


class Job:
    """Runs a generator, each of whose values is a fuller result than the last."""

    def __init__(self, lane: Lane | None) -> None:
        """With no lane, it has been turned away."""
        self.lane, self.stopped = lane, lane is None
        self.latest: Any = None
        self.doing, self.share = "Waiting for other work" if lane else BUSY, 0.0
        self.watchers: WeakKeyDictionary[Watcher, None] = WeakKeyDictionary()
        self.last_look = time.monotonic()
        self.future: Future[None] = Future()

    @property
    def wanted(self) -> bool:
        return bool(self.watchers) and time.monotonic() < self.last_look + PATIENCE

    def run(self, work: Work) -> None:
        try:
            with progress.listening(self._note):
                self._note("Computing", 0)
                for result in work():
                    self.latest = result
            self.future.set_result(None)
        except progress.StoppedError:
            self.future.set_result(None)
        except BaseException as error:
            self.future.set_exception(error)

    def _note(self, doing: str, share: float) -> None:
        if doing:
            self.doing, self.share = doing, share
        with _lock:
            self.stopped |= not self.wanted
        if self.stopped:
            raise progress.StoppedError


class Watcher:
    """One visitor's interest, which is in one job at a time."""

    job: Job | None = None

    def watch(self, key: Hashable, work: Work, lane: Lane = LONG) -> Job:
        """The job for `key`, started if there is room. Call it again and again to keep it going."""
        _note_a_request()
        with _lock:
            self._leave()
            job = _jobs.get(key)
            if job is None or job.stopped:
                job = Job(None if lane.full else lane)
                if job.lane:
                    _jobs[key] = job
                    lane.pool.submit(job.run, work)
            self.job, job.watchers[self], job.last_look = job, None, time.monotonic()
        return job

    def leave(self) -> None:
        with _lock:
            self._leave()

    def _leave(self) -> None:
        if self.job is not None:
            self.job.watchers.pop(self, None)


def once(work: Callable[[], Any]) -> Work:
    """A function as work with one result."""
    return lambda: iter([work()])


def finished(job: Job, seconds: float) -> bool:
    """Waits that long at most. A fault in the work is raised here, and the next watch retries."""
    if not wait([job.future], seconds).done:
        return False
    if fault := job.future.exception():
        job.stopped = True
        raise fault
    return not job.stopped


def at_once(work: Callable[[], Result]) -> Result | None:
    """The result, unless the work turns out to be slow, as any is that reports progress."""
    _note_a_request()
    return progress.unless(lambda: True, work)


def _note_a_request() -> None:
    global _last_asked
    _last_asked = time.monotonic()


def idle() -> bool:
    return time.monotonic() > _last_asked + LULL


def ahead(key: Hashable, work: Callable[[], object]) -> None:
    """Does work that will probably be asked for, once and one piece at a time, for its caches."""
    with _lock:
        if key not in _early and sum(not future.done() for future in _early.values()) < MOST_AHEAD:
            _early[key] = _spare.submit(lambda: work() and None)
