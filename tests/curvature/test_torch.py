"""`ls.from_torch` against torch.func.hessian of the same model on all rows at once."""

import copy
import itertools
import random
import subprocess
import sys
import weakref
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils import parameters_to_vector, prune, vector_to_parameters
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, Dataset, TensorDataset

import landscape as ls

ENTROPY = nn.CrossEntropyLoss()
WEIGHTS = torch.tensor([0.2, 1.0, 5.0], dtype=torch.float64)


@pytest.fixture(autouse=True)
def _seeded():
    torch.set_num_threads(1)
    torch.manual_seed(0)


def rows(*shape):
    return torch.randn(11, *shape, dtype=torch.float64), torch.arange(11) ** 2 // 4 % 3


def unequal(x, y):
    return list(zip(x.split([6, 4, 1]), y.split([6, 4, 1]), strict=True))


def mlp():
    return nn.Sequential(nn.Linear(4, 3), nn.Tanh(), nn.Linear(3, 3)).double()


def cnn():
    layers = nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.Tanh(), nn.Dropout(0.5), nn.Flatten()
    model = nn.Sequential(*layers, nn.Linear(8, 3)).double()
    model(3 * rows(1, 4, 4)[0] + 1)
    return model


def hessian(model, criterion, x, y, twice=torch.func.hessian):
    model = copy.deepcopy(model).eval()
    trained = {name: own for name, own in model.named_parameters() if own.requires_grad}

    def loss(flat):
        parts = zip(trained.items(), flat.split([p.numel() for p in trained.values()]), strict=True)
        given = {name: part.view_as(own) for (name, own), part in parts}
        return criterion(torch.func.functional_call(model, given, (x,)), y)

    return twice(loss)(parameters_to_vector(trained.values()).detach()).detach().numpy()


def backwards(loss):
    """torch.func.hessian is wrong for LayerNorm's weights in PyTorch 2.13: it is not symmetric."""
    return torch.func.jacrev(torch.func.grad(loss))


def ours(model, criterion, batches, **options):
    return ls.spectrum(*ls.from_torch(model, criterion, batches, **options)).hessian


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.TransformerEncoderLayer(4, 2, 3, activation="gelu", batch_first=True)
        self.head = nn.Linear(4, 3)

    def forward(self, x):
        return self.head(self.layer(x).mean(1))


class Odd(nn.Module):
    """A layer used twice, a tied weight, a frozen bias and an unused layer."""

    def __init__(self):
        super().__init__()
        self.first, self.tied, self.unused = nn.Linear(3, 3), nn.Linear(3, 3), nn.Linear(2, 1)
        self.again, self.tied.weight = self.first, self.first.weight
        self.tied.bias.requires_grad_(False)

    def forward(self, x):
        return self.tied(self.again(self.first(x).tanh()).tanh())


@pytest.mark.filterwarnings("ignore:.*(performance drop|torch.jit.script)")
@pytest.mark.parametrize(("build", "shape"), [(cnn, (1, 4, 4)), (Attention, (5, 4)), (Odd, (3,))])
def test_the_hessian_is_that_of_torch_func(build, shape):
    model, (x, y) = build().double(), rows(*shape)
    torch.backends.mha.set_fastpath_enabled(False)
    with sdpa_kernel(SDPBackend.MATH):
        exact = hessian(
            model, ENTROPY, x, y, backwards if build is Attention else torch.func.hessian
        )
    torch.backends.mha.set_fastpath_enabled(True)
    own = [*map(id, model.parameters())]
    assert_allclose(ours(model, ENTROPY, [(x, y)]), exact, atol=1e-13)
    assert [*map(id, model.parameters())] == own
    loss_fn, params = ls.from_torch(model, ENTROPY, unequal(x, y))
    assert_allclose(ls.spectrum(loss_fn, params).hessian, exact, atol=1e-13)
    values, ends = np.linalg.eigvalsh(exact), ls.extremes(loss_fn, params, k=3)
    assert_allclose([ends.bottom, ends.top], [values[:3], values[:-4:-1]], atol=1e-8)
    assert ls.density(loss_fn, params, probes=1, steps=30).nodes[-1] == pytest.approx(values[-1])
    assert loss_fn(params) == pytest.approx(ENTROPY(model.eval()(x), y).item(), rel=1e-13)


