"""What a picture of a page holds: the panels and the words that the player shows for a payload."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from landscape.export.pictures.charts import with_notes
from landscape.export.pictures.working import worked
from landscape.figures.board import Board
from landscape.figures.panels import INK, Panel, RunStyle, line, series
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_choice
from landscape.scenes.experiment import ExperimentScene
from landscape.scenes.parts import RaceScene
from landscape.scenes.scene import Scene
from landscape.surfaces.fitting import describe_fit
from landscape.text.messages import plural, tr, with_commas, with_semicolons
from landscape.text.numbers import number
from landscape.views.payload import AnatomyData, Payload
from landscape.views.registry import PAGES
from landscape.views.state import PICTURE, PageLayout
from landscape.views.surfaces.charts import run_panels
from landscape.views.surfaces.fit_panel import fit_panel

SURFACE = "surface"
"""The name of the surface as a panel, whichever way it is viewed."""


class Words(NamedTuple):
    text: str
    color: str = ""
    """Of the dot before it, if it has one."""
    style: str = ""
    """Either "quiet", or "aligned" for lines of a matrix."""


@dataclass(frozen=True, eq=False)
class Contents:
    title: str
    headline: str
    payload: Payload
    looks: Sequence[RunStyle]
    surface: bool
    """It stands in the place of the main panels."""
    main: Sequence[Panel]
    side: Sequence[Panel]
    words: Sequence[Words]
    working: bool
    """The words go on with the update at each frame."""
    marks: Floats
    counters: Sequence[str]
    alone: bool
    """It is of one panel."""

    @property
    def playhead(self) -> int:
        """Returns the frame on the screen, where the player would have come to rest."""
        scene, last = self.payload.scene, len(self.marks) - 1
        waits = self.payload.page == "update" and getattr(scene, "view", "") != "side"
        usual = PICTURE.update_step if waits else last
        return min(usual if scene.playhead is None else scene.playhead, last)


def contents(title: str, about: str, payload: Payload, panel: str = "") -> Contents:
    """Chooses the panels and the words that a picture of the payload shows.

    With a `panel`'s name, it keeps only that one and the words that are needed to read it.
    """
    page, scene = PAGES[payload.page], payload.scene
    if isinstance(scene, Scene) and (page.side == "update" or (payload.map and payload.map.cells)):
        payload = replace(payload, runs=[run for run in payload.runs if run.index == scene.focused])
    looks = scene.looks if isinstance(scene, RaceScene) else []
    board = payload.board or _beside_a_race(payload, looks)
    worded = _worded_parts(payload, board)
    names = [*dict.fromkeys(one.name for one in (*board.main, *board.side)), *worded]
    if panel:
        wanted = {checked_choice("panel", panel, [SURFACE] * bool(payload.grid) + names)}
    else:
        # As player/controls/more.js chooses them. A map is always shown.
        asked = set(getattr(scene, "panels", ()))
        wanted = asked if asked and asked <= {*names} else {*names} - {*page.rare_panels}
        wanted |= {SURFACE, "map"}

    main, side = (
        [with_notes(one) for one in part if one.name in wanted] for part in (board.main, board.side)
    )
    surface = bool(payload.grid) and SURFACE in wanted
    if payload.anatomy and surface and getattr(scene, "view", "") == "side":
        surface, main, side = False, [payload.anatomy.cut], []
    elif surface:
        main = []
    elif not main:
        main, side = side, []
    if panel and isinstance(scene, RaceScene) and len(main) > 1:
        main = [one for one in main if one.look == looks[scene.focused or 0]] or main[:1]

    verdicts = "verdicts" in wanted if "verdicts" in worded else not panel
    words = run_settings(payload, looks, verdicts)
    words += [one for name, lines in worded.items() if name in wanted for one in lines]
    if payload.map and wanted & {SURFACE if payload.map.cells else "map"}:
        words += _facts(board, legend=True)
    if isinstance(scene, Scene) and scene.points and "points" in wanted:
        words.append(Words(describe_fit(np.reshape(scene.points, (-1, 2)))))
    if board.caption and not panel and (not board.main or board.main[0].name in wanted):
        words.append(Words(board.caption, style="quiet"))
    # A spectrum is for one checkpoint, so nothing beside it may move.
    still = (payload.controls or page.controls(scene)).side.playhead
    marks = np.array([np.inf]) if board.marks is None or still else board.marks
    counters = [tr("update {now:.0f} / {total:.0f}", now=at, total=marks[-1]) for at in marks]
    return Contents(
        title=title,
        headline="" if panel else board.headline or about,
        payload=replace(payload, board=None),
        looks=[*looks, *board.guests],
        surface=surface,
        main=main,
        side=side,
        words=words,
        working="working" in worded and "working" in wanted,
        marks=marks,
        counters=board.counters or counters,
        alone=bool(panel),
    )


def panel_names(payload: Payload, layout: PageLayout) -> list[str]:
    """Returns the names that a scene's `panels` may have."""
    if payload.board:
        charts = [panel.name for panel in (*payload.board.main, *payload.board.side)]
    elif payload.anatomy:
        charts = [payload.anatomy.cut.name]
    else:
        charts = [chart.name for chart in layout.charts]
        charts += ["points"] * bool(getattr(payload.scene, "points", None))
    return [*dict.fromkeys(charts), *_worded_parts(payload, payload.board or Board())]


