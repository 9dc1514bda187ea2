"""Who may call the service, and how much."""

import contextlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from evenhand.errors import InputError
from evenhand.files.remote import Site, SiteError, login_for
from evenhand.service.guard import EMBED_REQUESTS_A_MINUTE
from evenhand.service.ores.routes import AT_ONCE
from harness.service import Served, eventually

TOKEN = "a-token-that-is-long-enough"
SHOP = "https://shop.example"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    options = ["--public-url", "https://evenhand.example", "--open-ores", "--embed-origin", SHOP]
    env = {"EVENHAND_TOKEN": TOKEN}
    with Served(tmp_path_factory.mktemp("locked"), *options, "--max-upload", 1, env=env) as served:
        yield served
    assert TOKEN not in served.log
    assert not served.stores(TOKEN)


@pytest.fixture
def stranger(locked):
    with httpx.Client(base_url=locked.url) as client:
        yield client


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--public-url", "https://evenhand.example"], "needs a token"),
        (["--wiki", "http://127.0.0.1/api.php"], "Give each wiki an id"),
        (["--wiki", "w=http://me:hunter2@127.0.0.1/api.php"], "Keep logins out"),
        (["--model", "missing.evenhand"], "no model file"),
    ],
)
def test_unsafe_or_wrong_options_stop_it_from_starting(evenhand, monkeypatch, options, cause):
    monkeypatch.delenv("EVENHAND_TOKEN", raising=False)
    message = evenhand("serve", "--port", 0, *options, status=2).stderr
    assert cause in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_other_sites_pages_cannot_call_it(served, locked, headers):
    for service in (served, locked):
        service.error("GET", "/api/sources", 403, headers=headers)
        service.error("GET", "/v3/scores/", 403, headers=headers)
        service.error("POST", "/api/reviews/score", 403, headers=headers, content='{"text": ""}')


def test_its_own_pages_and_links_to_them_pass(served, locked):
    served.call("GET", "/health", headers={"Origin": served.url, "Sec-Fetch-Site": "same-origin"})
    served.call("GET", "/health", headers={"Host": "localhost:8000"})
    served.call(
        "GET", "/health", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    )
    locked.call("GET", "/health", headers={"Origin": "https://evenhand.example"})
    locked.call("GET", "/health", headers={"Host": "evenhand.example"})


def test_a_proxy_cannot_expose_a_service_that_has_no_token(served):
    assert "token" in served.error("GET", "/health", 403, headers={"X-Forwarded-For": "a.b.c"})


def test_the_token_guards_every_route_but_those_that_were_opened(locked, stranger):
    opened = ("/v3/scores", "/v1/models", "/session", "/hooks", "/embed")
    for path, methods in locked.get("/openapi.json")["paths"].items():
        for method in () if path.startswith(opened) else methods:
            assert (
                stranger.request(method, path.replace("{", "").replace("}", "")).status_code == 401
            )
    assert stranger.get("/health", headers={"Authorization": f"Bearer {TOKEN}x"}).status_code == 401
    assert stranger.get("/v3/scores/").json() == {}
    assert stranger.post("/hooks/any", content="{}").status_code == 403


def test_ores_needs_the_token_unless_it_is_opened(tmp_path):
    with Served(tmp_path, env={"EVENHAND_TOKEN": TOKEN}) as served:
        assert httpx.get(f"{served.url}/v3/scores/").status_code == 401
        assert served.get("/v3/scores/") == {}


def test_a_browser_signs_in_with_the_token_and_out_again(locked, page):
    page.goto(f"{locked.url}/docs")
    for token, shown in (("a guess", "That is not the token"), (TOKEN, None)):
        page.get_by_label("Token").fill(token)
        with page.expect_navigation():
            page.get_by_role("button", name="Sign in").click()
        assert shown is None or shown in page.content()
    assert page.goto(f"{locked.url}/health").status == 200
    [cookie] = page.context.cookies()
    assert cookie["httpOnly"]
    assert TOKEN not in cookie["value"]
    longer = {"Cookie": f"{cookie['name']}=9{cookie['value']}"}
    assert httpx.get(f"{locked.url}/health", headers=longer).status_code == 401
    page.request.delete(f"{locked.url}/session")
    assert page.goto(f"{locked.url}/health").status == 401


def test_a_copy_of_a_cookie_is_dead_after_sign_out_and_after_a_restore(evenhand, tmp_path):
    def signed_in():
        reply = httpx.post(f"{served.url}/session", data={"token": TOKEN})
        return {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}

    def admitted():
        return [httpx.get(f"{served.url}/health", headers=each).is_success for each in (ann, bob)]

    with Served(tmp_path, env={"EVENHAND_TOKEN": TOKEN}) as served:
        ann, bob = signed_in(), signed_in()
        assert admitted() == [True, True]
        evenhand("backup", "before.zip", "--data", served.data)
        httpx.delete(f"{served.url}/session", headers=ann)
        assert admitted() == [False, True]
        served.restart()
        assert admitted() == [False, True]
        served.kill()
        evenhand("restore", "before.zip", "--data", served.data)
        served.start()
        assert admitted() == [False, False]


