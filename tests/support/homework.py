"""The course of exercises with their solutions, and codes as the browser writes them."""

from landscape.lessons.library import EXERCISES, lesson
from landscape.views.registry import PAGES
from tests.support.node import in_node

COURSE = lesson(EXERCISES, "en")
SOLUTIONS = {
    "Three steps to the bottom": {"runs.0.lr": 1},
    "The largest stable rate": {"runs.0.lr": 0.038},
    "Swinging, but settling": {"runs.0.lr": 0.15},
    "Just enough momentum": {"runs.0.beta": 0.7},
    "Never leave the saddle": {"start": [-1.5, 1.5]},
    "Past the saddle in time": {"runs.0.beta": 0.8},
    "Roll through the dip": {"runs.0.beta": 0.9},
    "Beat Adam with plain GD": {"runs.0.lr": 0.035},
    "AdaGrad's rate is a distance": {"runs.0.lr": 10},
    "Calm the noise": {"schedule.gamma": 0.983},
    "Too sharp to stay in": {"runs.0.lr": 2},
    "Round the valley": {"settings.standardize": 1, "runs.0.lr": 0.5},
}


def solved(slide):
    return slide.page_scene.edited(SOLUTIONS[slide.title]).scene


def codes_of(lecture, students):
    """Each student is a list with a scene, an option's place or None for each slide."""
    slides = [slide.model_dump() | {"key": slide.key} for slide in lecture.slides]
    return in_node("codes", layout=PAGES["race"].layout, slides=slides, students=students)
