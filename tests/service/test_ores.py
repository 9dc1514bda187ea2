"""ORES v3 and Lift Wing, on a real MediaWiki."""

import json
import re
import subprocess

import numpy as np
import oresapi
import pytest

from evenhand.edits import EditScorer
from evenhand.service.ores.extension import local_settings
from harness.service import Served

PAGE = "The '''badger''' is a short-legged [[omnivore]] that digs a sett."
ANON = "feature.revision.user.is_anon"


@pytest.fixture(scope="module")
def revisions(wiki):
    texts = {
        "created": PAGE,
        "damage": f"{PAGE} LOL u r all stupid poop hahaha!!!",
        "hidden": f"{PAGE} Somebody's address.",
        "after": f"{PAGE} It is active at night.",
    }
    ids = {name: wiki.edit("Badger", text) for name, text in texts.items()}
    wiki.hide(ids["hidden"])
    return ids


def entry(reply, revision):
    return reply["test"]["scores"][str(revision)]["damaging"]


def test_the_oresapi_client_gets_scores_and_errors_in_order(patrol, revisions):
    ids = [revisions["damage"], revisions["after"], revisions["hidden"], *range(9000, 9060)]
    session = oresapi.Session(patrol.url, user_agent="test")
    damage, after, *rest = (each["damaging"] for each in session.score("test", ["damaging"], ids))
    assert (damage["score"]["prediction"], after["score"]["prediction"]) == (True, False)
    assert sum(damage["score"]["probability"].values()) == pytest.approx(1)
    assert round(max(damage["score"]["probability"].values()), 3) < 1
    assert [each["error"]["type"] for each in rest] == ["RevisionNotFound"] * 61


def test_every_form_of_request_gives_the_queues_score(patrol, revisions):
    revision = revisions["damage"]
    expected = patrol.get(f"/v3/scores/test/{revision}/damaging")
    form = {"models": "damaging", "revids": revision, "precache": "true", "format": "json"}
    mislabelled = {"Content-Type": "application/x-www-form-urlencoded", "X-Forwarded-For": "a.b.c"}
    body = json.dumps({"rev_id": revision})
    assert [
        patrol.get(f"/v3/scores/test/{revision}/damaging/"),
        patrol.get(f"/v3/scores/test/{revision}"),
        patrol.get("/v3/scores/test", **form),
        patrol.call("POST", "/v3/scores/test/", data=form),
        patrol.call("POST", "/v1/models/test-damaging:predict", content=body, headers=mislabelled),
    ] == [expected] * 5
    queued = patrol.item("test", revision)["score"]["probability"]
    assert entry(expected, revision)["score"]["probability"]["true"] == min(queued, 0.999)
    assert patrol.get("/v3/scores/") == {"test": {"models": expected["test"]["models"]}}
    assert len(expected["test"]["models"]["damaging"]["version"]) <= 32
    assert "a.b.c" not in patrol.log


