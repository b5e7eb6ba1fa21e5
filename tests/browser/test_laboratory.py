"""Formulas, and the saddles, update and maps pages."""

import re

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose
from playwright.sync_api import expect

import landscape as ls
from landscape.optim.base import RULES
from landscape.scenes.links import write_link
from landscape.scenes.presets import SURFACE_PRESETS

pytestmark = pytest.mark.slow


def open_preset(visit, name):
    return visit(write_link(SURFACE_PRESETS[name].scene), path=SURFACE_PRESETS[name].page)


def type_formula(visitor, text):
    box = visitor.page.get_by_role("textbox", name="Formula")
    box.fill(text)
    box.press("Enter")


def test_a_typed_formula_is_drawn_and_a_mistake_leaves_it_there(visit):
    visitor = visit()
    visitor.choose("Surface", "Your own formula")
    type_formula(visitor, "L = 2X² − k·y²")
    page, marks = visitor.page, visitor.page.locator(".marks")
    expect(marks).to_contain_text("saddle λ = −2, +4")
    expect(page.locator(".heading math")).to_have_text("L=2x2−ky2")
    page.locator('input[name="settings.k"]').fill("-3")
    expect(marks).to_contain_text("minimum λ = +4, +6")

    type_formula(visitor, "x^2 + <b>y")
    expect(page.get_by_text("(character 7: x^2 + ▸<b>y)")).to_be_visible()
    expect(page.get_by_role("textbox", name="Formula")).to_have_value("x^2 + <b>y")
    expect(marks).to_contain_text("minimum λ = +4, +6")
    assert (visitor.scene.formula, visitor.scene.settings) == ("L = 2X² − k·y²", {"k": -3})


def test_a_start_where_the_loss_is_undefined_is_avoided_or_explained(visit):
    visitor = visit("surface=formula")
    type_formula(visitor, "ln(-x) + y^2")
    visitor.until(lambda: visitor.scene.start[0] < 0)
    visitor.settle()
    expect(visitor.page.get_by_text("undefined, kink or pole")).to_be_visible()
    visitor.page.mouse.click(*visitor.pixel((1, -1)))
    expect(visitor.stage.get_by_role("alert")).to_contain_text("not a finite number at the start")
    visitor.page.mouse.click(*visitor.pixel((-1, -1)))
    expect(visitor.stage.get_by_role("alert")).to_be_hidden()


def test_the_scene_goes_from_page_to_page_and_into_each_address(visit):
    visitor = visit("surface=himmelblau&steps=77")
    scene = visitor.scene
    for title, part in [("Saddles", ".sheet"), ("Update", ".working"), ("Maps", ".legend")]:
        visitor.go(title.lower())
        expect(visitor.page.locator(part)).to_be_visible()
        expect(visitor.page).to_have_url(re.compile(f"/{title.lower()}\\?version"))
        assert visitor.scene == scene


def test_escape_gives_predicted_against_real_and_the_point_snaps_to_a_minimum(visit):
    visitor = visit("probe=0,0&angle=-45&reach=1.4142135623730951", path="saddles")
    page, outcome = visitor.page, visitor.page.locator(".outcome td")
    expect(page.locator(".sheet")).to_contain_text("λ² − 4 = 0")
    expect(page.locator("[data-name=H] span")).to_have_text(["0", "−2", "−2", "0"])
    expect(page.get_by_text("a minimum, yet the point is a saddle")).to_be_visible()
    visitor.button("Escape").click()
    # Along w₁ = w₂ the loss is (1 − s²/2)², and the quadratic 1 − s². Escape takes s = 0.5.
    expect(outcome).to_have_text(["0.75", "−0.25", "0.7656", "−0.2344"])
    assert_allclose(visitor.centre(".knob"), visitor.pixel((0.354, 0.354)), atol=1.5)

    visitor.hold(visitor.centre(".knob"), visitor.pixel((0, -1)))
    visitor.let_go()
    visitor.until(lambda: visitor.scene.angle == -90)
    page.mouse.click(*visitor.pixel((-1.25, -0.8)) + 2)
    expect(page.locator(".verdict-line")).to_contain_text("A minimum in a valley")
    expect(visitor.button("Escape")).to_be_disabled()


def arithmetic(text):
    raised = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−×", "-0123456789-*")
    text = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"^(\g<0>)", text).translate(raised)
    return float(sympy.sympify(re.sub(r"√([\d.]+)", r"√(\1)", text).replace("√", "sqrt")))


