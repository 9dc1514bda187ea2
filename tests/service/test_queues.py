"""Imports, queues, verdicts and models, over HTTP."""

import io
import json
import signal
import sqlite3
import zipfile
from contextlib import closing
from itertools import pairwise

import pytest

from evenhand.reviews import ReviewScorer, Seed
from harness.service import Served, eventually

TEA = "Tea is a drink made from leaves."
EDITS = [
    {"id": "good", "page": "Tea", "old_text": TEA, "new_text": f"{TEA} It is served hot."},
    {"id": "bad", "page": "Tea", "old_text": TEA, "new_text": f"{TEA} u r all stupid poop LOL!!!"},
    {"id": "a/b", "page": "茶の歴史", "old_text": "A drnk.", "new_text": "A drink."},
]
THREAD = {
    "id": "7",
    "title": "Why does my loop never end?",
    "posts": [
        {"id": "q", "author": "ana", "text": "It runs forever. What is wrong?"},
        {"id": "a", "parent": "q", "author": "bo", "text": "Increment the counter."},
    ],
}


def test_an_export_becomes_a_ranked_queue_with_evidence(served):
    assert served.load("ranked", [*EDITS, {"old_text": "No new text."}])["items"] == 3
    [job] = served.get("/api/jobs", source="ranked")
    assert "export.jsonl, line 4" in job["result"]["notes"][-1]
    queue = served.queue("ranked", limit=1)
    assert next(iter(queue)) == "bad"
    assert sorted(queue) == ["a/b", "bad", "good"]
    assert "stupid" in json.dumps(queue["bad"]["view"]["blocks"])
    assert served.item("ranked", "a/b") == queue["a/b"]
    assert list(served.queue("ranked", tag="flagged")) == ["bad"]
    assert list(served.queue("ranked", search="serving")) == ["good"]
    assert list(served.queue("ranked", search="歴史")) == ["a/b"]
    assert '"tags"' in served.error("GET", "/api/sources/ranked/queue?tags=flagged", 400)
    source = served.get("/api/sources/ranked")
    assert (source["kind"], source["counts"]["open"]) == ("edits", 3)
    assert source["tags"]["open"]["flagged"] == 1


def test_verdicts_are_undone_in_turn_and_survive_another_import(served):
    served.load("again", EDITS)
    verdict = f"/api/items/{served.item('again', 'bad')['key']}/verdict"
    assert "no verdict" in served.error("DELETE", verdict, 404)
    assert "damaging" in served.error("POST", verdict, 400, json={"label": True})
    served.call("POST", f"{verdict}?steward=Mira", json={"damaging": True})
    served.call("POST", verdict, json={"damaging": False})
    assert served.call("DELETE", verdict)["verdict"] == {"damaging": True}

    served.load("again", [EDITS[1] | {"page": "Green tea"}, EDITS[0] | {"id": "new"}])
    assert sorted(served.queue("again")) == ["a/b", "good", "new"]
    [judged] = served.queue("again", status="judged").values()
    assert (judged["view"]["title"], judged["verdict"]) == ("Green tea", {"damaging": True})
    assert [each["steward"] for each in served.get("/api/sources/again/verdicts")] == ["Mira"]
    labelled = served.get("/api/sources/again/labels.jsonl")
    assert labelled == EDITS[1] | {"page": "Green tea", "damaging": True}

    assert "has verdicts (1)" in served.error("DELETE", "/api/sources/again", 409)
    assert served.call("DELETE", verdict)["status"] == "open"
    served.call("DELETE", "/api/sources/again", 204)
    assert not served.get("/api/jobs", source="again")
    served.error("GET", "/api/sources/again/queue", 404)


