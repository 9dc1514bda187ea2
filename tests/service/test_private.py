"""Private threads are marked, are for stewards alone, and stay out of downloads by default."""

import json
import re

import httpx
import pytest

from harness.service import Served, eventually
from tests.service.test_bot import following, long_topic, texts
from tests.service.test_upgrades import upgraded
from tests.service.threads import asked, unpacked

TOKEN = "a token of some length"
THANKS = {"parent": "r0", "author": "ana", "text": "That fixed it, thank you."}
WHISPER = {"author": "cy", "text": "She has a zzextension.", "private": True}


def download(served, source, name, **query):
    reply = served.client.get(f"/api/sources/{source}/{name}", params=query)
    assert reply.status_code == 200, reply.text
    saved_as = re.search(r'filename="(.*)"', reply.headers["content-disposition"])[1]
    return unpacked(reply.text), saved_as, json.loads(reply.headers.get("evenhand-notes", "[]"))


def threads_counted(report):
    return int(re.search(r'"label": ?"threads",[^}]*"value": ?"(\d+)"', report)[1])


@pytest.fixture(scope="module")
def mixed(served):
    threads = [
        asked("open", hours_ago=60),
        asked("zzmark", hours_ago=60, private=True, category="zzappeals"),
        asked("aside", WHISPER, hours_ago=60),
        asked("new"),
    ]
    served.load("mixed", threads, include_private=True)
    for id_ in ("open", "zzmark"):
        key = served.item("mixed", id_)["key"]
        served.call("POST", f"/api/items/{key}/verdict", json={"status": "unanswered"})
    return "mixed"


def test_private_threads_and_those_with_a_private_post_are_marked_and_filtered(served, mixed):
    private = served.queue(mixed, status="all", tag="private")
    assert sorted(private) == ["aside", "zzmark"]
    assert all(each["private"] and not each["score"]["nudge"] for each in private.values())
    others = served.queue(mixed, status="all", without="private")
    assert {id_: each["private"] for id_, each in others.items()} == {"open": False, "new": False}
    assert served.get(f"/api/sources/{mixed}")["private"] == 2


def test_a_report_and_its_summary_leave_them_out_and_say_so_unless_they_are_asked_for(
    served, mixed
):
    # The app's own summary counts every thread, and the report must not take it over.
    served.call("POST", f"/api/sources/{mixed}/summary?wait=true")
    report, name, notes = download(served, mixed, "report.html")
    assert not re.search("zzmark|zzappeals|zzextension|Job aside", report)
    assert "Job open" in report and threads_counted(report) == 2
    assert "Left out 2 private threads." in report and "People have judged 1 of" in report
    assert (name, notes) == ("mixed-without-2-private.html", ["Left out 2 private threads."])

    report, name, _ = download(served, mixed, "report.html", include_private=True)
    assert "zzmark" in report and "zzextension" in report and threads_counted(report) == 4
    assert "For staff only: it holds 2 private threads." in report
    assert name == "mixed-with-2-private.html"


def test_labels_leave_them_out_and_say_so_unless_they_are_asked_for(served, mixed):
    lines, name, notes = download(served, mixed, "labels.jsonl")
    assert [json.loads(line)["id"] for line in lines.splitlines()] == ["open"]
    assert (name, notes) == ("mixed-labels-without-1-private.jsonl", ["Left out 1 private thread."])
    lines, *_ = download(served, mixed, "labels.jsonl", include_private=True)
    assert sorted(json.loads(line)["id"] for line in lines.splitlines()) == ["open", "zzmark"]


def test_an_audit_leaves_them_out(served):
    threads = [asked("plain", "bo", THANKS), asked("zzmark", "bo", THANKS, private=True)]
    served.load("audited", threads, include_private=True)
    result = served.call("POST", "/api/sources/audited/audit?wait=true")["result"]
    assert "Private threads are left out: 1." in result["notes"]
    assert "zzmark" not in json.dumps(result)


def test_a_queue_goes_on_reading_private_threads_until_it_is_told_not_to(served):
    threads = [asked("plain"), asked("secret", private=True)]
    served.load("sticky", threads, include_private=True)
    served.load("sticky", threads)
    assert served.item("sticky", "secret")["score"]
    served.load("sticky", threads, include_private=False)
    assert served.item("sticky", "secret")["closed"] == "hidden"


