"""Sharpness in real networks: what the batch size does to it, and what it does not tell."""

from dataclasses import replace

import numpy as np

from landscape.curvature.lanczos import Extremes, extremes_of
from landscape.curvature.objective import Objective, flatten
from landscape.curvature.slices import losses
from landscape.experiments import arms as lab
from landscape.experiments.arms import Arm, digits, on_seeds, paired, recipe, relu
from landscape.experiments.base import (
    CommonSettings,
    Finding,
    Findings,
    OptionsKnob,
    experiment,
    factor,
)
from landscape.experiments.captions import above, either, gets, roughly, told
from landscape.figures.bands import banded, places_axis
from landscape.figures.board import Fact
from landscape.figures.panels import BLUE, GREEN, INK, ORANGE, Panel, series, spanning
from landscape.figures.scales import Axis
from landscape.networks.model import MLP
from landscape.networks.recipe import Recipe
from landscape.networks.studies import trained
from landscape.optim.rules import GD
from landscape.runtime import progress
from landscape.runtime.arrays import Floats, IntArray
from landscape.runtime.memory import remembered
from landscape.text.messages import joined, sentence, tr
from landscape.text.numbers import number

ROWS, EPOCHS = 256, 30
LOOKS = {4: BLUE, 32: GREEN, ROWS: ORANGE}
UPDATES = EPOCHS * ROWS // 4
CUT = np.linspace(-1, 2, 31)
SCALES = (0.1, 0.3, 1, 3, 10)
STEPS = np.linspace(-0.5, 0.5, 101)
EQUALS = {"epochs": tr("epochs"), "updates": tr("updates"), "loss": tr("loss")}
UNEQUAL = 1.25
"""Losses that differ by more than this factor are not simply called equal."""


def sharpest(objective: Objective) -> Extremes:
    return extremes_of(objective, 1e-2, 100, end="highest")


def along(objective: Objective, way: Floats, distances: Floats) -> Floats:
    return losses(objective, np.array([way, way]), np.column_stack([distances, 0 * distances]))


@remembered
def _losses(own: Recipe) -> Floats:
    run = trained(own)
    known = [run.in_training(i).loss for i in range(len(run.updates))]
    return np.pad(known, (0, len(own.marks) - len(known)), constant_values=np.nan)


@remembered
def _solution(own: Recipe, checkpoint: int) -> Floats:
    """Returns the test accuracy, λ max, training loss and update number at a checkpoint."""
    if (run := trained(own)).diverged_at is not None:
        return np.full(4, np.nan)
    found = run.in_test(checkpoint).accuracy, sharpest(run.objective(checkpoint)).highest
    return np.array([*found, _losses(own)[checkpoint], run.updates[checkpoint]])


@remembered
def _cut(small: Recipe, first: int, large: Recipe, second: int) -> Floats:
    """Returns the training and the test loss on the line through two solutions."""
    run, other = trained(small), trained(large)
    if run.diverged_at is not None or other.diverged_at is not None:
        return np.full((2, len(CUT)), np.nan)
    way = other.checkpoints[second] - run.checkpoints[first]
    both = run.objective(first), run.objective(first, run.testing(run.data.on_device[1]))
    return np.array([[one.at(one.point + t * way).value() for t in CUT] for one in both])


def _stops(arms: list[Arm], curves: Floats, equal: str) -> IntArray:
    """Picks the checkpoint to compare, by [arm, seed], from losses by [arm, seed, checkpoint]."""
    if equal == "loss":
        # A run that diverged has no lowest loss, and so sets no goal for the others.
        goal = np.fmax.reduce(curves.min(axis=2), axis=0)
        return (curves <= goal[:, None]).argmax(axis=2)
    ends = [EPOCHS * arm.recipe.batches.per_epoch if equal == "epochs" else UPDATES for arm in arms]
    return np.searchsorted(arms[0].recipe.marks, ends)[:, None].repeat(curves.shape[1], axis=1)


