import re

import numpy as np
import pytest
from playwright.sync_api import expect

import landscape as ls
from landscape.networks import studies
from landscape.scenes.links import write_link
from landscape.scenes.presets import NETWORK_PRESETS
from landscape.text.numbers import number

pytestmark = pytest.mark.slow


def example(visit, name, **options):
    preset = NETWORK_PRESETS[name]
    return visit(write_link(preset.scene), path=preset.page, **options)


def runs_of(scene):
    return [studies.trained(recipe) for recipe in scene.recipes(scene.dataset(None)).values()]


def test_training_is_scrubbed_and_follows_a_held_slider(visit):
    visitor = example(visit, "circles")
    aside = visitor.panel("Adam").locator(".aside")
    for frame in (0, 30):
        visitor.seek(frame)
        loss = runs_of(visitor.scene)[1].history.loss[frame]
        expect(aside).to_contain_text(f"loss {number(loss)} ")

    before = aside.inner_text()
    visitor.hold_slider("lr", 0.3)
    expect(aside).not_to_have_text(before)
    assert visitor.scene.rate_scale == 1
    visitor.let_go()
    visitor.until(lambda: visitor.scene.rate_scale < 1)
    expect(aside).to_contain_text(f"loss {number(runs_of(visitor.scene)[1].history.loss[30])} ")


def test_the_decision_regions_are_drawn_where_the_classes_are(visit):
    visitor = example(visit, "xor")
    middle = visitor.centre('[data-panel="Adam"] .chart') + np.array([10, -6])
    is_blue = {}
    for corner in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        patch = [middle + np.multiply(corner, (50 + i, -60)) for i in range(0, 40, 8)]
        colors = [bytes.fromhex(visitor.color_at(pixel)[1:]) for pixel in patch]
        is_blue[corner] = np.median([blue - red for red, _, blue in colors]) > 0
    assert is_blue == {corner: corner[0] == corner[1] for corner in is_blue}


def test_long_work_shows_progress_and_an_edit_cancels_it(visit):
    visitor = example(visit, "digits")
    epochs = visitor.page.get_by_role("spinbutton", name="Epochs")
    visitor.choose("Width", "128")
    epochs.fill("500")
    epochs.press("Enter")
    expect(visitor.page.get_by_role("progressbar")).to_be_visible()
    expect(visitor.stage).to_have_attribute("aria-busy", "true")
    epochs.fill("1")
    epochs.press("Enter")
    visitor.until(lambda: visitor.scene.epochs == 1)
    visitor.settle()
    expect(visitor.row("Adam")).to_contain_text(runs_of(visitor.scene)[1].verdict)
    expect(visitor.page.get_by_role("progressbar")).to_be_hidden()


def test_the_spectrum_follows_the_playhead_into_the_link(visit):
    visitor = visit(write_link(NETWORK_PRESETS["three-plateaus"].scene), path="curvature")
    headline = visitor.page.locator(".headline")
    visitor.seek(5)
    expect(headline).to_contain_text(re.compile("After update 100, .*at a saddle"))
    expect(visitor.fact("λ min")).to_have_text("−3")
    visitor.until(lambda: visitor.scene.at == 100)
    visitor.page.reload()
    expect(visitor.stage).to_have_attribute("data-step", "5")
    visitor.button("Matrix").click()
    visitor.until(lambda: visitor.scene.tab == "matrix")
    expect(headline).to_contain_text("After update 100,")


def test_a_kick_is_moved_to_the_playhead(visit):
    visitor = example(visit, "kick-linear")
    expect(visitor.fact("eigenvector kick")).to_have_text(re.compile("^[3-5] updates"))
    visitor.seek(19)
    visitor.button("Kick at the playhead").click()
    expect(visitor.page.locator(".headline")).to_contain_text("After update 380,")
    visitor.until(lambda: visitor.scene.kick_at == 380)


def test_too_many_seeds_are_undone_with_the_slider_that_asked_for_them(visit):
    scene = NETWORK_PRESETS["mostly-flat"].scene.edited("width", 32).edited("seeds", 30)
    visitor = visit(write_link(scene), path="curvature")
    headline = visitor.page.locator(".headline")
    expect(headline).to_contain_text("times the work")
    visitor.page.locator('input[name="seeds"]').press("Home")
    visitor.until(lambda: visitor.scene.seeds == 2)
    expect(headline).to_contain_text(re.compile("Over [12] seed"), timeout=90_000)


def test_a_diverged_other_solution_is_undone_with_its_menu(visit):
    scene = NETWORK_PRESETS["too-fast"].scene.edited("plane", "line").edited("other", 1)
    visitor = visit(write_link(scene), path="slices")
    headline = visitor.page.locator(".headline")
    expect(headline).to_contain_text("GD 2 diverged")
    visitor.page.get_by_label("Other solution").select_option("the next seed")
    expect(headline).to_contain_text("through both solutions")


