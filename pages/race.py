"""Optimizers race across a surface."""

from landscape.ui import stage
from landscape.ui.surfaces import page

desk = page.controls("race")
stage.draw(desk, "race")
page.critical_table(desk.scene)
