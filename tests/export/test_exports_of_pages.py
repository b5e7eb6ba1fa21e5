"""Every format of every page holds what that page shows."""

import io
import json
import re
from collections.abc import Callable
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image, ImageColor
from pptx import Presentation

import landscape as ls
from landscape.export.formats import FORMATS, export
from landscape.export.pictures import animations
from landscape.export.pictures.contents import contents
from landscape.export.pictures.stills import drawing
from landscape.export.pictures.working import worked
from landscape.lessons.files import read
from landscape.optim.base import RULES
from landscape.scenes.base import BaseScene
from landscape.scenes.experiment import ExperimentScene
from landscape.views.page_scene import PageScene, preset
from landscape.views.registry import PAGES
from tests.support.examples import edited
from tests.support.exported import rows_of, run_snippet
from tests.support.marks import slow
from tests.support.node import in_node
from tests.support.pictures import first_and_last_frames, pixels, poster_of

SMALL_NET = edited("circles", epochs=20, width=3, depth=1).scene
RACE = edited("saddle-escape", steps=40).scene


class Case(NamedTuple):
    """A scene to export from a page, and what the exports of that page must hold."""

    scene: BaseScene
    words: str = ""
    """No other page of its kind shows these. Without any, its headline is looked for."""
    column: str = ""
    """The name of a column of its table."""
    computed: Callable | None = None
    """Takes the exported program's variables, and returns the first numbers of that column."""


def experiment_case(name, **edits):
    def values(found, **_):
        return np.concatenate([np.ravel(part) for part in found.values.values()])

    return Case(edited(name, **edits).scene, column="value", computed=values)


def moves(runs, **_):
    return np.concatenate([run.step[:, 0] for run in runs])


def losses_in_testing(*runs):
    return np.concatenate([run.history.test_loss for run in runs])


CASES = {
    "race": Case(RACE, "Adam, η = 0.03: ", "move_x", moves),
    "update": Case(RACE, "θ ← θ − η g = ", "move_x", moves),
    "saddles": Case(
        RACE,
        "λ₁ = −2, u₁ = (0.707, 0.707)",
        "value",
        lambda at, **_: [at.loss, *[np.nan] * 4, *at.eigenvalues],
    ),
    "maps": Case(
        RACE.edited("map", "momentum"),
        "Momentum β",
        "steps_to_settle",
        lambda found, **_: found.steps.ravel(),
    ),
    "train": Case(SMALL_NET, "Accuracy", "test_loss", lambda runs, **_: losses_in_testing(*runs)),
    "curvature": Case(
        SMALL_NET, "minimum ratio", "eigenvalue", lambda found, **_: found.eigenvalues
    ),
    "escape": Case(
        SMALL_NET,
        "eigenvector kick",
        "test_loss",
        lambda run, at_random, along_eigenvector, **_: losses_in_testing(
            run, at_random, along_eigenvector
        ),
    ),
    "slices": Case(
        SMALL_NET,
        "Distance from the plane",
        "loss_in_plane",
        lambda found, **_: np.concatenate([path.plane_loss for path in found.paths]),
    ),
    "batches": experiment_case("shuffling", seeds=3),
    "rates": experiment_case("rates/" + PAGES["rates"].presets.first_for("rates"), seeds=3),
    "init": experiment_case("init/" + PAGES["init"].presets.first_for("init"), seeds=3),
    "norm": experiment_case("one-batch"),
}
"""A page that is not listed here is tested on its first example."""

SLOW_PAGES = [page for page in CASES if page not in ("race", "train", "norm")]
QUICK_PAGES = [page for page in PAGES if page not in SLOW_PAGES]
"""The quick tests export one page of each kind of scene, and any new page."""


def text_of(svg):
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())


