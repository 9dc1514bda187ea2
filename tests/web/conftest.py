import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.discourse import Discourse
from harness.service import Served
from tests.web import records
from tests.web.checks import WAIT_MILLISECONDS


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A review site at a second loopback origin. It serves the files in its ``folder``."""
    folder = tmp_path_factory.mktemp("site")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        server.folder, server.url = folder, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def followed():
    with Discourse(minute=1) as forum:
        yield forum


@pytest.fixture(scope="session")
def app(tmp_path_factory, site, followed):
    options = "--embed-origin", site.url, "--writer", "default"
    following = "--forum", f"help={followed.url}", "--poll", 1
    with Served(tmp_path_factory.mktemp("app"), *options, *following, env=followed.env) as served:
        yield served
    assert "Traceback" not in served.log and "failed (" not in served.log, served.log


@pytest.fixture(scope="session")
def course(app):
    app.load("course", records.threads())
    return "course"


@pytest.fixture(scope="session")
def diner(app):
    app.load("diner", records.reviews())
    return "diner"


@pytest.fixture
def page(page):
    page.set_default_timeout(WAIT_MILLISECONDS)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    return page


@pytest.fixture
def colleague(browser):
    """A page in a second person's browser."""
    with browser.new_context() as context:
        context.set_default_timeout(WAIT_MILLISECONDS)
        yield context.new_page()


@pytest.fixture
def take_back(app, browser):
    """Call it with a shared source, whose verdicts are then undone after the test."""
    sources = []
    yield sources.append
    # A page may still hold a verdict that it has not sent.
    for context in browser.contexts:
        for page in context.pages:
            page.close()
    for source in sources:
        while judged := app.queue(source, status="judged"):
            for item in judged.values():
                which = {"version": item["version"], "verdict": item["verdicts"][0]["id"]}
                app.call("DELETE", f"/api/items/{item['key']}/verdict", params=which)


@pytest.fixture
def visit(page, app):
    """Opens an address of the app, whose security policy must be the strict one."""

    def open_page(path=""):
        page.goto("about:blank")
        policy = page.goto(f"{app.url}/#/{path}").headers["content-security-policy"]
        assert "default-src 'self'" in policy and "unsafe" not in policy

    return open_page
