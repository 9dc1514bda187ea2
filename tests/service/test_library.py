"""The HTTP API gives what the library gives."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import islice

import msgspec
import pytest
from prometheus_client.parser import text_string_to_metric_families

from evenhand import edits, reviews, threads
from evenhand.registry import sample_of

KINDS = {"edits": edits, "threads": threads, "reviews": reviews}


def plain(value):
    return json.loads(msgspec.json.encode(value))


@pytest.mark.parametrize("name", KINDS)
def test_score_answers_one_record_a_list_or_lines_as_the_library_does(served, name):
    kind = KINDS[name].KIND
    records, scorer, path = (
        list(islice(kind.records(sample_of(name)), 12)),
        kind.scorer_type.load(),
        f"/api/{name}/score",
    )
    if name == "reviews":
        path += "?model=restaurants"
    if name == "threads":
        path += "?now=2030-01-01T00:00:00Z"
        scorer = scorer.with_options(now=datetime(2030, 1, 1, tzinfo=UTC))
    expected = plain(scorer.score(records))
    assert served.call("POST", path, json=plain(records)) == expected
    with ThreadPoolExecutor(6) as pool:
        alone = pool.map(lambda record: served.call("POST", path, json=record), plain(records))
        assert list(alone) == expected
    lines = served.client.post(path, content=msgspec.json.Encoder().encode_lines(records)).text
    assert [json.loads(line) for line in lines.splitlines()] == expected


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("edits/score", '[{"old_text": "", "new_text": ""}, {"old_text": ""}]', 400, "Record 2"),
        ("edits/score", "{not json", 400, "malformed"),
        ("edits/score", "[" * 100_000, 400, "Cannot read"),
        ("edits/score", b'{"old_text": "\xff"}', 400, "Cannot read"),
        ("edits/score", "[" + "{}," * 1000 + "{}]", 413, "at most 1,000"),
        ("threads/score", '{"posts": []}', 400, "opening post"),
        ("reviews/score", "7", 400, "JSON object"),
        ("reviews/score?model=/etc/hostname", '{"text": ""}', 404, "no model"),
        ("reviews/score?source=nowhere", '{"text": ""}', 404, "no source"),
        ("reviews/score?min_recall=0.5", '{"text": ""}', 400, 'no option "min_recall"'),
        ("edits/score?population_rate=3", '{"old_text": "", "new_text": ""}', 400, "below 1"),
        ("edits/score?min_precison=0.9", "[]", 400, "min_precision"),
        ("reviews/score?by=branch", '{"text": "Good."}', 400, 'no column "branch"'),
        ("reviews/score?stars_column=mark", '{"text": "Good."}', 400, 'no column "mark"'),
        ("edits/score?model=hotels", "[]", 400, "Model hotels is for reviews"),
        ("edits/evaluate", "", 400, "at least one file"),
        ("poems/score", "{}", 400, "reviews"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_names_its_fault(served, path, body, status, cause):
    assert cause in served.error("POST", f"/api/{path}", status, content=body)


def test_an_audit_takes_only_models_that_the_service_holds(served):
    files, data = {"input": sample_of("edits").read_bytes()}, {"model": ["edits", "json:loads"]}
    assert "no model" in served.error("POST", "/api/edits/audit", 404, files=files, data=data)


def test_score_takes_the_commands_options(served):
    records = list(edits.read_edits(sample_of("edits")))
    tuned = edits.EditScorer.load().tuned(population_rate=0.3, min_recall=0.95)
    path = "/api/edits/score?population_rate=0.3&min_recall=0.95"
    assert served.call("POST", path, json=plain(records)) == plain(tuned.score(records))

    review = {"text": "Great wine.", "stars": 4, "branch": "A", "labels": "drinks:positive"}
    score = served.call("POST", "/api/reviews/score", json=review)
    assert score["columns"] == {"stars": 4, "branch": "A"}

    private = {"id": "p", "private": True, "posts": [{"text": "Why is my mark so low?"}]}
    assert served.call("POST", "/api/threads/score", json=private) == []
    assert served.call("POST", "/api/threads/score?include_private=1", json=private)["id"] == "p"


def test_train_gives_a_model_to_score_with_and_to_download(served, tmp_path):
    seeds = "text,aspect\nThe brakes squeal.,brakes\nA comfortable saddle.,saddle\n"
    files, data = {"seeds": ("seeds.csv", seeds)}, {"name": "bikes"}
    model = served.call("POST", "/api/reviews/train?wait=true", files=files, data=data)["result"][
        "model"
    ]
    score = served.call("POST", f"/api/reviews/score?model={model}", json={"text": "Awful brakes."})
    assert score["segments"][0]["labels"][0]["aspect"] == "brakes"
    (tmp_path / "own.evenhand").write_bytes(served.client.get(f"/api/models/{model}").content)
    assert reviews.ReviewScorer.load(tmp_path / "own.evenhand").card.name == "bikes"


def test_the_api_describes_itself_and_reports_its_health(served):
    document = served.get("/openapi.json")
    taken = document["paths"]["/api/{kind}/score"]["post"]["requestBody"]["content"]
    assert {"$ref": "#/components/schemas/Edit"} in taken["application/json"]["schema"]["anyOf"]
    for name in re.findall(r'#/components/schemas/([^"]+)', json.dumps(document)):
        assert name in document["components"]["schemas"]
    assert "POST /api/imports" in served.client.get("/docs").text
    assert served.get("/health")["status"] == "ok"

    def scores():
        families = text_string_to_metric_families(served.client.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(each.value for each in samples if each.name == "evenhand_scores_total")

    before = scores()
    served.call("POST", "/api/reviews/score", json=[{"text": "Good."}, {"text": "Bad."}])
    assert scores() == before + 2
