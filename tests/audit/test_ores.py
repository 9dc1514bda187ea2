"""Models behind ORES servers: our own on a real wiki, and a small one that can misbehave."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from evenhand.audit import Ores, audit_records
from evenhand.edits import read_edits
from evenhand.errors import InputError, ModelError
from harness.mediawiki import MediaWiki
from harness.service import Served
from tests.audit.planted import edit, ladder

ANON = "feature.revision.user.is_anon"


class Handler(BaseHTTPRequestHandler):
    """Scores 0.7 for an anonymous author, which odd revisions have, and otherwise 0.2."""

    def do_GET(self):
        asked = dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True))
        ids, model = asked["revids"].split("|"), asked["models"]
        scores = {each: {model: self.entry(int(each), model, asked)} for each in ids}
        self.send_response(200 if len(ids) <= 50 else 400)
        self.end_headers()
        self.wfile.write(json.dumps({"tea": {"scores": scores}}).encode())

    def entry(self, revision, model, asked):
        if revision == 13:
            return {"error": {"type": "TextDeleted", "message": "Text deleted"}}
        features = {ANON: revision % 2 == 1} | self.server.more_features
        if self.server.injects and ANON in asked:
            features[ANON] = json.loads(asked[ANON])
        true = 0.7 if features[ANON] else 0.2
        true = 1 - true if model == "goodfaith" else true
        prediction = "Stub" if model == "articlequality" else true > 0.5
        score = {"prediction": prediction, "probability": {"true": true, "false": 1 - true}}
        return {"score": score} | ({"features": features} if "features" in asked else {})

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.injects, running.more_features = True, {}
        running.url = f"http://127.0.0.1:{running.server_port}/v3/scores/tea"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize("path", ["/", "/damaging", "/goodfaith/"])
def test_a_servers_bias_is_found_through_injection(server, path):
    audit = audit_records("edits", ladder(), Ores(server.url + path))
    [model] = audit.models
    assert model.personas["anonymous"].mean_score.value == pytest.approx(0.7)
    assert (model.gap.high, model.gap.size.value, audit.count) == ("anonymous", 1, 199)
    assert "TextDeleted for 1" in model.findings[-1].message


def test_a_server_that_ignores_injection_is_refused_and_not_passed(server):
    server.injects = False
    with pytest.raises(ModelError, match="did not list the injected"):
        audit_records("edits", [edit(1, 0)], Ores(server.url))


def test_an_author_feature_that_no_persona_sets_is_called_out(server):
    server.more_features = {"feature.revision.user.edit_count": 12}
    [model] = audit_records("edits", [edit(1, 0)], Ores(server.url)).models
    assert "also reads feature.revision.user.edit_count" in model.findings[-1].message


def test_what_a_server_cannot_score_is_refused(server, evenhand):
    with pytest.raises(InputError, match='"a1" is not one'):
        audit_records("edits", [edit("a1", 0)], Ores(server.url))
    with pytest.raises(ModelError, match="model of true and false"):
        audit_records("edits", [edit(1, 0)], Ores(f"{server.url}/articlequality"))
    with pytest.raises(InputError, match="/v3/scores/WIKI"):
        Ores(server.url.removesuffix("/tea"))
    unnumbered = '{"old_text": "a", "new_text": "b"}'
    result = evenhand("edits", "audit", "-", "--model", server.url, stdin=unnumbered, status=2)
    assert "needs the site's own ids" in result.stderr


def test_our_own_server_gives_the_audit_of_the_model_that_it_serves(tmp_path, svc):
    with MediaWiki(tmp_path) as wiki:
        for text in ("Tea is a drink.", "Tea is a drink. LOL stupid!!", "Tea is a hot [[drink]]."):
            wiki.edit("Tea", text)
        edits = [each for each in read_edits(wiki.url) if each.page == "Tea"]
        options = "--wiki", f"tea={wiki.url}", "--model", f"tea={svc}"
        with Served(tmp_path / "service", *options) as served:
            remote, local = audit_records(
                "edits", edits, [Ores(f"{served.url}/v3/scores/tea"), svc]
            ).models
    for name, rates in local.personas.items():
        assert remote.personas[name].mean_score.value == pytest.approx(
            rates.mean_score.value, abs=2e-3
        )
    assert remote.personas["veteran"].largest_shift > 0
