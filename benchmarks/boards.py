"""Each network example and experiment: `python -m benchmarks.boards [EXAMPLE ...]`.

Every example gets a process of its own, so that nothing is compiled or remembered beforehand.
"""

import resource
import subprocess
import sys
import time

from landscape.scenes.presets import EXPERIMENT_PRESETS, NETWORK_PRESETS
from landscape.views.registry import PAGES

EXAMPLES = {
    name: preset for name, preset in NETWORK_PRESETS.items() if preset.scene.subject != "table"
}
EXAMPLES |= EXPERIMENT_PRESETS


def seconds(page, scene):
    """Until the first picture, which a preview may be, and until the whole result."""
    began, times = time.perf_counter(), []
    for preview in (True, False) if PAGES[page].preview else (False,):
        for payload in PAGES[page].payloads(scene, preview=preview):
            board = payload.board
            times += [time.perf_counter() - began] * bool(payload.grid or board.main or board.side)
    return times[0], times[-1]


def measure(name):
    """Cold, and then from another seed, so that the code is compiled but no result is known."""
    page, scene = EXAMPLES[name].page, EXAMPLES[name].scene
    cold, warm = (seconds(page, scene.edited("seed", 100 * i)) for i in range(2))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    times = " | ".join(f"{first:.2f} ({whole:.2f})" for first, whole in (cold, warm))
    print(f"| {page} | {name} | {times} | {megabytes} |")


if __name__ == "__main__":
    if len(names := sys.argv[1:] or list(EXAMPLES)) == 1:
        measure(*names)
    else:
        print("| Page | Example | Cold: first picture (whole) | Compiled | Peak MB |", flush=True)
        for name in names:
            subprocess.run([sys.executable, "-m", "benchmarks.boards", name], check=True)
