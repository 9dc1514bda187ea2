"""Listen on the operator's address until told to stop."""

import gc
import logging
import socket
from collections.abc import Callable

import uvicorn

from evenhand.errors import InputError
from evenhand.service.app import create_app
from evenhand.service.service import Service
from evenhand.service.settings import Settings

_MOST_CONNECTIONS = 1000


def serve(settings: Settings, ready: Callable[[Service, str], None]) -> None:
    """``ready`` gets the service and its address once connections are accepted."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("evenhand").setLevel(logging.INFO)
    with _listen(settings.host, settings.port) as listener:
        app = create_app(settings)
        # Scoring makes many small objects, and no cycles. Looking for some took a twentieth of it.
        gc.set_threshold(50_000)
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
        host = f"[{host}]" if ":" in host else host
        ready(app.state.service, f"http://{host}:{listener.getsockname()[1]}")
        config = uvicorn.Config(
            app,
            ws="none",
            log_config=None,
            # Queries hold search terms and injected text, and headers hold editors' addresses.
            access_log=False,
            server_header=False,
            limit_concurrency=_MOST_CONNECTIONS,
            # Longer than clients and proxies keep one, or we could close it just as they reuse it.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_MOST_CONNECTIONS)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
