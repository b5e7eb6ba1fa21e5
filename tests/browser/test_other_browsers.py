"""Dragging, playing and presenting in WebKit, which is Safari's engine, and in Firefox."""

import contextlib
import json
import os
import re
import subprocess
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait

from landscape.player import assets
from landscape.scenes.links import read_link
from tests.support.programs import program

WATCH = """
    window.errors = [];
    addEventListener("error", (e) => /ResizeObserver/.test(e.message) || errors.push(e.message));
    // As before iOS 17.5.
    delete CanvasRenderingContext2D.prototype.reset;
"""


@contextlib.contextmanager
def webkit():
    screen = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1000x24"]
    service = program("WebKitWebDriver")
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as display:
        env = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}"}
        options = webdriver.WebKitGTKOptions()
        options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
        options.add_argument("--automation")
        try:
            with webdriver.WebKitGTK(options, webdriver.WebKitGTKService(service, env=env)) as one:
                yield one
        finally:
            display.kill()


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


@pytest.mark.slow
@pytest.mark.parametrize("start", [webkit, firefox])
def test_a_race_is_played_dragged_and_presented(start, address):
    with start() as browser:
        until = WebDriverWait(browser, 60, 0.1).until

        def find(selector):
            return until(lambda _: browser.find_element("css selector", selector))

        def box(selector):
            script = "const { x, y, width, height } = arguments[0].getBoundingClientRect();"
            return browser.execute_script(script + "return [x, y, width, height]", find(selector))

        def drawn():
            return read_link(dict(parse_qsl(stage.get_attribute("data-link"))))[0]

        def at_rest(_):
            """Going to full screen lays the stage out several times."""
            before = box(".handle"), box(".picture")
            time.sleep(0.7)
            return (box(".handle"), box(".picture")) == before

        def drag_the_start(right, down):
            until(at_rest)
            before, (x, y, width, height) = drawn().start, box(".handle")
            hand = ActionChains(browser, duration=50)
            hand.w3c_actions.pointer_action.move_to_location(x + width // 2, y + height // 2)
            hand.click_and_hold().move_by_offset(right, down).release().perform()
            until(lambda _: np.allclose(box(".handle")[:2], [x + right, y + down], 0, 4))
            assert drawn().start != before
            ends = [run.path[-1] for run in drawn().race().values()]
            np.testing.assert_allclose(json.loads(stage.get_attribute("data-ends")), ends, 0, 1e-7)

        browser.set_window_size(1600, 1000)
        browser.get(f"{address}/?surface=bowl&steps=200")
        browser.execute_script(WATCH)
        stage = find("[data-stage]")
        until(lambda _: int(stage.get_attribute("data-step")) > 3)
        find(".picture[data-surface=fine]")
        drag_the_start(60, 30)

        ActionChains(browser).send_keys("p").perform()
        find("body[data-mode=present]")
        width, height = browser.execute_script("return [innerWidth, innerHeight]")
        until(lambda _: box(".picture")[3] > 0.65 * height and box(".stage")[2] > 0.95 * width)
        find(".picture[data-surface=fine]")
        assert sum(box(".transport")[1::2]) <= height
        drag_the_start(90, -40)

        # An arrow key that is held down changes the address more often than Safari allows.
        browser.execute_async_script("""
            const [done, handle] = [arguments[0], document.querySelector(".handle")];
            (async () => {
                for (let i = 0; i < 130; i++) {
                    const key = i % 2 && i < 120 ? "ArrowRight" : "ArrowLeft";
                    for (const type of ["keydown", "keyup"])
                        handle.dispatchEvent(new KeyboardEvent(type, { key, bubbles: true }));
                    await new Promise((resolve) => setTimeout(resolve));
                }
                done();
            })();""")
        until(
            lambda _: read_link(dict(parse_qsl(urlsplit(browser.current_url).query)))[0] == drawn()
        )
        if folder := os.environ.get("SCREENSHOTS"):
            browser.save_screenshot(f"{folder}/{start.__name__}.png")
        assert browser.execute_script("return errors") == []


def test_the_player_uses_nothing_that_ios_16_is_known_to_lack():
    sheets = [*assets.FOLDER.glob("styles/*.css"), assets.FOLDER.parent / "ui" / "shell.css"]
    for sheet in sheets:
        text = re.sub(r"/\*.*?\*/", "", sheet.read_text("utf-8"), flags=re.DOTALL)
        nested = re.search(r"[;}]\s*[^@{}\s][^{}]*\{[^{}]*\{|^[^@{}]*\{[^{}]*\{", text)
        assert not nested, (sheet.name, nested[0])
        assert not re.search(r"light-dark\(|\szoom:|@starting-style|@scope", text), sheet.name
    for module in assets.modules():
        late = r"[pP]opover|groupBy|withResolvers|fromAsync|WellFormed|requestIdleCallback"
        assert not re.search(late, module.read_text("utf-8")), module.name
