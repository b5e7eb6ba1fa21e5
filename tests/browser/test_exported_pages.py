"""Exported files and notebooks, with no network and no server."""

import runpy

import jax
import numpy as np
import optax
import pytest
from playwright.sync_api import expect

import landscape as ls
from landscape.export.formats import export
from landscape.lessons.files import read
from landscape.lessons.library import lesson
from landscape.views.page_scene import preset
from tests.support.harness import PROJECTOR, ROOT
from tests.support.samples import LECTURE, SCENE
from tests.support.visitor import Visitor, title

pytestmark = pytest.mark.slow


@pytest.fixture
def offline(browser, tmp_path):
    """Opens a page's text as a file. A script error or any request but for data fails the test."""
    context = browser.new_context(viewport=PROJECTOR, offline=True, reduced_motion="reduce")
    visitor = Visitor(context.new_page(), tmp_path.as_uri())

    def open_file(html):
        (tmp_path / "page.html").write_bytes(html)
        visitor.page.goto(f"{visitor.address}/page.html")
        return visitor

    yield open_file
    context.close()
    assert visitor.errors == []
    assert [url for url in visitor.requests[1:] if not url.startswith(("data:", "blob:"))] == []


def test_an_exported_race_plays_scrubs_and_turns_with_no_network(offline):
    page_scene = preset("saddle-escape")
    visitor = offline(export(page_scene, "html"))
    visitor.settle()
    visitor.seek(150)
    assert visitor.ball(ls.Adam) == pytest.approx(
        visitor.pixel(page_scene.scene.race()[4].path[150]), abs=2
    )
    visitor.button("Play").click()
    visitor.until(lambda: visitor.step > 160)
    visitor.seek(30)
    visitor.button("3D").click()
    expect(visitor.page.locator(".picture")).to_have_attribute("data-view", "3d")
    visitor.settle()
    before, middle = visitor.ball(ls.Adam), visitor.centre(".picture")
    visitor.hold(middle, middle + np.array([120, 0]))
    visitor.let_go()
    visitor.until(lambda: abs(visitor.ball(ls.Adam) - before).max() > 20)


def test_an_exported_lecture_keeps_its_question_and_its_text(offline):
    visitor = offline(export(read(LECTURE.encode()), "html"))
    expect(visitor.page).to_have_title("Week 1: 鞍点")
    visitor.button("鞍点").click()
    expect(visitor.page.locator(".options .right")).to_have_text("鞍点")
    visitor.page.keyboard.press("PageDown")
    expect(title(visitor)).to_have_text("<b>Kick</b>")
    expect(visitor.page.locator(".words")).to_contain_text("=1+1 </script>")
    expect(visitor.fact("沿特征向量推动")).to_contain_text("次更新")
    visitor.page.keyboard.press("PageDown")
    expect(visitor.panel("LayerNorm")).to_contain_text("72")


@pytest.mark.parametrize("own", [[ls.rule("θ -= η g")], [ls.from_optax(optax.sgd(0.1))]])
def test_show_plays_a_race_on_any_surface_in_a_notebooks_frame(offline, own):
    ring = ls.Surface(lambda w: (w @ w - 1) ** 2)
    runs = ls.race(ring, (0.1, 0.2), 120, [ls.GD(0.05), ls.Adam(0.02), *own])
    frame = offline(
        ls.show(runs)._repr_html_().encode("ascii", "xmlcharrefreplace")
    ).page.frame_locator("iframe")
    expect(frame.locator('[data-run="Adam"]')).to_contain_text(runs[1].outcome.text)
    expect(frame.locator(f'[data-run="{own[0].label}"]')).to_contain_text(runs[2].outcome.text)
    expect(frame.locator(".counter")).to_have_text("step 120 / 120")
    expect(frame.locator(".picture")).to_have_attribute("data-surface", "fine")


