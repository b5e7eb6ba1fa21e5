"""One optimizer's update, with the numbers of the step at the playhead."""

from landscape.ui import stage
from landscape.ui.surfaces import page

desk = page.controls("update")
stage.draw(desk, "update")