@pytest.mark.parametrize("convention", ["lecture", "pytorch"])
def test_every_worked_equation_adds_up_and_ends_at_the_next_point(visit, convention):
    typed = "n ← β n + g; θ ← θ − η n / 2; ε2 ← −n^2; θ ← θ − (η − ε)^2 ε2"
    runs = [{"rule": name, "lr": 0.004} for name in (*RULES, typed)]
    runs += [{"rule": "adam", "bias_correction": 0, "eps": 0.5}]
    base = (
        SURFACE_PRESETS["four-minima"].scene.edited("convention", convention).edited("noise", 0.5)
    )
    base = base.edited("start", [0.5, -0.05]).edited("schedule.warmup", 3)
    for group in (runs[:7], runs[7:14], runs[14:]):
        scene = base.edited("runs", group)
        visitor = visit(write_link(scene), path="update")
        visitor.button("y").click()
        for index, run in scene.race().items():
            before = visitor.revision
            visitor.page.get_by_label("Optimizer").select_option(f"run:{index}")
            visitor.until(lambda: not index or visitor.revision > before)  # noqa: B023
            for step in (0, 1, 9):
                visitor.seek(step)
                lines = visitor.page.locator(".working .numbers").all_text_contents()
                for line in (line for line in lines if "∇" not in line):
                    working, value = line.split("= ")[1], line.split("= ")[-1]
                    # Terms are shown to four digits, which matters where they nearly cancel.
                    assert arithmetic(working) == pytest.approx(arithmetic(value), rel=1e-2), line
                symbols = visitor.page.locator(".working .symbols").all_text_contents()
                [value] = [
                    b.split("= ")[-1]
                    for a, b in zip(symbols, lines, strict=True)
                    if re.match("θ [←=]", a)
                ]
                assert arithmetic(value) == pytest.approx(run.path[step + 1, 1], rel=1e-3)


def test_the_arrow_of_the_step_is_the_step_times_the_stated_factor(visit):
    visitor = open_preset(visit, "weighted-past")
    [run] = visitor.scene.race().values()
    visitor.seek(10)
    zoom = float(visitor.page.locator(".arrows").text_content().partition("×")[2])
    here, tip = visitor.pixel(run.path[10]), visitor.pixel(run.path[10] + zoom * run.step[10])
    head = tip - 10 * (tip - here) / np.linalg.norm(tip - here)
    assert visitor.color_at(head) == ls.Momentum.colors[0]
    assert visitor.color_at(2 * tip - head) != ls.Momentum.colors[0]

    visitor.open("update?start=1.41,-0.27&steps=550&runs.0.rule=gd&runs.0.lr=0.0155")
    visitor.seek(550)
    expect(visitor.page.locator(".arrows")).to_contain_text("too short to draw")


def test_a_swarm_is_drawn_where_its_particles_are(visit):
    visitor = visit("surface=shallow-minimum&particles=3&spread=0.1&start=0,0&runs.0.rule=gd")
    surface = ls.surface("shallow-minimum")
    paths = ls.swarm(surface, (0, 0), 400, ls.GD(), particles=3, spread=0.1).paths
    visitor.seek(2)
    expect(visitor.page.get_by_text("Where 3 particles of GD end")).to_be_visible()
    reds = [int(visitor.color_at(visitor.pixel(at))[1:3], 16) for at in paths[:, 2]]
    blues = [int(visitor.color_at(visitor.pixel(at))[5:], 16) for at in paths[:, 2]]
    assert (np.subtract(reds, blues) > 50).sum() >= 2


def test_a_cell_of_the_start_map_has_its_minimums_colour_and_opens_its_race(visit):
    visitor = open_preset(visit, "basins")
    keys = visitor.page.locator(".legend li")
    for start, name in [((-4.5, 1), "(−2.81, 3.13)"), ((1, -4.5), "(3.58, −1.85)")]:
        visitor.settle()
        colors = keys.locator("i").evaluate_all("all => all.map((i) => i.style.background)")
        colors = np.array([re.findall(r"\d+", color) for color in colors[:4]], int)
        drawn = np.frombuffer(bytes.fromhex(visitor.color_at(visitor.pixel(start))[1:]), np.uint8)
        assert name in keys.nth(int(np.abs(colors - drawn).sum(1).argmin())).text_content()
        visitor.page.mouse.click(*visitor.pixel(start))
        expect(visitor.page.locator(".chooser")).to_contain_text(f"Reached the minimum {name}")
        assert (np.array(visitor.scene.start) * 25.6 % 1).tolist() == pytest.approx([0.5, 0.5])


def test_a_cell_right_of_the_stability_boundary_opens_a_race_that_diverges(visit):
    visitor = open_preset(visit, "stability-boundary")
    box = visitor.page.locator(".map").bounding_box()
    visitor.page.mouse.click(box["x"] + box["width"] - 20, box["y"] + box["height"] * 0.7)
    expect(visitor.page.locator(".chooser")).to_contain_text("above the stability limit")
    assert 0.1 < visitor.scene.runs[0].beta < 0.4


def test_tuning_gives_each_rule_the_sweeps_best_rate(visit):
    visitor = open_preset(visit, "fair-tuning")
    scene = visitor.scene
    best = ls.rate_sweep(
        scene.shown_surface(), scene.start, scene.steps, scene.optimizers.values()
    ).best
    visitor.button("Tune each fairly").click()
    visitor.until(lambda: list(visitor.scene.optimizers.values()) == best)


def test_a_point_of_the_escape_plot_starts_the_race_beside_the_saddle(visit):
    visitor = open_preset(visit, "escape-time")
    visitor.page.locator(".map").click()
    visitor.until(lambda: 0 < abs(visitor.scene.start[0]) < 1e-3)
    expect(visitor.page.get_by_label("Start w₁")).to_have_value(re.compile(r"^.{1,5}e−\d$"))
