"""A phone's first visit, to a static site and to the app: `python -m benchmarks.first_visit DIR`.

DIR is a site that `landscape site` has written. It is served with gzip, as hosts serve it.
"""

import gzip
import sys
import time
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np

from tests.support.harness import LANDSCAPE, chromium, launch

NETWORK = {"latency": 150, "downloadThroughput": 1.6e6 / 8, "uploadThroughput": 750e3 / 8}
MOVING = "[data-stage]:not([data-step='0']) .picture"


@cache
def compressed(file):
    return gzip.compress(Path(file).read_bytes(), 6)


class Host(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        file = self.translate_path(self.path)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(file))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(compressed(file))))
        self.end_headers()
        self.wfile.write(compressed(file))

    def log_message(self, *_):
        pass


def visit(browser, address):
    """Returns the seconds until the race moves, and the bytes received by then."""
    with browser.new_context(viewport={"width": 390, "height": 800}) as context:
        page, sizes = context.new_page(), []
        tools = context.new_cdp_session(page)
        tools.send("Network.enable")
        tools.send("Network.emulateNetworkConditions", {"offline": False, **NETWORK})
        tools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        tools.on("Network.loadingFinished", lambda done: sizes.append(done["encodedDataLength"]))
        tools.on(
            "Network.webSocketFrameReceived",
            lambda frame: sizes.append(0.75 * len(frame["response"]["payloadData"])),
        )
        began = time.perf_counter()
        page.goto(address, wait_until="commit")
        page.wait_for_function(f'document.querySelector("{MOVING}")', polling=50, timeout=90_000)
        return time.perf_counter() - began, sum(sizes)


def report(name, browser, address):
    seconds, size = np.median([visit(browser, address) for _ in range(5)], axis=0)
    print(f"{name}: a moving race after {seconds:.1f} s and {size / 1000:.0f} KB")


def main():
    files = partial(Host, directory=sys.argv[1])
    with chromium() as browser, ThreadingHTTPServer(("127.0.0.1", 0), files) as host:
        Thread(target=host.serve_forever, daemon=True).start()
        report("Site", browser, f"http://127.0.0.1:{host.server_port}/index.html")
        with launch(LANDSCAPE) as server:
            report("App", browser, server.address)


if __name__ == "__main__":
    main()
