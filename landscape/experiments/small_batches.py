"""Norms at small batches, where training and testing part ways."""

from dataclasses import replace

import jax
import numpy as np
from jax import Array

from landscape.experiments import arms as lab
from landscape.experiments.arms import Arm, Values, digits, paired, recipe, relu, swept
from landscape.experiments.base import (
    CommonSettings,
    Finding,
    Findings,
    OptionsKnob,
    experiment,
    factor,
)
from landscape.experiments.captions import GAP, beats, close, ends, final, gets, roughly, told
from landscape.figures.bands import banded
from landscape.figures.board import Fact
from landscape.figures.panels import BLUE, GREEN, INK, ORANGE, PURPLE, Panel, line, shares, spanning
from landscape.networks import losses
from landscape.networks.convolution import CNN
from landscape.networks.data import Rows
from landscape.networks.losses import Problem
from landscape.networks.model import Params
from landscape.networks.norms import NORMS
from landscape.networks.recipe import Recipe
from landscape.networks.studies import trained
from landscape.optim.adaptive import Adam
from landscape.optim.base import CONVENTIONS
from landscape.optim.rules import GD
from landscape.optim.schedules import Schedule
from landscape.runtime import compiled
from landscape.runtime.arrays import Floats
from landscape.runtime.memory import remembered
from landscape.runtime.seeds import seeded
from landscape.runtime.settings import Setting
from landscape.text.messages import joined, tr, tr_as

TESTED = 512
SIZES = (2, 8, 32)
NEVER = tr("never updated")
AVERAGED = BLUE.named(tr("σ (lecture)")), GREEN.named(tr("variance (PyTorch)"))
LOOKS = {"batch": BLUE, "layer": ORANGE, "group": GREEN, "instance": PURPLE}


def _in_batches(problem: Problem, params: Params) -> Array:
    """Returns the accuracy on rows by [batch, row], with each batch's own statistics."""

    def right(rows: Rows) -> Array:
        return losses.predicted(losses.forward(replace(problem, rows=rows), params)[0]) == rows.y

    return jax.vmap(right)(problem.rows).mean(dtype=float)


@remembered
def _modes(own: Recipe) -> Floats:
    """Returns the test-mode and training-mode accuracy, and running σ / true σ, by checkpoint."""
    run, found = trained(own), np.full((3, len(own.marks)), np.nan)
    order = seeded(0).permutation(len(own.data.test.x))[:TESTED]
    rows = Rows(*(part[order] for part in own.data.test))
    batches = Rows(rows.x.reshape(-1, own.batch_size, 64), rows.y.reshape(-1, own.batch_size))
    for i in range(len(own.marks) if run.diverged_at is None else 0):
        params = run.params_at(i)
        true = (own.data.train.x @ params[0].weights).std(axis=0)
        mixed = compiled.run(_in_batches, replace(own.problem(), rows=batches), params)
        ratio = np.mean(run.running[i, 1, : len(true)] / true)
        found[:, i] = run.in_test(i, rows).accuracy, float(mixed), ratio
    return found


@experiment(
    tr("Training against test mode"),
    tr(
        "Training uses each batch's μ and σ. Testing uses running averages, of σ or of the "
        "variance."
    ),
    {
        tr("Control: batches of 64"): {"batch": 64},
        tr("A batch of one"): {"batch": 1},
        tr("A last batch of one"): {"batch": 64, "leftover": 1},
    },
    batch=OptionsKnob.among(tr("batch size"), 2, 1, 2, 4, 8, 16, 64),
    rate=factor(tr("learning rate η"), 0.02, 0.002, 0.2),
    leftover=Setting(tr("one more row, which is left over"), 0, (0, 1), switch=True),
)
def running_averages(common: CommonSettings, batch: int, rate: float, leftover: float) -> Findings:
    net, data = relu(32, 2, norm="batch"), digits(1280 + int(leftover))
    own = recipe(common, net, GD(rate), batch, 1500, data=data, intervals=10, stops=(10, 25, 60))
    arms = [
        Arm(look, replace(own, convention=name))
        for name, look in zip(CONVENTIONS, AVERAGED, strict=True)
    ]
    # One row has no spread, so the running averages skip every batch of one.
    updated = batch > 1
    for done in paired(common, arms, _modes):
        tested = lab.by_update(
            tr("Test accuracy"),
            {a: v[:, 0] for a, v in done.items()},
            shares(),
            name="test-accuracy",
        )
        mixed = done.get(arms[common.convention == "pytorch"], done[arms[0]])[:, 1]
        extra = banded(own.marks, mixed, ORANGE.named(tr("training mode")))
        panels = [replace(tested, series=[*tested.series, *extra]), _sigma_panel(done, updated)]
        yield Finding(main=panels)
    lecture, pytorch = done.values()
    curves = {"lecture": lecture[:, 0], "pytorch": pytorch[:, 0], tr("training mode"): mixed}
    ratios = {"σ ratio, lecture": lecture[:, 2, -1], "σ ratio, pytorch": pytorch[:, 2, -1]}
    caution = trained(lab.on_seeds(common, own)[0]).caution
    yield Finding(
        joined(
            tr(
                "In test mode the net {lecture} by averaging σ, and {pytorch} by averaging the "
                "variance. In training mode it {mixed}.",
                lecture=ends(lecture[:, 0]),
                pytorch=ends(pytorch[:, 0]),
                mixed=ends(mixed),
            ),
            caution or _gap([lecture[:, 0], pytorch[:, 0]], mixed),
        ),
        panels,
        joined(
            tr(
                "Training mode deals {tested} test digits into batches, each with its own μ and σ. "
                "True σ is over all training rows.",
                tested=TESTED,
            ),
            lab.describe(common, own),
        ),
        facts=[
            Fact(tr("σ ratio, {name}", name=name), roughly(ratio) if updated else NEVER, look)
            for name, ratio, look in zip(
                (tr_as("convention", "lecture"), "PyTorch"),
                ratios.values(),
                (BLUE, GREEN),
                strict=True,
            )
        ],
        values={name: final(curve) for name, curve in curves.items()} | ratios,
    )


