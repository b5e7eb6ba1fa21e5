"""Settings that make a process of tests quicker, and that change no result."""

import ctypes
import gc
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
"""The numbers of two options of glibc's `mallopt`."""


def reuse_freed_memory():
    """By default each picture and large array gets new pages from the system, one fault each."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 32 * 2**20)
        libc.mallopt(M_TRIM_THRESHOLD, 256 * 2**20)


def collect_garbage_less_often():
    """Tracing and drawing make many small objects, and each full collection visits all of them."""
    gc.set_threshold(50_000, 20, 20)
