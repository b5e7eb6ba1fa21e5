"""Runs arms on the same seeds, and draws them as bands over training or across a sweep."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from landscape.experiments.base import CommonSettings, Finding, Findings
from landscape.experiments.captions import final, told
from landscape.figures.bands import banded, places_axis, upright
from landscape.figures.board import Fact
from landscape.figures.panels import MUTED, Panel, RunStyle, series, shares, spanning, until
from landscape.figures.scales import Axis
from landscape.networks.data import Dataset
from landscape.networks.datasets import dataset
from landscape.networks.model import MLP, Network
from landscape.networks.recipe import Recipe
from landscape.optim.base import Optimizer
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.memory import remembered
from landscape.text.messages import joined, tr

LOSS, ACCURACY = 0, 1


class Arm(NamedTuple):
    look: RunStyle
    recipe: Recipe
    place: float = 0
    """Along a sweep, in which one look has an arm at each place."""


Done = Mapping[Arm, Floats]
"""What was measured of each finished arm, by seed first."""
Values = dict[str, Floats]


@cache
def digits(rows: int = 1280) -> Dataset:
    """Returns the digits with `rows` of them for training and the rest for testing."""
    whole = dataset("digits")
    return replace(whole, test_share=1 - rows / len(whole.targets))


def relu(width: int, depth: int, init: str | float = "he", **more: Any) -> MLP:
    return MLP((width,) * depth, "relu", init, **more)


def recipe(
    common: CommonSettings, net: Network, rule: Optimizer, batch: int, updates: int, **more: Any
) -> Recipe:
    """Returns a recipe that uses the digits and few checkpoints, unless `more` says otherwise."""
    given: dict[str, Any] = {"data": digits(), "intervals": 15, "convention": common.convention}
    return Recipe(net, optimizer=rule, batch_size=batch, updates=updates, **given | more)


def on_seeds(common: CommonSettings, base: Recipe) -> list[Recipe]:
    """Returns the recipe once for each seed. A seed gives every arm the same random numbers."""
    return [replace(base, seed=seed) for seed in common.seeds]


def paired(
    common: CommonSettings, arms: Sequence[Arm], measure: Callable[[Recipe], Any]
) -> Iterator[Done]:
    """Measures each arm on every seed, and yields all results so far each time an arm finishes."""

    def one(arm: Arm) -> Floats:
        found = []
        for i, own in enumerate(on_seeds(common, arm.recipe)):
            with progress.part(tr("Training"), i, len(common.seeds)):
                found.append(measure(own))
        return np.array(found)

    done: dict[Arm, Floats] = {}
    for arm, found in zip(arms, progress.together(tr("Training"), one, arms), strict=True):
        yield (done := done | {arm: found})


@remembered
def scores(own: Recipe) -> Floats:
    """Returns the training loss and test accuracy by checkpoint. A diverged run has no accuracy."""
    run, found = own.run(), np.full((2, len(own.marks)), np.nan)
    for i in range(len(run.updates)):
        found[LOSS, i] = run.in_training(i).loss
        found[ACCURACY, i] = run.in_test(i).accuracy if run.diverged_at is None else np.nan
    return found


def walked(own: Recipe) -> Floats:
    """Returns the two parameters at each checkpoint, and NaN once the run has diverged."""
    points = own.run().checkpoints
    return np.pad(points, ((0, len(own.marks) - len(points)), (0, 0)), constant_values=np.nan)


def compared(
    common: CommonSettings, arms: Sequence[Arm], conclude: Callable[[Values], str]
) -> Findings:
    """Trains the arms and yields their curves. The last finding has the final accuracies as values.

    `conclude` writes the headline from each arm's whole curve of test accuracy.
    """
    for done in paired(common, arms, scores):
        curves = {arm.look.label: found[:, ACCURACY] for arm, found in done.items()}
        values = {name: final(curve) for name, curve in curves.items()}
        drawn = Finding(
            main=[accuracy_over_time(done), loss_over_time(done)],
            caption=describe(common, arms[0].recipe),
            facts=[Fact(arm.look.label, told(values[arm.look.label]), arm.look) for arm in done],
        )
        whole = len(done) == len(arms)
        yield replace(drawn, headline=conclude(curves), values=values) if whole else drawn


def swept(
    common: CommonSettings, arms: Sequence[Arm], foot: str, conclude: Callable[[Values], str]
) -> Iterator[Finding]:
    """Trains the arms and yields a chart of their final test accuracy against their place.

    The last finding's values are each look's final test accuracy, by [seed, place].
    """
    ends = [arm._replace(recipe=replace(arm.recipe, intervals=1)) for arm in arms]
    across = places_axis(sorted({arm.place for arm in arms}))
    for done in paired(common, ends, scores):
        finals = {arm: found[:, ACCURACY, -1] for arm, found in done.items()}
        drawn = Finding(main=[accuracy_by_place(finals, across, foot)])
        values = {look.label: found for look, (_, found) in by_look(finals).items()}
        whole = len(done) == len(arms)
        yield replace(drawn, headline=conclude(values), values=values) if whole else drawn


def by_look(done: Done) -> dict[RunStyle, tuple[Floats, Floats]]:
    """Groups the arms by look, and returns each look's places and its values by [seed, place]."""
    groups = {arm.look: [other for other in done if other.look == arm.look] for arm in done}
    return {
        look: (np.array([arm.place for arm in own]), np.stack([done[arm] for arm in own], axis=1))
        for look, own in groups.items()
    }


