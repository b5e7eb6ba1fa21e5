"""Measures the rounding error of a loss, so that 0 is reported only for what may be zero."""

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.surfaces.nearby import RING, in_windows
from landscape.surfaces.surface import Surface

_BESIDE = 1e-14 * RING
_RAY = 1e-8 * np.arange(64, 80)[:, None] * RING[0]


@np.errstate(all="ignore")
def loss_error(surface: Surface, points: Floats) -> Floats:
    """Returns how far the loss may be off at each point, by its own and its place's rounding."""
    loss = in_windows(surface, points, np.vstack([np.zeros(2), _BESIDE, _RAY])).loss
    here, beside, along = np.split(loss, [1, 1 + len(_BESIDE)], axis=1)
    # Sixth differences cancel the loss's shape and leave its noise. A ray crosses no kink's tip.
    errors = np.hstack([beside - here, np.diff(along, 6)])
    return np.nan_to_num(np.abs(errors), posinf=0).max(axis=1)


def cleaned_loss(surface: Surface, points: Floats) -> Floats:
    """Returns the loss at each point, or 0 where it is zero within its error."""
    loss = surface.derivatives(points).loss
    return np.where(np.abs(loss) <= loss_error(surface, points), 0.0, loss)
