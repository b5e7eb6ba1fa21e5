"""Runs the player's modules in Node.js, on messages in the wire format."""

import json
import os
import shutil
import subprocess

import pytest

from landscape.views.wire import pack
from tests.harness import ROOT


def in_node(function, **message):
    """What a function of tests/js/calls.js makes of the message."""
    if not shutil.which("node") and not os.environ.get("CI"):
        pytest.skip("needs Node.js 20 or newer on PATH")
    command = ["node", ROOT / "tests" / "js" / "calls.js", function]
    done = subprocess.run(command, input=pack(message), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout, parse_int=float)
