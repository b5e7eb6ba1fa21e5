"""Every example's note is true of its result, and every scene gives a board or a reason."""

import io
from urllib.parse import parse_qsl

import numpy as np
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.figures.panels import CELL_RANGE, thinned
from landscape.jobs import Watcher, finished
from landscape.networks import studies
from landscape.networks.planes import PLANES
from landscape.scenes.links import read_link, write_link
from landscape.scenes.network import CHOICES
from landscape.scenes.presets import NETWORKS
from landscape.stage.boards import pages
from landscape.stage.boards.bench import Bench
from landscape.stage.wire import pack


def scene_of(name, **edits):
    scene = NETWORKS[name].scene
    for path, value in edits.items():
        scene = scene.edited(path, value)
    return scene


def runs_of(name, **edits):
    scene = scene_of(name, **edits)
    return list(Bench(scene, scene.dataset(None)).train_all().values())


def shown(name, page=None, upload=None, **edits):
    scene, visitor, page = scene_of(name, **edits), Watcher(), page or NETWORKS[name].page
    while not finished(job := pages.watch(visitor, page, scene, upload), 0.5):
        pass
    assert pack(pages.result(page, scene, job.latest, False, False) | pages.fixtures(page))
    return job.latest


def board(name, **edits):
    return shown(name, **edits)["board"]


def facts(name, **edits):
    return {fact.label: fact.value for fact in board(name, **edits).facts}


def straightness(run):
    """The share of a grid on which the best straight boundary agrees with the net's."""
    grid = np.random.default_rng(0).uniform(-1.5, 1.5, (500, 2))
    logits, plane = run.outputs(grid)[-1, :, 0], np.column_stack([grid, np.ones(500)])
    return np.mean((plane @ np.linalg.lstsq(plane, logits)[0] > 0) == (logits > 0))


def check_moons():
    gd, *others = runs_of("moons")
    assert straightness(gd) > 0.93 > max(map(straightness, others))
    assert gd.train_accuracy < 0.92 < 0.99 < min(run.train_accuracy for run in others)


def check_no_activation():
    assert straightness(*runs_of("no-activation")) == 1


def check_circles():
    assert all(run.test_accuracy > 0.97 for run in runs_of("circles"))


def check_spirals():
    gd, adam = runs_of("spirals")
    assert gd.train_accuracy < 0.9 < 0.98 < adam.history.train_accuracy[40]


def check_xor():
    assert runs_of("xor", depth=0)[1].train_accuracy < 0.78
    assert all(run.test_accuracy > 0.93 for run in runs_of("xor"))


def check_curve():
    for run in runs_of("curve"):
        assert run.batch_loss[100] < run.batch_loss[0] / 3
        assert run.batch_loss[100] > 2 * run.loss
    assert runs_of("curve")[0].loss > 3 * runs_of("curve")[1].loss


def check_too_fast():
    slow, fast = runs_of("too-fast")
    assert (slow.diverged_at, fast.diverged_at < 10) == (None, True)
    assert board("too-fast").main[1].ending == (1, f"Diverged at update {fast.diverged_at}")


