"""Convolutions against dense layers, on digits that move."""

from dataclasses import replace
from functools import cache

import numpy as np
from jax import Array

from landscape.experiments import arms as lab
from landscape.experiments.arms import Arm, digits, paired, recipe, relu
from landscape.experiments.base import (
    CommonSettings,
    Finding,
    Findings,
    OptionsKnob,
    count,
    experiment,
)
from landscape.experiments.captions import beats, close, gets
from landscape.experiments.slice_panels import slice_panels
from landscape.figures.board import Fact
from landscape.figures.panels import BLUE, GREEN, ORANGE, Panel
from landscape.figures.pictures import shaded
from landscape.figures.scales import Axis
from landscape.networks import losses
from landscape.networks.convolution import CNN
from landscape.networks.data import Dataset, Rows
from landscape.networks.losses import Problem
from landscape.networks.model import Params
from landscape.networks.recipe import Recipe
from landscape.networks.studies import trained
from landscape.optim.adaptive import Adam
from landscape.optim.schedules import Schedule
from landscape.runtime import compiled
from landscape.runtime.arrays import Floats
from landscape.runtime.memory import remembered
from landscape.text.messages import joined, plural, tr

SIDE = 12
SHIFTS = (0, 1, 2)
"""The margin is two pixels, so no digit leaves the frame."""


@cache
def framed_digits() -> Dataset:
    images = np.pad(digits().features.reshape(-1, 8, 8) / 16, ((0, 0), (2, 2), (2, 2)))
    return replace(digits(), features=images.reshape(len(images), -1), scaling="none")


def _moved(rows: Rows, shift: int) -> Rows:
    return rows._replace(x=np.roll(rows.x.reshape(-1, SIDE, SIDE), shift, 2).reshape(rows.x.shape))


@remembered
def _by_shift(own: Recipe) -> Floats:
    return np.array([trained(own).in_test(-1, _moved(own.data.test, n)).accuracy for n in SHIFTS])


def _first_layer(problem: Problem, params: Params) -> Array:
    return losses.forward(problem, params)[1][0].after[0]


def _maps(own: Recipe, shift: int) -> list[Panel]:
    """Draws a test digit and the CNN's first eight feature maps, both in place and shifted."""
    run = trained(own)

    def panel(title: str, by: int, *, name: str) -> Panel:
        rows = _moved(Rows(*(part[:1] for part in own.data.test)), by)
        maps = np.moveaxis(
            np.asarray(compiled.run(_first_layer, run.testing(rows), run.params)), 2, 0
        )
        strongest = maps[np.argsort(-maps.max(axis=(1, 2)), kind="stable")[:8]]
        tiles = np.array([rows.x.reshape(SIDE, SIDE), *strongest / (maps.max() or 1)])
        return shaded(title, tiles.reshape(3, 3, SIDE, SIDE), BLUE, name=name)

    return [
        panel(tr("In place"), 0, name="in-place"),
        panel(tr("Shifted by {shift}", shift=shift), shift, name="shifted-by"),
    ]


@experiment(
    tr("A CNN against an MLP"),
    tr("All three train on centred digits, and are tested on digits shifted to the right."),
    {tr("Control: no shift"): {"shift": 0}, tr("Their slices"): {"show": "slices"}},
    shift=count(tr("shift, pixels"), 2, 0, 2),
    show=OptionsKnob(tr("show"), "maps", {"maps": tr("feature maps"), "slices": tr("slices")}),
)
def shifts(common: CommonSettings, shift: int, show: str) -> Findings:
    nets = {
        BLUE.named(tr("CNN, max")): CNN((24,), kernel=5),
        GREEN.named(tr("CNN, flat")): CNN((4,), head="flat"),
        ORANGE.named("MLP"): relu(64, 1),
    }
    more = {"data": framed_digits(), "intervals": 1, "schedule": Schedule("linear")}
    arms = [
        Arm(look, recipe(common, net, Adam(0.03), 16, 400, **more)) for look, net in nets.items()
    ]
    across = Axis(-0.15, 2.15, False, ticks=tuple((n, str(n)) for n in SHIFTS))
    for done in paired(common, arms, _by_shift):
        finals = {a._replace(place=n): found[:, n] for a, found in done.items() for n in SHIFTS}
        panel = lab.marked(lab.accuracy_by_place(finals, across, tr("shift in pixels")), shift)
        yield Finding(main=[panel])
    pooled, flat, dense = (found[:, shift] for found in done.values())
    if show == "maps":
        pictures = _maps(lab.on_seeds(common, arms[0].recipe)[0], shift)
        note = tr(
            "The first tile is a test digit. The rest are feature maps of the CNN with a maximum."
        )
    else:
        pictures, note = slice_panels(common, arms[::2], 48)
    moved = (
        tr("Shifted by {pixels}", pixels=plural("{count} pixel", "{count} pixels", shift))
        if shift
        else tr("With no shift")
    )
    headline = tr(
        "{moved}, the CNN with a global maximum {pooled}, the CNN with a flat head {flat}, and the "
        "MLP {dense}.",
        moved=moved,
        pooled=gets(pooled),
        flat=gets(flat),
        dense=gets(dense),
    )
    pooled_still, flat_still = (done[arm][:, 0] for arm in arms[:2])
    if close(pooled_still, pooled) and beats(flat_still, flat):
        headline = joined(
            headline,
            tr("Both CNNs' maps move with the digit. Only the maximum over them stays the same."),
        )
    yield Finding(
        headline,
        [*pictures, panel],
        joined(note, lab.bands_of(common)),
        facts=[Fact(a.look.label, tr("{size:,} params", size=a.recipe.size), a.look) for a in arms],
        values={arm.look.label: found for arm, found in done.items()},
    )
