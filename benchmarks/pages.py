"""How long a change of page takes on an idle server: `python -m benchmarks.pages`."""

from statistics import median

from tests.support.harness import LANDSCAPE, PROJECTOR, chromium, serve
from tests.support.visitor import Visitor

PAGES = "update", "saddles", "race", "lessons", "gallery", "train"
ROUNDS = 7

# From the click to the frame in which the page's own script holds the stage, with its new scene.
CHANGE = """async (name) => {
    const began = performance.now();
    document.querySelector(`nav.pages a[name=${name}]`).click();
    const arrived = () => document.querySelector(`.st-key-landscape-${name} .player`)
        && (name === "gallery" ? document.querySelector(".gallery:not([hidden])")
            : document.querySelector("[data-stage]:not([data-pending])"));
    do await new Promise(requestAnimationFrame); while (!arrived());
    return performance.now() - began;
}"""

if __name__ == "__main__":
    with serve(LANDSCAPE) as address, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR, reduced_motion="reduce")
        visitor, times = Visitor(page, address).open(""), {name: [] for name in PAGES}
        for name in PAGES * (ROUNDS + 1):
            times[name].append(page.evaluate(CHANGE, name))
            visitor.settle()
            page.wait_for_timeout(500)
        print("| To | Median, ms | Worst |\n|---|---|---|")
        # The first round computes each page's scene.
        for name, (_, *taken) in times.items():
            print(f"| {name} | {median(taken):.0f} | {max(taken):.0f} |")
