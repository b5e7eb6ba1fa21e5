"""Several runs on one plane, and their curvature, against dense solvers and torch.optim."""

import copy
from itertools import pairwise

import jax.numpy as jnp
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch.func import functional_call
from torch.optim import SGD, Adagrad, Adam, AdamW, RMSprop

import landscape as ls
from landscape.curvature import directions
from landscape.figures.own_runs import board_of
from landscape.runtime import progress

MSE = nn.MSELoss()


def network(*middle):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 6), *middle, nn.Tanh(), nn.Linear(6, 1)).double()
    return model, [(torch.randn(n, 4).double(), torch.randn(n, 1).double()) for n in (12, 7)]


def trained(model, batches, optimizer, steps=4):
    saved = []
    for step in range(steps + 1):
        whole = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "step": 5 * step}
        saved.append(copy.deepcopy(whole))
        optimizer.zero_grad()
        MSE(model(batches[0][0]), batches[0][1]).backward()
        optimizer.step()
    return saved


def dense_hessian(model, batches, state):
    model = copy.deepcopy(model)
    model.load_state_dict(state)
    own = dict(model.named_parameters())

    def loss(flat):
        parts = flat.split([one.numel() for one in own.values()])
        given = {name: part.view_as(own[name]) for name, part in zip(own, parts, strict=True)}
        total = sum(len(x) * MSE(functional_call(model, given, x), y) for x, y in batches)
        return total / sum(len(x) for x, _ in batches)

    flat = nn.utils.parameters_to_vector(own.values()).detach()
    return torch.autograd.functional.hessian(loss, flat).numpy()


@pytest.mark.parametrize(
    "norm", [[], [nn.BatchNorm1d(6)], [nn.BatchNorm1d(6, track_running_stats=False)]]
)
def test_each_checkpoint_has_the_dense_hessians_numbers_as_training_saw_them(norm):
    model, batches = network(*norm)
    saved = trained(model, batches, Adam(model.parameters(), 0.05, eps=1e-4))
    before = copy.deepcopy(model.state_dict())
    loss_fn, _ = ls.from_torch(model, MSE, batches, statistics="batch")
    found = ls.track(loss_fn, {"Adam": saved}, tolerance=1e-6)
    run = found["Adam"]
    assert (found.unit, run.steps.tolist()) == ("step", [0, 5, 10, 15, 20])
    assert ("own statistics" in found.note) == bool(norm)
    for t, checkpoint in enumerate(saved):
        hessian = dense_hessian(model, batches, checkpoint["model"])
        assert run.highest[t] == pytest.approx(np.linalg.eigvalsh(hessian)[-1], rel=1e-7)
        assert abs(run.trace[t] - np.trace(hessian)) <= 5 * run.trace_error[t] + 1e-9
        if t:
            states = checkpoint["optimizer"]["state"].values()
            square = np.concatenate([one["exp_avg_sq"].ravel() for one in states]) / (1 - 0.999**t)
            divided = np.linalg.eigvals(hessian / (np.sqrt(square)[:, None] + 1e-4)).real.max()
            assert (run.sharpness[t], run.limit[t]) == pytest.approx((divided, 38 / 0.05), rel=1e-6)
    assert np.isnan([run.sharpness[0], run.limit[0]]).all()
    assert found.rows()[2] == {"run": "Adam", "step": 10} | {
        name: getattr(run, name)[2] for name in list(found.rows()[0])[2:]
    }
    assert all(torch.equal(before[name], value) for name, value in model.state_dict().items())


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (SGD, {}),
        (SGD, {"momentum": 0.8}),
        (SGD, {"momentum": 0.8, "nesterov": True, "weight_decay": 0.7}),
        (RMSprop, {"alpha": 1 - 1e-12}),
        (Adam, {"betas": (0.9, 1 - 1e-12)}),
        (Adam, {"betas": (0.5, 1 - 1e-12), "weight_decay": 0.7}),
        (AdamW, {"betas": (0.5, 1 - 1e-12), "weight_decay": 0.7}),
    ],
)
def test_torchs_own_optimizers_settle_just_under_each_limit_and_not_just_over(kind, options):
    """The loss is a quadratic, and a memory of almost 1 keeps the divisor as it is."""
    x = torch.tensor([[2.0, 1], [0, 1]]).double()
    model, batches = nn.Linear(2, 1, bias=False).double(), [(x, torch.zeros(2, 1).double())]

    def at_rate(rate):
        model.weight.data = torch.tensor([[1e-9, 2e-9]]).double()
        optimizer = kind(model.parameters(), rate, **options)
        if kind is not SGD:
            square, zero = torch.tensor([[4.0, 0.25]]).double(), torch.zeros(1, 2).double()
            optimizer.state[model.weight] = {"step": torch.tensor(1e12, dtype=torch.float64)} | (
                {"square_avg": square}
                if kind is RMSprop
                else {"exp_avg": zero, "exp_avg_sq": square}
            )
        return optimizer

    def share(rate):
        optimizer = at_rate(rate)
        saved = {"model": model.state_dict(), "optimizer_state_dict": optimizer.state_dict()}
        [row] = ls.track(loss_fn, [saved]).rows()
        return row["limit"] / row["sharpness"]

    loss_fn, _ = ls.from_torch(model, MSE, batches)
    # The limit is a/η − b, so two rates give the one at which it equals the sharpness.
    first, second = share(1), share(0.5)
    edge = (second - first) / (1 + second - 2 * first)
    for factor in 0.98, 1.02:
        optimizer = at_rate(factor * edge)
        for _ in range(400):
            optimizer.zero_grad()
            MSE(model(x), batches[0][1]).backward()
            optimizer.step()
        assert (model.weight.abs().max() > 1e-8) == (factor > 1)


