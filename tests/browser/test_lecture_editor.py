"""A lecture is never lost, and all of a slide can be edited."""

import io
import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from landscape.lessons.files import Lecture, Slide, read
from landscape.lessons.library import lesson
from landscape.views.page_scene import preset
from tests.support.harness import CHROMIUM, LANDSCAPE, PROJECTOR, free_port, serve
from tests.support.samples import FIXTURES
from tests.support.visitor import Visitor

pytestmark = pytest.mark.slow

THREE = Lecture(
    slides=tuple(
        Slide(title=title, **preset(name)._asdict())
        for title, name in zip("ABC", ("zigzag", "origin", "saddle-escape"), strict=True)
    )
)


@pytest.fixture(scope="module")
def context(browser, tmp_path_factory):
    """Unlike the usual profile, it leaves a new tab what the others have stored."""
    folder, looks = tmp_path_factory.mktemp("profile"), {"viewport": PROJECTOR, **CHROMIUM}
    launch = browser.browser_type.launch_persistent_context
    with launch(folder, reduced_motion="reduce", **looks) as running:
        yield running


@pytest.fixture
def tab(context, address):
    """Opens tabs of one browser, which holds no lecture."""
    visitors, wiped = [], {"origin": address, "storageTypes": "local_storage"}
    context.new_cdp_session(context.pages[0]).send("Storage.clearDataForOrigin", wiped)

    def open_tab(lecture=None, at=address, script=""):
        visitors.append(visitor := Visitor(context.new_page(), at))
        visitor.page.add_init_script(script)
        visitor.page.goto(f"{at}/lecture")
        if lecture:
            upload(visitor, "week.json", lecture.saved())
            expect(cards(visitor)).to_have_count(len(lecture.slides))
        return visitor

    yield open_tab
    for visitor in visitors:
        visitor.page.close()
    assert [error for visitor in visitors for error in visitor.errors] == []


def upload(visitor, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    visitor.page.locator(".lecture input[type=file]").set_input_files(file)


def cards(visitor):
    return visitor.page.locator(".slide-list > button")


def field(visitor, label):
    return visitor.page.locator(".lecture, .slide-words").get_by_label(label, exact=True)


def saved(visitor):
    with visitor.page.expect_download() as download:
        visitor.button("Save").click()
    return read(download.value.path().read_bytes())


def test_a_title_and_a_scene_are_kept_without_being_asked_and_outlive_the_tab(tab):
    visitor = tab(THREE)
    visitor.settle()
    visitor.page.mouse.click(*visitor.pixel((-2, 1)))
    visitor.seek(17)
    field(visitor, "Title").press_sequentially("dded")
    visitor.page.keyboard.press("PageDown")
    expect(visitor.page.locator(".slide h2")).to_have_text("B")
    visitor.page.close()

    again = tab()
    again.settle()
    expect(again.stage).to_have_attribute("data-step", "17")
    first, *others = saved(again).slides
    assert (sorted(first.title), others) == (sorted("Added"), [*THREE.slides[1:]])
    assert first.scene.start == pytest.approx((-2, 1), abs=0.05)
    for picture in cards(again).locator("img").all():
        expect(picture).to_have_js_property("naturalWidth", 400)


def test_a_lecture_that_version_1_left_in_the_browser_opens_whole_and_is_saved_as_version_2(tab):
    left = (FIXTURES / "version-1" / "browser-lecture.json").read_text("utf-8")
    visitor = tab(script=f"localStorage['landscape.lecture /stage'] ??= {json.dumps(left)}")
    filed = json.loads(left)
    for slide in filed["slides"]:
        del slide["id"]
    expected = read(json.dumps(filed).encode())
    cards(visitor).nth(6).click()
    expect(visitor.page.locator(".question")).to_contain_text("Can a plain step of α beat Adam?")
    visitor.settle()
    # Its second rule is θ = θ − α g, whose α is a setting in version 1 and the rate since.
    visitor.draws_the_engines_race(lambda scene: scene.runs == expected.slides[6].scene.runs)
    visitor.page.reload()
    with visitor.page.expect_download() as download:
        visitor.button("Save").click()
    written = download.value.path().read_bytes()
    assert (json.loads(written)["version"], read(written)) == (2, expected)


def test_a_double_click_removes_one_slide_and_every_change_can_be_undone(tab):
    visitor = tab(THREE)
    cards(visitor).nth(0).drag_to(cards(visitor).nth(2))
    expect(cards(visitor)).to_have_text(["1. B", "2. C", "3. A"])
    expect(visitor.page.locator(".slide nav")).to_contain_text("3 / 3")
    visitor.button("Remove").dblclick()
    expect(cards(visitor)).to_have_text(["1. B", "2. C"])
    for _ in range(2):
        visitor.button("Remove").click()
    expect(visitor.page.locator(".slide h2")).to_have_text("Your own lecture")
    visitor.page.reload()
    for _ in range(4):
        visitor.button("Undo").click()
    assert saved(visitor) == THREE


def test_undo_takes_back_only_its_own_change_and_redo_brings_it_again(tab):
    one, other = tab(THREE), tab()
    one.settle()
    one.seek(5)
    expect(other.stage).to_have_attribute("data-step", "5")
    other.settle()
    other.page.mouse.click(*other.pixel((-2, 1)))
    other.page.locator('[data-path="runs.0.lr"], [data-run] .value').first.fill("0.02")
    other.page.keyboard.press("Enter")
    one.until(lambda: one.drawn.runs[0].lr == 0.02)
    theirs = saved(other).slides[0].scene
    assert (theirs.playhead, theirs.start) == (5, pytest.approx((-2, 1), abs=0.05))
    for button, playhead in ("Undo", None), ("Redo", 5):
        one.button(button).click()
        one.settle()
        assert saved(one).slides[0].scene == theirs.edited("playhead", playhead)


def test_a_lessons_step_is_added_with_its_question_and_controls(tab):
    visitor = tab().open("lessons?lesson=momentum&step=1")
    visitor.page.get_by_text("Share", exact=True).click()
    visitor.button("Add to my lecture").click()
    visitor.go("lecture")
    assert saved(visitor).slides == lesson("momentum", "en").slides[:1]


def test_two_tabs_keep_each_others_work(tab):
    one, other = tab(THREE), tab()
    cards(other).nth(2).click()
    field(other, "Notes").fill("From the other")
    expect(other.page.locator(".words")).to_contain_text("From the other")
    one.button("Remove").click()
    field(one, "Title").fill("From the one")
    field(other, "Title").fill("Last")
    for visitor in one, other:
        expect(cards(visitor)).to_have_text(["1. From the one", "2. Last"])
        assert [slide.notes for slide in saved(visitor).slides] == ["", "From the other"]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (
            "for (let n = 1e7, i = 0; n >= 1; ) "
            "try { localStorage[i++] = 'x'.repeat(n) } catch { n >>= 1 }",
            "is full",
        ),
        (
            "Object.defineProperty(window, 'localStorage', "
            "{ get() { throw new DOMException('', 'SecurityError') } })",
            "forbids",
        ),
    ],
    ids=["full", "forbidden"],
)
def test_the_page_says_when_the_browser_will_not_keep_the_lecture(tab, script, said):
    visitor = tab(THREE, script=script)
    expect(visitor.page.locator(".lecture .mistake")).to_contain_text(said)
    field(visitor, "Title").fill("Still editable")
    assert [slide.title for slide in saved(visitor).slides] == ["Still editable", "B", "C"]


