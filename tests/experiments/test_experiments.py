"""What all experiments share: scenes, links, refusals, bands and the words for a result."""

from urllib.parse import parse_qsl

import numpy as np
import pytest

import landscape as ls
from landscape.experiments.captions import beats, either, gets, told
from landscape.experiments.catalogue import EXPERIMENTS, findings
from landscape.figures.bands import banded
from landscape.figures.panels import BLUE
from landscape.scenes.links import read_link, write_link
from landscape.scenes.presets import EXPERIMENT_PRESETS


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_case_is_a_scene_with_a_link(name):
    one = EXPERIMENTS[name]
    assert next(iter(one.cases)).startswith("Control: ")
    for changes in one.cases.values():
        scene = EXPERIMENT_PRESETS[name].scene.edited("settings", one.fill(changes))
        assert scene != EXPERIMENT_PRESETS[name].scene
        assert read_link(dict(parse_qsl(write_link(scene))), EXPERIMENT_PRESETS) == (scene, [])


# Links of format version 1 must open unchanged in every later release. Never edit this one.
VERSION_1 = (
    "version=1&experiment=inputs&settings.treatment=centred&settings.scale=30&settings.offset=-2.5"
    "&settings.correlation=0.5&seed=9&seeds=4&convention=pytorch&equal_axes=0&view=3d"
)


def test_a_version_1_link_opens_whole():
    scene, problems = read_link(dict(parse_qsl(VERSION_1)), EXPERIMENT_PRESETS)
    assert problems == []
    assert set(parse_qsl(VERSION_1)[1:]) <= set(parse_qsl(write_link(scene)))


def test_good_fields_survive_bad_ones():
    query = "experiment=batch&settings.batch=7&settings.rate=nan&settings.updates=99&seeds=2"
    scene, problems = read_link(dict(parse_qsl(query)), EXPERIMENT_PRESETS)
    assert scene.settings == {"batch": 16, "rate": 0.3, "updates": 99}
    assert [text.split(":")[0] for text in problems] == ["settings.batch", "settings.rate", "seeds"]


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("dropout", {}, "no experiment 'dropout'"),
        ("batch", {"size": 4}, "it has batch, rate, updates"),
        ("batch", {"batch": 7}, "one of 1, 4, 16"),
        ("batch", {"batch": np.array([4, 16])}, "one of 1, 4, 16"),
        ("batch", {"updates": 20.5}, "whole number"),
        ("batch", {"rate": 9}, "between"),
        ("batch", {"seeds": 2}, "from 3 to 8"),
        ("batch", {"convention": "keras"}, "no convention"),
    ],
)
def test_bad_input_is_named(name, given, cause):
    with pytest.raises(ls.InputError, match=cause):
        ls.experiment(name, **given)


@pytest.mark.afresh
def test_arms_are_drawn_as_they_finish_and_only_the_whole_has_a_conclusion():
    first, whole = findings("shuffling", {}, 0, 4, "lecture")
    assert (len(first.facts), first.headline, first.values) == (1, "", {})
    assert len(whole.facts) == 2
    assert len({*whole.values["shuffled"], *whole.values["sorted"]}) > 4


def test_a_band_spans_the_seeds_that_did_not_diverge():
    band, middle = banded(
        [0, 1, 2], np.array([[1, 5, np.nan], [2, np.inf, np.nan], [9, 7, np.nan]]), BLUE
    )
    np.testing.assert_equal(
        [band.base, middle.y, band.y], [[1, 5, np.nan], [2, 6, np.nan], [9, 7, np.nan]]
    )


def test_words_count_diverged_seeds_and_call_no_noise_a_gap():
    high, lost = np.array([0.97, 0.98, 0.975]), np.array([0.99, np.nan, 0.99])
    assert (told(high), told(lost), gets(np.full(3, np.nan))) == (
        "97–98%",
        "99% (1 diverged)",
        "diverges",
    )
    assert beats(high, high - 0.02)
    assert not beats(high, high - 0.005)
    assert not beats(lost, high)
    assert either(high - 0.1, high, "first", "second") == "second"
