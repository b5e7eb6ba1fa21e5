"""The whole Hessian, its eigenvalues, and what they say about a point."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from landscape.curvature.losses import objective_of
from landscape.curvature.objective import Block, Objective, Precision, PyTree
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.progress_bar import progress_bar
from landscape.runtime.settings import Setting
from landscape.text.errors import InputError
from landscape.text.messages import plural, tr
from landscape.text.numbers import number, signed

MOST_PARAMETERS = 10_000
COLUMNS = 64
TOLERANCE = Setting(tr("tolerance"), 1e-8, (1e-14, 0.5), slider=(1e-12, 0.1), step=None)
NEAR = 0.01
"""A critical point is near if it is within this share of ‖θ‖, or of 1 if ‖θ‖ is less."""


class Counts(NamedTuple):
    positive: int
    zero: int
    negative: int


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The Hessian at one point, over the parameters in the order of `jax.tree.leaves`."""

    eigenvalues: Floats
    """Ascending."""
    eigenvectors: Floats
    """Columns."""
    hessian: Floats
    gradient: Floats
    point: Floats
    loss: float
    blocks: tuple[Block, ...]
    precision: Precision
    tolerance: float
    """An eigenvalue counts as zero up to this share of the largest |λ|."""
    note: str = ""
    fading: bool = False
    """The lowest eigenvalue is negative only because the point is not quite critical."""

    def with_tolerance(self, tolerance: float) -> Self:
        return replace(self, tolerance=TOLERANCE.check("tolerance", tolerance))

    @property
    def cutoff(self) -> float:
        return self.tolerance * float(np.abs(self.eigenvalues).max())

    @property
    def counts(self) -> Counts:
        return count(self.eigenvalues, self.tolerance)

    @property
    def minimum_ratio(self) -> float:
        return self.counts.positive / len(self.eigenvalues)

    @property
    def gradient_norm(self) -> float:
        return float(np.linalg.norm(self.gradient))

    @property
    def kind(self) -> Literal["minimum", "maximum", "saddle", "degenerate", "not critical"]:
        if self._distance() > reach(self.point):
            return "not critical"
        positive, zero, negative = self.counts
        if negative and self.fading:
            return "degenerate"
        if positive and negative:
            return "saddle"
        return "degenerate" if zero else "minimum" if positive else "maximum"

    @property
    def verdict(self) -> str:
        (positive, zero, negative), slope = self.counts, f"‖g‖ = {number(self.gradient_norm)}"
        lowest = signed(self.eigenvalues[0])
        down = tr(
            "the loss curves down in {directions}, with λ down to {lowest}",
            directions=plural("{count} direction", "{count} directions", negative),
            lowest=lowest,
        )
        if negative and self.fading and self.kind == "degenerate":
            return tr(
                "Beside a critical point ({slope}). The lowest λ, {lowest}, fades with the "
                "gradient, so it marks no saddle, and the test is inconclusive.",
                slope=slope,
                lowest=lowest,
            )
        return {
            "not critical": tr(
                "Not at a critical point ({slope}): the signs describe the curvature here, and "
                "mark neither a minimum nor a saddle.",
                slope=slope,
            ),
            "saddle": tr("At a saddle ({slope}): {down}.", slope=slope, down=down),
            "minimum": plural(
                "At a minimum ({slope}): its {count} eigenvalue is positive.",
                "At a minimum ({slope}): all {count} eigenvalues are positive.",
                positive,
                slope=slope,
            ),
            "maximum": plural(
                "At a maximum ({slope}): its {count} eigenvalue is negative.",
                "At a maximum ({slope}): all {count} eigenvalues are negative.",
                negative,
                slope=slope,
            ),
            "degenerate": tr(
                "At a critical point ({slope}) that is not a minimum: {down}.",
                slope=slope,
                down=down,
            )
            if negative
            else tr(
                "At a critical point ({slope}). No direction curves down, but with {eigenvalues} "
                "the test is inconclusive.",
                slope=slope,
                eigenvalues=plural("{count} zero eigenvalue", "{count} zero eigenvalues", zero),
            ),
        }[self.kind]

    @np.errstate(divide="ignore", over="ignore")
    def _distance(self) -> float:
        """Returns how far away the Taylor quadratic levels out, with the cutoff for a zero λ."""
        slopes = self.eigenvectors.T @ self.gradient
        bends = np.maximum(np.abs(self.eigenvalues), self.cutoff)
        return float(np.linalg.norm(slopes[slopes != 0] / bends[slopes != 0]))