def groups(model, **second):
    return [{"params": model[0].parameters()}, {"params": model[-1].parameters(), **second}]


@pytest.mark.parametrize(
    ("middle", "make", "reason"),
    [
        ([], lambda m: Adagrad(m.parameters()), "only SGD"),
        ([], lambda m: Adam(m.parameters(), amsgrad=True), "amsgrad"),
        ([], lambda m: RMSprop(m.parameters(), momentum=0.5), "momentum"),
        ([], lambda m: SGD(m.parameters(), momentum=0.5, dampening=0.1), "dampening"),
        ([], lambda m: SGD(groups(m, lr=0.5)), "differ in lr"),
        ([], lambda m: Adam(groups(m)), "named_parameters"),
        ([], lambda m: SGD(m[0].parameters()), "not the model's"),
        ([], lambda m: Adam([*m.parameters()][::-1]), "not the model's"),
        ([nn.BatchNorm1d(6)], lambda m: SGD(m.parameters()), 'statistics="batch"'),
        ([nn.Dropout(0.3)], lambda m: SGD(m.parameters()), "dropout"),
    ],
)
def test_what_is_not_covered_has_no_limit_and_says_why(middle, make, reason):
    model, batches = network(*middle)
    saved = trained(model, batches, make(model), steps=1)[1:]
    [run] = ls.track(ls.from_torch(model, MSE, batches[:1])[0], saved).values()
    assert np.isnan([run.limit, run.sharpness]).all()
    assert np.isfinite(run.highest).all()
    assert reason in run.note


def test_a_new_top_eigenvalue_is_caught_and_the_traces_error_is_honest():
    rest = np.random.default_rng(0).uniform(0, 0.9, 3000)

    def loss(w):
        # At w₀ = 0 the last two curvatures are 1 and 0.5, and at w₀ = 1 they are 1 and 1.01.
        bends = jnp.concatenate([rest, jnp.array([1, 0.5 + 0.51 * w[0]])])
        return bends @ w[1:] ** 2 / 2

    points = [np.eye(1, 3003)[0] * (i % 2) for i in range(20)] + [np.full(3003, np.nan)]
    run = ls.track(loss, points)[""]
    assert_allclose(run.highest[:-1], [1, 1.01] * 10, rtol=1e-6)
    errors = (run.trace[:-1] - rest.sum() - [1.5, 2.01] * 10) / run.trace_error[:-1]
    assert 0.5 < errors.std() < 2
    assert np.isnan(run.loss[-1])
    assert "not finite" in run.note


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    runs, root = {}, tmp_path_factory.mktemp("runs")
    for kind in SGD, Adam:
        model, batches = network()
        runs[kind.__name__] = saved = trained(model, batches, kind(model.parameters(), 0.1), 11)
        (folder := root / kind.__name__).mkdir()
        for name, checkpoint in [*enumerate(saved), ("best", saved[3])]:
            torch.save(checkpoint, folder / f"epoch-{name}.pt")
    return root, runs, *ls.from_torch(model, MSE, batches)


def flat(checkpoint):
    return np.concatenate([one.ravel() for one in checkpoint.values()])


def test_a_plane_is_fitted_to_all_runs_from_their_files_a_few_at_a_time(folders, monkeypatch):
    root, runs, loss_fn, params = folders
    monkeypatch.setattr(directions, "BLOCK_NUMBERS", 5 * 37)
    files = {"SGD": root / "SGD", "Adam": sorted((root / "Adam").glob("epoch-[0-9]*"))}
    shares = []
    with progress.listening(lambda doing, share: doing and shares.append(share)):
        cut = ls.loss_slice(loss_fn, params, 11, directions="pca", path=files)
    steps = [b - a for a, b in pairwise([0, *shares, 1])]
    assert 0 <= min(steps) + 1e-9 < max(steps) < 0.1
    offsets = np.array([flat(one["model"]) for run in runs.values() for one in run]) - flat(params)
    assert_allclose(np.abs(cut.directions @ np.linalg.svd(offsets)[2][:2].T), np.eye(2), atol=1e-9)
    assert [path.name for path in cut.paths] == ["SGD", "Adam"]
    places = np.vstack([path.coordinates for path in cut.paths])
    assert_allclose(places, offsets @ cut.directions.T, atol=1e-12)
    assert (places > [cut.x[0], cut.y[0]]).all()
    assert (places < [cut.x[-1], cut.y[-1]]).all()
    for view in "2d", "3d":
        _, sgd, adam = ls.figure(cut, view).data
        assert (sgd.text[-1], adam.text[-1]) == ("SGD", "Adam")
        assert sgd.line.color != adam.line.color
    with pytest.raises(ls.InputError, match="same checkpoints"):
        ls.show([cut, ls.track(loss_fn, {"SGD": [runs["SGD"][0]["model"]]})])


