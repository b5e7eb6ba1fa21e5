"""QR codes of addresses, which are first cut down so that the back of a hall can scan them."""

import io
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

import segno

from landscape.scenes.links import brief_link, read_link
from landscape.views.registry import OPENING_PAGE, PAGES


def shortened(address: str) -> str:
    parts = urlsplit(address)
    if page := PAGES.get(parts.path.rpartition("/")[2].removesuffix(".html") or OPENING_PAGE):
        presets = page.presets
        fields = dict(parse_qsl(parts.query, keep_blank_values=True))
        language = f"&language={fields.pop('language')}" if "language" in fields else ""
        scene, problems = read_link(fields, presets)
        brief = parts._replace(query=brief_link(scene, presets) + language)
        return address if problems else brief.geturl()
    return address


@lru_cache(64)
def code(address: str) -> bytes:
    """As SVG. An address that no code can hold raises ValueError."""
    out = io.BytesIO()
    segno.make(shortened(address), error="l", micro=False).save(out, "svg", omitsize=True, border=3)
    return out.getvalue()
