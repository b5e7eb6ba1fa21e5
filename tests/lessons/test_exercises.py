"""Each exercise can be solved, seldom by luck, and the browser ticks only what Python marks."""

import pytest

from landscape.lessons.files import Lecture, Slide, lecture_of
from landscape.lessons.goals import Goal
from landscape.lessons.library import EXERCISES, LESSONS, exercises_of, lesson
from landscape.text.errors import InputError
from landscape.views.page_scene import preset
from landscape.views.registry import PAGES
from tests.support.homework import COURSE, solved
from tests.support.node import in_node


def in_browser(slide, scenes, search=False):
    case = {
        "state": PAGES[slide.page].state(slide.scene),
        "payload": slide.page_scene.final_payload(),
        "exercise": slide.model_dump(include={"goal", "controls", "scene"}),
    }
    return in_node("exercises", cases=[case | {"scenes": scenes, "search": search}])[0]


@pytest.mark.slow
@pytest.mark.parametrize("slide", COURSE.slides, ids=lambda slide: slide.title)
def test_an_exercise_has_a_solution_and_luck_seldom_finds_one(slide):
    found = in_browser(slide, [slide.scene, solved(slide)], search=True)
    assert [check["met"] for check in found["checks"]] == [False, True]
    assert [slide.goal.is_met(one) for one in (slide.scene, solved(slide))] == [False, True]
    ticked = [edits for edits in found["solutions"] if edits]
    assert 0 < len(ticked) < len(found["solutions"]) / 4
    for edits in ticked[:25]:
        assert slide.goal.is_met(slide.page_scene.edited(edits).scene), edits


def test_a_code_holds_in_either_language_and_lessons_have_exercises():
    assert [one.key for one in lesson(EXERCISES, "zh").slides] == [s.key for s in COURSE.slides]
    assert len({slide.key for slide in COURSE.slides}) == len(COURSE.slides) == 12
    assert {i for name in LESSONS for i in exercises_of(name)} == set(range(12))


def exercise(name, goal, **edits):
    page, scene = preset(name).edited({k.replace("__", "."): v for k, v in edits.items()})
    return Slide(page=page, scene=scene, controls=("runs.0.lr",), goal=Goal(**goal))


@pytest.mark.parametrize(
    ("goal", "instead"),
    [
        ({"within": 118}, None),
        ({"within": 117}, "arrived at step 118"),
        ({"lowest": True, "overshoots": True}, None),
        ({"overshoots": False}, "crossed it three times or more"),
        ({"before": 1}, "arrived at step 118, and Momentum at step 54"),
        ({"before": 2}, "this run cannot be judged here"),
        ({"ends": "diverged"}, "reached a minimum at step 118"),
    ],
)
def test_an_unmet_line_says_what_happened_instead(goal, instead):
    slide = exercise("zigzag", goal)
    [check] = in_browser(slide, [slide.scene])["checks"]
    assert check["met"] == slide.goal.is_met(slide.scene) == (instead is None)
    assert [line["instead"] for line in check["lines"] if not line["met"]] == [instead] * bool(
        instead
    )


@pytest.mark.parametrize(
    ("slide", "steady"),
    [
        # At this rate GD is chaotic among the dimples.
        (exercise("dimples", {"ends": "oscillating"}, runs__0__lr=0.02), 0.0052),
        # On the diagonal, a rounding error grows by 1 + 2η at each step.
        (exercise("never-leaves", {"ends": "saddle"}, runs__0__lr=0.1), 0.01),
    ],
)
def test_a_result_that_rounding_could_change_is_not_ticked(slide, steady):
    delicate, calm = in_browser(slide, [slide.scene, slide.scene.edited("runs.0.lr", steady)])[
        "checks"
    ]
    assert (delicate["met"], delicate["delicate"]) == (False, True)
    assert not any(line["met"] for line in delicate["lines"])
    assert (calm["met"], calm["delicate"]) == (True, False)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"goal": {"ends": "nowhere"}}, "slide 1, goal, ends: should be one of"),
        ({"goal": {"whithin": 3}}, "slide 1, goal, whithin: there is no such field"),
        ({"goal": {}, "page": "saddles"}, "a goal needs a race"),
        ({"cases": [{"stpes": 3}]}, "stpes: there is no such field"),
    ],
)
def test_a_goal_that_does_not_fit_is_refused(fields, message):
    saved = Lecture(slides=COURSE.slides[:1]).model_dump(mode="json")
    with pytest.raises(InputError, match=message):
        lecture_of(saved | {"slides": [saved["slides"][0] | fields]})
