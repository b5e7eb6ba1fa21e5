"""Experiments on the first weights and on the scale of the inputs."""

from landscape.ui import experiments

experiments.show("init")
