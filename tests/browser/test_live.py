"""What follows the hand with no round trip, and the window's panning and zooming."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

import landscape as ls
from tests.support.visitor import on_the_server

pytestmark = pytest.mark.slow

# While `window.muted` is set, nothing reaches the server. `window.sent` counts what was tried.
MUTE = """
    const send = WebSocket.prototype.send;
    window.sent = 0;
    window.held = [];
    WebSocket.prototype.send = function (message) {
        window.sent++;
        if (window.muted) window.held.push(() => send.call(this, message));
        else send.call(this, message);
    };
"""
UNMUTE = "window.muted = false; window.held.splice(0).forEach((send) => send())"
# Each event follows a frame after the last, as a moving hand's do.
DRAG = """async ([name, values]) => {
    const slider = document.querySelector(`input[name="${name}"]`);
    const [before, links] = [window.sent, new Set()];
    for (const value of values) {
        slider.value = value;
        slider.dispatchEvent(new Event("input"));
        await new Promise((resolve) => queueMicrotask(() => requestAnimationFrame(resolve)));
        links.add(document.querySelector("[data-stage]").dataset.link);
    }
    return [window.sent - before, links.size];
}"""


@pytest.fixture
def cut_off(visit):
    """Opens the app, and then lets nothing through to the server."""

    def open_page(query="", path=""):
        visitor = visit(query, path=path, prepare=lambda page: page.add_init_script(MUTE))
        visitor.page.evaluate("window.muted = true")
        return visitor

    return open_page


def test_each_move_is_drawn_in_the_next_frame_and_sends_nothing(visit):
    visitor = visit(prepare=lambda page: page.add_init_script(MUTE))
    # With the timers stopped, a slow machine cannot pass for a pausing hand.
    visitor.page.evaluate("window.setTimeout = () => 0")
    visitor.unfold("More")
    for name in ("lr", "settings.weight_decay"):
        assert visitor.page.evaluate(DRAG, [name, [i / 100 for i in range(1, 11)]]) == [0, 10]
    visitor.draws_the_engines_race(lambda scene: scene.settings["weight_decay"] == 0.1)


def test_every_setting_of_a_race_is_followed_with_no_server(cut_off):
    visitor = cut_off("surface=two-weights&steps=40")
    page, follows = visitor.page, visitor.draws_the_engines_race
    page.mouse.click(*visitor.pixel((1, 0.5)))
    follows(lambda scene: scene.start == pytest.approx((1, 0.5), abs=0.02))
    visitor.row("GD").get_by_role("checkbox").uncheck()
    follows(lambda scene: not scene.runs[0].on)
    page.get_by_label("Add an optimizer").select_option("newton")
    follows(lambda scene: scene.runs[-1].rule == "newton")
    visitor.unfold("More settings")
    page.get_by_text("PyTorch", exact=True).click()
    follows(lambda scene: scene.convention == "pytorch")
    visitor.type_number("Steps", 33)
    follows(lambda scene: scene.steps == 33)
    page.get_by_label("Schedule", exact=True).select_option("exponential")
    page.locator('input[name="schedule.gamma"]').fill("0.96")
    page.get_by_label("Warm-up", exact=True).check()
    page.get_by_label("Gradient noise").check()
    follows(lambda scene: scene.noise and scene.schedule.gamma == 0.96 and scene.schedule.warmup)

    scene = visitor.drawn
    page.evaluate(UNMUTE)
    expect(visitor.row("Adam")).to_contain_text(scene.race()[4].outcome.text)
    on_the_server(visitor)
    assert visitor.scene == scene


def test_no_verdict_or_mark_outlives_its_scene(cut_off):
    visitor = cut_off()
    page, saddle = visitor.page, visitor.page.locator(".marks .label", has_text="saddle")
    expect(saddle).to_contain_text("−2, +2")
    visitor.hold_slider("lr", 0.55)
    visitor.until(lambda: visitor.drawn.rate_scale != 1)
    expect(page.locator(".verdict")).to_have_text(
        [run.outcome.text for run in visitor.drawn.results()]
    )
    expect(saddle).to_contain_text("−2, +2")
    visitor.let_go()

    visitor.unfold("More")
    visitor.hold_slider("settings.sample_y", 0.9)
    visitor.until(lambda: visitor.drawn.settings["sample_y"] != 1)
    # The saddle follows at once. The valleys wait for Python, and so does a run that ends in one.
    size = f"{2 * visitor.drawn.settings['sample_y']:.3g}"
    expect(page.locator(".marks .label")).to_have_text([f"saddle λ = −{size}, +{size}"])
    expect(visitor.row("GD")).to_contain_text("Ends at")
    assert json.loads(visitor.stage.get_attribute("data-points")) == [["saddle", 0, 0]]
    page.evaluate(UNMUTE)
    # The hand has paused, and has not let go.
    scene = visitor.drawn
    expect(visitor.row("GD")).to_contain_text(scene.race()[0].outcome.text)
    expect(saddle).to_contain_text(f"+{2 * scene.settings['sample_y']:.3g}")
    visitor.let_go()


def test_the_probe_and_an_updates_numbers_follow_with_no_server(cut_off):
    visitor = cut_off("surface=himmelblau", "saddles")
    visitor.page.get_by_label("Point x").fill("1")
    visitor.page.keyboard.press("Enter")
    visitor.page.get_by_label("Point y").fill("2")
    visitor.page.keyboard.press("Enter")
    for value in ls.anatomy(ls.surface("himmelblau"), (1, 2)).eigenvalues:
        expect(visitor.page.locator(".side")).to_contain_text(f"{abs(value):.4g}")

    visitor = cut_off("surface=bowl&start=-4,2&runs.0.rule=gd&runs.0.lr=0.01", "update")
    visitor.seek(0)
    visitor.page.locator('input[name="runs.0.lr"]').fill("-1")
    [run] = ls.race(ls.surface("bowl"), (-4, 2), 1, [ls.GD(0.1)])
    expect(visitor.stage).to_contain_text(f"−{-run.path[1, 0]:.3g}")


def test_the_wheel_zooms_about_the_pointer_and_the_link_keeps_the_window(visit):
    visitor = visit("surface=himmelblau")
    page, verdicts = visitor.page, visitor.page.locator(".verdict").all_text_contents()
    pixel, start = visitor.pixel((3, 2)), visitor.scene.start
    page.mouse.move(*pixel)
    for _ in range(6):
        page.mouse.wheel(0, -120)
    visitor.until(lambda: visitor.scene.window and np.ptp(visitor.scene.window[:2]) < 3)
    visitor.settle()
    assert visitor.pixel((3, 2)) == pytest.approx(pixel, abs=3)
    expect(page.locator(".verdict")).to_have_text(verdicts)

    page.keyboard.down("Shift")
    visitor.hold(pixel, pixel - np.array([80, -50]))
    visitor.let_go()
    page.keyboard.up("Shift")
    visitor.until(lambda: visitor.scene == visitor.drawn)
    scene = visitor.scene
    page.reload()
    visitor.settle()
    assert (visitor.scene, scene.start) == (scene, start)
    assert visitor.pixel((3, 2)) == pytest.approx(pixel - np.array([80, -50]), abs=3)
    visitor.button("Reset the window").click()
    visitor.until(lambda: visitor.scene.window is None)


def test_two_fingers_zoom_the_window(visit):
    visitor = visit("surface=bowl", has_touch=True)
    x, y = visitor.centre(".picture")
    session, home = visitor.page.context.new_cdp_session(visitor.page), visitor.scene.home_window
    for kind, apart in (("Start", 40), ("Move", 60), ("Move", 80), ("End", None)):
        points = [{"x": x + side * apart, "y": y} for side in (-1, 1) if apart]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    visitor.until(lambda: visitor.scene.window)
    assert np.ptp(visitor.scene.window[:2]) == pytest.approx(np.ptp(home[:2]) / 2, rel=0.02)


def test_fit_takes_in_the_paths_and_the_lowest_minimum(visit):
    visitor = visit("surface=rosenbrock&steps=5&start=-1,1.5&runs.0.rule=gd&runs.0.lr=0.0001")
    visitor.button("Fit").click()
    visitor.until(lambda: visitor.scene.window)
    scene = visitor.scene
    assert (scene.shown_surface().beyond(np.vstack([scene.race()[0].path, (1, 1)])) < 0).all()
    assert np.ptp(scene.window[:2]) < 0.7 * np.ptp(scene.home_window[:2])


def test_a_typed_formula_races_and_is_judged_before_the_server_answers(visit):
    watch = """new MutationObserver(() => {
        const { link, ends } = document.querySelector("[data-stage]").dataset;
        const said = document.querySelector(".verdict").textContent;
        if (link.includes("7.654")) window.first ??= [said, JSON.parse(ends)];
    }).observe(document.body, { subtree: true, attributeFilter: ["data-link"] })"""
    visitor = visit("surface=formula&steps=30")
    visitor.page.evaluate(watch)
    box = visitor.page.get_by_role("textbox", name="Formula")
    box.fill("x^2 + y^4/7.654")
    box.press("Enter")
    visitor.until(lambda: visitor.page.evaluate("window.first"))
    said, ends = visitor.page.evaluate("window.first")
    visitor.settle()
    assert said == visitor.scene.race()[0].outcome.text
    np.testing.assert_allclose(ends, [run.path[-1] for run in visitor.scene.race().values()], 1e-9)
