"""A payload as a PNG, an SVG or a GIF, laid out for a 16:9 slide."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from landscape.export.charts import RULE, frame_panel, paint_panel, with_notes
from landscape.export.lettering import families, wrapped
from landscape.export.side_view import SidePicture
from landscape.export.surface import SurfacePicture
from landscape.figures.board import Board
from landscape.figures.panels import INK, Look, Panel
from landscape.runtime import progress
from landscape.scenes.parts import RaceScene
from landscape.scenes.scene import Scene
from landscape.text.catalogues import OWN_NAME, map_text, translate
from landscape.text.messages import tr
from landscape.views.payload import Payload
from landscape.views.registry import PAGES
from landscape.views.surfaces.charts import run_panels
from landscape.views.surfaces.fit_panel import fit_panel

Painter = Callable[[int], None]

MOST_FRAMES, SECONDS, HOLD_MS = 90, 7, 2000
WORDS = {"facts", "verdicts", "working", "hessian", "prediction", "curvature"}
"""What a scene's `panels` may name, besides charts."""
GREY = "#566274"
STYLE: Any = {
    # A dollar sign in a visitor's column name starts no formula.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "text.color": INK.colors[0],
    "axes.labelcolor": GREY,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "xtick.labelcolor": GREY,
    "ytick.labelcolor": GREY,
}
# Matplotlib's settings are global.
_turn = Lock()


def picture(ending: str, title: str, about: str, payload: Payload, language: str) -> bytes:
    """A still shows the end of the run."""
    written = [translate(OWN_NAME, language)]

    def in_language(text: str) -> str:
        written.append(translate(text, language))
        return written[-1]

    payload, looks = map_text(_with_board(payload, about), in_language)
    title, fonts = in_language(title), {"font.family": families("".join(written))}
    with _turn, rc_context(STYLE | fonts), np.errstate(all="ignore"):
        figure = Figure((12.8, 7.2), dpi=80, layout=ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.06))
        painters, last = _lay_out(figure, title, payload, looks, language)
        out = io.BytesIO()
        if ending == "gif":
            _animate(figure, painters, last, out)
        else:
            figure.draw_without_rendering()
            figure.set_layout_engine("none")
            for paint in painters:
                paint(last)
            figure.savefig(out, format=ending, dpi=150)
    return out.getvalue()


def _with_board(payload: Payload, about: str) -> tuple[Payload, list[Look]]:
    """The payload with all the picture's words in its board, and the look of each run."""
    page, scene = PAGES[payload.page], payload.scene
    looks = scene.looks if isinstance(scene, RaceScene) else []
    if isinstance(scene, Scene) and (page.side == "update" or (payload.map and payload.map.cells)):
        payload = replace(payload, runs=[run for run in payload.runs if run.index == scene.focused])
    board = _chosen(payload.board or _beside_a_race(payload, looks), payload)

    # A spectrum is for one checkpoint, so nothing beside it may move.
    still = (payload.controls or page.controls(scene)).side.playhead
    marks = np.array([np.inf]) if board.marks is None or still else board.marks
    counters = [tr("update {now:.0f} / {total:.0f}", now=at, total=marks[-1]) for at in marks]
    board = replace(
        board,
        headline=board.headline or about,
        main=[*map(with_notes, board.main)],
        side=[*map(with_notes, board.side)],
        marks=marks,
        counters=board.counters or counters,
        surface_paths=None,
    )
    return replace(payload, board=board), [*looks, *board.guests]


def _chosen(board: Board, payload: Payload) -> Board:
    """With the panels that the scene names, as player/controls/more.js chooses them."""
    scene: Any = payload.scene
    page, names = PAGES[payload.page], {panel.name for panel in (*board.main, *board.side)}
    fits = scene.panels and set(scene.panels) <= names | WORDS
    wanted = set(scene.panels) if fits else (names - set(page.rare_panels)) | WORDS
    main, side = ([one for one in part if one.name in wanted] for part in (board.main, board.side))
    if payload.anatomy and scene.view == "side":
        main, side = [payload.anatomy.cut], []
    elif payload.grid:
        main = []
    elif not main:
        main, side = side, []
    caption = board.caption if not board.main or board.main[0].name in wanted else ""
    return replace(
        board, main=main, side=side, caption=caption, facts=board.facts if "facts" in wanted else ()
    )


def _lay_out(
    figure: Any, title: str, payload: Payload, looks: list[Look], language: str
) -> tuple[list[Painter], int]:
    assert payload.board
    board, marks = payload.board, np.asarray(payload.board.marks)
    head, body = figure.subfigures(2, height_ratios=(1, 7))
    head.text(0.015, 0.9, title, fontsize=18, fontweight="bold", va="top")
    headline = wrapped(board.headline, 135)
    head.text(0.015, 0.5, headline, fontsize=11.5 if headline.count("\n") < 2 else 9.5, va="top")
    main, side = body.subfigures(1, 2, width_ratios=(3, 2))

    painters = _side(side, board, payload, looks, marks)
    if payload.runs and getattr(payload.scene, "view", "") == "side" and not payload.map:
        painters.append(SidePicture(main, payload, looks, language).paint)
    elif payload.grid and not board.main:
        painters.append(SurfacePicture(main, payload, payload.grid, looks, language).paint)
    else:
        painters += _panels(main, board.main, marks, wide=True)
    if len(marks) > 1:
        corner = head.add_axes((0.985, 0.62, 0.001, 0.001), frameon=False, xticks=[], yticks=[])
        painters.append(
            lambda frame: corner.text(1, 0, board.counters[frame], ha="right", fontsize=12)
        )
    return painters, len(marks) - 1


