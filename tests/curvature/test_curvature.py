"""Hessians against closed forms and finite differences, and Lanczos against chosen spectra."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.flatten_util import ravel_pytree
from numpy.testing import assert_allclose

import landscape as ls
from landscape.curvature.directions import filter_normalized, principal
from landscape.curvature.losses import objective_of
from landscape.networks.model import ACTIVATIONS
from tests.support.oracles import quadratic


def test_linear_regression_has_the_hessian_of_its_inputs():
    data = ls.dataset("curve")
    run = ls.train(ls.MLP(hidden=()), data, ls.GD(0.1), epochs=3, weight_decay=0.25)
    x = np.column_stack([data.train.x, np.ones(len(data.train.x))])
    assert_allclose(ls.spectrum(run.loss_fn, run.params).hessian, x.T @ x / len(x) + np.eye(2) / 4)


def test_softmax_regression_has_its_closed_form_hessian():
    data = ls.dataset("iris")
    run = ls.train(ls.MLP(hidden=(), bias=False), data, ls.GD(0.5), epochs=20)
    odds = np.exp(data.train.x @ run.params[0].weights)
    terms = [
        np.kron(np.outer(x, x), np.diag(p) - np.outer(p, p))
        for x, p in zip(data.train.x, odds / odds.sum(1, keepdims=True), strict=True)
    ]
    found = ls.spectrum(run.loss_fn, run.params)
    assert_allclose(found.hessian, np.mean(terms, axis=0), atol=1e-14)
    assert found.counts == (8, 4, 0)


def test_the_deep_linear_net_has_the_saddles_of_its_singular_values():
    net = ls.MLP((3,), "linear", init=0.0, bias=False)
    run = ls.train(net, ls.dataset("diagonal"), ls.GD(), epochs=1)
    origin = ls.spectrum(run.loss_fn, run.params)
    assert_allclose(origin.eigenvalues, np.repeat([-3, -1.5, -0.5, 0.5, 1.5, 3], 3), atol=1e-14)
    assert (origin.kind, origin.loss, origin.minimum_ratio) == ("saddle", pytest.approx(5.75), 0.5)
    for learnt, lowest in [([3, 0, 0], -1.5), ([3, 1.5, 0], -0.5)]:
        params = jax.tree.map(lambda _, s=learnt: np.diag(np.sqrt(s)), run.params)
        found = ls.spectrum(run.loss_fn, params)
        assert (found.kind, found.eigenvalues[0]) == ("saddle", pytest.approx(lowest))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_hessian_is_the_second_difference_of_the_loss(activation):
    # With this seed, no row is within a step h of one of ReLU's kinks.
    run = ls.train(ls.MLP((4, 3), activation), ls.dataset("moons"), ls.GD(0.1), epochs=3, seed=1)
    found, h = ls.spectrum(run.loss_fn, run.params), 1e-5
    with jax.enable_x64(True):
        flat, unflatten = ravel_pytree(run.params)
        loss = jax.jit(lambda w: run.loss_fn(unflatten(w)))
        for u, v in np.random.default_rng(0).normal(size=(3, 2, len(flat))):
            corners = [a * b * loss(flat + h * (a * u + b * v)) for a in (1, -1) for b in (1, -1)]
            assert u @ found.hessian @ v == pytest.approx(
                float(sum(corners)) / (4 * h * h), abs=2e-5
            )


SPECTRA = {
    "zero": np.zeros(30),
    "identity": np.ones(30),
    "rank one": np.r_[np.zeros(199), 7],
    "negative rank one": np.r_[-7, np.zeros(199)],
    "one parameter": np.array([-2.0]),
    "a faint way down": np.r_[-1e-3, np.zeros(150), np.geomspace(1e-3, 10, 50)],
    "crowded, so that it restarts": np.linspace(-1, 1, 900) ** 3 + np.linspace(-9, 9, 900),
    "tiny": 1e-30 * np.linspace(-1, 2, 50),
}


@pytest.mark.parametrize("name", SPECTRA)
def test_lanczos_finds_both_ends_and_reports_true_residuals(name):
    values = SPECTRA[name]
    loss, point, matrix = quadratic(values)
    ends, top = ls.extremes(loss, point), np.abs(values).max()
    assert ends.converged
    assert_allclose([ends.lowest, ends.highest], values[[0, -1]], rtol=0, atol=1e-6 * top)
    errors = matrix @ ends.vectors - ends.vectors * [ends.lowest, ends.highest]
    assert_allclose(ends.residuals, np.linalg.norm(errors, axis=0), atol=1e-13 * top)
    assert_allclose(np.linalg.norm(ends.vectors, axis=0), 1)
    spread = ls.density(loss, point, probes=2)
    assert spread.weights.sum() == pytest.approx(1)
    assert np.abs(spread.nodes).max() <= top * (1 + 1e-9)


def test_lanczos_says_when_it_was_stopped_early():
    loss, point, _ = quadratic(np.linspace(-1, 1, 300))
    assert not ls.extremes(loss, point, max_products=10).converged


def test_lanczos_agrees_with_the_dense_spectrum_of_a_network():
    run = ls.train(ls.MLP((8,)), ls.dataset("breast-cancer"), ls.Adam(0.01), epochs=20)
    exact = ls.spectrum(run.loss_fn, run.params).eigenvalues
    ends = ls.extremes(run.loss_fn, run.params)
    assert_allclose([ends.lowest, ends.highest], exact[[0, -1]], rtol=1e-7)
    spread = ls.density(run.loss_fn, run.params, probes=30, steps=60)
    for level in (-0.005, 0.005, 0.05):
        share = spread.weights[spread.nodes > level].sum()
        assert share == pytest.approx((exact > level).mean(), abs=0.03)


@pytest.mark.parametrize(
    ("values", "slope", "kind"),
    [
        ([1, 2], 0, "minimum"),
        ([-1, -2], 0, "maximum"),
        ([-1, 2], 1e-6, "saddle"),
        ([0, 2], 0, "degenerate"),
        ([0, 0], 0, "degenerate"),
        ([1, 2], 0.5, "not critical"),
        ([-1, 2], 0.5, "not critical"),
        ([0, 2], 1e-6, "not critical"),
    ],
)
def test_a_verdict_heeds_the_gradient(values, slope, kind):
    found = ls.spectrum(lambda w: jnp.array(values) @ w**2 / 2 + slope * w[0], np.zeros(2))
    assert (found.kind, found.gradient_norm) == (kind, slope)


def test_the_tolerance_decides_what_counts_as_zero():
    found = ls.spectrum(*quadratic([-1e-5, -1e-11, 0, 1e-5, 1])[:2])
    assert found.counts == (2, 2, 1)
    assert found.with_tolerance(1e-3).counts == (1, 4, 0)
    assert found.with_tolerance(1e-13).counts == (2, 1, 2)


def test_any_pytree_is_taken_in_float64_without_changing_jax():
    params = {"b": [jnp.float32(2)], "a": jnp.ones((1, 2))}
    found = ls.spectrum(lambda p: (1 + 1e-12) * jnp.sum(p["a"] ** 2) * p["b"][0], params)
    expected = (1 + 1e-12) * np.array([[4, 0, 2], [0, 4, 2], [2, 2, 0]])
    assert_allclose(found.hessian, expected, rtol=1e-15)
    assert (found.precision, jnp.ones(1).dtype) == ("float64", "float32")


def test_a_loss_that_needs_float32_keeps_it_and_says_so():
    def loss(w):
        return jax.lax.scan(lambda s, x: (s + x**2, None), jnp.float32(0), w)[0]

    found = ls.spectrum(loss, jnp.ones(3))
    assert (found.precision, found.eigenvalues.tolist()) == ("float32", [2, 2, 2])


@pytest.mark.parametrize("wrap", [lambda fn: fn, jax.jit], ids=["plain", "jitted"])
def test_numpy_data_serves_the_users_float32_before_and_after_our_float64(wrap):
    rates = np.array([0.1, 0.7])
    loss = wrap(lambda w: jnp.sum(jnp.exp(w * rates)))
    slope = jax.jit(jax.grad(loss))
    before = slope(jnp.zeros(2))
    found, surface = ls.spectrum(loss, jnp.zeros(2)), ls.Surface(loss)
    assert_allclose(
        [found.eigenvalues, surface.hessian((0, 0)).diagonal()], [rates**2] * 2, rtol=1e-15
    )
    assert_allclose(
        [before, slope(jnp.zeros(2)), jax.grad(loss)(jnp.zeros(2))], [rates] * 3, rtol=1e-6
    )


def test_a_loss_is_read_afresh_when_what_it_closes_over_changes():
    scale = [1.0]

    def loss(w):
        return scale[0] * w @ w

    first = ls.extremes(loss, np.ones(2)).highest
    scale[0] = 5.0
    assert [first, ls.extremes(loss, np.ones(2)).highest] == pytest.approx([2, 10])


@pytest.mark.parametrize(
    ("loss", "params", "cause"),
    [
        (lambda w: w, np.ones(2), "one number, not an array of shape"),
        (lambda w: (w.sum(), 1), np.ones(2), "must return one number"),
        (jnp.sum, np.arange(3), "floating-point"),
        (jnp.sum, {}, "no numbers"),
        (jnp.sum, np.array([np.nan]), "not finite"),
        (lambda w: jnp.log(w).sum(), -np.ones(2), "not finite"),
        (jnp.sum, np.ones(10_001), "use ls.extremes"),
        (3, np.ones(2), "must be a function"),
    ],
)
def test_a_bad_loss_or_point_is_named(loss, params, cause):
    with pytest.raises(ls.InputError, match=cause):
        ls.spectrum(loss, params)


def test_a_slice_is_the_loss_at_its_points_and_its_centre_is_the_model():
    run = ls.train(ls.MLP((5,)), ls.dataset("iris"), ls.Adam(0.05), epochs=20)
    cut = run.slice(resolution=7, seed=3)
    assert cut.loss[3, 3] == pytest.approx(run.loss, rel=1e-14) == cut.centre_loss
    with jax.enable_x64(True):
        flat, unflatten = ravel_pytree(run.params)
        point = flat + cut.x[1] * cut.directions[0] + cut.y[6] * cut.directions[1]
        assert cut.loss[6, 1] == pytest.approx(float(run.loss_fn(unflatten(point))), rel=1e-13)
        for layer, own in zip(unflatten(cut.directions[0]), run.params, strict=True):
            assert_allclose(*(np.linalg.norm(part.weights, axis=0) for part in (layer, own)))
    assert (run.slice(7, 3).loss == cut.loss).all()
    assert (run.slice(7, 4).loss != cut.loss).any()


@pytest.mark.parametrize(
    ("params", "keeps_lengths"),
    [
        ({"a": 1.0, "b": 1.0}, True),
        ((2.0, -1.0, 0.5), True),
        (np.array([[1.0, 2.0]]), True),
        ({"a": 1.0, "b": 0.0}, False),
        ({"a": 1000.0, "b": np.array([1.0, 1.0])}, False),
        (np.zeros(2), False),
    ],
)
def test_random_directions_span_a_plane_for_any_parameters(params, keeps_lengths):
    objective = objective_of(lambda p: (ravel_pytree(p)[0] ** 2).sum(), params)
    for seed in range(50):
        directions = filter_normalized(objective, seed)
        units = directions / np.linalg.norm(directions, axis=1, keepdims=True)
        assert abs(units[0] @ units[1]) <= 0.9
        if keeps_lengths:
            assert_allclose(np.abs(directions), [np.abs(objective.point)] * 2)


def test_a_slice_with_no_plane_is_refused():
    with pytest.raises(ls.InputError, match="needs two parameters"):
        ls.loss_slice(lambda w: w**2, 1.0)
    with pytest.raises(ls.InputError, match="must span a plane"):
        ls.loss_slice(lambda w: w @ w, np.ones(2), directions=[np.ones(2), -3 * np.ones(2)])


def test_cells_that_are_not_finite_are_masked_and_counted():
    cut = ls.loss_slice(lambda w: jnp.log(w[0]), np.array([0.5, 0]), 5, directions=list(np.eye(2)))
    assert cut.masked == 10
    assert np.isnan(cut.loss[:, :2]).all()
    assert "10 cells not finite" in ls.figure(cut).layout.title.text


def test_a_projected_path_carries_its_error():
    skew = [np.array([2.0, 0, 0]), np.array([1.0, 1, 0])]
    cut = ls.loss_slice(
        lambda w: w @ w, np.zeros(3), 3, directions=skew, path=[np.array([3.0, 1, 2])]
    )
    [shadow] = cut.paths
    assert_allclose(shadow.coordinates, [[1, 1]])
    assert_allclose([shadow.loss, shadow.plane_loss, shadow.distance], [[14], [10], [2]])


@pytest.mark.parametrize(("rank", "held"), [(0, 0), (1, 1), (2, 1), (5, None)])
def test_pca_gives_a_plane_for_any_path(rank, held):
    random = np.random.default_rng(rank)
    path = random.normal(size=(12, rank)) @ random.normal(size=(rank, 9))
    directions, shares = principal(path.__getitem__, len(path))
    assert_allclose(directions @ directions.T, np.eye(2), atol=1e-12)
    squares = np.linalg.svd(path, compute_uv=False) ** 2
    assert shares.sum() == pytest.approx(
        squares[:2].sum() / squares.sum() if held is None else held
    )


def test_figures_hold_their_results():
    run = ls.train(ls.MLP((3,)), ls.dataset("xor"), ls.GD(0.1), epochs=5)
    arguments = run.loss_fn, run.params
    found = ls.spectrum(*arguments)
    dots = [trace.customdata[:, 1] for trace in ls.figure(found).data if trace["name"] in SIGNS]
    assert np.concatenate(dots).tolist() == found.eigenvalues.tolist()
    assert ls.figure(run).data[0].y[-1] == pytest.approx(run.loss, rel=1e-14)
    assert ls.figure(ls.extremes(*arguments)).data[2].y[1] == pytest.approx(found.eigenvalues[-1])
    assert ls.figure(ls.density(*arguments)).to_json()
    assert ls.figure(run.slice(5), view="3d").data[0].type == "surface"
    with pytest.raises(ls.InputError, match="not 'spectrum'"):
        ls.figure("spectrum")


SIGNS = ("negative", "zero", "positive")


@pytest.mark.parametrize(
    ("point", "kind"), [((1, 1 + 1e-5), "degenerate"), ((1e-5, 2e-5), "saddle")]
)
def test_a_negative_eigenvalue_beside_a_valley_of_minima_is_no_saddle(point, kind):
    found = ls.spectrum(lambda w: (1 - w[0] * w[1]) ** 2, np.array(point))
    assert (found.counts.negative, found.kind) == (1, kind)
    assert ("no saddle" in found.verdict) == (kind == "degenerate")


def test_weights_that_are_only_rounding_error_get_a_slice_of_unit_size():
    found = ls.loss_slice(lambda p: ((p - 1) ** 2).sum(), np.array([1e-17, -2e-18, 0]))
    assert np.ptp(found.loss) > 1
