"""The Race and Update pages: the server's own paths, with their verdicts."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from landscape.figures.board import Fact
from landscape.figures.rows import Rows, rows_of
from landscape.maps.ends import ELSEWHERE, OUTSIDE, Place, locate
from landscape.optim.schedules import Schedule
from landscape.runtime.arrays import Floats
from landscape.scenes.scene import Scene
from landscape.surfaces.conditions import NOISE
from landscape.surfaces.critical import critical_points
from landscape.surfaces.race import Run
from landscape.surfaces.surface import Surface, length
from landscape.surfaces.survey import survey
from landscape.surfaces.swarm import SPREAD, swarm
from landscape.text.errors import InputError
from landscape.text.messages import sentence, tr
from landscape.views import answers, sidebars
from landscape.views.controls import SideControls
from landscape.views.payload import Payload, RunData, SwarmData
from landscape.views.surfaces.grid import name_place, scene_grid

SWARM_FRAMES = 500
SWARM_UNITS = 30_000
SLIDERS = sidebars.schedule_sliders() | {"noise": NOISE, "spread": SPREAD}


def side_controls(scene: Scene, _: object) -> SideControls:
    return SideControls(sidebars.under("settings", scene.entry.settings) | SLIDERS)


def render(scene: Scene, _: object) -> Iterator[Payload]:
    try:
        # First, since a race on a new surface compiles all that it needs side by side.
        runs = scene.race()
    except InputError as error:
        # The scene is sound, but its start has been put where the loss is not defined.
        yield replace(surface_at(scene, np.array(scene.start)), refusal=sentence(error.message))
        return
    yield replace(
        surface_at(scene, np.array(scene.start)),
        runs=[run_data(index, run) for index, run in runs.items()],
        factors=factors(scene.schedule.schedule(), scene.steps),
        swarm=_swarm(scene),
        answers=answers.about_race(scene, runs),
        rows=partial(_steps, scene, runs),
    )


def _steps(scene: Scene, runs: Mapping[int, Run]) -> Rows:
    for index, run in runs.items():
        pairs = {"gradient": run.gradient, "noise": run.noise, "move": run.step, **run.state}
        yield from rows_of(
            run=scene.looks[index].label,
            step=np.arange(len(run.loss)),
            x=run.path[:, 0],
            y=run.path[:, 1],
            loss=run.loss,
            eta=run.rate,
            **{f"{k}_{a}": v[:, i] for k, v in pairs.items() for i, a in enumerate("xy")},
        )


def surface_at(scene: Scene, point: Floats) -> Payload:
    grid, loss = scene_grid(scene), scene.shown_surface().loss(point)
    return Payload(scene, grid=grid, point=np.array([*point, loss]), lowest=_lowest(scene))


def _lowest(scene: Scene) -> Floats | None:
    """Returns the lowest minimum found, even at a kink.

    Of equals, it takes the nearest to the start.
    """
    surface = scene.whole_surface()
    found = critical_points(surface)
    places = [(one.loss, one.position) for one in found.points if one.kind == "minimum"]
    places += [(c.loss, at) for c in found.curves if c.kind == "minimum" for at in c.positions]
    if surface.beyond(found.lowest) < -0.01:
        places.append((found.lowest_loss, found.lowest))
    if not places:
        return None
    losses, positions = map(np.array, zip(*places, strict=True))
    positions = positions[losses <= losses.min() + 1e-9 * survey(surface).relief]
    return positions[surface.distance(positions, np.array(scene.start)).argmin()]


def run_data(index: int, run: Run) -> RunData:
    kind, text, step = run.outcome.kind, run.outcome.text, run.outcome.step
    return RunData(
        *(index, kind, text, run.path, run.loss),
        diverged_at=step if kind == "diverged" else None,
        ending=tr("stopped") if run.outcome.undefined else tr("diverged"),
        lr=run.optimizer.lr,
        epsilon=run.optimizer.epsilon(run.conditions.convention),
        slope=length(run.gradient),
        inner={"gradient": run.gradient + run.noise, "step": run.step, **run.state},
        step=step,
        overshoots=run.outcome.overshoots,
        lowest=run.outcome.lowest,
    )


def factors(schedule: Schedule, steps: int) -> Floats | None:
    return schedule.factors(steps) if schedule != Schedule() else None


def _swarm(scene: Scene) -> SwarmData | None:
    if not scene.particles or scene.focused is None:
        return None
    surface, rule = scene.shown_surface(), scene.optimizers[scene.focused]
    # The spread is in home windows, so that zooming moves no particle.
    home, cloud = scene.surface_in(scene.home_window), (scene.particles, scene.spread)
    paths = swarm(home, scene.start, scene.steps, rule, *cloud, **scene.options).paths
    stride = -(-scene.steps // SWARM_FRAMES)
    frames = paths[:, [*range(0, scene.steps, stride), scene.steps]].swapaxes(0, 1)
    shares = (frames - surface.corner) / surface.size
    inside = (surface.beyond(frames) <= 0)[..., None]
    places = np.where(inside, np.round(shares * SWARM_UNITS), -1).astype(np.int16)
    ends = tally(surface, *locate(surface, paths[:, -1]))
    return SwarmData(stride, SWARM_UNITS, places, list(ends.values()))


def name_outside(surface: Surface) -> str:
    return (
        tr("outside the window, or undefined")
        if survey(surface).masked
        else tr("outside the window")
    )


def tally(surface: Surface, places: tuple[Place, ...], place: NDArray[np.int64]) -> dict[int, Fact]:
    """Returns the share of the runs that ends at each place, the commonest first."""
    names = {
        ELSEWHERE: tr("near no critical point"),
        OUTSIDE: name_outside(surface),
    }
    found, counts = np.unique(place, return_counts=True)
    return {
        i: Fact(
            f"{count / place.size:.0%}" if count > place.size / 200 else "<1%",
            name_place(surface, places[i]) if i >= 0 else names[i],
        )
        for count, i in sorted(zip(counts.tolist(), found.tolist(), strict=True), reverse=True)
    }
