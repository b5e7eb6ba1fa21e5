"""Programs that some tests need. Only CI fails without one."""

import os
import shutil

import pytest


def program(name):
    """Its path; or the test is skipped."""
    if not shutil.which(name) and not os.environ.get("CI"):
        pytest.skip(f"needs {name} on PATH")
    return shutil.which(name) or name
