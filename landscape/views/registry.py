"""Every page that shows a scene, in the order of the navigation."""

from functools import partial
from typing import Any

from landscape.scenes.network import CHOICES
from landscape.scenes.presets import EXPERIMENT_PRESETS, NETWORK_PRESETS, SURFACE_PRESETS
from landscape.text.messages import tr
from landscape.views import experiments
from landscape.views.controls import menu
from landscape.views.networks import curvature, escape, slices, train
from landscape.views.page import Page
from landscape.views.surfaces import charts, maps, race, saddles

RULES, POINTS, PRACTICE = tr("Optimizers"), tr("Critical points"), tr("Training in practice")


def _page(name: str, title: str, group: str, presets: Any, module: Any, **more: Any) -> Page:
    """The page of a module that has `render` and `side_controls`."""
    return Page(name, title, group, presets, module.render, module.side_controls, **more)


_surface = partial(_page, presets=SURFACE_PRESETS, cost="quick")
_network = partial(_page, presets=NETWORK_PRESETS, runs="chooser")
_experiments = partial(_page, group=PRACTICE, presets=EXPERIMENT_PRESETS, module=experiments)

PAGES = {
    page.name: page
    for page in (
        _surface("race", tr("Race"), RULES, module=race, side="race", charts=charts.RACE),
        _surface("update", tr("Update"), RULES, module=race, side="update", charts=charts.UPDATE),
        _surface(
            "maps",
            tr("Maps"),
            RULES,
            module=maps,
            side="maps",
            charts=charts.RACE,
            tabs=maps.TABS,
            cost="long",
        ),
        _network("train", tr("Train"), RULES, module=train, runs="rows"),
        _surface("saddles", tr("Saddles"), POINTS, module=saddles, side="saddles"),
        _network(
            "curvature",
            tr("Curvature"),
            POINTS,
            module=curvature,
            tabs=menu("tab", tr("Tab"), CHOICES["tab"]),
        ),
        _network("escape", tr("Escape"), POINTS, module=escape),
        _network(
            "slices",
            tr("Slices"),
            POINTS,
            module=slices,
            tabs=menu("plane", tr("Plane"), CHOICES["plane"]),
        ),
        _experiments("batches", tr("Batches")),
        _experiments("rates", tr("Rates")),
        _experiments("init", tr("Init")),
        _experiments("norm", tr("Norm")),
    )
}
OPENING_PAGE = "race"
