"""A network's loss on a plane, with the paths projected onto it."""

from landscape.ui import stage
from landscape.ui.networks import page

desk = page.controls("slices")
page.heading(desk)
stage.draw(desk, "slices", desk.understood())
