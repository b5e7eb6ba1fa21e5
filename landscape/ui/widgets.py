"""Keeps Streamlit's widgets in step with the desk.

Widgets have no callbacks and are never written to. A rerun can be cut short at any Streamlit
call, and a browser can report a value that the server has already replaced; either would lose an
edit. So each run compares a widget with what it last showed, and a widget that must show
something else is replaced by one with a new key.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import Any
from uuid import uuid4

import streamlit as st

from landscape.ui.desk import Desk


def key(desk: Desk[Any], name: str, value: Any, labels: Hashable = None) -> str:
    """The key for a widget that is to show `value`. Its name is the path that it edits.

    A browser reports a choice by its label, so other `labels` need another key too.
    """
    stem = f"{name}-{hash(labels) % 2**32:08x}"
    current, shown = desk.widgets.get(name, ("", None))
    if shown != value or not current.startswith(stem):
        desk.widgets[name] = stem + uuid4().hex, value
    return desk.widgets[name][0]


def choice(
    widget: Callable[..., Any],
    desk: Desk[Any],
    name: str,
    label: str,
    options: Mapping[Any, str],
    value: Any,
    **extra: Any,
) -> None:
    index = None if value is None else list(options).index(value)
    own = key(desk, name, value, tuple(options.values()))
    widget(label, options, index, options.__getitem__, key=own, **extra)


def toggle(desk: Desk[Any], name: str, label: str, on: bool) -> None:
    st.toggle(label, on, key=key(desk, name, on))


def take_edits(desk: Desk[Any]) -> None:
    """Applies what the visitor changed. Presets come first, so that they undo nothing else."""
    if st.session_state.get("restore") and desk.preset:
        desk.load(desk.preset)
    for name in sorted(
        desk.widgets, key=lambda name: (name != "preset", name != desk.scene.SUBJECT)
    ):
        widget, shown = desk.widgets[name]
        value = st.session_state.get(widget)
        if value is not None and value != shown:
            desk.apply(name, value)
            desk.widgets[name] = widget, value
