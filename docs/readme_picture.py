"""`python -m docs.readme_picture` records the opening page as docs/race.gif."""

import io
from pathlib import Path

from PIL import Image

from tests.browser.visitor import Visitor
from tests.harness import LANDSCAPE, PROJECTOR, chromium, launch

STEPS = [*range(0, 130, 3), *range(130, 451, 8)]

if __name__ == "__main__":
    with launch(LANDSCAPE) as server, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR, reduced_motion="reduce")
        visitor, frames = Visitor(page, server.address).open(""), []
        for step in STEPS:
            visitor.seek(step)
            page.evaluate("document.activeElement.blur()")
            frames.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
    palette = frames[-1].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    times = [90] * len(rest) + [2500]
    first.save(
        Path(__file__).with_name("race.gif"),
        save_all=True,
        append_images=rest,
        duration=times,
        loop=0,
    )
