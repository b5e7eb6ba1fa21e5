"""How much memory the app may use on this host, and how many workers fit into that."""

import contextlib
import os
from pathlib import Path

import psutil

VARIABLE = "LANDSCAPE_MEMORY_MB"
ENOUGH_BYTES = 3_000_000_000
"""More would not make the app faster."""
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"
_SERVER_AND_QUICK_WORKER, _SHARED_WORKER = 800_000_000, 650_000_000


def allowed_bytes() -> int:
    """Leaves a tenth to spare, since a host ends the whole app once it passes the limit."""
    limits = [psutil.virtual_memory().total]
    for file in _CONTAINER_LIMITS:
        # A container with no limit says "max".
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(file).read_text("ascii")))
    if given := os.environ.get(VARIABLE):
        limits = [int(float(given) * 1e6)]
    return min(ENOUGH_BYTES, int(0.9 * min(limits)))


def shared_workers(allowed: int) -> int:
    """Returns how many workers there is room for, beside the one for quick jobs."""
    return max((allowed - _SERVER_AND_QUICK_WORKER) // _SHARED_WORKER, 0)
