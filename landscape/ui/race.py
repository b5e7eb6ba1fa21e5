"""The parts of the race page around the stage."""

import streamlit as st

from landscape.scenes.scene import Scene
from landscape.stage.payload import CURVE_NAMES, describe_point
from landscape.surfaces.catalogue import SURFACES
from landscape.surfaces.critical import critical_points
from landscape.ui.desk import Desk


def open_desk() -> Desk:
    """This visitor's desk. The link is read once, on arrival."""
    if "desk" not in st.session_state:
        st.session_state.desk = Desk.from_link(st.query_params.to_dict())
    desk: Desk = st.session_state.desk
    return desk


def heading(scene: Scene) -> None:
    entry = SURFACES[scene.surface]
    with st.container(key="heading", gap=None):
        st.markdown(f"**{entry.title}** $L = {entry.latex}$")
        st.caption(entry.shows)


def critical_table(scene: Scene) -> None:
    surface = scene.terrain()
    found = critical_points(surface)
    rows = [" | ".join(describe_point(surface, point).values()) for point in found.points]
    with st.expander("Critical points in this window"):
        if rows:
            st.markdown("\n".join(["Kind | At | Loss | Eigenvalues", "-|-|-|-", *rows]))
        for curve in found.curves:
            first, last = map(surface.describe, curve.positions[[0, -1]])
            st.markdown(f"A {CURVE_NAMES[curve.kind]} from {first} to {last}.")
        if not rows and not found.curves:
            st.markdown("The search found none.")
        if found.flat:
            st.markdown("Part of the window is too flat to resolve, and nothing is marked there.")
