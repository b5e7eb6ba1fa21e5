"""`ls.show`: the player in a notebook."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import numpy as np

from landscape.errors import InputError
from landscape.experiments.base import Finding
from landscape.export.pages import player
from landscape.optim.base import RULES
from landscape.scenes.files import Lecture, Slide, preset
from landscape.settings import choose
from landscape.stage import payload
from landscape.stage.boards import pages
from landscape.stage.boards.scenery import still_data
from landscape.stage.terrain import Data
from landscape.surfaces.race import Run

MOST_STEPS = 50_000


@dataclass(frozen=True)
class Player:
    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        size = "width: 100%; height: 640px; border: 0"
        return f'<iframe srcdoc="{escape(self.html)}" style="{size}" allow="fullscreen"></iframe>'


def show(result: Run | Sequence[Run] | Finding, view: str = "2d") -> Player:
    """The runs of one race, or an experiment's result. It needs no server and no network."""
    looking = {"view": choose("view", view, ("2d", "3d")), "equal_axes": True}
    if isinstance(result, Finding):
        page, scene = preset("batch")
        content = pages.result(page, scene, pages.content(result), pending=False, preview=False)
        content |= pages.fixtures(page)
    else:
        page, scene = preset("saddle-escape")
        content = _race([result] if isinstance(result, Run) else result)
    content["scene"] |= looking
    return Player(player(Lecture(slides=(Slide(page=page, scene=scene),)), [content]))


def _race(runs: Sequence[Run]) -> Data:
    if not isinstance(runs, Sequence) or not runs or not all(isinstance(r, Run) for r in runs):
        raise InputError(f"show takes what race or experiment returns, not {runs!r:.40}")
    surface, steps = runs[0].surface, max(len(run.path) for run in runs) - 1
    if any(run.surface is not surface for run in runs):
        raise InputError("the runs must all be on one surface")
    if steps > MOST_STEPS:
        raise InputError(f"the player takes up to {MOST_STEPS:,} steps, and these have {steps:,}")
    entrants = [{"rule": run.optimizer.name, "on": True, **vars(run.optimizer)} for run in runs]
    scene = {"runs": entrants, "steps": max(steps, 1), "rate_scale": 1, "convention": "lecture"}
    still = still_data(surface, ("x", "y"))
    return {
        **still,
        **payload.rule_fixtures(RULES),
        "figures": still["figures"](),
        "scene": scene,
        "point": np.array([*runs[0].path[0], runs[0].loss[0]]),
        "runs": [payload.run_data(i, run, "lecture", inner=False) for i, run in enumerate(runs)],
        "sliders": {},
        "focus": 0,
    }