def test_an_exported_formula_races_again_and_drops_its_old_verdicts(offline):
    page_scene = read(SCENE.encode())
    visitor = offline(export(page_scene._replace(page="race"), "html"))
    visitor.settle()
    verdicts = visitor.page.locator(".verdict")
    judged = verdicts.all_text_contents()
    assert {run.outcome.text for run in page_scene.scene.race().values()} <= set(judged)
    visitor.unfold("Settings")
    visitor.type_number("Steps", 25)
    visitor.draws_the_engines_race(lambda scene: scene.steps == 25)
    assert not set(filter(None, judged)) & set(verdicts.all_text_contents())
    visitor.type_number("Steps", page_scene.scene.steps)
    expect(verdicts).to_have_text(judged)


def test_an_exported_lesson_keeps_its_controls_and_its_answer(offline):
    visitor = offline(export(lesson("momentum", "en"), "html"))
    visitor.button("Diverges").click()
    visitor.page.locator(".ask").get_by_label("GD 2 learning rate η, typed").fill("0.03")
    visitor.page.keyboard.press("Enter")
    visitor.draws_the_engines_race(lambda scene: scene.runs[1].lr == 0.03)
    expect(visitor.row("GD 2")).to_contain_text("Reached the minimum")
    expect(visitor.page.locator(".answer")).to_contain_text("Before your change")
    expect(visitor.page.locator(".question b")).to_have_text("GD 2 has η = 0.03. How does it end?")
    expect(visitor.page.locator(".options .right")).to_have_text("Reaches a minimum")
    expect(visitor.page.locator(".recording")).to_be_hidden()


def test_an_exported_experiment_is_a_recording_with_each_case(offline):
    visitor = offline(export(preset("one-batch"), "html"))
    visitor.settle()
    expect(visitor.page.locator(".recording")).to_contain_text("recording")
    cases, headlines = visitor.page.locator(".knobs button"), set()
    assert cases.count() > 1
    for case in cases.all():
        case.click()
        expect(case).to_have_attribute("aria-pressed", "true")
        headlines.add(visitor.page.locator(".headline").inner_text())
    assert len(headlines) == cases.count()


def test_show_recomputes_a_loss_of_ones_own(offline):
    ring = ls.Surface(lambda w: (w @ w - 1) ** 2)
    options = {"schedule": ls.Schedule("cosine"), "noise": 0.2, "seed": 5}
    runs = ls.race(ring, (0.1, 0.2), 30, [ls.GD(0.05), ls.Adam(0.02)], "pytorch", **options)
    visitor = offline(ls.show(runs).html.encode())
    visitor.settle()
    visitor.page.locator("input[name=lr]").fill("-1")
    slower = ls.race(ring, (0.1, 0.2), 30, [ls.GD(0.005), ls.Adam(0.002)], "pytorch", **options)
    visitor.until(lambda: np.allclose(visitor.ends, [run.path[-1] for run in slower], 1e-9))


def test_show_replays_a_loss_that_has_no_tape_and_says_so(offline):
    surface = ls.Surface(lambda w: jax.scipy.special.gammaln(w + 4).sum())
    runs = ls.race(surface, (0.1, 0.2), 30, [ls.GD(0.05)])
    visitor = offline(ls.show(runs).html.encode())
    visitor.settle()
    expect(visitor.page.locator(".recording")).to_contain_text("recording")
    expect(visitor.page.locator("input[name=lr]")).to_be_hidden()
    assert visitor.ends.tolist() == [runs[0].path[-1].tolist()]


def test_the_example_of_ones_own_model_writes_a_page_that_plays_both_runs(
    offline, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    made = runpy.run_path(str(ROOT / "examples" / "own_model.py"))
    visitor = offline((tmp_path / "runs.html").read_bytes())
    visitor.settle()
    visitor.seek(6)
    expect(visitor.page.locator(".counter")).to_have_text("step 60 / 150")
    for rule, path in zip((ls.GD, ls.Adam), made["cut"].paths, strict=True):
        assert visitor.ball(rule) == pytest.approx(visitor.pixel(path.coordinates[6]), abs=3)
    for name in "Sharpness ÷ limit", "Distance from the plane":
        expect(visitor.panel(name)).to_be_visible()
    visitor.button("3D").click()
    expect(visitor.page.locator(".picture[data-view='3d']")).to_have_attribute(
        "data-surface", "fine"
    )
