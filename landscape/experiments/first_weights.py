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
    RunStyle,
)
from landscape.networks.model import INITS, MLP, name_layers
from landscape.optim.rules import GD
from landscape.text.messages import (
    joined,
    listed,
    listed_clauses,
    sentence,
    tr,
    tr_as,
    with_semicolons,
)
from landscape.text.numbers import percent


@experiment(
    tr("Then train them"),
    tr("The same net, batches and rate. Only the scale of the first weights differs."),
    {tr("Control: one hidden layer"): {"depth": 1}, "tanh": {"activation": "tanh"}},
    activation=ACTIVATION,
    depth=OptionsKnob.among(tr("layers"), 8, 1, 3, 8),
    std=replace(STD, label=tr("the fixed std")),
    rate=factor(tr("learning rate η"), 0.03, 0.001, 1),
)
def initial_weights(
    common: CommonSettings, activation: str, depth: int, std: float, rate: float
) -> Findings:
    inits: dict[RunStyle, str | float] = {
        MUTED.dashed.named(tr_as("first weights", "zero")): "zero",
        PURPLE.named(tr("fixed std")): std,
        ORANGE.named("Xavier"): "xavier",
        GREEN.named("Glorot"): "glorot",
        BLUE.named("He"): "he",
    }
    nets = {look: MLP((32,) * depth, activation, init) for look, init in inits.items()}
    arms = [Arm(look, recipe(common, net, GD(rate), 32, 400)) for look, net in nets.items()]

    def conclude(found: Values) -> str:
        stuck = [name for name, curve in found.items() if never_learns(curve)]
        layers, accuracy = name_layers(depth, activation), percent(STUCK)
        if len(stuck) == len(found):
            return tr(
                "With {layers}, no start ever gets beyond {accuracy} at this rate.",
                layers=layers,
                accuracy=accuracy,
            )
        results = [
            tr("{name} {result}", name=name, result=ends(found[name]))
            for name in ranked(found)
            if name not in stuck
        ]
        return joined(
            tr("With {layers}, {results}.", layers=layers, results=listed_clauses(results)),
            tr(
                "From {stuck}, no seed ever gets beyond {accuracy}.",
                stuck=listed(stuck),
                accuracy=accuracy,
            )
            if stuck
            else "",
        )

    for found in compared(common, arms, conclude):
        names = with_semicolons(INITS[name].label for name in ("xavier", "glorot", "he"))
        yield replace(found, caption=joined(sentence(names), found.caption))


@experiment(
    tr("Deeper, and worse"),
    tr(
        "A deep ReLU net could copy a shallow one exactly. If it fits worse, optimization has "
        "failed."
    ),
    {tr("Control: He"): {"init": "he"}},
    init=replace(INIT, titles={k: title for k, title in INIT.titles.items() if k != "zero"}),
    rate=factor(tr("learning rate η"), 0.02, 0.001, 0.3),
)
def depth(common: CommonSettings, init: str, rate: float) -> Findings:
    nets = {
        BLUE.named(tr("3 layers")): relu(48, 3, init),
        ORANGE.named(tr("20 layers")): relu(48, 20, init),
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
        text = tr(
            "With 3 layers the net {shallow}, and with 20 it {deep}.",
            shallow=ends(shallow),
            deep=ends(deep),
        )
        if fails(shallow) and fails(deep):
            return joined(text, tr("At this rate even the shallow net fails to train."))
        behind = (
            tr("The deep net fails to train.") if fails(deep) else tr("The deep net ends behind.")
        )
        if above(deep_loss, shallow_loss):
            behind = joined(
                behind, tr("Its training loss is higher too, so this is no overfitting.")
            )
        return joined(text, either(shallow, deep, behind, tr("The deep net ends ahead.")))

    caption = describe(common, arms[0].recipe, tr("ReLU layers of 48"))
    for found in compared(common, arms, conclude):
        yield replace(found, main=found.main[::-1], caption=caption)