class Recomputed(nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, x):
        return checkpoint(self.inner, x, use_reentrant=False)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize(
    "wrap",
    [nn.DataParallel, Recomputed, partial(torch.compile, backend="aot_eager")],
    ids=["DataParallel", "recomputed", "compiled"],
)
def test_a_wrapped_model_has_the_same_hessian(wrap):
    model, (x, y) = cnn(), rows(1, 4, 4)
    exact, wrapped = hessian(model, ENTROPY, x, y), wrap(model)
    assert_allclose(ours(wrapped, ENTROPY, unequal(x, y)), exact, atol=1e-13)
    assert all(module.training for module in wrapped.modules())


@pytest.mark.filterwarnings("ignore:.*weight_norm")
@pytest.mark.parametrize("norm", [nn.utils.weight_norm, nn.utils.parametrizations.weight_norm])
def test_weight_normalization_has_the_hessian_of_its_formula(norm):
    model, (x, y) = norm(nn.Linear(4, 3, bias=False).double()), rows(4)

    def loss(flat):
        g, v = flat[:3, None], flat[3:].view(3, 4)
        return ENTROPY(x @ (g * v / v.square().sum(1, keepdim=True).sqrt()).T, y)

    exact = torch.func.hessian(loss)(parameters_to_vector(model.parameters()).detach())
    assert_allclose(ours(model, ENTROPY, unequal(x, y)), exact, atol=1e-13)


class Recurrent(nn.Module):
    def __init__(self, sparse=False):
        super().__init__()
        self.table, self.lstm = nn.Embedding(4, 2, sparse=sparse), nn.LSTM(2, 3, batch_first=True)

    def forward(self, tokens):
        return self.lstm(self.table(tokens))[0][:, -1]


def test_a_float32_lstm_with_a_sparse_table_has_the_differences_of_its_gradient():
    model, x, y = Recurrent(sparse=True), torch.randint(4, (11, 5)), rows()[1]
    found, twin = ours(model, ENTROPY, unequal(x, y)), Recurrent().double()
    point, along = (
        parameters_to_vector(model.parameters()).double(),
        torch.randn(len(found)).double(),
    )

    def gradient(at):
        vector_to_parameters(at.detach(), twin.parameters())
        return parameters_to_vector(torch.autograd.grad(ENTROPY(twin(x), y), twin.parameters()))

    difference = (gradient(point + 1e-6 * along) - gradient(point - 1e-6 * along)) / 2e-6
    assert_allclose(found @ along.numpy(), difference, atol=1e-6)
    assert model.table.sparse


CRITERIA = {
    "sum": nn.CrossEntropyLoss(reduction="sum"),
    "class weights": nn.CrossEntropyLoss(WEIGHTS),
    "a batch wholly ignored": nn.CrossEntropyLoss(WEIGHTS, ignore_index=1, label_smoothing=0.1),
    "a function's sum": partial(functional.cross_entropy, reduction="sum"),
    "a function's weights": lambda z, y: functional.nll_loss(
        z.log_softmax(1), y, WEIGHTS, ignore_index=0
    ),
    "a sum made a mean": lambda z, y: functional.cross_entropy(z, y, reduction="sum") / len(y),
    "probabilities": lambda z, y: functional.cross_entropy(z, torch.eye(3).double()[y], WEIGHTS),
    "a mean by hand": lambda z, y: ((z - y[:, None]) ** 2).mean(),
    "a sum by hand": lambda z, y: ((z - y[:, None]) ** 2).sum(),
}


@pytest.mark.parametrize("name", CRITERIA)
def test_unequal_batches_give_the_loss_of_one_large_batch(name):
    model, (x, y), criterion = mlp(), rows(4), CRITERIA[name]
    assert y[-1] == 1
    loss_fn, params = ls.from_torch(model, criterion, unequal(x, y))
    assert_allclose(
        ls.spectrum(loss_fn, params).hessian, hessian(model, criterion, x, y), atol=1e-12
    )
    assert loss_fn(params) == pytest.approx(criterion(model(x), y).item(), rel=1e-13)


