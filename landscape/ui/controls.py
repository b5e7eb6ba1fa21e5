"""The sidebar controls that more than one kind of page has."""

from typing import Any, TypeVar

import streamlit as st

from landscape.optim.base import CONVENTIONS
from landscape.optim.schedules import SCHEDULES
from landscape.runtime.device import describe_device
from landscape.ui import stage, waiting, widgets
from landscape.ui.desk import Desk
from landscape.ui.widgets import choice, key, toggle

Mine = TypeVar("Mine", bound=Desk[Any])

SCREEN = ("mode", "controls")
"""The fields of a link that the stage reads for itself, in player/slides/screen.js."""


def sit_at(kind: type[Mine], page: str) -> Mine:
    """This visitor's desk of that kind, with their edits applied.

    On every entry to a page, its link gives the scene. A page with no link keeps the desk's.
    """
    state = st.session_state
    desks = state.setdefault("desks", {})
    query = {name: text for name, text in st.query_params.items() if name not in SCREEN}
    # A run that has been cut short may still get here, after the one that replaced it.
    desk: Mine = desks.get(kind.__name__) or desks.setdefault(kind.__name__, kind.new())
    # What the last page's stage sent as it was left is meant for that page's desk.
    stage.take_edits(state.get("desk", desk))
    if state.get("page") != page and query:
        desk.follow(query, page)
    state.desk, state.page = desk, page
    widgets.take_edits(desk)
    waiting.make_room()
    return desk


def examples(desk: Desk[Any], page: str) -> None:
    titles = {
        name: desk.presets[name].title for name in desk.presets.offered(page, desk.scene.subject)
    }
    loaded = desk.preset if desk.preset in titles else None
    choice(st.radio, desk, "preset", "Example", titles, loaded)
    with st.container(key="note"):
        if loaded and desk.shows(loaded):
            st.caption(desk.presets[loaded].note)
        elif loaded:
            st.button("Back to the example", key="restore", icon=":material/undo:")


def convention(desk: Desk[Any]) -> None:
    choice(
        st.radio,
        desk,
        "convention",
        "Convention",
        CONVENTIONS,
        desk.scene.convention,
        horizontal=True,
        help="Lectures and PyTorch define AdaGrad, RMSProp, momentum's m and BatchNorm's averages "
        "differently. In a race, open an optimizer's row to see the equation in force.",
    )


def schedule(desk: Desk[Any]) -> None:
    plan, labels = desk.scene.schedule, {name: shape.label for name, shape in SCHEDULES.items()}
    choice(st.selectbox, desk, "schedule.kind", "Schedule", labels, plan.kind)
    if plan.kind != "constant":
        st.caption(f"Rate at update t: {SCHEDULES[plan.kind].equation}")
    toggle(desk, "warmup", "Warm-up", plan.warmup > 0)


def seed(desk: Desk[Any]) -> None:
    st.number_input("Seed", 0, 2**32 - 1, desk.scene.seed, key=key(desk, "seed", desk.scene.seed))


def scales(desk: Desk[Any]) -> None:
    toggle(desk, "equal_axes", "Equal axis scales", desk.scene.equal_axes)
    toggle(desk, "height", "Log heights in 3D", desk.scene.height == "log")


def device() -> None:
    st.caption(f"JAX in float64 on the {describe_device()}")
