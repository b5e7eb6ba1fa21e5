"""Finds what a typed rule's sliders are for, by running the rule on made-up numbers."""

from typing import Any, Literal

import jax.numpy as jnp
import numpy as np
from jax import Array

from landscape.expressions.assignments import Assignments
from landscape.expressions.tree import evaluate
from landscape.runtime.arrays import Floats
from landscape.tapes.tracing import trace

Role = Literal["decay", "share of the new"]
"""As ρ in s ← ρ s + g², and as a in s ← (1 − a) s + a g²."""

_TIMES = *range(12), 1e3, 1e5
"""Enough updates for g to pass through every line, and two late ones."""
_GRADIENTS, _THETAS = np.array([[0.37, 0.37, 2e-3, 900], [0, 0.7, 0.7, 0.7]])


class Trial:
    """A trial of a rule on one coordinate, which NumPy runs without compiling anything."""

    def __init__(self, rule: Assignments) -> None:
        self.kept = list(dict.fromkeys(["θ", *(line.name for line in rule.lines)]))
        self.sliders = {name: 0.6 - 0.04 * i for i, name in enumerate(rule.sliders)}
        names = ["g", "t", "η", *self.kept, *self.sliders]

        def update(inputs: Array) -> list[Array]:
            values: dict[str, Any] = dict(zip(names, inputs, strict=True))
            values |= {"norm": jnp.abs, "grad": lambda point: inputs[0] * (1 + point**2)}
            for name, tree in rule.lines:
                values[name] = evaluate(tree, values)
            return [jnp.stack([values[name] for name in self.kept])]

        [self._update] = trace(update, len(names))

    def follows_the_gradient(self) -> bool:
        return self._response({}) is not None

    def is_rate(self, slider: str) -> bool:
        """Tells whether doubling the slider doubles what the gradient first does to θ."""
        once, twice = self._response({}), self._response({slider: 2 * self.sliders[slider]})
        if once is None or twice is None or not np.isfinite(once).any():
            return False
        return np.allclose(twice, 2 * once, rtol=1e-6, atol=1e-14, equal_nan=True)

    def role(self, slider: str) -> Role | None:
        """Says whether a slider is a decay or the share of the new value in an average, or neither.

        It looks for a kept value that, with no gradient, the slider keeps whole or wipes out.
        """
        before = np.linspace(0.3, 0.8, len(self.kept))
        before[0], sliders = 0, self.sliders | {slider: np.array([0.0, 1.0])}
        shares = self._update(0, 5, 0.1, *before, *sliders.values())[1:] / before[1:, None]
        if np.isclose(shares, [0, 1]).all(axis=1).any():
            return "decay"
        return "share of the new" if np.isclose(shares, [1, 0]).all(axis=1).any() else None

    @np.errstate(all="ignore")
    def _response(self, changed: dict[str, float]) -> Floats | None:
        """Returns the gap between θ under g and under −g, at the first update that has one."""
        kept: Any = [_THETAS, *[0] * len(self.kept[1:])]
        gradients, sliders = np.array([_GRADIENTS, -_GRADIENTS]), self.sliders | changed
        for t in _TIMES:
            kept = self._update(gradients, t, 0.1, *kept, *sliders.values())
            gap = kept[0, 0] - kept[0, 1]
            # A step that is undefined is let through, since the run then says so.
            if not (np.abs(gap) <= 1e-11 * np.abs(kept[0]).max(axis=0)).all():
                return gap
        return None