@pytest.mark.parametrize("reduction", [None, "sum"])
def test_a_penalty_counts_once_beside_a_mean_and_is_refused_beside_a_sum(reduction):
    model, (x, y) = mlp(), rows(4)

    def penalized(criterion):
        return lambda z, y: criterion(z, y) + sum((own**2).sum() for own in model.parameters())

    with pytest.raises(ls.InputError, match="mean or a sum"):
        ls.from_torch(model, penalized(CRITERIA["sum"]), unequal(x, y), reduction=reduction)
    exact = hessian(model, ENTROPY, x, y) + 2 * np.eye(27)
    assert_allclose(ours(model, penalized(ENTROPY), unequal(x, y)), exact, atol=1e-12)


@pytest.mark.parametrize(
    "source",
    [
        lambda x, y: DataLoader(TensorDataset(x, y), 4, shuffle=True),
        lambda x, y: (batch for batch in unequal(x, y)),
        lambda x, y: lambda: iter(unequal(x, y)),
        lambda x, y: [(x.numpy(), y.numpy())],
    ],
    ids=["shuffling", "generator", "function", "numpy"],
)
def test_batches_may_come_from_anywhere(source):
    model, (x, y) = mlp(), rows(4)
    assert_allclose(ours(model, ENTROPY, source(x, y)), hessian(model, ENTROPY, x, y), atol=1e-13)


class Augmented(Dataset):
    def __init__(self, noise=lambda: torch.rand(()) + random.random() + np.random.rand()):  # noqa: NPY002
        (self.x, self.y), self.noise = rows(4), noise

    def __len__(self):
        return len(self.x)

    def __getitem__(self, index):
        return self.x[index] + self.noise(), self.y[index]


@pytest.mark.parametrize("own", [None, torch.Generator()], ids=["global", "its own generator"])
def test_a_loader_that_drops_and_augments_gives_its_next_epoch_on_every_pass(own):
    model, loader = mlp(), DataLoader(Augmented(), 4, shuffle=True, drop_last=True, generator=own)
    found = ours(model, ENTROPY, loader)
    x, y = map(torch.cat, zip(*loader, strict=True))
    assert_allclose(found, hessian(model, ENTROPY, x, y), atol=1e-13)


def test_a_loader_that_cannot_be_replayed_is_refused():
    with pytest.raises(ls.InputError, match="other data on each pass"):
        ours(mlp(), ENTROPY, DataLoader(Augmented(np.random.default_rng(0).normal), 4))


def test_a_loader_is_not_kept_in_memory():
    model, (x, y), alive, most = mlp(), rows(4), weakref.WeakSet(), []

    def batches():
        for _ in range(12):
            alive.add(inputs := x.clone())
            most.append(len(alive))
            yield inputs, y

    ls.extremes(*ls.from_torch(model, ENTROPY, batches), max_products=2)
    assert max(most) <= 3


def switches():
    cudnn, mkldnn = torch.backends.cudnn, torch.backends.mkldnn
    each = torch.backends.cuda.matmul, cudnn.conv, cudnn.rnn, mkldnn.matmul, mkldnn.conv
    return [switch.fp32_precision for switch in each]


def everything(model):
    tensors = [*model.parameters(), *model.buffers(), model[0].weight]
    return (
        [module.training for module in model.modules()],
        [(id(t), t.dtype, t.tolist(), t.requires_grad, t._version) for t in tensors],
        [None if own.grad is None else own.grad.tolist() for own in model.parameters()],
        (torch.get_rng_state().tolist(), random.getstate()),
        (switches(), torch.backends.mha.get_fastpath_enabled()),
        torch.backends.cuda.flash_sdp_enabled(),
    )


