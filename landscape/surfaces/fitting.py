"""The mean squared error of a line through some points. player/tapes/fitting.js is its twin."""

import contextlib
from dataclasses import replace

import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from landscape.runtime.arrays import Floats
from landscape.runtime.settings import Setting
from landscape.surfaces.catalogue import SurfaceDefinition
from landscape.surfaces.surface import Surface
from landscape.text.errors import InputError
from landscape.text.messages import tr
from landscape.text.numbers import cleaned, number, rounded

_SUMMARY = "mean_x", "mean_y", "variance", "slope", "least"


def _error(
    w: Array, b: Array, mean_x: Array, mean_y: Array, variance: Array, slope: Array, least: Array
) -> Array:
    """Computes the mean squared error as a sum of squares, which stays precise near the minimum."""
    return variance * (w - slope) ** 2 + (w * mean_x + b - mean_y) ** 2 + least


def _scales(mean_x: float, mean_y: float, variance: float, slope: float, least: float) -> Floats:
    """Returns the changes in w and in b that move the line by ten times its typical miss.

    A line that misses nothing is measured against the points' own spread.
    """
    rise = 10 * least**0.5 or abs(slope) * variance**0.5 or abs(mean_y) or 1
    return np.array([rise / (np.hypot(mean_x, variance**0.5) or 1), rise])


ERROR = SurfaceDefinition(
    tr("Fit a line"),
    tr("Each place (w, b) is a line y = wx + b. Its loss is the mean squared miss of your points."),
    r"L(w, b) = \tfrac1n \textstyle\sum_i (w x_i + b - y_i)^2",
    _error,
    axes=("w", "b"),
    settings=dict.fromkeys(_SUMMARY, Setting("", 0, (-1e300, 1e300))),
    own_scales=_scales,
    known_lowest=lambda least, **summary: (_best_line(**summary), least),
)
DEFINITION = replace(
    ERROR, settings={"standardize": Setting(tr("standardize x"), 0, (0, 1), switch=True)}
)
"""As a visitor sees it. The loss's own settings follow from the points."""


def fit_line(points: ArrayLike, standardize: bool = False) -> Surface:
    """Returns the mean squared error of y = wx + b as a surface.

    Its window holds the minimum and the origin.

    With `standardize`, x is first shifted and scaled to a mean of 0 and a deviation of 1.
    """
    x, y = _checked(points).T
    shift, scale = standardizing(x) if standardize else (0, 1)
    x = (x - shift) / scale
    across, up = (x - x.mean()) * (np.ptp(x) > 0), y - y.mean()
    variance = np.mean(across**2)
    covariance = cleaned(np.mean(across * up), variance**0.5 * np.abs(y).max())
    slope = covariance / variance if variance else 0.0
    terms = np.abs(y).max() + abs(slope) * np.abs(x).max()
    least = cleaned(np.mean((up - slope * across) ** 2) ** 0.5, terms / 100) ** 2
    lowest = _best_line(x.mean(), y.mean(), variance, slope)
    half = 1.1 * (max(*np.abs(lowest), np.sqrt(least)) or 1)
    summary = dict(
        zip(_SUMMARY, map(float, (x.mean(), y.mean(), variance, slope, least)), strict=True)
    )
    return ERROR.at(summary, *((middle - half, middle + half) for middle in (lowest / 2).tolist()))


def _best_line(mean_x: float, mean_y: float, variance: float, slope: float) -> Floats:
    # The slope's rounding error grows with the distance from the points to x = 0.
    lever = 1 + abs(mean_x) / variance**0.5 if variance else 1
    return np.array([slope, cleaned(mean_y - slope * mean_x, abs(mean_y) * lever / 100)])


def describe_fit(points: ArrayLike) -> str:
    """Writes out the best line in the points' own x, with the digits that it needs to fit them."""
    surface = fit_line(points)
    mean_x, mean_y, variance, slope, least = map(surface.settings.__getitem__, _SUMMARY)
    if not variance:
        return tr("The points share one x, so no one line fits best.")
    w, b = map(rounded, _best_line(mean_x, mean_y, variance, slope), surface.scales)
    term = {"0": "", "1": "x", "−1": "−x"}.get(w, f"{w}·x" if "×" in w else f"{w}x")
    total = term if b == "0" else f"{term} + {b}".replace("+ −", "− ")
    equation = f"y = {total if term else b}"
    return tr("Best fit: {equation}, with loss {loss}.", equation=equation, loss=number(least))


def standardizing(x: Floats) -> tuple[float, float]:
    """Returns the shift and the scale that standardize `x`."""
    return float(x.mean()), float(x.std()) if np.ptp(x) else 1.0


def _checked(points: ArrayLike) -> Floats:
    with contextlib.suppress(TypeError, ValueError):
        pairs = np.array([*points], np.float64)  # type: ignore[misc]
        if pairs.ndim == 2 and pairs.shape[1] == 2 and (np.abs(pairs) < 1e100).all():
            return pairs
    raise InputError(
        f"points must be pairs of finite numbers, as in [(1, 5), (2, 8)], not {points!r:.60}"
    )