def test_a_slide_is_given_an_equation_controls_panels_and_a_question(tab):
    visitor = tab(THREE)
    page = visitor.page
    field(visitor, "Equation").fill("L = ½x²")
    for title in "Controls", "Panels", "Question":
        page.locator(".lecture summary", has_text=title).click()
    field(visitor, "All the page's controls").uncheck()
    field(visitor, "All learning rates ×").check()
    field(visitor, "Loss").uncheck()
    visitor.choose("Ask", "How the run in focus ends")
    field(visitor, "In your words").fill("Will it get there?")
    expect(page.locator(".question b")).to_have_text("Will it get there?")
    expect(page.locator(".side input[type=range]:visible")).to_have_count(1)
    slide = saved(visitor).slides[0]
    visitor.choose("Ask", "Which run arrives first")
    expect(page.locator(".question b")).to_have_text("Which settles at a minimum first?")
    assert (slide.equation, slide.controls) == ("L = ½x²", ("rate_scale",))
    assert (slide.scene.panels, slide.question.kind) == (("verdicts",), "fate")


def test_a_kept_change_rewords_the_question_and_a_presented_one_is_not_kept(tab):
    visitor = tab(lesson("momentum", "en"))
    page = visitor.page

    def set_rate(rate):
        page.locator(".ask").get_by_label("GD 2 learning rate η, typed").fill(rate)
        page.keyboard.press("Enter")
        expect(page.locator(".question b")).to_contain_text(f"η = {rate}.")

    set_rate("0.03")
    expect(page.get_by_text("scene has changed since you wrote")).to_be_attached()
    visitor.button("Present").click()
    visitor.button("Reveal").click()
    expect(page.locator(".options .right")).to_have_text("Reaches a minimum")
    expect(page.locator(".answer")).to_have_text("")
    set_rate("0.05")
    visitor.button("Leave").click()
    expect(page.locator(".question b")).to_contain_text("η = 0.03.")
    assert saved(visitor).slides[0].scene.runs[1].lr == 0.03


