"""Times one piece of work in this process, and leaves its result and its figures in a folder."""

import resource
import sys
import time
from pathlib import Path

import numpy as np

SECONDS = 3


def serve(works):
    """`works[name](given)` prepares the work, which is then timed from its first call on."""
    name, folder = sys.argv[1], Path(sys.argv[2])
    work, times = works[name](dict(np.load(folder / "given.npz"))), []
    while len(times) < 4 or sum(times[1:]) < SECONDS:
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    figures = {"cold": times[0], "warm": np.median(times[1:]), "megabytes": megabytes}
    np.savez(folder / "found.npz", result=result, **figures)
