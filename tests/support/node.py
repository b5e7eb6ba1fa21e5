"""Runs the player's modules in Node.js, on messages in the wire format."""

import json
import subprocess

from landscape.views.wire import pack
from tests.support.harness import ROOT
from tests.support.programs import program


def in_node(function, **message):
    """What a function of tests/js/calls.js makes of the message."""
    command = [program("node"), ROOT / "tests" / "js" / "calls.js", function]
    done = subprocess.run(command, input=pack(message), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout, parse_int=float)