def check_three_plateaus():
    [run] = runs_of("three-plateaus")
    for update, loss, lowest in [(100, 5.75, -3), (380, 1.25, -1.5), (900, 0.125, -0.5)]:
        found = ls.spectrum(run.loss_fn, run.params_at(update // 20))
        assert [found.loss, found.eigenvalues[0]] == pytest.approx([loss, lowest], rel=0.01)
        assert found.kind == "saddle"
    assert_allclose(board("three-plateaus").main[0].series[0].y[19], [3, 0, 0], atol=0.01)


def check_digits():
    for run, panel in zip(runs_of("digits"), board("digits").main[:2], strict=True):
        counts = panel.cells.values[-1, ::-1] % CELL_RANGE
        assert counts.sum(axis=1).tolist() == np.bincount(run.data.test.y).tolist()
        assert counts.trace() / 517 == pytest.approx(run.test_accuracy)


def check_convolved():
    assert runs_of("convolved")[0].test_accuracy > 0.94
    assert (
        "BatchNorm uses μ and σ" in shown("convolved", "slices", plane="random")["board"].headline
    )
    assert "square images" in board("iris", model="cnn").headline
    assert "positions" in board("convolved", model="mlp", norm="instance").headline


def check_layerwise():
    assert np.ptp([run.test_accuracy for run in runs_of("layerwise")]) < 0.02


def check_iris():
    for panel in board("iris").main[:2]:
        counts = panel.cells.values[-1, ::-1] % CELL_RANGE
        assert not counts[0, 1:].any()
        assert not counts[1:, 0].any()


def check_wine():
    for run in runs_of("wine"):
        assert run.train_accuracy == 1
        assert (np.diff(run.history.loss[20:]) < 0).all()


def check_breast_cancer():
    history = runs_of("breast-cancer")[1].history
    best = history.test_loss.argmin()
    assert history.test_loss[-1] > 1.5 * history.test_loss[best]
    assert history.loss[-1] < history.loss[best] / 10


def check_your_table():
    assert "needs a file" in board("your-table").headline


def check_true_minimum():
    assert "at a minimum" in board("true-minimum").headline
    assert facts("true-minimum")["minimum ratio"] == "1.00"
    assert int(facts("true-minimum", at=100)["negative"]) > 0


def check_mostly_flat():
    found = board("mostly-flat")
    positive, zero, negative = (bars.y - bars.base for bars in found.main[1].series)
    assert len(zero) == 6
    assert (zero > 0.5).all()
    assert (negative < 0.2).all()
    assert (positive < 0.4).all()
    naive = [float(end) for end in facts("mostly-flat")["with no tolerance"].split(" to ")]
    # It counts the signs of rounding errors, which differ from one processor to the next.
    assert 0.4 < min(naive) <= max(naive) < 0.7


def check_edge_of_stability():
    highest, limit = board("edge-of-stability").main[0].series
    assert_allclose(limit.y, 2 / 0.15)
    assert highest.y[0] < limit.y[0] / 2
    assert_allclose(highest.y[-10:], limit.y[0], rtol=0.06)
    assert (np.diff(runs_of("edge-of-stability")[0].batch_loss) > 0).any()


def check_digits_by_layer():
    data = ls.dataset("digits")
    assert (np.ptp(data.features, axis=0) == 0).sum() == 3
    # Each such pixel copies the 8 biases; the logits' common shift has 8 weights and a bias.
    assert int(facts("digits-by-layer")["zero"]) >= 3 * 8 + 9


def check_price_of_a_hessian():
    whole, _, ends, _ = board("price-of-a-hessian").main[1].series
    assert_allclose(whole.y, 8e-6 * whole.x**2)
    assert ends.y[-1] < whole.y[-1] / 10


def waits(name, **edits):
    return [int(value.split()[0]) for value in facts(name, **edits).values()]


def check_kick_linear():
    for draw in range(3):
        eigenvector, random, none = waits("kick-linear", draw=draw)
        assert eigenvector <= 5 < 2 * eigenvector < random < 50 < 150 < none
    for update in (20, 380, 900):
        assert "at a saddle" in board("kick-linear", kick_at=update).headline


def check_kick_tanh():
    [run] = runs_of("kick-tanh")
    assert run.history.loss[2] == pytest.approx(np.log(2))
    assert "at a saddle" in board("kick-tanh").headline
    assert waits("kick-tanh") == sorted(waits("kick-tanh"))


def check_principal_plane():
    loss, distance = board("principal-plane").side
    assert all(path.y.max() > 0.3 for path in distance.series)
    assert np.abs(loss.series[5].y / loss.series[4].y).max() > 2


def check_random_plane():
    result, [*_, adam] = shown("random-plane"), runs_of("random-plane")
    away = np.linalg.norm(adam.checkpoints[0] - adam.checkpoints[-1])
    assert result["board"].side[1].series[2].y[0] > 0.95 * away
    grid = result["terrain"]["grid"]
    assert grid[30, 30] < min(grid[[0, -1]].min(), grid[:, [0, -1]].min())


def check_real_saddle():
    result = shown("real-saddle")
    grid, path = result["terrain"]["grid"], result["runs"][0]["path"]
    assert grid[28, 30] < grid[30, 30] < grid[30, 28]
    assert abs(path[-1, 1]) == pytest.approx(6**0.5, rel=0.01)


def check_barrier():
    curve, ends = board("barrier").side[1].series
    assert ends.y[0] == pytest.approx(runs_of("barrier")[0].loss)
    assert ends.y[1] == pytest.approx(runs_of("barrier", seed=1)[0].loss)
    assert ends.y.max() < 0.01 < 0.3 < curve.y[10:50].max()


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.slow
def test_an_examples_note_is_true(name):
    globals()[f"check_{name.replace('-', '_')}"]()
    assert read_link(dict(parse_qsl(write_link(NETWORKS[name].scene))), NETWORKS) == (
        NETWORKS[name].scene,
        [],
    )


def test_every_data_set_opens_on_the_train_page():
    assert all(NETWORKS[NETWORKS.on(name)[0]].page == "train" for name in CHOICES["data"])


def test_the_regions_are_the_nets_own_predictions():
    [run, *_], [panel, *_] = runs_of("moons"), board("moons").main
    x, y = (np.linspace(axis.low, axis.high, panel.cells.rows) for axis in (panel.x, panel.y))
    z = np.stack(np.meshgrid(x, y), axis=-1)
    for depth, (weights, bias, *_) in enumerate(run.params_at(7)):
        z = (np.tanh(z) if depth else z) @ weights + bias
    assert (panel.cells.values[7] // CELL_RANGE == (z[..., 0] > 0)).all()


@pytest.mark.parametrize("plane", PLANES)
@pytest.mark.parametrize("at", [0, None])
def test_the_centre_of_every_plane_is_the_models_loss(plane, at):
    terrain = shown("principal-plane", plane=plane, at=at)["terrain"]
    side = len(terrain["grid"])
    column, row = (np.abs(np.linspace(*terrain[axis], side)).argmin() for axis in "xy")
    expected = runs_of("principal-plane")[2].history.loss[0 if at == 0 else -1]
    assert terrain["grid"][row, column] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("at", "words"),
    [
        (None, "through both solutions and the model's start"),
        (40, "through this checkpoint, the other solution and the model's start"),
        (0, "through this checkpoint, the other solution and a random point"),
    ],
)
def test_the_line_says_what_its_ends_are(at, words):
    assert words in board("barrier", at=at).headline


def test_a_random_plane_claims_the_filters_lengths_only_if_it_has_them():
    assert "each filter as long" in board("random-plane").headline
    still = shown("three-plateaus", "slices", plane="random", std=0, epochs=200)
    assert "at right angles" in still["board"].headline


@pytest.mark.parametrize(
    ("page", "edits", "paths"),
    [
        ("train", {}, {"weight_decay"}),
        ("curvature", {"tab": "seeds"}, {"seeds"}),
        ("curvature", {"tab": "spectrum"}, {"at", "tolerance"}),
        ("escape", {}, {"kick", "kick_at"}),
        ("slices", {"plane": "line"}, {"other", "span"}),
        ("slices", {"plane": "weights"}, {"first", "second"}),
    ],
)
def test_a_refusal_keeps_the_pages_controls(page, edits, paths, monkeypatch):
    monkeypatch.setattr("landscape.scenes.network.MOST_WORK", 1)
    [result] = pages.contents(page, scene_of("moons", **edits), None)
    assert result["refused"]
    choices, playhead = result["board"].choices, result["board"].playhead or ()
    assert paths <= {*result["sliders"], *(choice.path for choice in choices), *playhead}


VIEWS = [
    ("train", {}),
    ("escape", {}),
    *(("curvature", {"tab": tab, "seeds": 2}) for tab in ("spectrum", "matrix", "track", "seeds")),
    *(("slices", {"plane": plane}) for plane in PLANES),
]
ODD = {
    "still": {"std": 0},
    "diverged at once": {"std": 1, "runs": [{"rule": "gd", "lr": 1e4}]},
    "diverged late": {"runs": [{"rule": "gd", "lr": 0.9}, {"rule": "gd", "lr": 0.02}]},
    "one update": {"epochs": 1},
    "huge": {"std": 100, "span": 100},
    "nothing on": {"runs": [{"rule": "gd", "on": False}]},
}


@pytest.mark.parametrize("case", ODD)
def test_an_odd_run_gives_a_picture_or_a_reason_on_every_page(case):
    for page, view in VIEWS:
        result = shown("three-plateaus", page, **{"epochs": 200} | ODD[case] | view)
        assert result["board"].main or result["board"].headline
        assert "undefined" not in result["board"].headline


def test_a_diverged_net_shows_no_accuracy():
    found = board("iris", activation="linear", depth=2, runs=[{"rule": "gd", "lr": 50}])
    assert not any("%" in text for text in found.main[0].aside)
    assert found.side[1].series == []


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"depth": 8, "width": 128}, "the limit is 50,000"),
        ({"batch": 1, "epochs": 100}, "the limit is 20,000"),
        ({"width": 128, "batch": 0, "epochs": 20_000}, "times the work"),
    ],
)
def test_too_much_work_is_refused_before_it_starts(edits, cause, monkeypatch):
    monkeypatch.delattr(studies, "trained")
    assert cause in board("digits", **edits).headline


