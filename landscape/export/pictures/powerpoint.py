"""A lecture as a PowerPoint deck, with a video of each scene."""

import contextlib
import io
from collections.abc import Callable
from typing import Any

from PIL import Image
from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Pt

from landscape.export.pictures.animations import images, video
from landscape.export.pictures.contents import Contents
from landscape.export.pictures.lettering import wrapped
from landscape.export.web import addresses
from landscape.lessons.files import Lecture, Slide
from landscape.runtime import progress
from landscape.text.catalogues import translate
from landscape.text.errors import InputError
from landscape.text.messages import sentence, tr
from landscape.views.answers import standard_question

Box = tuple[float, float, float, float]
"""Left, top, width and height, in points."""

SLIDE = 960, 540
TITLE: Box = 24, 8, 800, 44
NOTES: Box = 24, 52, 800, 86
CODE: Box = 836, 8, 110, 110
LINK: Box = 816, 116, 144, 22
SCENE: Box = 0, 140, 960, 400
PIXELS = 1920, 800
"""The scene is as wide as the slide, so that its lettering keeps its size."""
NOTE_SIZES = {18: (3, 92), 16: (4, 104), 14: (5, 118)}
"""The lines and columns that fit, by the size of type."""
TITLE_AND_CONTENT = 1


def deck(
    lecture: Lecture,
    language: str,
    contents_of: Callable[[Slide], Contents],
    address_of: Callable[[Slide], str],
) -> bytes:
    """Writes a lecture as a PowerPoint file.

    A slide that is refused says so, and the rest are kept.
    """
    file: Any = Presentation()
    file.slide_width, file.slide_height = map(Pt, SLIDE)
    about = file.core_properties
    about.title, about.author, about.last_modified_by, about.comments = lecture.title, "", "", ""
    layout = _only_layout(file)
    for index, slide in enumerate(lecture.slides):
        with progress.part(tr("Drawing the slides"), index, len(lecture.slides)):
            page = file.slides.add_slide(layout)
            _add_words(page, slide, language)
            _add_link(page, address_of(slide), language)
            try:
                _add_scene(page, contents_of(slide), language)
            except InputError as error:
                _text_box(page, SCENE, translate(sentence(error.message), language), 18)
    file.save(out := io.BytesIO())
    return out.getvalue()


def _only_layout(file: Any) -> Any:
    """Returns the one layout that is kept, with its boxes moved from their 4:3 places to ours.

    New slides that a lecturer adds then get our places too.
    """
    layout = file.slide_layouts[TITLE_AND_CONTENT]
    for other in [one for one in file.slide_layouts if one.name != layout.name]:
        file.slide_layouts.remove(other)
    for holder in file.slide_master, layout:
        title, body, *footers = holder.placeholders
        for shape, box in (title, TITLE), (body, NOTES):
            shape.left, shape.top, shape.width, shape.height = map(Pt, box)
        for shape in footers:
            shape.element.getparent().remove(shape.element)
    return layout


def _add_words(page: Any, slide: Slide, language: str) -> None:
    """Adds a slide's title and notes.

    Notes too long for the slide are whole in the speaker's notes.
    """
    title, body = page.placeholders
    one_line = "\n" not in wrapped(slide.title, 52)
    _fill(title, slide.title, 28 if one_line else 18, bold=True)
    text = "\n".join(filter(None, [slide.notes, slide.equation.replace("\n", ",   ")]))
    for size in NOTE_SIZES:
        most, columns = NOTE_SIZES[size]
        lines = [row for part in text.splitlines() for row in wrapped(part, columns).split("\n")]
        if len(lines) <= most:
            break
    _fill(body, text if len(lines) <= most else "\n".join(lines[:most]) + " …", size)
    body.text_frame.vertical_anchor = MSO_ANCHOR.TOP
    spoken = [slide.notes, slide.equation]
    if asked := slide.question:
        standard = translate(standard_question(asked.kind, slide.scene), language)
        spoken += [asked.text or standard, asked.answer] if slide.question_holds else [standard]
    page.notes_slide.notes_text_frame.text = "\n".join(filter(None, spoken))


def _fill(shape: Any, text: str, size: int, bold: bool = False) -> None:
    frame = shape.text_frame
    frame.text, frame.word_wrap, frame.auto_size = text, True, MSO_AUTO_SIZE.NONE
    frame.margin_top = frame.margin_bottom = frame.margin_left = 0
    for paragraph in frame.paragraphs:
        paragraph.alignment, paragraph.space_before = PP_ALIGN.LEFT, Pt(0)
        # The library has no setting for a paragraph without a bullet.
        style = paragraph._p.get_or_add_pPr()
        style.attrib.update({"marL": "0", "indent": "0"})
        style.append(style.makeelement(style.tag.replace("pPr", "buNone")))
        for run in paragraph.runs:
            run.font.size, run.font.bold = Pt(size), bold


def _text_box(page: Any, box: Box, text: str, size: int) -> Any:
    frame = page.shapes.add_textbox(*map(Pt, box)).text_frame
    frame.text, frame.word_wrap, frame.vertical_anchor = text, True, MSO_ANCHOR.MIDDLE
    [paragraph] = frame.paragraphs
    paragraph.alignment, paragraph.runs[0].font.size = PP_ALIGN.CENTER, Pt(size)
    return paragraph.runs[0]


def _add_link(page: Any, address: str, language: str) -> None:
    if not address:
        return
    _text_box(page, LINK, translate(tr("Open it live"), language), 14).hyperlink.address = address
    # No phone reaches a loopback address, and no code holds a very long one.
    if not addresses.is_loopback(address):
        with contextlib.suppress(ValueError):
            code = io.BytesIO(addresses.code(address))
            page.shapes.add_picture(code, *map(Pt, CODE)).click_action.hyperlink.address = address


def _add_scene(page: Any, shown: Contents, language: str) -> None:
    if len(shown.marks) == 1:
        [image] = images(shown, language, PIXELS, [0])
        page.shapes.add_picture(_png(image), *map(Pt, SCENE))
    else:
        mp4, last = video(shown, language, PIXELS)
        page.shapes.add_movie(io.BytesIO(mp4), *map(Pt, SCENE), _png(last), "video/mp4")


def _png(image: Image.Image) -> io.BytesIO:
    image.save(out := io.BytesIO(), "png")
    out.seek(0)
    return out
