"""The options of each kind of question that a slide can ask, and the right one for a result."""

from collections.abc import Mapping

from landscape.experiments.captions import beats
from landscape.runtime.arrays import Floats
from landscape.scenes.base import BaseScene
from landscape.scenes.scene import Scene
from landscape.surfaces.race import Run
from landscape.text.messages import tr, with_commas
from landscape.text.numbers import number
from landscape.views.payload import Answer

FATES = (
    *(tr("Reaches a minimum"), tr("Stalls elsewhere"), tr("Keeps bouncing"), tr("Diverges")),
    tr("Is still on its way"),
)
FATE_OF = {"minimum": 0, "saddle": 1, "maximum": 1, "plateau": 1}
FATE_OF |= {"oscillating": 2, "diverged": 3, "moving": 4}
POINTS = {
    "minimum": tr("A minimum"),
    "maximum": tr("A maximum"),
    "saddle": tr("A saddle"),
    "degenerate": tr("It cannot tell"),
}
NONE_FIRST, NO_WINNER = tr("None first"), tr("No clear winner")
OPTIONS = {"fate": FATES, "point": [*POINTS.values()], "first": [NONE_FIRST]}
"""Those that are the same in every scene. The player has them, to mark its own races."""


def standard_question(kind: str, scene: BaseScene) -> str:
    """The twin of player/slides/question.js."""
    if kind == "fate" and isinstance(scene, Scene) and scene.focused is not None:
        run, rate = scene.looks[scene.focused].label, scene.optimizers[scene.focused].lr
        if not rate:
            return tr("How does {run} end?", run=run)
        return tr("{run} has η = {rate}. How does it end?", run=run, rate=number(rate, 6))
    return {
        "first": tr("Which settles at a minimum first?"),
        "point": tr("What does the Hessian say about this point?"),
        "best": tr("Which does best?"),
        "choice": tr("Which is right?"),
    }.get(kind, "")


def about_race(scene: Scene, runs: Mapping[int, Run]) -> dict[str, Answer]:
    """Which run reaches a minimum first, and how does the run in focus end?"""
    times = [run.outcome.step if run.outcome.kind == "minimum" else None for run in runs.values()]
    best = min((time for time in times if time is not None), default=None)
    alone = best is not None and times.count(best) == 1
    names = [_name(scene, index) for index in runs]
    fate = None if scene.focused is None else FATE_OF[runs[scene.focused].outcome.kind]
    return {
        "first": Answer([*names, NONE_FIRST], times.index(best) if alone else len(runs)),
        "fate": Answer(FATES, fate),
    }


def _name(scene: Scene, index: int) -> str:
    """With the settings in which it differs from other runs of its rule."""
    own = scene.runs[index]
    twins = [other for other in scene.runs if other.rule == own.rule]
    settings = with_commas(
        tr(
            "{name} = {value:g}",
            name=spec.brief,
            value=getattr(own, name),
        )
        for name, spec in own.kind.settings.items()
        if any(getattr(twin, name) != getattr(own, name) for twin in twins)
    )
    label = scene.looks[index].label
    return tr("{run}, {settings}", run=label, settings=settings) if settings else label


def about_point(kind: str) -> dict[str, Answer]:
    """What does the Hessian make of the point?"""
    return {"point": Answer(OPTIONS["point"], [*POINTS].index(kind) if kind in POINTS else None)}


def about_arms(values: Mapping[str, Floats]) -> dict[str, Answer]:
    """Which arm is the most accurate, at the end of its sweep if it has one?"""
    if not values or not all(found.ndim and found.size for found in values.values()):
        return {}
    ends = [found.reshape(len(found), -1)[:, -1] for found in values.values()]
    if len({len(end) for end in ends}) > 1:
        return {}
    ahead = [all(beats(one, other) for other in ends if other is not one) for one in ends]
    return {"best": Answer([*values, NO_WINNER], [*ahead, True].index(True))}