def test_a_bad_file_is_named(folders, tmp_path):
    _, runs, loss_fn, _ = folders
    state, bad = runs["SGD"][0]["model"], tmp_path / "bad.pt"
    for content, cause in (
        (None, "cannot be read"),
        (nn.Linear(1, 1), "more than tensors"),
        (state | {"0.bias": torch.zeros(9)}, "of shape"),
        (state | {"9.bias": torch.zeros(9)}, "which the model has not"),
    ):
        if content:
            torch.save(content, bad)
        with pytest.raises(ls.InputError, match=rf"bad\.pt.*{cause}"):
            ls.track(loss_fn, [state, bad])


def test_checkpoints_that_training_has_overwritten_are_refused():
    model, batches = network()
    optimizer = Adam(model.parameters())
    saved = trained(model, batches, optimizer, 1)
    with pytest.raises(ls.InputError, match="deepcopy"):
        ls.track(
            ls.from_torch(model, MSE, batches)[0],
            [one | {"optimizer": optimizer.state_dict()} for one in saved],
        )


@pytest.mark.parametrize("centre", [(1, 0), (5, 5)])
def test_the_line_between_two_solutions_has_the_wells_barrier(centre):
    start, ends = np.array([0.0, 2]), np.array([[1.0, 0], [-1, 0]])
    runs = {name: [start, end] for name, end in zip("ab", ends, strict=True)}
    cut = ls.loss_slice(
        lambda w: 3 * (w[0] ** 2 - 1) ** 2 + w[1] ** 2 + w[0] / 10,
        np.array(centre, float),
        5,
        directions="line",
        path=runs,
    )
    assert cut.barrier == pytest.approx(3)
    assert_allclose([path.coordinates for path in cut.paths], [[[1, 2], [0, 0]], [[1, 2], [2, 0]]])
    assert "barrier on the line is 3" in ls.figure(cut).layout.title.text.replace("<br>", " ")


def test_each_end_of_a_line_has_its_own_running_statistics():
    model, batches = network(nn.BatchNorm1d(6))
    first, *_, last = trained(model, batches, SGD(model.parameters(), 0.1))
    loss_fn, _ = ls.from_torch(model, MSE, batches)
    cut = ls.loss_slice(loss_fn, first, 3, directions="line", path=[last])
    assert_allclose(cut.line.loss[[0, -1]], [loss_fn(first), loss_fn(last)])
    assert "running statistics" in cut.note


def test_a_run_that_diverges_is_drawn_and_named_as_far_as_it_is_finite():
    model = nn.Linear(1, 2, bias=False).double()
    batches, runs = [(torch.ones(1, 1).double(), torch.tensor([[1.0, -2]]).double())], {}
    for name, rate in {"calm": 0.5, "hot": 1e200}.items():
        nn.init.zeros_(model.weight)
        runs[name] = trained(model, batches, SGD(model.parameters(), rate))[::2]
    loss_fn, _ = ls.from_torch(nn.Linear(1, 2, bias=False).double(), MSE, batches)
    cut = ls.loss_slice(loss_fn, runs["calm"][-1], 3, directions="pca", path=runs)
    assert [len(path.loss) for path in cut.paths] == [3, 1]
    board, _ = board_of(cut, ls.track(loss_fn, runs))
    # The Hessian is the identity, and the limit 2/η.
    assert "calm ends with a sharpness of 1, against a limit of 4." in board.headline
    assert "hot has diverged by step 10. At step 0 its sharpness was 1," in board.headline
    highest = next(panel for panel in board.side if panel.name == "highest-eigenvalue")
    assert [one.kind for one in highest.series[:2]] == ["line", "dots"]
    assert highest.aside == "dashed: limit of calm"
    bare = {name: [one["model"] for one in run] for name, run in runs.items()}
    cut = ls.loss_slice(loss_fn, bare["calm"][-1], 3, directions="pca", path=bare)
    assert "hot has diverged" in board_of(cut, ls.track(loss_fn, bare))[0].headline
    with pytest.raises(ls.InputError, match="same checkpoints"):
        board_of(cut, ls.track(loss_fn, bare | {"calm": bare["calm"][::2]}))
