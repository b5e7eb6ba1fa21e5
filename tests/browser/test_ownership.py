"""The address bar holds the scene, and no edit is lost on its way there."""

import re
from itertools import takewhile

import pytest
from playwright.sync_api import expect

from landscape.lessons.library import LESSONS, lesson
from tests.support.harness import LANDSCAPE, free_port, serve
from tests.support.visitor import on_the_server

pytestmark = pytest.mark.slow

# Holds back all that the player sends, and lets a test break its socket or keep it from opening.
POOR_LINK = """
    window.WebSocket = class extends WebSocket {
        constructor(url, ...rest) {
            const own = String(url).endsWith("/stage/socket");
            super(own && window.unreachable ? url.replace("/socket", "/nothing") : url, ...rest);
            if (own) window.socket = this;
        }
        send(message) {
            setTimeout(() => this.readyState === 1 && super.send(message), 250);
        }
    };
"""


def test_the_address_reproduces_the_scene_and_only_a_new_surface_adds_to_the_history(visit):
    visitor = visit()
    history = visitor.page.evaluate("history.length")
    visitor.choose("Surface", "Bowl")
    visitor.page.locator('input[name="settings.rotation"]').fill("30")
    visitor.page.locator('input[name="runs.0.lr"]').fill("-2")
    visitor.type_number("Steps", 77)
    visitor.until(lambda: visitor.scene.steps == 77)
    assert (visitor.scene.settings["rotation"], visitor.scene.runs[0].lr) == (30, 0.01)
    assert visitor.page.evaluate("history.length") == history + 1

    other = visit(visitor.page.url.partition("?")[2])
    assert other.page.url == visitor.page.url
    verdicts = visitor.page.locator(".verdict").all_text_contents()
    expect(other.page.locator(".verdict")).to_have_text(verdicts)


def test_overlapping_edits_from_the_stage_and_the_sidebar_all_arrive(visit):
    visitor = visit(prepare=lambda page: page.add_init_script(POOR_LINK))
    page = visitor.page
    visitor.unfold("More")
    visitor.unfold("More settings")
    for i in range(5):
        page.locator(f'input[name="runs.{i}.lr"]').fill("-2")
        visitor.type_number("Steps", 100 + i)
        page.get_by_text(["PyTorch", "Lecture"][i % 2], exact=True).click()
        page.locator('input[name="settings.sample_y"]').fill(str(2 - i))
    page.locator("input[name=lr]").fill("1")
    visitor.row("GD").get_by_role("checkbox").uncheck()
    page.evaluate("window.socket.close()")
    visitor.type_number("Steps", 123)

    def all_arrived():
        scene = visitor.scene
        rest = scene.steps, scene.convention, scene.rate_scale, scene.runs[0].on
        sliders = [run.lr for run in scene.runs], scene.settings["sample_y"]
        return sliders == ([0.01] * 5, -2) and rest == (123, "pytorch", 10, False)

    visitor.until(all_arrived)
    # Nothing that was still on its way may undo them.
    on_the_server(visitor)
    assert all_arrived()
    expect(page.get_by_role("spinbutton", name="Steps")).to_have_value("123")


def test_a_sidebar_edit_that_lands_mid_drag_does_not_end_the_drag(visit):
    visitor = visit(prepare=lambda page: page.add_init_script(POOR_LINK))
    handle, target = visitor.centre(".handle"), visitor.pixel((-1, 0.5))
    visitor.type_number("Steps", 200)
    visitor.hold(handle, target)
    expect(visitor.page.locator(".counter")).to_contain_text("/ 200")
    visitor.let_go()
    visitor.until(lambda: visitor.scene.steps == 200 and abs(visitor.scene.start[0] + 1) < 0.02)


