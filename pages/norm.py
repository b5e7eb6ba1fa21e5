"""Experiments on BatchNorm, its relatives and convolutions."""

from landscape.ui import experiments

experiments.show("norm")
