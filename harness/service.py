"""Start the real command on loopback, and wait for things to happen."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
import time

import httpx
import uvicorn

from evenhand.service.app import create_app
from evenhand.service.settings import Settings


def eventually(check, seconds=60):
    """What ``check`` returns once that is true. The limit only stops a hang."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("EVENHAND_")}


class Served:
    """``evenhand serve``, with its data and its log in ``folder``."""

    def __init__(self, folder, *options, env=None):
        self.folder, self.data = folder, folder / "data"
        self.options = [str(option) for option in options]
        self.env = clean_environment() | (env or {})
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", "evenhand", "serve", "--port", "0", "--data", self.data]
        with (self.folder / "log").open("a") as log:
            earlier = len(self.log)
            self.process = subprocess.Popen(
                [*command, *self.options], stdout=log, stderr=log, env=self.env
            )

        def address():
            assert self.process.poll() is None, self.log
            return re.search(r"Serving on (\S+),", self.log[earlier:])

        try:
            self.url = eventually(address)[1]
        except BaseException:
            self.kill()
            raise
        token = self.env.get("EVENHAND_TOKEN")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.client = httpx.Client(base_url=self.url, headers=headers, timeout=300)
        return self

    def kill(self):
        """SIGKILL, so that nothing is tidied up."""
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        return self.start()

    @property
    def log(self):
        return (self.folder / "log").read_text("utf-8")

    def call(self, method, path, status=200, **options):
        reply = self.client.request(method, path, **options)
        assert reply.status_code == status, reply.text
        return reply.json() if reply.content else None

    def get(self, path, **parameters):
        return self.call("GET", path, params=parameters or None)

    def error(self, method, path, status, **options):
        return self.call(method, path, status, **options)["error"]["message"]

    def load(self, source, records, **fields):
        """Import records, and wait until they are in the queue."""
        lines = "".join(json.dumps(record) + "\n" for record in records)
        files, data = {"input": ("export.jsonl", lines)}, {"source": source, **fields}
        return self.call("POST", "/api/imports?wait=true", files=files, data=data)["result"]

    def queue(self, source, **filters):
        """Every item, by its id, in rank order."""
        found, after = {}, -1
        while after is not None:
            page = self.get(f"/api/sources/{source}/queue", **{"limit": 200} | filters, after=after)
            found |= {item["id"]: item for item in page["items"]}
            after = page["next"]
        return found

    def item(self, source, id_, **wanted):
        """An item, once it exists and has the ``wanted`` values."""

        def found():
            reply = self.client.get(f"/api/sources/{source}/items/{id_}")
            return reply.is_success and wanted.items() <= reply.json().items() and reply.json()

        return eventually(found)

    def stores(self, text):
        """Whether any file in the data folder holds the text as it stands."""
        return any(text.encode() in file.read_bytes() for file in self.data.glob("evenhand.*"))


class Within(Served):
    """The same service in this process, for tests that must hold up one of its parts."""

    def __init__(self, folder, **settings):
        super().__init__(folder)
        self._settings = Settings(data=self.data, token="", **settings)

    def start(self):
        app = create_app(self._settings)
        self.service = app.state.service
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.client = httpx.Client(base_url=self.url, timeout=120)
        self._server = uvicorn.Server(uvicorn.Config(app, ws="none", log_config=None))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        return self

    def kill(self):
        self._server.should_exit = True
        self._thread.join()


def sent(request):
    """A connection that has sent the whole of an httpx request. Close it to leave."""
    body = request.read()
    lines = [f"{request.method} {request.url.raw_path.decode()} HTTP/1.1"]
    lines += [f"{name}: {value}" for name, value in request.headers.items()]
    connection = socket.create_connection((request.url.host, request.url.port), timeout=60)
    connection.sendall("\r\n".join([*lines, "", ""]).encode() + body)
    return connection
