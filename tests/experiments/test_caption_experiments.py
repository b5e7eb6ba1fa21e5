"""Each experiment's headline and facts are true of its own curves, all along its sliders."""

from collections import deque
from dataclasses import replace

import numpy as np
import pytest

import landscape as ls
from landscape.experiments.base import CommonSettings, OptionsKnob
from landscape.experiments.catalogue import EXPERIMENTS
from tests.support import claims
from tests.support.findings import SEED

pytestmark = pytest.mark.slow

QUICK = {"batch", "off-a-saddle", "shuffling", "sharp-and-flat", "inputs", "images", "one-batch"}
"""These get three seeds and five points inside each slider. The others get two, and one point
besides the default."""
EVERY_OPTION = QUICK | {"rate-sweep", "generalization", "rescaling", "smoothness", "axes", "shifts"}
"""Elsewhere each option of a menu compiles another net, so `tried` checks only the cases."""


def positions(knob, inside):
    if isinstance(knob, OptionsKnob):
        return list(knob.titles)
    if knob.switch:
        return [0, 1]
    ends = knob.slider or knob.limits
    places = (np.linspace if knob.step else np.geomspace)(*ends, inside + 2)
    if knob.step:
        places = np.round(places / knob.step) * knob.step
    return sorted({*(float(f"{place:.3g}") for place in places), *knob.limits})


def along_the_knobs(name):
    """The defaults, and then each knob in turn."""
    one, inside = EXPERIMENTS[name], 5 if name in QUICK else 1
    changes = [
        {key: at}
        for key, knob in one.knobs.items()
        if name in EVERY_OPTION or not isinstance(knob, OptionsKnob)
        for at in positions(knob, inside)
    ]
    filled = [one.fill(change) for change in ({}, *changes)]
    return [settings for i, settings in enumerate(filled) if settings not in filled[:i]]


@pytest.mark.parametrize("name", EXPERIMENTS)
@np.errstate(all="ignore")
def test_a_caption_is_true_along_every_slider(name):
    ask = CommonSettings(tuple(range(SEED, SEED + (3 if name in QUICK else 2))), "lecture")
    for settings in along_the_knobs(name):
        [found] = deque(EXPERIMENTS[name].findings(ask, **settings), maxlen=1)
        try:
            claims.check(name, found, settings)
        except AssertionError as error:
            error.add_note(f"{settings}: {found.headline}")
            raise


@pytest.mark.parametrize(
    ("name", "settings", "true", "false"),
    [
        ("initial-weights", {"rate": 0.501}, "zero and fixed std,", "zero, fixed std and Glorot,"),
        ("initial-weights", {"rate": 1}, "layers, ", "layers, zero ends at 10%, "),
        (
            "shuffling",
            {"rate": 0.003},
            "The sorted batches are still biased, but that leaves no clear gap at the end.",
            "The shuffled order is ahead.",
        ),
        ("shuffling", {}, "ends at 8", "ends at 7"),
        ("shuffling", {}, "seen win.", "seen win. Sorting is harmless."),
        ("smoothness", {"rate": 0.01}, "lower at all 10", "lower at 7 of the 10"),
        (
            "running-averages",
            {"batch": 1},
            "whatever the input.",
            "whatever the input. The modes differ.",
        ),
        ("layers", {}, "collapse", "explode"),
        ("layers", {"init": "zero", "activation": "sigmoid"}, "no hidden", "every hidden"),
    ],
)
def test_a_true_caption_passes_and_a_false_one_does_not(name, settings, true, false):
    found, settings = ls.experiment(name, **settings), EXPERIMENTS[name].fill(settings)
    claims.check(name, found, settings)
    assert true in found.headline
    with pytest.raises(AssertionError):
        claims.check(name, replace(found, headline=found.headline.replace(true, false)), settings)
