"""Us against the peers, on the same work and one core: `python -m benchmarks.peers [ENVIRONMENT]`.

The peers are installed in an environment of their own, by default build/peers. Linux only.
"""

import os
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE))

# Ours, theirs, and how far the results may differ, as a share of the largest.
CONTESTS = [
    ("Race: 5 optimizers, 500 steps", "race", "torch.optim", "race", 1e-9),
    ("The same, with our verdicts", "judged", "torch.optim", "race", 1e-9),
    ("51×51 slice, float32", "plane", "loss-landscapes", "plane", 1e-3),
    ("51×51 slice, ours in float64", "plane64", "loss-landscapes", "plane", 1e-3),
    ("Exact Hessian", "hessian", "torch.func.hessian", "hessian", 1e-12),
    ("Exact Hessian", "hessian", "torch.func, in chunks", "chunked", 1e-12),
    # PyHessian adds 10⁻⁶ to every norm, which makes its eigenvalue 2·10⁻⁶ too small.
    ("Top eigenvalue to 10⁻⁶", "top", "PyHessian", "pyhessian", 3e-6),
    ("Top eigenvalue to 10⁻⁶", "top", "curvlinops", "curvlinops", 1e-6),
    ("1,024 Adam updates, batch 32", "adam", "torch.optim", "adam", 1e-7),
]


def environment(folder):
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [python, "-m", "pip", "install", "-q"]
        subprocess.run([*pip, "torch==2.13.0", "numpy", "scipy", "opt-einsum", "tqdm"], check=True)
        # Without their own lists, which would bring torchvision and another torch.
        subprocess.run([*pip, "--no-deps", "-r", HERE / "requirements.txt"], check=True)
    return python


def prepare(folder):
    from ours import DIGITS, trained

    from landscape.networks.loop import Batches

    run, places = trained(), np.arange(1210)
    w1, b1, w2, b2 = np.split(places, [1024, 1040, 1200])
    np.savez(
        folder / "given.npz",
        **DIGITS.train._asdict(),
        initial=run.checkpoints[0],
        trained=run.checkpoints[-1],
        directions=run.slice(3).directions,
        batches=list(islice(Batches(1000, 32), run.updates[-1])),
        order=np.concatenate([w1.reshape(64, 16).T.ravel(), b1, w2.reshape(16, 10).T.ravel(), b2]),
    )


def measure(python, script, work, folder):
    core = str(max(os.sched_getaffinity(0)))
    command = ["taskset", "-c", core, python, "-W", "ignore", HERE / script, work, folder]
    subprocess.run(command, check=True, env=os.environ | {"JAX_PLATFORMS": "cpu"})
    return dict(np.load(folder / "found.npz"))


def told(found):
    warm, cold = (
        f"{1000 * found[key]:,.{2 if found[key] < 0.01 else 0}f}" for key in ("warm", "cold")
    )
    return f"{warm} ms ({cold}) | {found['megabytes']:,.0f}"


def main():
    python = environment(Path(sys.argv[1] if sys.argv[1:] else "build/peers"))
    print(
        "| Work | Ours (first call) | MB | Peer | Theirs (first call) | MB | Ratio | Difference |"
    )
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as name:
        prepare(folder := Path(name))
        for title, own, peer, theirs, allowed in CONTESTS:
            a = measure(sys.executable, "ours.py", own, folder)
            b = measure(python, "theirs.py", theirs, folder)
            gap = np.abs(a["result"] - b["result"]).max() / np.abs(b["result"]).max()
            ratio = f"{b['warm'] / a['warm']:.1f}x"
            print(f"| {title} | {told(a)} | {peer} | {told(b)} | {ratio} | {gap:.0e} |", flush=True)
            if not gap <= allowed:
                raise SystemExit(f"the results differ by more than {allowed:g}")


main()