def _sigma_panel(done: lab.Done, updated: bool) -> Panel:
    ratios = {arm: found[:, 2] for arm, found in done.items()}
    axis = spanning([*ratios.values(), [1]], zero=True)
    panel = lab.by_update(
        tr("Running σ / true σ, first layer"),
        ratios,
        axis,
        keyed=False,
        name="running-σ-true-σ-first-layer",
    )
    if not updated:
        why = tr("One row has no spread, so the running σ stays at 1.")
        return replace(panel, series=[], aside=NEVER, ending=(0, why))
    return replace(panel, series=[*panel.series, line([0, panel.x.high], [1, 1], INK.dashed)])


def _gap(tested: list[Floats], mixed: Floats) -> str:
    if any(beats(one, mixed, GAP) or beats(mixed, one, GAP) for one in tested):
        return tr("The modes differ.")
    if all(close(one, mixed) for one in tested):
        return tr("The modes are close at the end.")
    return tr("The seeds disagree on whether the modes differ.")


@experiment(
    tr("Norms against batch size"),
    tr("Only BatchNorm takes its statistics from the batch. In a CNN it has every position too."),
    {tr("Control: a CNN"): {"model": "cnn"}},
    model=OptionsKnob(tr("model"), "mlp", {"mlp": "MLP", "cnn": "CNN"}),
    rate=factor(tr("Adam's rate η"), 0.02, 0.001, 0.1),
)
def norm_family(common: CommonSettings, model: str, rate: float) -> Findings:
    nets = {
        look.named(NORMS[norm]): relu(32, 1, norm=norm)
        if model == "mlp"
        else CNN((4,), norm=norm, head="flat")
        for norm, look in LOOKS.items()
        if model == "cnn" or norm != "instance"
    }
    decay = Schedule("linear")
    arms = [
        Arm(look, recipe(common, net, Adam(rate), size, 3 * 1280 // size, schedule=decay), size)
        for size in SIZES
        for look, net in nets.items()
    ]

    def conclude(found: Values) -> str:
        table = np.array(list(found.values()))
        normed, others = table[0], table[1:]
        if all(beats(other[:, 0], normed[:, 0], GAP) for other in others):
            standing = tr("well behind")
        elif all(beats(other[:, 0], normed[:, 0]) for other in others):
            standing = tr("a little behind")
        else:
            standing = tr("not clearly behind them all")
        return tr(
            "At B = 2, BatchNorm {small} and the others {others_small}. At B = 32 it {large}, and "
            "they {others_large}. At the small batch, BatchNorm is {standing}.",
            small=gets(normed[:, 0]),
            others_small=told(others[..., 0]),
            large=gets(normed[:, -1]),
            others_large=told(others[..., -1]),
            standing=standing,
        )

    caption = joined(
        tr(
            "{net}, and its twins. Each trains for three epochs, with η falling to 0, so a larger "
            "batch makes fewer updates.",
            net=arms[0].recipe.net.describe(64, 10),
        ),
        tr("An MLP's units have no positions, so it has no InstanceNorm.")
        if model == "mlp"
        else "",
        lab.bands_of(common),
    )
    for found in swept(common, arms, tr("batch size"), conclude):
        facts = [
            Fact(f"{look.label}, B = 2", told(found.values[look.label][:, 0]), look)
            for look in (nets if found.values else ())
        ]
        yield replace(found, caption=caption, facts=facts)
