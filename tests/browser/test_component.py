"""`ls.stage` in someone's own script, under a plain `streamlit run`."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.harness import PLAIN_STREAMLIT, ROOT, serve

SCRIPT = """
import streamlit as st
import landscape as ls

if st.checkbox("Preface"):
    st.write("Something above")
steps = st.number_input("Length", value=40)
left, right = st.columns(2)
with left:
    one = ls.stage(ls.scene("zigzag").edited({"steps": steps}), key="one")
with right:
    kept = st.session_state.get("kept", "origin")
    st.session_state["kept"] = ls.stage(kept, controls=["angle"], key="two")
st.text(f"one: {one.scene.steps} steps, scale {one.scene.rate_scale:g}")
st.text(f"two: angle {st.session_state['kept'].scene.angle:g}")
if st.checkbox("Others"):
    net = ls.stage("/train?data=circles&epochs=20", key="net")
    st.text(f"net: scale {net.scene.rate_scale:g}")
    ls.stage("one-batch", key="experiment")
if st.checkbox("Mine"):
    import numpy as np

    runs = {"A": [np.array([t, t * t]) for t in (1.0, 0.5, 0.1)]}
    cut = ls.loss_slice(lambda w: w @ w, np.zeros(2), 9, directions="pca", path=runs)
    ls.stage([cut, ls.track(lambda w: w @ w, runs)], key="mine")
"""

BUSY_SERVER = """
import streamlit as st
from streamlit.runtime.app_session import AppSession
import landscape as ls

def late(session, callback):
    loop = session._event_loop
    loop.call_soon_threadsafe(loop.call_later, 5, callback)

ls.stage("zigzag")
AppSession._call_soon_on_event_loop = late
st.text("The end")
"""


@pytest.fixture(scope="module")
def own_app(tmp_path_factory):
    (script := tmp_path_factory.mktemp("app") / "mine.py").write_text(SCRIPT)
    with serve([*PLAIN_STREAMLIT, str(script)]) as address:
        yield address


def stage(page, key):
    return page.locator(f".st-key-{key} [data-stage]")


def test_stages_share_a_page_and_give_the_script_their_scenes(visit, own_app):
    page = visit(at=own_app, viewport={"width": 1280, "height": 1400}).page
    one, two = stage(page, "one"), stage(page, "two")
    expect(one).to_contain_text("Still moving")
    column = page.get_by_test_id("stColumn").first.bounding_box()
    assert one.bounding_box()["width"] == pytest.approx(column["width"], abs=2)

    one.locator("input[name=lr]").fill("-1")
    expect(page.get_by_text("one: 40 steps, scale 0.1")).to_be_visible()
    two.locator('input[name="angle"]:visible').fill("45")
    expect(page.get_by_text("two: angle 45")).to_be_visible()

    one.locator(".heading, .transport").last.click(position={"x": 1, "y": 1})
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    expect(one).to_have_attribute("data-step", "1")
    one.evaluate("stage => stage.same = true")
    page.get_by_text("Preface").click()
    expect(page.get_by_text("Something above")).to_be_visible()
    page.keyboard.press("End")
    page.get_by_text("two: angle 45").click()
    page.keyboard.press("End")
    assert (one.evaluate("stage => stage.same"), one.get_attribute("data-step")) == (True, "1")
    expect(one).to_have_attribute("data-link", re.compile("rate_scale=0.1&"))

    page.get_by_label("Length", exact=True).fill("55")
    page.keyboard.press("Enter")
    expect(one).to_have_attribute("data-link", re.compile("steps=55"))
    expect(two).to_have_attribute("data-link", re.compile("angle=45"))
    assert page.url == f"{own_app}/?"


def test_networks_and_experiments_work_there_too(visit, own_app):
    page = visit(at=own_app, viewport={"width": 1280, "height": 3000}).page
    page.get_by_text("Others").click()
    net = stage(page, "net")
    expect(net).to_contain_text("Loss fell", timeout=90_000)
    before = net.locator(".verdict").first.inner_text()
    net.locator("input[name=lr]").fill("-1")
    expect(page.get_by_text("net: scale 0.1")).to_be_visible()
    expect(net.locator(".verdict").first).not_to_have_text(before)
    expect(stage(page, "experiment").locator("[data-panel]").first).to_be_visible(timeout=90_000)


def test_a_result_is_shown_too_and_a_rerun_leaves_it_as_it_is(visit, own_app):
    page = visit(at=own_app, viewport={"width": 1280, "height": 3000}).page
    page.get_by_text("Mine", exact=True).click()
    mine = stage(page, "mine")
    expect(mine.locator('[data-panel="Highest eigenvalue"]')).to_be_visible(timeout=90_000)
    mine.locator("input[name=step]").fill("1")
    mine.get_by_role("button", name="3D").click()
    page.get_by_text("Preface").click()
    expect(page.get_by_text("Something above")).to_be_visible()
    expect(mine.locator(".picture[data-view='3d']")).to_have_attribute("data-surface", "fine")
    expect(mine.locator(".counter")).to_have_text("checkpoint 1 / 2")


def test_a_stage_does_not_make_a_busy_server_drop_the_rest_of_the_page(browser, tmp_path):
    (script := tmp_path / "mine.py").write_text(BUSY_SERVER)
    with serve([*PLAIN_STREAMLIT, str(script)]) as address, browser.new_page() as page:
        page.goto(address)
        expect(page.locator("[data-stage]")).to_be_attached(timeout=90_000)
        expect(page.get_by_text("The end")).to_be_visible()


def test_the_course_page_follows_a_drag_when_it_ends(visit):
    with serve([*PLAIN_STREAMLIT, str(ROOT / "examples" / "course_page.py")]) as address:
        visitor = visit(at=address, viewport={"width": 1280, "height": 1200})
        said = visitor.page.get_by_text("the factor is")
        expect(said).to_contain_text("At η = 0.035 the factor is -0.75")
        visitor.hold_slider("runs.0.lr", 0.3)
        visitor.draws_the_engines_race(lambda scene: scene.runs[0].lr < 0.01)
        rate = visitor.drawn.runs[0].lr
        expect(visitor.row("GD")).to_contain_text("Still moving")
        expect(said).to_contain_text("0.035")
        visitor.let_go()
        expect(said).to_contain_text(f"At η = {rate:.3g} the factor is {1 - 50 * rate:.3g}")
