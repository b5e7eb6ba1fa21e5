"""Finds how batches' losses combine into the loss on all rows, by joining batches and comparing."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from landscape.curvature.batches import Reduction
from landscape.curvature.objective import Precision
from landscape.curvature.rows import Rows
from landscape.runtime import progress
from landscape.text.errors import InputError

SUM = "sum"
"""The weighting under which the losses are added. Every other one names a count for a mean."""
TOLERANCE: dict[Precision, float] = {"float32": 1e-5, "float64": 1e-8}
NUDGE = 0.1
"""How far from the user's parameters the check is made. At zero weights every loss may be equal."""
UNCHECKED = "These batches cannot be joined, so it was not checked that the loss splits over them."


class BatchLoss(NamedTuple):
    loss: Any
    counts: Mapping[str, float]
    """What a mean may have been divided by, under a name for each, with the likeliest first."""


class DoesNotSplitError(InputError):
    """No weighting of the batches' losses gives the loss on their rows together."""


class _Trial(NamedTuple):
    together: BatchLoss
    parts: tuple[BatchLoss, BatchLoss]

    def fits(self, weighting: str, tolerance: float) -> bool:
        losses = np.array([part.loss for part in self.parts], float)
        with np.errstate(all="ignore"):
            predicted = losses.sum()
            if weighting != SUM:
                counts = np.array([part.counts[weighting] for part in self.parts])
                if not (counts >= 0).all():
                    return False
                # A batch whose targets are all ignored has a mean of NaN, or of 0.
                predicted = losses[counts > 0] @ counts[counts > 0] / counts.sum()
                if not counts.any():
                    return True
        slack = tolerance * np.abs(losses[np.isfinite(losses)]).max(initial=0)
        return bool(np.isclose(predicted, self.together.loss, 0, slack, equal_nan=True))


def find_weighting(
    batches: Iterable[Any],
    measure: Callable[[Any], BatchLoss],
    rows: Rows,
    reduction: Reduction | None,
    precision: Precision,
) -> str | None:
    """Returns the weighting that every batch bears out, or None if no batches could be compared."""
    possible: list[str] | None = None
    for batch, trial in _trials(batches, measure, rows):
        every = [*trial.together.counts, SUM]
        if possible is None:
            possible = [name for name in every if reduction in (None, _reduction_of(name))]
            # A mean that takes its count from the batch would look like a sum.
            if reduction is None and rows.has_shared_numbers(batch):
                possible.remove(SUM)
        fitting = [name for name in every if trial.fits(name, TOLERANCE[precision])]
        if not set(fitting) & set(possible):
            raise _refusal(trial, {*map(_reduction_of, fitting)} - {*map(_reduction_of, possible)})
        possible = [name for name in possible if name in fitting]
    return possible[0] if possible else None


def _trials(
    batches: Iterable[Any], measure: Callable[[Any], BatchLoss], rows: Rows
) -> Iterator[tuple[Any, _Trial]]:
    """Joins each batch to the one before, since a mask or a rare class may be in any of them."""

    def with_previous() -> _Trial:
        return _Trial(measure(rows.joined(previous, batch)), (before, own))

    def cropped_with_previous() -> _Trial:
        first, second = rows.cropped(previous, batch), rows.cropped(batch, previous)
        return _Trial(measure(rows.joined(first, second)), (measure(first), measure(second)))

    def in_two_parts() -> _Trial | None:
        cut = max(rows.count(batch) // 3, 1)
        if cut >= rows.count(batch):
            return None
        first, second = rows.taken(batch, slice(cut)), rows.taken(batch, slice(cut, None))
        return _Trial(own, (measure(first), measure(second)))

    previous: Any = None
    before: Any = None
    for batch in batches:
        own = measure(batch)
        if before and (trial := _attempted(with_previous)):
            yield batch, trial
        else:
            # Padded batches differ in width.
            others = (cropped_with_previous, in_two_parts) if before else (in_two_parts,)
            yield from ((batch, trial) for trial in map(_attempted, others) if trial)
        previous, before = batch, own


def _attempted(trial: Callable[[], _Trial | None]) -> _Trial | None:
    """Returns the trial's result, or None if the user's code rejects a batch that we made."""
    with suppress(Exception):
        return trial()
    progress.checkpoint()
    return None


def _reduction_of(weighting: str) -> Reduction:
    return "sum" if weighting == SUM else "mean"


def _refusal(trial: _Trial, instead: set[Reduction]) -> DoesNotSplitError:
    first, second = (float(part.loss) for part in trial.parts)
    hint = f'. If it is a {min(instead)}, pass reduction="{min(instead)}"' if instead else ""
    return DoesNotSplitError(
        "the loss does not split over batches as a mean or a sum does: near these parameters, two "
        f"sets of rows give {first:.6g} and {second:.6g} apart, and "
        f"{float(trial.together.loss):.6g} together; pass all the rows as one batch{hint}"
    )
