"""The stage beside a plain Streamlit page, in one run: `python -m benchmarks.stage`.

Both race the opening scene's five optimizers for 500 steps. Times are taken inside the browser.
"""

import os
from statistics import median, quantiles

from tests.harness import LANDSCAPE, PROJECTOR, ROOT, STREAMLIT, chromium, serve

# From an input event to the end of the frame callback that draws its result. The waits between
# moves are uneven so that the moves fall at every phase of the display's cycle.
STAGE_MOVES = """async ([name, values]) => {
    const stage = document.querySelector("[data-stage]");
    const slider = stage.querySelector(`input[name="${name}"]`);
    const times = [];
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
    slider.dispatchEvent(new Event("change"));
    return times;
}"""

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
    page.goto(f"{address}/?steps=500&view={view}")
    page.wait_for_selector(".picture[data-surface=fine]")
    page.get_by_label("Speed").select_option("2")
    page.get_by_role("button", name="To the start").click()
    page.get_by_role("button", name="Play").click()
    fps = page.evaluate(STAGE_FRAMES)
    page.locator("input[name=step]").fill("250")
    moves = page.evaluate(STAGE_MOVES, ["lr", [i / 100 for i in range(-30, 30)]])
    decays = [i / 100 for i in range(1, 21)]
    return moves, fps, page.evaluate(STAGE_MOVES, ["settings.weight_decay", decays])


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
        print("| View | Stage, median (95%) | Plain page | Ratio | Stage playback |", end="")
        print(" Plain playback | Surface slider |\n|---|---|---|---|---|---|---|")
        for view in ("2d", "3d"):
            with browser.new_page(viewport=PROJECTOR) as page:
                moves, fps, reshapes = measure_stage(page, ours, view)
            with browser.new_page(viewport=PROJECTOR) as page:
                plain_moves, plain_fps = measure_plain(page, plain, view)
            print(
                f"| {view.upper()} | {median(moves):.0f} ms ({quantiles(moves, n=20)[-1]:.0f}) "
                f"| {median(plain_moves):.0f} ms | {median(plain_moves) / median(moves):.0f}x "
                f"| {fps:.0f} fps | {plain_fps:.0f} fps | {median(reshapes):.0f} ms |"
            )


if __name__ == "__main__":
    main()
