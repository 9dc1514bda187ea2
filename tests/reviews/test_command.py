"""``evenhand reviews``, as an owner runs it."""

import csv
import json

import pytest


def test_the_best_fit_is_named_on_stderr_and_json_keeps_the_order(evenhand, samples):
    result = evenhand("reviews", "score", samples / "reviews.jsonl", "--json")
    scores = [json.loads(line) for line in result.stdout.splitlines()]
    assert [score["id"] for score in scores] == [str(number) for number in range(1, 41)]
    assert scores[0]["columns"]["branch"] == "Harbour"
    assert 'Using the "restaurants" labeller' in result.stderr
    assert "1 not in English" in result.stderr


def test_a_table_has_a_row_a_label_with_the_inputs_columns(evenhand, tmp_path):
    (tmp_path / "north.csv").write_text('text,guest\n"Lovely soup, but a rude waiter.",=1+1\n')
    (tmp_path / "south.csv").write_text("text,guest\nWe came on Tuesday.,Bo\n")
    evenhand("reviews", "score", "north.csv", "south.csv", "--model", "restaurants", "-o", "o.csv")
    rows = csv.DictReader((tmp_path / "o.csv").read_text("utf-8-sig").splitlines())
    assert [(row["aspect"], row["guest"], row["source"]) for row in rows] == [
        ("food", "'=1+1", "north.csv"),
        ("service", "'=1+1", "north.csv"),
        ("", "Bo", "south.csv"),
    ]


def test_the_report_answers_an_owner_and_keeps_markup_as_text(evenhand, samples, tmp_path, page):
    hostile = {"text": "The waiter was rude <img src=x onerror=boom()>", "branch": "<b>Quay</b>"}
    lines = (samples / "reviews.jsonl").read_text("utf-8") + json.dumps(hostile)
    (tmp_path / "all.jsonl").write_text(lines, "utf-8")
    evenhand("reviews", "score", "all.jsonl", "--by", "Branch", "-o", "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    shown = page.inner_text("body")
    for words in ("Criticised most", "Praised most", "by stars", "by branch", "<b>Quay</b>"):
        assert words in shown
    assert not page.locator("img").count()


def test_train_then_evaluate(evenhand, samples, tmp_path):
    corpus, seeds = samples / "reviews.jsonl", samples / "seeds.csv"
    trained = evenhand("reviews", "train", corpus, "--seeds", seeds, "-o", "own.evenhand")
    assert "Most worth labelling next" in trained.stdout
    (tmp_path / "new.csv").write_text("id,text\na,The lamb was delicious\nb,Rude staff\n")
    (tmp_path / "labels.csv").write_text("id,labels\na,cooking:positive\nb,staff:negative\n")
    options = ["--labels", "labels.csv", "--model", "own.evenhand", "--json"]
    result = json.loads(evenhand("reviews", "evaluate", "new.csv", *options).stdout)
    assert result["micro_f1"] == 1
    assert set(result["labels"]) == {"cooking:positive", "staff:negative"}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("threads.jsonl", [], "evenhand threads score"),
        ("edits.jsonl", [], "evenhand edits score"),
        ("reviews.jsonl", ["--by", "city"], "They have: stars, date, branch"),
        ("reviews.jsonl", ["--model", "threads"], "a model for threads"),
    ],
)
def test_a_mistake_gets_its_cure(evenhand, samples, name, options, message):
    result = evenhand("reviews", "score", samples / name, *options, status=2)
    assert message in result.stderr
    assert not result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("verb", [["score"], ["evaluate"], ["audit"], ["train", "-o", "m"]])
def test_every_verb_says_what_it_read_and_refuses_a_second_text_column(evenhand, tmp_path, verb):
    rows = "The Thai soup was lovely,Our waiter was rude,9,food:positive\n"
    (tmp_path / "a.csv").write_text(f"liked,disliked,score,labels\n{rows}")
    command = ["reviews", *verb, "a.csv", "--text-column", "liked"]
    said = 'Read 1 file as a CSV table (text "liked", rating "score" out of 10, no date; not used: '
    assert said in evenhand(*command).stderr
    assert "one text column" in evenhand(*command, "--text-column", "disliked", status=2).stderr


def test_dates_that_could_be_read_either_way_are_offered_both_orders(evenhand, tmp_path):
    (tmp_path / "a.csv").write_text("date,text\n3/1/2026,The soup was cold.\n")
    assert "--day-first or --month-first" in evenhand("reviews", "score", "a.csv").stderr
