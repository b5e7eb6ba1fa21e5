"""The settings that apply on release.

Widgets have no callbacks and are never written to. A rerun can be cut short at any Streamlit
call, and a browser can report a value that the server has already replaced; either would lose an
edit. So each run compares a widget with what it last showed, and a widget that must show
something else is replaced by one with a new key.
"""

from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

import streamlit as st

from landscape.device import describe_device
from landscape.optim.base import CONVENTIONS
from landscape.scenes.presets import PRESETS, presets_on
from landscape.scenes.scene import MOST_STEPS
from landscape.surfaces.catalogue import SURFACES
from landscape.ui.desk import Desk, is_preset


def take_edits(desk: Desk) -> None:
    """Applies what the visitor changed. Presets come first, so that they undo nothing else."""
    actions: dict[str, Callable[[Any], None]] = {
        "preset": desk.load,
        "surface": lambda name: desk.load(presets_on(name)[0]),
        "steps": partial(desk.edit, "steps"),
        "convention": partial(desk.edit, "convention"),
        "equal_axes": partial(desk.edit, "equal_axes"),
        "height": lambda log: desk.edit("height", "log" if log else "linear"),
    }
    if st.session_state.get("restore") and desk.preset:
        desk.load(desk.preset)
    for name, act in actions.items():
        key, shown = desk.widgets.get(name, (name, None))
        value = st.session_state.get(key)
        if value is not None and value != shown:
            act(value)
            desk.widgets[name] = key, value


def draw(desk: Desk) -> None:
    scene = desk.scene

    def key(name: str, value: Any) -> str:
        if name not in desk.widgets or desk.widgets[name][1] != value:
            desk.widgets[name] = f"{name}-{uuid4().hex}", value
        return desk.widgets[name][0]

    with st.sidebar:
        st.selectbox(
            "Surface",
            SURFACES,
            index=list(SURFACES).index(scene.surface),
            format_func=lambda name: SURFACES[name].title,
            key=key("surface", scene.surface),
        )
        presets = presets_on(scene.surface)
        st.radio(
            "Example",
            presets,
            index=presets.index(desk.preset) if desk.preset in presets else None,
            format_func=lambda name: PRESETS[name].title,
            key=key("preset", desk.preset),
        )
        with st.container(key="note"):
            if desk.preset and is_preset(scene, desk.preset):
                st.caption(PRESETS[desk.preset].note)
            elif desk.preset:
                st.button("Back to the example", key="restore", icon=":material/undo:")
        st.number_input("Steps", 1, MOST_STEPS, scene.steps, 100, key=key("steps", scene.steps))
        st.radio(
            "Convention",
            CONVENTIONS,
            index=list(CONVENTIONS).index(scene.convention),
            format_func=CONVENTIONS.__getitem__,
            horizontal=True,
            help="Lectures and torch.optim define AdaGrad, RMSProp and momentum's m differently. "
            "Open an optimizer's row to see the equation in force.",
            key=key("convention", scene.convention),
        )
        st.toggle("Equal axis scales", scene.equal_axes, key=key("equal_axes", scene.equal_axes))
        log = scene.height == "log"
        st.toggle("Log heights in 3D", log, key=key("height", log))
        st.caption(f"JAX in float64 on the {describe_device()}")
