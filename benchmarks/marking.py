"""Times `landscape mark` on 200 students' different answers to ten exercises.

Run it with `python -m benchmarks.marking`. The second homework lets students reshape a surface, so
that each answer to that exercise needs a search for critical points of its own.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from landscape.lessons.files import Lecture
from tests.support.harness import LANDSCAPE
from tests.support.homework import COURSE, SOLUTIONS, codes_of

STUDENTS = 200


def seconds_to_mark(slides):
    random, homework = np.random.default_rng(0), Lecture(slides=slides)

    def answer(slide):
        right = SOLUTIONS[slide.title] | {"settings.condition": 10}
        near = {path: np.multiply(right[path], random.uniform(0.9, 1)) for path in slide.controls}
        return slide.page_scene.edited(near).scene

    codes = codes_of(homework, [list(map(answer, slides)) for _ in range(STUDENTS)])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "week.json").write_text(homework.saved(), "utf-8")
        Path(folder, "answers.csv").write_text("\n".join(["code", *codes]))
        command = [LANDSCAPE[0], "mark", "week.json", "answers.csv", "-o", "marks.csv"]
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - began


if __name__ == "__main__":
    ten = list(COURSE.slides[:10])
    print(f"The course's first ten: {seconds_to_mark(tuple(ten)):.1f} s")
    ten[2] = ten[2].model_copy(update={"controls": ("runs.0.lr", "settings.condition")})
    print(f"With a surface's slider in one: {seconds_to_mark(tuple(ten)):.1f} s")