def test_beyond_the_dense_limit_lanczos_gives_the_ends():
    edits = {"width": 64, "epochs": 1, "tab": "spectrum"}
    assert float(facts("digits-by-layer", **edits)["λ min"].replace("−", "-")) < 0
    assert "needs none" in board("digits-by-layer", **edits | {"tab": "matrix"}).headline


@pytest.mark.parametrize("columns", ["a,y", "a,b,y", "a,b,c", "a,c"])
def test_two_visitors_uploads_never_share_a_result(columns):
    random = np.random.default_rng(0)

    def upload():
        cell = {"a": random.normal, "b": random.normal, "y": random.normal}
        cell["c"] = lambda: random.choice(["p", "q", "r"])
        rows = (",".join(str(cell[name]()) for name in columns.split(",")) for _ in range(30))
        return ls.read_table(io.BytesIO("\n".join([columns, *rows]).encode()))

    first, second = (shown("your-table", upload=upload(), epochs=5) for _ in range(2))
    assert first["runs"][0]["verdict"] != second["runs"][0]["verdict"]


def test_thinning_a_curve_keeps_its_spikes():
    y = np.zeros(20_001)
    y[[777, 19_999]] = 5, -3
    x, kept = thinned(np.arange(len(y)), y)
    assert len(x) <= 1202
    assert (x[kept.argmax()], x[kept.argmin()], x[0], x[-1]) == (777, 19_999, 0, 20_000)