@experiment(
    tr("Small against large batches"),
    tr("Small batches are said to find flatter, better minima. It matters what is held equal."),
    {
        tr("Control: equal loss"): {"equal": "loss"},
        tr("Equal updates"): {"equal": "updates"},
        tr("Large first weights"): {"equal": "loss", "gain": 4},
    },
    equal=OptionsKnob(tr("at equal"), "epochs", EQUALS),
    rate=factor(tr("learning rate η"), 0.1, 0.01, 0.3),
    gain=factor(tr("first weights ×"), 1, 0.1, 8),
)
def generalization(common: CommonSettings, equal: str, rate: float, gain: float) -> Findings:
    stops = (*np.geomspace(1, UPDATES, 110).round().tolist(), *(EPOCHS * ROWS // b for b in LOOKS))
    more = {"data": digits(ROWS), "intervals": 1, "stops": stops}
    own = recipe(common, relu(32, 1, gain=gain), GD(rate), 0, UPDATES, **more)
    arms = [Arm(look.named(f"B = {b}"), replace(own, batch_size=b), b) for b, look in LOOKS.items()]
    for done in paired(common, arms, _losses):
        axis = spanning([np.minimum(loss, 3 * loss[:, :1]) for loss in done.values()], log=True)
        course = replace(
            lab.by_update(tr("Training loss"), done, axis, name="training-loss"),
            x=Axis(1, UPDATES, True),
        )
        yield Finding(side=[course])

    picks = _stops(arms, np.array(list(done.values())), equal)
    runs = [
        zip(on_seeds(common, a.recipe), p.tolist(), strict=True)
        for a, p in zip(arms, picks, strict=True)
    ]
    small, middle, large = map(list, runs)
    found = progress.together(
        tr("Finding λ max"), lambda at: _solution(*at), small + middle + large
    )
    accuracy, sharpness, loss, updates = np.reshape(list(found), (3, -1, 4)).T
    cuts = np.array([_cut(*a, *b) for a, b in zip(small, large, strict=True)])

    sizes, across = list(LOOKS), places_axis(list(LOOKS))
    ends = Axis(CUT[0], CUT[-1], False, ticks=((0, "B = 4"), (1, f"B = {ROWS}")))
    between = banded(CUT, cuts[:, 0], INK.named(tr("train"))) + banded(
        CUT, cuts[:, 1], BLUE.named(tr("test"))
    )
    chosen = [
        series("ball", updates[:, i], loss[:, i], a.look.named("")) for i, a in enumerate(arms)
    ]
    finals = {Arm(INK, own, size): accuracy[:, i] for i, size in enumerate(sizes)}
    sharp = banded(sizes, sharpness, INK, dots=True)
    yield Finding(
        _conclusion(equal, accuracy, sharpness, loss),
        [
            lab.accuracy_by_place(finals, across, tr("batch size")),
            Panel(
                "λ max",
                across,
                spanning([sharpness], zero=True),
                sharp,
                tr("batch size"),
                name="λ-max",
            ),
            Panel(
                tr("Loss on the line through two solutions"),
                ends,
                spanning([cuts], True),
                between,
                name="loss-on-the-line-through-two-solutions",
            ),
        ],
        joined(
            tr("{net}, on {rows} digits.", net=own.net.describe(64, 10), rows=ROWS),
            lab.bands_of(common),
            tr("Dots on the training loss mark what is compared."),
        ),
        [replace(course, series=[*course.series, *chosen])],
        [
            Fact(tr("loss, {label}", label=a.look.label), roughly(loss[:, i]), a.look)
            for i, a in enumerate(arms)
        ],
        values={"accuracy": accuracy, "λ max": sharpness, "loss": loss, "updates": updates},
    )


def _conclusion(equal: str, accuracy: Floats, sharpness: Floats, loss: Floats) -> str:
    small, _, large = accuracy.T
    text = tr(
        "At equal {measure}, B = 4 {small} and B = {rows} {large}",
        measure=EQUALS[equal],
        small=gets(small),
        rows=ROWS,
        large=gets(large),
    )
    if np.isnan(accuracy[:, [0, 2]]).any():
        return sentence(text)
    text = tr(
        "{results}, with λ max {small} against {large}.",
        results=text,
        small=roughly(sharpness[:, 0]),
        large=roughly(sharpness[:, 2]),
    )
    ahead = tr("But the small batch has made {factor} times the updates.", factor=ROWS // 4)
    if equal != "epochs":
        ahead = tr("Here the small batch does generalize better.")
    level = tr("Neither is clearly more accurate, whatever the sharpness.")
    text = joined(text, either(small, large, ahead, tr("Here the large batch is ahead."), level))
    apart = np.exp(np.abs(np.log(loss[:, 0] / loss[:, 2])).max())
    if equal == "loss" and apart > UNEQUAL:
        text = joined(
            text,
            tr(
                "The loss moves in jumps, and matches only within a factor of {factor}.",
                factor=number(apart, 2),
            ),
        )
    return text


@remembered
def _rescaled(own: Recipe, scale: float) -> Floats:
    """Rescales the two layers by `scale` and by its inverse, and measures the result.

    Returns the test accuracy and λ max, and then the training loss along the sharpest direction.
    """
    run = trained(own)
    first, last = run.params
    first = first._replace(weights=scale * first.weights, bias=scale * first.bias)
    point = flatten([first, last._replace(weights=last.weights / scale)])
    moved = replace(run, checkpoints=point[None])
    top = sharpest(moved.objective())
    # An eigenvector has no sign of its own, so both ways are averaged.
    loss = along(moved.objective(), top.vectors[:, 1], STEPS)
    return np.array([moved.in_test().accuracy, top.highest, *(loss + loss[::-1]) / 2])


@experiment(
    tr("Sharper, and no worse"),
    tr(
        "After training, the first layer is multiplied by α, and the second's weights divided by "
        "it."
    ),
    {tr("Control: tanh"): {"activation": "tanh"}},
    scale=factor("α", 0.1, 0.1, 10),
    activation=OptionsKnob(tr("activation"), "relu", {"relu": "ReLU", "tanh": "tanh"}),
)
def rescaling(common: CommonSettings, scale: float, activation: str) -> Findings:
    net, scales = MLP((32,), activation, "he"), sorted({*SCALES, scale})
    own = recipe(common, net, GD(0.1), 32, 400, data=digits(ROWS), intervals=1)
    runs = [(one, at) for one in on_seeds(common, own) for at in scales]
    found = list(progress.together(tr("Finding λ max"), lambda run: _rescaled(*run), runs))
    table = np.reshape(found, (len(common.seeds), len(scales), -1))
    accuracy, sharpness = table[..., 0], table[..., 1]
    before, after = table[:, scales.index(1)], table[:, scales.index(scale)]

    across, name = places_axis(SCALES), f"α = {number(scale)}"
    finals = {Arm(INK, own, at): accuracy[:, i] for i, at in enumerate(scales)}
    sharp = banded(scales, sharpness, INK, dots=True)
    cuts = banded(STEPS, before[:, 2:], INK.named(tr("as trained")))
    cuts += banded(STEPS, after[:, 2:], ORANGE.named(name))
    height = spanning([before[:, 2:], 4 * before[:, 2:], after[:, 52]], zero=True)
    change = tr("from {before} to {after}", before=told(before[:, 0]), after=told(after[:, 0]))
    if (before == after)[:, 0].all():
        change = tr("stays at {after}", after=told(after[:, 0]))
    if activation != "relu":
        verdict = tr("tanh does not pass the factor through, so this is another function.")
    elif above(after[:, 1], before[:, 1]) or above(before[:, 1], after[:, 1]):
        verdict = tr(
            "The net computes the same function, so sharpness alone cannot tell how it generalizes."
        )
    else:
        verdict = tr("The net computes the same function. Move α further from 1 to change λ max.")
    yield Finding(
        joined(
            tr(
                "With {scale}, λ max goes from {before} to {after}, and test accuracy {change}.",
                scale=name,
                before=roughly(before[:, 1]),
                after=roughly(after[:, 1]),
                change=change,
            ),
            verdict,
        )
        if scale != 1
        else tr("With α = 1 nothing changes. Move α either way."),
        [
            lab.marked(
                Panel("λ max", across, spanning([sharpness], True), sharp, "α", name="λ-max"), scale
            ),
            lab.marked(lab.accuracy_by_place(finals, across, "α"), scale),
        ],
        joined(lab.describe(common, own), tr("The cut averages both ways along its direction.")),
        [
            Panel(
                tr("Loss"),
                Axis(-0.5, 0.5, False),
                height,
                cuts,
                tr("distance along the sharpest direction"),
                name="loss",
            )
        ],
        values={"α": np.array(scales, float), "accuracy": accuracy, "λ max": sharpness},
    )
