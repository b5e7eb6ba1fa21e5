"""Writes a file whole or not at all."""

import os
from pathlib import Path


def save(path: Path, data: bytes) -> None:
    """A write that fails, as on a full disk, leaves any file that was there as it was."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        # A device or a pipe must be written to, and not replaced.
        target.write_bytes(data)
        return
    draft = target.with_name(f".landscape-{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
