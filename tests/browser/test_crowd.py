"""What one visitor sees while others drag too."""

import re

import pytest
from playwright.sync_api import expect

from landscape.server.previews import CROWD

OTHER_HANDS = """([count, scene]) => {
    for (let i = 0; i < count; i++) {
        const socket = new WebSocket(`ws://${location.host}/stage/socket`);
        const ask = () => socket.send(JSON.stringify({ scene, moving: true }));
        socket.onopen = socket.onmessage = () => setTimeout(ask, 100);
    }
}"""
RECORD = """(row) => {
    window.seen = [];
    const note = () => seen.push([row.textContent.includes("…"), row.offsetHeight]);
    const changes = { subtree: true, childList: true, characterData: true };
    new MutationObserver(note).observe(row, changes);
}"""


def test_in_a_crowd_the_verdict_comes_when_the_hand_pauses(visit):
    visitor = visit("surface=himmelblau")
    page, row = visitor.page, visitor.row("Adam")
    first, last = visitor.pixel((1, 1)), visitor.pixel((-3, -3))
    visitor.hold(visitor.centre(".handle"), first)
    expect(row).to_contain_text("(3, 2)")
    height = row.evaluate("(row) => row.offsetHeight")

    row.evaluate(RECORD)
    page.evaluate(OTHER_HANDS, [CROWD + 2, visitor.scene.model_dump(mode="json")])

    def hurried():
        page.mouse.move(*first)
        page.mouse.move(*last, steps=5)
        return page.evaluate("seen.filter(([hurried]) => hurried).map(([, height]) => height)")

    visitor.until(hurried)
    assert set(hurried()) == {height}
    expect(row).to_contain_text("(−3.78, −3.28)")
    visitor.let_go()


def test_a_stages_own_edits_need_no_rerun_and_reach_the_next_one(visit):
    sent = []

    def listen(socket):
        if "_stcore" in socket.url:
            socket.on("framesent", lambda frame: sent.append(frame))

    visitor = visit("surface=bowl&steps=77", prepare=lambda page: page.on("websocket", listen))
    page, rate = visitor.page, visitor.page.locator("input[name=lr]")
    # On a slow machine the stage may tire of waiting for the socket, so it gets several tries.
    for tenths in range(-9, 0):
        sent.clear()
        rate.fill(str(tenths / 10))
        page.wait_for_timeout(1000)
        if not sent:
            break
    assert not sent
    visitor.until(lambda: visitor.scene.rate_scale == pytest.approx(10 ** (tenths / 10), rel=0.01))
    scene = visitor.scene
    page.get_by_role("link", name="Update").click()
    expect(page).to_have_url(re.compile(r"/update\?version"))
    assert visitor.scene == scene
