"""`ls.show` as figures in someone's page, opened from disk on a phone."""

import pytest
from playwright.sync_api import expect

import landscape as ls
from tests.support.shown import RESULTS, article_figures
from tests.support.visitor import Visitor

pytestmark = pytest.mark.slow

HIDDEN_PIXELS = """() => Math.max(...[...document.querySelectorAll("html, .stage, .main, .side")]
    .flatMap((e) => [e.scrollHeight - e.clientHeight, e.scrollWidth - e.clientWidth]))"""


@pytest.fixture
def phone(browser, tmp_path):
    with browser.new_context(viewport={"width": 376, "height": 700}, offline=True) as context:
        visitor = Visitor(context.new_page(), tmp_path.as_uri())

        def read(figures):
            parts = "<p style='height: 900px'>".join(one._repr_html_() for one in figures)
            (tmp_path / "page.html").write_text(
                f"<!doctype html><meta charset=utf-8>{parts}", "utf-8"
            )
            visitor.page.goto(f"{visitor.address}/page.html")
            return visitor

        yield read
    assert visitor.errors == []


def test_each_figure_of_the_article_plays_once_in_view_and_follows_its_slider(phone):
    figures = article_figures()
    assert [len(one.html) < 1e6 for one in figures] == [True] * 5
    visitor = phone(figures)
    first, *_, last = frames = visitor.page.main_frame.child_frames
    expect(first.locator("[data-stage]")).to_have_attribute("data-step", "40")
    expect(last.locator("[data-stage]")).to_have_attribute("data-step", "0")
    for frame in frames:
        stage, slider = frame.locator("[data-stage]"), frame.locator(".ask input[type=range]")
        frame.frame_element().scroll_into_view_if_needed()
        expect(stage).not_to_have_attribute("data-step", "0")
        expect(frame.locator("select:visible, summary:visible")).to_have_count(0)
        before = stage.get_attribute("data-ends")
        slider.click(position={"x": 60, "y": 10})
        expect(stage).not_to_have_attribute("data-ends", before)
        visitor.until(lambda frame=frame: frame.evaluate(HIDDEN_PIXELS) <= 1)


def test_every_result_is_drawn_and_fits_its_frame(phone):
    visitor = phone([ls.show(make(), height=440) for make in RESULTS.values()])
    for name, frame in zip(RESULTS, visitor.page.main_frame.child_frames, strict=True):
        frame.frame_element().scroll_into_view_if_needed()
        expect(frame.locator(":is(.picture, .chart):visible").first, name).to_be_visible()
        visitor.until(lambda frame=frame: frame.evaluate(HIDDEN_PIXELS) <= 1)


def test_a_figure_is_in_the_language_and_the_view_that_it_is_given(phone):
    figure = ls.show("zigzag", "3d", controls=["runs.0.lr"], language="zh")
    [frame] = phone([figure]).page.main_frame.child_frames
    expect(frame.locator(".ask")).to_contain_text("学习率")
    expect(frame.locator(".picture[data-view='3d']")).to_have_attribute("data-surface", "fine")
