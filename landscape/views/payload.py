"""What the player is told about a scene. player/types.d.ts describes the same shapes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from landscape.figures.layers import LAYERS
from landscape.figures.scales import BANDS
from landscape.maps.ends import locate
from landscape.optim.base import CONVENTIONS, RULES, SYMBOLS, Optimizer
from landscape.optim.schedules import SCHEDULES, WARMUP, Schedule
from landscape.runtime import progress
from landscape.runtime.settings import Setting
from landscape.scenes.links import write_link
from landscape.scenes.parts import MOST_RUNS, RATE, RATE_SCALE, RaceScene
from landscape.scenes.scene import MOST_PARTICLES, MOST_STEPS, Page, Scene
from landscape.surfaces.conditions import NOISE
from landscape.surfaces.critical import critical_points
from landscape.surfaces.race import Run
from landscape.surfaces.surface import Surface, length
from landscape.surfaces.survey import survey
from landscape.surfaces.swarm import SPREAD, swarm
from landscape.surfaces.taped import tapes_of
from landscape.text.errors import InputError
from landscape.text.numbers import sentence
from landscape.views.surfaces import anatomy, maps
from landscape.views.surfaces.grid import Data, grid, grid_key

QUICK_UPDATES = 10_000
SWARM_FRAMES = 500
SWARM_UNITS = 30_000

_WARMUP = replace(WARMUP, limits=(1, WARMUP.limits[1]))
RACE_SLIDERS = {
    **{f"schedule.{k}": v for shape in SCHEDULES.values() for k, v in shape.settings.items()},
    **{"schedule.warmup": _WARMUP, "noise": NOISE, "spread": SPREAD},
}
CONDITIONS = {
    "conventions": CONVENTIONS,
    "schedules": {
        name: {"label": shape.label, "equation": shape.equation, "settings": shape.settings}
        for name, shape in SCHEDULES.items()
    },
    "layers": {name: layer.label for name, layer in LAYERS.items()},
    "limits": {"steps": (1, MOST_STEPS), "particles": (0, MOST_PARTICLES), "seed": (0, 2**32 - 1)},
}


def result(scene: Scene, page: Page = "race", known_grid: str = "") -> Data:
    """The server's paths with their verdicts; and the grid, unless the player holds it."""
    if scene.steps * len(scene.runs) > QUICK_UPDATES:
        progress.slow()
    # First, since a race on a new surface compiles all that it needs side by side.
    content = _content(scene, page)
    point = anatomy.probe_of(scene) if page == "saddles" else np.array(scene.start)
    runs = content.get("runs")
    return {
        **outline(scene, page),
        "point": np.array(
            [*point, runs[0]["loss"][0] if runs else scene.shown_surface().loss(point)]
        ),
        "grid": None if grid_key(scene) == known_grid else grid(scene),
        "mapKey": maps.map_key(scene) if page == "maps" else "",
        "lowest": _lowest(scene),
        "mapIgnores": maps.unused_fields(scene),
        **content,
    }


def outline(scene: Scene, page: Page) -> Data:
    """What is known before anything is computed. With the fixtures, the player can race from it."""
    known = {"scene": scene.model_dump(), "link": write_link(scene), "focus": scene.focused}
    return known | {"sliders": sliders(scene, page), "runs": [], "probed": page == "saddles"}


def _content(scene: Scene, page: Page) -> Data:
    try:
        if page == "saddles":
            return {"anatomy": anatomy.dissect(scene)}
        runs = [run_data(i, run) for i, run in scene.race().items()]
        rates = factors(scene.schedule.schedule(), scene.steps)
        return {"runs": runs, "swarm": _swarm(scene), "factors": rates}
    except InputError as error:
        # The scene is sound, but its point has been put where the loss is not defined.
        return {"warning": sentence(str(error))}


def fixtures(scene: Scene) -> Data:
    """What no edit in the player can change: the surface's tapes, and all that is on offer."""
    surface = scene.surface_in(scene.home_window)
    return {"live": live_surface(surface), **rule_fixtures(RULES), **CONDITIONS}


def live_surface(surface: Surface) -> Data:
    home = surface.x + surface.y
    return {"tapes": tapes_of(surface), "axes": surface.axes, "home": home, "bands": BANDS}


def _lowest(scene: Scene) -> object:
    """The lowest minimum found, be it a kink; of several as low, the one nearest to the start."""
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
        timing["warmup"] = _WARMUP
    for name, spec in timing.items():
        in_updates = replace(spec, slider=(spec.limits[0], max(steps, 2)))
        sliders[f"schedule.{name}"] = in_updates if spec.step == 1 else spec
    return sliders


def sliders(scene: Scene, page: Page) -> dict[str, Setting]:
    """By their paths in the scene, besides the optimizers' own. The player shows those in force."""
    own = surface_sliders(scene.entry.settings)
    return anatomy.sliders(scene) | own if page == "saddles" else own | RACE_SLIDERS


def surface_sliders(settings: Mapping[str, Setting]) -> dict[str, Setting]:
    return {f"settings.{name}": spec for name, spec in settings.items()}


def run_data(index: int, run: Run) -> Data:
    kind, text, step = run.outcome.kind, run.outcome.text, run.outcome.step
    return {
        "index": index,
        "kind": kind,
        "verdict": text,
        "divergedAt": step if kind == "diverged" else None,
        "arrivedAt": step if kind == "minimum" else None,
        "ending": text.split()[0].lower(),
        "lr": run.optimizer.lr,
        "epsilon": run.optimizer.epsilon(run.conditions.convention),
        "path": run.path,
        "loss": run.loss,
        "slope": length(run.gradient),
        "inner": {"gradient": run.gradient + run.noise, "step": run.step, **run.state},
    }


def factors(plan: Schedule, steps: int) -> object:
    return plan.factors(steps) if plan != Schedule() else None


@np.errstate(all="ignore")
def _swarm(scene: Scene) -> Data | None:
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
    return {
        "stride": stride,
        "units": SWARM_UNITS,
        "frames": np.where(inside, np.round(shares * SWARM_UNITS), -1).astype(np.int16),
        "tally": maps.tally(surface, *locate(surface, paths[:, -1])),
    }
