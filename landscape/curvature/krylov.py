"""The basis that Lanczos iteration builds, from one start vector or several."""

import numpy as np

from landscape.curvature.objective import Objective
from landscape.curvature.stability import DividedHessian
from landscape.runtime.arrays import Floats


class Krylov:
    """An orthonormal basis that grows by Hessian-vector products, and H as seen from it.

    The first `size` rows have been multiplied by H, and the next `waiting` rows have not. None
    is waiting once H maps the basis into itself, when its Ritz values are exact.
    """

    def __init__(
        self, objective: Objective | DividedHessian, starts: Floats, capacity: int
    ) -> None:
        self.objective, self.size, self.waiting, self.products = objective, 0, 0, 0
        rows = min(capacity + len(starts), objective.size)
        # The basis is most of the memory, and need be no more precise than the products are.
        self.basis = np.zeros((rows, objective.size), objective.precision)
        self.projected = np.zeros((rows + 1, rows))
        """Column j is H·basis[j] in the basis. The last row has what was dropped as rounding."""
        for start in starts:
            rest = self._split(start)[1]
            self._append(rest / np.linalg.norm(rest))

    def grow(self) -> None:
        """Multiplies all waiting rows in one pass over the data. What is new in them waits next."""
        waiting = self.basis[self.size : self.size + self.waiting]
        for product in self.objective.hessian_times(waiting):
            row, (column, rest) = self.size, self._split(product)
            known, gap = len(column), np.linalg.norm(rest)
            self.projected[:known, row] = column
            self.size, self.waiting, self.products = row + 1, self.waiting - 1, self.products + 1
            rounding = 100 * self.objective.epsilon * np.abs(self.projected).max()
            if gap > rounding and known < self.objective.size:
                self.projected[known, row] = gap
                self._append(rest / gap)
            else:
                self.projected[-1, row] = gap

    def ritz(self) -> tuple[Floats, Floats]:
        """Returns H's eigenvalues within the basis, ascending, and each one's mix of the rows."""
        # eigh reads the lower triangle, and the overlaps are in the upper.
        return np.linalg.eigh(self.projected[: self.size, : self.size].T)

    def combine(self, mixes: Floats) -> Floats:
        """Returns a row of parameters for each column of `mixes`."""
        return self._mixed(mixes).astype(np.float64, copy=False)

    def unexplored(self, mixes: Floats) -> Floats:
        """Returns the part of each Ritz vector's residual that more products can remove."""
        waiting = self.projected[self.size : self.size + self.waiting, : self.size]
        return np.linalg.norm(waiting @ mixes, axis=0)

    def residuals(self, values: Floats, mixes: Floats) -> Floats:
        """Returns each ‖Hv − λv‖ from the products so far.

        Any lack of symmetry in them shows here.
        """
        errors = self.projected[:, : self.size] @ mixes
        errors[: self.size] -= mixes * values
        return np.linalg.norm(errors, axis=0)

    def shrink(self, kept: int) -> None:
        """Makes a thick restart, which keeps this many Ritz vectors at each end of the spectrum."""
        values, mixes = self.ritz()
        ends, size = np.r_[:kept, -kept:0], 2 * kept
        self.basis[:size] = self._mixed(mixes[:, ends])
        self.basis[size : size + self.waiting] = self.basis[self.size : self.size + self.waiting]
        outside = self.projected[self.size :, : self.size] @ mixes[:, ends]
        self.projected[:], self.size = 0, size
        self.projected[:size, :size] = np.diag(values[ends])
        self.projected[size : size + self.waiting, :size] = outside[: self.waiting]
        self.projected[-1, :size] = outside[-1]

    def _mixed(self, mixes: Floats) -> Floats:
        return mixes.T.astype(self.basis.dtype) @ self.basis[: self.size]

    def _append(self, unit: Floats) -> None:
        self.basis[self.size + self.waiting] = unit
        self.waiting += 1

    def _split(self, vector: Floats) -> tuple[Floats, Floats]:
        """Returns a vector's coordinates in the basis, and the rest of it."""
        basis = self.basis[: self.size + self.waiting]
        column, rest = np.zeros(len(basis)), vector.astype(basis.dtype)
        # Twice, since one pass leaves enough rounding error to breed false copies of eigenvalues.
        for _ in range(2):
            overlap = basis @ rest
            rest -= overlap @ basis
            column += overlap
        return column, rest.astype(np.float64, copy=False)