def test_what_an_export_shows_as_handled_is_closed(served):
    texts = ["", TEA, f"{TEA} LOL", f"{TEA} LOL LOL", TEA, ""]
    history = [
        {"id": str(number), "page": "Tea", "old_text": old, "new_text": new}
        for number, (old, new) in enumerate(pairwise(texts), 1)
    ]
    history.insert(3, {"id": "other", "page": "Chai", "old_text": TEA, "new_text": f"{TEA} LOL"})
    served.load("handled", history)
    closed = served.queue("handled", status="closed")
    assert {id_: item["closed"] for id_, item in closed.items()} == dict.fromkeys("23", "reverted")

    review = {"starRating": "TWO", "comment": "The soup was cold."}
    replied = review | {"reviewId": "b", "reviewReply": {"comment": "We are sorry."}}
    files = {
        "input": ("owned.json", json.dumps({"reviews": [review | {"reviewId": "a"}, replied]}))
    }
    served.call("POST", "/api/imports?wait=true", files=files)
    assert [served.item("owned", id_)["closed"] for id_ in "ab"] == [None, "answered"]


def test_a_thread_closes_when_a_later_export_shows_it_solved(served):
    served.load("course", [THREAD])
    verdict = f"/api/items/{served.item('course', '7', status='open')['key']}/verdict"
    assert "no post" in served.error("POST", verdict, 400, json={"branches": {"z": "neutral"}})
    served.call("POST", verdict, json={"branches": {"a": "neutral"}})
    assert served.get("/api/sources/course/labels.jsonl")["posts"][1]["label"] == "neutral"

    solved = THREAD | {"posts": [THREAD["posts"][0], THREAD["posts"][1] | {"accepted": True}]}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("forum/threads.jsonl", json.dumps(solved))
    files = {"input": ("../../course.zip", archive.getvalue())}
    served.call("POST", "/api/imports?wait=true", files=files, data={"source": "course"})
    assert served.item("course", "7")["closed"] == "resolved"
    eventually(lambda: not any((served.data / "evenhand-uploads").iterdir()))

    files = {"input": ("course.jsonl", json.dumps(EDITS[0]))}
    assert "already holds threads" in served.error(
        "POST", "/api/imports", 409, files=files, data={"source": "course"}
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, 'Give its "kind"'),
        ({"kind": "edits"}, "notes.txt is in no"),
        ({"source": "a/b"}, "name"),
    ],
)
def test_a_bad_import_says_why_and_leaves_no_source(served, fields, cause):
    files = {"input": ("notes.txt", "Remember the milk.")}
    message = served.error("POST", "/api/imports?wait=true", 400, files=files, data=fields)
    assert cause in message
    assert str(served.data) not in message
    assert "notes" not in [source["id"] for source in served.get("/api/sources")]


def labeller(path, *aspects):
    seeds = [
        Seed(f"The {aspect} was {word}.", aspect) for aspect in aspects for word in ("fine", "bad")
    ]
    ReviewScorer.train(seeds=seeds, name=path.stem).save(path)
    return path


def test_a_source_has_its_own_model_and_can_adopt_and_roll_back(tmp_path):
    def aspects_come_from(served, name):
        model = served.get("/api/sources/shop/model")
        assert model["card"]["name"] == name
        item = served.item("shop", "1", model=model["model"])
        return {label["aspect"] for part in item["score"]["segments"] for label in part["labels"]}

    own = labeller(tmp_path / "bikes.evenhand", "saddle", "brakes")
    with Served(tmp_path, "--model", f"shop={own}") as served:
        served.load("shop", [{"id": "1", "text": "The saddle is awful."}])
        assert aspects_come_from(served, "bikes") == {"saddle"}
        served.error("DELETE", "/api/sources/shop/model", 409)
        assert "threads" in served.error(
            "PUT", "/api/sources/shop/model", 400, json={"model": "threads"}
        )

        files = {
            "model": labeller(tmp_path / "seats.evenhand", "saddle comfort", "bell").read_bytes()
        }
        served.call(
            "PUT",
            "/api/sources/shop/model",
            json=served.call("POST", "/api/models", 201, files=files),
        )
        served.restart()
        assert aspects_come_from(served, "seats") == {"saddle comfort"}
        served.call("DELETE", "/api/sources/shop/model")
        assert aspects_come_from(served, "bikes") == {"saddle"}


def test_the_import_that_chooses_a_model_says_so(served):
    review = [{"text": "The hotel room was clean, and the bed was soft."}]
    first, second = (" ".join(served.load("fitted", review)["notes"]) for _ in range(2))
    name = served.get("/api/sources/fitted/model")["card"]["name"]
    assert f'"{name}" labeller' in first
    assert '"model"' not in first
    assert "labeller" not in second


