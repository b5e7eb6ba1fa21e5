"""What a server does once, as it starts."""

import contextlib
import gc
import os
import sys
import webbrowser
from collections.abc import AsyncIterator
from threading import Thread

import streamlit as st
from threadpoolctl import threadpool_limits

from landscape.runtime import device
from landscape.server import warmup

OPEN_BROWSER = "LANDSCAPE_OPEN_BROWSER"


@contextlib.asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    device.prepare()
    # A full collection of all that is imported would stop everyone for 0.3 s each time.
    gc.freeze()
    # BLAS's threads spin while they wait for each other, which stalls a busy machine.
    threadpool_limits(1, "blas")
    # A preview gives up the GIL many times, and by default would wait 5 ms to get it back.
    sys.setswitchinterval(0.0003)
    host, port = st.get_option("server.address"), st.get_option("server.port")
    host = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{host}:{port}/{st.get_option('server.baseUrlPath').strip('/')}"
    print(f"Landscape is at {address}  (Ctrl+C stops it)", flush=True)
    if os.environ.get(OPEN_BROWSER):
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    with warmup.running():
        yield
