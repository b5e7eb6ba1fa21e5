"""Two replicas behind nginx, with the configuration that we ship."""

import contextlib
import json
import os
import shutil
import subprocess
import time

import pytest
from playwright.sync_api import expect

from tests.harness import LANDSCAPE, ROOT, free_port, is_listening, launch

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
TEMPORARY = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"


@contextlib.contextmanager
def proxy(folder, ports):
    port, site = free_port(), (ROOT / "deploy" / "nginx.conf").read_text()
    site = site.replace("listen 80;", f"listen 127.0.0.1:{port};")
    for usual, own in zip((8501, 8502), ports, strict=True):
        site = site.replace(f"127.0.0.1:{usual}", f"127.0.0.1:{own}")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in TEMPORARY)
    main = "daemon off; master_process off; pid pid; events {}"
    (folder / "conf").write_text(f"{main} http {{ access_log off; {paths}\n{site} }}")
    with subprocess.Popen([NGINX, "-p", folder, "-c", "conf", "-e", "errors"]) as nginx:
        try:
            while not is_listening("127.0.0.1", port):
                assert nginx.poll() is None, (folder / "errors").read_text()
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/landscape"
        finally:
            nginx.kill()


@pytest.mark.skipif(not (NGINX or os.environ.get("CI")), reason="needs nginx")
def test_a_drag_goes_on_when_its_replica_stops(visit, tmp_path):
    command = [*LANDSCAPE, "--base-path", "landscape"]
    ports = free_port(), free_port()
    with contextlib.ExitStack() as running:
        serving = running.enter_context(launch(command, ports[0]))
        address = running.enter_context(proxy(tmp_path, ports))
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
