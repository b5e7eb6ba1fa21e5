"""Compiling, on whichever JAX is installed."""

import os
import subprocess
import sys

from landscape.runtime import device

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
