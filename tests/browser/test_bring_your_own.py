"""Fitting a line to one's own points, and typing a rule."""

import numpy as np
import pytest
from playwright.sync_api import expect

import landscape as ls
from landscape.export.formats import export
from landscape.views.page_scene import preset
from tests.support.visitor import Visitor

pytestmark = pytest.mark.slow


def drag_the_only_low_point(visitor):
    """There are two points, at a sixth and five sixths of each axis."""
    box = visitor.panel("Points and lines").locator(".chart").bounding_box()
    left, right = box["x"] + 45.6, box["x"] + box["width"] - 10
    top, bottom = box["y"] + 7.2, box["y"] + box["height"] - 19.2
    at = np.array([left + (right - left) / 6, bottom - (bottom - top) / 6])
    visitor.hold(at, at - (0, (bottom - top) / 3))
    return at


def test_a_dragged_point_reshapes_the_bowl_under_the_hand(visit):
    visitor = visit("surface=line&points=1,2,3,6&steps=400")
    drag_the_only_low_point(visitor)
    visitor.draws_the_engines_race(lambda scene: abs(scene.points[1] - 4) < 0.1)
    expect(visitor.page.locator(".marks")).to_contain_text("minimum")
    visitor.let_go()
    visitor.until(lambda: visitor.scene.points[1] > 3.9 and visitor.scene.window is None)
    expect(visitor.row("Momentum")).to_contain_text("Reached the minimum")

    middle = visitor.centre("[data-panel='Points and lines'] .chart") + np.array([0, 40])
    visitor.page.mouse.click(*middle)
    visitor.until(lambda: len(visitor.scene.points) == 6)
    visitor.page.wait_for_timeout(700)
    visitor.page.mouse.dblclick(*middle)
    visitor.until(lambda: len(visitor.scene.points) == 4)


def test_pasted_points_are_fitted_in_an_exported_page_too(browser, tmp_path):
    (tmp_path / "a.html").write_bytes(export(preset("five-points"), "html"))
    with browser.new_context(reduced_motion="reduce") as context:
        visitor = Visitor(context.new_page(), tmp_path.as_uri()).open("a.html")
        visitor.unfold("Settings")
        box = visitor.page.get_by_label("Points x, y")
        box.fill("x\ty\n0\t0,01\n1\tabc")
        expect(visitor.page.get_by_text("Line 3: “abc”")).to_be_visible()
        box.fill("x\ty\n0\t0,01\n1\t0,03")
        visitor.draws_the_engines_race(lambda scene: scene.points == (0, 0.01, 1, 0.03))
        assert visitor.drawn.start == (0, 0)
        expect(visitor.row("Momentum")).to_contain_text("Reached the minimum")
        assert visitor.errors == []


def test_a_rule_is_added_typed_mended_and_dragged(visit):
    visitor = visit("surface=himmelblau&steps=80&runs.0.rule=adam")
    visitor.choose("Add an optimizer", "Your own rule")
    row, box = visitor.row("Own rule"), visitor.page.get_by_role("textbox", name="rule's lines")
    expect(box).to_have_value("m ← β m + g\nθ ← θ − η sign(m)")
    box.fill("m = k*m + g\ntheta = theta - lr*(m")
    visitor.button("Apply").click()
    expect(row).to_contain_text("never closed")
    assert box.evaluate("(one) => one.value.slice(one.selectionStart)") == "(m"
    box.fill("m = k*m + g\ntheta = theta - lr*m")
    box.press("Control+Enter")
    visitor.hold_slider("runs.1.k", 0.4)
    visitor.draws_the_engines_race(lambda scene: 0.2 < getattr(scene.runs[1], "k", 0) < 0.6)
    visitor.let_go()
    visitor.page.wait_for_timeout(300)
    visitor.page.reload()
    own, surface = visitor.scene.runs[1], ls.surface("himmelblau")
    [twin] = ls.race(surface, visitor.scene.start, 80, [ls.Momentum(own.lr, own.k)])
    expect(row).to_contain_text(twin.outcome.text)

    visitor.button("Adam settings and state").click()
    visitor.button("Edit as text").click()
    expect(box).to_have_value(ls.Adam.as_text["lecture"].replace("; ", "\n"))
    expect(visitor.row("Own rule 2")).to_contain_text(twin.outcome.text)
