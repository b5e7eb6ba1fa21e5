"""What a visitor typed or arranged survives another choice, Back and a phone's gestures."""

import json
import re
import sys
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from landscape.export.formats import export
from landscape.lessons.library import LESSONS, lesson
from tests.support.harness import LANDSCAPE, PROJECTOR, launch
from tests.support.visitor import Visitor

pytestmark = pytest.mark.slow

PHONE = {"width": 390, "height": 844}
RULE = "θ ← θ − η sign(g)"


def test_a_typed_rule_and_formula_survive_a_look_at_another_surface(visit):
    visitor = visit(f"surface=formula&formula=x^4-y^2&runs.0.rule={RULE}&runs.0.lr=0.02&view=side")
    visitor.choose("Surface", "Bowl")
    visitor.until(lambda: visitor.scene.surface == "bowl")
    scene = visitor.scene
    assert (scene.runs[0].rule, scene.runs[-1].rule, scene.runs[-1].lr) == ("gd", RULE, 0.02)
    assert (scene.view, scene.runs[scene.focus].rule) == ("side", RULE)
    visitor.choose("Surface", "Your own formula")
    visitor.until(lambda: visitor.scene.formula == "x^4-y^2")
    assert [run.rule for run in visitor.scene.runs] == [RULE]


def test_back_undoes_an_example_that_replaced_typed_points(visit):
    visitor = visit("surface=line")
    box = visitor.page.get_by_label("Points x, y")
    box.fill("1, 2\n3, 5\n4, 4")
    visitor.page.get_by_label("Standardized", exact=True).click()
    expect(box).not_to_have_value("1, 2\n3, 5\n4, 4")
    visitor.page.go_back()
    expect(box).to_have_value("1, 2\n3, 5\n4, 4")


def test_a_page_opens_on_its_own_example_until_the_visitor_has_chosen(visit):
    visitor = visit()
    visitor.go("update")
    visitor.until(lambda: "/update?version" in visitor.page.url and visitor.scene.surface == "bowl")
    visitor.type_number("Steps", 77)
    visitor.until(lambda: visitor.scene.steps == 77)
    chosen = visitor.scene
    for name in "lessons", "gallery", "race":
        visitor.go(name)
    visitor.until(lambda: "/?version" in visitor.page.url)
    assert visitor.scene.is_like(chosen)


def test_a_link_to_another_pages_experiment_goes_to_that_page(visit):
    visitor = visit("experiment=one-batch", path="rates")
    expect(visitor.page).to_have_url(re.compile(r"/norm\?version=2&experiment=one-batch"))
    expect(visitor.page.locator(".st-key-landscape-norm .player")).to_be_visible()


def test_one_lesson_leads_into_the_next_and_a_wrong_link_says_so(visit):
    visitor = visit(f"lesson={LESSONS[1]}", path="lessons")
    page, title = visitor.page, visitor.page.locator(".slide h2")
    page.keyboard.press("PageUp")
    expect(title).to_have_text(lesson(LESSONS[0], "en").slides[-1].title)
    page.keyboard.press("PageDown")
    expect(title).to_have_text(lesson(LESSONS[1], "en").slides[0].title)
    for wrong in "lesson=none", "step=99", "step=x":
        expect(visitor.open(f"lessons?{wrong}").page.locator(".notice")).to_contain_text("no such")


def test_the_choices_for_one_upload_do_not_reach_the_next(visit):
    visitor = visit("data=table&decimal=,&task=regression&epochs=1", path="train")
    for mark, kept in (",", (",", "regression")), (".", ("auto", "auto")):
        rows = "\n".join(["a;b", *(f"{i}{mark}5;{i % 3}" for i in range(30))])
        file = {"name": f"{len(kept[0])}.csv", "mimeType": "text/csv", "buffer": rows.encode()}
        visitor.page.locator("input[type=file]").first.set_input_files(file)
        expect(visitor.page.locator(".sidebar")).to_contain_text(file["name"])
        visitor.settle()
        assert (visitor.scene.decimal, visitor.scene.task) == kept
        visitor.page.locator(".sidebar").get_by_role("button", name="Remove").click()


