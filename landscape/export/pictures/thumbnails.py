"""A scene as a small picture, for the gallery and for the slides of a lecture."""

import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from landscape.export.pictures.charts import frame_panel, paint_panel
from landscape.export.pictures.side_view import SideLine, SidePicture
from landscape.export.pictures.surface import SurfacePicture
from landscape.scenes.network import Upload
from landscape.views.page_scene import PageScene

LAST = 10**9


def thumbnail(shown: PageScene, upload: Upload = None) -> bytes:
    """Draws a small WebP picture of a scene. It has no lettering, so it serves every language."""
    payload = shown.final_payload(upload)
    figure: Any = Figure((4, 2.5), dpi=100)
    board, chart = payload.board, payload.map and payload.map.panel
    looks = [*getattr(shown.scene, "looks", ()), *(board.guests if board else ())]
    if shown.scene.view == "side" and payload.runs and not payload.map:
        SidePicture(figure, payload, looks, "en").paint(shown.scene.steps)
        figure.axes[0].set_ylim(top=SideLine(shown.scene, payload.runs).up[1])
    elif payload.grid and not chart:
        steps = max([len(payload.frames), *(len(run.loss) for run in payload.runs), 1]) - 1
        SurfacePicture(figure, payload, payload.grid, looks, "en").paint(steps)
    elif not (panels := [chart] if chart else board and (board.main or board.side)):
        # A table that has not been uploaded, most likely.
        cells = np.random.default_rng(0).random((7, 5)) + (np.arange(7) == 6)[:, None]
        figure.subplots().pcolormesh(cells, cmap="Blues", vmax=3, edgecolors="white", linewidth=3)
    else:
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
    Image.open(out).convert("RGB").save(small := io.BytesIO(), "webp", quality=72, method=6)
    return small.getvalue()
