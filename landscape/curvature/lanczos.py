"""Eigenvalues from Hessian-vector products alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from landscape.curvature.krylov import Krylov
from landscape.curvature.losses import objective_of
from landscape.curvature.objective import Objective, Precision, PyTree
from landscape.curvature.stability import DividedHessian
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_choice, checked_integer
from landscape.runtime.progress_bar import progress_bar
from landscape.runtime.seeds import seeded
from landscape.runtime.settings import Setting
from landscape.text.messages import tr

LARGEST_BASIS = 100
KEPT = 20
"""Ritz vectors kept at each end of the spectrum when the basis is full. A large k grows both."""
SMALL_BASIS = 20
"""Enough for a large model's highest eigenvalue alone, which stands apart from the rest."""
PRODUCTS = 1000
"""How many products each of the k eigenvalues is allowed, by default."""
FEWEST_STEPS = 12
"""A random start has little of a lone eigenvector, so earlier residuals may be small by chance."""
COSTLY = 100_000
"""With more parameters, it pays to ask after every product whether another is needed."""
ROUNDING_RESIDUAL = 1e-3
"""An eigenvalue is within this share of a tracked one, which is finer than a chart shows."""
RESIDUAL = Setting("tolerance", 1e-6, (1e-14, 1), step=None)

End = Literal["both", "lowest", "highest"]
_ENDS = {"both": [0, 1], "lowest": [0], "highest": [1]}


@dataclass(frozen=True, eq=False)
class Extremes:
    """Both ends of a spectrum. The true ends are never nearer to each other than these."""

    top: Floats
    """The k highest eigenvalues, descending, each as often as it is repeated."""
    bottom: Floats
    """The k lowest, ascending."""
    top_vectors: Floats
    """Unit eigenvectors, as columns."""
    bottom_vectors: Floats
    top_residuals: Floats
    """‖Hv − λv‖ for each. An eigenvalue of H lies within that distance of λ."""
    bottom_residuals: Floats
    converged: bool
    products: int
    gradient_norm: float
    precision: Precision
    note: str = ""

    @property
    def lowest(self) -> float:
        return float(self.bottom[0])

    @property
    def highest(self) -> float:
        return float(self.top[0])

    @property
    def residuals(self) -> tuple[float, float]:
        """Returns the residuals of the lowest and the highest eigenvalue."""
        return float(self.bottom_residuals[0]), float(self.top_residuals[0])

    @property
    def vectors(self) -> Floats:
        """Returns the eigenvectors of the lowest and the highest eigenvalue, as columns."""
        return np.array([self.bottom_vectors[:, 0], self.top_vectors[:, 0]]).T


@dataclass(frozen=True, eq=False)
class Density:
    """An estimate of how the eigenvalues are spread: a share `weights[i]` lies near `nodes[i]`."""

    nodes: Floats
    weights: Floats
    precision: Precision
    note: str = ""


def extremes(
    loss_fn: Callable[[PyTree], Any],
    params: PyTree,
    *,
    k: int = 1,
    tolerance: float = RESIDUAL.default,
    max_products: int | None = None,
    seed: int = 0,
    end: End = "both",
    precision: Precision | None = None,
) -> Extremes:
    """Finds the Hessian's `k` lowest and `k` highest eigenvalues, by block Lanczos iteration.

    It has converged if all residuals are within `tolerance` of the largest |λ|. With one `end`,
    it stops when that has converged, and the other is only a bound.
    """
    tolerance = RESIDUAL.check("tolerance", tolerance)
    with progress_bar():
        objective = objective_of(loss_fn, params, precision).with_checked_derivatives()
        k = checked_integer("k", k, 1, min(objective.size, 1000))
        most = PRODUCTS * k if max_products is None else max_products
        return extremes_of(
            objective, tolerance, checked_integer("max_products", most, k, 10**6), seed, end, k
        )


def extremes_of(
    objective: Objective,
    tolerance: float = 1e-6,
    max_products: int = PRODUCTS,
    seed: int = 0,
    end: End = "both",
    k: int = 1,
) -> Extremes:
    wanted = _ENDS[checked_choice("end", end, _ENDS)]
    slope = float(np.linalg.norm(objective.gradient()))
    tolerance = max(tolerance, 100 * objective.epsilon)
    # Row 0 picks the lowest Ritz values, and row 1 the highest, each from the outside in.
    places = np.array([np.arange(k), -1 - np.arange(k)])
    # One start can find only one copy of a repeated eigenvalue, so there are k of them.
    starts = seeded(seed).standard_normal((k, objective.size))
    krylov = _iterate(objective, places[wanted], tolerance, max_products, starts)
    values, mixes = krylov.ritz()
    residuals = np.array([krylov.residuals(values[side], mixes[:, side]) for side in places])
    values, vectors = values[places], [krylov.combine(mixes[:, side]) for side in places]
    return Extremes(
        top=values[1],
        bottom=values[0],
        top_vectors=vectors[1].T,
        bottom_vectors=vectors[0].T,
        top_residuals=residuals[1],
        bottom_residuals=residuals[0],
        converged=bool(residuals[wanted].max() <= 1.01 * tolerance * np.abs(values).max()),
        products=krylov.products,
        gradient_norm=slope,
        precision=objective.precision,
        note=objective.note,
    )


