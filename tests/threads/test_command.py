"""`evenhand threads`, as a user runs it."""

import csv
import json

import msgspec
import pytest
from msgspec.structs import replace

from tests.threads.judged import TROUBLES, forum


def scores_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_follows_the_contract_and_counts_up_to_the_newest_post(evenhand, sample):
    piped = scores_of(evenhand("threads", "score", "-", "--json", stdin=sample.read_text()))
    threads = [json.loads(line) for line in sample.read_text().splitlines()]
    assert [score["id"] for score in piped] == [thread["id"] for thread in threads]
    assert {"status", "clarity", "priority", "nudge", "branches"} <= piped[1].keys()
    newest = max(post["created"] for thread in threads for post in thread["posts"])
    assert piped == scores_of(evenhand("threads", "score", sample, "--json", "--now", newest))


def test_the_table_leads_with_todays_questions_and_ends_with_their_groups(evenhand, sample):
    table = evenhand("threads", "score", sample, "--top", 4).stdout
    assert "2 more like this · waiting 30 h, overdue" in table and "35, 37, 39" in table
    assert "Maximum recursion depth" not in table
    assert "1 marked solved, but someone came back" in table
    patient = evenhand("threads", "score", sample, "--response-time", "2d").stdout
    assert "waiting 30 h ·" in patient


def test_the_report_shows_why_and_names_nobody(evenhand, sample, tmp_path, page):
    evenhand("threads", "score", sample, "-o", "threads.html")
    page.goto((tmp_path / "threads.html").as_uri())
    for words in ("Clarity by category", "Clarity over time", "Autograder gives 0"):
        page.get_by_text(words).first.wait_for()
    assert "ta_rowan" not in page.content()


def test_edited_rules_reach_the_csv(evenhand, sample, tmp_path):
    rules = evenhand("threads", "rules").stdout.replace(
        "Could someone", "Could a tutor, or someone"
    )
    (tmp_path / "rules.toml").write_text(rules, encoding="utf-8")
    evenhand("threads", "score", sample, "--rules", "rules.toml", "-o", "scores.csv")
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        assert any("Could a tutor" in row["nudge"] for row in csv.DictReader(file))


def test_other_languages_are_counted(evenhand):
    texts = ["¿Por qué no funciona?", "Prueba con otra versión.", "Gracias, pero no es la causa."]
    posts = [{"id": n, "parent": n - 1 if n else None, "text": t} for n, t in enumerate(texts)]
    result = evenhand("threads", "score", "-", "--json", stdin=json.dumps({"posts": posts}))
    assert scores_of(result)[0]["status"] is None
    assert "1 branches got no label" in result.stderr


@pytest.mark.slow
def test_a_table_of_statuses_teaches_what_evaluate_then_shows(evenhand, tmp_path):
    for name, troubles in (("judged", TROUBLES[:5]), ("later", TROUBLES[5:])):
        threads = list(forum(troubles))
        lines = (msgspec.json.encode(replace(thread, label=None)) for thread in threads)
        (tmp_path / f"{name}.jsonl").write_bytes(b"\n".join(lines))
        rows = (f"{thread.id},{thread.label.title()}\n" for thread in threads)
        (tmp_path / f"{name}.csv").write_text("ID,Status\n" + "".join(rows))
    trained = evenhand("threads", "train", "judged.jsonl", "--labels", "judged.csv", "-o", "ours")
    assert "Adapting to 60 statuses helped" in trained.stdout
    later = "threads", "evaluate", "later.jsonl", "--labels", "later.csv"
    before, after = (
        json.loads(evenhand(*later, "--model", model, "--json").stdout)["turns"]
        for model in ("threads", "./ours")
    )
    assert before["done_found"] < 0.5 < after["done_found_interval"][0]
    assert (
        after["needs_staff"]["recall"]
        == after["rules"]["asker_spoke_last"]["needs_staff"]["f1"]
        == 1
    )
    assert "--labels" in evenhand(*later[:3], status=2).stderr


@pytest.mark.slow
def test_train_then_evaluate(evenhand, sample):
    assert "Adapting to" in evenhand("threads", "train", sample, "-o", "ours.evenhand").stdout
    result = evenhand("threads", "evaluate", sample, "--model", "ours.evenhand", "--json")
    three = json.loads(result.stdout)["experiments"]["neutral_dropped"]
    low, high = three["weighted_f1_interval"]
    assert low <= three["weighted_f1"] <= high
    shown = evenhand("threads", "evaluate", sample).stdout
    assert shown.index("The asker spoke last") < shown.index("Five classes") < shown.index("Drift")
