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
from landscape.figures.panels import ORANGE, Panel, line, looks_of, series
from landscape.figures.pictures import grid_panel
from landscape.figures.plotted import plotted
from landscape.networks.training import Training
from landscape.runtime.checks import checked_choice
from landscape.text.errors import InputError
from landscape.text.numbers import number

SHADES = ["rgb(150,178,210)", "rgb(250,252,254)"]


def figure(result: object, view: Literal["2d", "3d"] = "2d") -> go.Figure:
    """Draws a result of curvature, training or an experiment. A slice has a 3D view."""
    if checked_choice("view", view, ("2d", "3d")) == "3d" and not isinstance(result, Slice):
        raise InputError("only a slice has a 3d view")
    match result:
        case Slice():
            return _slice(result, view == "3d")
        case Spectrum():
            names = [block.name for block in result.blocks]
            panels = [spectra.sorted_panel(result), spectra.matrix_panel(result, names)]
            return plotted(panels, f"{result.verdict} {result.note}".strip())
        case Extremes():
            return plotted([spectra.extremes_panel(result)], result.note)
        case Density():
            return plotted([spectra.density_panel(result)], result.note)
        case Board():
            above = [_from_above(result.surface_paths)] if result.surface_paths else []
            return plotted([*above, *result.main, *result.side], result.headline)
        case Training():
            [look] = looks_of([type(result.optimizer)])
            return plotted(training_panels([StyledRun(result, look)]), result.verdict)
    raise InputError(
        "figure draws what spectrum, extremes, density, loss_slice, train and experiment return, "
        f"not a {type(result).__name__}"
    )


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
