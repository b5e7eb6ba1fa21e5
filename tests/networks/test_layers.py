"""Norms, convolutions and initializers, against flax and closed forms."""

from dataclasses import replace
from itertools import islice

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.curvature.objective import flatten
from landscape.networks.norms import EPSILON, NORMS, groups
from landscape.networks.recipe import Recipe

DIGITS, IRIS = ls.dataset("digits"), ls.dataset("iris")


@pytest.fixture(autouse=True)
def _float64():
    with jax.enable_x64(True), jax.numpy_rank_promotion("allow"):
        yield


def flax_norm(norm, z, layer, epsilon):
    variables = {"params": {"scale": layer.gamma, "bias": layer.beta}}
    if norm == "batch":
        module = nn.BatchNorm(False, epsilon=epsilon, use_fast_variance=False)
        return module.apply(variables, z, mutable=["batch_stats"])[0]
    module = {
        "layer": nn.LayerNorm(epsilon, reduction_axes=tuple(range(1, z.ndim))),
        "instance": nn.InstanceNorm(epsilon),
        "group": nn.GroupNorm(groups(norm, z.shape[-1]), epsilon=epsilon),
    }[norm]
    return module.apply(variables, z)


def flax_net(net, params, x, epsilon=1e-8):
    convolved = isinstance(net, ls.CNN)
    x = x.reshape(-1, 8, 8, 1) if convolved else x
    for layer in params[:-1]:
        units, own = len(layer.bias), {"params": {"kernel": layer.weights, "bias": layer.bias}}
        module = nn.Conv(units, (net.kernel,) * 2, padding="CIRCULAR") if convolved else None
        x = (module or nn.Dense(units)).apply(own, x)
        x = nn.relu(flax_norm(net.norm, x, layer, epsilon) if net.norm else x)
    if convolved:
        x = (nn.max_pool(x, (8, 8)) if net.head == "max" else x).reshape(len(x), -1)
    return x @ params[-1].weights + params[-1].bias


NETS = [
    *(ls.MLP((8, 6), "relu", "he", norm) for norm in ("batch", "layer", "group")),
    *(ls.CNN((8, 6), norm=norm) for norm in (None, *NORMS)),
    ls.CNN((3,), kernel=5, head="flat"),
]


@pytest.mark.parametrize("convention", ["lecture", "pytorch"])
@pytest.mark.parametrize("net", NETS, ids=lambda net: net.describe(64, 10))
def test_a_net_computes_what_flax_does(net, convention):
    random, x = np.random.default_rng(0), DIGITS.train.x[:7]
    params = jax.tree.map(lambda p: p + random.normal(0, 0.3, p.shape), net.initial(64, 10, 0))
    ours = net.forward(params, jnp.asarray(x), convention=convention)[0]
    assert_allclose(ours, flax_net(net, params, x, EPSILON[convention]), atol=1e-9)
    assert net.size(64, 10) == len(flatten(params))


@pytest.mark.parametrize("convention", ["lecture", "pytorch"])
def test_batchnorm_trains_as_in_flax_with_a_short_last_batch(convention):
    net, epsilon = ls.MLP((5,), "relu", "he", "batch"), EPSILON[convention]
    recipe = Recipe(net, IRIS, ls.GD(0.1), 50, 6, convention=convention, intervals=1)
    params, (x, y), mean, spread = recipe.initial(), IRIS.train, 0, 1

    @jax.jit
    def step(params, x, y):
        def loss(params):
            logits = flax_net(net, params, x, epsilon)
            return optax.softmax_cross_entropy_with_integer_labels(logits, y).mean()

        return jax.tree.map(lambda p, g: p - 0.1 * g, params, jax.grad(loss)(params))

    for rows in (rows[rows >= 0] for rows in islice(recipe.batches, 6)):
        z = np.asarray(x[rows] @ params[0].weights + params[0].bias)
        own = np.sqrt(z.var(0) + epsilon) if convention == "lecture" else z.var(0, ddof=1)
        mean, spread = 0.9 * mean + 0.1 * z.mean(0), 0.9 * spread + 0.1 * own
        params = step(params, x[rows], y[rows])
    assert len(rows) == 5
    run, sigma = recipe.run(), spread if convention == "lecture" else np.sqrt(spread + epsilon)
    assert_allclose(run.checkpoints[-1], flatten(params), atol=1e-9)
    assert_allclose(run.running[-1], [mean, sigma], atol=1e-9)

    first, last = run.params
    tested = nn.BatchNorm(True, epsilon=0).apply(
        {
            "params": {"scale": first.gamma, "bias": first.beta},
            "batch_stats": {"mean": mean, "var": sigma**2},
        },
        IRIS.test.x @ first.weights + first.bias,
    )
    assert_allclose(run.outputs(IRIS.test.x)[-1], nn.relu(tested) @ last.weights + last.bias, 1e-6)


