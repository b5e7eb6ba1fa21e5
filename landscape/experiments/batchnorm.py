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
from landscape.experiments.captions import either, ends, fails, roughly, works
from landscape.experiments.slice_panels import slice_panels
from landscape.figures.bands import band_of, banded
from landscape.figures.board import Fact
from landscape.figures.panels import BLUE, GREEN, ORANGE, PURPLE, Panel, spanning, until
from landscape.networks.recipe import Recipe
from landscape.networks.studies import trained
from landscape.optim.rules import GD
from landscape.runtime.arrays import Floats
from landscape.runtime.memory import remembered
from landscape.runtime.settings import Setting
from landscape.text.messages import joined, listed, tr, tr_as
from landscape.text.numbers import number

RATES = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3)
UPDATES = 160
PLAIN, NORMED = ORANGE.named(tr("plain")), BLUE.named("BatchNorm")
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
    tr("High rates and poor starts"),
    tr("The same net with and without BatchNorm, at each rate and from weights of any size."),
    {
        tr("Control: a low rate"): {"rate": 0.01},
        tr("Tiny first weights"): {"rate": 0.1, "gain": 0.1},
    },
    rate=factor(tr("learning rate η"), 1, RATES[0], RATES[-1]),
    gain=factor(tr("first weights ×"), 1, 0.03, 10),
)
def tolerance(common: CommonSettings, rate: float, gain: float) -> Findings:
    def conclude(found: Values) -> str:
        plain, normed = found.values()
        start = tr(" and {gain} times He's weights", gain=number(gain)) if gain != 1 else ""
        ahead = (
            tr("Only BatchNorm trains.")
            if works(normed) and fails(plain)
            else tr("BatchNorm is ahead.")
        )
        return joined(
            tr(
                "With η = {rate}{start}, the plain net {plain} and BatchNorm {normed}.",
                rate=number(rate),
                start=start,
                plain=ends(plain),
                normed=ends(normed),
            ),
            either(
                normed,
                plain,
                ahead,
                tr("BatchNorm is behind."),
                tr("BatchNorm brings no clear gain."),
            ),
        )

    for found in compared(common, _both(common, rate, gain=gain), conclude):
        yield replace(found, headline="", main=found.main[:1], side=found.main[1:])
    arms = [arm for at in RATES for arm in _both(common, at, gain=gain)]
    for sweep in swept(common, arms, tr("learning rate η"), lambda _: found.headline):
        by_rate = replace(lab.marked(sweep.main[0], rate), title=tr("Final test accuracy"))
        main = [found.main[0], by_rate]
        yield replace(found, headline=sweep.headline, main=main, side=found.main[1:])


@remembered
def _bumpiness(own: Recipe) -> Floats:
    """Returns how much the full gradient changes over single updates, for the distance moved."""
    run, found = trained(own), np.full(len(PLACES), np.nan)
    for i in range(len(PLACES) if run.diverged_at is None else 0):
        here, there = run.objective(2 * i), run.objective(2 * i + 1)
        change = np.linalg.norm(there.gradient() - here.gradient())
        found[i] = change / np.linalg.norm(there.point - here.point)
    return found


