"""How losses and slopes map to colour, height and chart position.

Every scale depends on the surface alone, so no run can move an axis.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from landscape.settings import Floats
from landscape.surfaces.critical import critical_points
from landscape.surfaces.surface import Surface, length, survey
from landscape.words import number

BANDS = 16


@dataclass(frozen=True)
class Scale:
    """Maps a loss onto 0 to 1 as log(1 + (loss − low) / knee), which a large knee makes linear."""

    low: float
    high: float
    knee: float

    @classmethod
    def for_shade(cls, surface: Surface) -> Self:
        return cls._fitted(surface, 0.3)

    @classmethod
    def for_height(cls, surface: Surface, log: bool) -> Self:
        """Bent less than the shading, which would make every valley look like a crease."""
        return cls._fitted(surface, 0.72 if log else 1)

    @classmethod
    def _fitted(cls, surface: Surface, share: float) -> Self:
        """The lowest `share` of the window's area takes at least half of the scale."""
        loss, found = survey(surface).loss, critical_points(surface)
        marked = [p.loss for p in found.points] + [c.loss for c in found.curves]
        low = min([survey(surface).lowest, *marked])
        relief = max([float(np.nanmax(loss)), *marked]) - low or 1.0
        middle = max(float(np.nanquantile(loss[::4, ::4], share)) - low, 1e-6 * relief)
        bent = share < 1 and middle < 0.4 * relief
        return cls(low, low + relief, middle**2 / (relief - 2 * middle) if bent else 1e9 * relief)

    @property
    def bent(self) -> bool:
        return self.knee < 1e3 * (self.high - self.low)

    def __call__(self, loss: Floats) -> Floats:
        return np.log1p((loss - self.low) / self.knee) / self._span

    def ticks(self) -> list[tuple[float, str]]:
        """About five round losses, with where each lies on the scale."""
        marks = self.low + self.knee * np.expm1(np.linspace(0, 1, 5) * self._span)
        gaps = np.diff(marks)
        units = 10 ** np.floor(np.log10(np.append(gaps[0], gaps)))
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
    """The vertical range of a curve over time."""

    low: float
    high: float
    log: bool


def loss_axis(surface: Surface) -> Axis:
    scale, typical = (
        Scale.for_height(surface, log=False),
        _tenth(survey(surface).loss[::4, ::4]),
    )
    if scale.low < -1e-9 * scale.high or typical <= 0:
        return Axis(scale.low, scale.high, log=False)
    return _decades(max(scale.low, 2e-3 * typical), scale.high)


def slope_axis(surface: Surface) -> Axis:
    slopes = length(survey(surface).gradient[::4, ::4])
    steepest = float(np.nanmax(slopes)) or 1.0
    return _decades(5e-4 * max(_tenth(slopes), 1e-6 * steepest), steepest)


def _tenth(values: Floats) -> float:
    """The top of the lowest tenth, which is the part of a surface where races end."""
    return float(np.nanquantile(values, 0.1))


def _decades(low: float, high: float) -> Axis:
    return Axis(float(10 ** np.floor(np.log10(low))), 1.5 * high, log=True)
