"""What the player is told about a scene. static/types.d.ts describes the same shapes."""

from collections.abc import Mapping
from dataclasses import replace
from operator import attrgetter

import numpy as np

from landscape import progress
from landscape.errors import InputError
from landscape.maps.ends import locate
from landscape.optim.base import RULES, SYMBOLS, Convention, Optimizer
from landscape.optim.schedules import SCHEDULES, WARMUP
from landscape.scenes.links import write_link
from landscape.scenes.parts import MOST_RUNS, RATE, RATE_SCALE, RaceScene
from landscape.scenes.scene import Page, Scene
from landscape.settings import Setting
from landscape.stage import anatomy, maps
from landscape.stage.terrain import Data, terrain, terrain_key
from landscape.surfaces.conditions import NOISE
from landscape.surfaces.race import Run
from landscape.surfaces.surface import length
from landscape.surfaces.swarm import SPREAD, swarm
from landscape.words import sentence

QUICK_UPDATES = 10_000
SWARM_FRAMES = 500
SWARM_UNITS = 30_000


def result(
    scene: Scene,
    page: Page = "race",
    known_terrain: str = "",
    inner: bool = True,
    hurried: bool = False,
) -> Data:
    """What changes during a drag; and the terrain, unless the player already holds it.

    A hurried result has no verdicts and no link, which take most of the time.
    """
    if scene.steps * len(scene.runs) > QUICK_UPDATES:
        progress.slow()
    # First, since a race on a new surface compiles all that it needs side by side.
    content = _content(scene, page, inner, hurried)
    point = anatomy.probe_of(scene) if page == "saddles" else np.array(scene.start)
    runs = content.get("runs")
    return {
        "scene": scene.model_dump(),
        "link": "" if hurried else write_link(scene),
        "point": np.array([*point, runs[0]["loss"][0] if runs else scene.terrain().loss(point)]),
        "sliders": _sliders(scene, page),
        "focus": scene.focused,
        "terrain": None if terrain_key(scene) == known_terrain else terrain(scene),
        "mapKey": maps.map_key(scene) if page == "maps" else "",
        "runs": [],
        **content,
    }


def _content(scene: Scene, page: Page, inner: bool, hurried: bool) -> Data:
    try:
        if page == "saddles":
            return {"anatomy": anatomy.dissect(scene)}
        runs = [
            run_data(i, run, scene.convention, inner, hurried) for i, run in scene.race().items()
        ]
        return {"runs": runs, "swarm": _swarm(scene), "factors": _factors(scene)}
    except InputError as error:
        # The scene is sound, but its point has been put where the loss is not defined.
        return {"warning": sentence(str(error))}


def fixtures(scene: Scene, page: Page) -> Data:
    """What a preview leaves out: the map, and the rules on offer."""
    atlas = maps.atlas(maps.map_key(scene)) if page == "maps" else None
    return {"atlas": atlas, **rule_fixtures(RULES)}


def rule_fixtures(offered: Mapping[str, type[Optimizer]]) -> Data:
    rules = {
        name: {
            "label": rule.label,
            "colors": rule.colors,
            "equations": [line._asdict() for line in rule.equations],
            "shows": {field: SYMBOLS[field] for field in rule.shows if field in SYMBOLS},
            "settings": {**rule.settings, "lr": replace(rule.settings["lr"], limits=RATE.limits)},
        }
        for name, rule in offered.items()
    }
    return {"rules": rules, "rateScale": RATE_SCALE, "mostRuns": MOST_RUNS}


def schedule_sliders(scene: RaceScene, steps: int) -> dict[str, Setting]:
    timing, sliders = dict(SCHEDULES[scene.schedule.kind].settings), {}
    if scene.schedule.warmup:
        timing["warmup"] = replace(WARMUP, limits=(1, WARMUP.limits[1]))
    for name, spec in timing.items():
        in_updates = replace(spec, slider=(spec.limits[0], max(steps, 2)))
        sliders[f"schedule.{name}"] = in_updates if spec.step == 1 else spec
    return sliders


def _sliders(scene: Scene, page: Page) -> dict[str, Setting]:
    """The numbers in force besides the optimizers' own, by their paths in the scene."""
    sliders = {f"settings.{name}": spec for name, spec in scene.entry.settings.items()}
    if page == "saddles":
        return anatomy.sliders(scene) | sliders
    sliders |= schedule_sliders(scene, scene.steps)
    if scene.noise:
        sliders["noise"] = NOISE
    if scene.particles:
        sliders["spread"] = SPREAD
    return sliders


def run_data(
    index: int, run: Run, convention: Convention, inner: bool, hurried: bool = False
) -> Data:
    kind, text, step = (
        ("", "…", None) if hurried else attrgetter("kind", "text", "step")(run.outcome)
    )
    return {
        "index": index,
        "kind": kind,
        "verdict": text,
        "divergedAt": step if kind == "diverged" else None,
        "arrivedAt": step if kind == "minimum" else None,
        "ending": text.split()[0].lower(),
        "lr": run.optimizer.lr,
        "epsilon": run.optimizer.epsilon(convention),
        "path": run.path,
        "loss": run.loss,
        "slope": length(run.gradient),
        "inner": {"gradient": run.gradient + run.noise, "step": run.step, **run.state}
        if inner
        else None,
    }


def _factors(scene: Scene) -> object:
    plan = scene.schedule
    return plan.schedule().factors(scene.steps) if plan.kind != "constant" or plan.warmup else None


@np.errstate(all="ignore")
def _swarm(scene: Scene) -> Data | None:
    if not scene.particles or scene.focused is None:
        return None
    surface, rule = scene.terrain(), scene.optimizers[scene.focused]
    cloud = scene.particles, scene.spread
    paths = swarm(surface, scene.start, scene.steps, rule, *cloud, **scene.options).paths
    stride = -(-scene.steps // SWARM_FRAMES)
    frames = paths[:, [*range(0, scene.steps, stride), scene.steps]].swapaxes(0, 1)
    shares = (frames - surface.corner) / surface.size
    inside = (surface.beyond(frames) <= 0)[..., None]
    return {
        "stride": stride,
        "units": SWARM_UNITS,
        "frames": np.where(inside, np.round(shares * SWARM_UNITS), -1).astype(np.int16),
        "tally": maps.tally(surface, *locate(surface, paths[:, -1])),
    }