def reach(point: Floats) -> float:
    return NEAR * max(float(np.linalg.norm(point)), 1)


def count(eigenvalues: Floats, tolerance: float) -> Counts:
    cutoff = tolerance * np.abs(eigenvalues).max()
    positive, negative = int((eigenvalues > cutoff).sum()), int((eigenvalues < -cutoff).sum())
    return Counts(positive, len(eigenvalues) - positive - negative, negative)


def spectrum(
    loss_fn: Callable[[PyTree], Any],
    params: PyTree,
    *,
    tolerance: float = TOLERANCE.default,
    precision: Precision | None = None,
) -> Spectrum:
    """Computes the exact Hessian of `loss_fn` at `params`, with all its eigenvalues."""
    tolerance = TOLERANCE.check("tolerance", tolerance)
    with progress_bar():
        objective = objective_of(loss_fn, params, precision)
        return spectrum_of(objective.with_checked_derivatives(), tolerance)


def spectrum_of(objective: Objective, tolerance: float = TOLERANCE.default) -> Spectrum:
    gradient, matrix = objective.gradient(), hessian(objective)
    progress.report(tr("Finding the eigenvalues"), 1)
    # SciPy's eigh holds the GIL, which would freeze a server; NumPy's does not.
    values, vectors = np.linalg.eigh(matrix)
    found = Spectrum(
        values,
        vectors,
        matrix,
        gradient,
        objective.point,
        objective.value(),
        objective.loss.layout.blocks,
        objective.precision,
        max(tolerance, 10 * objective.epsilon),
        objective.note,
    )
    return replace(found, fading=_fades(objective, found))


def _fades(objective: Objective, found: Spectrum) -> bool:
    """Tells whether a negative λ fades after a Newton step, as beside a valley of minima."""
    values, vectors = found.eigenvalues, found.eigenvectors
    curved = np.abs(values) > found.cutoff
    step = vectors @ np.where(curved, vectors.T @ found.gradient / np.where(curved, values, 1), 0)
    if values[0] >= 0 or not 0 < np.linalg.norm(step) <= reach(found.point):
        return False
    # As many copies as the Hessian was built from, so that nothing more compiles.
    lowest = np.tile(vectors[:, 0], (min(COLUMNS, objective.size), 1))
    return bool(
        objective.at(found.point - step).hessian_times(lowest)[0] @ lowest[0] > 0.6 * values[0]
    )


def hessian(objective: Objective) -> Floats:
    n = objective.size
    if n > MOST_PARAMETERS:
        raise InputError(
            f"a Hessian of {n:,} parameters takes {number(8e-9 * n * n)} GB, and the limit is "
            f"{MOST_PARAMETERS:,} parameters; use ls.extremes, which needs no matrix"
        )
    matrix, corner, width = np.empty((n, n)), objective.corner(), min(COLUMNS, n)
    known = len(corner)
    if not np.isfinite(corner).all():
        raise InputError(tr("the Hessian is not finite at these parameters"))
    for first in progress.counted(tr("Computing the Hessian"), range(known, n, width)):
        products = objective.hessian_times(np.eye(width, n, first))
        matrix[first : first + width] = products[: n - first]
    matrix[:known] = np.hstack([corner, matrix[known:, :known].T])
    return (matrix + matrix.T) / 2
