"""A network is kicked off a saddle."""

from landscape.ui import stage
from landscape.ui.networks import page

desk = page.controls("escape")
page.heading(desk)
stage.draw(desk, "escape", desk.understood())
