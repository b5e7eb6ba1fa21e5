"""`ls.scene`, and the scripts in pages/."""

import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.lessons.library import lesson
from landscape.views.registry import NAVIGATION, address_of_page
from tests.support.harness import ROOT


def test_a_scene_comes_back_from_its_link_and_its_file(tmp_path):
    scene = ls.scene("origin").edited({"runs.0.lr": np.float64(0.1), "start": np.array([1, 0.5])})
    (path := tmp_path / "a=b.json").write_text(scene.saved(), "utf-8")
    assert (scene.page, scene.link.partition("?")[0]) == ("saddles", "/saddles")
    site = f"https://host/course{scene.link.replace('?', '.html?')}&language=zh&mode=embed"
    for source in scene, scene.link, scene.link[1:], site, path, str(path):
        assert ls.scene(source) == scene
    assert ls.scene("origin").scene.runs[0].lr != 0.1


@pytest.mark.parametrize(
    ("link", "page", "subject"),
    [
        ("surface=bowl&steps=9", "race", "bowl"),
        ("?data=circles", "train", "circles"),
        ("experiment=axes", "norm", "axes"),
        ("/update?example=zigzag", "update", "bowl"),
        ("/", "race", "two-weights"),
    ],
)
def test_a_short_link_finds_its_page(link, page, subject):
    found = ls.scene(link)
    assert (found.page, found.scene.subject) == (page, subject)


def test_further_fields_change_an_example():
    changed = ls.scene("zigzag").edited({"view": "3d", "runs.0.lr": 0.01})
    assert ls.scene("/?example=zigzag&view=3d&runs.0.lr=0.01").scene == changed.scene


def test_a_lessons_link_gives_its_steps_scene():
    step = lesson("momentum", "en").slides[2]
    assert ls.scene("http://host/lessons?lesson=momentum&step=3") == step.page_scene


def test_a_scenes_runs_are_those_of_the_python_interface():
    [run] = ls.scene("surface=bowl&start=1,1&steps=3&runs.0.rule=gd&runs.0.lr=0.01").runs()
    assert_allclose(run.path, np.array([0.99, 0.5]) ** np.arange(4)[:, None])
    [ours] = ls.scene(
        "data=circles&epochs=3&width=4&depth=1&runs.0.rule=adam&runs.0.lr=0.03"
    ).runs()
    theirs = ls.train(ls.MLP((4,)), ls.dataset("circles"), ls.Adam(0.03), epochs=3)
    assert ours.loss == theirs.loss
    assert ls.scene("axes").runs().caption == ls.experiment("axes").caption


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("zigzg", "there is no preset 'zigzg'"),
        ("surface=bowl&steps=0", "damaged: steps"),
        ("/admin?surface=bowl", "there is no page 'admin'"),
        ("/lessons?step=99", "step must be"),
        ("missing.json", "missing.json: No such file"),
        (ROOT / "tests" / "fixtures" / "lecture-1.json", "holds a lecture"),
        (3, "an example's name, a link or a path"),
    ],
)
def test_what_is_no_scene_is_named(source, cause):
    with pytest.raises(ls.InputError, match=cause):
        ls.scene(source)


def test_a_control_that_the_page_lacks_is_named():
    with pytest.raises(ls.InputError, match=r"no control 'runs.9.lr'; choose from .*runs.0.lr"):
        ls.stage("zigzag", controls=["runs.9.lr"])


@pytest.mark.parametrize("link", NAVIGATION, ids=lambda link: link.name)
def test_each_page_has_a_script_that_shows_its_own_stage(link, monkeypatch):
    shown = []
    monkeypatch.setattr(ls, "stage", shown.append)
    runpy.run_path(str(ROOT / "pages" / f"{link.name}.py"))
    assert shown == [f"/{address_of_page(link.name)}"]
