"""Starts real servers and a real browser, for the tests and the benchmarks."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
QUIET = {"LANDSCAPE_WARM_UP": "0", "JAX_COMPILATION_CACHE_DIR": str(ROOT / "build" / "compiled")}
QUIET["LANDSCAPE_KEEP_RESULTS"] = "0"
QUIET["XDG_DATA_HOME"] = str(ROOT / "build" / "data")
# Python keeps its bytecode for anyone who has not told it otherwise.
AS_FOR_USERS = {
    "LANDSCAPE_WARM_UP": "",
    "LANDSCAPE_KEEP_RESULTS": "",
    "PYTHONDONTWRITEBYTECODE": "",
}
LANDSCAPE = [str(Path(sys.executable).with_name("landscape")), "--no-browser"]
STREAMLIT = [sys.executable, "-m", "streamlit", "run"]
PLAIN_STREAMLIT = [*STREAMLIT, "--server.headless=true", "--server.address=127.0.0.1"]
PLAIN_STREAMLIT += ["--browser.gatherUsageStats=false"]
PROJECTOR = {"width": 1280, "height": 720}
# With neither of these, Playwright takes its own.
CHROMIUM = {
    "executable_path": os.environ.get("CHROMIUM") or shutil.which("chromium"),
    "args": ["--enable-unsafe-swiftshader"],
}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


@contextlib.contextmanager
def serve(command, port=None, env=None):
    """Runs a server from an empty folder, and yields its address. A traceback in its log fails."""
    with launch(command, port, env) as server:
        yield server.address


class Server(NamedTuple):
    address: str
    process: subprocess.Popen
    log: Path


@contextlib.contextmanager
def launch(command, port=None, env=None):
    port = port or free_port()
    flag = "--server.port" if "streamlit" in command else "--port"
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("a+") as log:
        process = subprocess.Popen(
            [*command, f"{flag}={port}"],
            cwd=folder,
            env={**os.environ, **QUIET, **(env or {})},
            stdout=log,
            stderr=log,
        )
        try:
            deadline = time.monotonic() + 90
            while not is_listening("127.0.0.1", port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"the server did not start:\n{log.read()}")
                time.sleep(0.02)
            yield Server(f"http://127.0.0.1:{port}", process, Path(log.name))
        finally:
            process.kill()
            process.wait()
        log.seek(0)
        output = log.read()
        assert "Traceback" not in output, output


@contextlib.contextmanager
def chromium():
    # A machine that only lends its GPU to the numerical tests need not have it.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**CHROMIUM)
        yield browser
        browser.close()
