"""Recordings of a program's own races, surfaces and points, which the player can compute again."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from landscape.export.web.pages import Recording
from landscape.optim.base import RULES
from landscape.optim.schedules import Schedule
from landscape.optim.typed import TypedRule
from landscape.scenes.parts import RunSettings, ScheduleSettings
from landscape.scenes.presets import OPENING
from landscape.scenes.scene import MOST_STEPS as MOST_LIVE_STEPS
from landscape.surfaces.anatomy import Anatomy
from landscape.surfaces.race import Run
from landscape.surfaces.surface import Surface
from landscape.tapes.tape import NoTapeError
from landscape.text.errors import InputError
from landscape.views import sidebars
from landscape.views.controls import PageControls, PageHeading, SideControls
from landscape.views.page import rule_data
from landscape.views.page_scene import preset
from landscape.views.payload import Payload
from landscape.views.registry import PAGES
from landscape.views.state import OwnRule, PageState
from landscape.views.surfaces import race, saddles
from landscape.views.surfaces.grid import marked_grid
from landscape.views.surfaces.tapes import common_tapes, live_surface, rule_tapes

MOST_STEPS = 50_000


def of_surface(surface: Surface, overlays: Sequence[Any] = ()) -> Recording:
    """Shows it with its critical points, and with no run."""
    off = RunSettings(rule="gd", on=False)
    middle = tuple((surface.corner + surface.size / 2).tolist())
    layers = ("curves",) * bool(overlays)
    state, payload = _recording("race", surface, {}, start=middle, runs=(off,), layers=layers)
    assert payload.grid
    grid = replace(payload.grid, overlays=overlays, layers=layers)
    return Recording(state, [replace(payload, grid=grid)])


def of_anatomy(at: Anatomy) -> Recording:
    place, reach = tuple(at.position.tolist()), at.escape_length or float(at.surface.size.min() / 8)
    sliders = saddles.sliders_for(at.surface)
    state, payload = _recording(
        "saddles", at.surface, sliders, start=place, probe=place, reach=reach
    )
    return Recording(state, [replace(payload, anatomy=saddles.describe(payload.scene, at))])  # type: ignore[arg-type]


def of_race(runs: Sequence[Run]) -> Recording:
    first, steps = runs[0], max(len(run.path) for run in runs) - 1
    if any(run.surface is not first.surface for run in runs):
        raise InputError("the runs must all be on one surface")
    if steps > MOST_STEPS:
        raise InputError(f"the player takes up to {MOST_STEPS:,} steps, and these have {steps:,}")
    conditions, repeatable = first.conditions, _is_repeatable(runs)
    plan, kinds = conditions.schedule or Schedule(), [type(run.optimizer) for run in runs]
    names = [
        vars(kind).get("name") if kind in RULES.values() else f"own {kinds.index(kind)}"
        for kind in kinds
    ]
    settings = [
        {"rule": k, "on": True, **vars(run.optimizer)} for k, run in zip(names, runs, strict=True)
    ]
    state, payload = _recording(
        "race",
        first.surface,
        race.SLIDERS,
        repeatable,
        **{name: getattr(conditions, name) for name in ("convention", "noise", "seed")},
        start=tuple(first.path[0].tolist()),
        steps=conditions.steps if repeatable else max(steps, 1),
        runs=tuple(RunSettings.model_construct(**one) for one in settings),
        schedule=ScheduleSettings(kind=plan.kind, warmup=plan.warmup, **plan.settings),
    )
    own_rules = {
        str(name): OwnRule(rule_data(kind), rule_tapes(kind) if state.live else None)
        for name, kind in zip(names, kinds, strict=True)
        if name not in RULES
    }
    shown = [race.run_data(i, run) for i, run in enumerate(runs)]
    payload = replace(payload, runs=shown, factors=race.factors(plan, conditions.steps))
    return Recording(replace(state, own_rules=own_rules), [payload])


def _is_repeatable(runs: Sequence[Run]) -> bool:
    """Tells whether the runs are one race, of rules and a length that the player can run."""
    first = runs[0]
    return first.conditions.steps <= MOST_LIVE_STEPS and all(
        run.conditions == first.conditions
        and (run.path[0] == first.path[0]).all()
        and (type(run.optimizer) in RULES.values() or isinstance(run.optimizer, TypedRule))
        for run in runs
    )


def _recording(
    page: str, surface: Surface, sliders: Any, repeatable: bool = True, /, **fields: Any
) -> tuple[PageState, Payload]:
    """A program's own scene need not keep to the limits of a visitor's, so it is not validated."""
    own = {"surface": "own", "settings": surface.settings, **fields}
    scene, live = preset(OPENING).scene.model_copy(update=own), None
    with contextlib.suppress(NoTapeError):
        live = live_surface(surface) if repeatable else None
    side = SideControls(sidebars.under("settings", surface.sliders) | sliders)
    controls = PageControls(PageHeading(""), (), side=side)
    common = common_tapes(scene.seed) if live else None
    state = PageState(PAGES[page].layout, scene, controls, live=live, common=common)
    grid = marked_grid(surface, surface.axes, log=True, fine=not live)
    point = np.array([*scene.start, surface.loss(scene.start)])
    return state, Payload(scene, grid=grid, point=point, page=page)
