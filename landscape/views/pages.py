"""Turns a page's scene into a job, and the job's latest board into a payload."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple, cast
from uuid import uuid4

import numpy as np

from landscape.experiments import catalogue
from landscape.figures.board import Board, Choice
from landscape.optim.base import RULES
from landscape.runtime.jobs import Job, Watcher
from landscape.scenes.base import BaseScene
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.links import write_link
from landscape.scenes.network import CHOICES, TABLE, NetworkScene, Upload
from landscape.text.errors import InputError
from landscape.text.numbers import sentence
from landscape.views import experiments, payload
from landscape.views.networks import curvature, escape, slices, train
from landscape.views.networks.race import NetworkRace
from landscape.views.surface_paths import scenery_data
from landscape.views.surfaces.grid import Data

RATES = {"gd": 0.1, "momentum": 0.05, "nesterov": 0.05}
"""What a rule is added with, where its own default is too timid for a network."""


class Kind(NamedTuple):
    scene: type[BaseScene]
    boards: Callable[[Any, Upload], Iterator[Board]]
    controls: Callable[[Any, Upload], Board]
    """They need no result, so a refusal keeps the one that would undo it."""
    runs: str = ""
    """How the side offers the scene's runs: "rows" for all, or "chooser" for one."""
    tabs: Choice | None = None


def _network(module: ModuleType, runs: str, tabs: str = "") -> Kind:
    """The page of a module with `boards(race)` and `controls(race)`."""

    def controls(scene: NetworkScene, upload: Upload) -> Board:
        try:
            return cast(Board, module.controls(NetworkRace(scene, scene.dataset(upload))))
        except InputError:
            # No net can be made. That is undone in the sidebar or the list of runs, which stay.
            return Board()

    def boards(scene: NetworkScene, upload: Upload) -> Iterator[Board]:
        own = controls(scene, upload)
        for board in module.boards(NetworkRace(scene, scene.dataset(upload))):
            yield replace(board, sliders=own.sliders, choices=own.choices, actions=own.actions)

    choice = Choice(tabs, tabs.title(), list(CHOICES[tabs].items())) if tabs else None
    return Kind(NetworkScene, boards, controls, runs, choice)


PAGES = {
    "train": _network(train, "rows"),
    "curvature": _network(curvature, "chooser", "tab"),
    "escape": _network(escape, "chooser"),
    "slices": _network(slices, "chooser", "plane"),
    **dict.fromkeys(
        catalogue.PAGES,
        Kind(ExperimentScene, experiments.boards, lambda s, _: experiments.controlled(s, Board())),
    ),
}


def watch(watcher: Watcher, page: str, scene: BaseScene, upload: Upload = None) -> Job:
    """Starts the page's work, or joins it. An upload is part of the key, so it is never shared."""
    key = page, scene.model_dump_json(exclude={"view"}), upload
    return watcher.watch(key, partial(contents, page, scene, upload))


def contents(page: str, scene: BaseScene, upload: Upload) -> Iterator[Data]:
    try:
        # Overflow is how a run diverges, and that is a result.
        with np.errstate(all="ignore"):
            yield from map(content, PAGES[page].boards(scene, upload))
    except InputError as error:
        refused = replace(PAGES[page].controls(scene, upload), headline=sentence(str(error)))
        yield content(refused) | {"refused": True}


def refusal(shown: Data) -> str:
    """Why a payload of any page has no result, if it has none."""
    return shown["board"].headline if shown.get("refused") else shown.get("warning", "")


def content(board: Board) -> Data:
    if surface_paths := board.surface_paths:
        guests = [path.look for path in surface_paths.paths]
        board = replace(board, surface_paths=None, guests=guests, extra=scenery_data(surface_paths))
    shown = {"board": replace(board, extra={}, sliders={}), "sliders": board.sliders}
    return {"stamp": uuid4().hex, **shown, **board.extra}


def result(page: str, scene: BaseScene, latest: Data | None, pending: bool, preview: bool) -> Data:
    """Until there is a board, the player keeps its last one, dimmed, if that is on this subject."""
    if not latest:
        # A network's controls depend on its data, which may take too long to load here.
        at_once = isinstance(scene, ExperimentScene)
        latest = {"blank": content(PAGES[page].controls(scene, None) if at_once else Board())}
    # Plotly's figures follow on release, as they do for a surface.
    figures = None if preview or "figures" not in latest else latest["figures"]()
    known = {"scene": scene.model_dump(), "link": write_link(scene), "pending": pending}
    # The socket knows no visitor, so it cannot preview on one's upload.
    known |= {"private": scene.subject == TABLE, "subject": scene.subject}
    focus = getattr(scene, "focused", None)
    return {"runs": [], "sliders": {}, "focus": focus, **known, **latest, "figures": figures}


def fixtures(page: str) -> Data:
    shared = payload.rule_fixtures({name: rule for name, rule in RULES.items() if not rule.planar})
    for name, rate in RATES.items():
        settings = shared["rules"][name]["settings"]
        settings["lr"] = replace(settings["lr"], default=rate)
    return {**shared, "layout": {"runs": PAGES[page].runs, "tabs": PAGES[page].tabs}}
