"""One point of a surface, to second order."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from landscape.runtime.arrays import Floats
from landscape.runtime.checks import numbers, pair
from landscape.surfaces.critical import critical_points
from landscape.surfaces.examine import Kind, kind_of
from landscape.surfaces.identify import KINK_NAMES, identify
from landscape.surfaces.nearby import TOUCHING, has_kink, surroundings
from landscape.surfaces.rounding import cleaned_loss
from landscape.surfaces.surface import Surface, checked, length
from landscape.text.errors import InputError
from landscape.text.messages import tr

ESCAPE_ERROR = 0.1
"""The share by which a step out of a saddle may miss the change that the quadratic predicts."""


def taylor(loss: Any, gradient: Any, hessian: Any, v: Any) -> Any:
    """Returns L + gᵀv + ½vᵀHv, for NumPy or JAX arrays."""
    return loss + v @ gradient + (v @ hessian * v).sum(axis=-1) / 2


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
    flat: bool
    """A "slope" so gentle that rounding error hides it, and any critical point on it."""

    def taylor(self, points: ArrayLike) -> Floats:
        """Returns the Taylor quadratic, at points of shape (..., 2)."""
        steps = np.asarray(points, dtype=float) - self.position
        return taylor(self.loss, self.gradient, self.hessian, steps)

    def cut(self, direction: ArrayLike, distances: ArrayLike) -> Cut:
        """Evaluates the loss and its quadratic at `position + s * direction` for each s given."""
        along = numbers("distances", distances, np.shape(distances), "finite numbers")
        points = self.position + along[..., None] * pair("direction", direction)
        return Cut(points, self.surface.derivatives(points).loss, self.taylor(points))

    @property
    def way_out(self) -> Floats | None:
        """Returns the unit eigenvector of the most negative curvature, on its downhill side."""
        if self.eigenvalues[0] >= 0:
            return None
        vector = self.eigenvectors[:, 0]
        return -vector if vector @ self.gradient > 0 else vector

    @property
    def escape_length(self) -> float | None:
        """Returns how far along `way_out` the quadratic still holds, up to ⅛ of the window."""
        if self.way_out is None:
            return None
        # A shade under an eighth, so that no length lies half way between two round ones.
        longest = 0.124999 / length(self.way_out / self.surface.size)
        lengths = np.array([float(f"{s:.2g}") for s in longest * 0.9 ** np.arange(160)])
        _, true, taylor = self.cut(self.way_out, lengths)
        holds = np.abs(true - taylor) <= ESCAPE_ERROR * (self.loss - taylor)
        # It must hold on the way there too. Far shorter steps would show only rounding error.
        return float(lengths[sliding_window_view(holds, 24).sum(axis=1).argmax()])

    def escape(self, length: float | None = None) -> Cut:
        """Returns a step along `way_out`, of `escape_length` unless another is given."""
        if self.way_out is None or (suitable := self.escape_length) is None:
            raise InputError("no eigenvalue is negative here, so there is no way out to take")
        return self.cut(self.way_out, suitable if length is None else length)


def anatomy(surface: Surface, point: ArrayLike) -> Anatomy:
    """Returns the derivatives, eigenpairs and kind of any point where the loss is smooth."""
    position = pair("point", point)
    if has_kink(checked(surface), position[None])[0]:
        where = surface.describe(position)
        for known in critical_points(surface).points:
            if known.kink and surface.distance(known.position, position) < TOUCHING:
                raise InputError(
                    tr(
                        "the {mark} {place} has no Hessian, and so no eigenvalues",
                        place=where,
                        mark=KINK_NAMES[known.kind],
                    )
                )
        raise InputError(
            tr("the loss is undefined or has a kink at {where}, so it has no Hessian", where=where)
        )
    [loss], [gradient], [hessian] = surroundings(surface, position[None]).in_own_units(surface)
    [critical], [signs], [on_curve], [flat] = identify(surface, position[None])
    values, vectors = np.linalg.eigh(hessian)
    # Either sign is an eigenvector; this one points right, or else up.
    vectors = vectors * np.where(vectors.T @ [1, 1e-6] < 0, -1, 1)
    if critical:
        gradient, values = np.zeros(2), np.where(signs == 0, 0.0, values)
        [loss] = cleaned_loss(surface, position[None])
    return Anatomy(
        surface,
        position,
        float(loss),
        gradient,
        hessian,
        values,
        vectors,
        kind=kind_of(signs, on_curve) if critical else "slope",
        on_curve=bool(on_curve),
        flat=not critical and bool(flat or not gradient.any()),
    )
