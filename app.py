"""The web app. Start it with `landscape`, or with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from landscape import server
from landscape.ui import shell


def main() -> None:
    shell.run([Path(__file__).parent / "pages" / "race.py"])


app = st.App(main, routes=server.routes(), middleware=server.MIDDLEWARE, lifespan=server.lifespan)
