"""The app behind nginx: two replicas, and under a path that the server never sees."""

import contextlib
import json

import pytest
from playwright.sync_api import expect

from tests.support.harness import LANDSCAPE, ROOT, free_port, launch
from tests.support.nginx import needs_nginx, proxy

pytestmark = [needs_nginx, pytest.mark.slow]


STRIPPING = """server {
    listen 80;
    location /~/+/ {
        proxy_pass ADDRESS/;
        proxy_http_version 1.1;
        proxy_set_header Upgrade $http_upgrade;
        proxy_set_header Connection "upgrade";
        proxy_set_header Host $http_host;
    }
}"""


def test_the_app_works_under_a_prefix_that_the_proxy_strips(visit, address, tmp_path):
    with proxy(tmp_path, STRIPPING.replace("ADDRESS", address)) as host:
        visitor = visit("surface=bowl&steps=77", at=f"{host}/~/+", path="update")
        page = visitor.page
        visitor.go("race")
        expect(visitor.row("GD")).to_contain_text("Still moving")
        assert (page.url.partition("?")[0], visitor.scene.steps) == (f"{host}/~/+/", 77)
        page.keyboard.press("q")
        expect(page.locator(".code img")).not_to_have_js_property("naturalWidth", 0)
        page.keyboard.press("Escape")
        visitor.go("gallery")
        expect(page.locator(".gallery img").first).not_to_have_js_property("naturalWidth", 0)
        page.reload()
        expect(page.locator(".gallery h1")).to_be_visible()


def test_a_drag_goes_on_when_its_replica_stops(visit, tmp_path):
    command = [*LANDSCAPE, "--base-path", "landscape"]
    ports = free_port(), free_port()
    with contextlib.ExitStack() as running:
        serving = running.enter_context(launch(command, ports[0]))
        site = (ROOT / "deploy" / "nginx.conf").read_text()
        for usual, own in zip((8501, 8502), ports, strict=True):
            site = site.replace(f"127.0.0.1:{usual}", f"127.0.0.1:{own}")
        address = f"{running.enter_context(proxy(tmp_path, site))}/landscape"
        visitor = visit("surface=himmelblau&steps=321", at=address)
        page = visitor.page
        running.enter_context(launch(command, ports[1]))

        first, last = visitor.pixel((1, 1)), visitor.pixel((-3, -3))
        visitor.hold(visitor.centre(".handle"), first)
        expect(visitor.row("Adam")).to_contain_text("(3, 2)")
        serving.process.kill()
        page.mouse.move(*last, steps=5)
        expect(visitor.row("Adam")).to_contain_text("(−3.78, −3.28)")
        visitor.let_go()

        # The file is made from the new replica's own scene.
        page.get_by_text("Share", exact=True).click()
        visitor.choose("Export as", "Scene file")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        saved = json.loads(download.value.path().read_text())
        assert (saved["surface"], saved["steps"]) == ("himmelblau", 321)
        assert saved["start"] == pytest.approx([-3, -3], abs=0.1)

        page.keyboard.press("Escape")
        visitor.go("lecture")
        file = {"name": "a.json", "mimeType": "text/plain", "buffer": json.dumps(saved).encode()}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.locator(".slide")).to_contain_text("Himmelblau")
