"""The parts of a page around the stage."""

import streamlit as st

from landscape.expressions.parse import LONGEST, remarks
from landscape.scenes.scene import Page, Scene
from landscape.surfaces.critical import critical_points
from landscape.ui import widgets
from landscape.ui.controls import sit_at
from landscape.ui.surfaces import sidebar
from landscape.ui.surfaces.desk import SurfaceDesk
from landscape.views.surfaces.grid import CURVE_NAMES, describe_point

MOST_ROWS = 200
HINT = "Use x and y, or name two as in L(w, b) = …; other letters become sliders. Enter applies it."


def controls(page: Page) -> SurfaceDesk:
    desk = sit_at(SurfaceDesk, page)
    sidebar.draw(desk, page)
    _heading(desk)
    return desk


def _heading(desk: SurfaceDesk) -> None:
    entry = desk.scene.entry
    with st.container(key="heading", gap=None):
        if desk.scene.formula is None:
            st.markdown(f"**{entry.title}** ${entry.equation}$")
            st.caption(entry.shows)
            return
        typed, mistake = desk.rejected or (desk.scene.formula, "")
        box, shown = st.columns([2, 3], vertical_alignment="center")
        box.text_input(
            "Formula",
            typed,
            key=widgets.key(desk, "formula", typed),
            label_visibility="collapsed",
            placeholder=f"A loss in x and y, up to {LONGEST} characters",
            icon=":material/function:",
        )
        shown.markdown(f"${entry.equation}$")
        with st.container(key="mistake" if mistake else "hint"):
            st.text(mistake or " ".join(remarks(desk.scene.formula)) or HINT)


def critical_table(scene: Scene) -> None:
    surface = scene.shown_surface()
    found = critical_points(surface)
    rows = [" | ".join(describe_point(surface, p).values()) for p in found.points[:MOST_ROWS]]
    with st.expander("Critical points in this window"):
        if rows:
            st.markdown("\n".join(["Kind | At | Loss | Eigenvalues", "-|-|-|-", *rows]))
        if len(found.points) > MOST_ROWS:
            st.markdown(f"These are the first {MOST_ROWS} of {len(found.points):,}.")
        for curve in found.curves:
            first, last = map(surface.describe, curve.positions[[0, -1]])
            st.markdown(f"A {CURVE_NAMES[curve.kind]} from {first} to {last}.")
        if not rows and not found.curves:
            st.markdown("The search found none.")
        if found.flat:
            st.markdown("Part of the window is too flat to resolve, and nothing is marked there.")
