"""How batches are dealt: in what order, and at what cost."""

import time
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from landscape.experiments.arms import Arm, Values, compared, digits, on_seeds, recipe, relu
from landscape.experiments.base import (
    CommonSettings,
    Finding,
    Findings,
    OptionsKnob,
    count,
    experiment,
    factor,
)
from landscape.experiments.captions import beats, either, ends, roughly, told
from landscape.figures.bands import band_of, banded, places_axis
from landscape.figures.board import Fact
from landscape.figures.panels import (
    BLUE,
    HUES,
    ORANGE,
    Panel,
    RunStyle,
    series,
    shares,
    spanning,
    until,
)
from landscape.networks.data import Dataset
from landscape.networks.loop import drive
from landscape.networks.losses import predicted
from landscape.networks.recipe import Recipe
from landscape.optim.rules import GD
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.runtime.device import describe_device
from landscape.runtime.memory import remembered
from landscape.text.messages import alternatives, joined, plural, tr
from landscape.text.numbers import number

SIZES = (1, 4, 16, 64, 256, 1280)
TIMED = 0.04
"""Seconds that a timed run lasts at least, so that starting it counts for little."""


@cache
def sorted_digits() -> Dataset:
    order = np.argsort(digits().targets, kind="stable")
    return replace(digits(), features=digits().features[order], targets=digits().targets[order])


@experiment(
    tr("Shuffling"),
    tr("The same digits, dealt in order of class or shuffled anew for each epoch."),
    {tr("Control: 30 epochs"): {"epochs": 30}},
    epochs=count(tr("epochs"), 1, 1, 40),
    rate=factor(tr("learning rate η"), 0.1, 0.001, 1),
)
def shuffling(common: CommonSettings, epochs: int, rate: float) -> Findings:
    own = recipe(common, relu(64, 1), GD(rate), 32, 40 * epochs, data=sorted_digits(), intervals=20)
    arms = [
        Arm(ORANGE.named(tr("sorted")), replace(own, shuffle=False)),
        Arm(BLUE.named(tr("shuffled")), own),
    ]

    def conclude(found: Values) -> str:
        ordered, mixed = found.values()
        why = tr("The shuffled order is ahead.")
        if beats(mixed, ordered):
            late = np.array([_late_answers(one) for one in on_seeds(common, arms[0].recipe)])
            if (late > 0.5).all():
                why = tr(
                    "The sorted net answers 7, 8 or 9 for {late} of the test digits: the last "
                    "classes seen win.",
                    late=told(late),
                )
        level = tr("The sorted batches are still biased, but that leaves no clear gap at the end.")
        verdict = either(mixed, ordered, why, tr("Here the sorted order is ahead."), level)
        return joined(
            tr(
                "In {epochs}, sorted data {ordered} and shuffled data {mixed}.",
                epochs=plural("{count} epoch", "{count} epochs", epochs),
                ordered=ends(ordered),
                mixed=ends(mixed),
            ),
            verdict,
        )

    mixes = [_class_mix(arm._replace(recipe=on_seeds(common, arm.recipe)[0])) for arm in arms]
    for found in compared(common, arms, conclude):
        caption = joined(found.caption, tr("Each digit has its own colour."))
        yield replace(found, main=[*mixes, found.main[0]], side=found.main[1:], caption=caption)


@remembered
def _late_answers(own: Recipe) -> float:
    """Returns the share of the test digits that the trained net puts in the last three classes."""
    if (run := replace(own, intervals=1).run()).diverged_at is not None:
        return np.nan
    return float(np.mean(predicted(run.outputs(own.data.test.x)[-1]) >= 7))


def _class_mix(arm: Arm) -> Panel:
    batches, y = arm.recipe.batches, arm.recipe.data.train.y
    parts = [np.bincount(y[rows], minlength=10) for rows in islice(batches, batches.per_epoch)]
    tops, edges = np.cumsum(parts, axis=1).T / batches.size, np.arange(len(parts) + 1)
    bars = [
        series("bars", edges, top, hue, base)
        for top, base, hue in zip(tops, [0 * tops[0], *tops[:-1]], HUES[:10], strict=True)
    ]
    title = tr("Classes in each {order} batch", order=arm.look.label)
    return Panel(
        title,
        until(len(parts)),
        shares(),
        bars,
        tr("batch of the first epoch"),
        name="classes-in-each-batch",
    )


