"""Taking a scene away: into the visitor's lecture, or as a file."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from landscape.errors import InputError
from landscape.export.formats import FORMATS, export
from landscape.scenes.files import LONGEST_NOTES, LONGEST_TITLE, Exhibit, Lecture, Slide
from landscape.scenes.network import Upload
from landscape.ui.author import Author
from landscape.ui.desk import Desk
from landscape.words import plural, sentence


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
        name = f"{desk.scene.subject}-{page}.{ending}"
        download("Download", partial(export, exhibit, ending, upload), name, FORMATS[ending].mime)
        if refusal:
            st.text(f"There is no result to export. {refusal}", width=320)
