"""What BatchNorm does for training, and why."""

from dataclasses import replace

import numpy as np

from landscape.experiments import arms as lab
from landscape.experiments.arms import Arm, Values, compared, paired, recipe, relu, swept
from landscape.experiments.base import (
    CommonSettings,
    Finding,
    Findings,
    OptionsKnob,
    experiment,
    factor,
)
from landscape.experiments.captions import either, ends, fails, listed, roughly, works
from landscape.experiments.slice_panels import slice_panels
from landscape.figures.bands import band_of, banded
from landscape.figures.board import Fact
from landscape.figures.panels import BLUE, GREEN, ORANGE, PURPLE, Panel, spanning, until
from landscape.networks.recipe import Recipe
from landscape.networks.studies import trained
from landscape.optim.rules import GD
from landscape.runtime.memory import remembered
from landscape.runtime.settings import Floats, Setting
from landscape.text.numbers import number

RATES = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3)
UPDATES = 160
PLAIN, NORMED = ORANGE.named("plain"), BLUE.named("BatchNorm")
PLACES = np.arange(0, UPDATES, 16)
SLIGHT = 0.2
"""A random shift below this is too small to test an explanation with."""


def _both(common: CommonSettings, rate: float, gain: float = 1) -> list[Arm]:
    nets = {PLAIN: relu(32, 5, gain=gain), NORMED: relu(32, 5, norm="batch", gain=gain)}
    return [
        Arm(look, recipe(common, net, GD(rate), 64, UPDATES, intervals=10), rate)
        for look, net in nets.items()
    ]


@experiment(
    "High rates and poor starts",
    "The same net with and without BatchNorm, at each rate and from weights of any size.",
    {"Control: a low rate": {"rate": 0.01}, "Tiny first weights": {"rate": 0.1, "gain": 0.1}},
    rate=factor("rate η", 1, RATES[0], RATES[-1]),
    gain=factor("first weights ×", 1, 0.03, 10),
)
def tolerance(common: CommonSettings, rate: float, gain: float) -> Findings:
    def conclude(found: Values) -> str:
        plain, normed = found.values()
        start = f" and {number(gain)} times He's weights" * (gain != 1)
        ahead = (
            "Only BatchNorm trains." if works(normed) and fails(plain) else "BatchNorm is ahead."
        )
        return (
            f"With η = {number(rate)}{start}, the plain net {ends(plain)} and BatchNorm "
            f"{ends(normed)}. "
        ) + either(normed, plain, ahead, "BatchNorm is behind.", "BatchNorm brings no clear gain.")

    for found in compared(common, _both(common, rate, gain=gain), conclude):
        yield replace(found, headline="", main=found.main[:1], side=found.main[1:])
    arms = [arm for at in RATES for arm in _both(common, at, gain=gain)]
    for sweep in swept(common, arms, "rate η", lambda _: found.headline):
        by_rate = replace(lab.marked(sweep.main[0], rate), title="Final test accuracy")
        main = [found.main[0], by_rate]
        yield replace(found, headline=sweep.headline, main=main, side=found.main[1:])


@remembered
def _bumpiness(own: Recipe) -> Floats:
    """How much the full gradient changes over single updates, for the distance moved."""
    run, found = trained(own), np.full(len(PLACES), np.nan)
    for i in range(len(PLACES) if run.diverged_at is None else 0):
        here, there = run.objective(2 * i), run.objective(2 * i + 1)
        change = np.linalg.norm(there.gradient() - here.gradient())
        found[i] = change / np.linalg.norm(there.point - here.point)
    return found


