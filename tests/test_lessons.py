"""The lessons are whole in both languages, and their questions have the answers that they teach."""

import re

import pytest

from landscape.experiments.catalogue import EXPERIMENTS
from landscape.lessons.library import LANGUAGES, LESSONS, lesson, words
from landscape.lessons.slides import slide_state
from landscape.server.visit import Visit
from landscape.views import answers
from landscape.views.files import read
from landscape.views.registry import PAGES
from tests.test_visit import enter, opened, send

ANSWERS = {
    ("critical-points", 0): "Stalls elsewhere",
    ("critical-points", 1): "Keeps bouncing",
    ("critical-points", 2): "A saddle",
    ("critical-points", 3): "It cannot tell",
    ("momentum", 0): "Diverges",
    ("momentum", 2): "Momentum, β = 0.5",
    ("adaptive-rates", 4): "Momentum",
    ("batches", 2): "shuffled",
    ("inputs-and-weights", 4): "He",
    ("inputs-and-weights", 5): "3 layers",
    ("batchnorm", 1): "No clear winner",
    ("norms-and-convolutions", 2): "CNN, max",
}


@pytest.mark.parametrize("name", LESSONS)
@pytest.mark.slow
def test_every_step_has_its_controls_and_its_answer(name):
    lecture = lesson(name, "en")
    for index, slide in enumerate(lecture.slides):
        shown = slide_state(lecture, index, PAGES[slide.page].state(slide.scene)).controls
        found = [*shown.sliders, *(menu.path for menu in shown.menus)]
        assert {*found, *["cases"] * bool(shown.buttons)} == set(slide.controls)
        right = None
        # The experiments' own tests run those that no question is about.
        if slide.scene.SUBJECT != "experiment" or slide.question:
            payload = slide.page_scene.whole()
            assert not payload.refusal
        if slide.question:
            options, place = payload.answers[slide.question.kind]
            right = options[place]
        assert right == ANSWERS.get((name, index))


def test_every_fixed_option_has_its_words():
    fixed = {*answers.FATES, *answers.POINTS.values(), answers.NONE_FIRST, answers.NO_WINNER}
    assert fixed == set(words("en")["options"].values())


@pytest.mark.parametrize("name", LESSONS)
def test_both_languages_have_every_text_and_the_same_scenes(name):
    english, chinese = (lesson(name, language) for language in LANGUAGES)
    assert read(chinese.saved().encode()) == chinese
    for one, other in zip(english.slides, chinese.slides, strict=True):
        assert (one.page_scene, one.controls) == (other.page_scene, other.controls)
        for slide, has_hanzi in ((one, False), (other, True)):
            asked = [slide.question.text, slide.question.answer] if slide.question else []
            assert {bool(re.search("[一-龥]", t)) for t in (slide.notes, *asked)} == {has_hanzi}


def test_the_lessons_use_every_experiment():
    used = {slide.scene.subject for name in LESSONS for slide in lesson(name, "en").slides}
    assert used >= set(EXPERIMENTS)


def test_one_lesson_leads_into_the_next_and_back():
    visit = opened("lessons", f"lesson={LESSONS[1]}&language=zh")
    state = visit.current
    assert (send(visit, ("turn", -1)), state.name, state.index) == ("", LESSONS[0], 5)
    assert state.upcoming == lesson(LESSONS[1], "zh").slides[0].page_scene
    send(visit, ("turn", 1))
    assert (state.lecture, state.index) == (lesson(LESSONS[1], "zh"), 0)
    for bad in ("step=99", "step=x", "lesson=none", "language=fr"):
        assert "no such" in enter(Visit(), "lessons", bad)
