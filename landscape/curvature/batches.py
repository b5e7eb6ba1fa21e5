"""Data that is read a batch at a time, and is the same on every pass."""

import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from operator import length_hint
from typing import Any, Literal

import numpy as np

from landscape.curvature.objective import Objective, Precision, PyTree
from landscape.runtime import progress
from landscape.text.errors import InputError

Source = Iterable[Any] | Callable[[], Iterable[Any]]
Reduction = Literal["mean", "sum"]


class Batches:
    """Reads a user's batches again for each pass, without keeping them if it can be helped.

    Lanczos needs every product to be of one matrix. So each pass starts from the same random
    state, and a loader that shuffles, drops or augments does so in the same way.
    """

    def __init__(self, source: Source | None) -> None:
        if not (callable(source) or isinstance(source, Iterable)):
            raise InputError(f"batches must be a list, a loader or a function, not {source!r:.40}")
        self._source, self._generators = source, _generators(source)
        self._states = [get() for get, _ in self._generators]
        self.stored: list[Any] | None = None
        """The batches, if they are in memory."""
        self.count = 1
        """How many there were in the last whole pass."""
        if isinstance(source, list | tuple | Iterator) or length_hint(source) == 1:
            with self.reading() as batches:
                self.stored = list(batches)
            self._generators, self._states = [], []

    @property
    def single(self) -> bool:
        return self.stored is not None and len(self.stored) == 1

    @contextmanager
    def reading(self) -> Iterator[Iterator[Any]]:
        """Gives one pass over the batches, and then puts the program's random generators back."""
        before = [get() for get, _ in self._generators]
        try:
            self._set(self._states)
            yield self._each()
        finally:
            self._set(before)

    def at(self, index: int) -> Any:
        """Returns one batch, or None if there are not that many."""
        with self.reading() as batches:
            return next(islice(batches, index, None), None)

    def _set(self, states: list[Any]) -> None:
        for (_, put), state in zip(self._generators, states, strict=True):
            put(state)

    def _each(self) -> Iterator[Any]:
        source, count = self.stored or self._source, 0
        for batch in source if isinstance(source, Iterable) else source():
            progress.checkpoint()
            count += 1
            yield batch
        self.count = count
        if not count:
            raise InputError("batches is empty, or was used up by an earlier pass")


class BatchedLoss(ABC):
    """A loss over all batches, of which one at a time is in use."""

    batches: Batches

    @abstractmethod
    def objective(self, params: PyTree, precision: Precision | None) -> Objective: ...

    def __call__(self, params: PyTree) -> float:
        return self.objective(params, None).value()


def _generators(source: Source) -> list[tuple[Callable[[], Any], Callable[[Any], Any]]]:
    """Returns a getter and a setter for the state of each random generator a loader may use."""
    found: list[tuple[Callable[[], Any], Callable[[Any], Any]]] = [
        (random.getstate, random.setstate),
        (np.random.get_state, np.random.set_state),
    ]
    if torch := sys.modules.get("torch"):
        inner = getattr(getattr(source, "batch_sampler", None), "sampler", None)
        owners = source, getattr(source, "sampler", None), inner
        for own in torch.default_generator, *(getattr(o, "generator", None) for o in owners):
            if isinstance(own, torch.Generator):
                found.append((own.get_state, own.set_state))
    return found