@pytest.mark.parametrize(
    ("path", "form", "message"),
    [
        ("/api/sources/x/queue?limit=lots", None, 'In the query, "limit" must be a whole number.'),
        ("/api/sources/x/queue?limit=201", None, 'In the query, "limit" must be at most 200.'),
        ("/api/sources/x/queue?since=May", None, '"since" must be a day such as 2026-03-01.'),
        ("/api/models?kind=cats", None, '"kind" must be "edits", "reviews" or "threads".'),
        ("/api/jobs/-1", None, 'In the path, "job" must be at least 0.'),
        ("/api/imports", {"source": "x"}, 'In the form, "input" is missing.'),
        ("/api/imports", {"input": "x.csv"}, '"input" must be a file, as in curl -F input=@FILE.'),
        ("/api/reviews/train", {"seed": "x"}, '"seed" a whole number from 0 to 2,147,483,647.'),
        ("/api/edits/train", {"name": "x" * 65}, '"name" must hold at most 64 characters.'),
    ],
)
def test_a_misshapen_request_is_explained_in_words(served, path, form, message):
    assert served.error("POST" if form else "GET", path, 400, data=form).endswith(message)


def test_an_embedding_site_reaches_only_its_routes_at_a_limited_rate(stranger):
    origin = {"Origin": SHOP}
    assert stranger.get("/api/sources", headers=origin).status_code == 403
    assert stranger.post("/embed/x", headers={"Origin": "https://other.example"}).status_code == 403
    assert stranger.post("/embed/x").status_code == 401
    assert (
        stranger.options("/embed/x", headers=origin).headers["Access-Control-Allow-Origin"] == SHOP
    )
    tries = range(2 * EMBED_REQUESTS_A_MINUTE + 1)
    assert any(stranger.post("/embed/x", headers=origin).status_code == 429 for _ in tries)


def opened(served, head):
    """A connection that has sent a request's head, and none of its body."""
    url = httpx.URL(served.url)
    connection = socket.create_connection((url.host, url.port), timeout=60)
    connection.sendall(f"{head}\r\nHost: localhost\r\n\r\n".encode())
    return connection


def test_a_body_past_the_limit_is_refused_whether_or_not_its_length_is_stated(served, locked):
    with opened(served, "POST /api/edits/score HTTP/1.1\r\nContent-Length: 99000000") as asked:
        assert b" 413 " in asked.recv(100)
    endless = (b" " * 2**20 for _ in range(17))
    assert "16 MB" in served.error("POST", "/api/edits/score", 413, content=endless)
    form = locked.client.build_request("POST", "/api/imports", files={"input": b"x" * 2**20})
    headers = {"Content-Type": form.headers["Content-Type"]}
    assert "1 MB" in locked.error(
        "POST", "/api/imports", 413, content=iter([form.read()]), headers=headers
    )


def test_overload_on_the_open_routes_gives_503_and_leaves_the_stewards_room(locked, stranger):
    with contextlib.ExitStack() as stack:
        for _ in range(AT_ONCE):
            stack.enter_context(opened(locked, "POST /v3/scores/ HTTP/1.1\r\nContent-Length: 9"))
        eventually(lambda: stranger.get("/v3/scores/").status_code == 503)
        assert stranger.get("/v3/scores/").headers["Retry-After"] == "1"
        locked.get("/api/sources")
    eventually(lambda: stranger.get("/v3/scores/").is_success)


def test_nothing_that_a_request_holds_is_logged(served):
    served.error("GET", "/api/sources/none/queue?search=zebrawood", 404)
    served.call("POST", "/api/reviews/score", json={"text": "Zebrawood tables."})
    served.error("POST", "/api/edits/score", 400, json={"old_text": ["zebrawood"]})
    assert "zebrawood" not in served.log.lower()


def test_a_redirect_to_another_site_is_not_followed(forum):
    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(302)
            self.send_header("Location", f"{forum.url}/site.json")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirecting) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(SiteError, match=f"redirects to {forum.url}"):
            Site(f"http://127.0.0.1:{server.server_port}").request("GET")
    assert not forum.requests


def test_a_login_goes_only_to_its_own_site(monkeypatch):
    logins = "https://wiki.example=A:1 https://wiki.example/two/=B@bot:2:2"
    monkeypatch.setenv("EVENHAND_LOGINS", logins)
    assert login_for("https://WIKI.example:443/w/api.php") == ("A", "1")
    assert login_for("https://wiki.example/two/api.php") == ("B@bot", "2:2")
    assert login_for("https://wiki.example/twofold/api.php") == ("A", "1")
    assert login_for("http://wiki.example/w/api.php") is None
    assert login_for("https://wiki.example.other.example/api.php") is None
    monkeypatch.setenv("EVENHAND_LOGINS", "hunter2")
    with pytest.raises(InputError, match="Entry 1") as refusal:
        login_for("https://wiki.example")
    assert "hunter2" not in str(refusal.value)
