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
    began = time.perf_counter()
    PAGES[page].whole(scene)
    return time.perf_counter() - began


def measure(name):
    """Cold, and then from other seeds, so that the code is compiled but no result is known."""
    page, scene = EXAMPLES[name].page, EXAMPLES[name].scene
    cold, *warm = (seconds(page, scene.edited("seed", 100 * i)) for i in range(4))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    warm = sorted(warm)[1]
    print(f"| {page} | {name} | {cold:.1f} s | {warm:.2f} s | {cold / warm:.0f}x | {megabytes} |")


if __name__ == "__main__":
    if len(names := sys.argv[1:] or list(EXAMPLES)) == 1:
        measure(*names)
    else:
        print("| Page | Example | Cold | Compiled | Ratio | Peak MB |", flush=True)
        for name in names:
            subprocess.run([sys.executable, "-m", "benchmarks.boards", name], check=True)
