"""Each preset's note is a claim about its race, and each claim is checked here."""

import numpy as np
import pytest

from landscape.scenes.presets import PRESETS, presets_on
from landscape.surfaces.catalogue import SURFACES

CLAIMS = {}


def claim(check):
    CLAIMS[check.__name__.replace("_", "-")] = check
    return check


def runs(scene):
    return list(scene.race().values())


def kinds(scene):
    return [run.outcome.kind for run in runs(scene)]


def first(flags):
    assert flags.any()
    return int(flags.argmax())


@claim
def saddle_escape(scene):
    assert len({run.lr for run in scene.runs}) == 1
    assert kinds(scene) == ["minimum"] * 5
    gd, momentum, *adaptive = [first(run.loss < 0.5) for run in runs(scene)]
    assert momentum < gd < min(adaptive)
    assert all(np.hypot(*run.path.T).min() < 0.2 for run in runs(scene))


@claim
def never_leaves(scene):
    assert kinds(scene) == kinds(scene.edited("steps", 5000)) == ["saddle"] * 2


@claim
def momentum_escapes(scene):
    gd, momentum, scaled = [first(run.loss < 0.01) for run in runs(scene)]
    assert (gd, momentum) == (409, 72)
    assert scaled < momentum


@claim
def weight_decay(scene):
    np.testing.assert_allclose([run.outcome.position for run in runs(scene)], 0.9**0.5)


@claim
def plain_saddle(scene):
    gd, _, *adaptive = [np.hypot(*run.path.T).min() for run in runs(scene)]
    assert gd < 0.1
    assert min(adaptive) > 1.3


@claim
def monkey_saddle(scene):
    gd, momentum = runs(scene)
    assert gd.path[-1, 0] > 0
    assert (np.diff(np.abs(gd.step[:, 0])) < 0).all()
    assert momentum.path[-1, 0] < -2


@claim
def flat_bottom(scene):
    gd, *_, rmsprop, _ = runs(scene)
    assert gd.outcome.kind == "moving"
    np.testing.assert_allclose(rmsprop.outcome.position, 0, atol=1e-6)


@claim
def shelf(scene):
    gd, momentum = runs(scene)
    assert 0 < gd.path[-1, 1] < 0.1
    assert momentum.path[-1, 1] < -1.5


@claim
def zigzag(scene):
    gd, momentum = runs(scene)
    assert (gd.path[:30, 1] * gd.path[1:31, 1] < 0).all()
    assert np.abs(momentum.path[20:, 1]).max() < np.abs(gd.path[20:, 1]).max() / 10
    assert momentum.outcome.step < gd.outcome.step


@claim
def too_fast_too_slow(scene):
    slow, fast = runs(scene)
    assert (first(slow.loss < 1e-3), fast.outcome.kind) == (448, "diverged")


@claim
def rotated_bowl(scene):
    turned, straight = runs(scene)[2:], runs(scene.edited("settings.rotation", 0))[2:]
    for late, early in zip(turned, straight, strict=True):
        assert early.outcome.kind == "minimum"
        assert late.outcome.kind == "moving" or early.outcome.step < late.outcome.step


@claim
def banana(scene):
    gd, momentum, *_, adam = kinds(scene)
    assert (gd, momentum, adam) == ("moving", "minimum", "minimum")
    assert kinds(scene.edited("runs.0.lr", 0.005))[0] != "minimum"


@claim
def four_minima(scene):
    assert len({tuple(run.outcome.position.round(3)) for run in runs(scene)}) == 3


@claim
def beale(scene):
    gd, momentum, *_, adam = kinds(scene)
    assert (gd, momentum, adam) == ("moving", "minimum", "minimum")


@claim
def camel(scene):
    gd, momentum, *_ = runs(scene)
    assert gd.outcome.kind == momentum.outcome.kind == "minimum"
    assert momentum.loss[-1] < gd.loss[-1] - 3


@claim
def dimples(scene):
    def ends(scene):
        return {tuple(run.path[-1].round()) for run in runs(scene)}

    assert ends(scene) == {(2, -1)}
    assert len(ends(scene.edited("rate_scale", 20))) > 1


@claim
def roll_through(scene):
    assert [round(run.outcome.position[0]) for run in runs(scene)] == [0, 4, 0]


@claim
def bursts(scene):
    def count(scene):
        wide = np.flatnonzero(np.abs(runs(scene)[0].path[50:, 1]) > 0.02)
        return len(wide) and 1 + (np.diff(wide) > 10).sum()

    assert count(scene) == 4
    assert count(scene.edited("convention", "pytorch")) == 0


@claim
def braking(scene):
    gd, rmsprop = runs(scene)
    assert gd.step[:, 0].max() > 30 * gd.step[0, 0]
    assert rmsprop.step[:, 0].max() > 1.5 * rmsprop.step[0, 0]
    rate = 0.05 / rmsprop.state["sigma"][:, 0]
    np.testing.assert_allclose([rate[0], rate.min(), rate[-1]], [1, 0.03, 1], rtol=0.2)


@claim
def sharp_and_flat(scene):
    assert [round(run.outcome.position[0], 1) for run in runs(scene)] == [-1, 1.5]


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_shows_what_its_note_says(name):
    CLAIMS[name](PRESETS[name].scene)


def test_every_surface_has_a_preset():
    assert all(presets_on(name) for name in SURFACES)
