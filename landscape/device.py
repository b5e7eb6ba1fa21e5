"""Where the mathematics runs."""

import jax


def describe_device() -> str:
    """JAX's default device, which is the GPU when there is one."""
    device = jax.devices()[0]
    if device.platform == "cpu":
        return "CPU"
    return f"{device.platform.upper()} ({device.device_kind})"