def _beside_a_race(payload: Payload, looks: list[Look]) -> Board:
    """The panels that the player shows beside the picture."""
    if anatomy := payload.anatomy:
        return Board(anatomy.verdict, caption=anatomy.along_cut, side=[anatomy.cut])
    assert payload.grid
    assert isinstance(payload.scene, Scene)
    steps, runs = payload.scene.steps, [(run, looks[run.index]) for run in payload.runs]
    fit = (
        [fit_panel(payload.scene, runs)] if payload.scene.points and payload.page == "race" else []
    )
    board = Board(
        side=[
            *fit,
            *run_panels(PAGES[payload.page].charts, runs, payload.grid, steps, payload.factors),
        ],
        marks=np.arange(steps + 1.0),
        counters=[tr("step {now} / {total}", now=t, total=steps) for t in range(steps + 1)],
    )
    if not (shown := payload.map):
        return board
    side = [shown.panel] if shown.panel else board.side
    return replace(board, caption=shown.caption, facts=shown.legend, side=side)


def _side(
    place: Any, board: Board, payload: Payload, looks: list[Look], marks: Any
) -> list[Painter]:
    lines = [
        (f"{looks[run.index].label}: {run.verdict}", looks[run.index].colors[0])
        for run in payload.runs
        if run.verdict
    ]
    for label, value, look in board.facts:
        text = ": ".join(filter(None, (label, value)))
        lines.append((text, (look or INK).colors[0] if label or look else GREY))
    lines += [(board.caption, GREY)] * bool(board.caption)
    broken = [(wrapped(text, 70), color) for text, color in lines]
    rows = sum(text.count("\n") + 1.3 for text, _ in broken) + 0.5
    words, charts = place.subfigures(2, height_ratios=(rows, max(36 - rows, 8)))
    top = 0.0
    for text, color in broken:
        words.text(
            0.03, 1 - top / rows, "●", color=color, fontsize=9, va="top", alpha=color != GREY
        )
        words.text(
            0.07,
            1 - top / rows,
            text,
            fontsize=9,
            va="top",
            color=GREY if color == GREY else None,
        )
        top += text.count("\n") + 1.3
    return _panels(charts, board.side, marks, wide=False)


def _panels(place: SubFigure, panels: Sequence[Panel], marks: Any, wide: bool) -> list[Painter]:
    square = any(panel.equal for panel in panels)
    columns = 2 if len(panels) > (3 - wide) or (wide and square and len(panels) > 1) else 1
    columns += len(panels) > 6
    grid, painters = place.add_gridspec(max(-(-len(panels) // columns), 1), columns), []

    def paint(ax: Any, panel: Panel, frame: int) -> None:
        last = 10**9 if len(marks) == 1 else frame
        paint_panel(ax, panel, last, marks[frame])

    for i, panel in enumerate(panels):
        row, column = divmod(i, columns)
        ax = place.add_subplot(grid[row, column:] if i == len(panels) - 1 else grid[row, column])
        frame_panel(ax, panel)
        painters.append(partial(paint, ax, panel))
    return list(painters)


def _palette(image: Image.Image) -> Image.Image:
    """The commonest colours exactly, and a spread of the rest for edges and lettering."""
    common: Any = sorted(image.getcolors(image.width * image.height) or (), reverse=True)[:128]
    spread = image.quantize(127, Image.Quantize.MAXCOVERAGE)
    spread.putpalette(
        [*(part for _, color in common for part in color), *(spread.getpalette() or ())]
    )
    return spread


def _animate(figure: Figure, painters: Sequence[Painter], last: int, out: io.BytesIO) -> None:
    """What stands still is drawn once, and each frame adds what moves."""
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    ground, images = canvas.copy_from_bbox(figure.bbox), []
    still = {artist for ax in figure.axes for artist in ax.get_children()}
    frames = np.unique(np.linspace(0, last, MOST_FRAMES).round()).astype(int).tolist()
    for frame in progress.counted(tr("Drawing"), frames):
        canvas.restore_region(ground)
        for paint in painters:
            paint(frame)
        for ax in figure.axes:
            for artist in sorted(
                {*ax.get_children()} - still, key=lambda a: (a.zorder, ax.get_children().index(a))
            ):
                ax.draw_artist(artist)
                artist.remove()
        images.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    # One palette for all, or the surface's shades would flicker.
    both = Image.fromarray(np.vstack([np.asarray(images[i]) for i in (len(images) // 2, -1)]))
    palette = _palette(both)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    pace = max(round(100 * SECONDS / len(frames)) * 10, 40)
    first.save(
        out,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=[*[pace] * len(rest), HOLD_MS],
        loop=0,
    )
