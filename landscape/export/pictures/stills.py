"""Lays out a page's contents with Matplotlib, for a 16:9 slide, in the largest type that fits."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from landscape.export.pictures.charts import RULE, TEXT, frame_panel, paint_panel
from landscape.export.pictures.contents import Contents, Words, working_words
from landscape.export.pictures.lettering import columns_of, families, wrapped
from landscape.export.pictures.side_view import SidePicture
from landscape.export.pictures.surface import SurfacePicture
from landscape.figures.panels import INK, Panel
from landscape.text.catalogues import OWN_NAME, map_text, translate

Painter = Callable[[int], None]

FULL_HD = 1920, 1080
SLIDE_POINTS = 960
"""The width of a 16:9 slide."""
TYPE_SIZES = 18, 16, 14, 13, 12, 11, 10, 9
"""On a slide, of the smallest lettering. That is always drawn at `TEXT`, on a figure to match."""
LINE, LETTER = 1.28 * TEXT, 0.555 * TEXT
"""The height of a line and the width of a letter, in points."""
GREY = "#566274"
STYLE: Any = {
    # A dollar sign in a visitor's column name starts no formula.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "font.size": TEXT,
    "text.color": INK.colors[0],
    "axes.labelcolor": GREY,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "xtick.labelcolor": GREY,
    "ytick.labelcolor": GREY,
}
# Matplotlib's settings are global.
_turn = Lock()


class Drawing(NamedTuple):
    """A figure with what stands still, and a function that adds what one frame has."""

    figure: Figure
    paint: Painter


class Room(NamedTuple):
    """How a figure is divided, in points."""

    width: float
    height: float
    head: float
    side: float
    words: float
    """The height that they take in the side."""


@contextmanager
def drawing(shown: Contents, language: str, pixels: tuple[int, int] = FULL_HD) -> Iterator[Drawing]:
    written = [translate(OWN_NAME, language)]

    def say(text: str) -> str:
        written.append(translate(text, language))
        return written[-1]

    def words_at(frame: int) -> list[Words]:
        working = map_text(working_words(shown.payload, frame), say) if shown.working else []
        return [*shown.words, *working]

    shown = map_text(shown, say)
    samples = [words_at(frame) for frame in {0, shown.playhead, len(shown.marks) // 2}]
    with (
        _turn,
        rc_context(STYLE | {"font.family": families("".join(written))}),
        np.errstate(all="ignore"),
    ):
        sizes = TYPE_SIZES if shown.surface or shown.main else (28, 22, *TYPE_SIZES)
        rooms = [_room(shown, samples, size, pixels[1] / pixels[0]) for size in sizes]
        room = next((one for one in rooms if _fits(shown, one)), rooms[-1])
        inches, layout = room.width / 72, ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.04)
        # Matplotlib rounds its pixels down.
        figure = Figure((inches, room.height / 72), (pixels[0] + 0.01) / inches, layout=layout)
        FigureCanvasAgg(figure)
        painters = _lay_out(figure, shown, room, words_at, language)
        figure.draw_without_rendering()
        figure.set_layout_engine("none")

        def paint(frame: int) -> None:
            for painter in painters:
                painter(frame)

        yield Drawing(figure, paint)


def still(ending: str, shown: Contents, language: str) -> bytes:
    """Returns a PNG or an SVG of the frame at the playhead."""
    with drawing(shown, language) as (figure, paint):
        paint(shown.playhead)
        figure.savefig(out := io.BytesIO(), format=ending)
    if ending == "png":
        return out.getvalue()
    size = f'width="{SLIDE_POINTS}pt" height="{SLIDE_POINTS * 9 // 16}pt"'.encode()
    return re.sub(rb'width="[\d.]+pt" height="[\d.]+pt"', size, out.getvalue(), count=1)


def _heading(shown: Contents, width: float) -> tuple[str, str]:
    """Wraps the title and the headline, and leaves room for the counter beside the first line."""
    counter = (max(map(columns_of, shown.counters)) + 3) * LETTER * (len(shown.marks) > 1)
    title = wrapped(shown.title, int((width - counter - 16) / (1.75 * LETTER)))
    return title, wrapped(shown.headline, int((width - 16 - counter * (not title)) / LETTER))


def _lines(text: str) -> int:
    return len(text.splitlines())


def _broken(words: Words, width: float) -> str:
    return words.text if words.style == "aligned" else wrapped(words.text, int(width / LETTER) - 4)


def _room(shown: Contents, samples: list[list[Words]], size: float, aspect: float) -> Room:
    width = SLIDE_POINTS * TEXT / size
    title, headline = _heading(shown, width)
    head = 8 + LINE * max(1.45 * _lines(title) + _lines(headline), 1)
    narrow = not shown.side and (shown.alone or not shown.surface)
    share = (0.3 if narrow else 0.42) if shown.surface or shown.main else 1
    side = width * share * bool(shown.side or any(samples))
    rows = max(sum(_lines(_broken(one, side)) + 0.3 for one in words) for words in samples)
    return Room(width, width * aspect, head, side, LINE * rows + 4)


def _grid(panels: Sequence[Panel], wide: bool) -> tuple[int, int]:
    square = any(panel.equal for panel in panels)
    columns = 2 if len(panels) > (3 - wide) or (wide and square and len(panels) > 1) else 1
    columns += len(panels) > 6
    return -(-len(panels) // columns), columns


def _fits(shown: Contents, room: Room) -> bool:
    body = room.height - room.head

    def hold(panels: Sequence[Panel], width: float, height: float, wide: bool) -> bool:
        rows, columns = _grid(panels, wide)
        for panel in panels:
            asides = [panel.aside] if isinstance(panel.aside, str) else panel.aside
            title, aside = 1.25 * columns_of(panel.title), max(map(columns_of, asides), default=0)
            letters = max(title, aside) + 4 if panel.equal else title + aside + 8
            keyed = len({one.look.label for one in panel.series} - {""})
            least = max(140 if panel.cells or panel.equal else 95, 45 + 2 * LINE * keyed)
            if width / columns < max(LETTER * letters, 130) or height / rows < least:
                return False
        return True

    crowded = shown.payload.grid and len(shown.payload.grid.points) > 4
    if room.words > body:
        return False
    return shown.alone or (
        body >= (300 if crowded else 200) * shown.surface
        and hold(shown.main, room.width - room.side, body, wide=True)
        and hold(shown.side, room.side, body - room.words, wide=False)
    )


def _lay_out(
    figure: Any, shown: Contents, room: Room, words_at: Callable[[int], list[Words]], language: str
) -> list[Painter]:
    height = room.height - room.head
    head, body = figure.subfigures(2, height_ratios=(room.head, height), hspace=0)
    title, headline = _heading(shown, room.width)
    top = _writing_area(head, room.width, room.head)
    top.text(8, 5, title, fontsize=1.4 * TEXT, fontweight="bold", va="top")
    top.text(8, 6 + 1.45 * LINE * _lines(title), headline, va="top")
    painters: list[Painter] = []
    if len(shown.marks) > 1:
        place = room.width - 8, 7
        painters.append(lambda frame: top.text(*place, shown.counters[frame], ha="right", va="top"))

    main = side = body
    if 0 < room.side < room.width:
        main, side = body.subfigures(1, 2, width_ratios=(room.width - room.side, room.side))
    if shown.side:
        shares = room.words, max(height - room.words, height / 4)
        side, charts = side.subfigures(2, height_ratios=shares, hspace=0)
        height *= shares[0] / sum(shares)
        painters += _panels(charts, shown.side, shown.marks, wide=False)
    if room.side:
        area = _writing_area(side, room.side, height)
        if shown.working:
            painters.append(lambda frame: _write(area, words_at(frame), room.side))
        else:
            _write(area, shown.words, room.side)

    payload = shown.payload
    if not (shown.surface and payload.grid):
        return painters + _panels(main, shown.main, shown.marks, wide=True)
    if payload.runs and getattr(payload.scene, "view", "") == "side" and not payload.map:
        return [*painters, SidePicture(main, payload, shown.looks, language).paint]
    return [*painters, SurfacePicture(main, payload, payload.grid, shown.looks, language).paint]


def _writing_area(place: SubFigure, width: float, height: float) -> Any:
    """Adds axes whose unit is the point, counted from the top left."""
    ax = place.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    ax.set_axis_off()
    return ax


def _write(ax: Any, words: Sequence[Words], width: float) -> None:
    top = 4.0
    for one in words:
        text = _broken(one, width)
        style = {"quiet": {"color": GREY}, "aligned": {"family": "DejaVu Sans Mono"}}
        if one.color:
            ax.plot(7, top + 0.42 * TEXT, "o", ms=6.5, mfc=one.color, mec="#0003", mew=0.4)
        for i, row in enumerate(text.splitlines()):
            ax.text(14, top + 0.8 * TEXT + i * LINE, row, **style.get(one.style, {}))
        top += LINE * (_lines(text) + 0.3)


def _panels(place: SubFigure, panels: Sequence[Panel], marks: Any, wide: bool) -> list[Painter]:
    rows, columns = _grid(panels, wide)
    grid, painters = place.add_gridspec(max(rows, 1), columns), []

    def paint(ax: Any, panel: Panel, frame: int) -> None:
        last = 10**9 if len(marks) == 1 else frame
        paint_panel(ax, panel, last, marks[frame])

    for i, panel in enumerate(panels):
        row, column = divmod(i, columns)
        ax = place.add_subplot(grid[row, column:] if i == len(panels) - 1 else grid[row, column])
        frame_panel(ax, panel)
        painters.append(partial(paint, ax, panel))
    return list(painters)
