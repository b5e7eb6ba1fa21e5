"""`python -m tests.thumbnails` draws the gallery's missing pictures, and deletes unused ones."""

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from landscape.export.charts import frame_panel, paint_panel
from landscape.export.side_view import SidePicture
from landscape.export.surface import SurfacePicture
from landscape.lessons import gallery
from landscape.lessons.library import LESSONS
from landscape.player.assets import THUMBNAILS

LAST = 10**9


def wanted():
    scenes = [*map(gallery.pictured, LESSONS), *(shown for _, shown in gallery.examples())]
    return {gallery.thumbnail_name(shown): shown for shown in scenes}


def draw(shown):
    """Without any lettering, so that it serves every language."""
    payload, figure = shown.whole(), Figure((4, 2.5), dpi=100)
    board, chart = payload.board, payload.map and payload.map.panel
    looks = [*getattr(shown.scene, "looks", ()), *(board.guests if board else ())]
    if shown.scene.view == "side" and payload.runs:
        SidePicture(figure, payload, looks, "en").paint(shown.scene.steps)
        figure.axes[0].set_ylim(top=SidePicture(Figure(), payload, looks, "en").line.up[1])
    elif payload.grid and not chart:
        steps = max([len(payload.frames), *(len(run.loss) for run in payload.runs), 1]) - 1
        SurfacePicture(figure, payload, payload.grid, looks, "en").paint(steps)
    elif payload.refusal:
        # The visitor's own table.
        cells = np.random.default_rng(0).random((7, 5)) + (np.arange(7) == 6)[:, None]
        figure.subplots().pcolormesh(cells, cmap="Blues", vmax=3, edgecolors="white", linewidth=3)
    else:
        panels = [chart] if chart else board.main or board.side
        panels = panels[: 1 + panels[0].equal]
        for i, panel in enumerate(panels):
            ax = figure.add_subplot(1, len(panels), i + 1)
            frame_panel(ax, panel)
            paint_panel(ax, panel, LAST, np.inf)
    for text in figure.findobj(Text):
        text.set_visible(False)
    for ax in figure.axes:
        ax.set(aspect="auto", xticks=[], yticks=[])
        ax.spines[:].set_visible(False)
        for part in [*ax.child_axes, ax.get_legend()]:
            if part:
                part.remove()
    edge = 0 if payload.grid and not chart else 0.04
    figure.subplots_adjust(edge, edge, 1 - edge, 1 - edge, 0.05)
    figure.savefig(out := io.BytesIO(), format="png")
    return Image.open(out).convert("RGB")


if __name__ == "__main__":
    THUMBNAILS.mkdir(exist_ok=True)
    for file in THUMBNAILS.iterdir():
        if file.name not in wanted():
            file.unlink()
    for name, shown in wanted().items():
        if not (THUMBNAILS / name).exists():
            draw(shown).save(THUMBNAILS / name, quality=72, method=6)
