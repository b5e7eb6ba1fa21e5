"""One point of a surface, to second order."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from landscape.errors import InputError
from landscape.settings import Floats, numbers, pair
from landscape.surfaces.examine import Kind, company, examine, is_smooth, kind_of
from landscape.surfaces.surface import Surface, checked


class Cut(NamedTuple):
    """The loss along a straight line, as it is and as the Taylor quadratic predicts."""

    positions: Floats
    true: Floats
    taylor: Floats


@dataclass(frozen=True, eq=False)
class Anatomy:
    surface: Surface
    position: Floats
    loss: float
    gradient: Floats
    """Exactly zero at a critical point, where what was computed is rounding error."""
    hessian: Floats
    eigenvalues: Floats
    eigenvectors: Floats
    kind: Kind | Literal["slope"]
    on_curve: bool
    """Whether it is one of a curve of critical points."""

    def taylor(self, points: ArrayLike) -> Floats:
        """L + gᵀv + ½vᵀHv, at points of shape (..., 2)."""
        v = np.asarray(points, dtype=float) - self.position
        return self.loss + v @ self.gradient + (v @ self.hessian * v).sum(axis=-1) / 2

    def cut(self, direction: ArrayLike, distances: ArrayLike) -> Cut:
        """At `position + s * direction`, for each s in `distances`."""
        along = numbers("distances", distances, np.shape(distances), "finite numbers")
        points = self.position + along[..., None] * pair("direction", direction)
        return Cut(points, self.surface.derivatives(points).loss, self.taylor(points))

    @property
    def way_out(self) -> Floats | None:
        """The unit eigenvector of the most negative curvature, on its downhill side."""
        if self.eigenvalues[0] >= 0:
            return None
        vector = self.eigenvectors[:, 0]
        return -vector if vector @ self.gradient > 0 else vector

    def escape(self, length: float) -> Cut:
        """A step of this length along `way_out`."""
        if self.way_out is None:
            raise InputError("no eigenvalue is negative here, so there is no way out to take")
        return self.cut(self.way_out, length)


def anatomy(surface: Surface, point: ArrayLike) -> Anatomy:
    """The derivatives, eigenpairs and kind of any point where the loss is smooth."""
    position = pair("point", point)
    loss, gradient, hessian = checked(surface).derivatives(position)
    if not is_smooth(surface, position[None])[0]:
        where = surface.describe(position)
        raise InputError(f"the loss is undefined or has a kink at {where}, so it has no Hessian")
    [critical], _, [signs] = examine(surface, position[None])
    values, vectors = np.linalg.eigh(hessian)
    # Either sign is an eigenvector; this one points right, or else up.
    vectors = vectors * np.where(vectors.T @ [1, 1e-6] < 0, -1, 1)
    if not critical:
        return Anatomy(
            surface, position, float(loss), gradient, hessian, values, vectors, "slope", False
        )
    on_curve = bool(not signs.all() and company(surface, position[None]).on_curve[0])
    values, kind = np.where(signs == 0, 0.0, values), kind_of(signs, on_curve)
    return Anatomy(
        surface, position, float(loss), np.zeros(2), hessian, values, vectors, kind, on_curve
    )
