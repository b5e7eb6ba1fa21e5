"""Every page that shows a scene, in the order of the navigation."""

from functools import partial
from typing import Any

from landscape.experiments import catalogue
from landscape.scenes.network import CHOICES
from landscape.scenes.presets import EXPERIMENT_PRESETS, NETWORK_PRESETS, SURFACE_PRESETS
from landscape.views import experiments
from landscape.views.controls import menu
from landscape.views.networks import curvature, escape, slices, train
from landscape.views.page import Page
from landscape.views.surfaces import charts, maps, race, saddles

RULES, POINTS, PRACTICE = "Optimizers", "Critical points", "Training in practice"


def _page(name: str, group: str, presets: Any, module: Any, **more: Any) -> Page:
    """The page of a module that has `render` and `side_controls`."""
    return Page(name, name.title(), group, presets, module.render, module.side_controls, **more)


_surface = partial(_page, presets=SURFACE_PRESETS, cost="quick")
_network = partial(_page, presets=NETWORK_PRESETS, runs="chooser")

PAGES = {
    page.name: page
    for page in (
        _surface("race", RULES, module=race, side="race", charts=charts.RACE),
        _surface("update", RULES, module=race, side="update", charts=charts.UPDATE),
        _surface(
            "maps", RULES, module=maps, side="maps", charts=charts.RACE, tabs=maps.TABS, cost="long"
        ),
        _network("train", RULES, module=train, runs="rows"),
        _surface("saddles", POINTS, module=saddles, side="saddles"),
        _network("curvature", POINTS, module=curvature, tabs=menu("tab", "Tab", CHOICES["tab"])),
        _network("escape", POINTS, module=escape),
        _network("slices", POINTS, module=slices, tabs=menu("plane", "Plane", CHOICES["plane"])),
        *(_page(name, PRACTICE, EXPERIMENT_PRESETS, experiments) for name in catalogue.PAGES),
    )
}
OPENING_PAGE = "race"
