"""The Lessons page."""

from html import escape

import streamlit as st

from landscape.lessons.library import LANGUAGES, LESSONS, lesson, words
from landscape.ui import controls, share, stage
from landscape.ui.lectern import Course
from landscape.ui.widgets import choice


def show() -> None:
    desk = controls.sit_at(Course, "lessons")
    said = words(desk.language)
    labels = said["labels"]
    with st.sidebar:
        titles = {name: lesson(name, desk.language).title for name in LESSONS}
        choice(st.radio, desk, "lesson", labels["lesson"], titles, desk.name)
        hidden = {"horizontal": True, "label_visibility": "collapsed"}
        choice(st.radio, desk, "language", "Language", LANGUAGES, desk.language, **hidden)
        with st.popover(labels["notation"], width="stretch"):
            rows = (
                f"<dt>{escape(k)}</dt><dd>{escape(v)}</dd>" for k, v in said["notation"].items()
            )
            st.html(f'<dl class="notation">{"".join(rows)}</dl>')
        if st.button(labels["copy"], width="stretch"):
            share.collect(desk.lecture)
        share.offer(labels["download"], lambda: desk.lecture, "html", desk.name)
    stage.draw(desk, desk.page_scene.page, slide=desk.slide)
