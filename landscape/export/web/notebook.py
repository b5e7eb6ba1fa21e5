"""`ls.show`: the player in a notebook."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path

import numpy as np

from landscape.experiments.base import Finding
from landscape.export.saving import save
from landscape.export.web.pages import Recording, single_file
from landscape.lessons.files import Lecture, Slide
from landscape.optim.base import RULES
from landscape.optim.schedules import Schedule
from landscape.optim.typed import TypedRule
from landscape.runtime.checks import checked_choice
from landscape.scenes.parts import RunSettings, ScheduleSettings
from landscape.scenes.presets import OPENING
from landscape.scenes.scene import MOST_STEPS as MOST_LIVE_STEPS
from landscape.surfaces.race import Run
from landscape.tapes.tape import NoTapeError
from landscape.text.errors import InputError
from landscape.views import experiments, sidebars
from landscape.views.controls import PageControls, PageHeading, SideControls
from landscape.views.page import rule_data
from landscape.views.page_scene import preset
from landscape.views.payload import Payload
from landscape.views.registry import PAGES
from landscape.views.state import OwnRule, PageState
from landscape.views.surfaces import race
from landscape.views.surfaces.grid import marked_grid
from landscape.views.surfaces.tapes import LiveSurface, common_tapes, live_surface, rule_tapes

MOST_STEPS = 50_000


@dataclass(frozen=True)
class Player:
    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        save(Path(path), self.html.encode())

    def _repr_html_(self) -> str:
        size = "width: 100%; height: 640px; border: 0"
        return f'<iframe srcdoc="{escape(self.html)}" style="{size}" allow="fullscreen"></iframe>'


def show(result: Run | Sequence[Run] | Finding, view: str = "2d") -> Player:
    """The runs of one race, or an experiment's result. It needs no server and no network."""
    page, scene = preset("batch" if isinstance(result, Finding) else OPENING)
    scene = scene.edited("view", checked_choice("view", view, ("2d", "3d"))).edited(
        "equal_axes", True
    )
    state = PageState(PAGES[page].layout, scene, PageControls(PageHeading(""), ()))
    if isinstance(result, Finding):
        recording = Recording(state, [experiments.payload_of(scene, result)])
    else:
        recording = _race([result] if isinstance(result, Run) else result, state)
    slide = Slide.model_construct(page=page, scene=recording.state.scene)
    return Player(single_file(Lecture.model_construct(slides=(slide,)), [recording]))


def _race(runs: Sequence[Run], state: PageState) -> Recording:
    if not isinstance(runs, Sequence) or not runs or not all(isinstance(r, Run) for r in runs):
        raise InputError(f"show takes what race or experiment returns, not {runs!r:.40}")
    surface, steps = runs[0].surface, max(len(run.path) for run in runs) - 1
    if any(run.surface is not surface for run in runs):
        raise InputError("the runs must all be on one surface")
    if steps > MOST_STEPS:
        raise InputError(f"the player takes up to {MOST_STEPS:,} steps, and these have {steps:,}")
    first, conditions, live = runs[0], runs[0].conditions, _live(runs)
    plan = conditions.schedule or Schedule()
    # A program's own race need not keep to the limits of a visitor's scene.
    kinds = [type(run.optimizer) for run in runs]
    names = [
        vars(kind).get("name") if kind in RULES.values() else f"own {kinds.index(kind)}"
        for kind in kinds
    ]
    settings = [
        {"rule": k, "on": True, **vars(run.optimizer)} for k, run in zip(names, runs, strict=True)
    ]
    own_rules = {
        str(name): OwnRule(rule_data(kind), rule_tapes(kind) if live else None)
        for name, kind in zip(names, kinds, strict=True)
        if name not in RULES
    }
    own = {
        **{name: getattr(conditions, name) for name in ("convention", "noise", "seed")},
        "surface": "own",
        "settings": surface.settings,
        "start": tuple(first.path[0].tolist()),
        "steps": conditions.steps if live else max(steps, 1),
        "runs": tuple(RunSettings.model_construct(**one) for one in settings),
        "schedule": ScheduleSettings(kind=plan.kind, warmup=plan.warmup, **plan.settings),
    }
    scene = state.scene.model_copy(update=own)
    payload = Payload(
        scene,
        grid=marked_grid(surface, surface.axes, log=True, fine=not live),
        runs=[race.run_data(i, run) for i, run in enumerate(runs)],
        point=np.array([*first.path[0], first.loss[0]]),
        factors=race.factors(plan, conditions.steps),
    )
    side = SideControls(sidebars.under("settings", surface.sliders) | race.SLIDERS)
    common = common_tapes(conditions.seed) if live else None
    controls = replace(state.controls, side=side)
    state = replace(
        state, scene=scene, controls=controls, live=live, common=common, own_rules=own_rules
    )
    return Recording(state, [payload])


def _live(runs: Sequence[Run]) -> LiveSurface | None:
    """The surface's tapes, if they and the app's own rules can make this race again."""
    first = runs[0]
    one_race = all(
        run.conditions == first.conditions and (run.path[0] == first.path[0]).all() for run in runs
    )
    built_in = all(
        type(run.optimizer) in RULES.values() or isinstance(run.optimizer, TypedRule)
        for run in runs
    )
    if one_race and built_in and first.conditions.steps <= MOST_LIVE_STEPS:
        with contextlib.suppress(NoTapeError):
            return live_surface(first.surface)
    return None
