"""The settings that apply on release."""

import streamlit as st

from landscape.device import describe_device
from landscape.figures.layers import LAYERS
from landscape.optim.base import CONVENTIONS
from landscape.optim.schedules import SCHEDULES
from landscape.scenes.presets import PRESETS, presets_for
from landscape.scenes.scene import MOST_PARTICLES, MOST_STEPS, TITLES, Page
from landscape.ui.desk import Desk, is_preset
from landscape.ui.widgets import choice, key


def draw(desk: Desk, page: Page) -> None:
    scene = desk.scene
    with st.sidebar:
        choice(st.selectbox, desk, "surface", "Surface", TITLES, scene.surface)
        if scene.window:
            _window(desk)
        _examples(desk, page)
        if page != "saddles":
            steps = key(desk, "steps", scene.steps)
            st.number_input("Steps", 1, MOST_STEPS, scene.steps, 100, key=steps)
            choice(
                st.radio,
                desk,
                "convention",
                "Convention",
                CONVENTIONS,
                scene.convention,
                horizontal=True,
                help="Lectures and torch.optim define AdaGrad, RMSProp and momentum's m "
                "differently. Open an optimizer's row to see the equation in force.",
            )
            with st.expander("Schedule, noise, swarm"):
                _conditions(desk)
        with st.expander("Layers and scales", expanded=page == "saddles"):
            _looks(desk)
        st.caption(f"JAX in float64 on the {describe_device()}")


def _examples(desk: Desk, page: Page) -> None:
    titles = {name: PRESETS[name].title for name in presets_for(page, desk.scene.surface)}
    loaded = desk.preset if desk.preset in titles else None
    choice(st.radio, desk, "preset", "Example", titles, loaded)
    with st.container(key="note"):
        if loaded and is_preset(desk.scene, loaded):
            st.caption(PRESETS[loaded].note)
        elif loaded:
            st.button("Back to the example", key="restore", icon=":material/undo:")


def _window(desk: Desk) -> None:
    for i, axis in enumerate(desk.scene.entry.axes):
        with st.container(horizontal=True, wrap=False):
            for j, end in enumerate(("from", "to"), start=2 * i):
                value = (desk.scene.window or ())[j]
                name = key(desk, f"window.{j}", value)
                st.number_input(f"{axis} {end}", value=value, step=1.0, format="%g", key=name)


def _conditions(desk: Desk) -> None:
    scene = desk.scene
    labels = {name: shape.label for name, shape in SCHEDULES.items()}
    choice(st.selectbox, desk, "schedule.kind", "Schedule", labels, scene.schedule.kind)
    if scene.schedule.kind != "constant":
        st.caption(f"Rate at update t: {SCHEDULES[scene.schedule.kind].equation}")
    _toggle(desk, "warmup", "Warm-up", scene.schedule.warmup > 0)
    _toggle(desk, "noise", "Gradient noise", scene.noise > 0)
    particles = key(desk, "particles", scene.particles)
    st.number_input("Swarm particles", 0, MOST_PARTICLES, scene.particles, 100, key=particles)
    st.number_input("Seed", 0, 2**32 - 1, scene.seed, key=key(desk, "seed", scene.seed))


def _looks(desk: Desk) -> None:
    for name, layer in LAYERS.items():
        _toggle(desk, f"layers.{name}", layer.label, name in desk.scene.layers)
    _toggle(desk, "equal_axes", "Equal axis scales", desk.scene.equal_axes)
    _toggle(desk, "height", "Log heights in 3D", desk.scene.height == "log")


def _toggle(desk: Desk, name: str, label: str, on: bool) -> None:
    st.toggle(label, on, key=key(desk, name, on))