def test_a_damaged_link_names_its_field_in_plain_text_and_the_page_works(visit):
    visitor = visit("surface=himmelblau&steps=lots&convention=pytorch&<b>*x*</b>=1")
    notice = visitor.stage.get_by_role("alert")
    expect(notice).to_contain_text("steps: should be a whole number")
    expect(notice).to_contain_text("<b>*x*</b>: there is no such field")
    assert (visitor.scene.surface, visitor.scene.convention) == ("himmelblau", "pytorch")
    visitor.page.locator("input[name=lr]").fill("-1")
    visitor.until(lambda: visitor.scene.rate_scale == 0.1)
    expect(notice).to_be_hidden()


def test_without_the_socket_an_edit_is_drawn_and_kept_and_later_judged(visit):
    visitor = visit(prepare=lambda page: page.add_init_script(POOR_LINK))
    visitor.page.evaluate("window.unreachable = true; window.socket.close()")
    visitor.page.locator("input[name=lr]").fill("-2")
    expect(visitor.page.get_by_text("No answer from the server")).to_be_visible()
    visitor.draws_the_engines_race(lambda scene: scene.rate_scale == 0.01)
    assert visitor.scene.rate_scale == 0.01
    visitor.page.evaluate("window.unreachable = false")
    expect(visitor.row("GD")).to_contain_text("Still moving")
    expect(visitor.page.get_by_text("No answer from the server")).to_be_hidden()


def test_a_turn_that_is_sent_again_is_made_once(visit):
    visitor = visit(
        "lesson=schedules", path="lessons", prepare=lambda page: page.add_init_script(POOR_LINK)
    )
    # The server gets the patch, and the player never hears so.
    visitor.page.evaluate("window.socket.onmessage = () => window.socket.close()")
    visitor.page.keyboard.press("PageDown")
    expect(visitor.page).to_have_url(re.compile("step=2"))
    visitor.settle()
    expect(visitor.page.locator(".slide nav")).to_contain_text("2 /")


def test_a_page_under_a_base_path_outlives_a_restart_of_the_server(visit):
    command, port = [*LANDSCAPE, "--base-path", "course"], free_port()
    with serve(command, port) as address:
        visitor = visit("surface=bowl", at=f"{address}/course")
        visitor.page.locator("input[name=lr]").fill("-1")
        visitor.until(lambda: visitor.scene.rate_scale == 0.1)
    visitor.page.locator('input[name="settings.rotation"]').fill("30")
    with serve(command, port):
        visitor.type_number("Steps", 55)
        on_the_server(visitor)
    assert visitor.scene.steps == 55
    assert (visitor.scene.rate_scale, visitor.scene.settings["rotation"]) == (0.1, 30)


def test_edits_results_and_turns_need_no_rerun_no_new_socket_and_no_new_stage(visit):
    sockets, reruns = [], []

    def listen(socket):
        sockets.append(socket.url)
        if "_stcore" in socket.url:
            socket.on("framesent", lambda frame: reruns.append(frame))

    visitor = visit("surface=bowl&steps=77", prepare=lambda page: page.on("websocket", listen))
    page, stage = visitor.page, visitor.stage.element_handle()
    reruns.clear()
    page.locator("input[name=lr]").fill("-1")
    visitor.settle()
    assert not reruns
    on_the_server(visitor)
    assert (visitor.scene.rate_scale, visitor.scene.steps) == (0.1, 77)

    visitor.go("lessons")
    expect(page).to_have_url(re.compile("step=1"))
    reruns.clear()
    # Through the lessons before the one that trains a network, and into it.
    for name in takewhile(lambda name: name != "real-saddles", LESSONS):
        for slide in lesson(name, "en").slides:
            expect(page.locator(".slide h2")).to_have_text(slide.title)
            for _ in range(2 if slide.question else 1):
                visitor.settle()
                page.keyboard.press("PageDown")
    expect(page).to_have_url(re.compile("real-saddles&step=1"))
    visitor.settle()
    expect(page.get_by_role("radio", name="Saddles in real networks")).to_be_checked()
    assert (reruns, len(sockets)) == ([], 2)
    assert stage.evaluate("(stage) => stage.isConnected")
