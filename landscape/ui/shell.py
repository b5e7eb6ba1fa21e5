"""Streamlit's part of every page: the navigation, and places for the player and its sidebar."""

import json
import os
from pathlib import Path
from typing import Any

import streamlit as st

from landscape.player import assets
from landscape.text.catalogues import ENGLISH, LANGUAGES, translate
from landscape.text.messages import tr
from landscape.views.registry import OPENING_PAGE, PAGES

LINKS = [
    ("lessons", tr("Lessons"), tr("Course")),
    ("lecture", tr("My lecture"), tr("Course")),
    *((page.name, page.title, page.group) for page in PAGES.values()),
]


def run() -> None:
    st.set_page_config("Landscape", "🏔️", layout="wide", initial_sidebar_state=256)
    st.html(Path(__file__).with_name("shell.css"))
    language = _language()
    # The pages share one player, so they have no scripts of their own.
    pages = {
        name: st.Page(
            lambda: None,
            title=translate(title, language),
            url_path=name,
            default=name == OPENING_PAGE,
        )
        for name, title, _ in LINKS
    }
    current = st.navigation(list(pages.values()), position="hidden")
    with st.sidebar.container(key="pages", gap=None):
        for group in dict.fromkeys(group for *_, group in LINKS):
            st.caption(translate(group, language))
            with st.container(horizontal=True, gap=None):
                for page in (pages[name] for name, _, own in LINKS if own == group):
                    with st.container(key="here" if page is current else None, width="content"):
                        st.page_link(page)
    with st.sidebar:
        _mount("mountSidebar")
    root, site = (
        assets.root(st.get_option("server.baseUrlPath")),
        os.environ.get(assets.SITE_ADDRESS),
    )
    page_name = current.url_path or OPENING_PAGE
    _mount("mount", assets.styles(), page=page_name, root=root, site=site, language=language)


def _language() -> str:
    """The player decides it. Until it has said which, this is a guess that spares a second run."""
    # Streamlit forgets what a component said when the page changes.
    said = st.session_state.get("mount", {}).get("language") or st.session_state.get("language")
    guess = (st.query_params.get("language") or st.context.locale or "").partition("-")[0]
    language = next(code for code in (said, guess, ENGLISH) if code in LANGUAGES)
    st.session_state["language"] = language
    return language


def _mount(function: str, styles: str | None = None, **data: Any) -> None:
    """Calls a function of player/connection/app.js with an element of its own."""
    module = assets.prefix(st.get_option("server.baseUrlPath")) + "/connection/app.js"
    # Inline code runs from a blob address, against which no path resolves.
    script = f"""
        const address = new URL({json.dumps(module)}, location.href);
        export default (part) => void import(address).then((app) => app.{function}(part));
    """
    component = st.components.v2.component(function, js=script, css=styles, isolate_styles=False)
    component(key=function, data=data, on_language_change=lambda: None)
