"""Typed formulas and maps: `python -m benchmarks.laboratory`. Memory is read from Linux's /proc."""

import time
from functools import partial
from pathlib import Path
from statistics import median

import landscape as ls
from landscape.expressions.parse import parse
from landscape.expressions.tree import Node, walk
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.views.registry import PAGES
from tests.support.harness import LANDSCAPE, PROJECTOR, chromium, serve

EXISTS = "(selector) => Boolean(document.querySelector(selector))"
LARGE = (
    "sin({}x)cos(2y) + 0.1(x^2+y^2) + exp(-(x-1)^2-(y+1)^2) + tanh(x y)/(1+x^2)"
    " + ln(1+x^4+y^2) - sqrt(2+cos(x-y)) + 0.1x y^2 - y"
)


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def formula_to_screen(playing):
    """From Enter to the new surface and race, and then to its verdicts and critical points."""
    operations = sum(isinstance(part, Node) for part in walk(parse(LARGE.format(3)).tree))
    drawn, finished = [], []
    with serve(LANDSCAPE) as address, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR)
        page.goto(f"{address}/?surface=formula")
        page.wait_for_selector(".picture[data-surface=fine]")
        box, stage = page.get_by_role("textbox", name="Formula"), page.locator("[data-stage]")
        for i in range(5):
            if not playing:
                page.get_by_role("button", name="To the start").click()
            box.fill(LARGE.format(3 + i / 10))
            revision, began = int(stage.get_attribute("data-revision")), time.perf_counter()
            box.press("Enter")
            page.wait_for_function(EXISTS, arg=f'[data-revision="{revision + 1}"]')
            drawn.append(time.perf_counter() - began)
            page.wait_for_function(EXISTS, arg="[data-stage]:not([data-pending]) .marks .label")
            finished.append(time.perf_counter() - began)
            page.wait_for_function(EXISTS, arg=".picture[data-surface=fine]")
            page.wait_for_timeout(1000)
    print(
        f"Formula of {operations} operations, {'playing' if playing else 'paused'}: "
        f"surface and race after {median(drawn):.2f} s "
        f"(slowest {max(drawn):.2f}), verdicts and critical points after {median(finished):.1f} s"
    )


def memory_over_formulas():
    """All that the race page computes, for 200 different formulas."""
    readings = {}
    for i in range(1, 201):
        scene = SURFACE_PRESETS["your-formula"].scene.edited(
            "formula", f"(x^2-1)^2 + y^2 + {i / 100}x y"
        )
        PAGES["race"].final_payload(scene)
        if i % 50 == 0:
            readings[i] = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 // 10**6
    print("Resident MB after n formulas:", readings)


def maps():
    surface = ls.surface("himmelblau")
    for rule in (
        ls.GD(0.005),
        ls.Momentum(0.002),
        ls.AdaGrad(0.3),
        ls.RMSProp(0.02),
        ls.Adam(0.1),
        ls.Newton(),
    ):
        cold, warm = (timed(partial(ls.start_map, surface, rule)) for _ in range(2))
        races = [timed(partial(ls.race, surface, (0, 0), 500, [rule])) for _ in range(100)]
        print(
            f"256x256 starts, 500 steps, {rule.label}: {warm:.2f} s ({cold:.2f} s at first), "
            f"{median(races) * 256**2 / warm:.0f}x faster than a race for each"
        )


if __name__ == "__main__":
    maps()
    formula_to_screen(playing=False)
    formula_to_screen(playing=True)
    memory_over_formulas()
