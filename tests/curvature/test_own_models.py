"""Several eigenvalues, chosen planes, batches, filters and progress, for a user's JAX model."""

import io
import sys

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.flatten_util import ravel_pytree
from numpy.testing import assert_allclose

import landscape as ls
from landscape.runtime import progress, progress_bar
from tests.support.oracles import quadratic

REPEATED = {
    "three copies at each end": np.r_[[-4] * 3, np.linspace(-2, 2, 200), 5, [7] * 3],
    "more copies than k": np.r_[[-1] * 9, np.linspace(0, 1, 60), [2] * 9],
    "identity": np.ones(30),
    "zero": np.zeros(30),
    "rank two": np.r_[np.zeros(98), 3, 3],
    "ends that overlap": np.array([-1.0, 0, 2, 2, 2, 3]),
    "crowded, so that it restarts": np.repeat(np.linspace(-1, 1, 200), 2),
}


@pytest.mark.parametrize("name", REPEATED)
def test_k_extremes_count_repeated_eigenvalues(name):
    values = REPEATED[name]
    loss, point, matrix = quadratic(values)
    ends = ls.extremes(loss, point, k=5)
    assert ends.converged
    assert_allclose([ends.bottom, ends.top], [values[:5], values[::-1][:5]], atol=1e-9)
    assert (ends.lowest, ends.highest) == (ends.bottom[0], ends.top[0])
    for found, vectors, residuals in (
        (ends.top, ends.top_vectors, ends.top_residuals),
        (ends.bottom, ends.bottom_vectors, ends.bottom_residuals),
    ):
        assert_allclose(vectors.T @ vectors, np.eye(5), atol=1e-12)
        errors = np.linalg.norm(matrix @ vectors - vectors * found, axis=0)
        assert_allclose(residuals, errors, atol=1e-13)


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_a_large_model_stops_early_for_a_lone_eigenvalue_but_not_at_a_cluster(precision):
    def highest(bends):
        bends, point = jnp.asarray(bends), np.zeros(len(bends))
        return ls.extremes(lambda w: bends @ w**2 / 2, point, end="highest", precision=precision)

    lone = highest(np.r_[np.linspace(0, 1, 200_000), 50])
    assert (lone.highest, lone.converged) == (pytest.approx(50, rel=1e-5), True)
    assert lone.products < 12
    # Nearly all of the start lies in the cluster, whose Ritz value settles at once.
    beyond = highest(np.r_[np.ones(200_000), np.linspace(0, 0.5, 3), 1.002])
    assert beyond.highest == pytest.approx(1.002, rel=1e-4)


def test_a_gradient_that_belongs_to_no_loss_does_not_converge():
    @jax.custom_jvp
    def loss(w):
        return w @ w

    loss.defjvp(lambda w, dw: (loss(*w), jnp.cumsum(*w) @ dw[0]))
    assert not ls.extremes(loss, np.ones(5)).converged


def test_k_extremes_keep_to_their_limits():
    loss, point, _ = quadratic(np.linspace(-1, 1, 50))
    ends = ls.extremes(loss, point, k=4, max_products=10)
    assert (ends.converged, ends.products, len(ends.top)) == (False, 8, 4)
    with pytest.raises(ls.InputError, match="k must be a whole number from 1 to 50"):
        ls.extremes(loss, point, k=51)


def test_the_hessian_plane_bends_by_the_highest_and_the_lowest_eigenvalue():
    cut = ls.loss_slice(*quadratic([-3, -1, 0, 2, 5])[:2], 5, directions="hessian")
    assert_allclose(cut.loss, (5 * cut.x**2 - 3 * cut.y[:, None] ** 2) / 2, atol=1e-12)


def test_the_pca_plane_holds_a_flat_path_and_frames_it():
    random = np.random.default_rng(0)
    centre = random.normal(size=7)
    path = centre + 30 * random.normal(size=(6, 2)) @ random.normal(size=(2, 7))
    cut = ls.loss_slice(lambda w: w @ w, centre, 3, directions="pca", path=iter(path))
    [shadow] = cut.paths
    assert_allclose(centre + shadow.coordinates @ cut.directions, path)
    assert_allclose(shadow.plane_loss, (path**2).sum(axis=1))
    assert cut.x[-1] / 2 < np.abs(shadow.coordinates).max() < cut.x[-1]
    assert "100" in cut.note


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"directions": "pca"}, "needs a path"),
        ({"directions": "eigen"}, "choose from random, pca, hessian"),
        ({"directions": "hessian", "filter_axis": 0}, "only to random"),
        ({"filter_axis": 2}, "filter_axis of w must be a whole number from -2 to 1"),
        ({"filter_axis": {"v": 0}}, "no array of weights 'v'"),
    ],
)
def test_a_bad_choice_of_plane_is_named(options, cause):
    with pytest.raises(ls.InputError, match=cause):
        ls.loss_slice(squares, {"w": np.ones((2, 3))}, **options)


def squares(params):
    return sum(jnp.sum(leaf**2) for leaf in jax.tree.leaves(params))


