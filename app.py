"""The web app. Start it with `landscape`, or with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from landscape.server import routes, start
from landscape.ui import shell

PAGES = {
    "Course": ("Lessons", "Lecture"),
    "Optimizers": ("Race", "Update", "Maps", "Train"),
    "Critical points": ("Saddles", "Curvature", "Escape", "Slices"),
    "Training in practice": ("Batches", "Rates", "Init", "Norm"),
}


def main() -> None:
    shell.run(Path(__file__).parent / "pages", PAGES, opening="Race")


app = st.App(main, routes=routes.routes(), middleware=routes.MIDDLEWARE, lifespan=start.lifespan)
