"""What every page shares."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st


def run(pages: Sequence[Path]) -> None:
    st.set_page_config("Landscape", "🏔️", layout="wide", initial_sidebar_state=256)
    st.html(Path(__file__).with_name("shell.css"))
    st.navigation([st.Page(page, title="Landscape") for page in pages], position="hidden").run()
