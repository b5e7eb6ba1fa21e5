"""Each experiment on batches and rates shows its effect, and its control does not."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.experiments import batch_order, rates, sharpness
from landscape.experiments.arms import digits, relu
from landscape.networks.losses import predicted
from landscape.networks.recipe import Recipe
from tests.support.findings import SEED, accuracies, tried

pytestmark = pytest.mark.slow


def test_a_batch_has_its_own_surface_and_an_unbiased_gradient():
    found, table = tried("batch"), ls.dataset("iris").features
    x, y = np.column_stack([table[:, 0] - 5, np.ones(150)]), table[:, 3]
    path, full, taken, cloud, scatter = found.values.values()
    assert_allclose(full, (path @ x.T - y) @ x / 150, atol=1e-12)
    assert_allclose(np.diff(path, axis=0), -0.3 * taken[:-1], atol=1e-12)
    assert (np.linalg.norm(cloud.mean(axis=1) - full, axis=1) < 3 * scatter / 60**0.5).all()
    assert_allclose(np.sqrt(((cloud - full[:, None]) ** 2).sum(axis=2).mean(axis=1)), scatter, 0.3)

    assert "10 updates, the last with only 6 rows" in found.headline
    assert [found.counters[t][-1] for t in (9, 10)] == ["1", "2"]
    rows = ~np.isnan(found.side[0].series[1].y[:10])
    assert (rows.sum(axis=0) == 1).all()
    assert_allclose(taken[9], (x[rows[9]] @ path[9] - y[rows[9]]) @ x[rows[9]] / 6)
    ring = found.surface_paths.frames[9][0].points
    ring = ring[np.isfinite(ring[:, 0])]
    own = np.mean((ring[:, :2] @ x[rows[9]].T - y[rows[9]]) ** 2, axis=1) / 2
    assert_allclose(own, ring[:, 2], atol=2e-3)

    control = tried("batch", control=True)
    assert_allclose(control.values["batch"], control.values["full"], atol=1e-12)
    assert "no noise" in control.headline


def test_noise_leaves_a_saddle_unless_every_rows_gradient_is_zero():
    found = tried("off-a-saddle")
    assert found.values["batches"][:, -1].min() > 1
    assert "moves 3 of 3" in found.headline
    assert tried("off-a-saddle", rate=1).values["all rows"].max() < 1e-6
    control = tried("off-a-saddle", control=True)
    assert not control.values["batches"].any()
    assert "none of the 3" in control.headline


def test_sorted_batches_hurt_at_first_and_the_last_classes_win():
    found = tried("shuffling")
    ordered, mixed = accuracies(found)
    assert ordered.max() < 0.4 < 0.8 < mixed.min()
    own = Recipe(relu(64, 1), batch_order.sorted_digits(), ls.GD(0.1), 32, 40, SEED, shuffle=False)
    assert np.mean(predicted(own.run().outputs(own.data.test.x)[-1]) >= 7) > 0.7
    shares = [np.array([bar.y - bar.base for bar in panel.series]) for panel in found.main[:2]]
    assert shares[0].max(axis=0).min() >= 0.5 > shares[1].max()
    control = tried("shuffling", control=True)
    assert np.ptp(accuracies(control)) < 0.03
    assert "last classes" in found.headline
    assert "last classes" not in control.headline


def test_cost_reports_what_the_clock_said(monkeypatch):
    assert 0 < batch_order.seconds_per_update(Recipe(relu(4, 1), digits(), ls.GD(), 0, 1)) < np.inf
    monkeypatch.setattr(batch_order, "seconds_per_update", lambda own: (20 + own.batch_size) / 1000)
    found = tried("cost")
    assert_allclose(found.values["epoch"][0, [0, -1]], [21 * 1280, 1300])
    assert "has doubled by B = 64" in found.headline
    assert "quickest at B = 1,280" in found.headline
    assert ("CPU" if "CPU" in found.caption else "GPU") in found.headline


def test_noise_leaves_the_sharp_minimum_and_a_shift_costs_more_there():
    found, surface = tried("sharp-and-flat"), ls.surface("sharp-and-flat")
    assert found.values["left"][:, :2].min() > 0.97
    assert not found.values["left"][:, 4:].any()
    assert "simulated" in found.headline
    assert "none of the runs" in tried("sharp-and-flat", control=True).headline
    sharp, flat = found.values["rise"]
    assert sharp == pytest.approx(surface.loss((-1.25, 0)) - surface.loss((-1, 0)), abs=0.02)
    assert sharp > 10 * flat > 0


def test_the_small_batch_wins_mostly_by_its_updates():
    found = tried("generalization")
    assert found.values["updates"][0].tolist() == [1920, 240, 30]
    assert (found.values["accuracy"] @ [1, 0, -1] > 0.05).all()
    assert "64 times the updates" in found.headline
    for equal in ("updates", "loss"):
        fair = tried("generalization", equal=equal)
        assert np.abs(fair.values["accuracy"] @ [1, 0, -1]).max() < 0.015
        assert (fair.values["λ max"] @ [1, 0, -1] < 0).all()
        assert "Neither" in fair.headline
    assert_allclose(fair.values["loss"][:, 0], fair.values["loss"][:, 2], rtol=0.15)
    cut = fair.main[2].series[1]
    assert_allclose(cut.y[[10, 20]], np.median(fair.values["loss"], axis=0)[[0, 2]])
    large = tried("generalization", equal="loss", gain=4)
    assert np.median(large.values["accuracy"] @ [1, 0, -1]) > 0.01


def test_the_quick_sharpness_is_the_dense_one():
    run = Recipe(relu(8, 1), digits(256), ls.GD(0.1), 32, 200, SEED, intervals=1).run()
    dense = ls.spectrum(run.loss_fn, run.params).eigenvalues[-1]
    assert sharpness.sharpest(run.objective()).highest == pytest.approx(dense, rel=1e-4)


def test_rescaling_changes_sharpness_and_not_accuracy():
    _, accuracy, top = tried("rescaling").values.values()
    assert not np.ptp(accuracy, axis=1).any()
    assert (top[:, [0, -1]] > 10 * top[:, 2:3]).all()
    assert np.ptp(tried("rescaling", control=True).values["accuracy"], axis=1).min() > 0


def test_a_shared_rate_ranks_optimizers_falsely():
    found = tried("rate-sweep")
    table = np.median(accuracies(found), axis=1)
    gd, adam = table[[0, -1]]
    assert gd[rates.RATES.index(0.001)] < 0.4 < 0.85 < adam[rates.RATES.index(0.001)]
    assert gd[rates.RATES.index(0.3)] > 0.9 > 0.6 > adam[rates.RATES.index(0.3)]
    assert table.max(axis=1).min() > 0.95
    assert "GD gets" in found.headline
    assert "GD gets" not in tried("rate-sweep", control=True).headline


def test_linear_scaling_holds_and_then_breaks_where_lars_and_lamb_go_on():
    found = tried("scaling")
    fixed, scaled, lars, lamb = accuracies(found)
    assert scaled[:, :3].min() > 0.96 > fixed[:, 2].max()
    assert scaled[:, 3].max() < 0.6 < 0.85 < min(lars[:, 3].min(), lamb[:, 3].min())
    assert "up to B = 320" in found.headline
    assert "up to B = 1,280" in tried("scaling", control=True).headline


def test_warm_up_and_radam_rescue_a_run_at_a_high_rate_only():
    found = tried("warm-up")
    plain, radam, warmed = accuracies(found)
    assert np.median(plain) < 0.5 < 0.8 < min(radam.min(), warmed.min())
    assert "rescue the run, with warm-up and RAdam" in found.headline
    assert "without help" in tried("warm-up", control=True).headline


def test_arms_on_one_seed_share_their_weights_and_batches():
    first = Recipe(relu(8, 1), digits(), ls.GD(), 32, 1, SEED)
    second = replace(first, optimizer=ls.Adam(), net=relu(8, 1, "xavier", norm="batch"))
    assert_allclose(first.initial()[0].weights, 2**0.5 * second.initial()[0].weights)
    assert (next(iter(first.batches)) == next(iter(second.batches))).all()
