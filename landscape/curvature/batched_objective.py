"""A JAX or PyTorch loss over batches, with the checks that are made before it is trusted."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from landscape.curvature import derivatives, splitting
from landscape.curvature.batches import Batches, Reduction
from landscape.curvature.objective import Objective
from landscape.curvature.rows import Rows
from landscape.text.errors import InputError
from landscape.text.messages import joined

PIECE_ROWS, PIECE_BATCHES = 16, 4
"""Derivatives are checked on this many rows of one batch, from among the first few batches."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BatchedObjective(Objective):
    batches: Batches
    rows: Rows
    weighting: str = splitting.SUM
    """How the batches' losses combine: `SUM`, or the name of the count that weights each mean."""
    remarks: str = ""

    @abstractmethod
    def comparable_loss(self, batch: Any) -> splitting.BatchLoss:
        """Returns one batch's loss as a float, with no randomness that depends on its size."""

    @property
    def note(self) -> str:
        return self.remarks

    def found_weighting(self, reduction: Reduction | None) -> str | None:
        """Refuses a loss that does not split over the batches. None means that nothing can tell."""
        try:
            return self._compared(reduction)
        except splitting.DoesNotSplitError:
            # Rounding in float32 may be the whole difference.
            if self.precision == "float32":
                with suppress(InputError, TypeError):
                    return replace(self, precision="float64")._compared(reduction)
            raise

    def _compared(self, reduction: Reduction | None) -> str | None:
        moved = self.nudged(splitting.NUDGE)
        if not np.isfinite(moved.comparable_loss(self.batches.at(0)).loss):
            moved = self.nudged(derivatives.NUDGE)
        with self.batches.reading() as batches:
            return splitting.find_weighting(
                batches, moved.comparable_loss, self.rows, reduction, self.precision
            )

    def with_checked_derivatives(self) -> Objective:
        finding = derivatives.examine(self._pieces())
        if finding is None:
            return replace(self, remarks=joined(self.remarks, derivatives.UNCHECKED))
        if finding.exact:
            return self
        source = replace(self, precision="float64")
        return derivatives.ByDifferences(
            self.loss, self.point, source=source, typical=finding.typical
        )

    def _pieces(self) -> Iterator[Self]:
        """Yields the loss in float64 on a few rows, or a whole batch if the model needs that."""
        for batch in map(self.batches.at, range(PIECE_BATCHES)):
            if batch is None:
                return
            few = self.rows.count(batch) > PIECE_ROWS
            for part in [self.rows.taken(batch, slice(PIECE_ROWS))] * few + [batch]:
                piece = replace(
                    self, precision="float64", batches=Batches([part]), weighting=splitting.SUM
                )
                try:
                    piece.value_and_gradient()
                except (TypeError, ValueError):
                    continue
                yield piece
