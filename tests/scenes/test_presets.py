"""Each preset's note is a claim about its race, and each claim is checked here.

A check takes the scene, and then every figure in the note, in the note's order.
"""

import re

import numpy as np
import pytest

import landscape as ls
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.scenes.scene import TITLES
from landscape.text.numbers import signed
from tests.support.examples import cut_of, probed

CLAIMS = {}
IN_WORDS = {
    **{"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "ten": 10},
    **{"½": 0.5, "half": 0.5, "third": 1 / 3, "quarter": 0.25, "tenth": 0.1, "twice": 2},
    **{"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "hundred": 100, "thousand": 1000},
}


def figures_in(preset):
    """The numbers in a note, in digits or in words. The 2 of "GD 2" must name one of its runs."""
    note = preset.note
    for look in preset.scene.looks[::-1]:
        note = re.sub(rf"\b{look.label}\b", "", note) if look.label[-1].isdigit() else note
    found = re.findall(
        rf"(−?[0-9]+(?:\.[0-9]+)?|½)|\b({'|'.join(IN_WORDS)})(?:fold)?\b", note.lower()
    )
    return [IN_WORDS.get(text) or float(text.replace("−", "-")) for text in map("".join, found)]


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
def saddle_escape(scene, count):
    assert len({run.lr for run in scene.runs}) == 1
    assert kinds(scene) == ["minimum"] * count
    gd, momentum, *adaptive = [first(run.loss < 0.5) for run in runs(scene)]
    assert momentum < gd < min(adaptive)
    assert all(np.hypot(*run.path.T).min() < 0.2 for run in runs(scene))


@claim
def never_leaves(scene):
    assert kinds(scene) == kinds(scene.edited("steps", 5000)) == ["saddle"] * 2


@claim
def momentum_escapes(scene, one):
    assert scene.runs[2].lr == pytest.approx(scene.runs[0].lr / (one - scene.runs[1].beta))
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
def one_ball(scene):
    [gd] = runs(scene)
    np.testing.assert_allclose(gd.path[1:], 0.8 * gd.path[:-1], rtol=1e-12)


@claim
def five_points(scene):
    gd, momentum = runs(scene)
    assert (gd.outcome.kind, momentum.outcome.kind) == ("moving", "minimum")
    values, vectors = np.linalg.eigh(gd.surface.hessian((0, 0)))
    assert values[1] > 50 * values[0]
    assert vectors[:, 0].prod() < -0.2


@claim
def round_valley(scene):
    [gd] = runs(scene)
    np.testing.assert_allclose(gd.surface.hessian((0, 0)), 2 * np.eye(2), atol=1e-12)
    assert np.linalg.matrix_rank(gd.step, 1e-9) == 1
    assert gd.outcome.kind == "minimum"


@claim
def own_rule(scene):
    own, _ = runs(scene)
    np.testing.assert_allclose(np.abs(own.step), 0.05, rtol=1e-12)


@claim
def kicked_off(scene):
    *others, kicked = runs(scene)
    assert not any(run.path.any() for run in others)
    assert kicked.outcome.kind == "minimum"


@claim
def sam_prefers_flat(scene):
    ends = np.array([[run.path[-1, 0] for run in runs(scene.edited("seed", k))] for k in range(10)])
    assert (np.abs(ends[:, 0] + 1) < 0.2).all()
    assert ends[0, 1] > 1.1
    assert (ends[:, 1] > 1.1).mean() > 0.5


@claim
def equal_strides(scene):
    _, lion = runs(scene)
    np.testing.assert_allclose(np.abs(lion.step), np.outer(lion.rate, [1, 1]), atol=1e-15)
    assert np.abs(lion.path[-1]).max() < 0.01
    _, constant = runs(scene.edited("schedule.kind", "constant"))
    assert np.abs(constant.path[-20:]).max() > 0.04


@claim
def no_rate_to_tune(scene, rate):
    gd, searched = runs(scene)
    assert gd.optimizer.lr == searched.optimizer.lr == rate
    assert (gd.outcome.kind, searched.outcome.kind) == ("diverged", "minimum")
    assert (np.diff(searched.loss) <= 0).all()


@claim
def learnt_curvature(scene):
    searched, bfgs = runs(scene)
    assert bfgs.outcome.kind == "minimum"
    assert searched.loss[-1] > 1e-3


@claim
def too_fast_too_slow(scene, numerator, limit, share):
    assert numerator / scene.settings["condition"] == limit
    assert f"2/λ = {limit} " in runs(scene)[1].outcome.text
    assert scene.runs[0].lr == share * limit < limit < scene.runs[1].lr < 1.05 * limit
    slow, fast = runs(scene)
    assert (first(slow.loss < 1e-3), fast.outcome.kind) == (448, "diverged")


@claim
def rotated_bowl(scene, aligned):
    assert scene.edited("settings.rotation", aligned).shown_surface().hessian((0, 0))[0, 1] == 0
    turned, straight = runs(scene)[2:], runs(scene.edited("settings.rotation", aligned))[2:]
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
def roll_through(scene, through, stays):
    assert [run.beta for run in scene.runs[1:]] == [through, stays]
    assert [round(run.outcome.position[0]) for run in runs(scene)] == [0, 4, 0]


def count_bursts(scene):
    wide = np.flatnonzero(np.abs(runs(scene)[0].path[50:, 1]) > 0.02)
    return len(wide) and 1 + (np.diff(wide) > 10).sum()


@claim
def bursts(scene):
    assert count_bursts(scene) == 4
    assert count_bursts(scene.edited("convention", "pytorch")) == 0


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


@claim
def bouncing(scene):
    arrived, bouncing = runs(scene)
    assert np.ptp(bouncing.loss[-50:]) < 1e-6 > np.ptp(arrived.loss[-50:]) / 10
    assert np.hypot(*bouncing.gradient[-1]) > 49 > 1e4 * np.hypot(*arrived.gradient[-1])
    assert kinds(scene) == ["minimum", "oscillating"]


@claim
def too_much_momentum(scene, best, more, lost, too_much):
    assert [run.beta for run in scene.runs[1:]] == [best, more, too_much]
    settled = [
        int(np.flatnonzero(run.loss >= 1e-3)[-1]) + 1 for run in runs(scene.edited("steps", 2000))
    ]
    assert settled == [116, 53, 99, 1065]
    gd, half, most, _ = [run.outcome.step for run in runs(scene)]
    assert half < most < gd
    assert (most - half) / (gd - half) == pytest.approx(lost, rel=0.1)
    assert kinds(scene)[3] == "oscillating"


@claim
def decay_settles(scene):
    for seed in (1, 2, 3):
        noisy = scene.edited("seed", seed)
        [decayed], [constant] = runs(noisy), runs(noisy.edited("schedule.kind", "constant"))
        assert decayed.loss[-200:].mean() < constant.loss[-200:].mean() / 10


@claim
def momentum_smooths(scene, share):
    gd_rate = scene.runs[0].lr
    assert [run.lr for run in scene.runs[1:]] == pytest.approx([share * gd_rate, gd_rate])
    for seed in (1, 2, 3):
        raced = runs(scene.edited("seed", seed).edited("runs.2.on", True))
        gd, slow, same = [np.hypot(*run.step[200:].T).mean() for run in raced]
        assert 3 * slow < gd < same / 1.5
        assert raced[1].loss[200:].mean() < 1.5 * raced[0].loss[200:].mean()


@claim
def warm_up(scene):
    assert runs(scene)[0].loss[-1] < 1e-3
    assert kinds(scene.edited("schedule.warmup", 0)) == ["diverged"]


@claim
def decay_cures_bursts(scene):
    assert count_bursts(scene) == 0
    assert count_bursts(scene.edited("schedule.kind", "constant")) == 4


@claim
def newton(scene):
    assert kinds(scene) == ["saddle", "minimum", "minimum"]


@claim
def swarm(scene, valleys):
    assert len(ls.critical_points(scene.shown_surface()).curves) == valleys
    [rule] = scene.optimizers.values()
    paths = ls.swarm(scene.shown_surface(), scene.start, scene.steps, rule, 400, scene.spread).paths
    assert np.median(np.hypot(*paths.T).min(axis=0)) < 0.5
    assert 0.4 < (paths[:, -1, 0] > 0).mean() < 0.6
    assert np.median(paths[:, -1].prod(axis=1)) == pytest.approx(1, abs=0.01)


@claim
def your_formula(scene, last):
    def wells(tilt):
        points = ls.critical_points(scene.edited("settings.a", tilt).shown_surface()).points
        return sum(point.kind == "minimum" for point in points)

    assert [wells(0.3), wells(last), wells(last + 0.1)] == [2, 2, 1]


@claim
def origin(scene, low, high):
    shown = probed(scene)
    assert shown.hessian == ["0", "−2", "−2", "0"]
    assert [value for value, _ in shown.eigenpairs] == [signed(low), signed(high)]
    assert probed(scene.edited("probe", [0.5, 0])).verdict.startswith("Not a critical point")


@claim
def valley_floor(scene, product, loss, along, factor):
    for w1 in (0.6, 1, 1.7):
        at = ls.anatomy(scene.shown_surface(), (w1, product / w1))
        across = factor * (w1**2 + (product / w1) ** 2)
        assert [at.loss, *at.eigenvalues] == pytest.approx([loss, along, across])
    shown = probed(scene)
    assert (shown.loss, shown.equation) == ("0", "λ² − 4λ = 0")
    assert shown.eigenpairs == [["0", "(0.707, −0.707)"], ["+4", "(0.707, 0.707)"]]


@claim
def small_steps_only(scene, factor):
    *_, real, predicted = probed(scene).step
    assert real - 1 == pytest.approx(predicted - 1, rel=0.03)
    assert predicted - 1 == pytest.approx(factor * -2 * scene.reach**2)
    assert probed(scene.edited("reach", 8**0.5)).step[2:] == pytest.approx([9, -7])


@claim
def minimum_in_a_slice(scene):
    assert cut_of(scene)[0].min() == 1
    assert "a minimum, yet the point is a saddle" in probed(scene).along_cut
    assert cut_of(scene.edited("angle", 45))[0].min() < 0.5


@claim
def exactly_quadratic(scene):
    np.testing.assert_allclose(*cut_of(scene.edited("reach", 3)), atol=1e-12)


@claim
def zero_hessian(scene):
    monkey, bowl = probed(scene), probed(scene.edited("surface", "quartic"))
    assert monkey.hessian == bowl.hessian == ["0"] * 4
    assert monkey.verdict == bowl.verdict
    assert cut_of(scene)[0].min() < 0 == cut_of(scene.edited("surface", "quartic"))[0].min()


@claim
def weighted_past(scene):
    def gain(scene):
        """How much of the gradients' weighted size survives in their weighted sum."""
        [run], beta = runs(scene), scene.runs[0].beta
        weights = -0.02 * beta ** np.arange(20)[::-1, None]
        np.testing.assert_allclose(run.state["momentum"][19], (weights * run.gradient[:20]).sum(0))
        return np.abs(run.state["momentum"][19]) / np.abs(weights * run.gradient[:20]).sum(0)

    assert gain(scene)[0] == pytest.approx(1)
    assert gain(scene)[1] < 0.5 < gain(scene.edited("runs.0.beta", 0.01))[1]


@claim
def rate_per_coordinate(scene):
    [mean], [total] = runs(scene), runs(scene.edited("convention", "pytorch"))
    np.testing.assert_allclose(mean.step[0], [0.1, -0.1])
    assert (np.diff(mean.state["sigma"], axis=0) < 0).all()
    assert (np.diff(total.state["sigma"], axis=0) >= 0).all()


@claim
def brake_and_recover(scene, fold):
    rate = runs(scene)[0].state["rate"][:, 0]
    np.testing.assert_allclose([rate[0], rate.min(), rate[-1]], [1, 1 / fold, 1], rtol=0.1)
    unforgetting = runs(scene.edited("runs", [{"rule": "adagrad", "lr": 0.05}]))[0]
    assert unforgetting.state["rate"][-1, 0] < 0.2


@claim
def bias_correction(scene, at_first, at_most):
    on, off = [run.step[:, 0] / 0.01 for run in runs(scene)]
    np.testing.assert_allclose(on, 1, rtol=1e-6)
    assert (off[0].round(1), off.max().round(1)) == (at_first, at_most)


@claim
def basins(scene, count):
    surface = scene.shown_surface()
    assert (
        len(np.unique(ls.start_map(surface, scene.optimizers[0], scene.steps, 64).place)) == count
    )
    stable = np.concatenate([curves.stable for curves in ls.saddle_curves(surface)])

    def borders_astray(rule):
        found = ls.start_map(surface, rule, scene.steps, 64)
        rows, columns = np.nonzero(found.place[:, 1:] != found.place[:, :-1])
        borders = np.stack([found.x[columns], found.y[rows]], axis=-1)
        return (np.linalg.norm(borders[:, None] - stable, axis=-1).min(axis=1) > 0.25).mean()

    assert borders_astray(scene.optimizers[0]) == 0
    assert borders_astray(scene.optimizers[1]) > 0.3


@claim
def slow_starts(scene):
    found = ls.start_map(scene.shown_surface(), scene.optimizers[0], scene.steps, 64)
    off_curve = np.abs(found.x + found.y[:, None])
    assert off_curve[found.steps > np.nanquantile(found.steps, 0.97)].max() < 0.15


@claim
def stability_boundary(scene, most):
    found = ls.momentum_map(scene.shown_surface(), scene.start, scene.steps)
    assert np.isnan(found.steps[found.x > found.boundary[:, None]]).all()
    assert np.isfinite(found.steps[:, found.x > 0.04]).any()
    assert 0.95 * most < found.boundary[-1] / found.boundary[0] < most


@claim
def fair_tuning(scene):
    sweep = ls.rate_sweep(
        scene.shown_surface(), scene.start, scene.steps, scene.optimizers.values()
    )
    gd, momentum, *adaptive = sweep.arrivals[:, sweep.rates.tolist().index(0.01)]
    assert momentum < gd
    assert np.isnan(adaptive).all()
    assert np.nanmin(sweep.arrivals, axis=1).argmin() >= 2


@claim
def escape_time(scene, fold):
    times = ls.escape_times(
        scene.shown_surface(), scene.start, scene.steps, scene.optimizers.values()
    )
    gd, momentum, adam = np.polyfit(-np.log10(times.distances), times.steps.T, 1)[0]
    assert gd == pytest.approx(np.log(fold) / np.log(1.06), rel=0.01)
    assert gd / 3 > momentum > 10 * abs(adam)


@pytest.mark.parametrize("name", SURFACE_PRESETS)
def test_a_preset_shows_what_its_note_says(name):
    check, scene, figures = (
        CLAIMS[name],
        SURFACE_PRESETS[name].scene,
        figures_in(SURFACE_PRESETS[name]),
    )
    check(scene, *figures)
    # A check that takes a figure must depend on it.
    for i, figure in enumerate(figures):
        with pytest.raises(AssertionError):
            check(scene, *figures[:i], 2 * figure + 1, *figures[i + 1 :])


def test_every_surface_has_a_preset():
    assert all(SURFACE_PRESETS[SURFACE_PRESETS.on(name)[0]].page == "race" for name in TITLES)
