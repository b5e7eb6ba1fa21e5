"""An experiment's findings as payloads, with its knobs and cases as the page's controls."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from landscape.experiments.base import Finding, OptionsKnob
from landscape.experiments.catalogue import EXPERIMENTS, findings
from landscape.figures.board import Board
from landscape.figures.rows import Rows
from landscape.runtime.settings import Setting
from landscape.scenes.base import BaseScene
from landscape.scenes.experiment import ExperimentScene
from landscape.text.messages import tr
from landscape.views import answers
from landscape.views.controls import Button, SideControls, menu
from landscape.views.payload import Payload, RunData
from landscape.views.surfaces.grid import marked_grid


def render(scene: ExperimentScene, _: object) -> Iterator[Payload]:
    asked = scene.experiment, scene.settings, scene.seed, scene.seeds, scene.convention
    for found in findings(*asked):
        yield payload_of(scene, found)


def payload_of(scene: BaseScene, found: Board) -> Payload:
    payload = Payload(scene, found)
    if isinstance(found, Finding):
        asked = answers.about_arms(found.values)
        payload = replace(payload, answers=asked, rows=partial(_values, found))
    if not found.surface_paths:
        return payload
    surface, axes, paths, frames = found.surface_paths
    runs = []
    for index, (_, points) in enumerate(paths):
        kept = points[np.isfinite(points).all(axis=1)]
        ended = None if len(kept) == len(points) else len(kept) - 1
        runs.append(RunData(index, "", "", kept, surface.derivatives(kept).loss, ended))
    board = replace(found, guests=[path.look for path in paths])
    grid = marked_grid(surface, axes, log=True, fine=True)
    return replace(payload, board=board, grid=grid, runs=runs, frames=frames)


def _values(found: Finding) -> Rows:
    for name, values in found.values.items():
        for place, value in np.ndenumerate(values):
            yield {"measure": name, "value": float(value), **dict(zip("ijkl", place, strict=False))}


def side_controls(scene: ExperimentScene, _: object) -> SideControls:
    one = EXPERIMENTS[scene.experiment]
    knobs = {f"settings.{name}": knob for name, knob in one.in_use(scene.settings).items()}
    cases = {tr("Show it"): {}, **one.cases}
    return SideControls(
        {path: knob for path, knob in knobs.items() if isinstance(knob, Setting)},
        [menu(path, k.label, k.titles) for path, k in knobs.items() if isinstance(k, OptionsKnob)],
        [Button(label, {"settings": one.fill(changes)}) for label, changes in cases.items()],
    )