def test_back_to_the_gallery_finds_it_where_it_was_left(visit):
    visitor = visit(path="gallery")
    card, main = visitor.page.locator(".gallery a").nth(20), visitor.page.get_by_test_id("stMain")
    card.scroll_into_view_if_needed()
    scrolled = main.evaluate("main => main.scrollTop")
    assert scrolled > 400
    card.click()
    visitor.until(lambda: "version" in visitor.page.url)
    visitor.page.go_back()
    expect(visitor.page.locator(".st-key-landscape-gallery .gallery")).to_be_visible()
    expect(main).to_have_js_property("scrollTop", scrolled)


def test_a_reloaded_export_stays_on_its_slide(browser, tmp_path):
    lecture = lesson("first-steps", "en")
    lecture = lecture.model_copy(update={"slides": lecture.slides[:2]})
    (path := tmp_path / "week.html").write_bytes(export(lecture, "html"))
    with browser.new_context(viewport=PROJECTOR, reduced_motion="reduce") as context:
        page = Visitor(context.new_page(), tmp_path.as_uri()).open(path.name).page
        page.keyboard.press("PageDown")
        expect(page.locator(".slide h2")).to_have_text(lecture.slides[1].title)
        page.reload()
        expect(page.locator(".slide h2")).to_have_text(lecture.slides[1].title)


def test_on_a_phone_a_swipe_on_the_points_scrolls_and_a_tap_adds_one(visit):
    visitor = visit("surface=line", viewport=PHONE, has_touch=True)
    page, count = visitor.page, len(visitor.scene.points)
    chart, main = page.locator(".points .chart"), page.get_by_test_id("stMain")
    chart.scroll_into_view_if_needed()
    box, scrolled = chart.bounding_box(), main.evaluate("main => main.scrollTop")
    x, y = box["x"] + 70, box["y"] + 25
    touch = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8, "touchEnd"]):
        finger = [] if kind == "touchEnd" else [{"x": x, "y": y + 15 * step}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": finger})
    visitor.until(lambda: main.evaluate("main => main.scrollTop") < scrolled - 50)
    assert len(visitor.drawn.points) == count
    chart.tap(position={"x": 70, "y": 25})
    visitor.until(lambda: len(visitor.drawn.points) == count + 2)


def test_on_a_phone_the_sidebar_makes_way_for_the_lesson_that_was_chosen(visit):
    page = visit(path="lessons", viewport=PHONE, has_touch=True).page
    page.get_by_test_id("stExpandSidebarButton").tap()
    page.get_by_label("The rate, and momentum").tap()
    expect(page.locator(".slide h2")).to_have_text(lesson("momentum", "en").slides[0].title)
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")


def test_the_owners_lecture_is_at_every_address_and_in_no_other_visitors_reach(browser, tmp_path):
    opened = tmp_path / "opened"
    note = f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])"
    env = {"XDG_DATA_HOME": str(tmp_path), "BROWSER": f'{sys.executable} -c "{note}" %s'}
    filed = tmp_path / "landscape" / "my-lecture.json"

    def titles():
        return filed.exists() and [one["title"] for one in json.loads(filed.read_text())["slides"]]

    for title, before in ("First", []), ("Second", ["1. First"]):
        opened.unlink(missing_ok=True)
        with (
            launch(LANDSCAPE[:1], env=env) as server,
            browser.new_context(viewport=PROJECTOR, reduced_motion="reduce") as own,
            browser.new_context(viewport=PROJECTOR, reduced_motion="reduce") as other,
        ):
            owner = Visitor(own.new_page(), server.address)
            owner.until(lambda: opened.exists() and opened.read_text())
            owner.page.goto(opened.read_text())
            owner.settle()
            assert "owner" not in owner.page.url
            owner.page.get_by_text("Share", exact=True).click()
            owner.page.locator(".share").get_by_label("Title").fill(title)
            owner.button("Add to my lecture").click()
            owner.go("lecture")
            cards = owner.page.locator(".slide-list > button")
            expect(cards).to_have_text([*before, f"{len(before) + 1}. {title}"])
            owner.until(lambda title=title: title in (titles() or []))

            stranger = other.new_page()
            stranger.goto(f"{server.address}/lecture")
            expect(stranger.locator(".slide h2")).to_have_text("Your own lecture")
            for method, key in ("GET", ""), ("PUT", "guess"):
                asked = urllib.request.Request(
                    f"{server.address}/stage/lecture", headers={"Owner-Key": key}, method=method
                )
                with pytest.raises(urllib.error.HTTPError, match="403"):
                    urllib.request.urlopen(asked)
    assert titles() == ["First", "Second"]
