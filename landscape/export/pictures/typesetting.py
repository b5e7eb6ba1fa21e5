"""Reads a slide's Markdown for a deck, and draws it as a sharp picture where it has mathematics."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import resvg_py
from markdown_it import MarkdownIt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from mdit_py_plugins.dollarmath import dollarmath_plugin
from PIL import Image
from ziamath.zmath import Latex

from landscape.export.pictures.lettering import UNBROKEN, families
from landscape.text.messages import CHINESE

SCALE = 4
"""Pixels to a point."""
INK = "#000000"
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .disable(["image", "code"])
    .use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
)
_PUNCTUATION = "[\u3000-\u303f\uff00-\uff65“”]"
_CHINESE_TEXT = re.compile(rf"\\text\{{([^{{}}]*{CHINESE}[^{{}}]*)\}}")


class Piece(NamedTuple):
    text: str
    bold: bool = False
    italic: bool = False
    formula: bool = False
    displayed: bool = False


Line = list[Piece]


def lines_of(text: str, plain: bool) -> list[Line]:
    """Splits a text where it has breaks of its own. player/slides/typesetting.js reads the same."""
    if plain:
        return [[Piece(line)] for line in text.splitlines()]
    text = re.sub(r"\$\$.+?\$\$", lambda found: " ".join(found[0].split()), text, flags=re.S)
    # CommonMark ends no emphasis after Chinese punctuation, unless something stands between.
    text = re.sub(rf"(?<={_PUNCTUATION})(?=\*)|(?<=\*)(?={_PUNCTUATION})", "\u200b", text)
    lines: list[Line] = [[]]
    bold = italic = 0
    for token in (part for one in _MARKDOWN.parse(text) for part in one.children or [one]):
        bold += token.nesting * bool(re.match(r"strong|h\d", token.tag))
        italic += token.nesting * (token.tag == "em")
        content, displayed = token.content.replace("\u200b", ""), token.markup == "$$"
        if token.type == "list_item_open":
            lines[-1].append(Piece(f"{token.info}. " if token.info else "• "))
        elif displayed:
            lines += [[Piece(content, formula=True, displayed=True)], []]
        elif token.type == "fence":
            lines += [*lines_of(content, plain=True), []]
        elif content:
            lines[-1].append(Piece(content, bold > 0, italic > 0, token.type == "math_inline"))
        elif token.tag == "br" or (token.block and token.nesting < 0):
            lines.append([])
    return [line for line in lines if "".join(piece.text for piece in line).strip()]


def picture(lines: Sequence[Line], box: tuple[float, float], sizes: Sequence[int]) -> Image.Image:
    """Fills a box of that many points, in the first size of type that fits, or else the last."""
    fonts = families("".join(piece.text for line in lines for piece in line))
    for size in sizes:
        figure = Figure((box[0] / 72, box[1] / 72), 72 * SCALE, facecolor="none")
        canvas: Any = FigureCanvasAgg(figure)
        top = box[1] * SCALE
        for line in lines:
            boxes = [_box(figure, part, size, fonts) for piece in line for part in _parts(piece)]
            top = _place(figure, boxes, top, size * SCALE, centred=line[0].displayed)
        if top >= 0:
            break
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba()))


def _parts(piece: Piece) -> Iterator[Piece]:
    """Yields what may not be broken. Chinese leaves a formula, since the math font has none."""
    if not piece.formula:
        words = [" "] * piece.text.startswith(" ") + UNBROKEN.findall(piece.text)
        yield from (piece._replace(text=word) for word in words)
        return
    parts = _CHINESE_TEXT.split(piece.text)
    if any(part.count("{") != part.count("}") for part in parts):
        yield from _parts(Piece(piece.text))
        return
    yield from (piece._replace(text=p, formula=not i % 2) for i, p in enumerate(parts) if p.strip())


class _Box(NamedTuple):
    """A word or a formula, in pixels."""

    content: Any
    width: float
    above: float
    below: float


def _box(figure: Any, piece: Piece, size: int, fonts: list[str]) -> _Box:
    if piece.formula and (drawn := _formula(piece, size * SCALE)):
        return drawn
    style = {"weight": "bold" if piece.bold else None, "style": "italic" if piece.italic else None}
    words = figure.text(0, 0, piece.text, size=size, family=fonts, parse_math=False, **style)
    words.set(transform=None, color=INK)
    measure = figure.canvas.get_renderer().get_text_width_height_descent
    # Spaces at the ends have no ink, and so no width unless something stands beside them.
    widths = [
        measure(text, words.get_fontproperties(), False)[0] for text in (f"|{piece.text}|", "||")
    ]
    return _Box(words, widths[0] - widths[1], 0, 0)


def _formula(piece: Piece, size: int) -> _Box | None:
    try:
        math = Latex(piece.text, size=1.1 * size, inline=not piece.displayed, color=INK)
        tree = math.svgxml()
        image = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=math.svg()))))
    except Exception:  # Bad LaTeX raises many types. It is then written as it was typed.
        return None
    above = -float(tree.attrib["viewBox"].split()[1])
    return _Box(np.asarray(image), image.width, above, image.height - above)


def _place(figure: Any, boxes: list[_Box], top: float, size: float, centred: bool) -> float:
    """Sets the boxes in rows under `top`, and returns where the last row ends."""
    rows: list[list[_Box]] = [[]]
    for box in boxes:
        if rows[-1] and sum(one.width for one in rows[-1]) + box.width > figure.bbox.width:
            rows.append([])
        rows[-1].append(box)
    for row in rows:
        baseline = top - max(0.95 * size, *(box.above for box in row))
        left = (figure.bbox.width - sum(box.width for box in row)) / 2 * centred
        for box in row:
            if isinstance(box.content, np.ndarray):
                figure.figimage(box.content, round(left), round(baseline - box.below))
            else:
                box.content.set_position((left, baseline))
            left += box.width
        top = baseline - max(0.3 * size, *(box.below for box in row)) - 0.3 * size * centred
    return top
