"""Long work in the background. Equal requests share a job, and one that nobody awaits stops."""

import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from cachetools import TTLCache

from landscape import progress

PATIENCE = 3.0
"""Seconds without a look from anyone, after which a job counts as abandoned."""

MOST_AHEAD = 3

Work = Callable[[], Iterator[Any]]

_workers = ThreadPoolExecutor(2, thread_name_prefix="job")
_jobs: WeakValueDictionary[Hashable, "Job"] = WeakValueDictionary()
_lock = Lock()
_spare = ThreadPoolExecutor(1, thread_name_prefix="ahead")
_early: TTLCache[Hashable, Future[object]] = TTLCache(200, ttl=600)


class _AbandonedError(Exception):
    pass


class Job:
    """Runs a generator, each of whose values is a fuller result than the last."""

    def __init__(self) -> None:
        self.latest: Any = None
        self.doing, self.share = "Waiting for other work", 0.0
        self.stopped = False
        self.watchers: WeakKeyDictionary[Watcher, float] = WeakKeyDictionary()
        self.future: Future[None] = Future()

    def run(self, work: Work) -> None:
        try:
            with progress.listening(self._note):
                self._note("Compiling", 0)
                for result in work():
                    self.latest = result
            self.future.set_result(None)
        except _AbandonedError:
            self.future.set_result(None)
        except BaseException as error:
            self.future.set_exception(error)

    def _note(self, doing: str, share: float) -> None:
        self.doing, self.share = doing, share
        with _lock:
            self.stopped |= time.monotonic() > max(self.watchers.values(), default=0) + PATIENCE
        if self.stopped:
            raise _AbandonedError


class Watcher:
    """One visitor's interest, which is in one job at a time."""

    job: Job | None = None

    def watch(self, key: Hashable, work: Work) -> Job:
        """The job for `key`, started if need be. Call it again and again to keep the job going."""
        with _lock:
            job = _jobs.get(key)
            if job is None or job.stopped:
                job = _jobs[key] = Job()
                _workers.submit(job.run, work)
            if self.job is not None:
                self.job.watchers.pop(self, None)
            self.job, job.watchers[self] = job, time.monotonic()
        return job

    def leave(self) -> None:
        with _lock:
            if self.job is not None:
                self.job.watchers.pop(self, None)


def ahead(key: Hashable, work: Callable[[], object]) -> None:
    """Does work that will probably be asked for, once and one piece at a time, for its caches."""
    with _lock:
        if key not in _early and sum(not future.done() for future in _early.values()) < MOST_AHEAD:
            _early[key] = _spare.submit(lambda: work() and None)


def finished(job: Job, seconds: float) -> bool:
    """Waits that long at most. A fault in the work is raised here."""
    wait([job.future], seconds)
    return job.future.done() and not job.stopped and job.future.result() is None
