"""`ls.figure`: a result as a Plotly figure."""

from dataclasses import replace
from html import escape
from textwrap import wrap
from typing import Any, Literal

import numpy as np
import plotly.graph_objects as go

from landscape.curvature.dense import Spectrum
from landscape.curvature.lanczos import Density, Extremes
from landscape.curvature.slices import Projection, Slice
from landscape.curvature.tracking import Tracked
from landscape.figures import own_runs, spectra
from landscape.figures.board import Board, SurfacePaths
from landscape.figures.grid import RELIEF_STRIDE, Grid, contour_figure, not_finite, relief_figure
from landscape.figures.histories import StyledRun, training_panels
from landscape.figures.panels import (
    BLUE,
    INK,
    ORANGE,
    Panel,
    RunStyle,
    categories,
    line,
    looks_of,
    series,
    spanning,
)
from landscape.figures.pictures import grid_panel
from landscape.figures.plotted import plotted
from landscape.networks.signals import LayerStats
from landscape.networks.training import Training
from landscape.runtime.arrays import Floats
from landscape.runtime.checks import checked_choice
from landscape.text.errors import InputError
from landscape.text.messages import joined, tr
from landscape.text.numbers import number

SHADES = ["rgb(150,178,210)", "rgb(250,252,254)"]


def figure(result: object, view: Literal["2d", "3d"] = "2d") -> go.Figure:
    """Draws a result of curvature, training or an experiment. A slice has a 3D view."""
    if checked_choice("view", view, ("2d", "3d")) == "3d" and not isinstance(result, Slice):
        raise InputError("only a slice has a 3d view")
    if isinstance(result, Slice):
        return _slice(result, view == "3d")
    board = board_of(result)
    above = [_from_above(board.surface_paths)] if board.surface_paths else []
    return plotted([*above, *board.main, *board.side], board.headline)


def board_of(result: object) -> Board:
    match result:
        case Board():
            return result
        case Tracked():
            board = own_runs.board_of(None, result)[0]
            return replace(board, headline=joined(board.headline, board.caption))
        case Spectrum():
            names = [block.name for block in result.blocks]
            main, side = spectra.sorted_panel(result), spectra.matrix_panel(result, names)
            return Board(joined(result.verdict, result.note), [main], side=[side])
        case Extremes():
            return Board(result.note, [spectra.extremes_panel(result)])
        case Density():
            return Board(result.note, [spectra.density_panel(result)])
        case Training():
            [look] = looks_of([type(result.optimizer)])
            return Board(result.verdict, training_panels([StyledRun(result, look)]))
        case LayerStats():
            return _layers(result)
    raise InputError(f"expected a result such as ls.spectrum returns, not {result!r:.40}")


def _layers(stats: LayerStats) -> Board:
    names = [str(i + 1) for i in range(len(stats.activations))]
    depth = np.arange(len(names)) + 0.5

    def panel(title: str, measured: Floats, predicted: Floats, name: str) -> Panel:
        marks = [line(depth, predicted, INK.dotted), series("ball", depth, measured, BLUE)]
        axes = categories(names), spanning([measured, predicted], log=True)
        return Panel(title, *axes, marks, tr("hidden layer"), tr("dotted: predicted"), name=name)

    forward = stats.activation_std, stats.predicted_std, "activation-std"
    backward = stats.gradient_std, stats.predicted_gradient_std, "gradient-std"
    return Board(main=[panel(tr("Activation std"), *forward), panel(tr("Gradient std"), *backward)])


def _from_above(surface_paths: SurfacePaths) -> Panel:
    marks = [line(points[:, 0], points[:, 1], look) for look, points in surface_paths.paths]
    for overlay in surface_paths.frames[-1] if surface_paths.frames else ():
        kind = "dots" if overlay.style == "swarm" else "line"
        marks.append(series(kind, overlay.points[:, 0], overlay.points[:, 1], ORANGE.dotted))
    grid = Grid.of(surface_paths.surface, surface_paths.axes, log=True, stride=RELIEF_STRIDE)
    return grid_panel(
        "Loss", grid, marks, "{} across, {} up".format(*surface_paths.axes), name="loss"
    )


def _slice(cut: Slice, solid: bool) -> go.Figure:
    grid = Grid.of_slice(cut, cut.axes, log=True)
    drawn = (relief_figure if solid else contour_figure)(grid)
    places, texts = zip(*grid.shade.ticks(), strict=True)
    bar = {"title": "loss", "tickvals": places, "ticktext": texts}
    hover = {"customdata": cut.loss, "hovertemplate": "loss %{customdata:.4g}<extra></extra>"}
    if solid:
        # The paths lie in the surface, and behind its hills.
        hover = {"hoverinfo": "skip", "opacity": 0.75}
        drawn.update_scenes(camera_eye={"x": -0.9, "y": -1.3, "z": 1.3}, aspectratio_z=0.5)
    drawn.update_traces(colorscale=SHADES, showscale=True, colorbar=bar, **hover)
    title = f"Loss {number(cut.centre_loss)} at the centre. {cut.note}".strip()
    title += f" {not_finite(cut.masked)}." * bool(cut.masked)
    title += " Heights are on a log scale." * (solid and grid.height.bent)
    if cut.barrier is not None:
        title += f" The barrier on the line is {number(cut.barrier)}."
    if cut.line and not solid:
        dashed = {"mode": "lines", "line": {"color": INK.colors[0], "dash": "dash"}}
        drawn.add_scatter(x=[0, cut.line.length], y=[0, 0], name="the line", **dashed)
    looks = own_runs.looks_by_name([path.name for path in cut.paths])
    for path in cut.paths:
        error = np.abs(path.loss - path.plane_loss).max()
        drawn.add_trace(_path(path, looks[path.name], grid if solid else None))
        title += (
            f" {path.name or 'The path'} is up to {number(path.distance.max())} off the plane, "
            f"which misstates its loss by up to {number(error)}."
        )
    drawn.update_xaxes(constrain="domain").update_yaxes(scaleanchor="x", constrain="domain")
    lines = wrap(title, 90)
    heading = {"text": "<br>".join(map(escape, lines)), "font_size": 14, "y": 0.95}
    legend, above = {"orientation": "h", "y": -0.12}, 50 + 20 * len(lines)
    return drawn.update_layout(title=heading, height=540 + above, margin_t=above, legend=legend)


def _path(path: Projection, look: RunStyle, relief: Grid | None) -> go.Scatter | go.Scatter3d:
    """Draws a ring at the start, and a ball with the run's name at the end."""
    (x, y), color, name = path.coordinates.T, look.colors[0], escape(path.name)
    sizes, between = np.full(len(x), 4), len(x) - 1
    sizes[[0, -1]] = 13
    symbols = ["circle-open" if between else "circle", *["circle"] * between]
    marker = {"size": sizes, "symbol": symbols, "opacity": 1, "color": color, "line_width": 2}
    marker["line_color"] = color
    style: dict[str, Any] = {"x": x, "y": y, "name": name, "showlegend": bool(name)}
    style |= {"mode": "lines+markers+text", "text": [""] * between + [name], "marker": marker}
    style |= {"textposition": "top center", "textfont_color": color, "line_color": color}
    if relief is None:
        return go.Scatter(**style)
    return go.Scatter3d(
        z=relief.height(path.plane_loss).clip(0, 0.98) + 0.02, line_width=7, **style
    )