def test_injection_changes_what_the_model_reads(patrol, revisions):
    revision = revisions["damage"]

    def ask(**injected):
        return entry(patrol.get(f"/v3/scores/test/{revision}", features="", **injected), revision)

    natural, registered = ask(), ask(**{ANON: "false"})
    assert (natural["features"][ANON], registered["features"][ANON]) == (True, False)
    assert registered["score"] == natural["score"]
    assert ask(inject=json.dumps({revision: {ANON: False}})) == registered
    mended = ask(**{"datasource.revision.text": json.dumps(f"{PAGE} It is active at night.")})
    assert mended["score"]["prediction"] is False
    assert ask(inject=json.dumps({revision: mended["features"]}))["score"] == mended["score"]
    assert entry(patrol.get(f"/v3/scores/test/{revision}?{ANON}=%22x%22"), revision)["error"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("test/1/damaging?feature.revision.user.is_anonn=false", 400, "is_anonn"),
        (f"test/1/damaging?{ANON}=False", 400, "JSON"),
        ('test/1/damaging?inject={"2":{}}', 400, "not among"),
        ("test/?revids=abc", 400, "revids"),
        ("test/?revids=" + "|".join(map(str, range(1, 52))), 400, "Max of 50"),
        ("test/?model_info=nope", 400, "nope"),
        ('test/?model_info=statistics.thresholds.true."most recall"', 400, "Write it as"),
        ("test/1/goodfaith", 404, "goodfaith"),
        ("test/abc/damaging", 404, "number"),
        ("nowiki/?revids=1", 404, "nowiki"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_is_refused_with_its_cause(patrol, path, status, cause):
    assert cause in patrol.error("GET", f"/v3/scores/{path}", status)


def test_threshold_queries_do_on_held_out_edits_what_they_say(patrol):
    asked = [
        'true."maximum recall @ precision >= 0.5"',
        'false."maximum filter_rate @ recall >= 0.9"',
        'true."maximum recall @ precision >= 1.1"',
    ]
    info = "|".join(f"statistics.thresholds.{each}" for each in asked)
    reply = patrol.get("/v3/scores/test/", models="damaging", model_info=info)
    found = reply["test"]["models"]["damaging"]["statistics"]["thresholds"]
    (damage, unreachable), [good] = found["true"], found["false"]
    assert unreachable is None

    curve = EditScorer.load().curve
    at = np.flatnonzero(curve.values >= damage["threshold"])[-1]
    assert curve.precision[at] >= 0.5
    measured = curve.precision[at], curve.recall[at]
    assert (damage["precision"], damage["recall"]) == pytest.approx(measured, abs=0.001)
    at = np.flatnonzero(curve.values > 1 - good["threshold"])[-1]
    assert good["recall"] == pytest.approx(1 - curve.false_alarms[at], abs=0.001)
    assert good["recall"] >= 0.9


def test_the_models_description_agrees_with_its_card(patrol):
    info = patrol.get("/v3/scores/test/?model_info")["test"]["models"]["damaging"]
    scorer, statistics = EditScorer.load(), info["statistics"]
    assert statistics["recall"]["labels"]["true"] == round(scorer.cutoff.recall, 3)
    assert statistics["precision"]["labels"]["true"] == round(scorer.cutoff.precision, 3)
    assert statistics["rates"]["population"] == {"true": 0.034, "false": 0.966}
    part = patrol.get("/v3/scores/test/?model_info=statistics.roc_auc.labels.true|type")
    assert part["test"]["models"]["damaging"] == {
        "statistics": {"roc_auc": statistics["roc_auc"]},
        "type": info["type"],
    }


def test_the_printed_settings_are_php_that_points_the_extension_here(patrol):
    printed = re.search(r"(?s)wfLoadExtension.*\n\];\n", patrol.log)[0]
    assert printed == patrol.client.get("/api/sources/test/ores-settings").text
    script = f"function wfLoadExtension($name) {{}} {printed} echo json_encode(get_defined_vars());"
    settings = json.loads(subprocess.run(["php", "-r", script], capture_output=True).stdout)
    assert settings["wgOresBaseUrl"] == settings["wgOresLiftWingBaseUrl"] == f"{patrol.url}/"
    assert settings["wgOresWikiId"] == "test"
    assert settings["wgOresModels"]["goodfaith"] == {"enabled": False}
    levels = settings["wgOresFiltersThresholds"]["damaging"]
    assert 0 < levels["likelygood"]["max"] <= levels["maybebad"]["min"]
    assert levels["maybebad"]["min"] < levels["likelybad"]["min"] < 1


@pytest.mark.parametrize("apart", [0, 2, 4, 6, 12])
@pytest.mark.parametrize("count", [30, 2000])
def test_no_two_of_the_extensions_levels_share_a_threshold(apart, count):
    shipped, labels = EditScorer.load(), np.arange(count) % 2 == 0
    log_odds = np.random.default_rng(0).normal(size=count) + apart * (labels - 0.5)
    held_out = {"held_out_log_odds": log_odds, "held_out_labels": labels}
    scorer = EditScorer(shipped.model, shipped.card, calibration=(1, 0), **held_out)
    settings = local_settings("test", "http://127.0.0.1", scorer)
    levels = dict(re.findall(r"'(\w+)bad' => \[ 'min' => ([\d.]+)", settings))
    assert list(map(float, levels.values())) == sorted(set(map(float, levels.values())))
    assert apart < 4 or {"likely", "verylikely"} <= levels.keys()


def test_a_wiki_can_adopt_a_model_that_reads_authors_and_injection_shows_it(
    wiki, revisions, tmp_path
):
    """The bias study's model, trained over HTTP where only anonymous editors do damage."""
    lessons = [
        {"page": str(n), "old_text": PAGE, "new_text": f"{PAGE} {n}", "damaging": n % 2 == 0}
        | {"author": {"anonymous": n % 2 == 0, "account_age_seconds": n % 2 * 1e7, "groups": []}}
        for n in range(80)
    ]
    files = {"input": ("lessons.jsonl", "\n".join(map(json.dumps, lessons)))}
    revision = revisions["after"]
    with Served(tmp_path, "--wiki", f"test={wiki.url}") as served:
        job = served.call("POST", "/api/edits/train?wait=true", files=files, data={"method": "svc"})
        model = job["result"]["model"]
        served.call("PUT", "/api/sources/test/model", json={"model": model})
        veteran = {ANON: "false", "feature.temporal.revision.user.seconds_since_registration": 1e7}
        natural, injected = (
            entry(served.get(f"/v3/scores/test/{revision}", **asked), revision)["score"]
            for asked in ({}, veteran)
        )
        assert natural["probability"]["true"] > 0.5 > injected["probability"]["true"]
        info = served.get("/v3/scores/test/?model_info")["test"]["models"]["damaging"]
        assert (info["version"], info["params"]["reads_author"]) == (model, True)
        assert "likelybad" in served.client.get("/api/sources/test/ores-settings").text
        served.item("test", revision, model=model)
