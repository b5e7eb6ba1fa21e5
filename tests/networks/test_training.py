"""The training loop against optax, on a loss written out again here."""

import itertools
import math

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
import sklearn.datasets
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits

import landscape as ls
from landscape.networks.datasets import DATASETS
from landscape.networks.loop import Batches


def plain_loss(params, x, y):
    (w1, b1, *_), (w2, b2, *_) = params
    logits = jnp.tanh(x @ w1 + b1[None]) @ w2 + b2[None]
    return optax.softmax_cross_entropy_with_integer_labels(logits, y).mean()


@pytest.mark.parametrize(
    ("rule", "twin"),
    [
        (ls.Momentum(0.05), optax.sgd(0.05, 0.9)),
        (ls.Adam(0.02), optax.adam(0.02)),
        (ls.LARS(1, trust=0.01, weight_decay=0.1), optax.lars(1, 0.1, trust_coefficient=0.01)),
        (ls.LAMB(0.02, weight_decay=0.1), optax.lamb(0.02, weight_decay=0.1)),
    ],
    ids=lambda rule: getattr(rule, "name", ""),
)
def test_training_follows_optax_through_short_last_batches(rule, twin):
    data = ls.dataset("iris")
    run = ls.train(ls.MLP((5,)), data, rule, batch_size=32, epochs=3, seed=4)
    assert run.updates[-1] == 3 * math.ceil(105 / 32)
    with jax.enable_x64(True), jax.numpy_rank_promotion("allow"):
        params, gradient = run.params_at(0), jax.jit(jax.grad(plain_loss))
        state = twin.init(params)
        for batch in itertools.islice(Batches(105, 32, seed=4), 12):
            rows = batch[batch >= 0]
            slope = gradient(params, data.train.x[rows], data.train.y[rows])
            change, state = twin.update(slope, state, params)
            params = optax.apply_updates(params, change)
        for ours, theirs in zip(*map(jax.tree.leaves, (run.params, params)), strict=True):
            assert_allclose(ours, theirs, atol=1e-10)
        assert run.loss == pytest.approx(float(plain_loss(params, *data.train)))
        assert run.history.test_loss[-1] == pytest.approx(float(plain_loss(params, *data.test)))


def test_each_epoch_deals_every_row_once_in_a_new_order():
    epochs = np.reshape(list(itertools.islice(Batches(10, 4), 6)), (2, 12))
    assert np.sort(epochs).tolist() == [[-1, -1, *range(10)]] * 2
    assert (epochs[0] != epochs[1]).any()


def test_optimizers_share_their_first_weights_and_their_batches():
    slow = [
        ls.train(ls.MLP(), ls.dataset("wine"), rule(1e-300), 16, 2, seed=seed)
        for rule, seed in [(ls.GD, 1), (ls.Adam, 1), (ls.GD, 2)]
    ]
    assert_allclose(slow[0].batch_loss, slow[1].batch_loss, rtol=1e-13)
    assert not np.allclose(slow[0].batch_loss, slow[2].batch_loss)


def test_a_linear_net_reaches_the_ridge_solution():
    data = ls.dataset("curve")
    run = ls.train(ls.MLP(()), data, ls.GD(0.3), epochs=300, weight_decay=0.5)
    x = np.column_stack([data.train.x, np.ones(50)])
    ridge = np.linalg.solve(x.T @ x / 50 + np.eye(2) / 2, x.T @ data.train.y / 50)
    assert_allclose(run.checkpoints[-1], ridge.ravel(), atol=1e-12)
    assert math.isnan(run.test_accuracy)


def test_the_digits_are_whole_and_scaled_by_their_training_rows():
    data = ls.dataset("digits")
    assert (data.features == load_digits().data).all()
    assert (len(data.train.x), len(data.test.x)) == (1280, 517)
    assert [data.train.x.mean(), data.train.x.std()] == pytest.approx([0, 1])
    run = ls.train(
        ls.MLP((16,)), data, optimizer=ls.Adam(lr=0.01), batch_size=32, epochs=20, seed=0
    )
    (w1, b1, *_), (w2, b2, *_) = run.params
    chosen = (np.tanh(data.test.x @ w1 + b1) @ w2 + b2).argmax(1)
    assert run.test_accuracy == pytest.approx((chosen == data.test.y).mean())
    assert run.test_accuracy > 0.95


@pytest.mark.parametrize("name", DATASETS)
def test_every_class_is_in_both_parts_of_the_split(name):
    data = ls.dataset(name)
    assert len(data.train.x) + len(data.test.x) == len(data.features)
    for part in (data.train, data.test) if data.classes else ():
        assert set(part.y) == set(range(len(data.classes)))


@pytest.mark.parametrize(("epochs", "rate"), [(300, 50), (5, 50), (1, 1e200)])
def test_a_diverged_net_says_so_and_has_no_accuracy(epochs, rate):
    run = ls.train(ls.MLP((8, 8), "linear"), ls.dataset("iris"), ls.GD(rate), epochs=epochs)
    assert run.verdict.startswith(f"Diverged at update {run.diverged_at}")
    assert "%" not in run.verdict
    assert math.isnan(run.test_accuracy)
    assert np.isfinite(run.checkpoints).all()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ls.MLP(hidden=16), "must list the widths"),
        (lambda: ls.MLP((0,)), "a width must be"),
        (lambda: ls.MLP(activation="swish"), "no activation 'swish'"),
        (lambda: ls.dataset("mnist"), "no data set 'mnist'"),
        (lambda: ls.train(ls.MLP(), "iris", ls.GD()), "data must come from"),
        (lambda: ls.train(ls.MLP(), ls.dataset("xor"), ls.Newton()), "two parameters only"),
        (lambda: ls.train(ls.MLP(), ls.dataset("xor"), ls.GD(), 0), "batch_size must be"),
        (lambda: ls.train(ls.MLP(), ls.dataset("xor"), ls.GD(), 1, 10**5), "epochs must be"),
    ],
)
def test_bad_input_is_named(make, cause):
    with pytest.raises(ls.InputError, match=cause):
        make()


@pytest.mark.parametrize("name", ["digits", "iris", "wine", "breast_cancer"])
def test_a_bundled_data_set_has_scikit_learns_rows(name):
    ours, theirs = ls.dataset(name), getattr(sklearn.datasets, f"load_{name}")()
    assert ours.features.tolist() == theirs.data.tolist()
    assert ours.targets.tolist() == theirs.target.tolist()
    assert [*ours.feature_names, *ours.classes] == [
        *theirs.feature_names,
        *map(str, theirs.target_names),
    ]
