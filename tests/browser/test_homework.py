"""A homework from the editor to its marks, and slides that keep their answers and can be linked."""

import csv
import io
import json

import pytest
from playwright.sync_api import expect

from landscape.export.formats import export
from landscape.lessons.files import Lecture, read
from landscape.lessons.library import lesson
from landscape.lessons.marking import mark_table
from tests.support.harness import LANDSCAPE, serve
from tests.support.visitor import Visitor, title

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def set_box(visitor, path, value):
    box = visitor.page.locator(f'.ask [data-path="{path}"]')
    box.fill(str(value))
    box.press("Enter")


def downloaded(visitor, button):
    with visitor.page.expect_download(timeout=90_000) as download:
        visitor.button(button).click()
    return download.value.path().read_bytes()


def write_homework(teacher):
    page = teacher.page
    teacher.unfold("Share")
    for name in "Fast", "Why":
        page.get_by_role("textbox", name="Title").fill(name)
        teacher.button("Add to my lecture").click()
    teacher.go("lecture")
    expect(title(teacher)).to_have_text("Why")
    teacher.unfold("Question")
    teacher.choose("Ask", "Multiple choice, with my own options")
    page.get_by_role("textbox", name="The question").fill("What limits η?")
    page.get_by_role("textbox", name="Options").press_sequentially("λ min\n\n<b>λ max</b>")
    teacher.choose("The right one", "<b>λ max</b>")

    teacher.button("Previous").click()
    expect(title(teacher)).to_have_text("Fast")
    editor = page.locator(".lecture")
    editor.get_by_text("Goal", exact=True).click()
    teacher.choose("To solve it", "GD reaches a minimum")
    expect(editor).to_contain_text("starts out solved")
    page.get_by_label("By a given step").check()
    teacher.type_number("Latest step", 5)
    expect(editor).to_contain_text("Tick the Controls")
    editor.get_by_text("Controls", exact=True).click()
    editor.get_by_label("learning rate η").check()
    expect(editor).to_contain_text("No solution was found")
    teacher.type_number("Latest step", 135)
    expect(editor).to_contain_text("random settings solve it, such as learning rate η = 0.03")
    page.get_by_role("textbox", name="Hint").fill("Think of 2/λ.")
    return downloaded(teacher, "Save"), downloaded(teacher, "HTML")


def test_a_homework_is_written_solved_on_a_phone_and_marked(visit, browser, tmp_path):
    saved, html = write_homework(visit("surface=bowl&runs.0.rule=gd&runs.0.lr=0.02&steps=300"))
    (tmp_path / "homework.html").write_bytes(html)
    with browser.new_context(**PHONE, offline=True, reduced_motion="reduce") as phone:
        student = Visitor(phone.new_page(), tmp_path.as_uri()).open("homework.html")
        page, goal = student.page, student.page.locator(".goal")
        expect(goal).to_contain_text("arrived at step 226")
        student.button("Hint").tap()
        expect(goal).to_contain_text("Think of 2/λ.")
        page.locator(".picture").tap()
        set_box(student, "runs.0.lr", 0.038)
        expect(student.stage).to_have_attribute("data-goal", "met")
        assert student.drawn.start == (-4, 1)

        student.button("Next").tap()
        student.button("<b>λ max</b>").tap()
        page.reload()
        expect(page.locator(".options .right")).to_have_text("<b>λ max</b>")
        student.button("Reset").tap()
        student.button("λ min").tap()
        expect(page.locator(".answer")).to_contain_text("Only your first answer counts")
        page.close()

        student = Visitor(phone.new_page(), tmp_path.as_uri()).open("homework.html")
        page = student.page
        expect(student.stage).to_have_attribute("data-goal", "met")
        expect(page.locator(".exercises")).to_contain_text("2 of 2 solved")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.evaluate("addEventListener('copy', () => (window.copied = String(getSelection())))")
        student.button("Copy my answers").tap()
        code = page.evaluate("window.copied")
        assert code == student.stage.get_attribute("data-answers")
        student.button("Reset").tap()
        expect(student.stage).to_have_attribute("data-goal", "unmet")
        later = student.stage.get_attribute("data-answers")
        assert student.errors == []

    table = mark_table(read(saved), f"name,code\nAnn,{code}\nBo,{later}\n".encode()).csv
    rows = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert [(row["1. Fast"], row["2. Why"], row["problem"]) for row in rows] == [
        ("1", "1", ""),
        ("0", "1", ""),
    ]


