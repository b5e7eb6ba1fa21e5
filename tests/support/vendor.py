"""Copies the player's libraries from node_modules: `python -m tests.support.vendor`."""

import shutil

from landscape.player import assets
from tests.support.harness import ROOT

VENDOR = assets.FOLDER / "vendor"
FONTS = "AMS-Regular Caligraphic-Regular Main-Regular Main-Bold Main-Italic Math-Italic"
FONTS += " Math-BoldItalic Size1-Regular Size2-Regular Size3-Regular Size4-Regular"
COPIES = {
    "lean-qr.js": "lean-qr/index.mjs",
    "markdown-it.min.js": "markdown-it/dist/browser/markdown-it.umd.min.js",
    **{f"katex.min.{ending}": f"katex/dist/katex.min.{ending}" for ending in ("js", "css")},
    **{f"KaTeX_{font}.woff2": f"katex/dist/fonts/KaTeX_{font}.woff2" for font in FONTS.split()},
    **{f"{name}.LICENSE": f"{name}/LICENSE" for name in ("lean-qr", "markdown-it", "katex")},
}

if __name__ == "__main__":
    for name, source in COPIES.items():
        shutil.copyfile(ROOT / "node_modules" / source, VENDOR / name)
