"""Results kept on disk beside the compiled code, so that each is computed once for each release."""

import contextlib
import hashlib
import os
import uuid
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from landscape.runtime import device, plain_data

T = TypeVar("T")
SWITCH = "LANDSCAPE_KEEP_RESULTS"
PACKAGE = Path(__file__).parents[1]


@cache
def code_version(package: Path) -> str:
    """Changes with any Python file or table of the package, and with the numerical libraries."""
    digest = hashlib.sha256(" ".join(map(version, ("jax", "jaxlib", "numpy", "scipy"))).encode())
    for ending in "py", "toml", "npz", "lark":
        for file in sorted(package.rglob(f"*.{ending}")):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _file(key: str, device_name: str) -> Path:
    name = hashlib.sha256(f"{code_version(PACKAGE)} {device_name} {key}".encode()).hexdigest()
    return Path(device.cache_folder(), f"{name}-result")


def is_on() -> bool:
    return os.environ.get(SWITCH) != "0"


def has(key: str, device_name: str) -> bool:
    """Counts as a use, so that what is asked for is the last to be dropped."""
    with contextlib.suppress(OSError):
        os.utime(_file(key, device_name))
        return is_on()
    return False


def read(key: str, device_name: str) -> Any:
    """Returns None if there is no such entry, or a damaged one."""
    with contextlib.suppress(Exception):
        return (
            plain_data.loads(_file(key, device_name).read_bytes())
            if has(key, device_name)
            else None
        )
    return None


def write(key: str, value: object) -> None:
    """Does nothing where the disk is full or read-only."""
    if not is_on():
        return
    file = _file(key, device.describe_device())
    # Renaming is atomic, so another process never reads half a file.
    draft = file.with_name(f"{uuid.uuid4().hex}-result")
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(plain_data.dumps(value))
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def kept(key: str | None, compute: Callable[[], T]) -> T:
    """Computes a result once. Only the app and the command keep any, and none without a key."""
    if key is None or not device.is_prepared():
        return compute()
    if (found := read(key, device.describe_device())) is None:
        write(key, found := compute())
    return found
