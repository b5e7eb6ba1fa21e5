"""Uploading a table, and showing what was understood of it. All of its text stays plain."""

from html import escape

import streamlit as st

from landscape.networks.cells import MOST_BYTES, MOST_COLUMNS, MOST_ROWS
from landscape.networks.columns import TASKS, default_target
from landscape.networks.data import Dataset
from landscape.networks.decimals import DECIMALS
from landscape.text.numbers import plural
from landscape.ui.networks.desk import NetworkDesk
from landscape.ui.widgets import choice

SHOWN = 6


def take_file(desk: NetworkDesk) -> None:
    if file := st.session_state.get(_key(desk)):
        desk.take_file(file.name, file.getvalue())
    if st.session_state.get("forget"):
        desk.take_file("", None)


def _key(desk: NetworkDesk) -> str:
    """It changes once a file is read, which empties the widget and frees Streamlit's copy."""
    return f"upload-{desk.take}"


def controls(desk: NetworkDesk) -> None:
    if desk.file_name:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.text(desk.file_name[:80], width="stretch")
            st.button("Remove", key="forget", type="tertiary", icon=":material/close:")
    if not desk.table:
        limits = f"{MOST_BYTES // 10**6} MB, {MOST_ROWS:,} rows and {MOST_COLUMNS} columns"
        st.file_uploader("CSV, TSV or Excel (.xlsx)", key=_key(desk))
        st.caption(f"Up to {limits}. No other visitor can see it.")
        return
    scene, names = desk.scene, {name: name for name in desk.table.header}
    target = default_target(desk.table) if scene.target is None else scene.target
    choice(st.selectbox, desk, "target", "Column to predict", names, names.get(target))
    with st.container(horizontal=True, wrap=False):
        choice(st.selectbox, desk, "task", "Predict as", TASKS, scene.task)
        choice(st.selectbox, desk, "decimal", "Decimal mark", DECIMALS, scene.decimal)
    if isinstance(data := desk.understood(), Dataset):
        notes = list(data.notes[:SHOWN])
        if hidden := len(data.notes[SHOWN:]):
            notes.append(f"The preview has {plural(hidden, 'more note')}.")
        with st.container(key="notes"):
            st.text("\n".join(notes) or "No row or column was dropped.")
        with st.popover("Preview what was understood", width="stretch"):
            st.html(_preview(data))


def summary(data: Dataset) -> str:
    rows, features = data.features.shape
    goal = f"one of {len(data.classes)} classes" if data.classes else "a number"
    return (
        f"{plural(rows, 'row')} of {plural(features, 'feature')}, {len(data.test.x):,} kept for "
        f"testing. Predicts “{data.target_name:.40}”, {goal}."
    )


def _preview(data: Dataset) -> str:
    targets = [data.classes[y] if data.classes else f"{y:.10g}" for y in data.targets[:SHOWN]]
    rows = [[y, *(f"{v:.10g}" for v in x)] for y, x in zip(targets, data.features, strict=False)]
    head = "".join(f"<th>{escape(name)}</th>" for name in (data.target_name, *data.feature_names))
    body = "".join(
        f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows
    )
    classes = [f"Classes: {', '.join(data.classes)}."] if data.classes else []
    notes = "".join(f"<p>{escape(text)}</p>" for text in (summary(data), *classes, *data.notes))
    return f'<div class="preview"><table><tr>{head}</tr>{body}</table>{notes}</div>'
