"""Mounts the player as a Streamlit component."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from landscape import jobs
from landscape.scenes.files import Exhibit
from landscape.scenes.network import Upload
from landscape.stage import assets
from landscape.stage.boards import pages
from landscape.stage.exhibits import content_of, lane_for
from landscape.stage.terrain import Data, terrain_key
from landscape.stage.wire import pack
from landscape.ui import share, waiting
from landscape.ui.desk import Desk

KEY = "stage"

Slide = Callable[[Data], Data]
"""Gives the slide that goes with a payload."""


def take_edits(desk: Desk[Any]) -> None:
    desk.open_post()
    if patches := (st.session_state.get(KEY) or {}).get("patches"):
        desk.receive(patches)


def draw(desk: Desk[Any], page: str, upload: Upload = None, slide: Slide | None = None) -> None:
    """Shows a surface once it is whole, and a board as it grows."""
    if page not in pages.PAGES:
        scene = desk.scene
        edition, bare = ("", False) if slide else desk.offer(terrain_key(scene))
        lane = jobs.LONG if page == "maps" else lane_for(scene)
        work = partial(content_of, Exhibit(page, scene), bare=bare)
        content = waiting.result(desk.watcher, (page, scene.model_dump_json(), bare), work, lane)
        _mount(desk, page, content | {"edition": edition}, upload, slide)
        return
    watch = partial(pages.watch, desk.watcher, page, desk.scene, upload)
    job = watch()
    done, shown = jobs.finished(job, waiting.QUICK), job.latest
    content = pages.result(page, desk.scene, shown, not done, preview=False)
    _mount(desk, page, content | pages.fixtures(page), upload, slide)
    if not done:
        waiting.until(watch, lambda job: job.latest is not shown)
        st.rerun()


def _mount(desk: Desk[Any], page: str, content: Data, upload: Upload, slide: Slide | None) -> None:
    base_path = st.get_option("server.baseUrlPath")
    desk.sent += 1
    # Maps, boards, slides and the Share box all follow the scene in ways that no preview does.
    follows = slide or page == "maps" or page in pages.PAGES or st.session_state.get("share")
    host = {
        "name": page,
        "acknowledged": desk.acknowledged,
        "notice": desk.notice,
        "take": desk.take,
        "serial": (desk.token, desk.sent),
        "precious": bool(share.author().lecture.slides),
        "desk": "" if follows else desk.token,
        "socket": assets.socket_path(base_path),
        "qr": assets.code_path(base_path),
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
    message = content | {"page": host} | ({"slide": slide(content)} if slide else {})
    component(key=KEY, data=pack(message), on_patches_change=lambda: None)
    desk.notice = ""
    if not slide:
        with st.container(key="sharing", width="content"):
            share.controls(desk, page, upload, pages.refusal(content))
