"""What the player is told about a slide, and the sidebar of the lessons."""

from dataclasses import replace

from landscape.lessons.library import LANGUAGES, LESSONS, lesson, words
from landscape.runtime.settings import Setting
from landscape.scenes.base import BaseScene
from landscape.scenes.parts import RATE_SCALE, RaceScene
from landscape.views.controls import Control, SideControls, TextTable, menu
from landscape.views.files import Language, Lecture
from landscape.views.sidebars import CONVENTION
from landscape.views.state import PageState, QuestionText, SlideState


def slide_state(lecture: Lecture, index: int, page: PageState) -> SlideState:
    """`page` is that of the slide's scene, as it has been edited."""
    slide, said, asked = lecture.slides[index], words(lecture.language), None
    options = {words("en")["options"][key]: text for key, text in said["options"].items()}
    if slide.question:
        asked = QuestionText(slide.question.kind, slide.question.text, slide.question.answer)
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
        words=said["labels"] | options,
    )


def _chosen(wanted: tuple[str, ...], page: PageState) -> SideControls:
    side = page.controls.side
    sliders = {**_run_sliders(page.scene, page), **side.sliders}
    menus = [*side.menus, menu("convention", "convention", dict(CONVENTION.options))]
    return SideControls(
        {path: sliders[path] for path in wanted if path in sliders},
        [one for one in menus if one.path in wanted],
        side.buttons if "cases" in wanted else [],
    )


def _run_sliders(scene: BaseScene, page: PageState) -> dict[str, Setting]:
    if not isinstance(scene, RaceScene):
        return {}
    return {
        f"runs.{i}.{key}": replace(spec, label=f"{look.label} {spec.label.removeprefix('rate ')}")
        for i, (run, look) in enumerate(zip(scene.runs, scene.looks, strict=True))
        for key, spec in page.layout.rules[run.rule].settings.items()
    } | {"rate_scale": RATE_SCALE}


def lesson_sidebar(name: str, language: Language) -> list[Control]:
    said, titles = words(language), {one: lesson(one, language).title for one in LESSONS}
    return [
        menu("lesson", said["labels"]["lesson"], titles, value=name, style="radios"),
        menu("language", "Language · 语言", LANGUAGES, value=language, style="inline"),
        TextTable(said["labels"]["notation"], (), list(said["notation"].items()), wide=True),
    ]
