"""Landscape: see how optimization works. The names below are the public interface."""

from landscape.errors import InputError
from landscape.optim.rules import GD, AdaGrad, Adam, Momentum, RMSProp
from landscape.surfaces.catalogue import surface
from landscape.surfaces.critical import critical_points
from landscape.surfaces.race import race
from landscape.surfaces.surface import Surface

__all__ = [
    "GD",
    "AdaGrad",
    "Adam",
    "InputError",
    "Momentum",
    "RMSProp",
    "Surface",
    "critical_points",
    "race",
    "surface",
]
