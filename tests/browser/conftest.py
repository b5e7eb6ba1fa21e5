import contextlib
import os

import pytest
from playwright.sync_api import Error

from tests.support.harness import CHROMIUM, PROJECTOR, chromium
from tests.support.visitor import Visitor


@pytest.fixture(scope="package")
def browser():
    with contextlib.ExitStack() as stack:
        try:
            running = stack.enter_context(chromium())
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("needs Chromium: put it on PATH, or run `playwright install chromium`")
        yield running


@pytest.fixture(scope="package")
def profile(browser, tmp_path_factory):
    """Only a profile on disk keeps compiled scripts, which halves the time to open a page."""
    folder = tmp_path_factory.mktemp("profile")
    with browser.browser_type.launch_persistent_context(folder, **CHROMIUM) as context:
        # Each new tab starts as a new visitor, and a reload does not.
        context.add_init_script(
            "try { sessionStorage.used || localStorage.clear(); sessionStorage.used = 1 } catch {}"
        )
        yield context


@pytest.fixture
def visit(browser, profile, address):
    """Opens the app. A script error or a request to another host fails the test.

    Races do not start by themselves, since drawing one in software takes a whole core.
    """
    visitors = []

    def open_page(
        query="", at=address, path="", prepare=None, viewport=PROJECTOR, has_touch=False, **media
    ):
        page = browser.new_page(has_touch=True) if has_touch else profile.new_page()
        page.set_viewport_size(viewport)
        page.emulate_media(**{"reduced_motion": "reduce", **media})
        if prepare:
            prepare(page)
        visitors.append(Visitor(page, at))
        return visitors[-1].open(f"{path}?{query}")

    yield open_page
    for visitor in visitors:
        visitor.page.close()
    profile.clear_cookies()
    for visitor in visitors:
        assert visitor.errors == []
        assert [url for url in visitor.requests if not url.startswith(visitor.own)] == []
