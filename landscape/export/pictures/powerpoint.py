"""A lecture as a PowerPoint deck, with a video of each scene."""

import contextlib
import io
from collections.abc import Callable, Sequence
from typing import Any

from PIL import Image
from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from landscape.export.pictures.animations import images, video
from landscape.export.pictures.contents import Contents
from landscape.export.pictures.lettering import wrapped
from landscape.export.pictures.typesetting import Line, Piece, lines_of, picture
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
WHOLE: Box = 24, 64, 912, 460
"""For a slide that is text alone."""
NOTE_SIZES, WHOLE_SIZES = (18, 16, 14), (24, 22, 20, 18, 16, 14)
TITLE_AND_CONTENT = 1


def deck(
    lecture: Lecture,
    language: str,
    contents_of: Callable[[Slide, bool], Contents],
    address_of: Callable[[Slide], str],
) -> bytes:
    """Writes a lecture as a PowerPoint file.

    A question becomes two slides, unanswered and then answered. A slide that is refused says so,
    and the rest are kept.
    """
    file: Any = Presentation()
    file.slide_width, file.slide_height = map(Pt, SLIDE)
    about = file.core_properties
    about.title, about.author, about.last_modified_by, about.comments = lecture.title, "", "", ""
    layout = _only_layout(file)
    for index, slide in enumerate(lecture.slides):
        with progress.part(tr("Drawing the slides"), index, len(lecture.slides)):
            for answered in (False, True) if slide.question else (True,):
                page = file.slides.add_slide(layout)
                _add_words(page, slide, language, answered)
                _add_link(page, address_of(slide), language)
                try:
                    if not slide.text_only:
                        _add_scene(page, contents_of(slide, answered), language)
                except InputError as error:
                    _text_box(page, SCENE, translate(sentence(error.message), language), 18)
    _complete(file)
    file.save(out := io.BytesIO())
    return out.getvalue()


def _complete(file: Any) -> None:
    """Mends two faults of python-pptx, for which Keynote is said to refuse a file."""
    root = file.part._element
    del root.sldSz.attrib["type"]
    master = file.part.relate_to(file.part.notes_master_part, RELATIONSHIP_TYPE.NOTES_MASTER)
    listing = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{master}"/>'
    root.sldMasterIdLst.addnext(parse_xml(f"{listing}</p:notesMasterIdLst>"))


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


def _add_words(page: Any, slide: Slide, language: str, answered: bool) -> None:
    """Adds a slide's title and notes. The speaker's notes have those whole, however long."""
    title, body = page.placeholders
    one_line = "\n" not in wrapped(slide.title, 52)
    _fill(title, [[Piece(slide.title, bold=True)]], 28 if one_line else 18)
    lines, equation = (lines_of(text, slide.plain) for text in (slide.notes, slide.equation))
    if not slide.text_only:
        equation = [[piece for line in equation for piece in (Piece(",   "), *line)][1:]]
    lines += filter(None, equation)
    asked, spoken = slide.question, [slide.speaker_notes, slide.notes, slide.equation]
    if asked:
        standard = translate(standard_question(asked.kind, slide.scene), language)
        own = [asked.text or standard, asked.answer * answered]
        spoken += own if slide.question_holds else [standard]
    if asked and slide.text_only:
        marks = ["✓" if answered and i == asked.right else "○" for i in range(len(asked.options))]
        options = map(" ".join, zip(marks, asked.options, strict=True))
        lines += [[Piece(text)] for text in (asked.text, *options, asked.answer * answered) if text]
    page.notes_slide.notes_text_frame.text = "\n".join(filter(None, spoken))

    box, sizes = (WHOLE, WHOLE_SIZES) if slide.text_only else (NOTES, NOTE_SIZES)
    if any(piece.formula for line in lines for piece in line):
        body.element.getparent().remove(body.element)
        # A picture cannot be cut short with a sign, so it may take smaller type.
        drawn = picture(lines, box[2:], [*sizes, 12, 10, 8])
        shape = page.shapes.add_picture(_png(drawn), *map(Pt, box))
        shape.element.nvPicPr.cNvPr.set(
            "descr", " ".join(f"{slide.notes} {slide.equation}".split())
        )
    else:
        body.left, body.top, body.width, body.height = map(Pt, box)
        _fill(body, *_fitted(lines, box, sizes))
        body.text_frame.vertical_anchor = MSO_ANCHOR.TOP


