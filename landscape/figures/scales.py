"""How losses and slopes map to colour, height and chart position.

Every scale depends on the surface alone, so no run can move an axis.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.surfaces.critical import critical_points
from landscape.surfaces.surface import Surface, length
from landscape.surfaces.survey import LARGEST, survey
from landscape.text.numbers import number

BANDS = 16


@dataclass(frozen=True)
class Scale:
    """Maps a loss onto 0 to 1 as log(1 + (loss − low) / knee), which a large knee makes linear."""

    low: float
    high: float
    knee: float

    @classmethod
    def for_grid(cls, losses: Floats, log: bool) -> tuple[Self, Self]:
        """Returns the scales of shade and of height, for losses that belong to no `Surface`."""
        kept = losses[np.abs(losses) < LARGEST]
        ends = [float(kept.min()), float(kept.max())] if kept.size else [0.0, 1.0]
        shade, height = (cls._over(_finite(losses), ends, s) for s in (0.3, 0.72 if log else 1))
        return shade, height

    @classmethod
    def for_shade(cls, surface: Surface) -> Self:
        return cls._fitted(surface, 0.3)

    @classmethod
    def for_height(cls, surface: Surface, log: bool) -> Self:
        """Returns the scale of heights.

        It bends less than the shading, or valleys would be creases.
        """
        return cls._fitted(surface, 0.72 if log else 1)

    @classmethod
    def _fitted(cls, surface: Surface, share: float) -> Self:
        sample, found = _finite(survey(surface).loss), critical_points(surface)
        ends = [survey(surface).lowest, survey(surface).lowest + survey(surface).relief]
        inner = np.quantile(sample, [0.02, 0.98]).tolist()
        if survey(surface).masked and ends[1] - ends[0] > 3 * (inner[1] - inner[0]) > 0:
            # Beside a pole the loss has no bound, so the scale stops short of it.
            ends = [inner[0] if inner[0] - ends[0] > inner[1] - inner[0] else ends[0], inner[1]]
        ends += [p.loss for p in found.points] + [c.loss for c in found.curves]
        return cls._over(sample, ends, share)

    @classmethod
    def _over(cls, sample: Floats, ends: list[float], share: float) -> Self:
        """Returns a scale of which the lowest `share` of the sample takes at least half."""
        low = min(ends)
        relief = max(max(ends) - low, 1e-12 * abs(low), 1e-280) if max(ends) > low else 1 + abs(low)
        middle = max(float(np.quantile(sample, share)) - low, 1e-6 * relief)
        bent = share < 1 and middle < 0.4 * relief
        return cls(low, low + relief, middle / (relief / middle - 2) if bent else 1e9 * relief)

    @property
    def bent(self) -> bool:
        return self.knee < 1e3 * (self.high - self.low)

    def __call__(self, loss: Floats) -> Floats:
        """Returns where each loss lies on the scale, from 0 to 1.

        Only a pole goes beyond those ends, where the scale runs on for a little and stops.
        """
        share = (loss - self.low) / self.knee
        return (np.sign(share) * np.log1p(np.abs(share)) / self._span).clip(-0.1, 1.1)

    def inverse(self, places: Floats) -> Floats:
        return self.low + self.knee * np.expm1(places * self._span)

    def ticks(self) -> list[tuple[float, str]]:
        """Returns about five round losses, with where each lies on the scale."""
        marks = self.inverse(np.linspace(0, 1, 5))
        gaps = np.diff(marks)
        units = 10 ** np.floor(np.log10(np.append(gaps[0], gaps).clip(1e-300)))
        values = np.round(marks / units) * units
        values[0] = np.ceil(marks[0] / units[0] - 1e-6) * units[0]
        values[-1] = np.floor(marks[-1] / units[-1] + 1e-6) * units[-1]
        values = np.unique(values)
        return [(float(at), number(v, 6)) for at, v in zip(self(values), values, strict=True)]

    @property
    def _span(self) -> float:
        return float(np.log1p((self.high - self.low) / self.knee))


@dataclass(frozen=True)
class Axis:
    """One direction of a chart."""

    low: float
    high: float
    log: bool
    knee: float = 0
    """If not 0, the axis is linear within ±knee and logarithmic beyond, on both sides."""
    ticks: tuple[tuple[float, str], ...] = ()
    """Places with their texts, the most wanted first, where round numbers will not do."""


def loss_axis(surface: Surface) -> Axis:
    """Returns an axis that starts below the least loss; or if that is 0, below where races end."""
    scale, found = Scale.for_height(surface, log=False), critical_points(surface)
    typical = _tenth(survey(surface).loss)
    if found.lowest_loss < 0 or typical <= 0:
        return Axis(scale.low, scale.high, log=False)
    if found.lowest_loss > 0:
        return _decades(0.99 * found.lowest_loss, scale.high)
    # A narrow valley's floor, where slow runs end, is far lower than a tenth of the window.
    along_floors = [
        point.eigenvalues[0] * (surface.size.min() / 32) ** 2 / 2
        for point in found.points
        if point.kind == "minimum" and not point.kink and point.loss == 0
    ]
    return _decades(min([2e-3 * typical, *along_floors]), scale.high)


def slope_axis(surface: Surface) -> Axis:
    slopes = _finite(length(survey(surface).gradient))
    steepest = max(float(slopes.max()), 1e-280) if slopes.any() else 1.0
    return _decades(5e-4 * max(_tenth(slopes), 1e-6 * steepest), steepest)


def _tenth(values: Floats) -> float:
    """Returns the top of the lowest tenth, which is the part of a surface where races end."""
    return float(np.quantile(_finite(values), 0.1))


def _finite(values: Floats) -> Floats:
    """Returns a sample of a grid's finite values, which is never empty."""
    kept = values[np.abs(values) < LARGEST]
    return kept[:: len(kept) // 4000 + 1] if len(kept) else np.zeros(1)


def _decades(low: float, high: float) -> Axis:
    return Axis(float(10 ** np.floor(np.log10(low))), 1.5 * high, log=True)
