"""The address at which others can open a scene, and its QR code."""

import io
import re
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

import segno

from landscape.scenes.links import brief_link, read_link, write_link
from landscape.scenes.network import TABLE
from landscape.views.page_scene import PageScene
from landscape.views.registry import PAGES, address_of_page, page_at


def is_on_the_site(shown: PageScene) -> bool:
    """Tells whether a static site can show a scene."""
    scene = shown.scene
    if not PAGES[shown.page].needs_no_server or scene.formula or scene.typed_rules:
        return False
    return not (scene.seed and (scene.noise or scene.particles))


def address_of(shown: PageScene, app: str, site: str, language: str) -> str:
    """On the site if it can be. `app` and `site` end in a slash, or are empty."""
    query = f"?{write_link(shown.scene)}&language={language}"
    if site and is_on_the_site(shown):
        return site + address_of_page(shown.page, ".html") + query
    return app + address_of_page(shown.page) + query if app and shown.scene.subject != TABLE else ""


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    return bool(re.fullmatch(r"(.*\.)?localhost|127\.[\d.]+|0\.0\.0\.0|::1?", host))


def shortened(address: str) -> str:
    """Without default values, so that the back of a hall can scan it."""
    parts = urlsplit(address)
    if page := PAGES.get(page_at(parts.path)):
        presets = page.presets
        fields = dict(parse_qsl(parts.query, keep_blank_values=True))
        language = f"&language={fields.pop('language')}" if "language" in fields else ""
        scene, problems = read_link(fields, presets)
        brief = parts._replace(query=brief_link(scene, presets) + language)
        return address if problems else brief.geturl()
    return address


@lru_cache(64)
def code(address: str, kind: str = "svg") -> bytes:
    """An address that no code can hold raises ValueError."""
    out, size = io.BytesIO(), {"omitsize": True} if kind == "svg" else {"scale": 8}
    segno.make(shortened(address), error="l", micro=False).save(out, kind, border=3, **size)
    return out.getvalue()
