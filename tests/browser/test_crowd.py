"""What one visitor sees while others drag too."""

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
