"""What people do between the steps: switch language, reload, go Back, and reach a limit."""

import re
import sys

import pytest
from playwright.sync_api import expect

from tests.support.harness import launch

pytestmark = pytest.mark.slow

FAULTY = """
from landscape import cli
from landscape.server.visit import Visit

real, faults = Visit.for_player, [KeyError("secret")]

def for_player(state):
    if state.page == "update" and faults:
        raise faults.pop()
    return real(state)

Visit.for_player = for_player
cli.main()
"""


def test_a_lesson_goes_on_after_a_change_of_language(visit):
    visitor = visit("lesson=momentum&step=2", path="lessons")
    page = visitor.page
    for language, code, following, step in [
        ("中文", "zh", "下一步", 3),
        ("English", "en", "Next", 4),
    ]:
        page.locator("select.language").select_option(label=language)
        expect(page.locator("header.slide")).to_have_attribute("lang", code)
        if page.locator(".unanswered").count():
            visitor.button(following).click()
        visitor.button(following).click()
        expect(page).to_have_url(re.compile(f"lesson=momentum&step={step}&language={code}"))


@pytest.mark.parametrize("elsewhere", ["Lessons", "Train", "Update"])
def test_back_after_a_reload_elsewhere_finds_the_edited_scene(visit, elsewhere):
    visitor = visit("surface=bowl&steps=77")
    page = visitor.page
    page.locator("input[name=lr]").fill("-1")
    visitor.until(lambda: visitor.scene.rate_scale == 0.1)
    address = page.url
    visitor.go(elsewhere.lower())
    expect(page).to_have_url(re.compile(f"/{elsewhere.lower()}\\?.+"))
    page.reload()
    visitor.settle()
    page.go_back()
    expect(page.get_by_role("spinbutton", name="Steps")).to_have_value("77")
    expect(page.locator("input[name=lr]")).to_have_value("-1")
    visitor.settle()
    assert page.url == address


def test_a_fault_on_the_server_shows_no_traceback_and_can_be_tried_again(visit):
    with (  # noqa: PT012
        pytest.raises(AssertionError, match="KeyError: 'secret'"),
        launch([sys.executable, "-c", FAULTY, "--no-browser"]) as server,
    ):
        visitor = visit(at=server.address)
        visitor.go("update")
        expect(visitor.page.get_by_text("Something went wrong")).to_be_visible()
        if re.search("Traceback|KeyError|secret", visitor.page.inner_text("body")):
            pytest.fail("the page shows the fault")
        visitor.button("Try again").click()
        expect(visitor.page.locator(".working")).to_be_visible()


def test_an_unknown_experiment_is_named_as_such(visit):
    notice = visit("experiment=nope", path="norm").stage.get_by_role("alert")
    expect(notice).to_contain_text("there is no experiment 'nope'")


def test_with_eight_runs_a_click_on_the_momentum_map_still_races_it(visit):
    runs = "&".join(f"runs.{i}.rule=gd&runs.{i}.lr=0.00{i + 1}" for i in range(8))
    visitor = visit(f"surface=bowl&steps=100&map=momentum&{runs}", path="maps")
    expect(visitor.page.locator(".mapped")).to_contain_text("Click for that race")
    visitor.page.mouse.click(*visitor.centre(".map"))
    visitor.until(lambda: visitor.scene.runs[visitor.scene.focus].rule == "momentum")
    assert len(visitor.scene.runs) == 8
    expect(visitor.stage.get_by_role("alert")).to_be_hidden()