@pytest.mark.parametrize("fails_after", [None, 0, 7, 10])
def test_the_model_and_torch_are_left_as_they_were(fails_after):
    model, (x, y), calls = cnn().float(), rows(1, 4, 4), itertools.count()
    prune.l1_unstructured(model[0], "weight", 0.3)
    model[3].eval()
    model[5].bias.grad = torch.ones(3)

    def criterion(z, y):
        if next(calls) == fails_after:
            raise KeyboardInterrupt
        return ENTROPY(z + torch.rand(3), y)

    before, loader = everything(model), DataLoader(TensorDataset(x, y), 4, shuffle=True)
    with pytest.raises(KeyboardInterrupt) if fails_after is not None else nullcontext() as caught:
        loss_fn, params = ls.from_torch(model, criterion, loader, reduction="mean")
        ls.extremes(loss_fn, params, max_products=2, precision="float64")
        ls.loss_slice(loss_fn, params, 2)
    # While the traceback, and every frame in it, is still alive.
    assert everything(model) == before, caught


@pytest.mark.parametrize("api", ["older", "newer"])
def test_tf32_is_off_while_the_model_runs_and_on_again_afterwards(api):
    model, seen = mlp().float(), []
    model.register_forward_hook(lambda *_: seen.extend(switches()))
    try:
        if api == "older":
            torch.set_float32_matmul_precision("high")
        else:
            torch.backends.cuda.matmul.fp32_precision = "tf32"
        before = switches()
        ours(model, ENTROPY, [rows(4)])
        assert (set(seen), switches(), before[0]) == ({"ieee"}, before, "tf32")
        assert api == "newer" or torch.get_float32_matmul_precision() == "high"
    finally:
        torch.set_float32_matmul_precision("highest")


@pytest.mark.parametrize(
    "mode", [torch.no_grad, torch.inference_mode, partial(torch.autocast, "cpu")]
)
def test_the_callers_mode_changes_no_result(mode):
    model, (x, y) = mlp().float(), rows(4)
    with mode():
        found = ours(model, ENTROPY, unequal(x.float(), y.clone()))
    assert_allclose(found, hessian(model.double(), ENTROPY, x, y), atol=1e-6)


def test_a_float32_model_keeps_its_precision_unless_asked():
    model, (x, y) = mlp().float(), rows(4)
    arguments = ls.from_torch(model, nn.CrossEntropyLoss(WEIGHTS.float()), unequal(x, y))
    exact = hessian(model.double(), nn.CrossEntropyLoss(WEIGHTS.float().double()), x, y)
    ends, values = ls.extremes(*arguments, k=2), np.linalg.eigvalsh(exact)
    assert (ends.precision, ends.converged) == ("float32", True)
    assert_allclose([ends.bottom, ends.top], [values[:2], values[:-3:-1]], atol=1e-5)
    assert_allclose(ls.spectrum(*arguments, precision="float64").hessian, exact, atol=1e-13)


def test_a_slice_is_the_models_loss_along_directions_scaled_by_its_filters():
    layers = nn.Conv2d(1, 2, 3), nn.ConvTranspose2d(2, 3, 2), nn.Flatten(), nn.Linear(27, 3)
    model, (x, y) = nn.Sequential(*layers).double(), rows(1, 4, 4)
    cut = ls.loss_slice(*ls.from_torch(model, ENTROPY, unequal(x, y)), 3)
    point, other = parameters_to_vector(model.parameters()).detach(), copy.deepcopy(model)
    first, second = torch.tensor(cut.directions)
    vector_to_parameters(point - first + second, other.parameters())
    assert cut.loss[2, 0] == pytest.approx(ENTROPY(other(x), y).item(), rel=1e-13)
    vector_to_parameters(first, other.parameters())
    for layer, rest in (0, (1, 2, 3)), (1, (0, 2, 3)), (3, 1):
        drawn, own = (net[layer].weight.detach().square().sum(rest) for net in (other, model))
        assert_allclose(drawn, own)


class Viewing(nn.Module):
    def forward(self, x):
        return x.view(len(x), -1)


@pytest.mark.parametrize("flatten", [nn.Flatten, Viewing])
def test_a_float32_slice_over_many_batches_is_the_models_loss(flatten):
    model, (x, y) = nn.Sequential(nn.Conv2d(2, 3, 3), flatten(), nn.Linear(12, 3)), rows(2, 4, 4)
    cut = ls.loss_slice(*ls.from_torch(model, ENTROPY, DataLoader(TensorDataset(x, y))), 2)
    first, second = torch.tensor(cut.directions)
    vector_to_parameters(
        parameters_to_vector(model.parameters()) + first - second, model.parameters()
    )
    assert cut.loss[0, 1] == pytest.approx(ENTROPY(model(x), y).item(), rel=1e-5)


