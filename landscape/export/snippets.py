"""A Python program that computes a scene with the public interface. Text enters it by repr."""

from typing import Any

from landscape.networks.convolution import CNN
from landscape.optim.base import Optimizer
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.network import MOST_DENSE, TABLE, NetworkScene, Upload
from landscape.scenes.parts import RaceScene
from landscape.scenes.scene import Scene
from landscape.views.networks.race import NetworkRace
from landscape.views.networks.slices import request
from landscape.views.page_scene import PageScene
from landscape.views.surfaces.saddles import probe_of

OPENING = (
    *("import sys", "", "import landscape as ls", ""),
    "# Results hold signs such as the true minus, which some consoles' encodings lack.",
    'if hasattr(sys.stdout, "reconfigure"):',
    '    sys.stdout.reconfigure(encoding="utf-8")',
    "",
)


def snippet(page_scene: PageScene, upload: Upload) -> str:
    page, scene = page_scene
    if isinstance(scene, ExperimentScene):
        options = scene.model_dump(include={"seed", "seeds", "convention"}) | scene.settings
        lines = [f"found = {_call('experiment', scene.experiment, **options)}"]
        lines.append("print(found.headline)")
    else:
        lines = _race(page, scene) if isinstance(scene, Scene) else _training(page, scene, upload)
    return "\n".join([*OPENING, *lines, ""])


def _call(function: str, /, *given: Any, **named: Any) -> str:
    parts = [*map(repr, given), *(f"{name}={value!r}" for name, value in named.items())]
    return f"ls.{function}({', '.join(parts)})"


def _rule(rule: Optimizer) -> str:
    return f"ls.{rule!r}"


def _shared(scene: RaceScene, **more: Any) -> list[str]:
    plan = scene.schedule.schedule()
    options = {"convention": scene.convention, "seed": scene.seed, **more}
    schedule = _call("Schedule", plan.kind, warmup=plan.warmup, **plan.settings)
    return [
        "optimizers = [",
        *(f"    {_rule(rule)}," for rule in scene.optimizers.values()),
        "]",
        f"options = {options!r}",
        f"options['schedule'] = {schedule}",
    ]


def _race(page: str, scene: Scene) -> list[str]:
    surface = _call("surface", scene.surface, **scene.settings)
    if scene.points:
        pairs = [*zip(scene.points[::2], scene.points[1::2], strict=True)]
        surface = _call("fit_line", pairs, standardize=bool(scene.settings["standardize"]))
    if scene.formula:
        home = scene.home_window
        sliders = {name.upper() if name in "xy" else name: v for name, v in scene.settings.items()}
        surface = _call("formula", scene.formula, x=home[:2], y=home[2:])
        surface = f"{surface[:-1]}, **{sliders!r})" if sliders else surface
    if page == "saddles":
        point = tuple(probe_of(scene).tolist())
        return [
            f"surface = {surface}",
            f"at = ls.anatomy(surface, {point})",
            "print(at.kind, at.hessian, at.eigenvalues, at.eigenvectors, sep='\\n')",
        ]
    lines = [
        f"surface = {surface}",
        *_shared(scene, noise=scene.noise),
        f"start, steps = {scene.start}, {scene.steps}",
        "runs = ls.race(surface, start, steps, optimizers, **options)",
        "for run in runs:",
        "    print(run.optimizer, run.outcome)",
    ]
    focus = f"optimizers[{_place(scene)}]"
    if scene.particles and scene.optimizers:
        cloud = f"{focus}, {scene.particles}, {scene.spread}"
        lines.append(f"swarm = ls.swarm(surface, start, steps, {cloud}, **options)")
    if page == "maps" and scene.optimizers:
        call = {
            "momentum": "momentum_map(surface, start, steps",
            "sweep": "rate_sweep(surface, start, steps, optimizers",
            "escape": "escape_times(surface, start, steps, optimizers",
        }.get(scene.map, f"start_map(surface, {focus}, steps")
        lines.append(f"found = ls.{call}, **options)")
    return lines


