"""What is drawn is what was computed."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

import landscape as ls
from landscape.figures.scales import Scale

# Neither square nor symmetric, so a swapped or flipped axis cannot pass.
LOPSIDED = "surface=shallow-minimum&start=-4,1.5&runs.0.rule=momentum&runs.0.lr=0.05"


def lopsided_run(start=(-4, 1.5), lr=0.05):
    return ls.race(ls.surface("shallow-minimum"), start, 400, [ls.Momentum(lr)])[0]


def test_a_newcomer_sees_five_optimizers_race_past_the_marked_saddle(visit):
    visitor = visit(reduced_motion="no-preference")
    first = visitor.step
    visitor.until(lambda: visitor.step > first)
    expect(visitor.button("Pause")).to_be_visible()
    expect(visitor.page.locator(".marks")).to_contain_text("saddle λ = −2, +2")
    visitor.unfold("More settings")
    expect(visitor.page.get_by_text("JAX in float64 on the")).to_be_visible()
    for run in visitor.scene.race().values():
        expect(visitor.row(run.optimizer.label)).to_contain_text(run.outcome.text)
    expect(visitor.page.locator(".row")).to_have_count(5)
    for part in (".picture", ".transport", "[data-panel=Loss]", ".more"):
        expect(visitor.page.locator(part)).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("equal", [0, 1])
def test_a_ball_is_drawn_where_its_run_is(visit, equal):
    visitor, run = visit(f"{LOPSIDED}&equal_axes={equal}"), lopsided_run()
    for step in (8, 15, 60):
        visitor.seek(step)
        assert_allclose(visitor.ball(ls.Momentum), visitor.pixel(run.path[step]), atol=1.5)
    across, up = np.abs(visitor.pixel((1, 1)) - visitor.pixel((0, 0)))
    assert (abs(across - up) < 0.3) == equal
    expect(visitor.page.get_by_text("Axis scales are not equal")).to_have_count(1 - equal)


def test_the_saddle_is_marked_where_it_is(visit):
    visitor = visit("surface=sharp-and-flat&runs.0.rule=gd&runs.0.on=0")
    visitor.page.add_style_tag(content=".invitation { display: none }")
    points = ls.critical_points(ls.surface("sharp-and-flat")).points
    [saddle] = [point for point in points if point.kind == "saddle"]
    assert_allclose(visitor.blob("#1b2533", radius=4), visitor.pixel(saddle.position), atol=1.5)


def test_the_path_follows_the_start_while_it_is_dragged(visit):
    visitor = visit(LOPSIDED)
    visitor.seek(12)
    visitor.hold(visitor.centre(".handle"), visitor.pixel((-2, -1)))
    expected = visitor.pixel(lopsided_run((-2, -1)).path[12])
    visitor.until(lambda: np.allclose(visitor.ball(ls.Momentum), expected, atol=2))
    visitor.let_go()
    visitor.until(lambda: np.allclose(visitor.scene.start, (-2, -1), atol=0.03))

    visitor.page.mouse.click(*visitor.pixel((5, 0.5)))
    visitor.until(lambda: np.allclose(visitor.scene.start, (5, 0.5), atol=0.03))


def test_the_path_follows_a_rate_while_it_is_dragged(visit):
    visitor = visit(LOPSIDED)
    visitor.seek(15)
    before = visitor.revision
    visitor.hold_slider("lr", 0.35)
    scale = float(visitor.page.get_by_label("All learning rates times, typed").input_value())
    assert 0.1 < scale < 0.5
    expected = visitor.pixel(lopsided_run(lr=0.05 * scale).path[15])
    visitor.until(lambda: np.allclose(visitor.ball(ls.Momentum), expected, atol=1.5))
    assert visitor.revision > before
    visitor.let_go()
    visitor.until(lambda: visitor.scene.rate_scale == scale)


def test_the_surface_and_its_critical_points_follow_their_slider(visit):
    visitor = visit()
    visitor.unfold("More")
    visitor.hold_slider("settings.weight_decay", 0.98)
    expect(visitor.page.locator(".marks")).to_contain_text("minimum λ = +")
    expect(visitor.page.locator(".marks")).not_to_contain_text("saddle")
    expect(visitor.page.locator(".picture")).to_have_attribute("data-surface", "coarse")
    visitor.let_go()
    visitor.settle()
    assert visitor.scene.settings["weight_decay"] > 1.4


def test_the_loss_curve_follows_the_playhead(visit):
    visitor, run = visit(LOPSIDED), lopsided_run()
    steps, dots = [0, 100, 400], []
    for step in steps:
        visitor.seek(step)
        dots.append(visitor.blob(ls.Momentum.colors[0], "[data-panel=Loss] .chart", radius=2))
    x, y = np.transpose(dots)
    assert (x[1] - x[0]) / (x[2] - x[0]) == pytest.approx(0.25, abs=0.02)
    assert run.loss[0] > run.loss[400]
    assert y[0] < y[2] - 20


PLOT = "document.querySelector('.backdrop .showing')"


def camera(visitor):
    return visitor.page.evaluate(f"Object.values({PLOT}.layout.scene.camera.eye)")


def plotlys_own_pixel(visitor, point):
    """Has Plotly draw a marker at a point of the 3D view, and finds it on the screen."""
    marker = {axis: [float(value)] for axis, value in zip("xyz", point, strict=True)}
    marker |= {"type": "scatter3d", "mode": "markers", "marker": {"color": "#f0f", "size": 5}}
    style = visitor.page.add_style_tag(content=".picture > :not(.backdrop) { display: none }")
    visitor.page.evaluate(
        f"""async (marker) => {{
            await Plotly.update({PLOT}, {{ opacity: 0 }}, {{ showlegend: false }});
            await Plotly.addTraces({PLOT}, marker);
        }}""",
        marker,
    )
    visitor.page.wait_for_timeout(500)
    pixel = visitor.blob("#f0f", radius=1)
    visitor.page.evaluate(f"Plotly.deleteTraces({PLOT}, 1).then(() => 0)")
    style.evaluate("(style) => style.remove()")
    return pixel


@pytest.mark.slow
def test_in_3d_the_ball_stays_on_plotlys_surface_through_a_turn_and_a_zoom(visit):
    visitor, run = visit(f"{LOPSIDED}&equal_axes=1&view=3d"), lopsided_run()
    height = Scale.for_height(ls.surface("shallow-minimum"), log=True)
    point, seen = (*run.path[9], height(run.loss[9])), []
    visitor.seek(9)
    for _ in range(2):
        seen.append(visitor.ball(ls.Momentum))
        assert_allclose(seen[-1], plotlys_own_pixel(visitor, point), atol=2)
        middle = visitor.centre(".picture")
        visitor.hold(middle, middle + np.array([-70, 40]))
        visitor.let_go()
        visitor.page.mouse.wheel(0, -120)
        visitor.settle()
    assert np.linalg.norm(seen[0] - seen[1]) > 20


@pytest.mark.slow
def test_the_camera_moves_during_playback_and_survives_every_change(visit):
    visitor = visit("view=3d", reduced_motion="no-preference")
    page, home, middle = visitor.page, camera(visitor), visitor.centre(".picture")
    page.get_by_label("Speed").select_option("0.25")
    visitor.hold(middle, middle + np.array([90, 30]))
    visitor.let_go()
    visitor.until(lambda: not np.allclose(camera(visitor), home, atol=0.3))
    page.mouse.wheel(0, 150)
    visitor.until(lambda: np.linalg.norm(camera(visitor)) > 1.1 * np.linalg.norm(home))
    expect(visitor.button("Pause")).to_be_visible()
    turned = camera(visitor)
    assert visitor.scene.start == (1.49, -1.5)

    page.locator("input[name=lr]").fill("-0.3")
    visitor.unfold("More")
    page.locator('input[name="settings.weight_decay"]').fill("0.2")
    visitor.button("2D").click()
    visitor.button("3D").click()
    visitor.choose("Surface", "Himmelblau")
    visitor.until(lambda: visitor.scene.surface == "himmelblau")
    visitor.settle()
    assert_allclose(camera(visitor), turned)


def test_a_diverging_run_leaves_the_axes_and_the_other_runs_alone(visit):
    visitor = visit(f"{LOPSIDED}&runs.1.rule=gd&runs.1.lr=0.01")
    visitor.seek(60)
    corner, ball = visitor.pixel((7, 2)), visitor.ball(ls.Momentum)
    visitor.page.locator('input[name="runs.1.lr"]').fill("0.7")
    expect(visitor.row("GD")).to_contain_text("Diverged at step 1: rate 5.01 is above")
    assert_allclose([visitor.pixel((7, 2)), visitor.ball(ls.Momentum)], [corner, ball], atol=0.5)


@pytest.mark.parametrize("surface", ["rastrigin", "six-hump-camel"])
def test_labels_do_not_overlap_and_any_point_answers_a_hover(visit, surface):
    visitor = visit(f"surface={surface}")
    boxes = [label.bounding_box() for label in visitor.page.locator(".marks .label").all()]
    assert len(boxes) >= 3
    for a, b in itertools.combinations(boxes, 2):
        apart = [
            max(a[at], b[at]) - min(a[at] + a[size], b[at] + b[size])
            for at, size in [("x", "width"), ("y", "height")]
        ]
        assert max(apart) >= -1
    point = ls.critical_points(ls.surface(surface)).points[1]
    visitor.page.mouse.move(*visitor.pixel(point.position))
    expect(visitor.page.locator(".tip")).to_contain_text(f"{point.kind} at (")
