"""Mounts the player as a Streamlit component."""

import json

import streamlit as st

from landscape.scenes.scene import Page
from landscape.stage import assets, payload
from landscape.stage.wire import pack
from landscape.ui.desk import Desk

KEY = "stage"


def take_edits(desk: Desk) -> None:
    if patches := (st.session_state.get(KEY) or {}).get("patches"):
        desk.receive(patches)


def draw(desk: Desk, page: Page) -> None:
    base_path = st.get_option("server.baseUrlPath")
    host = {
        "name": page,
        "acknowledged": desk.acknowledged,
        "notice": desk.notice,
        "take": desk.take,
        "socket": assets.socket_path(base_path),
    }
    # Inline code runs from a blob address, against which no path resolves.
    script = f"""
        const address = new URL({json.dumps(assets.prefix(base_path) + "/host.js")}, location.href);
        export default (component) => void import(address).then((host) => host.render(component));
    """
    component = st.components.v2.component(
        "landscape_stage",
        js=script,
        css=assets.styles(),
        isolate_styles=False,
    )
    scene = desk.scene
    data = pack({**payload.result(scene, page), **payload.fixtures(scene, page), "page": host})
    component(key=KEY, data=data, on_patches_change=lambda: None)
    desk.notice = ""
