"""Taking a scene away: into the visitor's lecture, or as a file."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from landscape.export.formats import FORMATS, export
from landscape.runtime import jobs
from landscape.scenes.files import LONGEST_NOTES, LONGEST_TITLE, Lecture, PageScene, Slide
from landscape.scenes.network import Upload
from landscape.text.errors import InputError
from landscape.text.numbers import plural, sentence
from landscape.ui.author import Author
from landscape.ui.desk import Desk

LONGEST_EXPORT = 180
"""Seconds, with the wait for its turn."""


def author() -> Author:
    desks = st.session_state.desks
    if Author.__name__ not in desks:
        desks[Author.__name__] = Author.new()
    return desks[Author.__name__]


def collect(more: Lecture) -> None:
    try:
        author().add(more)
        st.toast(f"My lecture now has {plural(len(author().lecture.slides), 'slide')}.")
    except InputError as error:
        st.toast(sentence(str(error)))


def offer(
    label: str,
    source: Callable[[], PageScene | Lecture],
    ending: str,
    name: str,
    upload: Upload = None,
) -> None:
    """A button for a file, which is made only when it is asked for."""
    kind = FORMATS[ending]

    def make() -> bytes:
        return (_in_turn if kind.computed else export)(source(), ending, upload)

    if kind.computed and jobs.EXPORTS.full:
        st.button(f"{jobs.BUSY}: try again", width="stretch")
    else:
        file, icon = f"{name}.{ending}", ":material/download:"
        st.download_button(
            label, make, file, kind.mime, on_click="ignore", icon=icon, width="stretch"
        )


def _in_turn(source: PageScene | Lecture, ending: str, upload: Upload) -> bytes:
    watcher, work = jobs.Watcher(), jobs.once(partial(export, source, ending, upload))
    key = ending, source.saved(), upload
    for _ in range(LONGEST_EXPORT):
        if jobs.finished(job := watcher.watch(key, work, jobs.EXPORTS), 1):
            return job.latest
    raise InputError(f"the export took over {LONGEST_EXPORT} s. `landscape export` has no limit")


def controls(desk: Desk[Any], page: str, upload: Upload, refusal: str) -> None:
    """`refusal` says why the scene has no result, if it has none."""
    box = st.popover("Share", key="share", on_change="rerun")
    if not box.open:
        return
    page_scene = PageScene(page, desk.scene)
    with box:
        with st.form("collect", clear_on_submit=True, border=False, width=320):
            title = st.text_input("Title", "", LONGEST_TITLE, placeholder=page_scene.title)
            notes = st.text_area("Notes", "", 80, LONGEST_NOTES)
            if st.form_submit_button("Add to my lecture", width="stretch"):
                slide = Slide(
                    title=title or page_scene.title, notes=notes, page=page, scene=desk.scene
                )
                collect(Lecture(slides=(slide,)))
        offered = ["json"] if refusal else list(FORMATS)
        ending = st.selectbox(
            "Export as",
            offered,
            format_func=lambda name: FORMATS[name].label,
            key="ending",
            persist_state="session",
        )
        offer("Download", lambda: page_scene, ending, f"{desk.scene.subject}-{page}", upload)
        if refusal:
            st.text(f"There is no result to export. {refusal}", width=320)
