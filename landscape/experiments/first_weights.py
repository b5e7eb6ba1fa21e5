"""What the first weights do to training."""

from dataclasses import replace

import numpy as np

from landscape.experiments.arms import (
    LOSS,
    Arm,
    Values,
    compared,
    describe,
    on_seeds,
    recipe,
    relu,
    scores,
)
from landscape.experiments.base import CommonSettings, Findings, OptionsKnob, experiment, factor
from landscape.experiments.captions import (
    STUCK,
    above,
    either,
    ends,
    fails,
    listed,
    never_learns,
    ranked,
)
from landscape.experiments.signals import ACTIVATION, INIT, STD
from landscape.figures.panels import (
    BLUE,
    GREEN,
    MUTED,
    ORANGE,
    PURPLE,
    Look,
)
from landscape.networks.model import ACTIVATIONS, INITS, MLP
from landscape.optim.rules import GD
from landscape.text.numbers import percent, plural


@experiment(
    "Then train them",
    "The same net, batches and rate. Only the scale of the first weights differs.",
    {"Control: one hidden layer": {"depth": 1}, "tanh": {"activation": "tanh"}},
    activation=ACTIVATION,
    depth=OptionsKnob.among("layers", 8, 1, 3, 8),
    std=replace(STD, label="the fixed std"),
    rate=factor("rate η", 0.03, 0.001, 1),
)
def initial_weights(
    common: CommonSettings, activation: str, depth: int, std: float, rate: float
) -> Findings:
    inits: dict[Look, str | float] = {
        MUTED.dashed.named("zero"): "zero",
        PURPLE.named("fixed std"): std,
        ORANGE.named("Xavier"): "xavier",
        GREEN.named("Glorot"): "glorot",
        BLUE.named("He"): "he",
    }
    nets = {look: MLP((32,) * depth, activation, init) for look, init in inits.items()}
    arms = [Arm(look, recipe(common, net, GD(rate), 32, 400)) for look, net in nets.items()]

    def conclude(found: Values) -> str:
        stuck = [name for name, curve in found.items() if never_learns(curve)]
        text = f"With {plural(depth, ACTIVATIONS[activation].label + ' layer')}, "
        if len(stuck) == len(found):
            return f"{text}no start ever gets beyond {percent(STUCK)} at this rate."
        text += listed([f"{n} {ends(found[n])}" for n in ranked(found) if n not in stuck]) + "."
        if stuck:
            text += f" From {listed(stuck)}, no seed ever gets beyond {percent(STUCK)}."
        return text

    for found in compared(common, arms, conclude):
        names = "; ".join(INITS[name].label for name in ("xavier", "glorot", "he"))
        yield replace(found, caption=f"{names}. {found.caption}")


@experiment(
    "Deeper, and worse",
    "A deep ReLU net could copy a shallow one exactly. If it fits worse, optimization has failed.",
    {"Control: He": {"init": "he"}},
    init=replace(INIT, titles={k: title for k, title in INIT.titles.items() if k != "zero"}),
    rate=factor("rate η", 0.02, 0.001, 0.3),
)
def depth(common: CommonSettings, init: str, rate: float) -> Findings:
    nets = {
        BLUE.named("3 layers"): relu(48, 3, init),
        ORANGE.named("20 layers"): relu(48, 20, init),
    }
    arms = [
        Arm(look, recipe(common, net, GD(rate), 32, 400, intervals=10))
        for look, net in nets.items()
    ]

    def conclude(found: Values) -> str:
        shallow, deep = found.values()
        shallow_loss, deep_loss = (
            np.array([scores(own)[LOSS] for own in on_seeds(common, arm.recipe)]) for arm in arms
        )
        text = f"With 3 layers the net {ends(shallow)}, and with 20 it {ends(deep)}. "
        if fails(shallow) and fails(deep):
            return f"{text}At this rate even the shallow net fails to train."
        behind = "The deep net fails to train." if fails(deep) else "The deep net ends behind."
        if above(deep_loss, shallow_loss):
            behind += " Its training loss is higher too, so this is no overfitting."
        return text + either(shallow, deep, behind, "The deep net ends ahead.")

    caption = f"ReLU layers of 48, on {describe(common, arms[0].recipe, net=False)}"
    for found in compared(common, arms, conclude):
        yield replace(found, main=found.main[::-1], caption=caption)
