"""The app in Chinese: which language it starts in, the switch, and no English on any page."""

import re

import pytest
from playwright.sync_api import expect

from landscape.export.formats import export
from landscape.views.page_scene import preset
from landscape.views.registry import PAGES
from tests.support.english import english_words
from tests.support.visitor import Visitor, note_canvas_text

pytestmark = pytest.mark.slow

ALL_TEXT = """() => {
    const parts = [...document.querySelectorAll(".player *, .form *, nav.pages *")];
    const texts = parts.filter((part) => !part.closest("style, math")).flatMap((part) => [
        ...[...part.childNodes].filter((node) => node instanceof Text).map((node) => node.data),
        ...["title", "aria-label", "placeholder", "label"].map((name) => part.getAttribute(name)),
    ]);
    return [...new Set([document.title, ...texts, ...painted])].filter(Boolean);
}"""


def english_on(page):
    return [text for text in page.evaluate(ALL_TEXT) if english_words(text)]


def switch(visitor, name):
    visitor.page.locator("select.language").select_option(label=name)


@pytest.mark.parametrize("path", [*PAGES, "lessons", "gallery"])
def test_a_page_in_chinese_has_no_english(visit, path):
    visitor = visit("language=zh", path=path.removeprefix("race"), prepare=note_canvas_text)
    expect(visitor.page.get_by_role("link", name="从这里开始")).to_be_visible()
    assert english_on(visitor.page) == []
    assert visitor.page.evaluate("painted.size") > 0 or path == "gallery"
    switch(visitor, "English")
    expect(visitor.page.get_by_role("link", name="Start here")).to_be_visible()
    visitor.settle()
    assert len(english_on(visitor.page)) > 10
    visitor.page.evaluate("painted.clear()")
    left = [text for text in visitor.page.evaluate(ALL_TEXT) if re.search("[一-龥]", text)]
    assert left == ["中文"]


def test_the_players_own_words_and_the_empty_lecture_are_chinese_too(visit):
    visitor = visit("surface=bowl&runs.0.rule=momentum&language=zh", prepare=note_canvas_text)
    page = visitor.page
    visitor.hold_slider("lr", 0.99)
    expect(visitor.row("动量法")).to_contain_text("发散")
    visitor.until(lambda: any("动量法 · " in text for text in page.evaluate("[...painted]")))
    assert english_on(page) == []
    visitor.let_go()
    visitor.go("lecture")
    expect(page.locator(".slide")).to_contain_text("你自己的讲义")
    assert english_on(page) == []


def test_the_browser_decides_until_a_link_or_the_switch_does(browser, address):
    with browser.new_context(locale="zh-TW", reduced_motion="reduce") as context:
        visitor = Visitor(context.new_page(), address).open("")
        page = visitor.page
        expect(page.locator("html")).to_have_attribute("lang", "zh")
        assert "language" not in page.url
        expect(visitor.open("?language=fr").row("动量法")).to_be_visible()
        expect(visitor.open("?language=en").row("Momentum")).to_be_visible()
        expect(page.locator(".notice")).to_be_hidden()
        visitor.go("saddles")
        expect(page).to_have_url(re.compile(r"/saddles\?.*language=en"))

        switch(visitor.open(""), "English")
        expect(visitor.open("").row("Momentum")).to_be_visible()
        expect(page.get_by_role("link", name="Start here")).to_be_visible()
        assert visitor.errors == []


def test_the_switch_keeps_the_scene_and_the_step(visit):
    visitor = visit("surface=bowl&steps=321")
    scene = visitor.scene.edited("playhead", 17)
    visitor.seek(17)
    switch(visitor, "中文")
    expect(visitor.row("动量法")).to_contain_text("到达极小值点")
    expect(visitor.page.get_by_role("link", name="从这里开始")).to_be_visible()
    visitor.settle()
    visitor.until(lambda: (visitor.scene, visitor.step) == (scene, 17))
    visitor.page.reload()
    expect(visitor.row("动量法")).to_be_visible()
    visitor.until(lambda: (visitor.scene, visitor.step) == (scene, 17))


def test_the_switch_keeps_an_answer_and_an_edit(visit):
    visitor = visit("lesson=momentum&step=3", path="lessons")
    page = visitor.page
    visitor.button("GD").click()
    page.locator('.knobs input[name="runs.1.beta"]').fill("0.3")
    visitor.settle()
    switch(visitor, "中文")
    expect(page.locator(".slide h2")).to_have_text("动量并非越大越好")
    expect(page.locator(".options .right")).to_have_text("动量法，β = 0.3")
    expect(page.locator(".answer")).to_contain_text("改动之前")
    assert visitor.drawn.runs[1].beta == 0.3


def test_an_exported_page_opens_in_its_language_and_has_the_switch(browser, tmp_path):
    (tmp_path / "a.html").write_bytes(export(preset("zigzag"), "html", language="zh"))
    with browser.new_context(locale="en-GB", reduced_motion="reduce") as context:
        note_canvas_text(page := context.new_page())
        visitor = Visitor(page, tmp_path.as_uri()).open("a.html")
        assert english_on(page) == []
        switch(visitor, "English")
        expect(visitor.row("Momentum")).to_contain_text("Reached the minimum")
        expect(page.locator(".slide h2")).to_have_text("Bowl")
        assert visitor.errors == []
