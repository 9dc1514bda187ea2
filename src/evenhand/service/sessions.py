"""The token, and the signed cookie that stands for it in a browser."""

import base64
import hashlib
import hmac
import secrets
import time
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.requests import HTTPConnection

from evenhand.service.store import Store, notes

COOKIE = "evenhand_session"
SESSION_SECONDS = 14 * 24 * 3600
SIGN_IN_PATH = "/session"
SALT_NOTE = "session salt"
"""Signatures depend on it, so every session ends when it is removed."""
_ENDED_NOTE = "signed out"

_STYLE = (
    ":root{color-scheme:light dark}body{font:16px/1.5 system-ui,sans-serif;max-width:22rem;"
    "margin:18vh auto;padding:0 1rem}input,button{font:inherit;width:100%;box-sizing:border-box;"
    "padding:.5rem .8rem;margin:.3rem 0 .7rem;border-radius:8px;border:1px solid #888}"
    "button{background:#0f5f66;color:#fff;border:0;cursor:pointer}"
)
# The app's addresses are fragments, which we never see, but which a browser keeps over a redirect.
_SCRIPT = "document.forms[0].action += location.hash"
_STYLE_HASH, _SCRIPT_HASH = (
    base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (_STYLE, _SCRIPT)
)
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Sign in to Evenhand</title>
<meta name="viewport" content="width=device-width,initial-scale=1"><style>{style}</style>
<main><h1>Evenhand</h1><p>{message}</p><form method="post" action="{path}">
<label for="token">Token</label>
<input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
<button>Sign in</button></form></main><script>{script}</script></html>"""

router = APIRouter(tags=["Session"])


def sign_in_page(message: str = "Ask whoever runs this service for its token.") -> Response:
    policy = (
        f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; "
        f"script-src 'sha256-{_SCRIPT_HASH}'; form-action 'self'"
    )
    return HTMLResponse(
        _PAGE.format(style=_STYLE, script=_SCRIPT, message=message, path=SIGN_IN_PATH),
        401,
        {"Content-Security-Policy": f"{policy}; frame-ancestors 'none'"},
    )


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(*(text.encode(errors="replace") for text in (given, expected)))


class Sessions:
    """A cookie is its expiry, a random id and a signature. Only those signed out are stored."""

    def __init__(self, store: Store, token: str) -> None:
        self._store, self._token = store, token
        with store.read() as db:
            self._salt = notes.get(db, SALT_NOTE)
            self._ended: set[str] = set(notes.get(db, _ENDED_NOTE) or ())
        if token and not self._salt:
            self._salt = secrets.token_hex(16)
            with store.write() as db:
                notes.put(db, SALT_NOTE, self._salt)

    def begin(self) -> str:
        return self._signed(f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_hex(8)}")

    def end(self, request: HTTPConnection) -> None:
        if self._token and (session := self._session(request)):
            self._ended.add(session)
            with self._store.write() as db:
                notes.put(db, _ENDED_NOTE, list(filter(_unexpired, self._ended.copy())))

    def admit(self, request: HTTPConnection) -> bool:
        """Whether the request carries the token, or a session made with it."""
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return same(given.strip(), self._token)
        return (session := self._session(request)) is not None and session not in self._ended

    def key_to(self, subject: str) -> str:
        """For a link that opens one thing without the token. It lasts as long as sessions can."""
        # A cookie starts with a number, so no key can stand for one.
        return self._signed(f"key to {subject}").rpartition(".")[2][:32]

    def _session(self, request: HTTPConnection) -> str | None:
        cookie = request.cookies.get(COOKIE, "")
        session = cookie.rpartition(".")[0]
        return session if same(cookie, self._signed(session)) and _unexpired(session) else None

    def _signed(self, session: str) -> str:
        signature = hmac.new(self._token.encode(), f"{self._salt} {session}".encode(), "sha256")
        return f"{session}.{signature.hexdigest()}"


def _unexpired(session: str) -> bool:
    return int(session.partition(".")[0]) > time.time()


@router.post(SIGN_IN_PATH, status_code=303)
def sign_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
    """Trade the token for a browser session of two weeks."""
    expected = request.app.state.service.settings.token
    if expected and not same(token.strip(), expected):
        return sign_in_page("That is not the token. Try again.")
    response = RedirectResponse("/", 303)
    response.set_cookie(
        COOKIE,
        request.app.state.service.sessions.begin(),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="lax",
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return response


@router.delete(SIGN_IN_PATH, status_code=204)
def sign_out(request: Request) -> Response:
    """End this browser's session, in every copy of its cookie. A new token ends everyone's."""
    request.app.state.service.sessions.end(request)
    response = Response(status_code=204)
    response.delete_cookie(COOKIE)
    return response
