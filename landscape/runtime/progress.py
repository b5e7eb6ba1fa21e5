"""Lets long work say how far it is. Whoever listens can stop the work by raising."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Listener = Callable[[str, float], None]


def _nobody(doing: str, share: float) -> None:
    pass


_listener: ContextVar[Listener] = ContextVar("listener", default=_nobody)


class StoppedError(Exception):
    """A listener raises this to stop the work."""


def report(doing: str, share: float) -> None:
    _listener.get()(doing, share)


def has_listener() -> bool:
    return _listener.get() is not _nobody


def checkpoint() -> None:
    """Lets the work be stopped before a step that may take long and has no news to give."""
    report("", 0)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def between(doing: str, low: float, high: float) -> Iterator[None]:
    """Counts the progress that is reported inside as this stretch of the whole."""
    outer, reached = _listener.get(), 0.0

    def note(news: str, share: float) -> None:
        nonlocal reached
        reached = max(reached, share)
        outer(doing or news, low + reached * (high - low))

    outer(doing, low)
    with listening(note):
        yield


def part(doing: str, index: int, count: int) -> AbstractContextManager[None]:
    """Counts the progress that is reported inside as one of `count` equal parts of the whole."""
    return between(doing, index / count, (index + 1) / count)


def counted(doing: str, items: Sequence[Item]) -> Iterator[Item]:
    for index, item in enumerate(items):
        report(doing, index / len(items))
        yield item


def together(doing: str, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Works on two items at a time, since XLA compiles and runs outside the GIL."""
    outer, shares = _listener.get(), [0.0] * len(items)
    outer(doing, 0)

    def one(index: int) -> Result:
        def note(_: str, share: float) -> None:
            shares[index] = max(shares[index], share)
            outer(doing, sum(shares) / len(shares))

        with listening(note):
            note(doing, 0)
            result = work(items[index])
            note(doing, 1)
        return result

    with ThreadPoolExecutor(2) as pool:
        contexts = [copy_context() for _ in items]
        yield from pool.map(lambda index: contexts[index].run(one, index), range(len(items)))
