"""A Python program that computes a scene with the public interface. Text enters it by repr."""

from typing import Any

from landscape.networks.convolution import CNN
from landscape.optim.base import Optimizer
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.network import TABLE, NetworkScene
from landscape.scenes.parts import RaceScene
from landscape.scenes.scene import Scene
from landscape.views.files import PageScene
from landscape.views.surfaces.saddles import probe_of


def snippet(page_scene: PageScene) -> str:
    page, scene = page_scene
    if isinstance(scene, ExperimentScene):
        options = scene.model_dump(include={"seed", "seeds", "convention"}) | scene.settings
        lines = [f"found = {_call('experiment', scene.experiment, **options)}"]
        lines.append("print(found.headline)")
    else:
        lines = _race(page, scene) if isinstance(scene, Scene) else _training(page, scene)
    return "\n".join(["import landscape as ls", "", *lines, ""])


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
            "print(at.kind, at.eigenvalues)",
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


def _training(page: str, scene: NetworkScene) -> list[str]:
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
    if page != "train" and scene.optimizers:
        update = scene.kick_at if page == "escape" else scene.at
        at = "-1" if update is None else f"abs(run.updates - {update}).argmin()"
        lines += [
            f"run = runs[{_place(scene)}]",
            f"ends = ls.extremes(run.loss_fn, run.params_at({at}))",
            "print(ends.lowest, ends.highest)",
        ]
    return lines
