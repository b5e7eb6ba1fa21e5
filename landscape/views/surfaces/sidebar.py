"""The heading and the sidebar of a page about a surface."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
from latex2mathml.converter import convert

from landscape.expressions.parse import LONGEST, remarks
from landscape.figures.layers import LAYERS
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.scenes.scene import MOST_PARTICLES, MOST_POINTS, MOST_STEPS, TITLES, WIDEST, Scene
from landscape.surfaces.fitting import standardizing
from landscape.text.messages import joined, tr
from landscape.text.numbers import number
from landscape.views import sidebars
from landscape.views.controls import (
    Control,
    Group,
    NumberBox,
    PageControls,
    PageHeading,
    PointsBox,
    Switch,
    TextBox,
    command,
    menu,
)

HINT = tr(
    "Use x and y, or name two as in L(w, b) = …; other letters become sliders. Enter applies it."
)

_mathml = lru_cache(64)(convert)


def controls(page: str, scene: Scene, _: object) -> PageControls:
    entry = scene.entry
    heading = PageHeading(entry.title, entry.shows, mathml=_mathml(entry.equation))
    sidebar: list[Control] = [menu(command("subject"), tr("Surface"), TITLES, value=scene.surface)]
    if scene.formula and scene.window:
        about = joined(*remarks(scene.formula)) or HINT
        heading = PageHeading(entry.title, about, "", heading.mathml, formula_box(scene.formula))
        labels = [
            label
            for axis in entry.axes
            for label in (tr("{axis} from", axis=axis), tr("{axis} to", axis=axis))
        ]
        boxes = [
            NumberBox(
                command(f"edge.{i}"),
                label,
                (-WIDEST, WIDEST),
                0,
                whole=False,
                value=scene.window[i],
            )
            for i, label in enumerate(labels)
        ]
        sidebar += [Group(boxes[:2]), Group(boxes[2:])]
    if fitted := scene.fitted:
        heading = replace(heading, about=_about_line(scene, fitted.settings))
    sidebar.append(sidebars.examples(SURFACE_PRESETS, page, scene.surface))
    return PageControls(heading, sidebar, settings(page, scene))


def _about_line(scene: Scene, summary: Mapping[str, float]) -> str:
    if scene.settings["standardize"]:
        mean, std = (number(one, 6) for one in standardizing(np.array(scene.points)[::2]))
        return tr(
            "Each place (w, b) is a line y = w·(x − μ)/σ + b, with μ = {mean} and σ = {std}.",
            mean=mean,
            std=std,
        )
    # The Hessian's trace squared over its determinant is about its condition number.
    if (summary["mean_x"] ** 2 + summary["variance"] + 1) ** 2 > 1000 * summary["variance"] > 0:
        return tr("These x make so narrow a valley that no one rate suits it. Try “standardize x”.")
    return scene.entry.shows


def formula_box(text: str) -> TextBox:
    placeholder = tr("A loss in x and y, up to {limit} characters", limit=LONGEST)
    # Longer text is let in, so that it is refused by name and not cut short unseen.
    return TextBox(
        command("formula"), tr("Formula"), text, 10 * LONGEST, placeholder, on_enter=True
    )


def settings(
    page: str, scene: Scene, recorded_layers: Iterable[str] | None = None
) -> list[Control]:
    """Returns the sidebar's settings.

    With no server there is one seed, and only recorded layers.
    """
    offered = list(LAYERS if recorded_layers is None else recorded_layers)
    layers = [Switch("layers", v.label, name) for name, v in LAYERS.items() if name in offered]
    looks = [*layers, *sidebars.SCALES]
    points = [PointsBox(MOST_POINTS)] if scene.points else []
    if page == "saddles":
        return [*points, Group(looks, sidebars.MORE)]
    more = [
        sidebars.SCHEDULE,
        sidebars.warm_up(0.1, per="steps"),
        Switch("noise", tr("Gradient noise"), 1, 0),
        NumberBox("particles", tr("Swarm particles"), (0, MOST_PARTICLES), 100),
        *([sidebars.SEED] if recorded_layers is None else []),
    ]
    steps = NumberBox("steps", tr("Steps"), (1, MOST_STEPS), 100)
    return [*points, steps, Group([*more, sidebars.CONVENTION, *looks], sidebars.MORE)]
