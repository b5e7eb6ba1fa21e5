"""Uses the page with a mouse, and reads it from its pixels and from the numbers on its axes."""

import io
import json
import re
import time
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from PIL import Image, ImageColor
from playwright.sync_api import Error, expect

from landscape.scenes.links import read_link
from landscape.scenes.presets import EXPERIMENT_PRESETS, NETWORK_PRESETS, SURFACE_PRESETS

expect.set_options(timeout=30_000)

NOTE_CANVAS_TEXT = """
    window.painted = new Set();
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        painted.add(text);
        fillText.call(this, text, ...rest);
    };
"""


NOTE_TICKS = """{
    const { fillText, reset } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.reset = function () {
        this.canvas.ticks = [];
        reset.call(this);
    };
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y, ...rest) {
        const value = Number(text.replace("−", "-"));
        if (Number.isFinite(value)) this.canvas.ticks?.push([this.textAlign, value, x, y]);
        fillText.call(this, text, x, y, ...rest);
    };
}"""


class Visitor:
    def __init__(self, page, address):
        self.page, self.address = page, address
        origin = "http://" + urlsplit(address).netloc
        self.own = (origin, f"blob:{origin}", "data:")
        self.stage = page.locator("[data-stage]")
        self.errors, self.requests = [], []
        page.add_init_script(NOTE_TICKS)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))

    def open(self, link):
        self.page.goto(f"{self.address}/{link}")
        self.settle()
        return self

    def settle(self):
        """Waits for the whole result, and for its fine surface and its mathematics."""
        self.page.evaluate("new Promise((r) => requestAnimationFrame(() => setTimeout(r)))")
        whole = "[data-stage]:not([data-pending], :has(.typeset[aria-busy]))"
        drawn = ":is(.picture[data-surface=fine], .board:not([hidden]), .from-side)"
        try:
            shown = f"{whole}:not([data-revision='0'], .empty) {drawn}, {whole}.empty > .slide"
            either = f"{shown}, .gallery:not([hidden]), .fault:not([hidden])"
            self.page.wait_for_selector(either, state="attached", timeout=180_000)
            assert not self.page.locator(".fault:not([hidden])").count(), "the server raised"
        except Error as error:
            error.add_note(f"{self.errors} on a page that says: {self.page.inner_text('body')}")
            raise

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, f"still not so at {self.page.url}"
            self.page.wait_for_timeout(50)

    @property
    def scene(self):
        """The scene in the address bar."""
        query = dict(parse_qsl(urlsplit(self.page.url).query))
        query.pop("language", None)
        presets = next(
            (s for s in (NETWORK_PRESETS, EXPERIMENT_PRESETS) if s.kind.SUBJECT in query),
            SURFACE_PRESETS,
        )
        scene, problems = read_link(query, presets)
        assert problems == []
        return scene

    @property
    def step(self):
        return int(self.stage.get_attribute("data-step"))

    @property
    def revision(self):
        return int(self.stage.get_attribute("data-revision"))

    @property
    def ends(self):
        return np.array(json.loads(self.stage.get_attribute("data-ends")))

    @property
    def drawn(self):
        """The scene that is drawn, which is ahead of the address while a hand moves."""
        link = self.stage.get_attribute("data-link")
        scene, problems = read_link(dict(parse_qsl(link, keep_blank_values=True)))
        assert problems == []
        return scene

    def draws_the_engines_race(self, condition):
        """Waits for a scene of which the condition holds, and compares where its runs end."""
        self.until(lambda: condition(self.drawn))
        expected = [run.path[-1] for run in self.drawn.race().values()]
        np.testing.assert_allclose(self.ends, expected, 1e-7, 1e-7)

    def type_number(self, name, value):
        box = self.page.get_by_role("spinbutton", name=name)
        box.fill(str(value))
        box.press("Enter")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def go(self, name):
        """To a page, by the navigation."""
        link = self.page.locator(f"nav.pages a[name={name}]")
        link.wait_for(state="attached")
        if not link.is_visible():
            self.page.locator("nav.pages details", has=self.page.locator(f"[name={name}]")).locator(
                "summary"
            ).click()
        link.click()

    def unfold(self, title):
        self.page.get_by_text(title, exact=True).click()

    def row(self, label):
        return self.page.locator(f'[data-run="{label}"]')

    def panel(self, title):
        return self.page.locator(f'[data-panel="{title}"]')

    def fact(self, label):
        return self.page.locator(f'[data-fact="{label}"] dd')

    def seek(self, step):
        self.page.locator("input[name=step]").fill(str(step))
        expect(self.stage).to_have_attribute("data-step", str(step))

    def choose(self, label, title):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(label=title)

    def hold(self, *pixels):
        """Presses at the first pixel and moves through the rest, without letting go."""
        self.page.mouse.move(*pixels[0])
        self.page.mouse.down()
        for pixel in pixels[1:]:
            self.page.mouse.move(*pixel, steps=4)

    def hold_slider(self, name, share):
        box = self.page.locator(f'input[name="{name}"]:visible').bounding_box()
        y = box["y"] + box["height"] / 2
        self.hold((box["x"] + box["width"] / 2, y), (box["x"] + box["width"] * share, y))

    def let_go(self):
        self.page.mouse.up()

    def centre(self, selector):
        box = self.page.locator(selector).bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def pixel(self, point):
        """Where the numbers on the axes say that a point of the contour view is."""
        canvas = self.page.locator(".picture > canvas").first
        box, (ticks, width) = (
            canvas.bounding_box(),
            canvas.evaluate("c => [c.ticks, c.offsetWidth]"),
        )
        place = []
        for axis, aligned in enumerate(("center", "right")):
            values, pixels = np.transpose([(t[1], t[2 + axis]) for t in ticks if t[0] == aligned])
            place.append(np.polyval(np.polyfit(values, pixels, 1), point[axis]))
        return np.array([box["x"], box["y"]]) + np.array(place) * box["width"] / width

    def blob(self, color, within=".picture", radius=3):
        """The middle of the one round patch of a colour. Lines and lettering are too thin."""
        box = self.page.locator(within).bounding_box()
        image = np.asarray(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"), int)
        match = np.abs(image - ImageColor.getrgb(color)).max(axis=-1) < 40
        solid = match.copy()
        for angle in np.arange(12) * np.pi / 6:
            shift = np.round(radius * np.array([np.sin(angle), np.cos(angle)])).astype(int)
            solid &= np.roll(match, shift, axis=(0, 1))
        pixels = np.argwhere(solid)[:, ::-1] + 0.5
        corner, size = np.array([box["x"], box["y"]]), np.array([box["width"], box["height"]])
        pixels = pixels[((pixels >= corner) & (pixels <= corner + size)).all(axis=1)]
        assert len(pixels), f"nothing of colour {color} is drawn"
        return pixels.mean(axis=0)

    def color_at(self, pixel):
        clip = {"x": int(pixel[0]), "y": int(pixel[1]), "width": 1, "height": 1}
        return "#" + Image.open(io.BytesIO(self.page.screenshot(clip=clip))).tobytes()[:3].hex()

    def ball(self, rule):
        """Where a run's ball is drawn. At a radius of 5, only a ball is solid enough."""
        return self.blob(rule.colors[0], radius=5)


def title(visitor):
    return visitor.page.locator(".slide h2")


def note_canvas_text(page):
    page.add_init_script(NOTE_CANVAS_TEXT)


def on_the_server(visitor):
    """Goes to another page, whose address is written from the scene that the server holds."""
    visitor.go("update")
    expect(visitor.page).to_have_url(re.compile(r"/update\?version"))
    visitor.settle()
