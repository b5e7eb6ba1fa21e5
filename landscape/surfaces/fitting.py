"""The mean squared error of a line through some points. player/tapes/fitting.js is its twin."""

import contextlib
from dataclasses import replace

import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from landscape.runtime.settings import Floats, Setting
from landscape.surfaces.catalogue import SurfaceDefinition
from landscape.surfaces.surface import Surface
from landscape.text.errors import InputError
from landscape.text.messages import tr

_SUMMARY = "mean_x", "mean_y", "variance", "slope", "least"


def _error(
    w: Array, b: Array, mean_x: Array, mean_y: Array, variance: Array, slope: Array, least: Array
) -> Array:
    """As a sum of squares, which keeps its digits near the minimum."""
    return variance * (w - slope) ** 2 + (w * mean_x + b - mean_y) ** 2 + least


ERROR = SurfaceDefinition(
    tr("Fit a line"),
    tr("Each place (w, b) is a line y = wx + b. Its loss is the mean squared miss of your points."),
    r"L(w, b) = \tfrac1n \textstyle\sum_i (w x_i + b - y_i)^2",
    _error,
    axes=("w", "b"),
    settings=dict.fromkeys(_SUMMARY, Setting("", 0, (-1e300, 1e300))),
)
DEFINITION = replace(
    ERROR, settings={"standardize": Setting(tr("standardize x"), 0, (0, 1), switch=True)}
)
"""As a visitor sees it. The loss's own settings follow from the points."""


def fit_line(points: ArrayLike, standardize: bool = False) -> Surface:
    """The mean squared error of y = wx + b, in a window that holds its minimum and the origin.

    With `standardize`, x is first shifted and scaled to a mean of 0 and a deviation of 1.
    """
    x, y = _checked(points).T
    shift, scale = standardizing(x) if standardize else (0, 1)
    x = (x - shift) / scale
    across, up = (x - x.mean()) * (np.ptp(x) > 0), y - y.mean()
    variance = np.mean(across**2)
    slope = np.mean(across * up) / variance if variance else 0.0
    least = np.mean((up - slope * across) ** 2)
    lowest = np.array([slope, y.mean() - slope * x.mean()])
    half = 1.1 * (max(*np.abs(lowest), np.sqrt(least)) or 1)
    summary = dict(
        zip(_SUMMARY, map(float, (x.mean(), y.mean(), variance, slope, least)), strict=True)
    )
    return ERROR.at(summary, *((middle - half, middle + half) for middle in (lowest / 2).tolist()))


def standardizing(x: Floats) -> tuple[float, float]:
    """The shift and the scale."""
    return float(x.mean()), float(x.std()) if np.ptp(x) else 1.0


def _checked(points: ArrayLike) -> Floats:
    with contextlib.suppress(TypeError, ValueError):
        pairs = np.array([*points], np.float64)  # type: ignore[misc]
        if pairs.ndim == 2 and pairs.shape[1] == 2 and (np.abs(pairs) < 1e100).all():
            return pairs
    raise InputError(
        f"points must be pairs of finite numbers, as in [(1, 5), (2, 8)], not {points!r:.60}"
    )