@pytest.mark.parametrize("convention", ["lecture", "pytorch"])
@pytest.mark.parametrize(("size", "words"), [(1, "A batch of one"), (8, "last batch is one row")])
def test_a_batch_of_one_is_explained_and_finite(size, words, convention):
    net = ls.MLP((5,), "relu", "he", "batch")
    run = ls.train(net, IRIS, ls.GD(0.1), size, 3, convention=convention)
    assert np.isfinite([run.loss, run.test_accuracy]).all()
    assert words in run.verdict


def test_curvature_and_slices_name_batchnorms_statistics():
    run = ls.train(ls.MLP((3,), norm="batch"), IRIS, ls.GD(0.1), 32, 2)
    for result in (run.slice(5), ls.spectrum(run.loss_fn, run.params)):
        assert "μ and σ of all 105 rows" in ls.figure(result).layout.title.text


@pytest.mark.parametrize(
    ("init", "theirs"),
    [
        ("xavier", nn.initializers.lecun_normal()),
        ("glorot", nn.initializers.glorot_normal()),
        ("he", nn.initializers.he_normal()),
    ],
)
def test_initial_weights_are_as_spread_as_flaxs(init, theirs):
    for net in (ls.MLP((300, 100), init=init), ls.CNN((100, 30), init=init)):
        ours = net.initial(64, 10, 0)[1].weights
        assert_allclose(ours.std(), theirs(jax.random.key(0), ours.shape).std(), rtol=0.03)


def test_a_cnn_with_a_global_maximum_ignores_shifts_and_a_flat_head_does_not():
    images = DIGITS.train.x[:5].reshape(-1, 8, 8)
    both = [jnp.asarray(x.reshape(5, -1)) for x in (images, np.roll(images, (2, 3), (1, 2)))]
    for head in ("max", "flat"):
        net = ls.CNN((4, 4), head=head)
        plain, moved = (net.forward(net.initial(64, 10, 0), x)[0] for x in both)
        assert np.allclose(plain, moved) == (head == "max")


@pytest.mark.parametrize("activation", ["linear", "relu", "tanh", "sigmoid", "gelu"])
def test_wide_layers_keep_to_the_predicted_scale(activation):
    stats = ls.layer_stats(ls.MLP((800,) * 3, activation, "he", gain=0.8), DIGITS, seed=3)
    assert_allclose(stats.activation_std, stats.predicted_std, rtol=0.12)
    assert_allclose(stats.gradient_std, stats.predicted_gradient_std, rtol=0.15)


def test_layer_stats_are_those_of_a_plain_forward_and_backward_pass():
    net = ls.MLP((6, 5), "tanh", 2.0)
    stats, (first, second, last) = ls.layer_stats(net, IRIS), net.initial(4, 3, 0)
    one = np.tanh(IRIS.train.x @ first.weights)
    two = np.tanh(one @ second.weights)
    error = np.asarray(nn.softmax(two @ last.weights)) - np.eye(3)[IRIS.train.y]
    late = error @ last.weights.T * (1 - two**2)
    early = late @ second.weights.T * (1 - one**2)
    assert_allclose(stats.activation_std, [one.std(), two.std()])
    assert_allclose(stats.gradient_std, [early.std(), late.std()])
    assert_allclose(stats.saturated, [np.mean(1 - a**2 < 0.1) for a in (one, two)])
    assert ls.layer_stats(replace(net, init="zero"), IRIS).dead.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ls.MLP(norm="instance"), "positions"),
        (lambda: ls.MLP(norm="spectral"), "choose from batch"),
        (lambda: ls.CNN(kernel=4), "odd"),
        (lambda: ls.CNN(()), "at least one"),
        (lambda: ls.train(ls.CNN(), IRIS, ls.GD()), "square images"),
        (lambda: ls.layer_stats(ls.MLP(()), IRIS), "no hidden layer"),
    ],
)
def test_a_net_that_makes_no_sense_is_refused(make, words):
    with pytest.raises(ls.InputError, match=words):
        make()