def working_words(payload: Payload, step: int) -> list[Words]:
    scene: Any = payload.scene
    if not payload.runs or step >= len(payload.runs[0].loss):
        return [Words(tr("The run has diverged before this step."))] * len(payload.runs)
    assert payload.grid
    coordinate = int(scene.along == "y")
    axis = payload.grid.axes[coordinate]
    head = tr("The update of {axis} at t = {step}", axis=axis, step=step)
    if scene.noise:
        head = with_commas([head, tr("noise included in g")])
    lines = worked(payload, payload.runs[0], step, coordinate)
    return [Words(head, style="quiet"), *(Words(" ".join(pair)) for pair in lines)]


def _worded_parts(payload: Payload, board: Board) -> dict[str, list[Words]]:
    """Returns the parts that a scene's `panels` may name, besides charts."""
    page = PAGES[payload.page]
    if payload.anatomy:
        return _anatomy(payload.anatomy)
    parts: dict[str, list[Words]] = {"working": []} if page.side == "update" else {}
    if page.side == "race" or page.runs == "rows":
        parts["verdicts"] = []
    return parts | ({"facts": _facts(board)} if payload.board and board.facts else {})


def _facts(board: Board, legend: bool = False) -> list[Words]:
    words = []
    for label, value, look in board.facts:
        both = tr("{run}: {verdict}", run=label, verdict=value)
        if legend:
            both = tr("{share} {place}", share=label, place=value)
        text, style = both if label and value else label or value, "" if label or look else "quiet"
        words.append(Words(text, look.colors[0] if look else "", style))
    return words


def _anatomy(at: AnatomyData) -> dict[str, list[Words]]:
    g, h = (
        [cell.rjust(max(map(len, cells))) for cell in cells] for cells in (at.gradient, at.hessian)
    )
    matrices = f"g = ⎡{g[0]}⎤ H = ⎡{h[0]} {h[1]}⎤\n    ⎣{g[1]}⎦     ⎣{h[2]} {h[3]}⎦"
    pairs = zip("₁₂", at.eigenpairs, strict=True)
    return {
        "hessian": [
            Words(f"L = {at.loss}"),
            Words(matrices, style="aligned"),
            Words(f"det(H − λI) = {at.equation}"),
            *(Words(f"λ{i} = {value},  u{i} = {vector}") for i, (value, vector) in pairs),
        ],
        "prediction": [
            Words(
                tr(
                    "After the step, the quadratic predicts a loss of {predicted}. It is {real}.",
                    predicted=at.predicted[0],
                    real=at.real[0],
                )
            )
        ],
        "curvature": [Words(at.along_cut, style="quiet")],
    }


