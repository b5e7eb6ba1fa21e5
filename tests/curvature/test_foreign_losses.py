"""Ordinary PyTorch and JAX code that a plain reading gets wrong: it is measured, or refused."""

import copy
import gc
import weakref
from collections import UserDict
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch.autograd.function import once_differentiable
from torch.nn import functional
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from torch.utils.checkpoint import checkpoint

import landscape as ls

MSE = nn.MSELoss()
ONE = [(torch.ones(1, 1), torch.zeros(1, 1))]


@pytest.fixture(autouse=True)
def _seeded():
    torch.set_num_threads(1)
    torch.manual_seed(0)


class Weights(nn.Module):
    """One-weight layers, each with w = 1, and any forward pass."""

    def __init__(self, forward, count=1, start=1.0):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(1, 1, bias=False) for _ in range(count))
        for layer in self.layers:
            nn.init.constant_(layer.weight, start)
        weight = self.layers[0].weight
        self.listed, self.named, self.view = [weight], {"w": weight}, weight.t()[0]
        self.run = forward

    def forward(self, x):
        return self.run(self, x)


def plain(model, x):
    return model.layers[0](x)


class OnceSquare(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    @staticmethod
    @once_differentiable
    def backward(ctx, slope):
        return 2 * ctx.saved_tensors[0] * slope


class KeptSquare(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.twice = 2 * x
        return x * x

    @staticmethod
    def backward(ctx, slope):
        return ctx.twice * slope


def slope_by_input(model, x):
    x.requires_grad_()
    return torch.autograd.grad(plain(model, x).sum(), x, create_graph=True)[0]


def slope_by_weight(model, x):
    return torch.autograd.grad(plain(model, x).square().sum(), model.listed, create_graph=True)[0]


# The forward pass, the loss as a function of w, its second derivative at 1, and whether autograd
# fails to give that.
FORWARDS = {
    "a list": (lambda m, x: x * m.listed[0] * plain(m, x), lambda w: w**4, 12, False),
    "a dict": (lambda m, x: x * m.named["w"], lambda w: w**2, 2, False),
    "a view made earlier": (lambda m, x: m.view * plain(m, x), lambda w: w**4, 12, False),
    "once_differentiable": (lambda m, x: OnceSquare.apply(plain(m, x)), lambda w: w**4, 12, True),
    "an intermediate on ctx": (
        lambda m, x: KeptSquare.apply(plain(m, x)),
        lambda w: w**4,
        12,
        True,
    ),
    "a listed weight in a Function": (
        lambda m, x: x * OnceSquare.apply(m.listed[0]),
        lambda w: w**4,
        12,
        True,
    ),
    "a cast to float32": (
        lambda m, x: OnceSquare.apply(plain(m, x).float() @ torch.ones(1, 1, dtype=torch.float32)),
        lambda w: w**4,
        12,
        True,
    ),
    "Hardsigmoid": (
        lambda m, x: functional.hardsigmoid(plain(m, x)),
        lambda w: (w / 6 + 0.5) ** 2,
        1 / 18,
        True,
    ),
    "cdist": (lambda m, x: torch.cdist(plain(m, x), -2 * x), lambda w: (w + 2) ** 2, 2, True),
    "a derivative by the input": (slope_by_input, lambda w: w**2, 2, False),
    "a derivative by the weight": (slope_by_weight, lambda w: 4 * w**2, 8, False),
}


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("name", FORWARDS)
def test_a_forward_pass_has_its_closed_form(name, dtype):
    forward, loss, bend, by_differences = FORWARDS[name]
    torch.set_default_dtype(dtype)
    try:
        model = Weights(forward)
    finally:
        torch.set_default_dtype(torch.float32)
    loss_fn, params = ls.from_torch(model, MSE, ONE)
    found, ends = ls.spectrum(loss_fn, params), ls.extremes(loss_fn, params)
    assert [*found.eigenvalues, ends.highest] == pytest.approx([bend, bend], rel=1e-6)
    for result in found, ends, ls.density(loss_fn, params):
        assert ("differences of gradients" in result.note) == by_differences
        assert result.precision == "float64" or not by_differences
    assert loss_fn({"layers.0.weight": [[1.5]]}) == pytest.approx(loss(1.5))
    assert (model.view.item(), model.listed[0].item(), model.listed[0].dtype) == (1, 1, dtype)


def test_a_criterion_sees_the_parameters_that_it_listed_beforehand():
    model = nn.Linear(1, 1)
    nn.init.ones_(model.weight)
    nn.init.zeros_(model.bias)
    listed = list(model.parameters())
    arguments = ls.from_torch(model, lambda z, y: MSE(z, y) + 3 * listed[0].square().sum(), ONE * 2)
    assert_allclose(ls.spectrum(*arguments).hessian, [[8, 2], [2, 2]])
    axes = [{"weight": [[a]], "bias": [b]} for a, b in np.eye(2)]
    cut = ls.loss_slice(*arguments, 3, directions=axes)
    w, b = 1 + cut.x, cut.y[:, None]
    assert_allclose(cut.loss, (w + b) ** 2 + 3 * w**2)


@pytest.mark.filterwarnings("ignore:None of the inputs")
def test_a_layer_in_a_reentrant_checkpoint_counts():
    model = Weights(lambda m, x: m.layers[1](checkpoint(m.layers[0], x, use_reentrant=True)), 2)
    assert_allclose(ls.spectrum(*ls.from_torch(model, MSE, ONE)).eigenvalues, [-2, 6], rtol=1e-6)


def test_a_squared_norm_has_its_curvature_at_zero():
    model = Weights(plain, start=0)
    arguments = ls.from_torch(model, lambda z, y: MSE(z, y) + 3 * model.listed[0].norm() ** 2, ONE)
    assert ls.spectrum(*arguments).eigenvalues == pytest.approx([8])


def test_an_embedding_bag_has_the_hessian_of_least_squares_with_its_padding_fixed():
    model, tokens = nn.EmbeddingBag(3, 1, mode="sum", padding_idx=0), [[1, 2, 0], [1, 1, 2]]
    found = ls.spectrum(*ls.from_torch(model, MSE, [(torch.tensor(tokens), torch.ones(2, 1))]))
    counts = np.array([[0, 1, 1], [0, 2, 1]])
    assert_allclose(found.hessian, counts.T @ counts, atol=1e-7)


def test_differences_step_over_no_kink_of_a_relu():
    class ByHand(nn.Module):
        def forward(self, x):
            return (x / 6 + 0.5).clamp(0, 1)

    layers = nn.Linear(4, 30), nn.ReLU(), nn.Linear(30, 1)
    batches = [(torch.randn(rows, 4), torch.rand(rows, 1)) for rows in (3000, 2000)]
    found, exact = (
        ls.spectrum(*ls.from_torch(nn.Sequential(*layers, last), MSE, batches), precision="float64")
        for last in (nn.Hardsigmoid(), ByHand())
    )
    assert (bool(found.note), exact.note) == (True, "")
    assert_allclose(found.hessian, exact.hessian, atol=1e-6 * exact.eigenvalues[-1])


@pytest.mark.parametrize(
    ("forward", "cause"),
    [
        (lambda m, x: m.layers[0](m.layers[1](x).detach()), "'layers.1.weight' is not the slope"),
        (lambda m, x: (z := plain(m, x)) + (z.round() - z).detach(), "is not the slope"),
        (lambda m, x: torch.special.zeta(2 * plain(m, x), x), "gives no gradient"),
        (lambda m, x: OnceSquare.apply(plain(m, x)) + (plain(m, x) - 1).abs(), "a jump or a kink"),
    ],
    ids=["detached", "straight through", "no derivative", "on a kink"],
)
def test_what_neither_autograd_nor_differences_can_do_is_refused_but_still_has_slices(
    forward, cause
):
    arguments = ls.from_torch(Weights(forward, 2), MSE, ONE)
    with pytest.raises(ls.InputError, match=cause):
        ls.spectrum(*arguments)
    assert np.isfinite(ls.loss_slice(*arguments, 3, span=0.1).loss).all()


def test_training_goes_on_as_if_nothing_had_been_measured():
    model, calls = Weights(lambda m, x: OnceSquare.apply(m.view * plain(m, x))), []
    weight = model.listed[0]
    weight.register_hook(lambda slope: calls.append(slope.item()))
    pending = MSE(model(ONE[0][0]), ONE[0][1])
    accumulator = torch.autograd.graph.get_gradient_edge(weight).node
    assert ls.extremes(*ls.from_torch(model, MSE, ONE)).highest == pytest.approx(56)
    pending.backward()
    assert (calls, weight.grad.item()) == ([8], 8)
    # DistributedDataParallel hangs its hooks on this node.
    assert torch.autograd.graph.get_gradient_edge(weight).node is accumulator


def test_a_measured_model_can_be_freed():
    model = nn.Linear(1, 1)
    ls.extremes(*ls.from_torch(model, MSE, ONE))
    weight = weakref.ref(model.weight)
    del model
    gc.collect()
    assert weight() is None


def dice(z, y):
    return 1 - 2 * (z.sigmoid() * y).sum() / (z.sigmoid() + y).sum()


def masked(z, y, count=torch.as_tensor):
    return ((z - y).square() * (y < 0.9)).sum() / count((y < 0.9).sum())


def uneven(sizes=(6, 4, 1, 3)):
    x, y = torch.randn(14, 2), 0.8 * torch.rand(14, 2)
    # Only the last batch has targets to mask.
    y[-2:, 0] = 1
    return x, y, list(zip(x.split(sizes), y.split(sizes), strict=True))


NOT_SPLITTING = {
    "RMSE": lambda z, y: MSE(z, y).sqrt(),
    "Dice": dice,
    "a mask by hand, counted in Python": lambda z, y: masked(z, y, int),
    "a mean and a sum": lambda z, y: MSE(z, y) + 0.01 * (z - y).abs().sum(),
    "two means with their own counts": lambda z, y: MSE(z, y) + MSE(z[y < 0.9], y[y < 0.9]),
    "a maximum": lambda z, y: (z - y).square().max(),
    "pairs of rows": lambda z, y: (z @ z.T - y @ y.T).square().mean(),
}


@pytest.mark.parametrize("reduction", [None, "mean"])
@pytest.mark.parametrize("start", ["random", "zero"])
@pytest.mark.parametrize("name", NOT_SPLITTING)
def test_a_loss_that_does_not_split_needs_one_batch(name, start, reduction):
    model, (x, y, batches), criterion = nn.Linear(2, 2), uneven(), NOT_SPLITTING[name]
    if start == "zero":
        vector_to_parameters(torch.zeros(6), model.parameters())
    with pytest.raises(ls.InputError, match=r"does not split.*as one batch"):
        ls.from_torch(model, criterion, batches, reduction=reduction)
    loss_fn, params = ls.from_torch(model, criterion, [(x, y)])
    assert loss_fn(params) == pytest.approx(criterion(model(x), y).item())


@pytest.mark.parametrize("widths", [(1, 1), (2, 3)])
def test_rmse_is_refused_when_each_batch_is_one_row(widths):
    batches = [
        (torch.full((1, n, 1), x), torch.zeros(1, n, 1))
        for x, n in zip((1.0, 7.0), widths, strict=True)
    ]
    with pytest.raises(ls.InputError, match="does not split"):
        ls.from_torch(Weights(plain), NOT_SPLITTING["RMSE"], batches)


def test_batchnorm_with_no_running_statistics_needs_one_batch():
    model = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2, track_running_stats=False))
    with pytest.raises(ls.InputError, match="does not split"):
        ls.from_torch(model, MSE, uneven((6, 5, 3))[2])


