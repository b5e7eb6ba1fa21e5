"""Each address runs its script in pages/, and a teacher can add more."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.harness import LANDSCAPE, ROOT, STREAMLIT, free_port, serve

pytestmark = pytest.mark.slow

NOTES = """
import streamlit as st
import landscape as ls

st.write("Scale:", format(ls.stage("zigzag", key="one").scene.rate_scale, "g"))
st.page_link("pages/update.py", label="Onwards")
1 / 0
"""


@pytest.fixture
def clone(tmp_path):
    """A copy of the app's own scripts, which a test may edit."""
    shutil.copy(ROOT / "app.py", tmp_path)
    for folder in "pages", ".streamlit":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def test_a_pages_script_is_what_runs_and_a_new_script_is_a_new_page(visit, clone):
    saddles = clone / "pages" / "saddles.py"
    with serve([*STREAMLIT, str(clone / "app.py")]) as address:
        visitor = visit("surface=bowl&steps=77", at=address, path="saddles")
        page, hello = visitor.page, visitor.page.get_by_text("hello", exact=True)
        saddles.write_text(f"{saddles.read_text()}\nimport streamlit as st\nst.write('hello')\n")
        (clone / "pages" / "2_My_notes.py").write_text("import streamlit as st\nst.title('Mine')")
        page.reload()
        expect(hello).to_be_visible()
        page.evaluate("window.loadedOnce = true")
        visitor.go("update")
        expect(hello).to_have_count(0)
        visitor.go("My_notes")
        expect(page.get_by_role("heading", name="Mine")).to_be_visible()
        expect(visitor.stage).to_have_count(0)
        page.go_back()
        page.go_back()
        expect(hello).to_be_visible()
        visitor.settle()
        assert (visitor.drawn.steps, page.evaluate("window.loadedOnce")) == (77, True)


def test_a_teachers_page_has_stages_links_and_its_errors(visit, tmp_path):
    (tmp_path / "notes.py").write_text(NOTES)
    (tmp_path / "race.py").write_text("")
    with serve([*LANDSCAPE, "--pages", str(tmp_path)]) as address:
        visitor = visit(at=address, path="notes")
        page = visitor.page
        expect(page.get_by_text("ZeroDivisionError")).to_be_visible()
        expect(page.get_by_text("Another page has the address of")).to_contain_text("race.py")
        page.locator(".st-key-one input[name=lr]").fill("-1")
        expect(page.get_by_text("Scale: 0.1", exact=True)).to_be_visible()
        expect(page).to_have_title("notes · Landscape")
        page.get_by_text("Onwards").click()
        expect(page).to_have_url(re.compile(r"/update\?version=2"))
        expect(page.locator(".working")).to_be_visible()
        page.go_back()
        expect(page.locator(".st-key-one input[name=lr]")).to_have_value("-1")
        expect(page.get_by_text("Scale: 0.1", exact=True)).to_be_visible()


def test_the_page_says_so_when_the_player_cannot_load(browser, address):
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/stage.js", lambda route: route.abort())
        page.goto(address)
        expect(page.get_by_test_id("stMain")).to_contain_text("The player could not be loaded")


def test_with_the_server_stopped_a_race_goes_on_under_a_quiet_notice_and_back_holds(visit):
    port = free_port()
    with serve(LANDSCAPE, port) as address:
        visitor = visit("surface=bowl", at=address)
        page = visitor.page
        visitor.go("update")
        expect(page.locator(".st-key-landscape-update .player")).to_be_visible()
    expect(page.locator(".lost")).to_be_visible()
    app = page.get_by_test_id("stApp")
    expect(app).to_have_attribute("data-test-connection-state", "PINGING_SERVER")
    # Streamlit opens its dialog after the sixth failed try.
    visitor.until(lambda: sum("_stcore/health" in url for url in visitor.requests) > 6)
    visitor.type_number("Steps", 31)
    visitor.draws_the_engines_race(lambda scene: scene.steps == 31)
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.go_back()
    with serve(LANDSCAPE, port):
        expect(page.locator(".st-key-landscape-race .player")).to_be_visible(timeout=90_000)
        expect(page.locator(".lost")).to_be_hidden()
        page.go_forward()
        expect(page).to_have_url(re.compile(r"/update\?.*steps=31"))


def test_back_holds_when_it_comes_before_the_next_pages_script_has_begun(visit):
    held, holding = [], []

    def delay(socket):
        server = socket.connect_to_server()
        server.on_message(lambda m: held.append((socket, m)) if holding else socket.send(m))

    visitor = visit(prepare=lambda page: page.route_web_socket("**/_stcore/stream", delay))
    page, app = visitor.page, visitor.page.get_by_test_id("stApp")
    holding.append(True)
    visitor.go("update")
    visitor.until(lambda: len(held) > 3)
    page.go_back()
    holding.clear()
    for socket, message in held:
        socket.send(message)
    expect(page.locator(".st-key-landscape-race .player")).to_be_visible()
    expect(app).to_have_attribute("data-test-script-state", "notRunning")
    assert "/update" not in page.url
    page.go_forward()
    expect(page.locator(".st-key-landscape-update .player")).to_be_visible()
