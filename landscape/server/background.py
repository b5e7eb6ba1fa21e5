"""The event loop and the jobs that a Streamlit script's stages share."""

import asyncio
import atexit
from threading import Lock, Thread
from typing import NamedTuple

from landscape.server.jobs import Jobs


class Engine(NamedTuple):
    loop: asyncio.AbstractEventLoop
    jobs: Jobs


_engines: list[Engine] = []
_lock = Lock()


def share(jobs: Jobs) -> None:
    """Lets the stages of a teacher's pages use the app's own workers."""
    _engines[:] = [Engine(asyncio.get_running_loop(), jobs)]


def engine() -> Engine:
    """Returns the app's. In someone else's app, the first call starts one in a thread."""
    with _lock:
        if not _engines:
            loop, jobs = asyncio.new_event_loop(), Jobs()
            Thread(target=loop.run_forever, daemon=True).start()
            asyncio.run_coroutine_threadsafe(jobs.bound_memory(), loop)
            atexit.register(jobs.kill_workers)
            _engines.append(Engine(loop, jobs))
        return _engines[0]
