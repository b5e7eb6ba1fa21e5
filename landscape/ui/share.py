"""Taking a scene away: into the visitor's lecture, or as a file."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import streamlit as st

from landscape import jobs
from landscape.errors import InputError
from landscape.export.formats import FORMATS, export
from landscape.scenes.files import LONGEST_NOTES, LONGEST_TITLE, Exhibit, Lecture, Slide
from landscape.scenes.network import Upload
from landscape.ui.author import Author
from landscape.ui.desk import Desk
from landscape.words import plural, sentence

LONGEST_EXPORT = 180


def collect(more: Lecture) -> None:
    author = st.session_state.desks.setdefault(Author.__name__, Author.from_link({}))
    try:
        author.add(more)
        st.toast(f"My lecture now has {plural(len(author.lecture.slides), 'slide')}.")
    except InputError as error:
        st.toast(sentence(str(error)))


def download(label: str, make: Callable[[], bytes], name: str, mime: str) -> None:
    """The file is made only when it is asked for."""
    icon = ":material/download:"
    st.download_button(label, make, name, mime, on_click="ignore", icon=icon, width="stretch")


def exported(key: Hashable, source: Exhibit | Lecture, ending: str, upload: Upload) -> bytes:
    """Waits its turn, for as long as a browser waits for the file."""
    watcher, work = jobs.Watcher(), jobs.once(partial(export, source, ending, upload))
    for _ in range(LONGEST_EXPORT):
        if jobs.finished(job := watcher.watch(key, work, jobs.EXPORTS), 1):
            return job.latest
    raise InputError(f"the export took over {LONGEST_EXPORT} s. `landscape export` has no limit")


def offer(label: str, source: Exhibit | Lecture, ending: str, upload: Upload, name: str) -> None:
    def make() -> bytes:
        if FORMATS[ending].computed:
            return exported((ending, source.saved(), upload), source, ending, upload)
        return export(source, ending)

    if jobs.EXPORTS.full and FORMATS[ending].computed:
        st.button(f"{jobs.BUSY}: try again", width="stretch")
    else:
        download(label, make, f"{name}.{ending}", FORMATS[ending].mime)


def controls(desk: Desk[Any], page: str, upload: Upload, refusal: str) -> None:
    """`refusal` says why the scene has no result, if it has none."""
    box = st.popover("Share", key="share", on_change="rerun")
    if not box.open:
        return
    exhibit = Exhibit(page, desk.scene)
    with box:
        with st.form("collect", clear_on_submit=True, border=False, width=320):
            title = st.text_input("Title", "", LONGEST_TITLE, placeholder=exhibit.title)
            notes = st.text_area("Notes", "", 80, LONGEST_NOTES)
            if st.form_submit_button("Add to my lecture", width="stretch"):
                slide = Slide(
                    title=title or exhibit.title, notes=notes, page=page, scene=desk.scene
                )
                collect(Lecture(slides=(slide,)))
        offered = ["json"] if refusal else list(FORMATS)
        ending = st.selectbox("Export as", offered, format_func=lambda name: FORMATS[name].label)
        offer("Download", exhibit, ending, upload, f"{desk.scene.subject}-{page}")
        if refusal:
            st.text(f"There is no result to export. {refusal}", width=320)
