"""Every network scene gives a board or a reason."""

from urllib.parse import parse_qsl

import numpy as np
import pytest

import landscape as ls
from landscape.figures.panels import CELL_RANGE, thinned
from landscape.networks import studies
from landscape.networks.planes import PLANES
from landscape.scenes.links import read_link, write_link
from landscape.scenes.network import CHOICES, TableFile
from landscape.scenes.presets import NETWORK_PRESETS
from landscape.server.work import rendering
from landscape.views.page_scene import PageScene, preset
from landscape.views.registry import PAGES
from tests.support.examples import board, facts, runs_of, scene_of, shown
from tests.support.marks import slow


def test_every_data_set_opens_on_the_train_page():
    assert all(
        NETWORK_PRESETS[NETWORK_PRESETS.on(name)[0]].page == "train" for name in CHOICES["data"]
    )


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
    grid = shown("principal-plane", plane=plane, at=at).grid
    side = len(grid.losses)
    column, row = (np.abs(np.linspace(*getattr(grid, axis), side)).argmin() for axis in "xy")
    expected = runs_of("principal-plane")[2].history.loss[0 if at == 0 else -1]
    assert grid.losses[row, column] == pytest.approx(expected, rel=1e-9)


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
    assert "at right angles" in still.board.headline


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
    scene = scene_of("moons", **edits)
    assert PAGES[page].final_payload(scene).refusal
    side = PAGES[page].controls(scene).side
    assert paths <= {*side.sliders, *(menu.path for menu in side.menus), side.playhead}


@pytest.mark.parametrize(
    ("first", "second", "cause"), [(1, 1, "both are set to 1"), (0, 500, "no weight 500")]
)
def test_a_slice_is_never_drawn_along_weights_that_were_not_chosen(first, second, cause):
    payload = shown("moons", "slices", plane="weights", first=first, second=second)
    assert cause in payload.refusal
    assert payload.grid is None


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
        result = board("three-plateaus", page=page, **{"epochs": 200} | ODD[case] | view)
        assert result.main or result.headline
        assert "undefined" not in result.headline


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


@pytest.mark.parametrize("columns", ["a,b,c", *slow("a,y", "a,b,y", "a,c")])
@pytest.mark.afresh
def test_two_visitors_uploads_never_share_a_result(columns):
    random = np.random.default_rng(0)

    def upload():
        cell = {"a": random.normal, "b": random.normal, "y": random.normal}
        cell["c"] = lambda: random.choice(["p", "q", "r"])
        rows = (",".join(str(cell[name]()) for name in columns.split(",")) for _ in range(30))
        return TableFile("same name", "\n".join([columns, *rows]).encode())

    first, second = (shown("your-table", upload=upload(), epochs=5) for _ in range(2))
    assert first.runs[0].verdict != second.runs[0].verdict
    scene = scene_of("your-table")
    assert rendering(PageScene("train", scene), upload()) != rendering(
        PageScene("train", scene), upload()
    )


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
    scene, problems = read_link(dict(parse_qsl(VERSION_1)), NETWORK_PRESETS)
    assert problems == []
    assert set(parse_qsl(VERSION_1)[1:]) <= set(parse_qsl(write_link(scene)))
    assert scene.net == ls.MLP((48, 48, 48), "gelu", 0.5, bias=False)


@pytest.mark.afresh
def test_the_preview_of_a_training_is_its_first_frame():
    page, scene = preset("circles")
    [first], whole = PAGES[page].payloads(scene, preview=True), PAGES[page].final_payload(scene)
    assert (first.board.headline, first.board.marks) == ("Before training.", None)
    for early, late in zip(first.board.main, whole.board.main, strict=False):
        assert (early.title, early.aside) == (late.title, late.aside[:1])
        np.testing.assert_equal(early.cells.values, late.cells.values[:1])