@pytest.mark.parametrize(
    "criterion",
    [
        lambda z, y: functional.mse_loss(z, y, weight=y + 0.1),
        lambda z, y: functional.l1_loss(z.square(), y, weight=y + 0.1),
        lambda z, y: MSE(z[y < 0.9], y[y < 0.9]),
        lambda z, y: MSE(z, y) + 3 * functional.huber_loss(z[:, 0], y[:, 1]),
        lambda z, y: (z - y).square().sum(1).mean(),
        masked,
    ],
    ids=["mse weight", "l1 weight", "chosen targets", "two terms", "a mean of rows", "a mask"],
)
def test_a_loss_that_splits_is_the_loss_on_all_rows(criterion):
    model, (x, y, batches) = nn.Linear(2, 2), uneven()
    exact = torch.autograd.functional.hessian(
        lambda w: criterion(x @ w[:4].view(2, 2).T + w[4:], y),
        parameters_to_vector(model.parameters()),
    )
    assert_allclose(
        ls.spectrum(*ls.from_torch(model, criterion, batches)).hessian, exact, atol=1e-5
    )


def test_a_model_that_returns_its_own_cross_entropy_counts_its_labels():
    def forward(model, inputs):
        logits = functional.pad(plain(model, inputs[0]), (0, 1))
        return functional.cross_entropy(logits, inputs[1])

    labels = torch.tensor([[0, -100], [0, 0]])
    batches = [((torch.full((2, 1), x), y), y) for x, y in zip((2.0, 4.0), labels, strict=True)]
    arguments = ls.from_torch(Weights(forward, start=0), lambda loss, _: loss, batches)
    assert ls.spectrum(*arguments).eigenvalues == pytest.approx([3])