# Links of format version 1 must open unchanged in every later release. Never edit this one.
VERSION_1 = (
    "version=1&data=table&convention=pytorch&rate_scale=2"
    "&runs.0.rule=lars&runs.0.on=1&runs.0.lr=0.5&runs.0.beta=0.8&runs.0.trust=0.01"
    "&runs.0.weight_decay=0.1&runs.1.rule=lamb&runs.1.on=0&runs.1.lr=0.02"
    "&schedule.kind=cosine&schedule.warmup=3&seed=5&focus=1&equal_axes=0&height=linear"
    "&noise=0.2&target=a+b&task=regression&decimal=,&depth=3&width=48&activation=gelu&bias=0"
    "&init=fixed&std=0.5&weight_decay=0.001&batch=16&epochs=7&at=12&tab=matrix&tolerance=1e-05"
    "&seeds=4&kick_at=9&kick=0.25&plane=weights&span=2&draw=6&first=3&second=8&other=1&view=3d"
)


def test_a_version_1_link_opens_whole():
    scene, problems = read_link(dict(parse_qsl(VERSION_1)), NETWORKS)
    assert problems == []
    assert set(parse_qsl(VERSION_1)) <= set(parse_qsl(write_link(scene)))
    assert scene.net == ls.MLP((48, 48, 48), "gelu", 0.5, bias=False)
