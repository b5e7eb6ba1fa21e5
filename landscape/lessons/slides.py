"""What the player is told about a slide, and the sidebar of the lessons."""

from dataclasses import replace

from landscape.lessons.library import LESSONS, lesson
from landscape.lessons.notation import NOTATION
from landscape.runtime.settings import Setting
from landscape.scenes.base import BaseScene
from landscape.scenes.parts import RATE_SCALE, RaceScene
from landscape.text.messages import tr
from landscape.views.controls import Control, SideControls, TextTable, menu
from landscape.views.files import Lecture
from landscape.views.page import rule_data
from landscape.views.sidebars import CONVENTION
from landscape.views.state import PageState, QuestionText, SlideState


def slide_state(lecture: Lecture, index: int, page: PageState) -> SlideState:
    """`page` is that of the slide's scene, as it has been edited."""
    slide, asked = lecture.slides[index], None
    if slide.question:
        own = slide.question
        asked = QuestionText(own.kind, own.text, own.answer, slide.question_scene)
    return SlideState(
        course=lecture.title,
        language=lecture.language,
        index=index,
        count=len(lecture.slides),
        before=index > 0,
        after=index < len(lecture.slides) - 1,
        title=slide.title,
        text=slide.notes,
        equation=slide.equation,
        scene=slide.scene,
        controls=None if slide.controls is None else _chosen(slide.controls, page),
        question=asked,
    )


def possible_controls(page: PageState) -> SideControls:
    """All that a slide of this page may name."""
    side = page.controls.side
    convention = menu("convention", tr("equations as in"), dict(CONVENTION.options))
    sliders = {**_run_sliders(page.scene), **side.sliders}
    return SideControls(sliders, [*side.menus, convention], side.buttons)


def _chosen(wanted: tuple[str, ...], page: PageState) -> SideControls:
    every = possible_controls(page)
    return SideControls(
        {path: every.sliders[path] for path in wanted if path in every.sliders},
        [one for one in every.menus if one.path in wanted],
        every.buttons if "cases" in wanted else [],
    )


def _run_sliders(scene: BaseScene) -> dict[str, Setting]:
    if not isinstance(scene, RaceScene):
        return {}
    sliders = {"rate_scale": RATE_SCALE}
    for i, (run, look) in enumerate(zip(scene.runs, scene.looks, strict=True)):
        for key, spec in rule_data(run.kind).settings.items():
            label = tr(
                "{run} {setting}", run=look.label, setting=spec.label if key == "lr" else spec.brief
            )
            sliders[f"runs.{i}.{key}"] = replace(spec, label=label) if scene.runs[1:] else spec
    return sliders


def lesson_sidebar(name: str, language: str) -> list[Control]:
    titles = {one: lesson(one, language).title for one in LESSONS}
    return [
        menu("lesson", tr("Lesson"), titles, value=name, style="radios"),
        TextTable(tr("Notation"), (), list(NOTATION.items()), wide=True),
    ]