@experiment(
    "A smoother surface",
    "How quickly does the gradient change along the path, with and without BatchNorm?",
    {"Control: frozen μ and σ": {"statistics": "frozen"}},
    rate=factor("rate η", 0.1, 0.01, 0.5),
    statistics=OptionsKnob(
        "μ and σ", "own", {"own": "of each batch", "frozen": "frozen at the start"}
    ),
)
def smoothness(common: CommonSettings, rate: float, statistics: str) -> Findings:
    stops = (*PLACES.tolist(), *(PLACES + 1).tolist())
    arms = [
        arm._replace(recipe=replace(arm.recipe, intervals=1, stops=stops))
        for arm in _both(common, rate)
    ]
    if statistics == "frozen":
        arms[1] = Arm(PURPLE.named("frozen BatchNorm"), replace(arms[1].recipe, frozen=True))
    for done in paired(common, arms, _bumpiness):
        marks = [
            mark
            for arm, found in done.items()
            for mark in banded(PLACES, found, lab.with_losses(arm.look, found), dots=True)
        ]
        axis = spanning(done.values(), zero=True)
        path = Panel("‖Δg‖ / ‖Δθ‖ over one update", until(UPDATES), axis, marks, "update")
        yield Finding(main=[path])
    plain, normed = (np.median(found, axis=1) for found in done.values())
    name = arms[1].look.label
    panels, note = slice_panels(common, arms, 256)
    yield Finding(
        _smoother(done[arms[0]], done[arms[1]], name),
        [*panels, path],
        f"{note} {lab.bands_of(common)}",
        facts=[
            Fact("plain, path median", roughly(plain), PLAIN),
            Fact(f"{name}, path median", roughly(normed), arms[1].look),
        ],
        values={"plain": plain, "BatchNorm": normed},
    )


def _smoother(plain: Floats, normed: Floats, name: str) -> str:
    """Compares the two lines point by point. The values are by [seed, place]."""
    if lost := [n for n, v in (("the plain net", plain), (name, normed)) if np.isnan(v).all()]:
        return f"At this rate, all runs of {listed(lost)} diverge, so the paths cannot be compared."
    without, within = (roughly(np.median(found, axis=1)) for found in (plain, normed))
    text = (
        f"Per distance moved, the gradient changes by a median of {without} along the plain net's "
        f"path, and {within} with {name}, whose line is "
    )
    lower = int((band_of(normed).middle < band_of(plain).middle).sum())
    if lower == len(PLACES):
        return f"{text}lower at all {lower} points: one gradient stays a good guide for longer."
    return f"{text}lower at {lower or 'none'} of the {len(PLACES)} points."


@experiment(
    "Is it covariate shift?",
    "If steady inputs to each layer were the reason, shaking them on purpose would undo the gain.",
    {"Control: a low rate": {"rate": 0.1}},
    rate=factor("rate η", 1, 0.01, 3),
    shift=Setting("random shift", 0.3, (0.05, 1.5), step=0.05),
)
def covariate_shift(common: CommonSettings, rate: float, shift: float) -> Findings:
    plain, normed = _both(common, rate)
    arms = [
        plain,
        normed,
        Arm(GREEN.named("shaken"), replace(normed.recipe, shifts=shift)),
        Arm(PURPLE.named("frozen"), replace(normed.recipe, frozen=True)),
    ]

    def conclude(found: Values) -> str:
        without, usual, shaken, frozen = found.values()
        if works(without) and works(usual):
            verdict = "At this rate the plain net trains too, so there is little to explain."
        elif shift < SLIGHT:
            verdict = "Shifts this small hardly disturb inputs of std 1, so they settle nothing."
        elif works(usual) and works(shaken) and fails(without):
            verdict = "The gain survives the shifts, so steady inputs are not its cause."
        else:
            verdict = "This case does not settle it."
        return (
            f"The plain net {ends(without)}. BatchNorm {ends(usual)}, shaken it {ends(shaken)}, "
            f"and frozen it {ends(frozen)}. {verdict}"
        )

    for found in compared(common, arms, conclude):
        caption = (
            f"Shaken: every update shifts each unit anew after BatchNorm, with std "
            f"{number(shift)}. Frozen: μ and σ keep their first values. "
        ) + found.caption
        yield replace(found, caption=caption)
