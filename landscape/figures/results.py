"""`ls.figure`: a result as a Plotly figure."""

from html import escape
from typing import Literal

import numpy as np
import plotly.graph_objects as go

from landscape.curvature.dense import Spectrum
from landscape.curvature.lanczos import Density, Extremes
from landscape.curvature.slices import Slice
from landscape.figures import spectra
from landscape.figures.board import Board, SurfacePaths
from landscape.figures.grid import RELIEF_STRIDE, Grid, contour_figure, not_finite, relief_figure
from landscape.figures.histories import StyledRun, training_panels
from landscape.figures.panels import (
    BLUE,
    INK,
    ORANGE,
    Panel,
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
        case Slice():
            grid = Grid.of_slice(result, ("direction 1", "direction 2"), log=True)
            marks = [line(x, y, ORANGE) for x, y in (path.coordinates.T for path in result.paths)]
            return Board(result.note, [grid_panel(tr("Loss"), grid, marks, name="loss")])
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
    grid = Grid.of_slice(cut, ("direction 1", "direction 2"), log=True)
    drawn = (relief_figure if solid else contour_figure)(grid)
    places, texts = zip(*grid.shade.ticks(), strict=True)
    bar = {"title": "loss", "tickvals": places, "ticktext": texts}
    hover = {"customdata": cut.loss, "hovertemplate": "loss %{customdata:.4g}<extra></extra>"}
    if solid:
        hover = {"hoverinfo": "skip"}
    drawn.update_traces(colorscale=SHADES, showscale=True, colorbar=bar, **hover)
    title = f"Loss {number(cut.centre_loss)} at the centre. {cut.note}".strip()
    title += f" {not_finite(cut.masked)}." * bool(cut.masked)
    title += " Heights are on a log scale." * (solid and grid.height.bent)
    for path in cut.paths:
        x, y = path.coordinates.T
        style = {
            "x": x,
            "y": y,
            "mode": "lines",
            "line_color": ORANGE.colors[0],
            "showlegend": False,
        }
        z = grid.height(path.plane_loss)
        drawn.add_trace(go.Scatter3d(z=z, **style) if solid else go.Scatter(**style))
        title += (
            f" The path is up to {number(path.distance.max())} off the plane, which misstates"
            f" its loss by up to {number(np.abs(path.loss - path.plane_loss).max())}."
        )
    drawn.update_xaxes(constrain="domain").update_yaxes(scaleanchor="x")
    return drawn.update_layout(title={"text": escape(title), "font_size": 14}, height=560)
