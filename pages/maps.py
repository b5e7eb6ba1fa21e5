"""Every start, every rate, and every distance from a saddle at once."""

from landscape.ui import stage
from landscape.ui.surfaces import page

desk = page.controls("maps")
stage.draw(desk, "maps")
