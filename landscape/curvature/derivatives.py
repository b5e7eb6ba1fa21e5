"""Checks a loss's derivatives against differences, and uses differences where autograd fails."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from landscape.curvature.objective import Objective
from landscape.runtime.arrays import Floats
from landscape.runtime.seeds import seeded
from landscape.text.errors import InputError
from landscape.text.messages import joined

NUDGE = 1e-3
"""The checks are made beside the user's parameters, which may lie on a kink or be all zero."""
LOSS_STEPS = 1e-6, 1e-8, 1e-4, 1e-2
GRADIENT_STEPS = 1e-6, 1e-8, 1e-10
"""Shares of the parameters' sizes, tried in turn. Short ones avoid kinks, and long ones noise."""
TOLERANCE = 1e-4
ROUNDING = 1e-14
BY_DIFFERENCES = (
    "The Hessian is from differences of gradients in float64, since automatic differentiation "
    "gives no correct second derivative of this loss."
)
UNCHECKED = "The derivatives were not checked, since this loss cannot be computed in float64."


class Finding(NamedTuple):
    exact: bool
    """Whether autograd's Hessian-vector products are right."""
    typical: float
    """The length of Hv for a random unit vector v."""


def examine(pieces: Iterable[Objective]) -> Finding | None:
    """Checks small float64 pieces of a loss, up to the first one that has a slope.

    A wrong gradient is refused. It returns None if no piece has a finite loss and gradient.
    """
    finding = None
    for piece in pieces:
        near = piece.nudged(NUDGE)
        loss, gradient = near.value_and_gradient()
        if not (np.isfinite(loss) and np.isfinite(gradient).all()):
            continue
        direction = piece.sizes * piece.trained * seeded(1).standard_normal(piece.size)
        direction /= np.linalg.norm(direction)
        _check_gradient(near, gradient, direction)
        nearby = _difference(near, gradient, direction, 0)
        typical = float(np.linalg.norm(nearby.product)) if nearby else 0
        # ‖w‖² has a second derivative at w = 0, and autograd misses it only there.
        here = _difference(piece, piece.value_and_gradient()[1], direction, typical)
        exact = _agrees(near, direction, nearby) and _agrees(piece, direction, here)
        finding = Finding(exact, typical)
        if gradient.any() or not exact:
            break
    return finding


def _check_gradient(objective: Objective, gradient: Floats, direction: Floats) -> None:
    def is_slope(along: Floats) -> bool:
        for step in (share * _reach(objective, along) for share in LOSS_STEPS):
            ahead, behind = (
                objective.at(objective.point + s * along).value() for s in (step, -step)
            )
            slack = TOLERANCE * np.linalg.norm(gradient * along) + ROUNDING * abs(ahead) / step
            if abs((ahead - behind) / (2 * step) - gradient @ along) <= slack:
                return True
        return False

    if is_slope(direction):
        return
    wrong = "the parameters"
    for name, _, start, stop in objective.loss.layout.blocks:
        along = np.pad(direction[start:stop], (start, objective.size - stop))
        if along.any() and not is_slope(along):
            wrong = repr(name) if name else wrong
            break
    raise InputError(
        f"the gradient that autograd gives for {wrong} is not the slope of the loss, so there is "
        "no Hessian to measure. The model or the loss stops or changes the gradient, as detach, "
        "no_grad, stop_gradient and a backward of your own do; remove that, or freeze the parameter"
    )


class _Difference(NamedTuple):
    product: Floats
    error: float


def _difference(
    objective: Objective, gradient: Floats, vector: Floats, typical: float
) -> _Difference | None:
    """Estimates Hv from gradients on both sides. It returns None if the sides differ: a kink."""
    for step in (share * _reach(objective, vector) for share in GRADIENT_STEPS):
        # The steps are unequal, since at a jump autograd may give the mean of the two sides.
        with np.errstate(invalid="ignore", over="ignore"):
            ahead, behind = (
                (objective.at(objective.point + s * vector).value_and_gradient()[1] - gradient) / s
                for s in (step, -2 * step)
            )
            product, gap = (2 * ahead + behind) / 3, np.linalg.norm(ahead - behind)
        rounding = ROUNDING * np.linalg.norm(gradient) / step
        size = max(np.linalg.norm(product), typical * np.linalg.norm(vector))
        if gap <= TOLERANCE * size + rounding:
            return _Difference(product, float(gap + rounding + TOLERANCE / 100 * size))
    return None


def _reach(objective: Objective, vector: Floats) -> float:
    """Returns the multiple of the vector that moves some parameter by its own size."""
    return 1 / float(np.abs(vector / objective.sizes).max())


def _agrees(objective: Objective, vector: Floats, expected: _Difference | None) -> bool:
    try:
        [product] = objective.products(vector[None])
    except (RuntimeError, TypeError):
        return False
    return not expected or bool(np.linalg.norm(product - expected.product) <= 5 * expected.error)


@dataclass(frozen=True, eq=False, kw_only=True)
class ByDifferences(Objective):
    """A float64 loss whose Hessian-vector products are differences of its gradients."""

    source: Objective
    typical: float

    @property
    def epsilon(self) -> float:
        return 1e-7

    @property
    def note(self) -> str:
        return joined(self.source.note, BY_DIFFERENCES)

    def value(self) -> float:
        return self._here.value()

    def value_and_gradient(self) -> tuple[float, Floats]:
        return self._value_and_gradient

    def on_plane(self, directions: Floats, coordinates: Floats) -> Floats:
        return self._here.on_plane(directions, coordinates)

    def filter_axes(self) -> list[int | None]:
        return self.source.filter_axes()

    def products(self, vectors: Floats) -> Floats:
        return np.array([self._product(vector * self._here.trained) for vector in vectors])

    def _product(self, vector: Floats) -> Floats:
        if not vector.any():
            return vector
        if found := _difference(self._here, self._value_and_gradient[1], vector, self.typical):
            return found.product
        raise InputError(
            "autograd has no correct second derivative of this loss, and differences of gradients "
            "give none either: the gradient has a jump or a kink at these parameters, or is noisy"
        )

    @cached_property
    def _here(self) -> Objective:
        return self.source.at(self.point)

    @cached_property
    def _value_and_gradient(self) -> tuple[float, Floats]:
        return self._here.value_and_gradient()
