"""A network's exact Hessian: its spectrum, its matrix, and how they change."""

from landscape.ui import stage
from landscape.ui.networks import page

desk = page.controls("curvature")
page.heading(desk)
stage.draw(desk, "curvature", desk.understood())
