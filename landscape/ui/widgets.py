"""Keeps Streamlit's widgets in step with the desk.

Widgets have no callbacks and are never written to. A rerun can be cut short at any Streamlit
call, and a browser can report a value that the server has already replaced; either would lose an
edit. So each run compares a widget with what it last showed, and a widget that must show
something else is replaced by one with a new key.
"""

from collections.abc import Callable, Mapping
from typing import Any
from uuid import uuid4

import streamlit as st

from landscape.scenes.presets import presets_on
from landscape.ui.desk import Desk


def key(desk: Desk, name: str, value: Any) -> str:
    """The key for a widget that is to show `value`. Its name is the path that it edits."""
    if name not in desk.widgets or desk.widgets[name][1] != value:
        desk.widgets[name] = f"{name}-{uuid4().hex}", value
    return desk.widgets[name][0]


def choice(
    widget: Callable[..., Any],
    desk: Desk,
    name: str,
    label: str,
    options: Mapping[Any, str],
    value: str | None,
    **extra: Any,
) -> None:
    index = None if value is None else list(options).index(value)
    widget(label, options, index, options.__getitem__, key=key(desk, name, value), **extra)


def take_edits(desk: Desk) -> None:
    """Applies what the visitor changed. Presets come first, so that they undo nothing else."""
    if st.session_state.get("restore") and desk.preset:
        desk.load(desk.preset)
    for name in sorted(desk.widgets, key=lambda name: (name != "preset", name != "surface")):
        widget, shown = desk.widgets[name]
        value = st.session_state.get(widget)
        if value is not None and value != shown:
            _apply(desk, name, value)
            desk.widgets[name] = widget, value


def _apply(desk: Desk, name: str, value: Any) -> None:
    scene = desk.scene
    match name.split("."):
        case ["preset"]:
            desk.load(value)
        case ["surface"]:
            desk.load(presets_on(value)[0])
        case ["formula"]:
            desk.type_formula(value)
        case ["window", end]:
            desk.move_window(int(end), value)
        case ["layers", layer]:
            desk.edit("layers", sorted({*scene.layers, layer} - (set() if value else {layer})))
        case ["height"]:
            desk.edit("height", "log" if value else "linear")
        case ["warmup"]:
            desk.edit("schedule.warmup", value * max(scene.steps // 10, 1))
        case ["noise"]:
            desk.edit("noise", float(value))
        case _:
            desk.edit(name, value)
