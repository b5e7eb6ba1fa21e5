"""`ls.show`: the player in a notebook or a course page."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from typing import Any

from landscape.export.saving import save
from landscape.export.web import own_surfaces
from landscape.export.web.pages import Recording, record, record_all, single_file
from landscape.figures.layers import curve_overlays
from landscape.lessons.files import Lecture, Slide, about
from landscape.lessons.opening import opened
from landscape.runtime.checks import checked_choice, checked_integer
from landscape.runtime.progress_bar import progress_bar
from landscape.surfaces.anatomy import Anatomy
from landscape.surfaces.critical import CriticalSet
from landscape.surfaces.flow import SaddleCurves
from landscape.surfaces.race import Run
from landscape.surfaces.surface import Surface
from landscape.text.catalogues import LANGUAGES
from landscape.text.errors import InputError
from landscape.views.controls import PageControls, PageHeading
from landscape.views.page_scene import PageScene, preset
from landscape.views.registry import PAGES
from landscape.views.results import payload_of
from landscape.views.state import FigureOptions, PageState

PLAYER_HEIGHT, FIGURE_HEIGHT = 640, 440


@dataclass(frozen=True)
class Player:
    html: str = field(repr=False)
    height: int = PLAYER_HEIGHT

    def save(self, path: str | os.PathLike[str]) -> None:
        save(Path(path), self.html.encode())

    def _repr_html_(self) -> str:
        # Quarto moves an output to the top of the page if one of its lines looks like a library's.
        page = escape(self.html).replace("\n", "&#10;")
        size = f"display: block; width: 100%; height: {self.height}px; border: 0"
        return (
            f'<iframe srcdoc="{page}" title="Landscape" style="{size}" allow="fullscreen"></iframe>'
        )


def show(
    result: object,
    view: str | None = None,
    *,
    controls: Sequence[str] | None = None,
    panels: Sequence[str] | None = None,
    height: int | None = None,
    language: str | None = None,
) -> Player:
    """Shows a result, a lecture file, or whatever `ls.scene` takes. It needs no server or network.

    With any of `controls`, `panels` and `height`, it is a figure: it has only those, and no menus.
    """
    language = language and checked_choice("language", language, LANGUAGES)
    is_figure = any(option is not None for option in (controls, panels, height))
    usual = FIGURE_HEIGHT if is_figure else PLAYER_HEIGHT
    height = usual if height is None else checked_integer("height", height, 200, 3000)
    controls, panels = ([one] if isinstance(one, str) else one for one in (controls, panels))
    views = "view" in (controls or ())
    source = opened(result) if isinstance(result, str | os.PathLike | PageScene) else result
    with progress_bar():
        if isinstance(source, Lecture):
            if (view, controls, panels) != (None, None, None) or not source.slides:
                raise InputError("a lecture needs slides, which choose their own view and controls")
            return Player(single_file(source, record_all(source, None), language), height)
        controls = [path for path in controls or () if path != "view"] if is_figure else None
        slide, recording = _slide_of(source, controls)
    if isinstance(source, PageScene) and not is_figure:
        slide = slide.model_copy(update={"title": source.title, "notes": about(source)})
    recording = _displayed(recording, view, panels)
    lecture = Lecture.model_construct(
        slides=(slide.model_copy(update={"scene": recording.state.scene}),)
    )
    plays = bool(recording.payloads[0].runs) or recording.state.layout.side != "race"
    figure = FigureOptions(plays and (panels is None or len(panels) > 0), views, plays)
    page = single_file(lecture, [recording], language, figure if is_figure else None, keep=False)
    return Player(page, height)


def _slide_of(source: object, controls: Sequence[str] | None) -> tuple[Slide, Recording]:
    fields: Any = {"plain": True, "controls": None if controls is None else tuple(controls)}
    if isinstance(source, PageScene):
        recording = record(Slide.model_construct(**fields, **source._asdict()))
        if refusal := recording.payloads[0].refusal:
            raise InputError(refusal)
    else:
        recording = recording_of(source)
    state = recording.state
    for path in controls or ():
        _check_control(path, recording)
    return Slide.model_construct(**fields, page=state.layout.name, scene=state.scene), recording


def recording_of(result: Any) -> Recording:
    """Takes any result of the Python interface."""
    match result:
        case Run():
            return own_surfaces.of_race([result])
        case [Run(), *others] if all(isinstance(other, Run) for other in others):
            return own_surfaces.of_race(result)
        case Surface():
            return own_surfaces.of_surface(result)
        case CriticalSet():
            return own_surfaces.of_surface(result.surface)
        case SaddleCurves():
            return recording_of([result])
        case [SaddleCurves(surface=surface), *_]:
            return own_surfaces.of_surface(surface, curve_overlays(surface, result))
        case Anatomy():
            return own_surfaces.of_anatomy(result)
    page, scene = preset("batch")
    state = PageState(PAGES[page].layout, scene, PageControls(PageHeading(""), ()))
    return Recording(state, [replace(payload_of(scene, result), page=page)])


def _check_control(path: str, recording: Recording) -> None:
    state, [payload, *_] = recording
    if not state.live and path != "cases":
        raise InputError(f"with no server this is a recording, so {path} needs ls.stage")
    checked_choice("control", path, [*state.controls.side.paths_for(state.scene), "view"])
    if payload.map and not re.fullmatch(payload.map.ignores, path):
        raise InputError(f"the map depends on {path}, so that control needs ls.stage")


def _displayed(recording: Recording, view: str | None, panels: Sequence[str] | None) -> Recording:
    state, payloads = recording
    fields: dict[str, Any] = {}
    if view is not None:
        views = ["2d", *["3d"] * bool(payloads[0].grid)]
        views += ["side"] * bool(state.live and state.layout.side != "maps")
        fields["view"] = checked_choice("view", view, views)
    if panels:
        # It imports Matplotlib, which takes half a second.
        from landscape.export.pictures.contents import panel_names

        names = panel_names(payloads[0], state.layout)
        fields["panels"] = tuple(checked_choice("panel", name, names) for name in panels)
    shown = [replace(one, scene=one.scene.model_copy(update=fields)) for one in payloads]
    return Recording(replace(state, scene=state.scene.model_copy(update=fields)), shown)
