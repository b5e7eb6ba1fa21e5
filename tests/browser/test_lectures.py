"""Lessons, presenting, and a lecture of one's own."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.samples import LECTURE
from tests.support.visitor import title


def test_a_question_hides_its_answer_and_the_scene_stays_live(visit):
    visitor = visit("lesson=momentum&step=1&language=zh", path="lessons")
    expect(title(visitor)).to_have_text("太慢与太快")
    verdict = visitor.row("GD 2").locator(".verdict")
    expect(verdict).to_be_hidden()
    visitor.button("到达极小值点").click()
    expect(visitor.page.locator(".options .right")).to_have_text("发散")
    expect(visitor.page.locator(".options .wrong")).to_have_text("到达极小值点")
    expect(verdict).to_contain_text("发散")
    expect(visitor.page.locator(".side input[type=range]:visible")).to_have_count(2)

    visitor.page.locator(".ask").get_by_label("GD 2 学习率 η（输入框）").fill("0.03")
    visitor.page.keyboard.press("Enter")
    expect(verdict).to_contain_text("到达极小值点")
    expect(visitor.page.locator(".question b")).to_have_text("GD 2 的 η = 0.03，结局如何？")
    expect(visitor.page.locator(".options .right")).to_have_text("到达极小值点")
    expect(visitor.page.locator(".options .wrong")).to_have_count(0)
    link = visitor.page.get_by_role("link", name="在完整页面中打开")
    expect(link).to_have_attribute("href", re.compile(r"runs\.1\.lr=0\.03&"))
    assert visitor.open(link.get_attribute("href")[1:]).scene.runs[1].lr == 0.03


def test_an_edit_before_the_first_result_is_asked_about_and_marked(visit):
    visitor = visit("lesson=momentum&step=2", path="lessons")
    # Both requests go out together, so the server never computes the slide's own scene.
    visitor.page.evaluate("""async () => {
        const loaded = performance.getEntriesByType("resource");
        const module = loaded.find((one) => one.name.endsWith("/edits.js"));
        const { Edits } = await import(module.name);
        const request = Edits.prototype.request;
        Edits.prototype.request = function (sent) {
            const number = request.call(this, sent);
            if (sent.kind === "open") this.commit("runs.1.lr", 0.03);
            return number;
        };
    }""")
    visitor.page.keyboard.press("PageUp")
    visitor.button("Diverges").click()
    expect(visitor.page.locator(".question b")).to_contain_text("η = 0.03.")
    expect(visitor.page.locator(".options .right")).to_have_text("Reaches a minimum")


def test_a_clicker_goes_through_a_lesson_on_a_large_screen(visit):
    hall = {"width": 1920, "height": 1080}
    visitor = visit("lesson=critical-points&step=6", path="lessons", viewport=hall)
    visitor.button("Present").click()
    expect(visitor.page.get_by_test_id("stSidebar")).to_be_hidden()
    assert title(visitor).bounding_box()["height"] > 40
    for _ in range(3):
        visitor.page.keyboard.press("PageDown")
    expect(title(visitor)).to_have_text("Derivation: the way out of a saddle")
    for _ in range(8):
        visitor.page.keyboard.press("ArrowLeft")
    expect(title(visitor)).to_have_text("No gradient, no step")
    expect(visitor.page).to_have_url(re.compile("lesson=critical-points&step=1&mode=present$"))

    visitor.page.keyboard.press("ArrowRight")
    visitor.settle()
    box = visitor.stage.bounding_box()
    assert box["y"] + box["height"] <= 1080
    visitor.page.mouse.click(*visitor.pixel((1, 0.3)))
    expect(visitor.row("GD")).to_contain_text("Reached the valley")
    assert visitor.centre(".handle") == pytest.approx(visitor.pixel((1, 0.3)), abs=3)

    visitor.page.keyboard.press("q")
    expect(visitor.page.locator(".code")).to_contain_text("this computer only")
    visitor.until(lambda: visitor.page.locator(".code img").evaluate("(img) => img.naturalWidth"))
    shown = title(visitor).inner_text()
    visitor.page.keyboard.press("PageDown")
    expect(visitor.page.locator(".code")).to_be_hidden()
    expect(title(visitor)).to_have_text(shown)
    visitor.page.keyboard.press("p")
    expect(visitor.page.get_by_test_id("stSidebar")).to_be_visible()


def test_a_link_embeds_in_a_course_page_without_controls(visit, address):
    visitor = visit()
    source = f"{address}/?surface=bowl&mode=embed&controls=0"
    visitor.page.set_content(f'<iframe src="{source}" width="1000" height="640"></iframe>')
    frame = visitor.page.frame_locator("iframe")
    expect(frame.locator('[data-run="GD"]')).to_contain_text("Reached the minimum")
    expect(frame.get_by_test_id("stSidebar")).to_be_hidden()
    expect(frame.locator(".side input:visible, .notice:visible")).to_have_count(0)


def test_a_lecture_is_collected_reordered_saved_and_opened(visit):
    visitor = visit("surface=bowl&steps=77")
    page = visitor.page
    share = page.get_by_text("Share", exact=True)
    share.click()
    page.get_by_label("Title").fill("**Bowl** <i>")
    page.get_by_label("Notes").fill("<script>alert(1)</script>")
    visitor.button("Add to my lecture").click()
    expect(page.get_by_text("now has 1 slide.")).to_be_visible()
    with page.expect_download() as download:
        visitor.button("Download").click()
    assert b"<title>Bowl</title>" in download.value.path().read_bytes()
    kind = page.get_by_role("combobox", name="Export as")
    visitor.choose("Export as", "Scene file")
    for shown in (False, True):
        share.click()
        expect(kind).to_be_visible(visible=shown)
    expect(kind).to_have_value("json")
    page.keyboard.press("Escape")
    visitor.go("lecture")
    expect(title(visitor)).to_have_text("**Bowl** <i>")
    expect(page.locator(".words")).to_contain_text("<script>alert(1)</script>")

    for text, outcome in ((LECTURE[:300], "not whole JSON"), (LECTURE, "2 / 4")):
        file = {"name": "week.json", "mimeType": "application/json", "buffer": text.encode()}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text(outcome)).to_be_visible()
    visitor.button("Move up").click()
    expect(page.locator(".slide nav")).to_contain_text("1 / 4")
    page.reload()
    page.locator(".slide-words").get_by_label("Notes").fill("Typed, and saved at once")
    with page.expect_download() as download:
        visitor.button("Save").click()
    slides = json.loads(download.value.path().read_bytes())["slides"]
    assert slides[0]["notes"] == "Typed, and saved at once"
    assert [slide["page"] for slide in slides] == ["saddles", "race", "escape", "norm"]
    assert (slides[1]["scene"]["steps"], slides[1]["title"]) == (77, "**Bowl** <i>")