def test_a_path_on_a_slice_is_drawn_at_its_weights_and_turns_in_3d(visit):
    scene = NETWORK_PRESETS["circles"].scene.edited("plane", "weights").edited("second", 5)
    visitor = visit(write_link(scene), path="slices")
    visitor.seek(10)
    momentum, adam = runs_of(scene)
    offset = (adam.checkpoints[10] - momentum.checkpoints[-1])[[0, 5]]
    assert visitor.ball(ls.Adam) == pytest.approx(visitor.pixel(offset), abs=2)

    visitor.button("3D").click()
    visitor.until(lambda: visitor.scene.view == "3d")
    visitor.settle()
    before, middle = visitor.ball(ls.Adam), visitor.centre(".picture")
    visitor.hold(middle, middle + np.array([120, 0]))
    visitor.let_go()
    visitor.until(lambda: np.linalg.norm(visitor.ball(ls.Adam) - before) > 5)


def test_each_family_of_pages_keeps_its_own_scene(visit):
    visitor = visit("surface=bowl&steps=77")
    visitor.go("train")
    visitor.until(lambda: "data=moons" in visitor.page.url)
    visitor.choose("Data", "Circles")
    visitor.until(lambda: visitor.scene.data == "circles")
    visitor.go("race")
    visitor.until(lambda: "surface=" in visitor.page.url)
    assert (visitor.scene.surface, visitor.scene.steps) == ("bowl", 77)
    visitor.go("train")
    visitor.until(lambda: "data=circles" in visitor.page.url)


def test_an_upload_stays_text_and_stays_with_its_visitor(visit):
    name = "<img src=x onerror=alert(1)> **bold**"
    rows = [f"{i % 7},5;{i},25;{'<b>a</b>' if i % 7 > 3 else ':red[b]'}" for i in range(40)]
    text = "\r\n".join(["Results", "", f"größe;{name};$kind$", "1,5;;:red[b]", *rows])
    visitor = visit("data=table", path="train")
    page = visitor.page
    expect(page.locator(".headline")).to_contain_text("needs a file")
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode("utf-16")}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Dropped 1 of 41 rows")
    expect(visitor.row("Adam")).to_contain_text("100% right in training")
    expect(page.locator(".board .caption")).to_contain_text("<b>a</b>")
    page.get_by_text("Preview what was understood").click()
    expect(page.locator(".table th")).to_have_text(["$kind$", "größe", name])
    assert page.locator("img[src=x]").count() == 0

    page.keyboard.press("Escape")
    visitor.hold_slider("lr", 0.1)
    visitor.let_go()
    expect(visitor.row("Adam")).not_to_contain_text("100% right in training")
    other = visit(page.url.partition("?")[2], path="train")
    expect(other.page.locator(".headline")).to_contain_text("needs a file")


def upload_table(visitor, text):
    file = {"name": "plants.csv", "mimeType": "text/csv", "buffer": text.encode()}
    visitor.page.locator("input[type=file]").set_input_files(file)


PLANTS = "height,width,kind\n" + "".join(f"{i % 7}.5,{i}.25,{'ab'[i % 2]}\n" for i in range(20))


def test_a_refused_upload_says_so_and_shows_the_target_that_was_asked_for(visit):
    visitor = visit("data=table&target=price&epochs=2", path="train")
    page = visitor.page
    upload_table(visitor, PLANTS)
    expect(page.locator(".headline")).to_contain_text("no column 'price'")
    expect(page.locator("body")).to_contain_text("“plants.csv” cannot be used")
    expect(page.locator("body")).not_to_contain_text("Upload a table")
    menu = page.get_by_label("Column to predict")
    expect(menu.locator("option:checked")).to_have_text("price (not in the file)")

    menu.select_option("height")
    expect(page.locator("body")).to_contain_text("Predicts “height”")
    expect(menu.locator("option")).to_have_text(["height", "width", "kind"])


def test_an_upload_outlasts_a_reload_unless_the_browser_cannot_store_it(visit):
    visitor = visit("data=table&target=WIDTH&epochs=2", path="train")
    page = visitor.page
    upload_table(visitor, PLANTS)
    expect(page.locator("body")).to_contain_text("Predicts “width”")
    page.reload()
    expect(page.locator("body")).to_contain_text("Predicts “width”")
    expect(page.get_by_label("Column to predict").locator("option:checked")).to_have_text("width")

    for size, after_reload in (3_500_000, "Predicts “kind”"), (4_500_000, "needs a file"):
        visitor.button("Remove").click()
        upload_table(visitor, PLANTS + (" " * 999 + "\n") * (size // 1000))
        expect(page.locator("body")).to_contain_text("Predicts “kind”")
        page.reload()
        expect(page.locator("body")).to_contain_text(after_reload)