def describe(common: CommonSettings, own: Recipe, net: str = "") -> str:
    rows = tr(
        "{rows:,} digits in batches of {size:,}", rows=own.batches.rows, size=own.batches.size
    )
    net = net or own.net.describe(own.data.features.shape[1], own.data.outputs)
    return joined(tr("{net}, on {rows}.", net=net, rows=rows), bands_of(common))


def bands_of(common: CommonSettings) -> str:
    return tr("Lines are medians, and bands span {seeds} seeds.", seeds=len(common.seeds))


def accuracy_axis(values: Sequence[Floats]) -> Axis:
    return shares(max(spanning(values).low, 0))


def accuracy_over_time(done: Done) -> Panel:
    found = {arm: values[:, ACCURACY] for arm, values in done.items()}
    return by_update(tr("Test accuracy"), found, shares(), name="test-accuracy")


def loss_over_time(done: Done) -> Panel:
    found = {arm: values[:, LOSS] for arm, values in done.items()}
    # A run that diverges leaves by the top.
    ceiling = 30 * min(loss[:, 0].max() for loss in found.values())
    fitted = [np.minimum(loss, ceiling) for loss in found.values()]
    return by_update(tr("Training loss"), found, spanning(fitted, log=True), name="training-loss")


def with_losses(look: RunStyle, values: Floats) -> RunStyle:
    """Returns the style with the number of seeds that diverged added to its label, if any did."""
    lost = int(np.isnan(final(values)).sum())
    if lost == len(values):
        return look.named(tr("{label} (all diverged)", label=look.label))
    return (
        look.named(tr("{what} ({count} diverged)", what=look.label, count=lost)) if lost else look
    )


def by_update(title: str, done: Done, axis: Axis, keyed: bool = True, *, name: str) -> Panel:
    marks = []
    for (look, own, _), values in done.items():
        marks += banded(own.marks, values, with_losses(look, values) if keyed else look.named(""))
    return Panel(
        title, until(max(arm.recipe.updates for arm in done)), axis, marks, tr("update"), name=name
    )


def accuracy_by_place(finals: Done, across: Axis, foot: str) -> Panel:
    axis, marks = accuracy_axis(list(finals.values())), []
    for i, (look, (places, found)) in enumerate(by_look(finals).items()):
        marks += banded(places, found, look, dots=True)
        lost = places[np.isnan(found).any(axis=0)]
        height = axis.low + (0.03 + 0.035 * i) * (axis.high - axis.low)
        marks.append(series("crosses", lost, np.full(len(lost), height), look.named("")))
    if any(np.isnan(found).any() for found in finals.values()):
        marks.append(series("crosses", [], [], MUTED.named(tr("a seed diverged"))))
    return Panel(tr("Test accuracy"), across, axis, marks, foot, name="test-accuracy")


def marked(panel: Panel, place: float) -> Panel:
    return replace(panel, series=[upright(place, panel.y), *panel.series])
