"""How long a change of page takes on an idle server: `python -m benchmarks.pages`."""

from statistics import median

from tests.support.harness import LANDSCAPE, PROJECTOR, chromium, serve
from tests.support.visitor import Visitor

PAGES = "update", "saddles", "race", "lessons", "gallery", "train"
ROUNDS = 7

# From the click until the new scene is drawn with its whole result, and until the script has run.
CHANGE = """async (name) => {
    const stage = document.querySelector("[data-stage]");
    const [began, times] = [performance.now(), []];
    document.querySelector(`nav.pages a[name=${name}]`).click();
    let { revision } = stage.dataset;
    do {
        await new Promise(requestAnimationFrame);
        const { pending, revision: now } = stage.dataset;
        if (!location.search) revision = now;
        const drawn = name === "gallery" ? document.querySelector(".gallery:not([hidden])")
            : pending === undefined && location.search && now !== revision;
        if (drawn) times[0] ??= performance.now() - began;
        if (document.querySelector(`.st-key-landscape-${name} .player`))
            times[1] ??= performance.now() - began;
    } while (!(times[0] && times[1]));
    return times;
}"""

if __name__ == "__main__":
    with serve(LANDSCAPE) as address, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR, reduced_motion="reduce")
        visitor, times = Visitor(page, address).open(""), {name: [] for name in PAGES}
        for name in PAGES * (ROUNDS + 1):
            times[name].append(page.evaluate(CHANGE, name))
            visitor.settle()
            page.wait_for_timeout(500)
        print("| To | Drawn, ms: median (worst) | Its script has run |\n|---|---|---|")
        # The first round computes each page's scene.
        for name, (_, *taken) in times.items():
            cells = (f"{median(one):.0f} ({max(one):.0f})" for one in zip(*taken, strict=True))
            print(f"| {name} | {' | '.join(cells)} |")