def _fitted(lines: list[Line], box: Box, sizes: Sequence[int]) -> tuple[list[Line], int]:
    """Returns the largest size of type that fits; or the smallest, with the text cut short."""
    texts = ["".join(piece.text for piece in line) for line in lines]
    for size in sizes:
        most, columns = int(box[3] / (1.2 * size)), int(2.07 * box[2] / size)
        rows = [row for text in texts for row in wrapped(text, columns).split("\n")]
        if len(rows) <= most:
            return lines, size
    return lines_of("\n".join(rows[:most]) + " …", plain=True), size


def _fill(shape: Any, lines: list[Line], size: int) -> None:
    frame = shape.text_frame
    frame.text, frame.word_wrap, frame.auto_size = "\n" * (len(lines) - 1), True, MSO_AUTO_SIZE.NONE
    frame.margin_top = frame.margin_bottom = frame.margin_left = 0
    for paragraph, line in zip(frame.paragraphs, lines, strict=False):
        paragraph.alignment, paragraph.space_before = PP_ALIGN.LEFT, Pt(0)
        # The library has no setting for a paragraph without a bullet.
        style = paragraph._p.get_or_add_pPr()
        style.attrib.update({"marL": "0", "indent": "0"})
        style.append(style.makeelement(style.tag.replace("pPr", "buNone")))
        for piece in line:
            run = paragraph.add_run()
            run.text, run.font.size = piece.text, Pt(size)
            run.font.bold, run.font.italic = piece.bold, piece.italic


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
        mp4, last, seconds = video(shown, language, PIXELS)
        movie = page.shapes.add_movie(io.BytesIO(mp4), *map(Pt, SCENE), _png(last), "video/mp4")
        _play_on_next(page, movie.shape_id, seconds)


def _play_on_next(page: Any, shape: int, seconds: float) -> None:
    """Makes the video the slide's first animation, which a clicker's Next then starts."""

    def step(attributes: str, delay: str, inside: str) -> str:
        start = f'<p:stCondLst><p:cond delay="{delay}"/></p:stCondLst>'
        children = f"<p:childTnLst>{inside}</p:childTnLst>"
        return f'<p:par><p:cTn {attributes} fill="hold">{start}{children}</p:cTn></p:par>'

    def turned(way: str) -> str:
        condition = (
            f'<p:cond evt="on{way.title()}" delay="0"><p:tgtEl><p:sldTgt/></p:tgtEl></p:cond>'
        )
        return f"<p:{way}CondLst>{condition}</p:{way}CondLst>"

    play = (
        f'<p:cmd type="call" cmd="playFrom(0.0)"><p:cBhvr><p:cTn id="7" dur="{1000 * seconds:.0f}"'
        f' fill="hold"/><p:tgtEl><p:spTgt spid="{shape}"/></p:tgtEl></p:cBhvr></p:cmd>'
    )
    effect = 'id="6" presetID="1" presetClass="mediacall" presetSubtype="0" nodeType="clickEffect"'
    steps = step('id="4"', "indefinite", step('id="5"', "0", step(effect, "0", play)))
    sequence = (
        f'<p:seq {nsdecls("p")} concurrent="1" nextAc="seek"><p:cTn id="3" dur="indefinite"'
        f' nodeType="mainSeq"><p:childTnLst>{steps}</p:childTnLst></p:cTn>'
        f"{turned('prev')}{turned('next')}</p:seq>"
    )
    page.element.xpath("p:timing//p:childTnLst")[0].insert(0, parse_xml(sequence))


def _png(image: Image.Image) -> io.BytesIO:
    image.save(out := io.BytesIO(), "png")
    out.seek(0)
    return out