def test_a_lecture_and_its_table_outlive_the_server(tab):
    port, slide = free_port(), Slide(title="Mine", **preset("your-table")._asdict())
    with serve(LANDSCAPE, port) as address:
        visitor = tab(Lecture(slides=(slide, THREE.slides[0])), address)
        expect(visitor.page.locator(".headline")).to_contain_text("needs a file")
        upload(visitor, "t.csv", "a,y\n" + "".join(f"{i},{'pq'[i > 9]}\n" for i in range(20)))
        expect(visitor.page.locator(".verdict").first).to_contain_text("Loss fell")
    field(visitor, "Title").fill("With no server")
    assert saved(visitor).slides[0].title == "With no server"
    cards(visitor).nth(1).click()
    expect(visitor.page.locator(".side")).to_have_attribute("inert", "")
    cards(visitor).nth(0).click()
    with serve(LANDSCAPE, port):
        expect(visitor.page.locator(".slide h2")).to_have_text("With no server")
        visitor.page.reload()
        expect(visitor.page.locator(".verdict").first).to_contain_text("Loss fell")


def test_share_carries_the_playhead_and_the_camera_into_a_link_and_a_picture(tab):
    visitor = tab().open("?surface=bowl&view=3d")
    page = visitor.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visitor.seek(12)
    page.keyboard.press("l")
    visitor.unfold("Share")
    visitor.button("Copy link").click()
    expect(page.get_by_text("The link is copied.")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")
    assert "playhead=12&camera=-2.146,0.78,2.08&" in link
    visitor.until(lambda: page.locator(".small-code img").evaluate("(img) => img.naturalWidth"))

    visitor.button("Copy picture").click()
    expect(page.get_by_text("The picture is copied.")).to_be_visible()
    copied = page.evaluate("""async () => {
        const [item] = await navigator.clipboard.read();
        return [...new Uint8Array(await (await item.getType("image/png")).arrayBuffer())];
    }""")
    assert Image.open(io.BytesIO(bytes(copied))).size == (1920, 1080)

    visitor.open(link.removeprefix(f"{visitor.address}/"))
    assert visitor.step == 12
    page.keyboard.press("j")
    expect(page).not_to_have_url(re.compile("camera"))
    for name in "gallery", "lessons":
        visitor.open(name).unfold("Share")
        expect(page.get_by_label("Link", exact=True)).to_have_value(re.compile(f"/{name}"))


def test_an_export_shows_its_progress_until_it_is_cancelled(tab):
    visitor = tab(THREE)
    visitor.button("PPTX").click()
    expect(visitor.page.locator(".exporting")).to_contain_text("drawing the slides")
    visitor.button("Cancel").click()
    expect(visitor.page.locator(".exporting")).to_be_hidden()


def test_a_slide_of_text_is_typeset_as_it_is_typed_with_everything_in_sight(tab):
    visitor = tab(THREE)
    page, notes = visitor.page, visitor.page.locator(".slide .notes")
    for part in (
        field(visitor, "Notes"),
        visitor.button("Save"),
        page.get_by_text("Question", exact=True),
    ):
        expect(part).to_be_in_viewport(ratio=1)
    visitor.button("Add a slide of text").click()
    expect(cards(visitor)).to_have_count(4)
    field(visitor, "For the speaker").fill("Breathe")
    field(visitor, "Notes").fill(
        r"**鞍点。**是 $\begin{pmatrix}0&1\\1&0\end{pmatrix}$, $5 or $6, $\frac{1$ <img src=x>"
        " ![a](https://example.org/a.png) [b](javascript:alert(1)) [c](https://example.org/)"
    )
    expect(notes.locator("strong")).to_have_text("鞍点。")
    expect(notes.locator(".katex mtable")).to_have_count(1)
    expect(notes).to_contain_text("$5 or $6")
    expect(notes).to_contain_text("<img src=x>")
    expect(notes.locator(".bad-formula")).to_have_text(r"\frac{1")
    expect(notes.locator("img, a:not([href^='https://'])")).to_have_count(0)
    expect(page.locator(".picture")).to_be_hidden()
    assert [url for url in visitor.requests if not url.startswith(visitor.own)] == []
    visitor.button("Present").click()
    expect(notes).to_be_visible()
    assert "Breathe" not in page.inner_text("body")


def test_the_text_of_version_1_is_never_taken_for_markdown(tab):
    visitor, text = tab(), r"**a** $x$ _b_ \frac"
    stored = json.loads((FIXTURES / "lecture-1.json").read_text("utf-8"))
    stored["slides"][0]["notes"] = text
    upload(visitor, "old.json", json.dumps(stored))
    expect(visitor.page.locator(".slide .notes")).to_have_text(text)
    assert saved(visitor).slides[0].plain
