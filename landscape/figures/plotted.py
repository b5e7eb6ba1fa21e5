"""Panels as a Plotly figure, at their last frame and in the light theme."""

from collections.abc import Sequence
from html import escape
from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from landscape.figures.panels import CELL_RANGE, Cells, Panel, Series
from landscape.figures.pictures import LEVELS
from landscape.figures.scales import Axis
from landscape.runtime.arrays import Floats

MARKERS = {
    "dots": ("circle", 5),
    "rings": ("circle-open", 5),
    "ball": ("circle", 9),
    "halo": ("circle-open", 16),
    "crosses": ("x", 9),
}


def plotted(panels: Sequence[Panel], title: str = "") -> go.Figure:
    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    figure = make_subplots(rows, columns, subplot_titles=[_title(panel) for panel in panels])
    listed = {""}
    for i, panel in enumerate(panels):
        place = {"row": i // columns + 1, "col": i % columns + 1}
        for trace in _heatmaps(panel.cells, panel) if panel.cells else ():
            figure.add_trace(trace, **place)
        for one in panel.series:
            label = escape(one.look.label)
            trace = _trace(one, panel).update(name=label, showlegend=label not in listed)
            figure.add_trace(trace, **place)
            listed.add(label)
        foot = escape(panel.foot) or "update" * panel.timed
        figure.update_xaxes(_layout(panel.x), title_text=foot, title_font_size=12, **place)
        figure.update_yaxes(_layout(panel.y), **place)
        if panel.equal:
            figure.update_yaxes(scaleanchor=f"x{i + 1}" if i else "x", **place)
    figure.update_annotations(font_size=13)
    heading = {"text": "<br>".join(map(escape, wrap(title, 100))), "font_size": 14}
    return figure.update_layout(template="plotly_white", height=120 + 340 * rows, title=heading)


def _title(panel: Panel) -> str:
    aside = panel.aside if isinstance(panel.aside, str) else panel.aside[-1]
    return f"<b>{escape(panel.title)}</b> {escape(aside)}"


def _warped(axis: Axis, values: Any) -> Floats:
    """Converts values to places along a signed log axis, since Plotly has no such axis."""
    return np.arcsinh(np.asarray(values) / axis.knee) if axis.knee else np.asarray(values)


def _layout(axis: Axis) -> dict[str, Any]:
    ends = _warped(axis, [axis.low, axis.high])
    layout = {"range": ends, "constrain": "domain", "exponentformat": "power"}
    if axis.ticks:
        places, texts = zip(*axis.ticks, strict=True)
        layout |= {"tickvals": _warped(axis, places), "ticktext": list(map(escape, texts))}
    if axis.log:
        layout |= {"type": "log", "range": np.log10(ends), "minorloglabels": "complete"}
    return layout


def _trace(one: Series, panel: Panel) -> go.Scatter:
    x, y, color = np.atleast_2d(one.x)[-1], np.atleast_2d(one.y)[-1], one.look.colors[0]
    dash = ",".join(f"{length}px" for length in one.look.dash) or "solid"
    style: dict[str, Any] = {"mode": "lines", "line": {"color": color, "width": one.look.width}}
    style["line"]["dash"] = dash
    if one.base is not None:
        base = np.atleast_2d(one.base)[-1]
        style = {"mode": "none", "fill": "toself", "fillcolor": color, "hoverinfo": "skip"}
        if one.kind == "band":
            x, y, style["opacity"] = np.r_[x, x[::-1]], np.r_[y, base[::-1]], 0.2
        else:
            left, right, gap = x[:-1], x[1:], np.full_like(y, np.nan)
            x = np.stack([left, left, right, right, gap], 1)[~np.isnan(y)].ravel()
            y = np.stack([base, y, y, base, gap], 1)[~np.isnan(y)].ravel()
    elif one.kind != "line":
        symbol, size = MARKERS[one.kind]
        marker = {"color": color, "symbol": symbol, "size": size}
        style = {"mode": "markers", "marker": marker}
    hover = {
        "customdata": np.stack([x, y], 1),
        "hovertemplate": "%{customdata[0]:.4g}, %{customdata[1]:.4g}",
    }
    return go.Scatter(x=_warped(panel.x, x), y=_warped(panel.y, y), **hover, **style)


def _heatmaps(cells: Cells, panel: Panel) -> list[go.Heatmap]:
    """Returns a heatmap for each hue, or for a colour image one whose scale lists its colours."""
    values = cells.values.reshape(-1, cells.rows, cells.columns)[-1]
    hue, level = np.divmod(values, CELL_RANGE)
    spacing = int(cells.kind in ("regions", "field"))
    x = np.linspace(panel.x.low, panel.x.high, cells.columns + 1 - spacing)
    y = np.linspace(panel.y.low, panel.y.high, cells.rows + 1 - spacing)
    style = {"zmin": 0, "zmax": cells.scales[-1], "showscale": False, "hoverinfo": "skip"}
    if cells.kind == "colors":
        used, places = np.unique(values, return_inverse=True)
        parts = (
            np.stack(np.unravel_index(used.astype(int) % LEVELS**3, (LEVELS,) * 3), 1)
            * 255
            // (LEVELS - 1)
        )
        scale = ["rgb({},{},{})".format(*part) for part in parts]
        return [go.Heatmap(x=x, y=y, z=places, colorscale=scale, **style | {"zmax": len(used) - 1})]
    return [
        go.Heatmap(
            x=x,
            y=y,
            z=np.where(hue == i, level, np.nan),
            colorscale=["#fff", look.colors[0]],
            **style,
        )
        for i, look in enumerate(cells.looks)
    ]
