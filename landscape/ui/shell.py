"""Streamlit's part of every page: its address, and places for the player and its sidebar."""

import json
import os
from pathlib import Path
from typing import Any

import streamlit as st

from landscape.player import assets
from landscape.views.registry import NAVIGATION, OPENING_PAGE


def run() -> None:
    st.set_page_config("Landscape", "🏔️", layout="wide", initial_sidebar_state=256)
    st.html(Path(__file__).with_name("shell.css"))
    # The pages share one player, which also moves between them, so they have no scripts.
    pages = [
        st.Page(lambda: None, title=name, url_path=name, default=name == OPENING_PAGE)
        for name, _, _ in NAVIGATION
    ]
    current = st.navigation(pages, position="hidden")
    with st.sidebar:
        _mount("mountSidebar")
    root = assets.root(st.get_option("server.baseUrlPath"))
    page_name, site = current.url_path or OPENING_PAGE, os.environ.get(assets.SITE_ADDRESS)
    _mount("mount", assets.styles(), page=page_name, root=root, site=site)


def _mount(function: str, styles: str | None = None, **data: Any) -> None:
    """Calls a function of player/connection/app.js with an element of its own."""
    module = assets.prefix(st.get_option("server.baseUrlPath")) + "/connection/app.js"
    # Inline code runs from a blob address, against which no path resolves.
    script = f"""
        const address = new URL({json.dumps(module)}, location.href);
        export default (part) => void import(address).then((app) => app.{function}(part));
    """
    component = st.components.v2.component(function, js=script, css=styles, isolate_styles=False)
    component(key=function, data=data)
