"""What runs inside a worker process: one generator at a time, in a thread that can be stopped."""

import contextlib
import gc
import os
import signal
import traceback
from collections.abc import Callable, Iterator
from threading import Event, Thread
from typing import Any, NamedTuple

import jax
import psutil
from threadpoolctl import threadpool_limits

from landscape.runtime import device, progress
from landscape.text.errors import InputError
from landscape.text.messages import tr

REPORT_SECONDS = 0.05


class Report(NamedTuple):
    doing: str
    share: float
    latest: Any
    """What the generator has yielded since the last report, or None."""
    done: bool
    refusal: InputError | None
    fault: str
    """The traceback of any other exception."""


class _Task(Thread):
    def __init__(self, function: Callable[..., Iterator[Any]], arguments: tuple[Any, ...]) -> None:
        super().__init__(daemon=True)
        self.function, self.arguments, self.stopping = function, arguments, Event()
        self.doing, self.share, self.fault = tr("Computing"), 0.0, ""
        self.results: list[Any] = []
        self.refusal: InputError | None = None

    def run(self) -> None:
        try:
            with contextlib.suppress(progress.StoppedError), progress.listening(self._note):
                for result in self.function(*self.arguments):
                    self.results.append(result)
                    progress.checkpoint()
        except InputError as error:
            self.refusal = InputError(*error.args)
        except Exception:
            self.fault = traceback.format_exc()

    def _note(self, doing: str, share: float) -> None:
        if self.stopping.is_set():
            raise progress.StoppedError
        if doing:
            self.doing, self.share = doing, share


_tasks: list[_Task] = []


def prepare(server: int) -> str:
    """Ties this process's life to the server's, and names its device."""

    def exit_with_the_server() -> None:
        with contextlib.suppress(psutil.Error):
            parent, pause = psutil.Process(server), Event()
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                pause.wait(0.25)
        os._exit(0)

    Thread(target=exit_with_the_server, daemon=True).start()
    # Ctrl+C reaches every process of the terminal, and only the server should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    device.prepare()
    # BLAS's threads spin while they wait for each other, which stalls a busy machine.
    threadpool_limits(1, "blas")
    gc.freeze()
    # A busy GPU may start, and fail only when it is first asked for memory.
    jax.device_put(0.0).block_until_ready()
    return device.describe_device()


def begin(function: Callable[..., Iterator[Any]], arguments: tuple[Any, ...]) -> Report:
    _tasks[:] = [_Task(function, arguments)]
    _tasks[0].start()
    return report()


def report() -> Report:
    [task] = _tasks
    task.join(REPORT_SECONDS)
    done = not task.is_alive()
    fresh = [task.results.pop(0) for _ in range(len(task.results))]
    return Report(task.doing, task.share, [None, *fresh][-1], done, task.refusal, task.fault)


def stop() -> None:
    """Returns once the generator has reached its next report of progress."""
    for task in _tasks:
        task.stopping.set()
        task.join()
