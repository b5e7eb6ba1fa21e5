"""`python -m docs.screenshots` makes the README's pictures from the running app."""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from tests.support.harness import LANDSCAPE, PLAIN_STREAMLIT, PROJECTOR, ROOT, chromium, serve
from tests.support.visitor import Visitor

DOCS = Path(__file__).parent
STEPS = [*range(0, 130, 3), *range(130, 451, 8)]
PAGES = {
    "saddle": "saddles?surface=two-weights&probe=0,0&view=3d",
    "network": "train?data=moons",
    "lesson": "lessons?lesson=momentum&step=3",
    "exercise": "exercises?step=6&runs.0.beta=0.5",
}


def screenshot(page, **options):
    page.evaluate("document.activeElement.blur()")
    return Image.open(io.BytesIO(page.screenshot(**options))).convert("RGB")


def save(picture, name):
    picture.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2).save(DOCS / name, optimize=True)


def record_the_race(visitor):
    frames = []
    for step in STEPS:
        visitor.seek(step)
        frames.append(screenshot(visitor.page))
    palette = frames[-1].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    times = [90] * len(rest) + [2500]
    first.save(DOCS / "race.gif", save_all=True, append_images=rest, duration=times, loop=0)


if __name__ == "__main__":
    with chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR, reduced_motion="reduce")
        with serve(LANDSCAPE) as address:
            visitor = Visitor(page, address)
            record_the_race(visitor.open(""))
            for name, link in PAGES.items():
                for language, ending in [("en", "png"), ("zh", "zh.png")][
                    : 1 + (name != "exercise")
                ]:
                    visitor.open(f"{link}&language={language}")
                    save(screenshot(page), f"{name}.{ending}")
        with serve([*PLAIN_STREAMLIT, str(ROOT / "examples" / "course_page.py")]) as address:
            page.set_viewport_size({"width": 1760, "height": 1080})
            Visitor(page, address).open("")
            page.get_by_test_id("stVegaLiteChart").locator("svg, canvas").first.wait_for()
            clip = {"x": 0, "y": 90, "width": 1760, "height": 990}
            save(screenshot(page, clip=clip).resize((1280, 720)), "course-page.png")
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [sys.executable, ROOT / "examples" / "own_model.py"], cwd=folder, check=True
            )
            page.set_viewport_size(PROJECTOR)
            Visitor(page, Path(folder).as_uri()).open("runs.html")
            save(screenshot(page), "own-model.png")
