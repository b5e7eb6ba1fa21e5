"""Runs nginx on this machine, in front of servers that a test has started."""

import contextlib
import os
import shutil
import subprocess
import time

import pytest

from tests.support.harness import free_port, is_listening

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
TEMPORARY = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
needs_nginx = pytest.mark.skipif(not (NGINX or os.environ.get("CI")), reason="needs nginx")


@contextlib.contextmanager
def proxy(folder, site):
    """Yields its address. `site` is a configuration that listens on port 80."""
    port = free_port()
    site = site.replace("listen 80;", f"listen 127.0.0.1:{port};")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in TEMPORARY)
    main = "daemon off; master_process off; pid pid; events {}"
    (folder / "conf").write_text(f"{main} http {{ access_log off; {paths}\n{site} }}")
    with subprocess.Popen([NGINX, "-p", folder, "-c", "conf", "-e", "errors"]) as nginx:
        try:
            while not is_listening("127.0.0.1", port):
                assert nginx.poll() is None, (folder / "errors").read_text()
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            nginx.kill()
