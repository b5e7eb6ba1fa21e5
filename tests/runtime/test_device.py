"""Compiling, on whichever JAX is installed."""

import os
import signal
import subprocess
import sys

import pytest

from landscape.runtime import device
from tests.support.harness import LANDSCAPE

COMPILE = """
import jax
from landscape.runtime import device
device.prepare()
print(jax.jit(lambda x: 2 * x)(21.0))
"""


def test_an_option_that_xla_does_not_know_is_dropped_alone():
    options = device._known(xla_no_such_option=True, xla_backend_optimization_level=1)
    assert options == {"xla_backend_optimization_level": 1}


def test_a_damaged_file_in_the_compile_cache_is_replaced_in_silence(tmp_path):
    def run():
        env = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(tmp_path)}
        done = subprocess.run([sys.executable, "-c", COMPILE], env=env, capture_output=True)
        assert (done.stdout.strip(), b"compilation cache" in done.stderr) == (b"42.0", False)

    run()
    [file] = tmp_path.glob("landscape/*lambda*-cache")
    file.write_bytes(b"damaged")
    run()
    assert file.stat().st_size > 100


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
