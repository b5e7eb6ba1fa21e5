import os
import subprocess
import sys

import jax
import pytest

from landscape.cli import doctor
from tests.support.harness import LANDSCAPE, ROOT


def command(*arguments, **env):
    return subprocess.run(
        [LANDSCAPE[0], *arguments], env=os.environ | env, capture_output=True, text=True
    )


def test_the_doctor_reports_and_leaves_compiled_code_for_the_next_start(tmp_path):
    found = command("--device", "cpu", "doctor", JAX_COMPILATION_CACHE_DIR=str(tmp_path))
    assert (found.returncode, found.stderr) == (0, "")
    assert f"jax {jax.__version__}" in found.stdout
    assert "training run on the CPU" in found.stdout
    assert found.stdout.count("\nok ") == len(doctor.CHECKS)
    assert list(tmp_path.glob("landscape/*-cache"))


def test_the_cache_stays_within_its_bound_and_leaves_other_programs_code_alone(tmp_path):
    (theirs := tmp_path / "jit_train-1-cache").write_bytes(bytes(50_000))
    script = """if True:
        import jax
        from landscape.runtime import device
        device.CACHE_BYTES = 20_000
        device.prepare()
        for n in range(1, 25):
            jax.jit(lambda x: jax.numpy.sin(x) * n)(1.0)
        device.trim_cache()
    """
    env = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", script], env=env, check=True)
    assert (
        10_000 < sum(file.stat().st_size for file in tmp_path.glob("landscape/*-cache")) <= 20_000
    )
    assert theirs.stat().st_size == 50_000


def test_the_doctor_fails_on_a_wrong_answer(monkeypatch, capsys):
    monkeypatch.setattr(doctor, "CHECKS", {"Sums": lambda: float("nan")})
    assert not doctor.examine()
    assert "WRONG Sums" in capsys.readouterr().out


@pytest.mark.skipif(jax.default_backend() == "gpu", reason="there is a GPU")
def test_asking_for_an_absent_gpu_is_refused_before_anything_is_served():
    found = command("--device", "gpu", "--no-browser")
    assert (found.returncode, found.stdout) == (2, "")
    assert found.stderr.startswith("landscape: JAX finds no GPU here.")


def test_asking_for_a_gpu_starts_no_backend_in_the_servers_process():
    script = """if True:
        import contextlib, sys, jax._src.xla_bridge
        from landscape.cli import commands
        with contextlib.suppress(commands.InputError):
            commands.device.select("gpu")
        import app
        sys.exit(jax._src.xla_bridge.backends_are_initialized())
    """
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
