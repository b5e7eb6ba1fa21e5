"""The fine grid that pictures and the search for critical points share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from landscape.runtime.arrays import Floats
from landscape.surfaces.refine import peaks, roughness
from landscape.surfaces.settle import ROUNDING
from landscape.surfaces.surface import Surface

SURVEY = 241
CELL = 1 / (SURVEY - 1)
LARGEST = 1e290


class Survey(NamedTuple):
    """The surface on a fine grid, indexed [y, x]. The loss is NaN where it is masked."""

    loss: Floats
    unmasked: Floats
    """The loss wherever it is defined, along kinks too."""
    gradient: Floats
    lowest: float
    relief: float
    """The highest loss less the lowest."""
    masked: bool
    rounding: float
    """A difference in the loss that may be rounding error, anywhere in most of the window."""
    rough: NDArray[np.intp]
    """The flat indices of spots where the surface has detail too fine for the grid."""
    roughness: Floats
    """Of each spot."""


def survey(surface: Surface) -> Survey:
    return surface.remember(_survey)


def _survey(surface: Surface) -> Survey:
    found = loss, gradient, _ = surface.derivatives(surface.grid(SURVEY))
    defined = np.abs(loss) < LARGEST
    shown = defined & ~_near_seam(surface, surface.seams) if surface.seams else defined
    values = loss[shown] if shown.any() else np.zeros(1)
    rounding = ROUNDING * float(np.quantile(np.abs(values[::7]), 0.9))
    miss, share = roughness(found, surface.size * CELL, rounding)
    rough = np.flatnonzero(peaks(miss))
    return Survey(
        np.where(shown, loss, np.nan),
        np.where(defined, loss, np.nan),
        np.where(defined[..., None] & np.isfinite(gradient), gradient, np.nan),
        float(values.min()),
        float(np.ptp(values)),
        not shown.all(),
        rounding,
        rough,
        share.ravel()[rough],
    )


@np.errstate(all="ignore")
def _near_seam(surface: Surface, seams: Callable[..., Floats]) -> NDArray[np.bool_]:
    """Returns the grid points nearest to where a seam's value crosses or touches zero."""
    values = seams(surface.grid(SURVEY), surface.settings)
    padded = np.pad(values, ((1, 1), (1, 1), (0, 0)), mode="edge")
    near = np.zeros(values.shape, bool)
    for a, b in ((padded[:-2, 1:-1], padded[2:, 1:-1]), (padded[1:-1, :-2], padded[1:-1, 2:])):
        lowest = np.abs(values) <= np.minimum(np.abs(a), np.abs(b))
        change = np.maximum(np.abs(a - values), np.abs(b - values))
        near |= lowest & (np.abs(values) < 0.51 * change)
    return np.asarray(near.any(axis=-1))


def is_masked(surface: Surface, points: Floats) -> NDArray[np.bool_]:
    """Tells whether the survey masks the loss at each point, which must lie in the window."""
    column, row = np.round((points - surface.corner) / surface.size * (SURVEY - 1)).astype(int).T
    return np.isnan(survey(surface).loss[row, column])


def thinned(surface: Surface, stride: int) -> Floats:
    """Returns the survey's loss at every `stride`-th point, masked if any that it stands for is."""
    loss = survey(surface).loss
    masked = sliding_window_view(np.pad(np.isnan(loss), stride // 2), (stride, stride))
    return np.where(masked[::stride, ::stride].any(axis=(2, 3)), np.nan, loss[::stride, ::stride])
