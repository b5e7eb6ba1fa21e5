"""A worker process, as the server sees it."""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from concurrent.futures import BrokenExecutor
from typing import Any

import psutil
from cachetools import LRUCache
from loky import ProcessPoolExecutor

from landscape.server import worker_process
from landscape.server.worker_process import Report

LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
"""Windows has classes, and other systems a niceness."""
START_SECONDS = 120
"""A broken driver may never answer."""
ENVIRONMENT = {
    # Otherwise loky takes a worker's caches for a leak, and replaces the worker.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
    # glibc would keep a heap for each thread, and ask the system anew for each large array.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**24),
    "MALLOC_TRIM_THRESHOLD_": str(2**25),
}
_log = logging.getLogger(__name__)


class Worker:
    """Each is a pool of one, so that a job can go to the process that has its code compiled.

    loky starts a fresh interpreter on every system, and does not import the server's main module.
    """

    def __init__(self, low_priority: bool) -> None:
        self.low_priority, self.device = low_priority, ""
        self.seen: LRUCache[Hashable, bool] = LRUCache(256)
        """The topics and details of its latest work."""
        self._pool: Any = None
        self._process: psutil.Process | None = None
        self._started: asyncio.Task[None] | None = None

    @property
    def has_gpu(self) -> bool:
        return self.device not in ("", "CPU")

    @property
    def started(self) -> bool:
        return self._started is not None

    @property
    def ready(self) -> bool:
        return self._started is not None and self._started.done()

    @property
    def resident_bytes(self) -> int:
        with contextlib.suppress(psutil.Error):
            return self._process.memory_info().rss if self._process else 0
        return 0

    def start(self) -> asyncio.Task[None]:
        if self._started is None:
            self._started = asyncio.create_task(self._start())
        return self._started

    async def _start(self) -> None:
        """Tries JAX's own choice of device, and then the CPU. If both fail, each call says so."""
        own = asyncio.current_task()
        for place, environment in ("device", {}), ("CPU", {"JAX_PLATFORMS": "cpu"}):
            if self._started is not own:
                return
            self._pool = ProcessPoolExecutor(1, env=ENVIRONMENT | environment)
            try:
                await asyncio.wait_for(self._prepare(), START_SECONDS)
                return
            except Exception as error:
                # Otherwise it was stopped on purpose.
                if self._started is own:
                    after = "" if environment else ", so it goes on with the CPU"
                    _log.warning(
                        "A worker could not start JAX on its %s%s: %r", place, after, error
                    )
                    self._end_process()

    async def _prepare(self) -> None:
        pid, device = self._call(os.getpid), self._call(worker_process.prepare, os.getpid())
        try:
            self._process = psutil.Process(await pid)
            if self.low_priority:
                with contextlib.suppress(psutil.Error):
                    self._process.nice(LOW_PRIORITY)
        finally:
            self.device = await device

    def _call(self, function: Callable[..., Any], *arguments: Any) -> asyncio.Future[Any]:
        if self._pool is None:
            raise BrokenExecutor
        return asyncio.wrap_future(self._pool.submit(function, *arguments))

    async def run(
        self, function: Callable[..., Iterator[Any]], arguments: tuple[Any, ...]
    ) -> AsyncIterator[Report]:
        """Raises BrokenExecutor if the process dies."""
        if self.ready and not self.resident_bytes:
            # It died while it was idle, which is no fault of this work.
            self.kill()
        await asyncio.shield(self.start())
        yield (report := await self._call(worker_process.begin, function, arguments))
        while not report.done:
            yield (report := await self._call(worker_process.report))

    async def stop(self, seconds: float) -> None:
        """Work that reports no progress in that time, as a compilation does not, is killed."""
        try:
            if self.ready:
                await asyncio.wait_for(self._call(worker_process.stop), seconds)
        except (TimeoutError, BrokenExecutor):
            self.kill()

    def kill(self, wait: bool = False) -> None:
        """With `wait`, the pool frees its semaphores now, as it must before SIGTERM ends us."""
        self._end_process(wait)
        self._started = None
        self.seen.clear()

    def _end_process(self, wait: bool = False) -> None:
        if self._process:
            with contextlib.suppress(psutil.Error):
                self._process.kill()
        if self._pool:
            self._pool.shutdown(wait=wait, kill_workers=not self._process)
        self._pool, self._process = None, None
