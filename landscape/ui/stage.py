"""Mounts the player as a Streamlit component."""

import json
import os
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import streamlit as st

from landscape.player import assets
from landscape.runtime import jobs
from landscape.scenes.files import PageScene
from landscape.scenes.network import Upload
from landscape.scenes.scene import Page
from landscape.ui import share, waiting
from landscape.ui.desk import Desk
from landscape.views import pages, payload
from landscape.views.exhibits import content_of, lane_for
from landscape.views.surfaces.grid import Data, grid_key
from landscape.views.wire import pack

KEY = "stage"

Slide = Callable[[Data], Data]
"""Gives the slide that goes with a payload."""


def take_edits(desk: Desk[Any]) -> None:
    desk.open_post()
    if patches := (st.session_state.get(KEY) or {}).get("patches"):
        desk.receive(patches)


def draw(desk: Desk[Any], page: str, upload: Upload = None, slide: Slide | None = None) -> None:
    """Shows a new surface at once and its verdicts when they are ready, and a board as it grows."""
    if page not in pages.PAGES:
        return _draw_surface(desk, cast(Page, page), slide)
    watch = partial(pages.watch, desk.watcher, page, desk.scene, upload)
    job = watch()
    done, shown = jobs.finished(job, waiting.QUICK), job.latest
    content = pages.result(page, desk.scene, shown, not done, preview=False)
    _mount(desk, page, content | pages.fixtures(page), upload, slide)
    if not done:
        waiting.until(watch, lambda job: job.latest is not shown)
        st.rerun()
    return None


def _draw_surface(desk: Desk[Any], page: Page, slide: Slide | None) -> None:
    scene = desk.scene
    edition, bare = ("", False) if slide else desk.offer(grid_key(scene))
    key, lane = (
        (page, scene.model_dump_json(), bare),
        jobs.LONG if page == "maps" else lane_for(scene),
    )
    work = partial(content_of, PageScene(page, scene), bare=bare)
    fixtures = payload.fixtures(scene)
    new, desk.outlined = desk.outlined is not fixtures["live"]["tapes"], fixtures["live"]["tapes"]
    if new and not slide and jobs.at_once(work) is None:
        _mount(desk, page, payload.outline(scene, page) | fixtures, None, None)
        waiting.result(desk.watcher, key, work, lane)
        st.rerun()
    content = waiting.result(desk.watcher, key, work, lane)
    _mount(desk, page, content | {"edition": edition}, None, slide)


def conditions() -> None:
    """A place for the player's own controls for steps, schedule, noise and layers."""
    _component("lendSidebar")(key="conditions")


def _component(function: str) -> Callable[..., Any]:
    """One that calls a function of host.js."""
    module = json.dumps(assets.prefix(st.get_option("server.baseUrlPath")) + "/connection/host.js")
    # Inline code runs from a blob address, against which no path resolves.
    script = f"""
        const address = new URL({module}, location.href);
        export default (part) => void import(address).then((host) => host.{function}(part));
    """
    styles = assets.styles() if function == "render" else None
    return st.components.v2.component(
        f"landscape_{function}", js=script, css=styles, isolate_styles=False
    )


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
        "site": os.environ.get(assets.SITE_ADDRESS, ""),
    }
    message = content | {"page": host} | ({"slide": slide(content)} if slide else {})
    _component("render")(key=KEY, data=pack(message), on_patches_change=lambda: None)
    desk.notice = ""
    if not slide:
        with st.container(key="sharing", width="content"):
            share.controls(desk, page, upload, pages.refusal(content))
