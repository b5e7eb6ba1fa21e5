"""Each export is opened again, and holds the scene's own result."""

import io
import os
import resource
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image, ImageColor, ImageSequence

import landscape as ls
from landscape.export.formats import export
from landscape.export.saving import save
from landscape.lessons.files import Lecture, about, read
from landscape.lessons.library import lesson
from landscape.networks import studies
from landscape.scenes.network import TableFile
from landscape.views.page_scene import PageScene, preset
from tests.support.examples import edited
from tests.support.exported import rows_of, run_snippet
from tests.support.harness import LANDSCAPE
from tests.support.samples import LECTURE, SCENE


def test_a_races_snippet_gives_its_numbers():
    typed = read(SCENE.encode())
    for page_scene in (
        typed,
        edited("swarm", rate_scale=2, convention="pytorch"),
        preset("bursts"),
    ):
        ours, theirs = page_scene.scene.race().values(), run_snippet(page_scene)["runs"]
        for one, other in zip(ours, theirs, strict=True):
            np.testing.assert_equal(one.path, other.path)


@pytest.mark.afresh
def test_other_pages_snippets_give_theirs(capsys):
    assert run_snippet(preset("origin"))["at"].eigenvalues.tolist() == [-2, 2]
    assert run_snippet(preset("stability-boundary"))["found"].boundary[0] == pytest.approx(0.04)
    run_snippet(edited("one-batch", seed=4, **{"settings.beta": 0.5}))
    assert ls.experiment("one-batch", seed=4, beta=0.5).headline in capsys.readouterr().out

    page_scene = PageScene(
        "curvature", edited("iris", batch=32, epochs=5, norm="batch", at=8).scene
    )
    names, [recipe, *_] = (
        run_snippet(page_scene),
        page_scene.scene.recipes(ls.dataset("iris")).values(),
    )
    np.testing.assert_equal(names["runs"][0].checkpoints, studies.trained(recipe).checkpoints)
    assert names["ends"].highest == pytest.approx(studies.spectrum(recipe, 8).eigenvalues[-1])


def test_a_races_table_has_each_step_and_the_optimizers_state():
    rows = rows_of(preset("saddle-escape"))
    assert len(rows) == 5 * 451
    own = [row for row in rows if row["run"] == "Momentum"]
    x, g, m = (np.array([float(r[k]) for r in own]) for k in ("x", "gradient_x", "momentum_x"))
    assert_allclose(m[1:], 0.9 * m[:-1] - 0.03 * g[1:], atol=1e-15)
    assert_allclose(np.diff(x), m[:-1], atol=1e-15)
    assert (rows[0]["momentum_x"], float(rows[0]["loss"])) == ("", pytest.approx(3.235**2))


def test_networks_and_experiments_have_tables():
    last = rows_of(preset("three-plateaus"))[-1]
    assert (last["update"], float(last["loss"]) < 1e-9, last["test_accuracy"]) == ("2000", True, "")
    assert sum(float(r["value"]) for r in rows_of(preset("axes")) if r["measure"] == "layer") == 72


def test_a_gifs_ball_moves_along_the_path():
    page_scene = edited("zigzag", runs=[{"rule": "adam", "lr": 0.02}], start=[-4, 0], steps=100)
    gif, places = Image.open(io.BytesIO(export(page_scene, "gif"))), []
    for frame in ImageSequence.Iterator(gif):
        image = np.asarray(frame.convert("RGB"), int)[100:, :560]
        near = np.abs(image - ImageColor.getrgb(ls.Adam.colors[0])).max(axis=-1) < 40
        places.append(np.flatnonzero(near.any(axis=0))[-1])
    assert (gif.size, gif.n_frames, gif.info["loop"]) == ((1024, 576), 90, 0)
    steps = np.linspace(0, 100, 90).round().astype(int)
    assert np.corrcoef(places, page_scene.scene.race()[0].path[steps, 0])[0, 1] > 0.999


@pytest.mark.parametrize(
    ("name", "edits", "words"),
    [
        ("too-fast-too-slow", {"view": "3d"}, "Diverged at step"),
        ("swarm", {"layers": ["field", "concave", "curves"]}, "λ = −2, +2"),
        ("origin", {}, "A saddle: zero gradient"),
        ("slow-starts", {}, "steps to settle"),
        ("slow-starts", {"map": "ends"}, "valley of minima through"),
        ("stability-boundary", {}, "not settled"),
        ("weighted-past", {}, "|Δθ|"),
        ("escape-time", {}, "theory for GD"),
        ("three-plateaus", {}, "singular value 1"),
        ("circles", {}, "Momentum, η = 0.1, β = 0.9: Loss fell"),
        ("images", {}, "colour is lost"),
        ("sharp-and-flat", {}, "GD 2"),
    ],
)
def test_a_picture_says_what_the_page_does(name, edits, words):
    picture = ElementTree.fromstring(export(edited(name, **edits), "svg"))
    assert words in " ".join(" ".join(picture.itertext()).split())


