"""A queue keeps who is staff and its response time, and a live one's order follows the clock."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import convert

from evenhand.service.data_folder import UPLOADS
from evenhand.threads import Thread, ThreadScorer
from evenhand.threads.staff import relisted
from harness.service import eventually
from tests.service.test_bot import following
from tests.service.threads import ANSWER, NOON, asked


def change(served, source, **settings):
    saved = served.call("PATCH", f"/api/sources/{source}/settings", json=settings)
    if saved["job"]:
        served.get(f"/api/jobs/{saved['job']['id']}", wait=True)
    return saved


def staff_in(served, source, id_):
    record = served.get(f"/api/items/{served.item(source, id_)['key']}/record")
    return sorted(post["author"] for post in record["posts"] if post.get("staff"))


def scored(served, thread, query=""):
    return served.call("POST", f"/api/threads/score?{query}", json=thread)


def test_staff_are_kept_for_later_imports_and_a_name_can_be_removed(served):
    first = asked("first", "Bo", {"author": "cy", "staff": True})
    served.load("staffed", [first])
    before = served.item("staffed", "first")
    served.call("POST", f"/api/items/{before['key']}/verdict", json={"status": "open"})

    assert change(served, "staffed", staff=["@bo", "cy", "di"])["job"]
    assert staff_in(served, "staffed", "first") == ["Bo", "cy"]
    after = served.item("staffed", "first")
    assert (after["verdict"], after["version"]) == ({"status": "open"}, 1)
    assert after["score"] == scored(served, first, "source=staffed") != before["score"]
    served.load("staffed", [asked("second", "di", "ed")])
    assert staff_in(served, "staffed", "second") == ["di"]

    change(served, "staffed", staff=None)
    assert staff_in(served, "staffed", "first") == ["cy"]
    assert staff_in(served, "staffed", "second") == []
    assert served.item("staffed", "first", status="judged")["score"] == before["score"]


def test_an_imports_list_joins_the_queues_and_finds_people_by_their_other_names(served):
    posts = [
        {"post_number": 1, "username": "ana", "raw": "Why does it hang?"},
        {"post_number": 2, "username": "u17", "name": "Bo Li", "raw": "Add one to the counter."},
    ]
    topic = {"id": 7, "title": "It hangs", "post_stream": {"posts": posts}}
    files = {
        "input": ("7.json", json.dumps(topic)),
        "staff": ("tas.csv", "name,email\nBo Li,bo@example.org\n"),
    }
    served.call("POST", "/api/imports?wait=true", files=files, data={"source": "rostered"})
    [entry] = served.get("/api/sources/rostered/settings")["settings"]["staff"]
    assert entry == "Bo Li | bo@example.org"
    change(served, "rostered", staff=[entry, "zed"])
    assert staff_in(served, "rostered", 7) == ["u17"]
    found = served.get("/api/sources/rostered/repliers")
    assert ([each["entry"] for each in found["repliers"]], found["unmatched"]) == ([entry], ["zed"])
    change(served, "rostered", staff=["zed"])
    assert staff_in(served, "rostered", 7) == []


def test_the_most_frequent_repliers_are_offered_without_aliases_or_private_words(served):
    threads = [
        asked("a", {"author": "cy", "text": "zzsecret"}, private=True),
        asked("b", "bo", "bo", "bo", "cy", "ana"),
        asked("c", {"author": "di", "staff": True}, {"author": "ed", "anonymous": True}),
    ]
    served.load("repliers", threads, include_private=True)
    found = served.get("/api/sources/repliers/repliers")["repliers"]
    assert [(each["name"], each["threads"], each["marked"]) for each in found] == [
        ("cy", 2, False),
        ("bo", 1, False),
        ("di", 1, True),
    ]
    assert found[0]["sample"] == ANSWER


def test_a_list_is_read_without_being_stored_and_an_empty_one_is_refused(served):
    read = served.call("POST", "/api/staff-lists", files={"staff": ("tas.txt", "bo\ncy\nbo\n")})
    assert read["staff"] == ["bo", "cy"]
    assert "tas.txt" in served.error(
        "POST", "/api/staff-lists", 400, files={"staff": ("tas.txt", "")}
    )
    eventually(lambda: not any((served.data / UPLOADS).iterdir()))


def test_scoring_over_http_takes_the_names_of_staff(served):
    thread, marked = asked("job", "bo"), asked("job", {"staff": True})
    assert scored(served, thread, "staff=zed&staff=bo") == scored(served, marked)
    assert scored(served, thread) != scored(served, marked)


def test_the_response_time_orders_an_imported_queue_as_at_its_newest_post(served):
    threads = [asked("fresh"), asked("old", hours_ago=10 * 24)]
    served.load("timed", threads)
    assert list(served.queue("timed")) == ["fresh", "old"]
    assert change(served, "timed", response_time="2w")["settings"]["response_time"] == "2w"
    queue = served.queue("timed")
    assert list(queue) == ["old", "fresh"]
    assert (queue["old"]["score"]["waiting_hours"], queue["old"]["score"]["response_hours"]) == (
        240,
        336,
    )
    served.load("timed", [asked("later", hours_ago=-1)])
    assert {each["score"]["response_hours"] for each in served.queue("timed").values()} == {336}
    assert change(served, "timed", include_private=True)["job"] is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"response_time": "soon"}, 'Give "response_time" hours, days or weeks'),
        ({"response_time": 4}, 'Give "response_time" hours, days or weeks'),
        ({"response_time": "0h"}, "more than zero"),
        ({"staff": [7]}, 'Give "staff" up to 5,000 names'),
        ({"staff": [" "]}, 'Give "staff" up to 5,000 names'),
        ({"stuff": []}, 'There is no option "stuff"'),
        ([], "Cannot use this"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cure_and_not_kept(served, settings, message):
    if not served.client.get("/api/sources/refusing").is_success:
        served.load("refusing", [asked("job")])
    before = served.get("/api/sources/refusing/settings")
    assert message in served.error("PATCH", "/api/sources/refusing/settings", 400, json=settings)
    assert served.get("/api/sources/refusing/settings") == before


def test_a_change_to_settings_that_have_moved_is_refused_and_they_go_with_their_source(served):
    served.load("resettled", [asked("job")])
    path = "/api/sources/resettled/settings"
    fresh = served.get(path)
    change(served, "resettled", response_time="4h")
    message = served.error(
        "PATCH", f"{path}?version={fresh['version']}", 409, json={"staff": ["bo"]}
    )
    assert "Nothing was saved" in message
    served.call("DELETE", "/api/sources/resettled", 204)
    served.load("resettled", [asked("job")])
    assert served.get(path) == fresh


def test_a_followed_forum_keeps_its_staff_and_follows_the_clock_while_it_is_down(tmp_path, forum):
    question = "Why does my job never finish? It hangs at the first step."
    older, newer = (str(forum.ask("Job hangs", question, hours_ago=ago)) for ago in (48, 0))
    with following(tmp_path, forum) as served:
        served.item("help", older), served.item("help", newer)
        change(served, "help", staff=["bo"], response_time="4h")
        assert staff_in(served, "help", forum.answered()) == ["bo"]
        assert list(served.queue("help", tag="unanswered")) == [older, newer]
        key = served.item("help", older)["key"]
        served.call("POST", f"/api/items/{key}/verdict", json={"status": "open"})

        forum.down = True
        eventually(lambda: served.get("/health")["status"] == "degraded")
        with closing(sqlite3.connect(served.data / "evenhand.sqlite", timeout=30)) as db, db:
            db.execute("UPDATE items SET updated = updated - 3 * 24 * 3600")
        eventually(lambda: served.item("help", older)["score"]["waiting_hours"] >= 120)
        queue = served.queue("help", status="all")
        assert list(queue)[:2] == [newer, older]
        assert queue[newer]["score"]["waiting_hours"] == pytest.approx(72, abs=0.1)
        assert queue[older]["view"]["badge"] == "open"
    assert "failed" not in served.log


@pytest.fixture(scope="module")
def scorer():
    return ThreadScorer.load().tuned(response_time=timedelta(hours=8))


@pytest.mark.parametrize("hours", [0.5, 9, 400])
@pytest.mark.parametrize(
    "replies", [(), ("bo",), ("bo", {"author": "ana", "text": "Fixed, thanks."})]
)
def test_a_score_moved_on_by_the_clock_ranks_as_one_made_at_that_time(scorer, replies, hours):
    thread = convert(asked("job", *replies, hours_ago=3), Thread)
    [early], [late] = (
        scorer.tuned(now=NOON + timedelta(hours=each)).score([thread]) for each in (0, hours)
    )
    moved = early.later(thread, hours)
    assert (moved.priority, moved.waiting_hours) == (late.priority, late.waiting_hours)


NAMES = st.sampled_from(["bo", "Bo", "cy", "di", "di | cy"])


@given(st.lists(st.tuples(NAMES, st.booleans())), st.lists(st.lists(NAMES), min_size=1))
def test_only_the_latest_list_and_the_forums_marks_say_who_is_staff(writers, lists):
    replies = ({"author": name, "staff": marked or None} for name, marked in writers)
    thread = start = convert(asked("job", *replies), Thread)
    for names in lists:
        thread = relisted(thread, tuple(names))
    assert thread == relisted(start, tuple(lists[-1]))
    assert relisted(thread, ()) == start
