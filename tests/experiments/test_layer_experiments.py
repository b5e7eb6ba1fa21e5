"""Each experiment on first weights, inputs and norms shows its effect, and its control does not."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from landscape.experiments.inputs import table
from tests.support.findings import SEED, accuracies, tried

pytestmark = pytest.mark.slow


def test_the_scale_of_the_first_weights_decides_the_signal():
    small = tried("layers")
    assert small.values["activation_std"][:, -1].max() < 1e-4
    assert_allclose(small.values["activation_std"], small.values["predicted_std"], rtol=0.4)
    assert "collapse" in small.headline

    large = tried("layers", std=1)
    assert large.values["saturated"].min() > 0.7
    assert large.values["activation_std"].min() > 0.9
    assert "saturated" in large.headline
    assert "gradients explode" in large.headline

    he, xavier = tried("layers", control=True), tried("layers", activation="relu", init="xavier")
    # ReLU is homogeneous, so the two differ by exactly √2 for each layer.
    ratios = he.values["activation_std"] / xavier.values["activation_std"]
    assert_allclose(ratios[0], 2 ** (np.arange(1, 21) / 2))
    assert "Activations keep their scale" in he.headline
    assert "reaches no hidden layer" in tried("layers", init="zero").headline


def test_a_violin_is_widest_where_the_values_are():
    [bars] = tried("layers", std=1).main[0].series
    widths = np.diff(bars.x)[::2].reshape(20, -1)
    assert (widths[:, [0, -1]].min(axis=1) > 4 * widths[:, 20]).all()
    assert_allclose([np.nanmin(bars.base), np.nanmax(bars.y)], [-1, 1])


def test_initialization_matters_with_depth():
    zero, fixed, xavier, _, he = accuracies(tried("initial-weights"))
    assert max(zero.max(), fixed.max()) < 0.12
    assert (he > xavier).all()
    assert he.min() > 0.85
    zero, *others = accuracies(tried("initial-weights", control=True))
    assert zero.max() < 0.12 < 0.85 < np.min(others)


def test_a_deep_net_loses_to_a_shallow_one_in_training_too():
    found = tried("depth")
    shallow, deep = accuracies(found)
    assert deep.max() < 0.4 < 0.9 < shallow.min()
    assert "fails to train. Its training loss is higher too" in found.headline
    control = tried("depth", control=True)
    assert np.median(accuracies(control)[1]) > 0.6
    assert "fails" not in control.headline


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 64),
        ({"scale": 100}, 10_000),
        ({"scale": 1, "offset": 4}, 33),
        ({"scale": 1, "offset": 4, "treatment": "centred"}, 1.1),
        ({"scale": 100, "offset": 10, "treatment": "standard"}, 1.1),
        ({"treatment": "standard", "correlation": 0.95}, 1.95 / 0.05),
    ],
)
def test_features_set_the_condition_number(settings, expected):
    found = tried("inputs", **settings)
    assert_allclose(found.values["condition"], expected, rtol=0.3)
    assert np.linalg.cond(found.surface_paths.surface.hessian((0, 0))) == pytest.approx(
        found.values["condition"][0]
    )
    assert (found.values["steps"] < 6).all() == (expected < 2) == ("round" in found.headline)
    gd = found.surface_paths.paths[0].points
    rate = 1 / np.linalg.eigvalsh(found.surface_paths.surface.hessian(gd[0]))[1]
    assert_allclose(gd[1], gd[0] - rate * found.surface_paths.surface.gradient(gd[0]))


def test_a_constant_feature_is_not_divided_by_zero():
    found = tried("inputs", treatment="standard", scale=0, offset=0.1)
    assert not table(SEED, 0, 0.1, 0, "standard").train.x[:, 0].any()
    assert all(np.isfinite(path.points).all() for path in found.surface_paths.paths)
    assert "constant" in found.headline


def test_only_statistics_per_channel_do_no_harm():
    image, pixel, channel = tried("images"), tried("images", over="pixel"), tried("images", True)
    harms = [
        (v["colour"].max() < 1e-6, v["shift error"].min() > 0.1, v["noise"].min() > 0.9)
        for v in (image.values, pixel.values, channel.values)
    ]
    assert harms == [(True, False, True), (False, True, True), (False, False, False)]
    assert "colour is lost" in image.headline
    assert "shifted disc" in pixel.headline
    assert "stay apart" in channel.headline


def test_one_batch_goes_through_batchnorms_steps():
    assert "not the identity" in tried("one-batch").headline
    z, *_, out, active = tried("one-batch", gamma=2, beta=-0.5).values["steps"]
    assert_allclose(out, 2 * (z - z.mean()) / z.std() - 0.5, atol=1e-6)
    assert_allclose(active, np.maximum(out, 0))
    steps = tried("one-batch", control=True).values["steps"]
    assert_allclose(steps[4], steps[0])
    assert tried("one-batch", batch=1, beta=0.7).values["steps"][4].tolist() == [0.7]
    few, many = (tried("one-batch", batch=n).values["in other batches"].std() for n in (4, 64))
    assert few > 1.5 * many > 0


def test_batchnorm_tolerates_high_rates_and_tiny_weights_but_is_no_help_at_low_rates():
    for settings in ({}, {"rate": 0.1, "gain": 0.1}):
        found = tried("tolerance", **settings)
        plain, normed = accuracies(found)
        assert plain.max() < 0.5 < 0.85 < normed.min()
        assert "Only BatchNorm trains" in found.headline
    plain, normed = accuracies(tried("tolerance", control=True))
    assert np.median(normed - plain) < 0.05


def test_batchnorm_smooths_the_path_unless_its_statistics_are_frozen():
    found, control = tried("smoothness"), tried("smoothness", control=True)
    assert (found.values["plain"] > 3 * found.values["BatchNorm"]).all()
    assert (control.values["BatchNorm"] > 3 * found.values["BatchNorm"]).all()
    assert "μ and σ of all 256 rows" in found.caption
    assert "held fixed" in control.caption


def test_shifts_after_batchnorm_do_not_undo_it():
    found = tried("covariate-shift")
    plain, normed, shaken, frozen = accuracies(found)
    assert max(plain.max(), frozen.max()) < 0.5 < 0.85 < min(normed.min(), shaken.min())
    assert (shaken != normed).any()
    assert "not its cause" in found.headline
    assert "trains too" in tried("covariate-shift", control=True).headline


def test_the_modes_differ_at_small_batches():
    found = tried("running-averages")
    assert "modes differ" in found.headline
    # For two Gaussian values, the mean of their biased σ is 1/√π of the true one.
    assert_allclose(found.values["σ ratio, lecture"], np.pi**-0.5, atol=0.06)
    assert_allclose(found.values["σ ratio, pytorch"], 1, atol=0.12)
    leftover = tried("running-averages", batch=64, leftover=True)
    assert np.min(accuracies(leftover)[:3]) > 0.93
    assert "last batch is one row" in leftover.headline


def test_each_norm_reaches_along_its_own_axes():
    expected = {name: np.zeros((4, 3, 3, 8)) for name in ("batch", "layer", "instance", "group")}
    expected["batch"][..., 2] = expected["layer"][1] = 1
    expected["instance"][1, ..., 2] = expected["group"][1, ..., 2:4] = 1
    np.testing.assert_equal(dict(tried("axes").values), expected)
    tested = dict(tried("axes", control=True).values)
    assert np.argwhere(tested.pop("batch")).tolist() == [[1, 1, 1, 2]]
    np.testing.assert_equal(tested, {name: expected[name] for name in tested})


def test_small_batches_hurt_batchnorm_in_an_mlp_and_barely_in_a_cnn():
    found = tried("norm-family")
    batch, *others = accuracies(found)
    assert batch[:, 0].max() < 0.9 < 0.95 < min(np.min(others), batch[:, -1].min())
    assert "BatchNorm is well behind" in found.headline
    control = tried("norm-family", control=True)
    assert len(control.values) == 4
    assert np.min(accuracies(control)) > 0.95


def test_only_pooling_makes_a_cnn_invariant():
    found = tried("shifts")
    pooled, flat, dense = accuracies(found)
    assert np.ptp(pooled, axis=1).max() == 0
    assert min(pooled.min(), flat[:, 0].min(), dense[:, 0].min()) > 0.9
    assert max(flat[:, 2].max(), dense[:, 2].max()) < 0.3
    assert [fact.value.split()[0] for fact in found.facts] == [f"{26 * 24 + 250}", "5,810", "9,930"]
    still, moved = (np.pad(p.cells.values, (0, 1)).reshape(3, 13, 3, 13) for p in found.main[:2])
    assert_allclose(np.roll(still[..., :12], 2, axis=3), moved[..., :12], atol=1)
    assert [p.cells.kind for p in tried("shifts", show="slices").main[:2]] == ["field"] * 2