@experiment(
    tr("A smoother surface"),
    tr("How quickly does the gradient change along the path, with and without BatchNorm?"),
    {tr("Control: frozen μ and σ"): {"statistics": "frozen"}},
    rate=factor(tr("learning rate η"), 0.1, 0.01, 0.5),
    statistics=OptionsKnob(
        tr("μ and σ"), "own", {"own": tr("of each batch"), "frozen": tr("frozen at the start")}
    ),
)
def smoothness(common: CommonSettings, rate: float, statistics: str) -> Findings:
    stops = (*PLACES.tolist(), *(PLACES + 1).tolist())
    arms = [
        arm._replace(recipe=replace(arm.recipe, intervals=1, stops=stops))
        for arm in _both(common, rate)
    ]
    if statistics == "frozen":
        arms[1] = Arm(PURPLE.named(tr("frozen BatchNorm")), replace(arms[1].recipe, frozen=True))
    for done in paired(common, arms, _bumpiness):
        marks = [
            mark
            for arm, found in done.items()
            for mark in banded(PLACES, found, lab.with_losses(arm.look, found), dots=True)
        ]
        axis = spanning(done.values(), zero=True)
        path = Panel(
            tr("‖Δg‖ / ‖Δθ‖ over one update"),
            until(UPDATES),
            axis,
            marks,
            tr("update"),
            name="δg-δθ-over-one-update",
        )
        yield Finding(main=[path])
    plain, normed = (np.median(found, axis=1) for found in done.values())
    name = arms[1].look.label
    panels, note = slice_panels(common, arms, 256)
    yield Finding(
        _smoother(done[arms[0]], done[arms[1]], name),
        [*panels, path],
        joined(note, lab.bands_of(common)),
        facts=[
            Fact(tr("plain, path median"), roughly(plain), PLAIN),
            Fact(tr("{name}, path median", name=name), roughly(normed), arms[1].look),
        ],
        values={"plain": plain, "BatchNorm": normed},
    )


def _smoother(plain: Floats, normed: Floats, name: str) -> str:
    """Compares the two lines point by point. The values are by [seed, place]."""
    if lost := [n for n, v in ((tr("the plain net"), plain), (name, normed)) if np.isnan(v).all()]:
        return tr(
            "At this rate, all runs of {lost} diverge, so the paths cannot be compared.",
            lost=listed(lost),
        )
    without, within = (roughly(np.median(found, axis=1)) for found in (plain, normed))
    lower = int((band_of(normed).middle < band_of(plain).middle).sum())
    verdict = tr(
        "lower at {count} of the {total} points",
        count=lower or tr_as("count", "none"),
        total=len(PLACES),
    )
    if lower == len(PLACES):
        verdict = tr(
            "lower at all {total} points: one gradient stays a good guide for longer", total=lower
        )
    return tr(
        "Per distance moved, the gradient changes by a median of {without} along the plain net's "
        "path, and {within} with {name}, whose line is {verdict}.",
        without=without,
        within=within,
        name=name,
        verdict=verdict,
    )


@experiment(
    tr("Is it covariate shift?"),
    tr(
        "If steady inputs to each layer were the reason, shaking them on purpose would undo the "
        "gain."
    ),
    {tr("Control: a low rate"): {"rate": 0.1}},
    rate=factor(tr("learning rate η"), 1, 0.01, 3),
    shift=Setting(tr("random shift"), 0.3, (0.05, 1.5), step=0.05),
)
def covariate_shift(common: CommonSettings, rate: float, shift: float) -> Findings:
    plain, normed = _both(common, rate)
    arms = [
        plain,
        normed,
        Arm(GREEN.named(tr("shaken")), replace(normed.recipe, shifts=shift)),
        Arm(PURPLE.named(tr("frozen")), replace(normed.recipe, frozen=True)),
    ]

    def conclude(found: Values) -> str:
        without, usual, shaken, frozen = found.values()
        if works(without) and works(usual):
            verdict = tr("At this rate the plain net trains too, so there is little to explain.")
        elif shift < SLIGHT:
            verdict = tr(
                "Shifts this small hardly disturb inputs of std 1, so they settle nothing."
            )
        elif works(usual) and works(shaken) and fails(without):
            verdict = tr("The gain survives the shifts, so steady inputs are not its cause.")
        else:
            verdict = tr("This case does not settle it.")
        return joined(
            tr(
                "The plain net {without}. BatchNorm {usual}, shaken it {shaken}, and frozen it "
                "{frozen}.",
                without=ends(without),
                usual=ends(usual),
                shaken=ends(shaken),
                frozen=ends(frozen),
            ),
            verdict,
        )

    for found in compared(common, arms, conclude):
        caption = joined(
            tr(
                "Shaken: every update shifts each unit anew after BatchNorm, with std {shift}. "
                "Frozen: μ and σ keep their first values.",
                shift=number(shift),
            ),
            found.caption,
        )
        yield replace(found, caption=caption)
