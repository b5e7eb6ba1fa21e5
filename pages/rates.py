"""Experiments on rates: by optimizer, by batch size, and at the start."""

from landscape.ui import experiments

experiments.show("rates")
