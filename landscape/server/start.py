"""What a server does as it starts, and for as long as it runs."""

import asyncio
import contextlib
import gc
import os
import sys
import webbrowser
from collections.abc import AsyncIterator
from threading import Thread

import jax
import streamlit as st

from landscape.runtime import device, memory
from landscape.server import background, own_lecture, warmup
from landscape.server.jobs import Jobs
from landscape.server.visit import Visit

BROWSER = "LANDSCAPE_BROWSER"
"""The command sets it to "open" or "none". Without it, the app has no owner."""


@contextlib.asynccontextmanager
async def lifespan(jobs: Jobs, _: st.App) -> AsyncIterator[None]:
    # This process only traces, and leaves any GPU to the workers.
    jax.config.update("jax_platforms", "cpu")
    jobs.join(warmup.opening(), lambda: None)
    device.prepare()
    background.share(jobs)
    # A full collection of all that is imported would stop everyone for 0.3 s each time.
    gc.freeze()
    # While a thread traces, the event loop would by default wait 5 ms for each turn at the GIL.
    # Windows rounds anything under a millisecond to zero.
    sys.setswitchinterval(0.001)
    work = [jobs.bound_memory(), _tidy(), asyncio.to_thread(Visit().for_player)]
    if os.environ.get(warmup.SWITCH) != "0":
        jobs.warming, jobs.wants_every_worker = True, _serves_others()
        work.append(warmup.run(jobs))
    tasks = [asyncio.create_task(one) for one in work]
    _announce()
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        jobs.close()


def _serves_others() -> bool:
    alone = st.get_option("server.address") in ("localhost", "127.0.0.1", "::1")
    return not alone or bool(st.get_option("server.baseUrlPath").strip("/"))


def _announce() -> None:
    host, port = st.get_option("server.address"), st.get_option("server.port")
    host = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{host}:{port}/{st.get_option('server.baseUrlPath').strip('/')}"
    print(f"Landscape is at {address}  (Ctrl+C stops it)", flush=True)
    if (browser := os.environ.get(BROWSER)) is None:
        return
    # With nowhere to keep a key, the lecture lives in the browser alone.
    with contextlib.suppress(OSError):
        address += f"#owner={own_lecture.owner_key()}"
    if browser == "open":
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    elif sys.stdout.isatty():
        print(f"Your own lecture, not for others: {address}", flush=True)


async def _tidy() -> None:
    while True:
        await asyncio.sleep(60)
        await asyncio.to_thread(device.trim_cache)
        await asyncio.to_thread(memory.release_memory)
