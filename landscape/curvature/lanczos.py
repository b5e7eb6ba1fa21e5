"""Eigenvalues from Hessian-vector products alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from landscape.curvature.objective import Objective, Precision, PyTree
from landscape.runtime import progress
from landscape.runtime.settings import Floats, Setting, choose, seeded, whole
from landscape.text.messages import tr

LARGEST_BASIS = 100
KEPT = 20
"""Ritz vectors kept at each end of the spectrum when the basis is full."""
RESIDUAL = Setting("tolerance", 1e-6, (1e-14, 1), step=None)

End = Literal["both", "lowest", "highest"]
_ENDS = {"both": [0, -1], "lowest": [0], "highest": [-1]}


@dataclass(frozen=True, eq=False)
class Extremes:
    """Both ends of a spectrum. The true ends are never nearer to each other than these."""

    lowest: float
    highest: float
    residuals: tuple[float, float]
    """‖Hv − λv‖ for each. An eigenvalue of H lies within that distance of λ."""
    vectors: Floats
    """The two unit eigenvectors, as columns."""
    converged: bool
    products: int
    gradient_norm: float
    precision: Precision
    note: str = ""


@dataclass(frozen=True, eq=False)
class Density:
    """An estimate of how the eigenvalues are spread: a share `weights[i]` lies near `nodes[i]`."""

    nodes: Floats
    weights: Floats
    precision: Precision
    note: str = ""


class _Krylov:
    """An orthonormal basis that grows by one product at a time, and H as seen from it."""

    def __init__(self, objective: Objective, start: Floats, capacity: int) -> None:
        self.objective, self.size, self.gap = objective, 0, 0.0
        self.basis = np.zeros((capacity, objective.size))
        self.projected = np.zeros((capacity, capacity))
        self.next = start / np.linalg.norm(start)

    def grow(self) -> bool:
        """False once H maps the basis into itself, when its Ritz values are exact."""
        k, self.size = self.size, self.size + 1
        self.basis[k] = self.next
        rest = self.objective.hessian_times(self.next[None])[0]
        column, basis = np.zeros(k + 1), self.basis[: k + 1]
        # Twice, since one pass leaves enough rounding error to breed false copies of eigenvalues.
        for _ in range(2):
            overlap = basis @ rest
            rest, column = rest - overlap @ basis, column + overlap
        self.projected[k, : k + 1] = self.projected[: k + 1, k] = column
        self.gap = float(np.linalg.norm(rest))
        if self.gap <= 100 * self.objective.epsilon * np.abs(self.projected).max():
            return False
        self.next = rest / self.gap
        return self.size < self.objective.size

    def ritz(self) -> tuple[Floats, Floats]:
        return np.linalg.eigh(self.projected[: self.size, : self.size])

    def shrink(self) -> None:
        """A thick restart."""
        values, vectors = self.ritz()
        ends, self.size = np.r_[:KEPT, -KEPT:0], 2 * KEPT
        self.basis[: self.size] = vectors[:, ends].T @ self.basis
        self.projected[:] = 0
        self.projected[: self.size, : self.size] = np.diag(values[ends])


def extremes(
    loss_fn: Callable[[PyTree], Any],
    params: PyTree,
    *,
    tolerance: float = RESIDUAL.default,
    max_products: int = 1000,
    seed: int = 0,
    end: End = "both",
) -> Extremes:
    """The Hessian's lowest and highest eigenvalue, by Lanczos iteration.

    It has converged if both residuals are within `tolerance` of the larger |λ|. With one `end`,
    it stops when that has converged, and the other is only a bound.
    """
    limits = RESIDUAL.check("tolerance", tolerance), whole("max_products", max_products, 1, 10**6)
    return extremes_of(Objective.of(loss_fn, params), *limits, seed, end)


def extremes_of(
    objective: Objective,
    tolerance: float = 1e-6,
    max_products: int = 1000,
    seed: int = 0,
    end: End = "both",
) -> Extremes:
    wanted = _ENDS[choose("end", end, _ENDS)]
    slope = float(np.linalg.norm(objective.gradient()))
    krylov = _Krylov(objective, seeded(seed).standard_normal(objective.size), LARGEST_BASIS)
    tolerance = max(tolerance, 100 * objective.epsilon)
    # A lone eigenvalue just beyond a large cluster is only 1/√n of the start, and so adds only
    # that share of its distance to the cluster's residual. Aiming lower keeps it from hiding.
    aim = max(tolerance / np.sqrt(objective.size), 100 * objective.epsilon)
    for products in progress.counted(
        tr("Finding the extreme eigenvalues"), range(1, max_products + 1)
    ):
        if krylov.size == LARGEST_BASIS:
            krylov.shrink()
        if not krylov.grow():
            break
        # A random start has little of a lone eigenvector, so early residuals are small by chance.
        if products >= 12 and products % (2 * len(wanted)) == 0:
            values, vectors = krylov.ritz()
            if krylov.gap * np.abs(vectors[-1, wanted]).max() <= aim * np.abs(values).max():
                break
    values, vectors = (part[..., [0, -1]] for part in krylov.ritz())
    ends = vectors.T @ krylov.basis[: krylov.size]
    errors = [
        objective.hessian_times(v[None])[0] - x * v for x, v in zip(values, ends, strict=True)
    ]
    low, high = np.linalg.norm(errors, axis=1).tolist()
    converged = bool(max((low, high)[i] for i in wanted) <= 1.01 * tolerance * np.abs(values).max())
    lowest, highest = values.tolist()
    about = objective.precision, objective.note
    return Extremes(lowest, highest, (low, high), ends.T, converged, products, slope, *about)


def density(
    loss_fn: Callable[[PyTree], Any],
    params: PyTree,
    *,
    probes: int = 4,
    steps: int = 80,
    seed: int = 0,
) -> Density:
    """The spread of the Hessian's eigenvalues, by stochastic Lanczos quadrature."""
    sizes = whole("probes", probes, 1, 1000), whole("steps", steps, 1, 1000)
    return density_of(Objective.of(loss_fn, params), *sizes, seed)


def density_of(objective: Objective, probes: int = 4, steps: int = 80, seed: int = 0) -> Density:
    nodes, weights, random = [], [], seeded(seed)
    for probe in range(probes):
        krylov = _Krylov(objective, random.choice([-1.0, 1.0], objective.size), steps)
        while krylov.grow() and krylov.size < steps:
            progress.report(tr("Estimating the density"), (probe + krylov.size / steps) / probes)
        values, vectors = krylov.ritz()
        nodes.append(values)
        weights.append(vectors[0] ** 2 / probes)
    order, about = np.argsort(np.concatenate(nodes)), (objective.precision, objective.note)
    return Density(np.concatenate(nodes)[order], np.concatenate(weights)[order], *about)
