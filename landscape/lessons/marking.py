"""`landscape mark`: runs the answers in a table of codes again, and adds their marks to it."""

import csv
import io
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from landscape.lessons.codes import begins_a_code, codes_in
from landscape.lessons.files import Lecture, Slide
from landscape.optim.base import CONVENTIONS
from landscape.runtime import progress
from landscape.scenes.scene import Scene
from landscape.tables.files import read_sheets
from landscape.text.catalogues import translate
from landscape.text.errors import InputError
from landscape.text.messages import plural, tr, with_semicolons

_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)?")


class Marks(NamedTuple):
    scores: list[int]
    """A 0 or a 1 for each exercise."""
    problem: str


class MarkedTable(NamedTuple):
    csv: bytes
    exercises: list[str]
    """The headings of their columns."""
    marks: list[Marks]
    """For each row below the header."""


def mark_table(lecture: Lecture, raw: bytes) -> MarkedTable:
    """Marks a CSV file or a workbook. It reports its progress."""
    numbered = {i: slide for i, slide in enumerate(lecture.slides, 1) if slide.is_exercise}
    if not numbered:
        raise InputError(tr("this lecture has no goal and no multiple-choice question to mark"))
    sheets = read_sheets(raw)
    rows = max(sheets, key=lambda sheet: sum(map(_has_code, sheet)), default=[])
    if not rows:
        raise InputError(tr("the table of answers is empty"))
    width = max(map(len, rows))
    above, header, students = _split_at_header(rows)
    marker = _Marker(numbered)
    marks = [marker.mark(row) for row in progress.counted(tr("Marking"), students)]

    exercises = [f"{number}. {slide.title}".strip() for number, slide in numbered.items()]
    added = [[*exercises, "total", "problem"]] + [
        [*map(str, scores), str(sum(scores)), translate(problem, lecture.language)]
        for scores, problem in marks
    ]
    pairs = zip([header, *students], added, strict=True)
    lines = above + [[*row, *[""] * (width - len(row)), *more] for row, more in pairs]
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, line) for line in lines)
    # The byte order mark tells a spreadsheet that the names are in UTF-8.
    return MarkedTable(text.getvalue().encode("utf-8-sig"), exercises, marks)


def _has_code(row: Sequence[str]) -> bool:
    return any(map(begins_a_code, row))


def _split_at_header(rows: list[list[str]]) -> tuple[list[list[str]], list[str], list[list[str]]]:
    """Returns any titles, the header, and the rest. It is the fullest row above the first code."""
    first = next((i for i, row in enumerate(rows) if _has_code(row)), 1)
    if not first:
        return [], [], rows
    place = max(range(first), key=lambda i: min(sum(map(bool, rows[i])), 2))
    return rows[:place], rows[place], rows[place + 1 :]


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula, unless an apostrophe leads it."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


class _Marker:
    def __init__(self, exercises: dict[int, Slide]) -> None:
        self.exercises = exercises
        self.keys = {number: slide.key for number, slide in exercises.items()}
        # Many students hand in the same answer.
        self.is_right = cache(lambda number, values: is_right(exercises[number], values))

    def mark(self, row: Sequence[str]) -> Marks:
        codes, keys = [code for cell in row for code in codes_in(cell)], {*self.keys.values()}
        ours = [code for code in codes if keys & code.keys()]
        if not ours:
            problem = (
                tr("no code") if not _has_code(row) else tr("the code is cut short or altered")
            )
            foreign = tr("the code is for another lecture")
            return Marks([0] * len(self.exercises), foreign if codes else problem)
        answers, scores, problems = ours[-1], [], []
        if any(code != answers for code in ours):
            problems.append(tr("of several codes, the last was marked"))
        if unknown := len(answers.keys() - keys):
            problems.append(
                plural(
                    "{count} answer is to an exercise that this lecture does not have",
                    "{count} answers are to exercises that this lecture does not have",
                    unknown,
                )
            )
        for number, key in self.keys.items():
            try:
                scores.append(int(key in answers and self.is_right(number, tuple(answers[key]))))
            except InputError as error:
                scores.append(0)
                problems.append(tr("slide {number}: {reason}", number=number, reason=error.message))
        return Marks(scores, with_semicolons(problems))


def is_right(slide: Slide, values: Sequence[str]) -> bool:
    """Marks one answer. Only the slide's own controls have a place in it."""
    controls = (slide.controls or ()) if slide.goal else ()
    settings, [chosen, *_] = values[: len(controls)], [*values[len(controls) :], ""]
    if slide.is_choice and slide.question and chosen != str(slide.question.right):
        return False
    scene = slide.scene
    if not (slide.goal and isinstance(scene, Scene)):
        return True
    offered = slide.page_scene.controls
    for path, text in zip(controls, settings, strict=False):
        if text and path in offered:
            scene = _with_setting(scene, path, text)
    return slide.goal.is_met(scene)


def _with_setting(scene: Scene, path: str, text: str) -> Scene:
    if path == "convention":
        return scene.edited(path, {str(i): name for i, name in enumerate(CONVENTIONS)}.get(text))
    edited = scene.edited(path, text.split(",") if path == "start" else text)
    if path == "start" and edited.shown_surface().beyond(np.array(edited.start)) > 1e-9:
        raise InputError(tr("the start is outside the window"))
    return edited
