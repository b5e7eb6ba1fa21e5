"""The lessons are whole in both languages, and their questions have the answers that they teach."""

import re

import pytest
from landscape.ui.lectern import Course
from landscape.views.exhibits import content_of

from landscape.experiments.catalogue import EXPERIMENTS
from landscape.lessons.library import LANGUAGES, LESSONS, lesson
from landscape.lessons.slides import slide_data
from landscape.views import pages
from landscape.views.files import read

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


def course(query):
    desk = Course.new()
    desk.follow(query, "lessons")
    return desk


@pytest.mark.parametrize("name", LESSONS)
@pytest.mark.slow
def test_every_step_has_its_controls_and_its_answer(name):
    lecture = lesson(name, "en")
    for index, slide in enumerate(lecture.slides):
        if slide.scene.SUBJECT == "experiment" and not slide.question:
            # An experiment's controls are known before its result.
            content = pages.result(slide.page, slide.scene, None, True, False)
        else:
            content = content_of(slide.page_scene)
        shown = slide_data(lecture, index, content)
        found = [*shown["sliders"], *(menu.path for menu in shown["choices"])]
        assert {*found, *["cases"] * bool(shown["actions"])} == set(slide.controls)
        assert not pages.refusal(content)
        question = shown["question"]
        assert (question and question["options"][question["right"]]) == ANSWERS.get((name, index))


def test_the_answer_stays_with_the_question_when_the_scene_is_changed(monkeypatch):
    monkeypatch.setattr("landscape.runtime.jobs.ahead", lambda *_: None)

    def answer(desk):
        question = desk.slide(content_of(desk.page_scene))["question"]
        right = question["right"]
        return right and question["options"][right], "before your change" in question["answer"]

    desk = course({"lesson": "momentum"})
    desk.edit("view", "3d")
    assert answer(desk) == ("Diverges", False)
    desk.edit("runs.1.lr", 0.03)
    assert answer(desk) == ("Diverges", True)
    desk.turn_to(0)
    desk.edit("runs.1.lr", 0.03)
    assert answer(desk) == (None, True)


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
    desk = course({"lesson": LESSONS[1], "language": "zh"})
    desk.edit("turn.0", -1)
    assert (desk.name, desk.index, desk.notice) == (LESSONS[0], 5, "")
    assert desk.following() == lesson(LESSONS[1], "zh").slides[0].page_scene
    desk.edit("turn.1", 1)
    assert (desk.lecture, desk.index) == (lesson(LESSONS[1], "zh"), 0)
    for bad in ({"step": "99"}, {"step": "x"}, {"lesson": "none"}, {"language": "fr"}):
        assert "no such" in course(bad).notice
