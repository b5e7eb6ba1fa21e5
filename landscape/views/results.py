"""What `ls.show` shows for the results of the Python interface that it cannot compute again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from landscape.curvature.slices import Slice
from landscape.curvature.tracking import Tracked
from landscape.figures import own_runs, results
from landscape.figures.board import Board, SurfacePaths
from landscape.figures.grid import Grid, not_finite
from landscape.figures.histories import StyledRun, training_panels
from landscape.figures.layers import Overlay
from landscape.figures.panels import Panel, looks_of
from landscape.figures.predictions import describe_picture, prediction_panel
from landscape.figures.scales import Axis
from landscape.maps.ends import Ends, MomentumMap
from landscape.maps.sweeps import EscapeTimes, RateSweep
from landscape.networks.training import Training
from landscape.scenes.base import BaseScene
from landscape.surfaces.conditions import RaceInputs
from landscape.surfaces.swarm import Swarm
from landscape.text.errors import InputError
from landscape.text.messages import joined, tr
from landscape.views import experiments
from landscape.views.payload import MapData, Payload, RunData
from landscape.views.surfaces import maps
from landscape.views.surfaces.grid import plain_grid

MOST_SWARM_POINTS = 100_000
"""Over all frames. A larger swarm gets fewer frames."""


def payload_of(scene: BaseScene, result: object) -> Payload:
    match result:
        case Slice() | [Slice()] | Tracked() | [Tracked()]:
            [one] = result if isinstance(result, list | tuple) else [result]
            return _own_runs(scene, *((one, None) if isinstance(one, Slice) else (None, one)))
        case [Slice() as cut, Tracked() as found] | [Tracked() as found, Slice() as cut]:
            return _own_runs(scene, cut, found)
    return experiments.payload_of(scene, _board_of(result))


def _own_runs(scene: BaseScene, cut: Slice | None, found: Tracked | None) -> Payload:
    board, looks = own_runs.board_of(cut, found)
    if not cut:
        return Payload(scene, board)
    overlays, runs = [Overlay("centre", np.array([0, 0, cut.centre_loss]))], []
    if cut.line:
        places, loss, length = cut.line
        overlays.insert(0, Overlay("cut", np.column_stack([length * places, 0 * places, loss])))
    for index, path in enumerate(cut.paths):
        # At another run's time, this one waits at its last checkpoint.
        marks = path.steps if board.marks is None else board.marks
        at = (np.searchsorted(path.steps, marks, "right") - 1).clip(0)
        runs.append(RunData(index, path=path.coordinates[at], loss=path.plane_loss[at]))
    if starts := [[*path.coordinates[0], path.plane_loss[0]] for path in cut.paths]:
        overlays.append(Overlay("start", np.array(starts)))
    grid = plain_grid(Grid.of_slice(cut, cut.axes, log=True))
    board = replace(board, guests=[looks[path.name] for path in cut.paths])
    return Payload(
        scene, board, replace(grid, masked=not_finite(cut.masked), overlays=overlays), runs
    )


def _board_of(result: object) -> Board:
    match result:
        case Swarm():
            return _swarm(result)
        case MomentumMap():
            return _map(maps.of_momentum(result))
        case Ends():
            return _starts(result)
        case RateSweep():
            return _map(maps.of_sweep(result, _looks(result.inputs)))
        case EscapeTimes():
            return _map(maps.of_escape(result, _looks(result.inputs)))
        case Training():
            return _trainings([result])
        case [Training(), *others] if all(isinstance(other, Training) for other in others):
            return _trainings(result)  # type: ignore[arg-type]
    return results.board_of(result)


def _looks(inputs: RaceInputs) -> maps.Looks:
    return dict(enumerate(looks_of([type(rule) for rule in inputs.optimizers])))


def _map(shown: MapData) -> Board:
    return Board(
        main=[shown.panel] if shown.panel else [], caption=shown.caption, facts=shown.legend
    )


def _starts(ends: Ends) -> Board:
    surface, shown = ends.inputs.surface, maps.of_starts(ends)
    across, up = (Axis(*range_, log=False) for range_ in (surface.x, surface.y))
    foot, aside = surface.axes
    panel = Panel(
        tr("Ends"), across, up, (), foot, aside, equal=True, cells=shown.cells, name="ends"
    )
    return _map(replace(shown, panel=panel))


def _swarm(swarm: Swarm) -> Board:
    (particles, points, _), surface = swarm.paths.shape, swarm.inputs.surface
    count = min(points, max(MOST_SWARM_POINTS // particles, 2))
    steps = np.linspace(0, points - 1, count).round().astype(int)
    places = swarm.paths[:, steps].swapaxes(0, 1)
    rows = np.dstack([places, surface.derivatives(places).loss])
    frames = [[Overlay("swarm", frame)] for frame in rows]
    return Board(
        marks=steps.astype(float),
        counters=[tr("step {now} / {total}", now=step, total=points - 1) for step in steps],
        surface_paths=SurfacePaths(surface, surface.axes, frames=frames),
    )


def _trainings(runs: Sequence[Training]) -> Board:
    if len({(run.data, len(run.rates)) for run in runs}) > 1:
        raise InputError("runs that are shown together need the same data and number of updates")
    looks = looks_of([type(run.optimizer) for run in runs])
    entries = list(map(StyledRun, runs, looks))
    pictures = [prediction_panel(run.recipe, look) for run, look in entries if run.recipe]
    said = [tr("{run}: {verdict}", run=look.label, verdict=run.verdict) for run, look in entries]
    caption = describe_picture(runs[0].data) if pictures else ""
    marks = max((run.updates for run in runs), key=len).astype(float)
    return Board(joined(*said), pictures, caption, training_panels(entries), marks=marks)