def test_a_question_that_is_no_longer_split_off_neither_waits_twice_nor_stays_public(served):
    def lab(*replies, **fields):
        opening = {"id": "q", "author": "ana", "text": "Please post your questions on lab 4 here."}
        return {"id": "lab", "posts": [opening, *replies], **fields}

    bo = {"id": "bo", "parent": "q", "author": "bo", "text": "Is zzpart 3 due on Friday?"}
    cy = {"id": "cy", "parent": "q", "author": "cy", "text": "May we use zzseaborn in part 2?"}
    first = [lab(bo, cy, kind="megathread"), asked("lab/notes")]
    served.load("rejoined", first, include_private=True)
    assert sorted(served.queue("rejoined")) == ["lab", "lab/bo", "lab/cy", "lab/notes"]
    # A question that the export merely lacks, as an older one would, stays.
    served.load("rejoined", [lab(bo, kind="question")])
    assert sorted(served.queue("rejoined")) == ["lab", "lab/cy", "lab/notes"]
    assert served.item("rejoined", "lab/bo")["closed"] == "rejoined"
    served.load("rejoined", [lab(bo, kind="megathread", private=True)])
    assert sorted(served.queue("rejoined")) == ["lab", "lab/bo", "lab/notes"]
    assert not re.search("zzpart|zzseaborn", download(served, "rejoined", "report.html")[0])


def test_private_threads_that_schema_0003_stored_are_protected_and_then_tagged(tmp_path):
    with upgraded(tmp_path, "third") as served:
        lines, _, notes = download(served, "course", "labels.jsonl")
        assert "zzmark" not in lines and notes == ["Left out 1 private thread."]
        report, *_ = download(served, "course", "report.html")
        assert "my loop" in report and not re.search("zzmark|zzextension", report)
        assert sorted(served.queue("course", status="all", tag="private")) == ["aside", "mark"]
        assert served.item("course", "mark")["verdict"] == {"status": "unanswered"}
        assert not served.item("wiki", 41)["private"]
    assert "failed" not in served.log


def test_raters_need_no_token_and_reach_nothing_private(tmp_path):
    public = [asked(f"plain{n}", "bo", THANKS) for n in range(10)]
    private = [asked(f"zzmark{n}", "bo", THANKS, private=True) for n in range(20)]
    with Served(tmp_path, env={"EVENHAND_TOKEN": TOKEN}) as served:
        served.load("course", public + private, include_private=True)
        job = served.call("POST", "/api/sources/course/studies", 202, json={"unit": "branches"})
        study = served.get(f"/api/jobs/{job['id']}", wait=True)["result"]["study"]
        link = served.get(f"/api/studies/{study}")["raters_link"]
        assert TOKEN not in link
        with httpx.Client(base_url=served.url) as rater:
            assert rater.get(link).is_success and "course" not in rater.get(f"{link}/guide").text
            sheet = rater.post(f"{link}/sittings", json={"rater": "di"}).text
            assert sheet.count("Job plain") == 10 and "zzmark" not in sheet
            for path in ("/api/sources/course/queue", "/api/items/1", f"/api/studies/{study}"):
                assert rater.get(path).status_code == 401
            for wrong in (link[:-1], link.replace(f"/{study}/", f"/{study + 1}/")):
                assert rater.post(f"{wrong}/sittings", json={"rater": "di"}).status_code == 403

            served.load("course", [public[3] | {"private": True}])
            sheet = rater.post(f"{link}/sittings", json={"rater": "di"}).text
            assert sheet.count("Job plain") == 9 and "plain3" not in sheet
        ratings = served.client.get(f"/api/studies/{study}/ratings.csv")
        assert json.loads(ratings.headers["evenhand-notes"]) == ["Left out 1 private thread."]


def test_a_followed_forum_reads_private_posts_only_while_its_queue_asks(tmp_path, forum):
    def switch(on):
        served.call("PATCH", "/api/sources/help/settings", json={"include_private": on})

    def checked_again(topic):
        def checks():
            return sum(each.startswith(f"/t/{topic}/posts.json") for each in forum.requests)

        until = checks() + 2
        eventually(lambda: checks() >= until)

    whispered, _ = long_topic(forum, 22)
    forum.say(whispered, "cy", "She has a zzextension.", post_type=4)
    restricted, _ = long_topic(forum, 22)
    forum.topics[restricted]["category_id"] = 8
    quiet = forum.answered(category=8)
    with following(tmp_path, forum) as served:
        served.item("help", whispered, private=False)
        assert list(served.queue("help", status="all")) == [str(whispered)]
        switch(True)
        for topic in (whispered, restricted, quiet):
            served.item("help", topic, private=True)
        assert "She has a zzextension." in texts(served, whispered)
        # A long topic's later checks start from our own copy, which must keep the marks.
        for _ in range(2):
            checked_again(restricted)
            assert served.get("/api/sources/help")["private"] == 3
        assert served.get("/api/sources/help/nudges") == []
        switch(False)
        served.item("help", whispered, private=False)
        served.item("help", restricted, closed="hidden")
        eventually(lambda: not served.stores("zzextension"))
    assert "failed" not in served.log
