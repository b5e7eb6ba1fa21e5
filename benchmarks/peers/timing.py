"""Times one piece of work in this process, and leaves its result and its figures in a folder."""

import re
import sys
import time
from pathlib import Path

import numpy as np

SECONDS = 3


def megabytes():
    """The most that this process has held. getrusage would count its parent's peak too."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def timed(work):
    times = []
    while len(times) < 4 or sum(times[1:]) < SECONDS:
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return {"result": result, "cold": times[0], "warm": np.median(times[1:])}


def serve(works):
    """`works[name](given)` prepares the work, which is then timed from its first call on."""
    name, folder = sys.argv[1], Path(sys.argv[2])
    figures = timed(works[name](dict(np.load(folder / "given.npz"))))
    np.savez(folder / "found.npz", **figures, megabytes=megabytes())
