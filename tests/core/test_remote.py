"""Asking a site no faster than it allows."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from evenhand.files.remote import Pace, Site, SiteError
from harness.service import eventually


@pytest.fixture
def server():
    """Gives each of its ``replies`` once, and 200 after those."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            running.times.append(time.monotonic())
            status, headers, body = running.replies.pop(0) if running.replies else (200, {}, "ok")
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.replies, running.times = [], []
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def test_no_span_holds_more_requests_than_the_pace(server):
    site = Site(server.url, pace=Pace(3, 0.2))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(site.request, ["GET"] * 8)) == ["ok"] * 8
    spans = zip(server.times, server.times[3:], strict=False)
    assert all(last - first >= 0.2 for first, last in spans)


def test_a_request_to_slow_down_is_waited_out_and_told_once(server, caplog):
    server.replies += [(429, {"Retry-After": "1"}, {}), (503, {"Retry-After": formatdate()}, {})]
    assert Site(server.url, advice="Ask nicely.").request("GET") == "ok"
    assert caplog.text.count("slow down. Ask nicely.") == 1


def test_a_long_wait_is_shown_and_can_be_stopped(server):
    server.replies.append((429, {"Retry-After": "3000"}, {}))
    site = Site(server.url, stopping=(stopping := threading.Event()))
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(site.request, "GET")
        assert "slow down" in eventually(lambda: site.waiting)
        with pytest.raises(SiteError, match="Try again later"):
            site.request("GET", retry=False)
        stopping.set()
        assert asked.exception().whole_site
    assert len(server.times) == 1


def test_a_single_attempt_that_is_refused_holds_up_no_other_request(server):
    server.replies.append((429, {"Retry-After": "80000"}, {"errors": ["Enough\nfor", "today."]}))
    site = Site(server.url)
    with pytest.raises(SiteError, match=r'It says: "Enough for today\."') as refusal:
        site.request("GET", retry=False)
    assert (refusal.value.status, refusal.value.wait_seconds) == (429, 80000)
    assert site.request("GET") == "ok"


@pytest.mark.parametrize("body", [{"errors": []}, {"errors": [{"code": 1}]}, "no"])
def test_a_refusal_without_reasons_gives_its_status(server, body):
    server.replies.append((403, {}, body))
    with pytest.raises(SiteError, match=r"answered 403 Forbidden\.$"):
        Site(server.url).request("GET")
