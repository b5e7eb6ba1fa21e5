import contextlib
import os

import pytest
from playwright.sync_api import Error

from tests.browser.visitor import Visitor
from tests.harness import PROJECTOR, chromium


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


@pytest.fixture
def visit(browser, address):
    """Opens the app. A script error or a request to another host fails the test."""
    visitors = []

    def open_page(query="", at=address, path="", prepare=None, **options):
        page = browser.new_page(**{"viewport": PROJECTOR, **options})
        if prepare:
            prepare(page)
        visitors.append(Visitor(page, at))
        return visitors[-1].open(f"{path}?{query}")

    yield open_page
    for visitor in visitors:
        visitor.page.close()
    for visitor in visitors:
        assert visitor.errors == []
        assert [url for url in visitor.requests if not url.startswith(visitor.own)] == []
