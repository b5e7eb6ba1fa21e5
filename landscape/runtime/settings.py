"""Adjustable numbers. Validation, sliders and the docs' tables all read the same description."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from landscape.runtime.checks import numbers
from landscape.text.errors import InputError
from landscape.text.messages import tr


@dataclass(frozen=True)
class Setting:
    """A number with a default, the limits it must keep, and how a slider should offer it."""

    label: str
    default: float
    limits: tuple[float, float]
    slider: tuple[float, float] | None = None
    """The slider's ends, where they are narrower than the limits."""
    step: float | None = 0.01
    """The slider's step. None makes it logarithmic."""
    switch: bool = False
    """It is on or off, held as 1 or 0."""
    symbol: str = ""
    """How equations write it."""
    rare: bool = False
    """Its slider waits under "More"."""

    @property
    def brief(self) -> str:
        """Returns the setting's symbol, or its label if the symbol is plain ASCII."""
        return self.label if self.symbol.isascii() else self.symbol

    def check(self, name: str, value: object) -> float:
        if self.switch:
            if not isinstance(value, Real | np.bool_) or value not in (0, 1):
                raise InputError(
                    tr(
                        "{name} must be 1 or 0 (True or False), not {value!r:.40}",
                        name=name,
                        value=value,
                    )
                )
            return float(value)
        plain = isinstance(value, float) and math.isfinite(value)
        number = float(value if plain else numbers(name, value, (), tr("a finite number")))  # type: ignore[arg-type]
        low, high = self.limits
        if not low <= number <= high:
            raise InputError(
                tr(
                    "{name} must be between {low:g} and {high:g}, not {number:.12g}",
                    name=name,
                    low=low,
                    high=high,
                    number=number,
                )
            )
        return number


def fill(owner: str, known: Mapping[str, Setting], given: Mapping[str, Any]) -> dict[str, float]:
    """Returns every setting in `known`, checked, with defaults for those not given."""
    for name in given:
        if name not in known:
            offer = tr("it has {names}", names=", ".join(known)) if known else tr("it has none")
            raise InputError(
                tr(
                    "{owner} has no setting {name!r:.40}; {offer}",
                    owner=owner,
                    name=name,
                    offer=offer,
                )
            )
    return {name: spec.check(name, given.get(name, spec.default)) for name, spec in known.items()}