def first_direction(params, **options):
    cut = ls.loss_slice(squares, params, 2, **options)
    return ravel_pytree(params)[1](jnp.asarray(cut.directions[0], jnp.float32))


def same_lengths(drawn, own, across):
    return np.allclose(*(np.square(array).sum(across) for array in (drawn, own)), rtol=1e-5)


def test_equinox_filters_are_rows_and_other_filters_are_columns():
    key = jax.random.key(0)
    layers = {"conv": eqx.nn.Conv2d(2, 3, 2, key=key), "linear": eqx.nn.Linear(4, 4, key=key)}
    params = eqx.filter(layers, eqx.is_inexact_array) | {"plain": jax.random.normal(key, (4, 4))}
    drawn = first_direction(params)
    assert same_lengths(drawn["conv"].weight, params["conv"].weight, (1, 2, 3))
    assert same_lengths(drawn["linear"].weight, params["linear"].weight, 1)
    assert same_lengths(drawn["plain"], params["plain"], 0)
    assert same_lengths(drawn["conv"].bias, params["conv"].bias, None)
    assert not same_lengths(drawn["conv"].bias, params["conv"].bias, (1, 2))


@pytest.mark.parametrize(("axis", "across"), [(0, (1, 1)), (-1, (0, 0)), ({"b": 0}, (0, 1))])
def test_the_filter_axis_can_be_given(axis, across):
    params = dict(zip("ab", jax.random.normal(jax.random.key(0), (2, 4, 4)), strict=True))
    drawn = first_direction(params, filter_axis=axis)
    for name, summed in zip("ab", across, strict=True):
        assert same_lengths(drawn[name], params[name], summed)
        assert not same_lengths(drawn[name], params[name], 1 - summed)


X, Y = np.split(np.random.default_rng(0).normal(size=(11, 4)), [3], axis=1)
BATCHES = [(X[:6], Y[:6]), (X[6:10], Y[6:10]), (X[10:], Y[10:]), (X[:0], Y[:0])]


@pytest.mark.parametrize(
    ("reduction", "source"), [("mean", lambda: iter(BATCHES)), ("sum", iter(BATCHES))]
)
def test_least_squares_in_unequal_batches_has_its_closed_form(reduction, source):
    scale, w = np.array([1.0, 2, 3]), np.array([0.5, -1, 2])

    def loss(w, batch):
        return getattr(jnp, reduction)((batch[0] @ (scale * w) - batch[1][:, 0]) ** 2)

    loss_fn, share = (
        ls.batched(loss, source, reduction=reduction),
        {"mean": 1 / 11, "sum": 1}[reduction],
    )
    found, cut, x = ls.spectrum(loss_fn, w), ls.loss_slice(loss_fn, w, 3), X * scale
    assert_allclose(found.hessian, 2 * share * x.T @ x, rtol=1e-13)
    assert_allclose(found.gradient, 2 * share * x.T @ (x @ w - Y[:, 0]), rtol=1e-13)
    corner = w + cut.directions[0] - cut.directions[1]
    assert_allclose([cut.loss[0, 2], loss_fn(corner)], share * ((x @ corner - Y[:, 0]) ** 2).sum())


def test_a_batched_loss_that_needs_float32_keeps_it():
    loss_fn = ls.batched(lambda w, batch: jnp.mean((batch[0] @ w) ** 2).astype("float32"), BATCHES)
    found = ls.spectrum(loss_fn, np.ones(3))
    assert found.precision == "float32"
    assert_allclose(found.hessian, 2 * X.T @ X / 11, atol=1e-6)


def test_matrix_products_are_asked_for_at_the_highest_precision():
    asked = []

    def loss(w):
        asked.append(str(jax.make_jaxpr(jnp.dot)(w, w)))
        return w @ w

    with jax.default_matmul_precision("tensorfloat32"):
        ls.extremes(loss, np.ones(2), precision="float32")
        assert "HIGHEST" not in str(jax.make_jaxpr(jnp.dot)(np.ones(2), np.ones(2)))
    assert {"HIGHEST" in text for text in asked} == {True}


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize(
    ("stream", "delay", "shown"),
    [(Terminal, 0, True), (Notebook, 0, True), (io.StringIO, 0, False), (Terminal, 1e6, False)],
    ids=["terminal", "notebook", "file", "short call"],
)
@pytest.mark.parametrize("call", [ls.spectrum, ls.extremes, ls.density, ls.loss_slice])
def test_a_bar_is_drawn_only_for_someone_who_waits(call, stream, delay, shown, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(progress_bar, "DELAY_SECONDS", delay)
    call(squares, np.ones(2))
    assert ("% |" in sys.stderr.getvalue()) if shown else not sys.stderr.getvalue()


def test_the_apps_listener_hears_the_progress_and_no_bar_is_drawn(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(progress_bar, "DELAY_SECONDS", 0)
    shares = []
    with progress.listening(lambda _, share: shares.append(share)):
        ls.extremes(*quadratic(np.linspace(-1, 1, 300))[:2])
    assert shares == sorted(shares)
    assert 0.7 < shares[-1] <= 1
    assert not sys.stderr.getvalue()
