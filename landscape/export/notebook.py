"""`ls.show`: the player in a notebook."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import numpy as np

from landscape.experiments.base import Finding
from landscape.export.pages import player
from landscape.optim.base import RULES
from landscape.optim.schedules import Schedule
from landscape.runtime.settings import choose
from landscape.scenes.files import Lecture, Slide, preset
from landscape.scenes.presets import OPENING
from landscape.scenes.scene import MOST_STEPS as MOST_LIVE_STEPS
from landscape.surfaces.race import Run
from landscape.tapes.tape import NoTapeError
from landscape.text.errors import InputError
from landscape.views import pages, payload
from landscape.views.surface_paths import still_data
from landscape.views.surfaces.grid import Data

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
        page, scene = preset(OPENING)
        content = _race([result] if isinstance(result, Run) else result)
    content["scene"] |= looking
    return Player(player(Lecture(slides=(Slide(page=page, scene=scene),)), [[content]]))


def _race(runs: Sequence[Run]) -> Data:
    if not isinstance(runs, Sequence) or not runs or not all(isinstance(r, Run) for r in runs):
        raise InputError(f"show takes what race or experiment returns, not {runs!r:.40}")
    surface, steps = runs[0].surface, max(len(run.path) for run in runs) - 1
    if any(run.surface is not surface for run in runs):
        raise InputError("the runs must all be on one surface")
    if steps > MOST_STEPS:
        raise InputError(f"the player takes up to {MOST_STEPS:,} steps, and these have {steps:,}")
    first, conditions = runs[0], runs[0].conditions
    entrants = [{"rule": run.optimizer.name, "on": True, **vars(run.optimizer)} for run in runs]
    plan = conditions.schedule or Schedule()
    scene = preset(OPENING).scene.model_dump() | {
        **{name: getattr(conditions, name) for name in ("convention", "noise", "seed")},
        "surface": "own",
        "settings": surface.settings,
        "start": first.path[0].tolist(),
        "steps": max(steps, 1),
        "runs": entrants,
        "schedule": {"kind": plan.kind, "warmup": plan.warmup, **plan.settings},
    }
    still = still_data(surface, surface.axes)
    content = {
        **payload.rule_fixtures(RULES),
        "grid": still["grid"] | {"layers": []},
        "scene": scene,
        "point": np.array([*first.path[0], first.loss[0]]),
        "runs": [payload.run_data(i, run) for i, run in enumerate(runs)],
        "factors": payload.factors(plan, conditions.steps),
        "sliders": {},
        "focus": 0,
    }
    if live := _live(runs):
        scene["steps"] = conditions.steps
        sliders = payload.surface_sliders(surface.sliders) | payload.RACE_SLIDERS
        return content | payload.CONDITIONS | {"live": live, "sliders": sliders}
    return content | {"figures": still["figures"]()}


def _live(runs: Sequence[Run]) -> Data | None:
    """The surface's tapes, if they and the app's own rules can make this race again."""
    first = runs[0]
    one_race = all(
        run.conditions == first.conditions and (run.path[0] == first.path[0]).all() for run in runs
    )
    built_in = all(type(run.optimizer) in RULES.values() for run in runs)
    if one_race and built_in and first.conditions.steps <= MOST_LIVE_STEPS:
        with contextlib.suppress(NoTapeError):
            return payload.live_surface(first.surface)
    return None