def test_a_model_that_draws_noise_still_splits():
    model = Weights(lambda m, x: plain(m, x) + torch.randn_like(x))
    batches = [(torch.full((n, 1), x), torch.zeros(n, 1)) for n, x in ((3, 1.0), (1, 3.0))]
    assert ls.spectrum(*ls.from_torch(model, MSE, batches)).eigenvalues == pytest.approx([6])


def test_a_model_that_takes_time_first_is_joined_along_its_rows():
    model, x, y = nn.RNN(2, 1), torch.randn(4, 5, 2), torch.randn(4, 5, 1)
    batches = [(x[:, :3], y[:, :3]), (x[:, 3:], y[:, 3:])]
    loss_fn, params = ls.from_torch(model, lambda z, y: MSE(z[0], y), batches)
    assert loss_fn(params) == pytest.approx(MSE(model(x)[0], y).item())


@dataclass
class Output:
    loss: torch.Tensor


class Transformer(nn.Module):
    """It takes and gives what Hugging Face's language models do."""

    def __init__(self):
        super().__init__()
        self.table, self.head = nn.Embedding(5, 4, padding_idx=0), nn.Linear(4, 5)
        self.layer = nn.TransformerEncoderLayer(4, 2, 3, activation="gelu", batch_first=True)

    def forward(self, input_ids, attention_mask, labels):
        hidden = self.layer(self.table(input_ids), src_key_padding_mask=attention_mask == 0)
        return Output(functional.cross_entropy(self.head(hidden).flatten(0, 1), labels.flatten()))


