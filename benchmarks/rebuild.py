"""`landscape site`, and again after one slide is edited: `python -m benchmarks.rebuild DIR`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import landscape as ls
from landscape.lessons.files import Lecture, Slide
from tests.support.harness import AS_FOR_USERS, LANDSCAPE


def seconds(folder, seed):
    shown = ls.scene("moons").edited({"seed": seed})
    lecture = Lecture(slides=(Slide(title="Moons", page=shown.page, scene=shown.scene),))
    (file := Path(folder, "lecture.json")).write_text(lecture.saved())
    env = os.environ | AS_FOR_USERS | {"JAX_COMPILATION_CACHE_DIR": folder}
    began = time.perf_counter()
    subprocess.run([LANDSCAPE[0], "site", sys.argv[1], file], env=env, check=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        print(f"With an empty cache: {seconds(cache, 1):.0f} s", flush=True)
        print(f"After an edit: {seconds(cache, 2):.0f} s")
