"""The usual way to animate a race in Streamlit: `st.slider`, and a Plotly figure with frames.

It uses Landscape's engine and caches the surface, so only the way of drawing differs.
"""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from landscape.scenes.presets import OPENING, SURFACE_PRESETS

FRAMES = 100

solid = st.query_params.get("view") == "3d"
scale = st.slider("All rates ×", 0.5, 1.5, 1.0, 0.01)
scene = SURFACE_PRESETS[OPENING].scene.edited("steps", 500).edited("rate_scale", scale)
runs = scene.race().values()


@st.cache_data
def surface_grid():
    surface = scene.shown_surface()
    return np.linspace(*surface.x, 81), np.log1p(surface.derivatives(surface.grid(81)).loss)


def paths(step):
    return [
        go.Scatter3d(x=x, y=y, z=z, mode="lines") if solid else go.Scatter(x=x, y=y, mode="lines")
        for x, y, z in ((*run.path[:step].T, np.log1p(run.loss[:step])) for run in runs)
    ]


axis, heights = surface_grid()
backdrop = (go.Surface if solid else go.Contour)(x=axis, y=axis, z=heights, showscale=False)
frames = [
    go.Frame(data=paths(int(step)), traces=list(range(1, len(runs) + 1)))
    for step in np.linspace(1, scene.steps + 1, FRAMES)
]
timing = {"frame": {"duration": 0, "redraw": solid}, "transition": {"duration": 0}}
play = {"label": "Play", "method": "animate", "args": [None, timing]}
layout = {"title": f"rate {scale}", "updatemenus": [{"type": "buttons", "buttons": [play]}]}
st.plotly_chart(go.Figure([backdrop, *paths(scene.steps + 1)], layout, frames), height=560)