def test_a_visitors_column_names_stay_text_in_a_picture():
    table = "$\\frac{a$,<b>,y\n" + "".join(f"{i},{i * i % 7},{'pq'[i % 2]}\n" for i in range(2, 22))
    svg = export(edited("your-table", epochs=3), "svg", TableFile("t", table.encode()))
    assert "$\\frac{a$ across, <b> up" in "".join(ElementTree.fromstring(svg).itertext())


@pytest.mark.parametrize(
    ("source", "ending", "cause"),
    [
        (preset("your-table"), "png", "needs a file"),
        (preset("origin"), "pdf", "no format 'pdf'"),
        (read(LECTURE.encode()), "gif", "exported as html"),
    ],
)
def test_what_cannot_be_exported_is_refused(source, ending, cause):
    with pytest.raises(ls.InputError, match=cause):
        export(source, ending)


@pytest.mark.slow
def test_the_commands_go_from_a_preset_to_a_picture(tmp_path):
    def run(*arguments):
        return subprocess.run([LANDSCAPE[0], *arguments], cwd=tmp_path, capture_output=True)

    (tmp_path / "scene.json").write_bytes(run("scene", "saddle-escape").stdout)
    assert run("scene", "lessons/momentum", "--language", "zh", "-o", "zh.json").returncode == 0
    printed = run("scene", "lessons/momentum", "--language", "zh").stdout.decode("ascii")
    assert read(printed.encode("utf-16")) == read((tmp_path / "zh.json").read_bytes())
    assert run("export", "scene.json", "out.PNG").returncode == 0
    assert Image.open(tmp_path / "out.PNG").size == (1920, 1080)
    failed = run("export", "missing.json", "out.png")
    assert (failed.returncode, failed.stderr.count(b"\n")) == (2, 1)
    assert b"missing.json: No such file" in failed.stderr

    run("export", "scene.json", "program.py")
    old_console = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "capture_output": True}
    done = subprocess.run([sys.executable, tmp_path / "program.py"], check=True, **old_console)
    assert "(−0.995, −1.01)" in done.stdout.decode()


def test_a_write_that_fails_half_way_leaves_the_file_that_was_there(tmp_path):
    (old := tmp_path / "deck.pptx").write_bytes(b"last week's")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, limits[1]))
    try:
        with pytest.raises(OSError, match=r"too large.*deck\.pptx"):
            save(old, bytes(2 * 10**7))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert ([*tmp_path.iterdir()], old.read_bytes()) == ([old], b"last week's")
    save(old, b"this week's")
    assert old.read_bytes() == b"this week's"


def words_of(source, **options):
    return " ".join(
        " ".join(ElementTree.fromstring(export(source, "svg", **options)).itertext()).split()
    )


def test_a_picture_of_a_question_hides_what_the_screen_hides_unless_it_is_answered():
    slide = next(one for one in lesson("momentum", "en").slides if one.question)
    asked, answered = (words_of(Lecture(slides=(slide,)), answered=it) for it in (False, True))
    assert "How does it end? ○ Reaches a minimum" in asked
    assert [word for word in ("✓", "iverged", "step taken", "Loss") if word in asked] == []
    assert "✓ Diverges" in answered
    assert "Diverged at step" in answered
    assert about(slide.page_scene) not in answered


def test_a_picture_labels_as_many_points_as_the_screen():
    scene = ls.scene("?formula=cos(x)%2Bcos(y)&surface=formula&window=-5,8,-5,8")
    assert words_of(scene.edited({"runs": [{"rule": "gd", "on": False}]})).count("λ =") == 16


@pytest.mark.parametrize("camera", [(3.0, 0.15, 1), (1.55, 1.5, 2), (-0.7, 0.02, 5)])
def test_a_turned_picture_keeps_its_axes_names_inside_it(camera):
    svg = ElementTree.fromstring(export(edited("origin", view="3d", camera=camera), "svg"))
    _, _, width, height = map(float, svg.get("viewBox").split())
    names = [one for one in svg.iterfind(".//{*}text") if one.text in ("w₁", "w₂")]
    assert len(names) == 2
    for name in names:
        assert 0 < float(name.get("x")) < width
        assert 0 < float(name.get("y")) < height