@pytest.mark.parametrize(
    "saved",
    [
        lambda model: model.state_dict(),
        lambda model: {"epoch": 3, "model_state_dict": model.state_dict()},
        lambda model: {f"module.{name}": own for name, own in model.state_dict().items()},
        lambda model: model,
    ],
    ids=["state_dict", "nested", "DataParallel", "module"],
)
def test_checkpoints_give_a_pca_plane_and_keep_their_own_running_statistics(saved):
    model, (x, y), path, losses, points = cnn(), rows(1, 4, 4), [], [], []
    for _ in range(5):
        slopes = torch.autograd.grad(ENTROPY(model.train()(x), y), model.parameters())
        points.append(
            parameters_to_vector(model.parameters()).detach() - parameters_to_vector(slopes)
        )
        vector_to_parameters(points[-1], model.parameters())
        path.append(saved(copy.deepcopy(model)))
        losses.append(ENTROPY(model.eval()(x), y).item())
    loss_fn, params = ls.from_torch(model, ENTROPY, unequal(x, y))
    cut = ls.loss_slice(loss_fn, params, 3, directions="pca", path=path)
    axes = np.linalg.svd((torch.stack(points) - points[-1]).numpy())[2][:2]
    assert_allclose(np.abs(cut.directions @ axes.T), np.eye(2), atol=1e-9)
    assert_allclose(cut.paths[0].loss, losses, rtol=1e-12)
    assert loss_fn(path[0]) == pytest.approx(losses[0], rel=1e-12)


def test_checkpoints_that_do_not_fit_are_named():
    model = mlp()
    sliced = partial(ls.loss_slice, *ls.from_torch(model, ENTROPY, [rows(4)]), directions="pca")
    for saved, cause in [
        (model.state_dict(), "deepcopy"),
        ({}, "no '0.weight'"),
        (model.state_dict() | {"2.bias": torch.ones(5)}, r"'2.bias' of shape \(5,\)"),
        ("model.pt", "model.pt cannot be read"),
        (3, "must be a state_dict"),
    ]:
        with pytest.raises(ls.InputError, match=cause):
            sliced(path=[saved])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": len}, "torch.nn.Module"),
        ({"model": mlp().requires_grad_(False)}, "no parameters that require"),
        ({"model": nn.LazyLinear(3)}, "lazy"),
        ({"criterion": "mse"}, "criterion must be a function"),
        ({"criterion": nn.CrossEntropyLoss(reduction="none")}, "one number"),
        ({"criterion": lambda z, y: z.detach().sum()}, "no gradient"),
        ({"batches": []}, "empty"),
        ({"batches": 3}, "batches must be"),
        ({"batches": rows(4)}, "must be a pair"),
        ({"batches": unequal(rows(4)[0], torch.full((11,), -100))}, "no target"),
        ({"reduction": "none"}, "no reduction"),
    ],
)
def test_bad_input_is_named(change, cause):
    with pytest.raises(ls.InputError, match=cause):
        ours(**{"model": mlp(), "criterion": ENTROPY, "batches": [rows(4)]} | change)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_torchscript_is_refused():
    with pytest.raises(ls.InputError, match="TorchScript"):
        ours(torch.jit.script(mlp()), ENTROPY, [rows(4)])


def test_a_missing_torch_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ls.InputError, match="pip install torch"):
        ls.from_torch(None, None, [])


def test_measuring_a_jax_loss_imports_no_optional_library():
    code = (
        "import sys, numpy, landscape as ls; ls.from_torch; ls.from_optax\n"
        "ls.loss_slice(ls.batched(lambda w, x: (x @ w).mean(), [numpy.eye(2)] * 2), "
        "numpy.ones(2), 2)\n"
        "sys.exit(len({'torch', 'equinox', 'optax'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
