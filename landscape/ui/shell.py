"""What every page shares."""

from collections.abc import Mapping
from pathlib import Path

import streamlit as st


def run(scripts: Mapping[str, Path]) -> None:
    """Runs the page that the address asks for. `scripts` are by title, the opening page first."""
    st.set_page_config("Landscape", "🏔️", layout="wide", initial_sidebar_state=256)
    st.html(Path(__file__).with_name("shell.css"))
    pages = [st.Page(script, title=title) for title, script in scripts.items()]
    current = st.navigation(pages, position="hidden")
    with st.sidebar.container(key="pages", horizontal=True, gap=None):
        for page in pages:
            with st.container(key="here" if page is current else None, width="content"):
                st.page_link(page)
    current.run()
