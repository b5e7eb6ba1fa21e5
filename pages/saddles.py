"""One point, taken apart: its Hessian, its Taylor quadratic, and the way out."""

from landscape.ui import stage
from landscape.ui.surfaces import page

desk = page.controls("saddles")
stage.draw(desk, "saddles")
page.critical_table(desk.scene)
