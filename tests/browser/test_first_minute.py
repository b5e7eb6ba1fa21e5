"""What a new student meets: the opening page, the navigation, the gallery and the side view."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from landscape.export.pictures.side_view import SideLine
from landscape.lessons.gallery import cards
from landscape.optim.base import RULES
from landscape.scenes.presets import NETWORK_PRESETS
from landscape.views.page_scene import PageScene
from tests.support.visitor import note_canvas_text

pytestmark = pytest.mark.slow

PHONE = {"width": 390, "height": 800}
ON_ONE_LINE = "surface=bowl&settings.condition=1&start=-4,0&steps=60&" + "&".join(
    f"runs.{i}.rule={rule}&runs.{i}.lr=0.1" for i, rule in enumerate(["gd", "adagrad", "rmsprop"])
)


def test_the_opening_page_is_calm_and_the_rest_waits_under_more(visit):
    visitor = visit()
    page = visitor.page
    assert page.locator("input[type=range]:visible").count() <= 7
    expect(visitor.stage.get_by_text("learning rates")).to_be_visible()
    expect(page.locator(".key")).to_contain_text("darker is lower")
    for hidden in ("Equations as in", "input x", "JAX in float64"):
        expect(page.get_by_text(hidden)).to_be_hidden()
    expect(visitor.panel("Gradient norm")).to_have_count(0)
    visitor.unfold("More")
    expect(page.get_by_text("input x")).to_be_visible()
    page.get_by_role("checkbox", name="Gradient norm").check()
    visitor.until(lambda: "gradient-norm" in visitor.scene.panels)
    page.reload()
    expect(visitor.panel("Gradient norm")).to_be_visible()


def test_the_invitation_goes_for_good_after_the_first_drag(visit):
    visitor = visit(has_touch=True)
    invitation = visitor.page.get_by_text("Drag the ring")
    expect(invitation).to_be_visible()
    visitor.hold(visitor.centre(".handle"), visitor.pixel((1, 0.5)))
    visitor.let_go()
    expect(invitation).to_be_hidden()
    visitor.open("")
    expect(invitation).to_be_hidden()


def test_paths_on_one_line_all_show_and_pointing_brings_one_forward(visit):
    visitor = visit(ON_ONE_LINE)
    x, y = visitor.pixel((-2.6, 0))
    seen = lambda: {visitor.color_at((x, y + by)) for by in range(-6, 7)}  # noqa: E731
    colors = [RULES[name].colors[0] for name in ("gd", "adagrad", "rmsprop")]
    assert seen() >= set(colors)
    visitor.row("GD").locator(".summary").hover()
    visitor.until(lambda: seen() & set(colors) == {colors[0]})


def test_a_term_is_explained_on_hover_on_focus_and_on_a_tap(visit):
    page = visit(has_touch=True).page
    tip, term = page.get_by_role("tooltip"), page.locator(".key dfn", has_text="saddle")
    for act in (term.hover, term.focus, term.tap):
        act()
        expect(tip).to_contain_text("up in one direction and down in another")
        page.keyboard.press("Escape")
        expect(tip).to_be_hidden()


def test_eigenvalue_labels_have_a_switch(visit):
    visitor = visit()
    expect(visitor.page.locator(".marks")).to_contain_text("saddle λ = −2, +2")
    visitor.unfold("More settings")
    visitor.page.get_by_role("checkbox", name="Eigenvalues in labels").uncheck()
    expect(visitor.page.locator(".marks")).not_to_contain_text("λ")
    expect(visitor.page.locator(".marks")).to_contain_text("saddle")


def test_a_panel_and_the_picture_fill_the_screen_until_escape(visit):
    visitor = visit("mode=embed")
    page, chart = visitor.page, visitor.panel("Loss").locator(".chart")
    page.keyboard.press("p")
    small = chart.bounding_box()["width"]
    chart.click()
    visitor.until(lambda: chart.bounding_box()["width"] > 1200)
    page.keyboard.press("Escape")
    visitor.until(lambda: chart.bounding_box()["width"] == pytest.approx(small, abs=40))
    page.locator(".toolbar").get_by_role("button", name="Enlarge").click()
    visitor.until(lambda: page.locator(".picture").bounding_box()["width"] > 1200)
    page.keyboard.press("Escape")
    expect(page.locator("body")).to_have_attribute("data-mode", "present")
    page.keyboard.press("Escape")
    expect(page.locator("body")).to_have_attribute("data-mode", "embed")


def test_the_gallery_is_searched_in_either_language_and_back_finds_the_search(visit):
    visitor = visit(path="gallery")
    page, shown = visitor.page, visitor.page.locator(".gallery a:visible")
    expect(shown).to_have_count(len(cards("en")))
    visitor.until(lambda: shown.first.locator("img").evaluate("(one) => one.naturalWidth") > 0)
    for words in ("SPIRALS unwinding", "螺旋"):
        page.get_by_role("searchbox").fill(words)
        expect(shown).to_have_count(1)
    shown.click()
    visitor.until(lambda: "data=spirals" in page.url)
    assert visitor.scene == NETWORK_PRESETS["spirals"].scene
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("螺旋")
    expect(shown).to_have_count(1)


def test_start_here_opens_the_first_lesson_and_a_phones_sidebar_closes(visit):
    page = visit(viewport=PHONE, has_touch=True).page
    page.get_by_test_id("stExpandSidebarButton").tap()
    page.get_by_role("link", name="Start here").tap()
    expect(page.locator(".slide h2")).to_have_text("The loss is a height")
    expect(page.get_by_test_id("stExpandSidebarButton")).to_be_visible()
    expect(page).to_have_url(re.compile("/lessons\\?lesson=first-steps&step=1"))


def test_the_side_views_arrows_are_the_terms_of_the_update(visit):
    link = "surface=bowl&settings.condition=1&start=-4,0&runs.0.rule=momentum&runs.0.lr=0.1"
    visitor = visit(f"{link}&runs.0.beta=0.5&view=side", prepare=note_canvas_text)
    visitor.page.evaluate("painted.clear()")
    visitor.seek(1)
    # The first step is 0.4, to x = −3.6.
    expected = {"−η × gradient = 0.36", "momentum = 0.2", "step taken = 0.56"}
    assert expected <= set(visitor.page.evaluate("[...painted]"))
    box = visitor.page.locator(".side-view .chart").bounding_box()
    visitor.page.mouse.click(box["x"] + 0.7 * box["width"], box["y"] + box["height"] / 2)
    visitor.until(lambda: visitor.scene.start[0] > 2)
    assert visitor.scene.start[1] == 0


@pytest.mark.parametrize("along", ["x", "y", "rising", "falling"])
def test_the_side_view_on_screen_has_the_line_that_a_picture_has(visit, along):
    visitor = visit(f"surface=beale&along={along}&view=side")
    drawn = visitor.page.evaluate("""async () => {
        const loaded = performance.getEntriesByType("resource");
        const found = loaded.find((one) => /side-line/.test(one.name));
        const { SideLine } = await import(found.name);
        const { through } = SideLine.prototype;
        return new Promise((resolve) => {
            SideLine.prototype.through = function (point) {
                if (this.up) resolve([this.up, [...through.call(this, this.result.point)]]);
                return through.call(this, point);
            };
            dispatchEvent(new Event("resize"));
        });
    }""")
    scene = visitor.scene
    line = SideLine(scene, PageScene("race", scene).final_payload().runs)
    np.testing.assert_allclose(drawn[0], line.up, rtol=1e-9)
    np.testing.assert_allclose(drawn[1], line.through(np.array(scene.start)), rtol=1e-9)
    x, y = (scene.start + np.outer(line.places - line.way @ scene.start, line.way)).T
    beale = sum((c - x + x * y**k) ** 2 for k, c in enumerate([1.5, 2.25, 2.625], 1))
    np.testing.assert_allclose(drawn[1], beale, rtol=1e-9)