def highest_of(
    hessian: Objective | DividedHessian, start: Floats, tolerance: float
) -> tuple[Krylov, bool]:
    """Returns a basis that holds the highest eigenvalue, and whether that has converged."""
    tolerance = max(tolerance, 100 * hessian.epsilon)
    krylov = _iterate(hessian, np.array([[-1]]), tolerance, PRODUCTS, start[None])
    values, mixes = krylov.ritz()
    [residual], top = krylov.residuals(values[-1:], mixes[:, -1:]), np.abs(values).max()
    # Rounding leaves a residual that no product removes, and a small divisor magnifies it.
    searched = krylov.unexplored(mixes[:, -1:])[0] <= 1.01 * tolerance * top
    return krylov, bool(searched and residual <= max(1.01 * tolerance, ROUNDING_RESIDUAL) * top)


def _iterate(
    objective: Objective | DividedHessian,
    places: NDArray[np.int_],
    tolerance: float,
    max_products: int,
    starts: Floats,
) -> Krylov:
    """Grows a basis until the residuals at these places are within `tolerance`, with a margin."""
    # A lone eigenvalue just beyond a large cluster is only 1/√n of the start, and so adds only
    # that share of its distance to the cluster's residual. Aiming lower keeps it from hiding.
    aim = max(tolerance / np.sqrt(objective.size), 100 * objective.epsilon)
    ends, k = places.shape
    kept, capacity = max(KEPT, 2 * k), max(LARGEST_BASIS, 10 * k)
    steps, share, costly = 0, 0.0, k == 1 and objective.size > COSTLY
    if costly and places.tolist() == [[-1]]:
        kept, capacity = SMALL_BASIS // 4, SMALL_BASIS
    krylov = Krylov(objective, starts, capacity)
    while krylov.waiting and krylov.products + krylov.waiting <= max_products:
        share = max(share, krylov.products / max_products)
        progress.report(tr("Finding the extreme eigenvalues"), share)
        if krylov.size + krylov.waiting > capacity:
            krylov.shrink(kept)
        krylov.grow()
        steps += 1
        early = steps < FEWEST_STEPS
        if costly or (not early and (k > 1 or steps % (2 * ends) == 0)):
            values, mixes = krylov.ritz()
            errors, top = krylov.unexplored(mixes[:, places.ravel()]), np.abs(values).max()
            # An eigenvalue beyond a Ritz value can hide only in so far as the start is made of
            # that Ritz vector: much if it stands for a cluster, and 1/√n if it stands alone.
            hidden = errors * np.abs(mixes[0, places.ravel()]) * np.sqrt(objective.size)
            if errors.max() <= aim * top and (not early or hidden.max() <= tolerance * top):
                break
            # Residuals fall about geometrically, so their digits say how far the work is.
            if aim * top < errors.max() < top:
                share = max(share, np.log(errors.max() / top) / np.log(aim))
    return krylov


def density(
    loss_fn: Callable[[PyTree], Any],
    params: PyTree,
    *,
    probes: int = 4,
    steps: int = 80,
    seed: int = 0,
    precision: Precision | None = None,
) -> Density:
    """Estimates the spread of the Hessian's eigenvalues, by stochastic Lanczos quadrature."""
    sizes = checked_integer("probes", probes, 1, 1000), checked_integer("steps", steps, 1, 1000)
    with progress_bar():
        objective = objective_of(loss_fn, params, precision)
        return density_of(objective.with_checked_derivatives(), *sizes, seed)


def density_of(objective: Objective, probes: int = 4, steps: int = 80, seed: int = 0) -> Density:
    nodes, weights, random = [], [], seeded(seed)
    for probe in range(probes):
        krylov = Krylov(objective, random.choice([-1.0, 1.0], (1, objective.size)), steps)
        while krylov.waiting and krylov.size < steps:
            progress.report(tr("Estimating the density"), (probe + krylov.size / steps) / probes)
            krylov.grow()
        values, vectors = krylov.ritz()
        nodes.append(values)
        weights.append(vectors[0] ** 2 / probes)
    order, about = np.argsort(np.concatenate(nodes)), (objective.precision, objective.note)
    return Density(np.concatenate(nodes)[order], np.concatenate(weights)[order], *about)
