"""Mounts the player as a Streamlit component."""

import json
from typing import Any

import streamlit as st

from landscape.jobs import finished
from landscape.scenes.network import Upload
from landscape.scenes.scene import Page, Scene
from landscape.stage import assets, payload
from landscape.stage.boards import pages
from landscape.stage.terrain import Data
from landscape.stage.wire import pack
from landscape.ui.desk import Desk

KEY = "stage"
QUICK = 0.25
"""Seconds for which work may run before the page shows that it is waiting."""


def take_edits(desk: Desk[Any]) -> None:
    if patches := (st.session_state.get(KEY) or {}).get("patches"):
        desk.receive(patches)


def draw(desk: Desk[Scene], page: Page) -> None:
    _mount(desk, page, payload.result(desk.scene, page) | payload.fixtures(desk.scene, page))


def draw_board(desk: Desk[Any], page: str, upload: Upload = None) -> None:
    """Shows what the page's job has so far, and its progress. Any edit cuts the wait short."""
    job = pages.watch(desk.watcher, page, desk.scene, upload)
    done, shown = finished(job, QUICK), job.latest
    content = pages.result(page, desk.scene, shown, not done, preview=False)
    _mount(desk, page, content | pages.fixtures(page))
    if not done:
        bar = st.container(key="progress").empty()
        while not finished(job, 0) and job.latest is shown:
            bar.progress(min(job.share, 1.0), job.doing)
            job = pages.watch(desk.watcher, page, desk.scene, upload)
            finished(job, 0.1)
        st.rerun()


def _mount(desk: Desk[Any], page: str, content: Data) -> None:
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
    component(key=KEY, data=pack({**content, "page": host}), on_patches_change=lambda: None)
    desk.notice = ""
