"""Every lesson slide, presented at 1280x720: how large its text is, and that none is cut off."""

import pytest
from playwright.sync_api import expect

from landscape.lessons.files import LONGEST_NOTES, Lecture, Question, Slide
from landscape.lessons.library import LESSONS, lesson
from landscape.text.catalogues import LANGUAGES
from landscape.views.page_scene import preset

pytestmark = pytest.mark.slow

NOTE_SMALL_CANVAS_TEXT = """
    window.enlargement = () => {
        const player = document.querySelector(".player");
        return player.getBoundingClientRect().width / player.offsetWidth;
    };
    const { fillText, reset } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.reset = function () {
        this.canvas.faults = [];
        reset.call(this);
    };
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y, room = Infinity) {
        const size = Number(this.font.match(/([\\d.]+)px/)[1]) * enlargement();
        const squeezed = room / this.measureText(text).width;
        if (size < 16 || squeezed < 0.85) this.canvas.faults?.push(`${text}: ${size} px`);
        fillText.call(this, text, x, y, ...(room < Infinity ? [room] : []));
    };
"""
FAULTS = """() => {
    const faults = [...document.querySelectorAll("canvas")]
        .flatMap((canvas) => (canvas.checkVisibility() && canvas.faults) || []);
    const stage = document.querySelector(".stage");
    const walker = document.createTreeWalker(stage, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const [node, range] = [walker.currentNode, new Range()];
        const holder = node.parentElement;
        if (!node.data.trim() || !holder.checkVisibility({ visibilityProperty: true })) continue;
        if (holder.closest(".katex-mathml, .vlist-s")) continue;
        const size = parseFloat(getComputedStyle(holder).fontSize) * enlargement();
        const words = ".slide h2, .typeset, .question b, .answer";
        const main = holder.closest(words) && !holder.closest(".katex");
        if (size < (main ? 22 : 16)) faults.push(`${node.data} is ${size} px`);
        range.selectNode(node);
        const box = range.getBoundingClientRect();
        const frames = [new DOMRect(0, 0, innerWidth, innerHeight)];
        for (let around = holder; around; around = around.parentElement) {
            const { overflow, contain } = getComputedStyle(around);
            const clips = overflow !== "visible" || contain === "strict";
            if (clips) frames.push(around.getBoundingClientRect());
        }
        const cut = ({ left, right, top, bottom }) =>
            Math.max(left - box.left, box.right - right, top - box.top, box.bottom - bottom);
        if (frames.some((frame) => cut(frame) > 4)) faults.push(`${node.data} is cut off`);
    }
    for (const chart of document.querySelectorAll(".chart, .picture")) {
        const { height } = chart.getBoundingClientRect();
        if (height && height < 130) faults.push(`${chart.ariaLabel} is ${height} px high`);
    }
    return faults;
}"""


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_slide_can_be_read_from_the_back_row(visit, language):
    query, faults = f"mode=present&language={language}", {}
    visitor = visit(
        query, path="lessons", prepare=lambda page: page.add_init_script(NOTE_SMALL_CANVAS_TEXT)
    )
    for slide in (slide for name in LESSONS for slide in lesson(name, language).slides):
        expect(visitor.page.locator(".slide h2")).to_have_text(slide.title)
        visitor.settle()
        if slide.question:
            visitor.page.keyboard.press("PageDown")
            visitor.settle()
        faults[slide.title] = visitor.page.evaluate(FAULTS)
        expect(visitor.page.locator(".bad-formula")).to_have_count(0)
        # A panel that the page lacks would bring back all the usual ones.
        ticked = visitor.page.locator(".shown-parts :checked").evaluate_all(
            "all => all.map((one) => one.value)"
        )
        assert (
            slide.text_only or not slide.scene.panels or set(ticked) == set(slide.scene.panels)
        ), slide.title
        visitor.page.keyboard.press("PageDown")
    assert {title: found for title, found in faults.items() if found} == {}


def presenting(visit, *slides):
    visitor, data = visit(), Lecture(slides=slides).saved().encode()
    visitor.go("lecture")
    file = {"name": "a.json", "mimeType": "text/plain", "buffer": data}
    visitor.page.locator(".lecture input[type=file]").set_input_files(file)
    visitor.button("Present").click()
    visitor.settle()
    return visitor


def test_a_long_note_is_turned_like_pages_and_leaves_the_picture_its_room(visit):
    page, scene = preset("moons")
    notes = " ".join(f"word{i}" for i in range(300))[:LONGEST_NOTES]
    slides = (
        Slide(title="Long", notes=notes, page=page, scene=scene),
        Slide(title="Next", page=page, scene=scene),
    )
    visitor = presenting(visit, *slides)
    rest = visitor.page.locator(".rest")
    pages = int(rest.inner_text().split()[2])
    assert pages > 2
    assert visitor.panel("GD").locator(".chart").bounding_box()["height"] > 190
    for turned in range(pages):
        expect(rest).to_contain_text(f"{turned + 1} / {pages}")
        expect(visitor.page.locator(".slide h2")).to_have_text("Long")
        visitor.page.keyboard.press("PageDown")
    expect(visitor.page.locator(".slide h2")).to_have_text("Next")
    expect(rest).to_be_hidden()


@pytest.mark.parametrize("controls", [None, ("runs.0.lr",)])
def test_five_runs_and_a_question_leave_every_verdict_in_sight(visit, controls):
    shown, notes = preset("saddle-escape")._asdict(), "Two lines of notes. " * 8
    slide = Slide(notes=notes, question=Question(kind="fate"), controls=controls, **shown)
    visitor = presenting(visit, slide)
    visitor.button("Diverges").click()
    expect(visitor.row("Adam").locator(".verdict")).to_be_in_viewport(ratio=0.999)
    assert (
        visitor.page.evaluate(
            "(e => e.scrollHeight - e.clientHeight)(document.querySelector('.rows'))"
        )
        <= 1
    )


def test_each_line_of_a_long_text_slide_is_whole_on_one_of_its_pages(visit):
    notes = "\n\n".join(rf"$$\frac{{{i}}}{{x}}$$" for i in range(20))
    slide = Slide(title="Long", notes=notes, text_only=True, **preset("zigzag")._asdict())
    visitor = presenting(visit, slide)
    rest, seen = visitor.page.locator(".rest"), set()
    pages = int(rest.inner_text().split()[2])
    for turned in range(pages):
        expect(rest).to_contain_text(f"{turned + 1} / {pages}")
        whole = """(notes) => [...notes.querySelectorAll(".katex-display")].flatMap((line, i) => {
            const [box, frame] = [line, notes].map((one) => one.getBoundingClientRect());
            return box.top >= frame.top - 1 && box.bottom <= frame.bottom + 1 ? [i] : [];
        })"""
        seen |= set(visitor.page.locator(".slide .notes").evaluate(whole))
        visitor.page.keyboard.press("PageDown")
    assert (pages > 2, seen) == (True, set(range(20)))
