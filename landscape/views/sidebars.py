"""The controls that more than one kind of scene has, and the sidebar of the experiments."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from landscape.experiments.base import SEEDS
from landscape.experiments.catalogue import EXPERIMENTS, PAGES
from landscape.optim.base import CONVENTIONS
from landscape.optim.schedules import SCHEDULES, WARMUP
from landscape.runtime.settings import Setting
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.presets import Presets
from landscape.text.messages import tr
from landscape.views.controls import (
    Example,
    Examples,
    Group,
    NumberBox,
    PageControls,
    PageHeading,
    Switch,
    command,
    menu,
)

MORE = tr("More settings")
SEED = NumberBox("seed", tr("Seed"), (0, 2**32 - 1), 1)
CONVENTION = menu(
    "convention",
    tr("Equations as in"),
    CONVENTIONS,
    style="inline",
    help=tr(
        "Lectures and PyTorch define AdaGrad, RMSProp, momentum's m and BatchNorm's averages "
        "differently. In a race, open an optimizer's row to see the equation in force."
    ),
)
SCHEDULE = menu(
    "schedule.kind",
    tr("Schedule"),
    {name: shape.label for name, shape in SCHEDULES.items()},
    notes={
        k: tr("Rate at update t: {equation}", equation=v.equation)
        for k, v in SCHEDULES.items()
        if k != "constant"
    },
)
SCALES = (
    Switch("equal_axes", tr("Equal axis scales")),
    Switch("height", tr("Log heights in 3D"), "log", "linear"),
    Switch("eigenvalues", tr("Eigenvalues in labels")),
)


def warm_up(tenth: float, per: str) -> Switch:
    return Switch("schedule.warmup", tr("Warm-up"), tenth, 0, per)


def schedule_sliders() -> dict[str, Setting]:
    """The player shows those that the scene uses."""
    settings = {name: spec for shape in SCHEDULES.values() for name, spec in shape.settings.items()}
    settings["warmup"] = replace(WARMUP, limits=(1, WARMUP.limits[1]))
    return under("schedule", settings)


def under(field: str, settings: Mapping[str, Setting]) -> dict[str, Setting]:
    return {f"{field}.{name}": spec for name, spec in settings.items()}


def examples(presets: Presets[Any], page: str, subject: str) -> Examples:
    offered = {name: presets[name] for name in presets.offered(page, subject)}
    return Examples([Example(k, one.title, one.note, one.scene) for k, one in offered.items()])


def experiment_controls(page: str, scene: ExperimentScene, _: object) -> PageControls:
    chosen, titles = EXPERIMENTS[scene.experiment], {one.name: one.title for one in PAGES[page]}
    seeds = NumberBox("seeds", tr("Seeds in a band"), SEEDS.limits, 1)
    sidebar = [
        menu(command("subject"), tr("Experiment"), titles, value=scene.experiment, style="radios"),
        Group([SEED, seeds, CONVENTION], MORE),
    ]
    return PageControls(PageHeading(chosen.title, chosen.about), sidebar)
