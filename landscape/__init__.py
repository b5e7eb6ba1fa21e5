"""Landscape: see how optimization works. The names below are the public interface."""

from landscape.errors import InputError
from landscape.maps.ends import momentum_map, start_map
from landscape.maps.sweeps import escape_times, rate_sweep
from landscape.optim.adaptive import AdaGrad, Adam, AdamW, RAdam, RMSProp
from landscape.optim.newton import Newton, SaddleFreeNewton
from landscape.optim.rules import GD, Momentum, Nesterov
from landscape.optim.schedules import Schedule
from landscape.surfaces.anatomy import anatomy
from landscape.surfaces.catalogue import surface
from landscape.surfaces.critical import critical_points
from landscape.surfaces.flow import saddle_curves
from landscape.surfaces.formulas import formula
from landscape.surfaces.race import race
from landscape.surfaces.surface import Surface
from landscape.surfaces.swarm import swarm

__all__ = [
    "GD",
    "AdaGrad",
    "Adam",
    "AdamW",
    "InputError",
    "Momentum",
    "Nesterov",
    "Newton",
    "RAdam",
    "RMSProp",
    "SaddleFreeNewton",
    "Schedule",
    "Surface",
    "anatomy",
    "critical_points",
    "escape_times",
    "formula",
    "momentum_map",
    "race",
    "rate_sweep",
    "saddle_curves",
    "start_map",
    "surface",
    "swarm",
]
