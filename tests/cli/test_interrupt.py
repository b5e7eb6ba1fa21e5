"""Ctrl+C, at the moments when Python would lose it."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.harness import LANDSCAPE

PROGRAM = """
import contextlib, gc, signal, time
from landscape.cli.interrupt import quiet_ctrl_c

def press(*_):
    signal.raise_signal(signal.SIGINT)

def in_a_collection():
    gc.callbacks.append(press)
    gc.collect()
    gc.callbacks.clear()

def caught():
    with contextlib.suppress(BaseException):
        press()

def turned_into_another_error():
    try:
        press()
    except BaseException as error:
        raise ImportError from error

signal.signal(signal.SIGINT, signal.default_int_handler)
with quiet_ctrl_c():
    try:
        {}()
        time.sleep(60)
        print("went on")
    except KeyboardInterrupt:
        time.sleep(0.5)
        print("tidied")
        raise
"""


@pytest.mark.parametrize(
    ("where", "printed"),
    [
        ("press", "tidied\n"),
        ("in_a_collection", "tidied\n"),
        ("caught", "tidied\n"),
        ("turned_into_another_error", ""),
    ],
)
def test_ctrl_c_is_not_lost_and_lets_the_command_tidy_up(where, printed):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(where)], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (130, printed, "")


@pytest.mark.parametrize("module", ["jax", "matplotlib"])
def test_ctrl_c_prints_no_traceback_however_early_it_comes(module, tmp_path):
    (tmp_path / "scene.json").write_text('{"experiment": "one-batch"}')
    command = [LANDSCAPE[0], "export", "scene.json", "out.mp4"]
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    # A shell starts its background jobs with Ctrl+C ignored, and a child would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True) as run:
        signal.signal(signal.SIGINT, before)
        next(line for line in run.stderr if f" {module}." in line)
        run.send_signal(signal.SIGINT)
        rest = run.stderr.read()
    assert (run.returncode, "Traceback" in rest) == (130, False)
    assert [path.name for path in tmp_path.iterdir()] == ["scene.json"]
