"""How a page waits for a job. Any edit cuts the wait short, and so abandons the job."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeVar

import streamlit as st

from landscape.runtime import jobs
from landscape.runtime.jobs import Job, Lane, Watcher, finished

QUICK = 0.25
"""Seconds for which work may run before the page shows that it is waiting."""

Result = TypeVar("Result")


def make_room() -> None:
    """The bar has one place on every page, so that its coming moves nothing else."""
    st.session_state.bar = st.container(key="progress").empty()


def until(watch: Callable[[], Job], enough: Callable[[Job], bool]) -> Job:
    job = watch()
    while not (finished(job, 0.1) or enough(job)):
        st.session_state.bar.progress(min(job.share, 1.0), job.doing)
        job = watch()
    st.session_state.bar.empty()
    return job


def result(watcher: Watcher, key: Hashable, work: Callable[[], Result], lane: Lane) -> Result:
    if (ready := jobs.at_once(work)) is not None:
        watcher.leave()
        return ready
    watch = partial(watcher.watch, key, jobs.once(work), lane)
    job = watch()
    return job.latest if finished(job, QUICK) else until(watch, lambda _: False).latest
