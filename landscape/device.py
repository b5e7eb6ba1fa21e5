"""Where the mathematics runs."""

from functools import cache
from typing import Any

import jax


def describe_device() -> str:
    """JAX's default device, which is the GPU when there is one."""
    device = jax.devices()[0]
    if device.platform == "cpu":
        return "CPU"
    return f"{device.platform.upper()} ({device.device_kind})"


@cache
def compiler_options() -> dict[str, Any]:
    """Options that nearly halve the time to compile our small kernels, which run no slower."""
    options = {"xla_backend_optimization_level": 1, "xla_cpu_use_fusion_emitters": False}
    try:
        jax.jit(lambda: 0, compiler_options=options).lower().compile()
    except jax.errors.JaxRuntimeError:
        # They are XLA's debug options, which a later jaxlib may drop.
        return {}
    return options
