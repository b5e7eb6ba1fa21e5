"""The stage beside a plain Streamlit page, in one run: `python -m benchmarks.stage`.

Both race the opening scene's five optimizers for 500 steps. Times are taken inside the browser.
"""

import os
from statistics import median, quantiles

from tests.support.harness import LANDSCAPE, PROJECTOR, ROOT, STREAMLIT, chromium, serve

# From an input event to the end of the frame callback that draws its result. The waits between
# moves are uneven so that the moves fall at every phase of the display's cycle.
STAGE_MOVES = """async ([name, values]) => {
    const stage = document.querySelector("[data-stage]");
    const slider = stage.querySelector(`input[name="${name}"]`);
    const [times, before] = [[], window.sent];
    for (const [i, value] of values.entries()) {
        await new Promise((resolve) => setTimeout(resolve, 40 + (i * 7) % 17));
        const drawn = new Promise((resolve) =>
            new MutationObserver((_, observer) => resolve(observer.disconnect()))
                .observe(stage, { attributeFilter: ["data-revision"] }));
        const began = performance.now();
        slider.value = value;
        slider.dispatchEvent(new Event("input"));
        await drawn;
        times.push(performance.now() - began);
    }
    const sent = window.sent - before;
    slider.dispatchEvent(new Event("change"));
    return [times, sent];
}"""
COUNT_MESSAGES = """
    const send = WebSocket.prototype.send;
    window.sent = 0;
    WebSocket.prototype.send = function (message) { window.sent++; send.call(this, message); };
"""

# At twice the normal speed, every frame of a 60 Hz display shows a new step.
STAGE_FRAMES = """async () => {
    const stage = document.querySelector("[data-stage]");
    let frames = 0;
    new MutationObserver(() => frames++).observe(stage, { attributeFilter: ["data-step"] });
    const began = performance.now();
    await new Promise((resolve) => setTimeout(resolve, 5000));
    return frames / (performance.now() - began) * 1000;
}"""

# From letting go, since the plain slider does nothing before that, to the new figure's title.
PLAIN_MOVE = """() => {
    const title = () => document.querySelector(".gtitle")?.textContent;
    const before = title();
    window.timing = new Promise((resolve) => addEventListener("pointerup", () => {
        const began = performance.now();
        const look = () => title() && title() !== before
            ? resolve(performance.now() - began) : requestAnimationFrame(look);
        look();
    }, { once: true, capture: true }));
}"""

PLAIN_FRAMES = """() => {
    const plot = document.querySelector(".js-plotly-plot");
    const times = [];
    plot.on("plotly_animatingframe", () => times.push(performance.now()));
    window.timing = new Promise((resolve) => setTimeout(
        () => resolve((times.length - 1) / (times.at(-1) - times[0]) * 1000), 6000));
}"""


def measure_stage(page, address, view):
    """The frame rate; each slider's times, at full speed and slowed; and the messages sent."""
    page.add_init_script(COUNT_MESSAGES)
    page.goto(f"{address}/?steps=500&view={view}")
    page.wait_for_selector(".picture[data-surface=fine]")
    page.get_by_label("Speed").select_option("2")
    page.get_by_role("button", name="To the start").click()
    page.get_by_role("button", name="Play").click()
    fps = page.evaluate(STAGE_FRAMES)
    page.locator("input[name=step]").fill("250")
    sliders = {
        "lr": [i / 100 for i in range(-30, 30)],
        "settings.weight_decay": [i / 100 for i in range(1, 41)],
    }
    tools, times, messages = page.context.new_cdp_session(page), [], 0
    for slowed in (1, 4):
        for moves in sliders.items():
            tools.send("Emulation.setCPUThrottlingRate", {"rate": slowed})
            taken, sent = page.evaluate(STAGE_MOVES, list(moves))
            tools.send("Emulation.setCPUThrottlingRate", {"rate": 1})
            times.append(taken)
            messages += sent
            page.wait_for_selector("[data-stage]:not([data-pending]) [data-surface=fine]")
            page.wait_for_timeout(2000)
    return fps, times, messages


def measure_plain(page, address, view):
    page.goto(f"{address}/?view={view}")
    page.wait_for_selector(".gtitle", timeout=90_000)
    moves = []
    for _ in range(7):
        page.wait_for_timeout(1000)
        thumb = page.get_by_test_id("stSliderThumbValue").bounding_box()
        x, y = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] + 6
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 20, y, steps=3)
        page.evaluate(PLAIN_MOVE)
        page.mouse.up()
        moves.append(page.evaluate("timing"))
    page.wait_for_timeout(1000)
    page.evaluate(PLAIN_FRAMES)
    page.locator(".updatemenu-button").click()
    return moves, page.evaluate("timing")


def main():
    plain_page = [
        *STREAMLIT,
        str(ROOT / "benchmarks" / "plain_page.py"),
        "--server.address=127.0.0.1",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
        "--runner.postScriptGC=false",
    ]
    with serve(LANDSCAPE) as ours, serve(plain_page) as plain, chromium() as browser:
        print(f"{os.cpu_count()} cores, Chromium {browser.version}\n")
        print("| View | Rates, median (95%) | Surface slider | Rates, slowed |", end="")
        print(" Surface, slowed | Messages | Playback | Plain page | Ratio | Plain playback |")
        print("|---" * 10 + "|")
        for view in ("2d", "3d"):
            with browser.new_page(viewport=PROJECTOR) as page:
                fps, times, messages = measure_stage(page, ours, view)
            with browser.new_page(viewport=PROJECTOR) as page:
                plain_moves, plain_fps = measure_plain(page, plain, view)
            row = [
                view.upper(),
                *(f"{median(one):.0f} ms ({quantiles(one, n=20)[-1]:.0f})" for one in times),
                f"{messages} | {fps:.0f} fps | {median(plain_moves):.0f} ms",
                f"{median(plain_moves) / median(times[0]):.0f}x | {plain_fps:.0f} fps",
            ]
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
