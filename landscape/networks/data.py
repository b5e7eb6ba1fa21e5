"""A table of examples, and how it is split and scaled for training."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import jax
import numpy as np
from numpy.typing import NDArray

from landscape.runtime.arrays import Floats
from landscape.runtime.seeds import seeded


class Rows(NamedTuple):
    """Examples as a network sees them."""

    x: Any
    y: Any
    """A class's number for each, or a row of values."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """A data set with all its rows, as they are before splitting or scaling."""

    features: Floats
    targets: NDArray[Any]
    """Places in `classes`; or, where there are none, the values to predict."""
    feature_names: tuple[str, ...]
    classes: tuple[str, ...] = ()
    target_name: str = "y"
    test_share: float = 0.3
    scaling: Literal["none", "each", "global"] = "each"
    """Z-scores for each feature, or with one mean and deviation for all; from the training rows."""
    notes: tuple[str, ...] = ()
    """What was changed or left out in reading it."""

    @property
    def outputs(self) -> int:
        """Returns how many outputs a network needs. Two classes need only one logit."""
        if self.classes:
            return len(self.classes) if len(self.classes) > 2 else 1
        return self.targets.size // len(self.targets)

    @cached_property
    def is_test(self) -> NDArray[np.bool_]:
        """Marks the test rows, which are the same for every seed.

        Each class is split in proportion, and keeps at least one training row.
        """
        order = seeded(0).permutation(len(self.targets))
        groups = self.targets[order] if self.classes else np.zeros(len(order), int)
        rank = np.empty(len(order))
        for group, size in enumerate(np.bincount(groups)):
            rank[groups == group] = np.arange(size) / max(size, 1)
        chosen = order[np.argsort(-rank, kind="stable")[: round(self.test_share * len(order))]]
        return np.isin(np.arange(len(order)), chosen) & (rank[np.argsort(order)] > 0)

    @cached_property
    def train(self) -> Rows:
        return self._rows(~self.is_test)

    @cached_property
    def test(self) -> Rows:
        return self._rows(self.is_test)

    @cached_property
    def on_device(self) -> tuple[Rows, Rows]:
        """Puts the training and test rows on the device in float64, so that they are sent once."""
        with jax.enable_x64(True):
            return jax.device_put((self.train, self.test))

    def scaled(self, features: Floats) -> Floats:
        mean, deviation = self._moments(self.features)
        return (features - mean) / deviation

    def unscaled(self, outputs: Floats) -> Floats:
        """Returns a regression's outputs in the targets' own units."""
        mean, deviation = self._moments(self.targets)
        return outputs * deviation + mean

    def _rows(self, chosen: NDArray[np.bool_]) -> Rows:
        x, y = self.scaled(self.features[chosen]), self.targets[chosen]
        if self.classes:
            return Rows(x, y.astype(np.int32))
        mean, deviation = self._moments(self.targets)
        return Rows(x, ((y - mean) / deviation).reshape(len(y), self.outputs))

    def _moments(self, values: Floats) -> tuple[Any, Any]:
        if self.scaling == "none":
            return 0.0, 1.0
        kept, axis = values[~self.is_test], 0 if self.scaling == "each" else None
        # A constant column's deviation is zero, or else only the rounding error of its mean.
        return kept.mean(axis), np.where(np.ptp(kept, axis) > 0, kept.std(axis), 1)
