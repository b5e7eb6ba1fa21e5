"""Every page that shows a scene, in the order of the navigation."""

from functools import partial
from typing import Any

from landscape.scenes.network import CHOICES
from landscape.scenes.presets import EXPERIMENT_PRESETS, NETWORK_PRESETS, SURFACE_PRESETS
from landscape.text.messages import tr
from landscape.views import costs, experiments
from landscape.views.controls import menu
from landscape.views.networks import curvature, escape, slices, train
from landscape.views.page import Page
from landscape.views.state import PageLink
from landscape.views.surfaces import charts, maps, race, saddles

LEARN, SURFACES, NETWORKS = tr("Learn"), tr("Surfaces"), tr("Networks")
EXPERIMENTS = tr("Experiments")


def _page(name: str, title: str, doing: str, module: Any, **more: Any) -> Page:
    """The page of a module that has `render` and `side_controls`."""
    own = {"render": module.render, "side_controls": module.side_controls}
    return Page(name, title, doing=doing, **own, **more)


_surface = partial(_page, group=SURFACES, presets=SURFACE_PRESETS, seconds=costs.race)
_network = partial(
    _page, group=NETWORKS, presets=NETWORK_PRESETS, runs="chooser", seconds=costs.analysis
)
_experiments = partial(
    _page,
    doing=tr("Running the experiment"),
    module=experiments,
    group=EXPERIMENTS,
    presets=EXPERIMENT_PRESETS,
)
_RARE = ("gradient-norm",)
_JUDGING = tr("Finding the critical points, and judging the runs")

PAGES = {
    page.name: page
    for page in (
        _surface(
            "race",
            tr("Race the optimizers"),
            _JUDGING,
            race,
            side="race",
            charts=charts.RACE,
            rare_panels=_RARE,
        ),
        _surface(
            "update", tr("Follow one update"), _JUDGING, race, side="update", charts=charts.UPDATE
        ),
        _surface(
            "saddles",
            tr("Examine a saddle"),
            tr("Finding the critical points"),
            saddles,
            side="saddles",
        ),
        _surface(
            "maps",
            tr("Map starts and rates"),
            tr("Racing once for each cell of the map"),
            maps,
            side="maps",
            charts=charts.RACE,
            rare_panels=_RARE,
            tabs=maps.TABS,
            seconds=costs.maps,
        ),
        _network(
            "train",
            tr("Train a network"),
            tr("Training the networks"),
            train,
            runs="rows",
            seconds=costs.training,
            preview=train.preview,
            rare_panels=_RARE,
        ),
        _network(
            "curvature",
            tr("Measure its curvature"),
            tr("Training, and then computing eigenvalues"),
            curvature,
            tabs=menu("tab", tr("Tab"), CHOICES["tab"]),
        ),
        _network(
            "escape", tr("Kick it off a saddle"), tr("Training with and without a kick"), escape
        ),
        _network(
            "slices",
            tr("Slice through its loss"),
            tr("Training, and then evaluating the slice"),
            slices,
            tabs=menu("plane", tr("Plane"), CHOICES["plane"]),
        ),
        _experiments("batches", tr("Vary the batch size")),
        _experiments("rates", tr("Tune the learning rate")),
        _experiments("init", tr("Scale inputs and weights")),
        _experiments("norm", tr("Normalize the layers")),
    )
}
OPENING_PAGE = "race"
NAVIGATION = [
    PageLink("lessons", tr("Follow the lessons"), LEARN),
    PageLink("exercises", tr("Solve the exercises"), LEARN),
    PageLink("lectures", tr("Open the lectures"), LEARN),
    PageLink("gallery", tr("Browse the gallery"), LEARN),
    PageLink("lecture", tr("Build my lecture"), LEARN),
    *(PageLink(one.name, one.title, one.group, one.presets.kind.SUBJECT) for one in PAGES.values()),
]
"""The title and the place of each of our scripts in pages/."""


def address_of_page(name: str, ending: str = "") -> str:
    """Returns a page's address from the app's root; or with ".html", from a static site's."""
    return "" if name == OPENING_PAGE else name + ending


def page_at(path: str) -> str:
    """Returns the name of the page at an address's path, in the app or on a static site."""
    name = path.rpartition("/")[2].removesuffix(".html")
    return OPENING_PAGE if name in ("", "index") else name
