"""Draws panels with Matplotlib. player/charts/ draws the same panels on the screen."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from landscape.figures.histories import BY_UPDATE
from landscape.figures.panels import CELL_RANGE, INK, MUTED, Cells, Panel, RunStyle, Series
from landscape.figures.pictures import LEVELS
from landscape.figures.scales import Axis
from landscape.text.messages import tr, with_semicolons
from landscape.text.numbers import number

RULE = "#d9e0e9"
TEXT = 9
"""The size of all lettering but titles, in points of the figure."""
MARKERS = {
    "dots": ("o", 3.4),
    "rings": ("o", 3.4),
    "ball": ("o", 6),
    "halo": ("o", 12),
    "crosses": ("x", 7),
}
TICKS = FuncFormatter(lambda value, _: number(value, 6).replace("1×", ""))


def stroke(look: RunStyle, scale: float = 0.8) -> dict[str, Any]:
    dashes = (0, [max(0.45 * part, 1) for part in look.dash]) if look.dash else "-"
    return {"color": look.colors[0], "linewidth": scale * look.width, "linestyle": dashes}


def with_notes(panel: Panel) -> Panel:
    """Says in words what the player shows by its playhead and by a mark on the axis."""
    foot = panel.foot or (tr("update") if panel.timed else "")
    if panel.floor and panel.y.log and any((one.y < panel.y.low).any() for one in panel.series):
        foot = with_semicolons([foot, tr("lower values are on the floor")])
    return replace(panel, aside="" if panel.aside == BY_UPDATE else panel.aside, foot=foot)


def frame_panel(ax: Axes, panel: Panel) -> None:
    """Draws the parts of a panel that are the same in every frame: its axes, title and key."""
    _scale(ax, "x", panel.x)
    _scale(ax, "y", panel.y)
    ax.set_title(
        panel.title, loc="left", fontsize=1.1 * TEXT, fontweight="bold", color=INK.colors[0]
    )
    # A square is too narrow for words beside its title, so those get a line beneath it.
    spare = [" "] * bool(panel.equal and panel.aside)
    ax.set_xlabel("\n".join(filter(None, [panel.foot, *spare])), labelpad=2)
    if panel.timed and not panel.x.log and not panel.x.ticks:
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    for spine in ax.spines.values():
        spine.set(color=RULE, visible=panel.equal or bool(panel.cells))
    ax.tick_params(length=0)
    if not panel.cells:
        ax.grid(axis="y", color=RULE)
    if panel.equal:
        ax.set_box_aspect(1)
    for one in panel.series if panel.timed else ():
        if one.kind == "line" and one.y.ndim == 1:
            # What is still to come.
            ax.plot(one.x, _floored(panel, one).y, alpha=0.22, **stroke(one.look))
    shades = panel.cells.looks if panel.cells and panel.cells.kind == "shades" else ()
    keyed = [("ball", look) for look in shades] + [(one.kind, one.look) for one in panel.series]
    if named := {look.label: (kind, look) for kind, look in keyed if look.label}:
        handles = [ax.plot([], [], **_style(*entry))[0] for entry in named.values()]
        ax.legend(
            handles,
            named,
            handlelength=1.4,
            labelspacing=0.25,
            framealpha=0.8,
            edgecolor="none",
            loc="best",
        )


def _scale(ax: Axes, name: str, axis: Axis) -> None:
    if axis.knee:
        getattr(ax, f"set_{name}scale")("asinh", linear_width=axis.knee)
    elif axis.log:
        getattr(ax, f"set_{name}scale")("log")
    side = getattr(ax, f"{name}axis")
    side.set(major_formatter=TICKS, minor_locator=NullLocator())
    if axis.ticks:
        side.set_ticks(*zip(*axis.ticks, strict=True))
    ax.set(**{f"{name}lim": (axis.low, axis.high)})


def _style(kind: str, look: RunStyle) -> dict[str, Any]:
    if kind == "line":
        return stroke(look)
    marker, size = MARKERS.get(kind, ("s", 7))
    fill = "none" if kind in ("rings", "halo") else "full"
    return {
        "color": look.colors[0],
        "linestyle": "",
        "marker": marker,
        "ms": size,
        "fillstyle": fill,
    }


def _row(values: Any, frame: int, dimensions: int = 1) -> Any:
    rows = values.reshape(-1, *values.shape[-dimensions:]) if values.size else values[None]
    return rows[min(frame, len(rows) - 1)]


def paint_panel(ax: Axes, panel: Panel, frame: int, now: float) -> None:
    if panel.ending and frame >= panel.ending[0]:
        ax.text(0.5, 0.5, panel.ending[1], transform=ax.transAxes, ha="center", color="#b3261e")
        return
    aside = (
        panel.aside
        if isinstance(panel.aside, str)
        else panel.aside[min(frame, len(panel.aside) - 1)]
    )

    at, within = ((0.5, 0), ax.xaxis.label) if panel.equal else ((1, 1.02), "axes fraction")
    side = "center" if panel.equal else "right"
    ax.annotate(aside, at, xycoords=within, ha=side, va="bottom", color=MUTED.colors[0])
    if panel.cells:
        paint_cells(ax, panel.cells, frame)
    for one in panel.series:
        _paint_series(ax, _floored(panel, one), frame, now if panel.timed else np.inf)


def _floored(panel: Panel, one: Series) -> Series:
    return replace(one, y=one.y.clip(panel.y.low, 1e290)) if panel.floor and panel.y.log else one


def _paint_series(ax: Axes, one: Series, frame: int, now: float) -> None:
    x, y, color = _row(one.x, frame), _row(one.y, frame), one.look.colors[0]
    if one.base is None:
        ax.plot(x[~(x > now)], y[~(x > now)], **_style(one.kind, one.look))
    elif one.kind == "band":
        ax.fill_between(x, _row(one.base, frame), y, color=color, alpha=0.2, linewidth=0)
    else:
        base, real = _row(one.base, frame), ~np.isnan(y)
        gap = 0.04 * np.diff(x) * real.all()
        left, right = x[:-1] + gap, x[1:] - gap
        corners = (
            np.stack([left, right, right, left], 1)[real],
            np.stack([base, base, y, y], 1)[real],
        )
        ax.add_collection(PolyCollection([*np.dstack(corners)], color=color, linewidth=0.2))


def cell_colors(cells: Cells, frame: int) -> Any:
    """Returns the red, green, blue and opacity of each cell, by row and column."""
    values = _row(cells.values, frame, 2).astype(int)
    scale = cells.scales[min(frame, len(cells.scales) - 1)]
    hue, level = np.divmod(values.clip(0), CELL_RANGE)
    if cells.kind == "colors":
        rgb = np.dstack(np.unravel_index(values.clip(0), (LEVELS,) * 3)) / (LEVELS - 1)
    else:
        rgb = np.array([to_rgb(look.colors[0]) for look in cells.looks])[hue]
    strength = {
        "regions": 0.42 * np.tanh(scale * level / CELL_RANGE / 2),
        "counts": (level > 0) * (0.16 + 0.5 * level / scale),
        "colors": values >= 0,
    }.get(cells.kind, level / scale)
    return np.dstack([rgb, np.clip(strength, 0, 1)])


def paint_cells(ax: Axes, cells: Cells, frame: int, **style: Any) -> None:
    """Draws the cells so that they fill the axes evenly, whatever the scales are."""
    hue, level = np.divmod(_row(cells.values, frame, 2).astype(int).clip(0), CELL_RANGE)
    sampled = cells.kind in ("regions", "field")
    x, y = (np.linspace(0, 1, n + (not sampled)) for n in (cells.columns, cells.rows))
    style["transform"] = ax.transAxes
    dx, dy = sampled * (x[1] - x[0]) / 2, sampled * (y[1] - y[0]) / 2
    ax.imshow(
        cell_colors(cells, frame),
        origin="lower",
        extent=(x[0] - dx, x[-1] + dx, y[0] - dy, y[-1] + dy),
        aspect=ax.get_aspect(),
        interpolation="bilinear" if sampled else "nearest",
        **style,
    )
    for own in np.unique(hue)[1:] if cells.kind == "regions" else ():
        margin = np.where(hue == own, 1, -1) * (level + 1e-3)
        ax.contour(x, y, margin, [0], colors=INK.colors[0], linewidths=1.2, **style)
    for row, column in np.argwhere(level) if cells.kind == "counts" else ():
        middle = x[column : column + 2].mean(), y[row : row + 2].mean()
        ax.text(*middle, str(level[row, column]), ha="center", va="center", **style)
