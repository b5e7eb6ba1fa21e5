"""A font and line breaks for Chinese text in Matplotlib, whose own font has no Chinese."""

import contextlib
import re

from matplotlib import font_manager

from landscape.text.errors import InputError
from landscape.text.messages import CHINESE, tr

LATIN = "DejaVu Sans"
CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Source Han Sans CN"),
    *("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Heiti SC", "SimHei"),
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback", "Arial Unicode MS"),
    # Before 3.11, Matplotlib sees only the first face of a collection, which in Noto is this one.
    "Noto Sans CJK JP",
)
"""The best first."""
UNBROKEN = re.compile(
    rf"(?:\S = )?（?(?:{CHINESE}|(?:(?!{CHINESE})\S){{1,40}})[，。、；：？！）]*\s*"
)


def families(text: str) -> list[str]:
    """Returns the fonts that this text needs."""
    if not re.search(CHINESE, text):
        return [LATIN]
    # Matplotlib lists the fonts once, and would never notice one that was installed since.
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with contextlib.suppress(OSError, RuntimeError):
            manager.addfont(path)
    installed = manager.get_font_names()
    if not (found := [name for name in CHINESE_FONTS if name in installed]):
        raise InputError(
            tr(
                "this picture has Chinese text, and the computer that runs Landscape has no "
                "Chinese "
                "font. Install Noto Sans CJK (on Debian or Ubuntu, fonts-noto-cjk), or export HTML"
            )
        )
    return [LATIN, found[0]]


def columns_of(text: str) -> int:
    """Returns the width of the text in columns. A Chinese character takes two."""
    return len(text) + len(re.findall(CHINESE, text))


def wrapped(text: str, columns: int) -> str:
    """Breaks lines at spaces and between Chinese characters."""
    lines = [""]
    for piece in UNBROKEN.findall(text):
        longer = (lines[-1] + piece).rstrip()
        if lines[-1] and columns_of(longer) > columns:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)
