"""The surface and its examples. The player draws the rest of the sidebar."""

import streamlit as st

from landscape.scenes.scene import TITLES, Page
from landscape.ui import controls, stage
from landscape.ui.surfaces.desk import SurfaceDesk
from landscape.ui.widgets import choice, key


def draw(desk: SurfaceDesk, page: Page) -> None:
    scene = desk.scene
    with st.sidebar:
        choice(st.selectbox, desk, "surface", "Surface", TITLES, scene.surface)
        if scene.formula:
            _window(desk)
        controls.examples(desk, page)
        stage.conditions()
        controls.device()


def _window(desk: SurfaceDesk) -> None:
    for i, axis in enumerate(desk.scene.entry.axes):
        with st.container(horizontal=True, wrap=False):
            for j, end in enumerate(("from", "to"), start=2 * i):
                value = (desk.scene.window or ())[j]
                name = key(desk, f"window.{j}", value)
                st.number_input(f"{axis} {end}", value=value, step=1.0, format="%g", key=name)