def _place(scene: RaceScene) -> int:
    return sum(index < (scene.focused or 0) for index in scene.optimizers)


def _training(page: str, scene: NetworkScene, upload: Upload) -> list[str]:
    data = _call("dataset", scene.data, **{"noise": scene.noise} if scene.generated else {})
    if scene.data == TABLE:
        reading = scene.model_dump(include={"target", "task", "decimal"})
        data = _call("read_table", "your-table.csv", **reading)
    net = scene.net
    shape = {"activation": net.activation, "init": net.init, "norm": net.norm, "bias": net.bias}
    shape |= {"head": net.head} if isinstance(net, CNN) else {}
    how = {"batch_size": scene.batch or None, "epochs": scene.epochs}
    lines = [
        f"data = {data}",
        f"net = {_call(type(net).__name__, net.widths, **shape)}",
        *_shared(scene, weight_decay=scene.weight_decay, **how),
        "runs = [ls.train(net, data, optimizer, **options) for optimizer in optimizers]",
        "for run in runs:",
        "    print(run.optimizer, run.verdict)",
    ]
    on_its_page = {"curvature": _curvature, "escape": _kicks, "slices": _slice}.get(page)
    if not (on_its_page and scene.optimizers):
        return lines
    return [*lines, f"run = runs[{_place(scene)}]", *on_its_page(NetworkRace.of(scene, upload))]


def _curvature(race: NetworkRace) -> list[str]:
    scene = race.scene
    if scene.tab == "seeds":
        return [
            f"for seed in {[(scene.seed + i) % 2**32 for i in range(scene.seeds)]}:",
            "    again = ls.train(net, data, run.optimizer, **options | {'seed': seed})",
            f"    found = ls.spectrum(again.loss_fn, again.params, tolerance={scene.tolerance})",
            "    print(seed, again.loss, found.minimum_ratio)",
        ]
    if scene.tab == "track":
        return [
            "for i in [*range(0, len(run.updates) - 1, 5), -1]:",
            "    ends = ls.extremes(run.loss_fn, run.params_at(i))",
            "    print(run.updates[i], ends.lowest, ends.highest)",
        ]
    at = "-1" if scene.at is None else f"abs(run.updates - {scene.at}).argmin()"
    lines = [
        f"params = run.params_at({at})",
        "ends = ls.extremes(run.loss_fn, params)",
        "print(ends.lowest, ends.highest)",
    ]
    if race.recipe.size > MOST_DENSE:
        return [*lines, "found = ls.density(run.loss_fn, params)"]
    whole = f"found = ls.spectrum(run.loss_fn, params, tolerance={scene.tolerance})"
    return [*lines, whole, "print(found.verdict)"]


def _kicks(race: NetworkRace) -> list[str]:
    scene = race.scene
    return [
        f"along_eigenvector = ls.kick(run, {scene.kick_at}, {scene.kick})",
        f"at_random = ls.kick(run, {scene.kick_at}, {scene.kick}, seed={scene.draw})",
        "print(along_eigenvector.verdict, at_random.verdict, sep='\\n')",
    ]


def _slice(race: NetworkRace) -> list[str]:
    scene, (ask, looks) = race.scene, request(race)
    places = [*scene.optimizers]
    twin = f"ls.train(net, data, run.optimizer, **options | {{'seed': {ask.runs[-1].seed}}})"
    shown = ", ".join(f"runs[{places.index(i)}]" if i in places else twin for i in looks)
    options = {"centre": [*looks].index(race.focus), "update": scene.at, "span": ask.span}
    named = options | {"resolution": ask.resolution, "seed": ask.draw, "weights": ask.weights}
    return [
        f"shown = [{shown}]",
        f"found = ls.slice_runs(shown, {ask.plane!r}, **{named!r})",
        "print(found.centre_loss, found.loss.shape)",
    ]
