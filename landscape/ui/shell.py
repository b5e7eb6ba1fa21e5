"""What every page shares."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import streamlit as st


def run(folder: Path, groups: Mapping[str, Sequence[str]], opening: str) -> None:
    """Runs the page that the address asks for. A page's script is named for its title."""
    st.set_page_config("Landscape", "🏔️", layout="wide", initial_sidebar_state=256)
    st.html(Path(__file__).with_name("shell.css"))
    pages = {
        title: st.Page(folder / f"{title.lower()}.py", title=title, default=title == opening)
        for titles in groups.values()
        for title in titles
    }
    current = st.navigation(list(pages.values()), position="hidden")
    with st.sidebar.container(key="pages", gap=None):
        for group, titles in groups.items():
            st.caption(group)
            with st.container(horizontal=True, gap=None, wrap=False):
                for title in titles:
                    with st.container(
                        key="here" if pages[title] is current else None, width="content"
                    ):
                        st.page_link(pages[title], label=title.replace("Lecture", "My lecture"))
    try:
        current.run()
    except Exception:
        logging.getLogger(__name__).exception("The %s page failed", current.title)
        with st.container(key="fault"):
            st.error("Something went wrong on the server, and its log has the details.")
            st.button("Try again")