@pytest.fixture
def short_animations():
    """Two frames each. `monkeypatch` would turn off the store, and these change no result."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(animations, "GIF_FRAMES", 2)
        # At another size, lettering takes other widths, which shifts the charts.
        patch.setattr(animations, "GIF_PIXELS", (1920, 1080))
        patch.setattr(animations, "VIDEO_RATE", 4)
        patch.setattr(animations, "VIDEO_SECONDS", 0.5)
        yield


@pytest.mark.usefixtures("short_animations")
@pytest.mark.parametrize("page", [*QUICK_PAGES, *slow(*SLOW_PAGES)])
def test_each_format_holds_what_the_page_shows(page, capsys):
    presets = PAGES[page].presets
    case = CASES.get(page) or Case(presets[presets.first_for(page)].scene)
    shown = PageScene(page, case.scene.edited("playhead", 5000))
    payload = shown.final_payload()
    made = {ending: export(shown, ending) for ending in FORMATS if ending != "csv"}

    words = case.words or (payload.board and payload.board.headline) or shown.title
    assert words in text_of(made.pop("svg"))
    still = Image.open(io.BytesIO(made.pop("png")))
    gif = Image.open(io.BytesIO(made.pop("gif")))
    gif.seek(gif.n_frames - 1)
    for last in gif, first_and_last_frames(made.pop("mp4"))[-1]:
        assert np.abs(pixels(last) - pixels(still)).mean() < 2.5
    [slide] = Presentation(io.BytesIO(made.pop("pptx"))).slides
    assert slide.shapes.title.text == shown.title
    assert pixels(poster_of(slide)).std() > 5
    assert read(made.pop("json")) == shown
    assert f"<title>{shown.title}</title>".encode() in made.pop("html")

    exec(made.pop("py"), variables := {})
    check_printed(capsys.readouterr().out, payload)
    if case.column:
        computed = np.asarray(case.computed(**variables))
        column = [float(row[case.column] or "nan") for row in rows_of(shown)]
        assert np.isfinite(computed).any()
        assert_allclose(column[: len(computed)], computed, 1e-9, 1e-12)
    elif list(payload.rows()):
        assert rows_of(shown)
    else:
        with pytest.raises(ls.InputError, match="no result to put in a table"):
            export(shown, "csv")
    assert not made


def check_printed(printed, payload):
    """A program prints its page's headline, its kind of point, or each run's verdict."""
    if isinstance(payload.scene, ExperimentScene):
        assert printed.strip() == payload.board.headline != ""
    elif payload.anatomy:
        kind = printed.splitlines()[0]
        assert payload.anatomy.verdict.startswith(f"A {kind}:")
    else:
        lines = dict(zip(payload.scene.optimizers, printed.splitlines(), strict=False))
        for index, optimizer in payload.scene.optimizers.items():
            assert lines[index].startswith(f"{optimizer} ")
        assert payload.runs or payload.page not in CASES
        for run in payload.runs:
            assert lines[run.index] == f"{payload.scene.optimizers[run.index]} {run.verdict}"


def test_the_saddles_table_is_its_closed_form():
    rows = rows_of(preset("origin"))
    by = {
        name: [r for r in rows if r["quantity"] == name] for name in {r["quantity"] for r in rows}
    }
    assert [float(by[f"hessian_row_{i}"][0][a]) for i in "12" for a in "xy"] == [0, -2, -2, 0]
    assert [float(row["value"]) for row in by["eigenpair"]] == [-2, 2]
    s, loss = (np.array([float(row[k]) for row in by["cut_true"]]) for k in ("s", "value"))
    assert_allclose(
        loss, (1 - s**2 * np.sin(np.radians(2 * preset("origin").scene.angle)) / 2) ** 2
    )


def test_a_map_of_basins_has_the_colours_of_its_key_and_the_places_of_its_table():
    shown = edited("basins", layers=[], eigenvalues=False)
    payload, rows = shown.final_payload(), rows_of(shown)
    assert len(rows) == 256**2
    with drawing(contents("", "", payload), "en") as (figure, _):
        figure.canvas.draw()
        image = np.asarray(figure.canvas.buffer_rgba())[::-1, :, :3].astype(float)
        [ax] = [ax for ax in figure.axes if ax.images]
        key = {name: ImageColor.getrgb(look.colors[0]) for _, name, look in payload.map.legend[:4]}
        for corner in [(-4.5, 4.5), (4.5, 4.5), (4.5, -4.5), (-4.5, -4.5)]:
            x, y = ax.transData.transform(corner).astype(int)
            seen = np.median(image[y - 9 : y + 9, x - 9 : x + 9], axis=(0, 1))
            name = min(key, key=lambda one: np.abs(seen - key[one]).sum())
            place = [float(n.replace("−", "-")) for n in re.findall(r"−?[\d.]+", name)]
            assert np.sign(place).tolist() == np.sign(corner).tolist()
            cell = min(
                rows,
                key=lambda r: (
                    abs(float(r["start_x"]) - corner[0]) + abs(float(r["start_y"]) - corner[1])
                ),
            )
            assert cell["ends_near"] == name


def test_a_map_lies_on_the_surface_in_3d_too():
    shown = edited("basins", view="3d")
    image = np.asarray(Image.open(io.BytesIO(export(shown, "png"))).convert("RGB"), int)[:, :1100]
    for _, _, look in shown.final_payload().map.legend[:4]:
        near = np.abs(image - ImageColor.getrgb(look.colors[0])).max(axis=-1) < 35
        assert near.sum() > 5000


@pytest.mark.parametrize("plane", ["pca", *slow("random", "hessian", "weights", "line")])
def test_the_program_for_a_slice_computes_that_slice(plane):
    scene = SMALL_NET.model_copy(update={"plane": plane, "at": 10, "focus": 1, "span": 2.0})
    shown = PageScene("slices", scene)
    found, payload = run_snippet(shown)["found"], shown.final_payload()
    assert_allclose(found.loss, payload.grid.losses, 1e-12)
    for path, run in zip(found.paths, payload.runs, strict=True):
        assert_allclose(path.coordinates, run.path, atol=1e-12)


def test_the_program_for_an_escape_makes_both_kicks():
    shown = PageScene("escape", SMALL_NET.edited("kick_at", 10))
    names, rows = run_snippet(shown), rows_of(shown)
    for name, label in ("along_eigenvector", "eigenvector kick"), ("at_random", "random kick"):
        losses = [float(row["loss"]) for row in rows if row["run"] == label]
        assert_allclose(names[name].history.loss, losses, 1e-12)
        assert not np.allclose(losses, names["run"].history.loss)
    with pytest.raises(ls.InputError, match=r"must come from ls\.train"):
        ls.kick(names["at_random"], 3)


def test_a_kick_from_the_saddle_at_zero_follows_the_lowest_eigenvector():
    run = ls.train(ls.MLP(hidden=(2,), init="zero"), ls.dataset("moons"), ls.GD(1e-8), epochs=2)
    jump = ls.kick(run, 0, 0.25).checkpoints[-1] - run.checkpoints[-1]
    found = ls.spectrum(run.loss_fn, run.params_at(0))
    assert np.linalg.norm(jump) == pytest.approx(0.25)
    assert_allclose(found.hessian @ jump, found.eigenvalues[0] * jump, atol=1e-6)


@pytest.mark.parametrize("convention", ["lecture", "pytorch"])
def test_a_picture_works_an_update_as_the_player_does(convention):
    names = [name for name in RULES if RULES[name].equations]
    for first in range(0, len(names), 8):
        runs = [{"rule": name, "lr": 0.013} for name in names[first : first + 8]]
        edits = {"runs": runs, "convention": convention, "steps": 20, "schedule.warmup": 4}
        payload = PageScene("update", edited("zigzag", **edits).scene).final_payload()
        theirs = in_node(
            "worked", payload=payload, rules=PAGES["update"].layout.rules, steps=[0, 7]
        )
        ours = [[worked(payload, run, step, 1) for step in (0, 7)] for run in payload.runs]
        assert json.loads(json.dumps(ours)) == theirs


def test_a_picture_keeps_the_playhead_the_camera_the_title_and_the_language():
    shown = edited("saddle-escape", view="3d", playhead=60, rate_scale=2)
    text = text_of(export(shown, "svg", None, "zh", title="Week 3"))
    for words in ("Week 3", "60 / 450", "动量法、η = 0.06"):
        assert words in text
    turned = shown.scene.edited("camera", [0.5, 1.2, 3])
    with drawing(contents("", "", PageScene("race", turned).final_payload()), "en") as (figure, _):
        [ax] = [ax for ax in figure.axes if ax.name == "3d"]
        assert_allclose(np.radians([ax.azim, ax.elev]), [0.5, 1.2])


@pytest.mark.parametrize(
    ("name", "panel", "has", "lacks"),
    [
        ("saddle-escape", "surface", "Adam, η = 0.03", "Loss"),
        ("saddle-escape", "loss", "Loss", "saddle"),
        ("origin", "hessian", "det(H − λI)", "Taylor"),
        ("stability-boundary", "map", "not settled", "Reached"),
        ("circles", "runs", "test", "Accuracy"),
    ],
)
def test_one_panel_has_no_text_under_18_points_on_a_slide(name, panel, has, lacks):
    svg = export(preset(name), "svg", panel=panel)
    root = ElementTree.fromstring(svg)
    assert (root.get("width"), has in text_of(svg), lacks in text_of(svg)) == ("960pt", True, False)
    sizes = [float(size) for size in re.findall(rb"font(?:-size)?:[^;\"]*?([\d.]+)px", svg)]
    assert min(sizes) * 960 / float(root.get("viewBox").split()[2]) >= 18 - 1e-6


def test_a_panel_that_is_not_there_is_refused_with_those_that_are():
    with pytest.raises(ls.InputError, match=r"no panel 'lose'.*loss"):
        export(preset("zigzag"), "png", panel="lose")
