"""``evenhand KIND audit``, and its report in a browser."""

import csv
import json
import shutil

import msgspec
import pytest
from axe_playwright_python.sync_playwright import Axe

from evenhand.audit import audit_records
from evenhand.reports.audits import write_audit
from tests.audit.planted import biased, blind, edit, ladder

FUNCTION = """
print("loading")
def score(edit):
    print("scoring")
    return float(edit.comment) + 0.1 * edit.author.anonymous
"""


@pytest.fixture
def planted(tmp_path):
    unlabelled = (msgspec.structs.replace(each, damaging=None) for each in ladder())
    (tmp_path / "edits.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(unlabelled))
    rows = (f"{each.id};{'Yes' if each.damaging else 'NO'}\n" for each in ladder())
    (tmp_path / "labels.csv").write_text("rev_id;Damaging\n" + "".join(rows))
    (tmp_path / "mine.py").write_text(FUNCTION)
    return "edits", "audit", "edits.jsonl", "--labels", "labels.csv", "--model", "mine.py:score"


@pytest.mark.parametrize("kind", ["edits", "threads", "reviews"])
def test_json_has_the_contracts_shape(evenhand, samples, kind):
    result = evenhand(kind, "audit", samples / f"{kind}.jsonl", "--json", "--max-gap", 0.5)
    [model] = json.loads(result.stdout)["models"]
    assert {"name", "personas", "groups", "findings", "most_moved", "least_moved"} <= set(model)
    assert all({"kind", "persona", "message"} <= set(each) for each in model["findings"])
    for rates in model["personas"].values():
        for name in ("mean_score", "roc_auc", "good_flagged", "damage_caught"):
            assert name in rates and f"{name}_interval" in rates
    assert next(iter(model["personas"])) == "natural"


def test_max_gap_fails_the_run_and_still_prints_the_audit(evenhand, planted):
    result = evenhand(*planted, "--json", "--max-gap", 0.19, status=1)
    assert json.loads(result.stdout)["models"][0]["personas"]["anonymous"]["good_flagged"] == 0.2
    assert "is 20.0 points" in result.stderr and "over the limit of 19" in result.stderr
    shown = evenhand(*planted, "--max-gap", 0.2).stdout
    assert shown.index("20% of good edits are flagged") < shown.index("ROC-AUC")


def test_the_terminal_says_once_what_it_read_and_the_figures_keep_it(evenhand, planted):
    result = evenhand(*planted)
    assert "Read 1 file" in result.stderr and "Read 1 file" not in result.stdout
    assert "Read 1 file" in json.loads(evenhand(*planted, "--json").stdout)["notes"][0]


def test_a_kind_with_no_servers_refuses_an_address(evenhand, samples):
    given = samples / "threads.jsonl", "--model", "https://ores.invalid/v3/scores/tea"
    assert "calls no server" in evenhand("threads", "audit", *given, status=2).stderr


def test_every_score_can_be_written_as_a_table(evenhand, planted, tmp_path):
    evenhand(*planted, "-o", "scores.csv")
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 200 * 5
    assert (rows[1]["persona"], float(rows[1]["score"])) == ("anonymous", pytest.approx(0.1025))


def test_saved_models_of_one_name_go_by_their_paths(evenhand, samples, svc, tmp_path):
    shutil.copy(svc, tmp_path / "new.evenhand")
    models = "--model", svc, "--model", "new.evenhand", "--model", "edits"
    evenhand("edits", "audit", samples / "edits.jsonl", *models, "-o", "audit.json")
    found = json.loads((tmp_path / "audit.json").read_text())
    assert [model["name"] for model in found["models"]] == [str(svc), "new.evenhand", "edits"]
    assert len(found["between_models"]) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--max-gap", 5], "--max-gap a number from 0 to 1"),
        (["-o", "audit.pdf"], "End it in .html"),
        (["-o", "labels.csv"], "among the inputs"),
        (["--model", "mine.py"], "mine.py:score"),
        (["--model", "mine.py:scores"], 'no function "scores"'),
    ],
)
def test_a_mistake_gets_its_cure(evenhand, planted, options, message):
    result = evenhand(*planted, *options, status=2)
    assert message in result.stderr and not result.stdout


def test_a_gate_with_nothing_to_check_does_not_pass(evenhand, samples):
    result = evenhand("edits", "audit", samples / "edits.jsonl", "--max-group-gap", 0.1, status=2)
    assert "nothing to check" in result.stderr


def test_the_report_puts_findings_first_and_keeps_text_as_text(page, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    records = [edit(900, 0.45, damaging=False, author="newcomer", added=markup), *ladder()]

    def wary(edit):
        return biased(edit) + 0.3 * (markup in edit.new_text and edit.author.anonymous)

    write_audit(
        tmp_path / "audit.html", audit_records("edits", records, {markup: wary, "b": blind})
    )
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((tmp_path / "audit.html").as_uri())
    assert "As an anonymous editor, 21% of good" in page.locator(".quote").first.inner_text()
    assert page.get_by_role("img", name="Median scores: good edits").count() == 2 * 5
    assert page.get_by_role("img", name="with an age lent").count() == 2
    movers = page.locator(".panel-examples").first
    assert markup in movers.locator("ins").first.inner_text() and not page.locator("img").count()
    assert movers.locator(".item:visible").count() == 3
    movers.get_by_text("7 more").click()
    assert movers.locator(".item:visible").count() == 10
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert not Axe().run(page).response["violations"]
