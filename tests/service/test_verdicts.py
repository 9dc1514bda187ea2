"""Verdicts stay with their items, apart from each other, and over the model's scores."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

from harness.service import Served, eventually

TEA = "Tea is a drink made from leaves."
RUDE = {"id": "41", "page": "Tea", "old_text": TEA, "new_text": f"{TEA} u r all stupid poop LOL!!!"}
COLD = {"labels": [["food", "negative"]]}


def judge(served, item, verdict, status=200, **query):
    path = f"/api/items/{item['key']}/verdict"
    return served.call("POST", path, status, params=query, json=verdict)


def undo(served, item, status=200, **query):
    return served.call("DELETE", f"/api/items/{item['key']}/verdict", status, params=query)


def load_table(served, source, *lines, **fields):
    files, data = {"input": ("export.csv", "\n".join(lines))}, {"source": source, **fields}
    return served.call("POST", "/api/imports?wait=true", files=files, data=data)["result"]


def thread(id_, *replies, day=1, **answer):
    asked = datetime(2026, 3, day).isoformat()
    posts = [{"id": "q", "author": "ana", "created": asked, "text": f"Why does job {id_} hang?"}]
    if replies:
        posts.append({"id": "a", "parent": "q", "author": "bo", "text": "Count up.", **answer})
        posts += [
            {"id": f"r{at}", "parent": "a", "author": "ana", "text": text}
            for at, text in enumerate(replies)
        ]
    return {"id": id_, "title": f"Job {id_}", "posts": posts}


def summary(served, source):
    job = served.call("POST", f"/api/sources/{source}/summary?wait=true")
    return {stat["label"]: stat["value"] for stat in job["result"]["panels"][0]["stats"]}


def test_next_months_table_moves_no_verdict_and_loses_no_review(served):
    header = "id,name,date,liked,disliked"
    ida, kim = "Ida,2026-01-05,The room.,Cold soup.", "Kim,2026-01-04,The hotel pool.,Hard beds."
    load_table(served, "months", header, f"1,{ida}", f"2,{kim}", text_column="disliked")
    [judged] = served.queue("months", search="Ida").values()
    judge(served, judged, COLD)
    later = header, "1,Omar,2026-02-01,The room.,Cold soup.", f"2,{ida}"
    notes = load_table(served, "months", *later, text_column="disliked")["notes"]
    assert "1 record already in the queue." in notes
    assert list(served.queue("months", status="judged", search="Ida")) == [judged["id"]]
    assert served.get("/api/sources/months")["counts"] == {"open": 2, "judged": 1, "closed": 0}

    notes = load_table(served, "months", *later, text_column="liked")["notes"]
    assert "1 judged item changed, and so open again." in notes
    assert served.get("/api/sources/months")["counts"] == {"open": 3, "judged": 0, "closed": 0}
    load_table(served, "months", *later, text_column="disliked")
    assert served.item("months", judged["id"])["verdict"] == COLD


def test_each_person_has_their_own_verdict_and_undoes_only_that(served):
    served.load("pair", [RUDE])
    item = served.item("pair", 41)
    [anns] = judge(served, item, {"damaging": True}, steward="Ann")["verdicts"]
    both = judge(served, item, {"damaging": False}, browser="b0b", version=1)
    assert [each["verdict"]["damaging"] for each in both["verdicts"]] == [False, True]
    assert list(served.queue("pair", status="judged", tag="disagreement")) == ["41"]
    assert len(served.get("/api/sources/pair/verdicts")) == 2
    assert "whose" in undo(served, item, 409)["error"]["message"]
    undo(served, item, 404, steward="Cy")

    left = undo(served, item, verdict=anns["id"], version=1)
    assert (left["verdict"], len(left["verdicts"])) == ({"damaging": False}, 1)
    assert not served.queue("pair", status="all", tag="disagreement")
    undo(served, item, 409, verdict=anns["id"])
    judge(served, item, {"damaging": True}, steward="Ann")
    assert undo(served, item, steward=" ANN")["verdict"] == {"damaging": False}


def test_a_verdict_is_never_put_on_text_that_nobody_saw(served):
    served.load("moved", [{"id": "k7", "text": "Awful steak."}])
    seen = judge(served, served.item("moved", "k7"), COLD)
    notes = served.load("moved", [{"id": "k7", "text": "Lovely friendly staff."}])["notes"]
    assert "1 stored item whose text is replaced by the export's." in notes
    assert "changed" in judge(served, seen, COLD, 409, version=seen["version"])["error"]["message"]
    assert "?version=" in judge(served, seen, COLD, 409)["error"]["message"]
    undo(served, seen, 409, version=seen["version"])
    now = served.item("moved", "k7")
    assert (now["status"], now["verdict"], now["version"]) == ("open", None, 2)
    assert [(each["verdict"], each["current"]) for each in now["verdicts"]] == [(COLD, False)]
    assert served.get("/api/sources/moved/labels.jsonl") is None
    assert judge(served, now, {"labels": []}, version=2)["status"] == "judged"


def test_a_good_edit_is_flagged_nowhere_until_the_verdict_is_undone(served):
    served.load("cleared", [RUDE])
    item = served.item("cleared", 41)
    judged = judge(served, item, {"damaging": False})
    assert (judged["view"]["badge"], judged["score"]) == ("good", item["score"])
    served.load("cleared", [RUDE])
    assert not served.queue("cleared", status="all", tag="flagged")
    assert summary(served, "cleared")["flagged for review"] == "0"
    assert undo(served, item) == item


def test_a_corrected_review_is_shown_and_counted_as_corrected(served):
    texts = "The soup was delicious.", "The waiter was rude."
    served.load("corrected", [{"id": f"k{len(text)}", "text": text} for text in texts])
    [item] = served.queue("corrected", tag="food: positive").values()
    view = judge(served, item, {"labels": [["food", "negative"], ["parking", "negative"]]})["view"]
    assert view["badge"] == "critical"
    assert ["The soup was delicious.", "bad", "food −"] in view["blocks"][0]["spans"]
    assert not served.queue("corrected", status="all", tag="food: positive")
    assert list(served.queue("corrected", status="all", tag="parking: negative")) == [item["id"]]
    stats = summary(served, "corrected")
    assert (stats["hold praise"], stats["hold criticism"]) == ("0", "2")
    counts = served.get("/api/sources/corrected/counts", search="soup")
    assert counts["counts"] == {"open": 0, "judged": 1, "closed": 0}
    assert (counts["tags"]["open"], counts["tags"]["judged"]["food: negative"]) == ({}, 1)


def test_only_the_forum_closes_a_thread_and_a_verdict_outranks_that(served):
    thanks = "That fixed it, thank you!"
    served.load("marks", [thread("said", thanks), thread("marked", thanks, accepted=True)])
    said, marked = (served.item("marks", id_) for id_ in ("said", "marked"))
    assert (said["view"]["badge"], said["status"]) == ("resolved", "open")
    assert (marked["closed"], marked["status"]) == ("resolved", "closed")

    view = judge(served, marked, {"status": "disputed", "branches": {"a": "neutral"}})["view"]
    assert view["rank"] > 0.5 > marked["view"]["rank"]
    assert "Accepted answer: neutral" in json.dumps(view)
    assert list(served.queue("marks", status="judged", tag="disputed")) == ["marked"]
    assert not served.queue("marks", status="closed")
    assert summary(served, "marks")["need staff"] == "1"


def test_a_queue_of_threads_has_one_clock_which_an_older_file_does_not_turn_back(served):
    def waited():
        return {id_: item["score"]["waiting_hours"] for id_, item in served.queue("clock").items()}

    served.load("clock", [thread("a", day=5), thread("b", day=6)])
    served.load("clock", [thread("c", day=4)])
    assert waited() == {"a": 24, "b": 0, "c": 48}
    served.load("clock", [thread("d", day=7)])
    assert waited() == {"a": 48, "b": 24, "c": 72, "d": 0}


def test_a_cancelled_import_changes_nothing(served):
    served.load("whole", [RUDE])
    before, start = served.queue("whole"), datetime(2026, 1, 1)
    many = [
        RUDE | {"id": str(at), "new_text": f"{TEA} {at}", "created": str(start + timedelta(at))}
        for at in range(20_000)
    ]
    files = {"input": ("many.jsonl", "\n".join(map(json.dumps, many)))}
    job = served.call("POST", "/api/imports", 202, files=files, data={"source": "whole"})["id"]
    eventually(lambda: served.get(f"/api/jobs/{job}")["message"].startswith("Scored"))
    assert "Nothing was imported" in served.call("DELETE", f"/api/jobs/{job}")["message"]
    assert served.queue("whole", status="all") == before


def test_an_import_that_fails_as_it_is_stored_changes_nothing(tmp_path):
    many = [RUDE | {"id": f"k{at}x", "new_text": f"{TEA} {at}"} for at in range(600)]
    files = {"input": ("many.jsonl", "\n".join(map(json.dumps, many)))}
    with Served(tmp_path) as served:
        with closing(sqlite3.connect(served.data / "evenhand.sqlite")) as database:
            database.execute(
                "CREATE TRIGGER late AFTER INSERT ON items WHEN new.key > 500 "
                "BEGIN SELECT RAISE(ABORT, 'late'); END"
            )
        message = served.error("POST", "/api/imports?wait=true", 400, files=files)
        assert "Nothing was imported" in message
        assert served.get("/api/sources") == []


def test_short_remarks_without_names_or_dates_are_known_by_the_rows_around_them(served):
    rows = [
        "Great!",
        "Too loud.",
        "Great!",
        "Cold soup.",
        "Great!",
        "Fine.",
        "Rude staff.",
        "Great!",
    ]
    load_table(served, "bare", "text", *rows[3:])
    assert (
        "3 records already in the queue." in load_table(served, "bare", "text", *rows[:6])["notes"]
    )
    assert len(served.queue("bare")) == len(rows)


def test_a_thread_that_a_later_export_marks_as_private_loses_its_text(served):
    served.load("regret", [thread("quince"), thread("12")])
    judge(served, served.item("regret", "quince"), {"status": "open"})
    later = [each | {"private": True} for each in (thread("quince"), thread("12", day=9))]
    served.load("regret", [*later, thread("new", day=2)])
    hidden = served.item("regret", "quince")
    assert (hidden["closed"], hidden["score"], hidden["status"]) == ("hidden", None, "judged")
    assert sorted(served.queue("regret", status="all", search="hang")) == ["12", "new"]


def test_words_that_turn_private_leave_the_files_though_nothing_else_is_new(tmp_path):
    aside, alone = thread("aside", "Her mark is zz5550147."), thread("zz5550199")
    with Served(tmp_path) as served:
        served.load("course", [aside, alone | {"id": "alone"}])
        assert served.stores("zz5550147") and served.stores("zz5550199")
        aside["posts"][-1]["private"] = True
        served.load("course", [aside])
        eventually(lambda: not served.stores("zz5550147"))
        served.load("course", [alone | {"id": "alone", "private": True}])
        eventually(lambda: not served.stores("zz5550199"))
