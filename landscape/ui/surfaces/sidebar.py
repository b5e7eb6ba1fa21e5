"""The settings that apply on release."""

import streamlit as st

from landscape.figures.layers import LAYERS
from landscape.scenes.scene import MOST_PARTICLES, MOST_STEPS, TITLES, Page
from landscape.ui import controls
from landscape.ui.surfaces.desk import SurfaceDesk
from landscape.ui.widgets import choice, key, toggle


def draw(desk: SurfaceDesk, page: Page) -> None:
    scene = desk.scene
    with st.sidebar:
        choice(st.selectbox, desk, "surface", "Surface", TITLES, scene.surface)
        if scene.window:
            _window(desk)
        controls.examples(desk, page)
        if page != "saddles":
            steps = key(desk, "steps", scene.steps)
            st.number_input("Steps", 1, MOST_STEPS, scene.steps, 100, key=steps)
            controls.convention(desk)
            with st.expander("Schedule, noise, swarm"):
                _conditions(desk)
        with st.expander("Layers and scales", expanded=page == "saddles"):
            for name, layer in LAYERS.items():
                toggle(desk, f"layers.{name}", layer.label, name in scene.layers)
            controls.scales(desk)
        controls.device()


def _window(desk: SurfaceDesk) -> None:
    for i, axis in enumerate(desk.scene.entry.axes):
        with st.container(horizontal=True, wrap=False):
            for j, end in enumerate(("from", "to"), start=2 * i):
                value = (desk.scene.window or ())[j]
                name = key(desk, f"window.{j}", value)
                st.number_input(f"{axis} {end}", value=value, step=1.0, format="%g", key=name)


def _conditions(desk: SurfaceDesk) -> None:
    scene = desk.scene
    controls.schedule(desk)
    toggle(desk, "noise", "Gradient noise", scene.noise > 0)
    particles = key(desk, "particles", scene.particles)
    st.number_input("Swarm particles", 0, MOST_PARTICLES, scene.particles, 100, key=particles)
    controls.seed(desk)
