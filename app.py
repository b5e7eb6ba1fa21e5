"""The web app. Start it with `landscape`, or with `streamlit run app.py`."""

from functools import partial

import streamlit as st

from landscape.runtime.jobs import Jobs
from landscape.server import routes, start
from landscape.ui import shell

jobs = Jobs()
app = st.App(
    shell.run,
    routes=routes.routes(jobs),
    middleware=routes.MIDDLEWARE,
    lifespan=partial(start.lifespan, jobs),
)
