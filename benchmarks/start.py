"""From the command to a moving race, against a bare page: `python -m benchmarks.start`."""

import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.harness import AS_FOR_USERS, LANDSCAPE, PROJECTOR, STREAMLIT, chromium, launch

ROUNDS = 5
BARE = """
import plotly.graph_objects as go
import streamlit as st

st.plotly_chart(go.Figure(go.Scatter(y=[1, 3, 2])))
"""
FLAGS = "--server.headless=true", "--browser.gatherUsageStats=false", "--server.address=127.0.0.1"
MOVING = "[data-stage]:not([data-step='0']) .picture"


def seconds(browser, command, selector, **env):
    page = browser.new_page(viewport=PROJECTOR)
    began = time.perf_counter()
    with launch(command, env=AS_FOR_USERS | env) as server:
        page.goto(server.address, wait_until="commit")
        page.wait_for_function(
            "(selector) => document.querySelector(selector)", arg=selector, polling=20
        )
        took = time.perf_counter() - began
    page.close()
    return took


def one_round(browser):
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "bare.py")).write_text(BARE)
        bare = seconds(browser, [*STREAMLIT, str(script), *FLAGS], ".scatterlayer .point")
        cache = {"JAX_COMPILATION_CACHE_DIR": f"{folder}/compiled"}
        return bare, *(seconds(browser, LANDSCAPE, MOVING, **cache) for _ in range(2))


def main():
    with chromium() as browser:
        bare, first, later = np.median([one_round(browser) for _ in range(ROUNDS)], axis=0)
    print(f"Bare page {bare:.2f} s")
    print(f"First start {first:.2f} s, {first / bare:.2f}x")
    print(f"Later start {later:.2f} s, {later / bare:.2f}x")


if __name__ == "__main__":
    main()