def run_settings(
    payload: Payload, looks: Sequence[RunStyle], verdicts: bool = False
) -> list[Words]:
    """Writes each run with its rate and perhaps its verdict, or else an experiment's settings."""
    scene = payload.scene
    if isinstance(scene, ExperimentScene):
        side = PAGES[payload.page].controls(scene).side
        values = {f"settings.{name}": value for name, value in scene.settings.items()}
        knobs = [(spec.label, number(float(values[k]), 6)) for k, spec in side.sliders.items()]
        chosen = [(one.label, dict(one.options)[values[one.path]]) for one in side.menus]
        said = with_semicolons(
            [tr("{name} = {value}", name=name, value=value) for name, value in knobs]
            + [tr("{run}: {verdict}", run=name, verdict=value) for name, value in chosen]
        )
        return [Words(said, style="quiet")] if said else []
    if not isinstance(scene, RaceScene) or payload.anatomy:
        return []
    told = {run.index: run.verdict for run in payload.runs}
    words = []
    for index, rule in scene.optimizers.items():
        if index not in (told or [scene.focused]):
            continue
        run = with_commas([looks[index].label, *_rates(rule)])
        if verdicts and told.get(index):
            run = tr("{run}: {verdict}", run=run, verdict=told[index])
        words.append(Words(run, looks[index].colors[0]))
    plan = scene.schedule
    if plan.kind != "constant" or plan.warmup:
        words.append(Words(tr("A schedule changes these rates over time."), style="quiet"))
    if payload.swarm and verdicts and isinstance(scene, Scene):
        ends = with_semicolons(
            tr("{share} {place}", share=a, place=b) for a, b, _ in payload.swarm.ends[:3]
        )
        said = plural(
            "Where {count} particle of {run} ends: {places}.",
            "Where {count} particles of {run} end: {places}.",
            scene.particles,
            run=looks[scene.focused or 0].label,
            places=ends,
        )
        words.append(Words(said, style="quiet"))
    return words


def _rates(rule: Any) -> list[str]:
    """Writes a rule's rate, its momentum, and any other setting that differs from its default."""
    return [
        tr("{name} = {value}", name=spec.brief, value=number(getattr(rule, key), 6))
        for key, spec in rule.settings.items()
        if key in ("lr", "beta") or getattr(rule, key) != spec.default
    ]


def _beside_a_race(payload: Payload, looks: list[RunStyle]) -> Board:
    """Returns the panels that the player shows beside the picture."""
    if anatomy := payload.anatomy:
        return Board(anatomy.verdict, side=[anatomy.cut])
    scene, page = payload.scene, PAGES[payload.page]
    assert payload.grid
    assert isinstance(scene, Scene)
    steps, runs = scene.steps, [(run, looks[run.index]) for run in payload.runs]
    fit = [fit_panel(scene, runs)] if scene.points and page.side == "race" else []
    coordinate = int(scene.along == "y")
    board = Board(
        side=[
            *fit,
            *run_panels(page.charts, runs, payload.grid, steps, payload.factors, coordinate),
        ],
        marks=np.arange(steps + 1.0),
        counters=[tr("step {now} / {total}", now=t, total=steps) for t in range(steps + 1)],
    )
    if not (shown := payload.map):
        return board
    side = [_with_the_runs(shown.panel, shown.kind, scene)] if shown.panel else board.side
    return replace(board, caption=shown.caption, facts=shown.legend, side=side)


def _with_the_runs(panel: Panel, kind: str, scene: Scene) -> Panel:
    """Marks where the race's own runs stand on a map, as player/sides/maps-side.js does."""
    marks = []
    for index, rule in scene.optimizers.items():
        look, at = scene.looks[index].named(""), ([rule.lr], [getattr(rule, "beta", 0)])
        if kind == "sweep" and rule.lr:
            marks.append(line([rule.lr] * 2, [panel.y.low, panel.y.high], look.dotted))
        elif kind == "momentum" and scene.runs[index].rule in ("gd", "momentum"):
            marks += [series("halo", *at, INK), series("ball", *at, look)]
    return replace(panel, series=[*panel.series, *marks], name="map")
