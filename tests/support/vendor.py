"""Copies the player's libraries from node_modules: `python -m tests.support.vendor`."""

import shutil

from landscape.player import assets
from tests.support.harness import ROOT

VENDOR = assets.FOLDER / "vendor"
COPIES = {"lean-qr.js": "lean-qr/index.mjs", "lean-qr.LICENSE": "lean-qr/LICENSE"}

if __name__ == "__main__":
    for name, source in COPIES.items():
        shutil.copyfile(ROOT / "node_modules" / source, VENDOR / name)
