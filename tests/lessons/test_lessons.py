"""The lessons are whole in both languages, and their questions have the answers that they teach."""

import re

import pytest

from landscape.experiments.catalogue import EXPERIMENTS
from landscape.lessons.files import read
from landscape.lessons.library import LESSONS, lesson
from landscape.text.catalogues import LANGUAGES
from tests.support.english import english_in

ANSWERS = {
    ("first-steps", 2): "Diverges",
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
        if slide.text_only:
            continue
        assert slide.page_scene.checked_controls(slide.controls) == list(slide.controls)
        right = None
        # The experiments' own tests run those that no question is about.
        if slide.scene.SUBJECT != "experiment" or slide.question:
            payload = slide.page_scene.final_payload()
            assert not payload.refusal
        if slide.question:
            options, place = payload.answers[slide.question.kind]
            right = options[place]
            assert english_in(options) == []
        assert right == ANSWERS.get((name, index))


@pytest.mark.parametrize("language", LANGUAGES[1:])
@pytest.mark.parametrize("name", LESSONS)
def test_each_language_has_every_text_and_the_same_scenes(name, language):
    english, translated = lesson(name, "en"), lesson(name, language)
    assert read(translated.saved().encode()) == translated
    for one, other in zip(english.slides, translated.slides, strict=True):
        assert (one.page_scene, one.controls) == (other.page_scene, other.controls)
        texts = [(one.notes, other.notes)]
        if one.question:
            texts += [
                (one.question.text, other.question.text),
                (one.question.answer, other.question.answer),
            ]
        assert all(own and own != first for first, own in texts)
        assert not any(re.search("[一-龥]", first) for first, _ in texts)


def test_the_lessons_use_every_experiment():
    used = {slide.scene.subject for name in LESSONS for slide in lesson(name, "en").slides}
    assert used >= set(EXPERIMENTS)
