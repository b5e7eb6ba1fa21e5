"""The sharpness at which an optimizer becomes unstable, for full batches on a quadratic."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from landscape.runtime.arrays import Floats

if TYPE_CHECKING:
    from landscape.curvature.objective import Objective


class Stability(NamedTuple):
    """An update is stable while λ max of P⁻¹(H + decay·I) is under `limit`."""

    limit: float
    divisor: Floats | None = None
    """The diagonal of P, for a rule that has one."""
    decay: float = 0


class NoLimitError(Exception):
    """Its message says why a checkpoint has no stability limit."""


class DividedHessian:
    """P^(−½)(H + decay·I)P^(−½), which is symmetric and has the eigenvalues of P⁻¹(H + decay·I)."""

    def __init__(self, objective: "Objective", divisor: Floats, decay: float = 0) -> None:
        self.size, self.precision = objective.size, objective.precision
        self.epsilon, self._times = objective.epsilon, objective.hessian_times
        # With ε = 0, a parameter that has never had a gradient has no step either.
        self.scales = np.where(divisor > 0, divisor, np.inf).astype(float) ** -0.5
        self._decay = decay

    def hessian_times(self, vectors: Floats) -> Floats:
        scaled = self.scales * vectors
        return self.scales * (self._times(scaled) + self._decay * scaled)
