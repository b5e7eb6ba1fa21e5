"""Experiments on batches: their noise, their order, their cost and the minima they find."""

from landscape.ui import experiments

experiments.show("batches")