@remembered
def seconds_per_update(own: Recipe) -> float:
    problem, params, updates = own.problem(), own.initial(), 1
    while True:
        began, marks = time.perf_counter(), np.array([0, updates])
        drive(
            problem, own.optimizer, params, np.full(updates, own.optimizer.lr), own.batches, marks
        )
        took = time.perf_counter() - began
        # The first run may have compiled.
        if updates > 1 and took >= TIMED:
            return took / updates
        updates = max(2 * updates, int(1.3 * TIMED * updates / took))


def _timing_panel(title: str, times: np.ndarray, look: RunStyle, *, name: str) -> Panel:
    """Plots times by [seed, batch size], for the batch sizes that have been timed so far."""
    marks = banded(np.array(SIZES[: times.shape[1]]), times, look, dots=True)
    up = spanning([times], log=True)
    return Panel(title, places_axis(SIZES), up, marks, tr("batch size"), name=name)


@experiment(
    tr("What a batch costs"),
    tr("The same net is timed at each batch size, on the device that runs this app."),
    {tr("Control: a tiny net"): {"width": 4}},
    width=OptionsKnob.among(tr("width"), 128, 4, 32, 128, 512),
)
def cost(common: CommonSettings, width: int) -> Findings:
    times: list[list[float]] = []
    net = relu(width, 1)
    for size in SIZES:
        # One at a time, or the runs would slow each other.
        with progress.part(tr("Timing"), len(times), len(SIZES)):
            runs = on_seeds(common, recipe(common, net, GD(0.001), size, 1))
            times.append([1000 * seconds_per_update(own) for own in runs])
        sizes, update = np.array(SIZES[: len(times)]), np.transpose(times)
        values = {"update": update, "epoch": update * SIZES[-1] / sizes}
        panels = [
            _timing_panel(
                tr("Milliseconds for one update"),
                update,
                ORANGE,
                name="milliseconds-for-one-update",
            ),
            _timing_panel(
                tr("Milliseconds for one epoch"),
                values["epoch"],
                BLUE,
                name="milliseconds-for-one-epoch",
            ),
        ]
        caption = tr(
            "{net}, in float64 on this {device}, leaving compilation out. Lines are medians, and "
            "bands span {seeds} timings, which other work slows. An update's time stays flat only "
            "while the device has lanes to spare, as a GPU has.",
            net=net.describe(64, 10),
            device=describe_device(),
            seeds=len(common.seeds),
        )
        yield (drawn := Finding(main=panels, caption=caption))
    epoch = values["epoch"]
    yield replace(
        drawn,
        headline=_costs(update, epoch),
        facts=[
            Fact(
                tr("epoch, B = {size:,}", size=SIZES[i]), tr("{time} ms", time=roughly(epoch[:, i]))
            )
            for i in (0, 3, 5)
        ],
        values=values,
    )


def _costs(update: Floats, epoch: Floats) -> str:
    times, epochs = band_of(update).middle, band_of(epoch)
    doubled = [size for size, took in zip(SIZES, times, strict=True) if took >= 2 * times[0]]
    growth = (
        tr("has doubled by B = {doubled:,}", doubled=doubled[0]) if doubled else tr("never doubles")
    )
    # Sizes whose bands reach down to the lowest line's band cannot be told from it.
    tied = epochs.low <= epochs.high[epochs.middle.argmin()]
    quickest = [f"{size:,}" for size in np.array(SIZES)[tied]]
    return tr(
        "On this {device}, the median time of an update {growth}, and all rows take {factor} times "
        "as long as one. An epoch is quickest at B = {sizes}.",
        device=describe_device(),
        growth=growth,
        factor=number(times[-1] / times[0], 2),
        sizes=alternatives(quickest),
    )
