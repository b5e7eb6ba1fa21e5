"""Follows a curve of critical points across the window."""

from typing import Literal, NamedTuple

import numpy as np

from landscape.runtime.arrays import Floats
from landscape.surfaces.examine import is_level
from landscape.surfaces.nearby import Flags
from landscape.surfaces.settle import settle
from landscape.surfaces.surface import Surface

STRIDE = 0.006
LOOKAHEAD = np.arange(1, 17)[:, None]
MOST_ROUNDS = 250

End = Literal["edge", "closed", "faded", "lost"]


class Trail(NamedTuple):
    positions: Floats
    faded: bool
    """It stops in the open. An analytic loss's curves do not, so a slope has underflowed."""
    lost: bool = False
    """It did not end in time, as among curves that lie closer together than a stride."""


def follow(surface: Surface, point: Floats, heading: Floats) -> Trail:
    ahead, end = _walk(surface, point, heading)
    if end == "closed":
        return Trail(np.array([*ahead, point]), faded=False)
    behind, other_end = _walk(surface, point, -heading)
    ends = end, other_end
    return Trail(np.array(behind[:0:-1] + ahead), "faded" in ends, "lost" in ends)


def lies_on(surface: Surface, points: Floats, trail: Floats) -> Flags:
    return surface.distance(points[:, None], trail).min(axis=1) < 1.5 * STRIDE


def _walk(surface: Surface, start: Floats, heading: Floats) -> tuple[list[Floats], End]:
    """Guesses several points straight ahead, settles them, and keeps those that hardly moved."""
    trail, stride = [start], STRIDE
    for _ in range(MOST_ROUNDS):
        guesses = trail[-1] + LOOKAHEAD * stride * heading * surface.size
        landed = settle(surface, guesses)
        gaps = surface.distance(landed, np.vstack([trail[-1], landed[:-1]]))
        good = (
            is_level(surface, landed)
            & (surface.distance(landed, guesses) < 0.25 * stride * LOOKAHEAD[:, 0])
            & (np.abs(gaps - stride) < stride / 4)
        )
        kept = landed[np.logical_and.accumulate(good)]
        for point, outside in zip(kept, surface.beyond(kept) > 1e-9, strict=True):
            if outside:
                break
            trail.append(point)
            if len(trail) > 8 and surface.distance(point, start) < 0.75 * stride:
                return trail, "closed"
        if len(kept) and surface.beyond(kept).max() <= 1e-9:
            heading = (trail[-1] - trail[-2]) / surface.size / gaps[len(kept) - 1]
            stride = min(2 * stride, STRIDE)
        elif len(kept):
            return trail, "edge"
        elif stride > STRIDE / 16:
            stride /= 2
        else:
            undefined = not np.isfinite(surface.derivatives(guesses).loss).all()
            return trail, "edge" if undefined or surface.beyond(guesses[-1]) > 0 else "faded"
    return trail, "lost"