def test_a_prediction_is_judged_and_marked_during_a_drag_and_kept(browser, tmp_path):
    (tmp_path / "lesson.html").write_bytes(export(lesson("momentum", "zh"), "html"))
    with browser.new_context(offline=True, reduced_motion="reduce") as context:
        student = Visitor(context.new_page(), tmp_path.as_uri()).open("lesson.html")
        page, right = student.page, student.page.locator(".options .right")
        student.button("发散").click()
        set_box(student, "runs.1.lr", 0.04)
        expect(student.row("GD 2")).to_contain_text("稳定上限")
        expect(right).to_have_text("持续震荡")
        student.button("下一步").click()
        expect(title(student)).not_to_have_text("太慢与太快")
        student.button("上一步").click()
        page.reload()
        expect(right).to_have_text("持续震荡")
        student.hold_slider("runs.1.lr", 0.9)
        expect(right).to_have_text("发散")
        kind, step = json.loads(student.stage.get_attribute("data-verdicts"))[1]
        assert (kind, step) == ("diverged", student.drawn.race()[1].outcome.step)
        assert student.errors == []


def shared_link(visitor):
    visitor.page.keyboard.press("q")
    return visitor.page.locator(".code img").get_attribute("alt").removeprefix("QR code of ")


def test_a_link_opens_the_slide_unanswered_and_with_its_changes(visit, tmp_path):
    lecture = Lecture(title="Week 3", slides=lesson("momentum", "en").slides[:1])
    (tmp_path / "week.json").write_text(lecture.saved(), "utf-8")
    with serve([*LANDSCAPE, "--lecture", str(tmp_path / "week.json")]) as address:
        teacher = visit(at=address)
        teacher.go("lectures")
        teacher.button("Reveal").click()
        set_box(teacher, "runs.1.lr", 0.04)
        teacher.settle()
        teacher.page.locator(".slide h2").click()
        links = [shared_link(teacher)]
        assert links == [f"{address}/lectures?lecture=1&step=1&runs.1.lr=0.04"]
        # A clicker closes the code, and turns no slide behind it.
        teacher.page.keyboard.press("PageDown")
        expect(teacher.page.locator("dialog.code")).to_be_hidden()
        teacher.button("Copy to my lecture").click()
        teacher.go("lecture")
        set_box(teacher, "runs.1.lr", 0.04)
        teacher.page.locator(".slide h2").click()
        links.append(shared_link(teacher))

        for link in links:
            path, _, query = link.removeprefix(f"{address}/").partition("?")
            student = visit(query, at=address, path=path)
            expect(title(student)).to_have_text("Too slow, too fast")
            expect(student.page.locator(".question")).to_contain_text("GD 2 has η = 0.04.")
            expect(student.row("GD 2").locator(".verdict")).to_be_hidden()
            student.button("Diverges").click()
            expect(student.page.locator(".options .right")).to_have_text("Keeps bouncing")
            expect(student.page.locator(".options .wrong")).to_have_text("Diverges")


def test_a_lesson_points_at_its_exercises_and_shows_which_are_done(visit):
    student = visit("lesson=first-steps&step=6", path="lessons")
    student.page.get_by_role("link", name="Three steps to the bottom").click()
    expect(student.stage).to_have_attribute("data-goal", "unmet")
    set_box(student, "runs.0.lr", 1)
    expect(student.page.get_by_label("Three steps to the bottom ✓")).to_be_checked()
    student.page.go_back()
    expect(student.page.get_by_role("link", name="Three steps to the bottom ✓")).to_be_visible()


def test_a_recording_offers_the_cases_that_its_notes_name_and_no_tabs(browser, tmp_path):
    [slide] = [one for one in lesson("real-saddles", "en").slides if "tolerance" in one.controls]
    (tmp_path / "a.html").write_bytes(export(Lecture(slides=(slide,)), "html"))
    with browser.new_context(offline=True, reduced_motion="reduce") as context:
        student = Visitor(context.new_page(), tmp_path.as_uri()).open("a.html")
        expect(student.page.locator(".tabs")).to_be_hidden()
        before = student.page.locator(".side").inner_text()
        student.page.get_by_role("button", name="0.001").click()
        student.until(lambda: "tolerance=0.001" in student.page.url)
        student.page.reload()
        student.settle()
        assert "tolerance=0.001" in student.stage.get_attribute("data-link")
        assert student.page.locator(".side").inner_text() != before
        expect(student.stage).to_have_attribute("aria-busy", "false")
