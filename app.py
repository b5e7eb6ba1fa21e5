"""The web app. Start it with `landscape`, or with `streamlit run app.py`."""

from functools import partial
from pathlib import Path

import streamlit as st

from landscape.server import routes, start
from landscape.server.jobs import Jobs
from landscape.ui import shell

jobs = Jobs()


def main() -> None:
    shell.run(Path(__file__).with_name("pages"))


app = st.App(
    main,
    routes=routes.routes(jobs),
    middleware=routes.MIDDLEWARE,
    lifespan=partial(start.lifespan, jobs),
)
