"""The Slices page: the runs projected onto a plane, with what the projection gets wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from landscape.curvature.slices import Line, Projection, Slice
from landscape.figures.board import Board
from landscape.figures.grid import Grid, not_finite
from landscape.figures.layers import Overlay
from landscape.figures.own_runs import error_panels, line_panel
from landscape.figures.panels import MUTED, RunStyle
from landscape.figures.rows import Rows, rows_of
from landscape.networks import studies
from landscape.networks.planes import LINE, SPAN, SliceRequest, along_line, refuse_diverged, sliced
from landscape.networks.training import Training
from landscape.runtime.settings import Setting
from landscape.scenes.network import NetworkScene, Upload, afford
from landscape.text.errors import InputError
from landscape.text.messages import joined, sentence, tr
from landscape.text.numbers import number
from landscape.views.controls import Button, Menu, SideControls
from landscape.views.networks.race import NetworkRace, verdict_of
from landscape.views.payload import GridData, Payload, RunData
from landscape.views.surfaces.grid import plain_grid

RESOLUTIONS = ((1e5, 61), (2e6, 41), (np.inf, 25))
"""By the multiplications in one loss."""


def side_controls(scene: NetworkScene, upload: Upload) -> SideControls:
    race = NetworkRace.of(scene, upload)
    sliders, menus, buttons = {"span": SPAN}, [], [Button(tr("Centre on the playhead"), {}, "at")]
    if scene.plane == "random":
        buttons.append(Button(tr("Resample"), {"draw": (scene.draw + 1) % 2**32}))
    elif scene.plane == "weights":
        for path, label in ("first", tr("first weight")), ("second", tr("second weight")):
            sliders[path] = Setting(label, 0, (0, race.recipe.size - 1), step=1)
    elif scene.plane == "line":
        others = [(i, race.scene.looks[i].label) for i in race.recipes if i != race.focus]
        menus = [Menu("other", tr("Other solution"), [(-1, tr("the next seed")), *others])]
    return SideControls(sliders, menus, buttons, race.marks)


def request(race: NetworkRace) -> tuple[SliceRequest, dict[int, RunStyle]]:
    """Returns the slice that a race asks for, and the style of each run in it.

    The styles are keyed by place among the scene's runs and then the guests.
    """
    scene, model, pair = race.scene, race.recipe, _pair(race)
    side = next(side for most, side in RESOLUTIONS if model.work <= most)
    afford(model, len(race.recipes) + 1, side**2 / 2)
    race.train_all()
    recipes, looks = dict(race.recipes), scene.looks
    if scene.plane == "line" and scene.other in recipes and scene.other != race.focus:
        recipes = {index: recipes[index] for index in (race.focus, scene.other)}
    elif scene.plane == "line":
        twin = replace(model, seed=(model.seed + 1) % 2**32)
        recipes = {race.focus: model, len(looks): twin}
        looks.append(MUTED.named(tr("seed {seed}", seed=twin.seed)))
    at, shown = race.run.nearest_checkpoint(scene.at), tuple(recipes.values())
    ask = SliceRequest(scene.plane, model, at, shown, scene.span, side, scene.draw, pair)
    return ask, {index: looks[index] for index in recipes}


def render(scene: NetworkScene, upload: Upload) -> Iterator[Payload]:
    race = NetworkRace.of(scene, upload)
    ask, named = request(race)
    model, at = ask.model, ask.checkpoint
    runs = dict(zip(named, map(studies.trained, ask.runs), strict=True))
    guests = [look for index, look in named.items() if index >= len(scene.runs)]
    if scene.plane == "line":
        refuse_diverged({named[index].label: run for index, run in runs.items()})
    aim, cut = sliced(ask)
    timed = [
        (replace(path, steps=run.updates.astype(float)), run.diverged_at is None)
        for path, run in zip(cut.paths, runs.values(), strict=True)
    ]
    sound = [path for path, is_sound in timed if is_sound]
    panels = error_panels([path for path, _ in timed], [*named.values()], model.updates, sound)
    if scene.plane == "line":
        places, loss = along_line(ask)
        panels.insert(1, line_panel(Line(LINE, loss, places[-1, 0] / LINE[-1])))
    masked = not_finite(cut.masked)
    board = Board(
        joined(
            tr(
                "Centred on {run} after update {update:,}, where the loss is {loss}.",
                run=race.scene.looks[race.focus].label,
                update=race.run.updates[at],
                loss=number(cut.centre_loss),
            ),
            aim.caption,
            masked and sentence(masked),
            cut.note,
        ),
        side=panels,
        marks=race.marks,
        guests=guests,
    )
    shown = [_run_data(*one, path) for one, path in zip(runs.items(), cut.paths, strict=True)]
    rows = partial(_points, cut, [*named.values()], [*runs.values()])
    yield Payload(scene, board, _grid(ask, scene.height == "log"), shown, rows=rows)


def _points(cut: Slice, looks: Sequence[RunStyle], runs: Sequence[Training]) -> Rows:
    """Yields a table row for each run's checkpoints, and then for the grid, which has no run."""
    for look, run, path in zip(looks, runs, cut.paths, strict=True):
        x, y = path.coordinates.T
        errors = {"loss_in_plane": path.plane_loss, "distance": path.distance}
        yield from rows_of(run=look.label, update=run.updates, x=x, y=y, loss=path.loss, **errors)
    yield from rows_of(x=cut.x, y=cut.y[:, None], loss=cut.loss)


def _pair(race: NetworkRace) -> tuple[int, int]:
    size, scene = race.recipe.size, race.scene
    if size < 2:
        raise InputError(tr("a plane needs two parameters, and this net has one"))
    if scene.plane != "weights":
        return 0, 1
    if (highest := max(scene.first, scene.second)) >= size:
        raise InputError(
            tr(
                "this net has no weight {index}. Choose from 0 to {last}",
                index=highest,
                last=size - 1,
            )
        )
    if scene.first == scene.second:
        raise InputError(
            tr(
                "a plane needs two different weights, and both are set to {index}",
                index=scene.first,
            )
        )
    return scene.first, scene.second


def _run_data(index: int, run: Training, seen: Projection) -> RunData:
    ended = None if run.diverged_at is None else len(run.updates) - 1
    verdict = verdict_of(index, run)
    return replace(verdict, path=seen.coordinates, loss=seen.plane_loss, diverged_at=ended)


def _grid(ask: SliceRequest, log: bool) -> GridData:
    aim, cut = sliced(ask)
    overlays = [Overlay("centre", np.array([0, 0, cut.centre_loss]))]
    if ask.plane == "line":
        overlays.insert(0, Overlay("cut", np.column_stack(along_line(ask))))
    masked = not_finite(cut.masked)
    return replace(plain_grid(Grid.of_slice(cut, aim.axes, log)), masked=masked, overlays=overlays)
