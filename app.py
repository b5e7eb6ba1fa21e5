"""The web app. Start it with `landscape`, or with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from landscape import server
from landscape.ui import shell

PAGES = (
    *("Race", "Saddles", "Update", "Maps"),
    *("Train", "Curvature", "Escape", "Slices"),
    *("Batches", "Rates", "Init", "Norm"),
)


def main() -> None:
    folder = Path(__file__).parent / "pages"
    shell.run({title: folder / f"{title.lower()}.py" for title in PAGES})


app = st.App(main, routes=server.routes(), middleware=server.MIDDLEWARE, lifespan=server.lifespan)