@pytest.mark.slow
def test_the_operators_rules_reach_requests_and_jobs(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('quiet_hours = 0\n[[rule]]\nname = "ours"\ntext = "Any news?"\n')
    thread = THREAD | {"posts": [p | {"created": "2026-03-01T09:30:00Z"} for p in THREAD["posts"]]}
    with Served(tmp_path, "--rules", rules) as served:
        served.load("course", [thread])
        assert served.item("course", 7)["score"]["nudge"]["rule"] == "ours"
        assert served.call("POST", "/api/threads/score", json=thread)["nudge"]["rule"] == "ours"


@pytest.mark.slow
def test_a_source_whose_kind_is_gone_says_so_and_holds_up_nothing(tmp_path):
    with Served(tmp_path) as served:
        served.load("verse", EDITS)
        served.load("wiki", EDITS)
        key = served.item("verse", "bad")["key"]
    with closing(sqlite3.connect(served.data / "evenhand.sqlite")) as db, db:
        db.execute("UPDATE sources SET kind = 'poems' WHERE id = 'verse'")
        db.execute("UPDATE items SET model = 'earlier'")
    with served:
        gone, wiki = served.get("/api/sources")
        assert "EVENHAND_KINDS" in gone["error"]
        assert (gone["model"], wiki["error"]) == (None, None)
        for route in ("", "/queue", "/model", "/choices", "/report.html", "/labels.jsonl"):
            assert served.error("GET", f"/api/sources/verse{route}", 409) == gone["error"]
        assert served.error("POST", f"/api/items/{key}/verdict", 409, json={}) == gone["error"]
        # Housekeeping passes over it, and scores the later source again.
        served.item("wiki", "bad", model=wiki["model"])
        served.get("/api/sources/wiki/choices")
        served.call("DELETE", "/api/sources/verse", 204)
        assert [source["id"] for source in served.get("/api/sources")] == ["wiki"]
    assert "poems" not in served.log


def test_jobs_can_be_cancelled_and_too_many_are_refused(served):
    files = {"input": ("crowd.jsonl", json.dumps(EDITS[0]))}
    jobs, data = [], {"source": "crowd"}
    while (reply := served.client.post("/api/imports", files=files, data=data)).status_code == 202:
        jobs.append(reply.json()["id"])
        assert len(jobs) < 60
    assert (reply.status_code, reply.headers["Retry-After"]) == (429, "10")
    statuses = [served.call("DELETE", f"/api/jobs/{job}")["status"] for job in reversed(jobs)]
    assert statuses[0] == "cancelled"
    assert set(statuses) <= {"cancelled", "done"}
    eventually(lambda: not any((served.data / "evenhand-uploads").iterdir()))


def test_an_operators_own_folder_is_left_whole_and_ctrl_c_stops_quietly(tmp_path):
    (tmp_path / "data/uploads").mkdir(parents=True)
    own = [tmp_path / "data/uploads/photo.txt", tmp_path / "data/lock"]
    for file in own:
        file.write_text("Mine.")
    with Served(tmp_path) as served:
        served.get("/health")
        modes = {file.stat().st_mode & 0o777 for file in served.data.glob("evenhand.sqlite*")}
        served.process.send_signal(signal.SIGINT)
        served.process.wait()
    assert modes == {0o600}
    assert [file.read_text() for file in own] == ["Mine."] * 2
    assert "Traceback" not in served.log


def test_a_folder_serves_one_process_and_refuses_a_newer_schema(served, evenhand, tmp_path):
    def refusal(folder):
        return evenhand("serve", "--port", 0, "--data", folder, status=2).stderr

    assert "Another Evenhand" in refusal(served.data)
    with sqlite3.connect(tmp_path / "evenhand.sqlite") as database:
        database.executescript(
            "CREATE TABLE alembic_version (version_num); INSERT INTO alembic_version VALUES ('99')"
        )
    assert "newer Evenhand" in refusal(tmp_path)
