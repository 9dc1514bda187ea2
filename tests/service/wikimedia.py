"""The limits of Wikimedia's front servers, as a loopback proxy before the test wiki."""

import math
import re
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer

from harness.mediawiki import BOT_PASSWORD

A_MINUTE_WITHOUT_A_CONTACT = 10
LONGEST_ADDRESS = 8000


class Wikimedia(HTTPServer):
    """If ``hurried``, a minute never ends by itself, but one second after the first refusal."""

    def __init__(self, wiki, *, hurried=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.wiki, self.hurried = wiki, hurried
        self.url = f"http://127.0.0.1:{self.server_port}/api.php"
        self.login = f"{self.url}=Admin@evenhand:{BOT_PASSWORD}"
        self.passed = []
        """The parameters of each request that reached the wiki."""
        self.refused = []
        """The status of each that did not."""
        self._minute_ends, self._used = 0, 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def use_up(self):
        """As another client at the same address would."""
        for _ in range(A_MINUTE_WITHOUT_A_CONTACT):
            self.seconds_to_wait()

    def seconds_to_wait(self):
        now = time.monotonic()
        if now >= self._minute_ends:
            self._minute_ends, self._used = math.inf if self.hurried else now + 60, 0
        self._used += 1
        if self._used <= A_MINUTE_WITHOUT_A_CONTACT:
            return 0
        self._minute_ends = min(self._minute_ends, now + (1 if self.hurried else 60))
        return math.ceil(round(self._minute_ends - now, 6))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        has_contact = re.search("@|https?://", self.headers["User-Agent"])
        if len(self.path) > LONGEST_ADDRESS:
            self.refuse(414)
        elif not has_contact and (wait := self.server.seconds_to_wait()):
            self.refuse(429, ("Retry-After", wait))
        else:
            self.forward(body)

    do_POST = do_GET

    def forward(self, body):
        self.server.passed.append(body.decode() or self.path)
        with closing(HTTPConnection("127.0.0.1", self.server.wiki.port)) as wiki:
            wiki.request(self.command, self.path, body, dict(self.headers))
            reply = wiki.getresponse()
            self.answer(reply.status, reply.getheaders(), reply.read())

    def refuse(self, status, *headers):
        self.server.refused.append(status)
        self.answer(status, headers, b"<h1>Error</h1>")

    def answer(self, status, headers, body):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
