import json
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from systems import browser_path
from workbench.bench import PATIENCE_MS, Bench, rondel, served


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """An export on a plain host, in a folder, as GitHub Pages would have it."""
    top = tmp_path_factory.mktemp("host")
    written = json.loads(rondel("workbench", "--export", top / "rondel", "--json"))["files"]
    assert set(written) == set(map(str, (top / "rondel").iterdir()))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=top)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/rondel/"
        server.shutdown()


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    with served(cwd=tmp_path_factory.mktemp("local")) as address:
        yield address


# Playwright keeps an event loop running, which the tests of other modules must not meet.
@pytest.fixture(scope="module")
def browser():
    program = browser_path()
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens an address as a new person. No page may fail, break its policy, or contact another host."""
    faults = []

    def visit(address, **options):
        context = cleanup.enter_context(
            browser.new_context(viewport={"width": 1360, "height": 820}, **options)
        )
        context.set_default_timeout(PATIENCE_MS)
        allowed = ("data:", "blob:", address.partition("#")[0])
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on(
            "console", lambda said: "Content Security Policy" in said.text and faults.append(said.text)
        )
        context.on("request", lambda asked: asked.url.startswith(allowed) or faults.append(asked.url))
        return Bench(context, address)

    visit.faults = faults
    with ExitStack() as cleanup:
        yield visit
    assert faults == []


@pytest.fixture(params=["local", "site"])
def bench(request, visit):
    return visit(request.getfixturevalue(request.param))
