"""Where the mathematics runs, and how it is compiled."""

import contextlib
import os
import re
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.xla_metadata import set_xla_metadata
from platformdirs import user_cache_dir

from landscape.text.errors import InputError

Kernel = TypeVar("Kernel", bound=Callable[..., Any])
_long_kernels: set[Callable[..., Any]] = set()

DEVICES = ("auto", "cpu", "gpu")
CACHE_BYTES = 300_000_000
"""For compiled code and results together."""
_UNREADABLE = re.compile(r"Error reading persistent compilation cache entry for '(\w+)'")


def select(name: str) -> None:
    """Chooses the device for the whole process. It must be called before JAX's first use."""
    if name == "cpu":
        # Worker processes read the variable.
        os.environ["JAX_PLATFORMS"] = "cpu"
        jax.config.update("jax_platforms", "cpu")
    elif name == "gpu" and not _has_gpu():
        raise InputError(
            "JAX finds no GPU here. For an NVIDIA card on Linux, run "
            'pip install -e ".[cuda]" in the clone; or leave --device out to use the CPU'
        )


def _has_gpu() -> bool:
    """Asks a process of its own, since starting CUDA in the server's would hold GPU memory."""
    program = "import sys, jax; sys.exit(jax.default_backend() != 'gpu')"
    return not subprocess.run([sys.executable, "-c", program], capture_output=True).returncode


def prepare() -> None:
    """Sets JAX up for the app. The library leaves a program's own settings alone."""
    # Left alone, JAX takes three quarters of a GPU's memory at its first use.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    # Handing a tiny kernel to another thread takes longer than running it.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    jax.config.update("jax_compilation_cache_dir", cache_folder())
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    trim_cache()
    warnings.filterwarnings("always", _UNREADABLE.pattern)
    # A full disk only costs time.
    warnings.filterwarnings("ignore", "Error writing persistent compilation cache entry")
    if not isinstance(warnings.showwarning, partial):
        warnings.showwarning = partial(_replace_if_damaged, warnings.showwarning)


def is_prepared() -> bool:
    return jax.config.values["jax_compilation_cache_dir"] == cache_folder()


def _replace_if_damaged(show: Callable[..., None], warning: Any, *where: Any) -> None:
    """Deletes a cache file that JAX warns it cannot read, since JAX would never overwrite it.

    It names only the function, so all of that name go.
    """
    if not (found := _UNREADABLE.match(str(warning))):
        return show(warning, *where)
    for path in Path(cache_folder()).glob(f"{found[1]}-*-cache"):
        with contextlib.suppress(OSError):
            path.unlink()
    return None


def cache_folder() -> str:
    """Returns a folder that holds our code alone, since we delete from it."""
    if shared := os.environ.get("JAX_COMPILATION_CACHE_DIR"):
        return f"{shared.rstrip('/')}/landscape"
    return user_cache_dir("landscape", False)


def trim_cache() -> None:
    """Drops the code and the results that were used longest ago.

    JAX's own bound reads the whole folder at each compilation, and so slows down as it fills.
    """
    # Another replica may be trimming too.
    with contextlib.suppress(OSError):
        files = {
            path: path.stat()
            for pattern in ("*-cache", "*-result")
            for path in Path(cache_folder()).glob(pattern)
        }
        room = CACHE_BYTES
        for path in sorted(files, key=lambda path: -files[path].st_atime):
            if (room := room - files[path].st_size) < 0:
                path.unlink()


def describe_device() -> str:
    """Names JAX's default device, which is the GPU when there is one."""
    device = jax.devices()[0]
    if device.platform == "cpu":
        return "CPU"
    return f"{device.platform.upper()} ({device.device_kind})"


def placed(small: bool) -> contextlib.AbstractContextManager[Any]:
    """Puts small, sequential work on whichever device has measured quicker at it."""
    if small and jax.default_backend() != "cpu":
        return jax.default_device(device_for_small_work())
    return contextlib.nullcontext()


@cache
def device_for_small_work() -> Any:
    devices = jax.devices()[:1]
    # A program may have told JAX to start no backend but the GPU's.
    with contextlib.suppress(RuntimeError):
        devices += jax.devices("cpu")[:1]
    return min(devices, key=_seconds_for_a_race)


def _seconds_for_a_race(device: Any) -> float:
    race = jax.jit(lambda w: jax.lax.scan(lambda w, _: (w - 0.1 * jnp.sin(w), w), w, length=500))
    times = []
    with jax.default_device(device):
        for _ in range(4):
            began = time.perf_counter()
            np.asarray(race(np.ones(2, np.float32))[1])
            times.append(time.perf_counter() - began)
    return min(times)


def as_one_kernel(loop: Callable[..., Any]) -> Callable[..., Any]:
    """Has XLA compile a loop whole for the CPU, where it would launch each operation by itself.

    XLA does so unasked only for the smallest bodies. The loop must call no library, and must use
    every array that it is given or closes over: jaxlib 0.10 aborts otherwise.
    """

    def run(*args: Any) -> Any:
        whole = _marked(loop) if _takes_whole_loops() else loop
        return jax.lax.platform_dependent(*args, cpu=whole, default=loop)

    return run


def _marked(loop: Callable[..., Any]) -> Callable[..., Any]:
    marks = {"xla_cpu_small_call": "true", "inlineable": "false"}
    return lambda *args: set_xla_metadata(jax.jit(loop)(*args), **marks)


def runs_long(kernel: Kernel) -> Kernel:
    """Marks a kernel that works through large arrays, and so repays a slower compilation."""
    _long_kernels.add(kernel)
    return kernel


def options_for(kernel: Callable[..., Any]) -> dict[str, Any]:
    """Returns the compiler options for a kernel.

    With them small kernels compile in nearly half the time, and long ones take the widest vectors.
    """
    if kernel in _long_kernels:
        return _known(xla_cpu_prefer_vector_width=512)
    return _known(xla_backend_optimization_level=1, xla_cpu_use_fusion_emitters=False)


@cache
def _known(**options: Any) -> dict[str, Any]:
    """Keeps the options that this jaxlib accepts. They are debug options, which it may drop."""
    return {name: value for name, value in options.items() if _compiles(_counted, {name: value})}


@cache
def _takes_whole_loops() -> bool:
    return _compiles(_marked(_counted), {})


def _counted(x: Any) -> Any:
    return jax.lax.fori_loop(0, 3, lambda _, x: x * x, x)


def _compiles(fn: Callable[..., Any], options: dict[str, Any]) -> bool:
    try:
        jax.jit(fn, compiler_options=options).trace(np.float32(1)).lower().compile()
    except jax.errors.JaxRuntimeError:
        return False
    return True
