"""Optimizers race to train one network, from the same weights and batches."""

from landscape.ui import stage
from landscape.ui.networks import page

desk = page.controls("train")
page.heading(desk)
stage.draw(desk, "train", desk.understood())
