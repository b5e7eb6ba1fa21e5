"""The address at which others can open a scene, and its QR code."""

import io
import json
import re
from urllib.parse import urlencode, urlsplit

import segno

from landscape.lessons.files import Slide
from landscape.scenes.links import brief_link
from landscape.scenes.network import TABLE
from landscape.views.page_scene import PageScene
from landscape.views.registry import PAGES, address_of_page


def is_on_the_site(shown: PageScene) -> bool:
    """Tells whether a static site can show a scene."""
    scene = shown.scene
    if not PAGES[shown.page].needs_no_server or scene.formula or scene.typed_rules:
        return False
    return not (scene.seed and (scene.noise or scene.particles))


def address_of(slide: Slide, app: str, site: str, language: str) -> str:
    """On the site if it can be. `app` and `site` end in a slash, or are empty."""
    if slide.text_only:
        return ""
    shown = slide.page_scene
    query = f"?{brief_link(shown.scene)}{_task_field(slide)}&language={language}"
    if site and is_on_the_site(shown):
        return site + address_of_page(shown.page, ".html") + query
    return app + address_of_page(shown.page) + query if app and shown.scene.subject != TABLE else ""


def _task_field(slide: Slide) -> str:
    """Makes a link ask the slide's question or goal, as player/shell/slide-links.js does."""
    if not (slide.question or slide.goal):
        return ""
    task = slide.model_dump(
        include={"title", "controls", "goal", "question"}, exclude_defaults=True
    )
    if asked := task.get("question"):
        asked.pop("written_for", None)
        task["question"] = asked if slide.question_holds else {"kind": asked["kind"]}
    return "&" + urlencode({"slide": json.dumps(task, ensure_ascii=False, separators=(",", ":"))})


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    return bool(re.fullmatch(r"(.*\.)?localhost|127\.[\d.]+|0\.0\.0\.0|::1?", host))


def code(address: str) -> bytes:
    """Returns a PNG. An address that no code can hold raises ValueError."""
    out = io.BytesIO()
    segno.make(address, error="l", micro=False).save(out, "png", border=3, scale=8)
    return out.getvalue()