def padded(sentences):
    ids = nn.utils.rnn.pad_sequence(sentences, batch_first=True)
    labels = torch.where(ids > 0, ids * 2 % 5, -100)
    return UserDict(input_ids=ids, attention_mask=(ids > 0).long(), labels=labels)


def test_batch_loss_takes_a_transformer_with_padded_batches():
    model = Transformer().double()
    sentences = [torch.randint(1, 5, (length,)) for length in (2, 5, 3, 7, 1, 4)]
    batches = [padded(sentences[:3]), padded(sentences[3:5]), padded(sentences[5:])]
    loss_fn, params = ls.from_torch(model, batches=batches, batch_loss=lambda b: model(**b).loss)
    found, twin = ls.spectrum(loss_fn, params), copy.deepcopy(model).eval()
    point, along = torch.tensor(found.point), torch.randn(len(found.point)).double()

    def gradient(at):
        vector_to_parameters(at, twin.parameters())
        loss = twin(**padded(sentences)).loss
        return parameters_to_vector(torch.autograd.grad(loss, twin.parameters()))

    difference = (gradient(point + 1e-6 * along) - gradient(point - 1e-6 * along)) / 2e-6
    assert_allclose(found.hessian @ along.numpy(), difference, atol=1e-7)
    assert_allclose(found.gradient, gradient(point), atol=1e-13)
    assert (found.note, model.training) == ("", True)


@pytest.mark.parametrize(
    "batch",
    [padded([torch.ones(2).long()]), (torch.ones(1, 2).long(),) * 2, (torch.ones(1, 2),) * 3],
    ids=["a dict", "too few inputs", "a triple"],
)
def test_a_batch_that_does_not_fit_points_to_batch_loss(batch):
    with pytest.raises(ls.InputError, match="give batch_loss="):
        ls.from_torch(Transformer(), MSE, [batch])


def test_batches_that_cannot_be_joined_need_a_reduction_and_say_that_it_is_unchecked():
    class Graph:
        def __init__(self, rows, x):
            self.x = torch.full((rows, 1), x)

    model = Weights(plain)
    given = {
        "batches": [Graph(3, 1.0), Graph(1, 3.0)],
        "batch_loss": lambda graph: MSE(model(graph.x), 0 * graph.x),
    }
    with pytest.raises(ls.InputError, match='reduction="mean"'):
        ls.from_torch(model, **given)
    found = ls.spectrum(*ls.from_torch(model, **given, reduction="mean"))
    assert (found.eigenvalues.tolist(), "not checked" in found.note) == ([6], True)


JAX_BATCHES = [np.array([1.0, 2.0]), np.array([7.0]), np.array([0.0, 3.0, 0.0])]


@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        (lambda w, x: jnp.sqrt(jnp.mean((w * x) ** 2)), "as one batch$"),
        (lambda w, x: jnp.sum((w * x) ** 2) / jnp.sum(x > 0), "as one batch$"),
        (lambda w, x: jnp.var(w * x), "as one batch$"),
        (lambda w, x: jnp.sum((w * x) ** 2), 'pass reduction="sum"'),
        (lambda w, x: jnp.mean(jax.lax.stop_gradient(w) * w * x), "is not the slope"),
    ],
    ids=["RMSE", "a mask", "a variance", "a sum", "stop_gradient"],
)
def test_a_batched_jax_loss_is_refused_if_it_is_not_the_mean_that_it_claims(loss, cause):
    with pytest.raises(ls.InputError, match=cause):
        ls.spectrum(ls.batched(loss, JAX_BATCHES), np.ones(1))
