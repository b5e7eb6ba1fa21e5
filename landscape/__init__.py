"""Landscape: see how optimization works. The names below are the public interface."""

from landscape.curvature.dense import spectrum
from landscape.curvature.lanczos import density, extremes
from landscape.curvature.losses import batched, from_torch
from landscape.curvature.slices import loss_slice
from landscape.experiments.catalogue import experiment
from landscape.export.notebook import show
from landscape.figures.results import figure
from landscape.maps.ends import momentum_map, start_map
from landscape.maps.sweeps import escape_times, rate_sweep
from landscape.networks.columns import read_table
from landscape.networks.convolution import CNN
from landscape.networks.datasets import dataset
from landscape.networks.model import MLP
from landscape.networks.planes import slice_runs
from landscape.networks.recipe import train
from landscape.networks.signals import layer_stats
from landscape.networks.studies import kick
from landscape.optim.adaptive import AdaGrad, Adam, AdamW, Lion, RAdam, RMSProp
from landscape.optim.base import Optimizer
from landscape.optim.layerwise import LAMB, LARS
from landscape.optim.nearby import SAM, PerturbedGD
from landscape.optim.newton import Newton, SaddleFreeNewton
from landscape.optim.optax_rules import from_optax
from landscape.optim.rules import GD, Momentum, Nesterov
from landscape.optim.schedules import Schedule
from landscape.optim.searching import BFGS, LineSearch
from landscape.optim.typed import rule
from landscape.surfaces.anatomy import anatomy
from landscape.surfaces.catalogue import surface
from landscape.surfaces.critical import critical_points
from landscape.surfaces.fitting import fit_line
from landscape.surfaces.flow import saddle_curves
from landscape.surfaces.formulas import formula
from landscape.surfaces.race import race
from landscape.surfaces.surface import Surface
from landscape.surfaces.swarm import swarm
from landscape.text.errors import InputError

__all__ = [
    "BFGS",
    "CNN",
    "GD",
    "LAMB",
    "LARS",
    "MLP",
    "SAM",
    "AdaGrad",
    "Adam",
    "AdamW",
    "InputError",
    "LineSearch",
    "Lion",
    "Momentum",
    "Nesterov",
    "Newton",
    "Optimizer",
    "PerturbedGD",
    "RAdam",
    "RMSProp",
    "SaddleFreeNewton",
    "Schedule",
    "Surface",
    "anatomy",
    "batched",
    "critical_points",
    "dataset",
    "density",
    "escape_times",
    "experiment",
    "extremes",
    "figure",
    "fit_line",
    "formula",
    "from_optax",
    "from_torch",
    "kick",
    "layer_stats",
    "loss_slice",
    "momentum_map",
    "race",
    "rate_sweep",
    "read_table",
    "rule",
    "saddle_curves",
    "show",
    "slice_runs",
    "spectrum",
    "start_map",
    "surface",
    "swarm",
    "train",
]
