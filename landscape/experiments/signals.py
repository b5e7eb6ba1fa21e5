"""What the first weights do to the signal in each layer."""

from dataclasses import replace

import numpy as np

from landscape.experiments.arms import (
    Values,
    bands_of,
    digits,
)
from landscape.experiments.base import (
    CommonSettings,
    Finding,
    Findings,
    OptionsKnob,
    experiment,
    factor,
)
from landscape.experiments.captions import roughly, told
from landscape.figures.bands import band_of, banded, violins
from landscape.figures.board import Fact
from landscape.figures.panels import (
    BLUE,
    INK,
    ORANGE,
    Panel,
    RunStyle,
    line,
    spanning,
)
from landscape.figures.scales import Axis
from landscape.networks.model import ACTIVATIONS, INITS, MLP
from landscape.networks.signals import LayerStats, layer_stats
from landscape.runtime import progress
from landscape.runtime.arrays import Floats
from landscape.text.messages import joined, tr
from landscape.text.numbers import number

ACTIVATION = OptionsKnob(
    tr("activation"), "relu", {k: entry.label for k, entry in ACTIVATIONS.items()}
)
INIT = OptionsKnob(tr("first weights"), "xavier", {k: entry.label for k, entry in INITS.items()})
STD = factor(tr("std"), 0.01, 0.001, 3)
BINS = 41
RANGES = {"tanh": (-1, 1), "sigmoid": (0, 1)}


@experiment(
    tr("Layer by layer"),
    tr(
        "256 digits go forward through an untrained net of width 128, and their gradients come "
        "back."
    ),
    {
        tr("Control: ReLU, He"): {"activation": "relu", "init": "he"},
        "ReLU, Xavier": {"activation": "relu", "init": "xavier"},
        "tanh, Xavier": {"init": "xavier"},
        tr("A large std"): {"std": 1},
    },
    {"std": ("init", "fixed")},
    init=OptionsKnob(tr("first weights"), "fixed", {"fixed": tr("A fixed std"), **INIT.titles}),
    activation=replace(ACTIVATION, default="tanh"),
    depth=OptionsKnob.among(tr("layers"), 20, 3, 6, 10, 20),
    std=replace(STD, default=0.05),
)
def layers(common: CommonSettings, init: str, activation: str, depth: int, std: float) -> Findings:
    net = MLP((128,) * depth, activation, std if init == "fixed" else init)
    stats = list(
        progress.together(tr("Measuring"), lambda s: layer_stats(net, digits(), s), common.seeds)
    )
    names = "activation_std", "gradient_std", "predicted_std", "predicted_gradient_std"
    values = {
        n: np.array([getattr(one, n) for one in stats]) for n in (*names, "saturated", "dead")
    }
    if init == "zero":
        # Every unit has the same output, and the predicted spread is only rounding error.
        values["predicted_std"] = np.zeros_like(values["predicted_std"])
    ticks = tuple(
        (i, str(i)) for i in (1, depth, *range(5, depth, 5), *range(2, depth * (depth < 7)))
    )
    across, places = Axis(0.4, depth + 0.6, False, ticks=ticks), np.arange(1, depth + 1)

    def scale(title: str, measured: str, predicted: str, look: RunStyle, *, name: str) -> Panel:
        marks = banded(places, values[measured], look.named(tr("measured")))
        marks.append(
            line(places, np.median(values[predicted], 0), INK.dashed.named(tr("predicted")))
        )
        return Panel(
            title,
            across,
            _decades([values[measured], values[predicted]]),
            marks,
            tr("layer"),
            name=name,
        )

    yield Finding(
        _conclusion(values),
        [_activations(stats[0], activation, across), _gradients(stats[0], across)],
        joined(
            tr(
                "A histogram for each layer, of the first seed, with widths as the root of the "
                "count. Gradients are by each unit's input, and those of exactly 0 are left out."
            ),
            bands_of(common),
        ),
        [
            scale(tr("Activation std"), *names[::2], BLUE, name="activation-std"),
            scale(tr("Gradient std"), *names[1::2], ORANGE, name="gradient-std"),
        ],
        [
            Fact(tr("last layer: saturated"), told(values["saturated"][:, -1])),
            Fact(tr("last layer: dead"), told(values["dead"][:, -1])),
        ],
        values=values,
    )


def _conclusion(values: Values) -> str:
    forward, backward = values["activation_std"], values["gradient_std"]
    if not backward.any():
        return tr(
            "With all weights zero, every unit computes the same thing, and the first gradient "
            "reaches no hidden layer."
        )
    spread, saturated = band_of(forward), values["saturated"][:, -1]
    activations = _trend(spread.middle, tr("collapse"))
    if _steady(spread.middle) and spread.high.max() < 0.02:
        activations = tr("hardly vary in any layer")
    some = (
        tr(", with {share} saturated", share=told(saturated))
        if band_of(saturated).middle > 0.3
        else ""
    )
    gradients = _trend(band_of(backward).middle[::-1], tr("vanish"))
    return tr(
        "Activations {activations}. The last layer's std is {std}{saturated}. Going back, "
        "gradients {gradients}.",
        activations=activations,
        std=roughly(forward[:, -1]),
        saturated=some,
        gradients=gradients,
    )


def _steady(line: Floats) -> bool:
    return bool(line.max() <= 10 * line.min())


def _trend(line: Floats, shrink: str) -> str:
    """Says what the line of median stds does, in the order that the signal passes the layers."""
    if _steady(line):
        return tr("keep their scale, with median stds within a factor of ten")
    if _steady(ends := line[[0, -1]]):
        return tr(
            "vary by a factor of {factor} in median std", factor=number(line.max() / line.min(), 2)
        )
    verb = shrink if line[-1] < line[0] else tr("explode")
    return tr(
        "{verb} by a factor of {factor} in median std",
        verb=verb,
        factor=number(ends.max() / ends.min(), 2),
    )


def _decades(values: list[Floats]) -> Axis:
    """Returns a log axis over the positive values, too wide for noise to look like a trend."""
    kept = np.concatenate([part[part > 0] for part in values])
    return Axis(kept.min() / 4, kept.max() * 4, True) if kept.size else Axis(0, 1, False)


def _activations(stats: LayerStats, activation: str, across: Axis) -> Panel:
    found = spanning(stats.activations, zero=True)
    low, high = RANGES.get(activation, (found.low, found.high))
    edges = np.linspace(low, high, BINS + 1)
    counts = np.array([np.histogram(a, BINS, (low, high))[0] for a in stats.activations])
    return Panel(
        tr("Activations"),
        across,
        spanning([edges]),
        [violins(edges, counts, BLUE)],
        tr("layer"),
        name="activations",
    )


def _gradients(stats: LayerStats, across: Axis) -> Panel:
    powers = [np.log10(np.abs(layer[layer != 0])) for layer in stats.gradients]
    if not any(map(len, powers)):
        return Panel(
            tr("Gradient sizes"),
            across,
            Axis(0, 1, False),
            foot=tr("layer"),
            ending=(0, tr("all 0")),
            name="gradient-sizes",
        )
    ends = min(p.min(initial=300) for p in powers), max(p.max(initial=-300) for p in powers)
    counts = np.array([np.histogram(layer, BINS, ends)[0] for layer in powers])
    edges = np.logspace(*ends, BINS + 1)
    return Panel(
        tr("Gradient sizes"),
        across,
        _decades([edges]),
        [violins(edges, counts, ORANGE)],
        tr("layer"),
        name="gradient-sizes",
    )
