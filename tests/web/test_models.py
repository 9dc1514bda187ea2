"""From verdicts and seeds to a new model, and the audit."""

import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from evenhand.edits import Edit, EditScore
from evenhand.service.kinds import EditVerdict
from evenhand.service.web.retraining.comparison import compare
from evenhand.service.web.retraining.holdout import is_held_out
from tests.web import records
from tests.web.checks import MARKUP, press, sound


def tab(page, name):
    page.get_by_role("navigation", name="This source").get_by_role("link", name=name).click()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path().read_text("utf-8-sig")


def test_verdicts_train_a_model_that_is_compared_adopted_and_rolled_back(page, visit, app):
    app.load("taught", records.edits(100))
    shipped = app.get("/api/sources/taught")["model"]
    visit("sources/taught/model")
    press(page, "Retrain")
    expect(page.get_by_text("Judge some more, then retrain.")).to_be_visible()

    for id_, item in app.queue("taught").items():
        verdict = {"damaging": records.damages(id_)}
        app.call("POST", f"/api/items/{item['key']}/verdict", json=verdict)
    visit("sources/taught/model")
    labelled = list(map(json.loads, downloaded(page, "Export as labels").splitlines()))
    assert len(labelled) == 100
    assert all(edit["damaging"] == records.damages(edit["id"]) for edit in labelled)

    press(page, "Retrain")
    comparison = page.locator(".comparison")
    expect(comparison.get_by_role("group", name="ROC-AUC")).to_be_visible()
    expect(comparison).to_contain_text("No score moved")
    result = app.get("/api/sources/taught/latest/retrain")["job"]["result"]
    assert 10 < result["comparison"]["held_out"] == 100 - result["trained_on"] < 40
    assert app.get("/api/sources/taught")["model"] == shipped
    sound(page)

    press(page, "Adopt the new model")
    expect(page.locator(".in-use")).to_contain_text("taught, retrained")
    app.item("taught", "0", model=result["model"])
    tab(page, "Audit")
    expect(page.get_by_text("No audit yet")).to_be_visible()
    page.get_by_label("edits", exact=True).check()
    press(page, "Run the audit")
    expect(page.get_by_text("No score moved")).to_have_count(2)
    sound(page)

    tab(page, "Model")
    press(page, "Roll back")
    expect(page.locator(".in-use h2")).to_have_text("edits")
    assert app.get("/api/sources/taught")["model"] == shipped


def test_clicked_clauses_teach_a_new_aspect(page, visit, app):
    aspect = "parking <img src=x>"
    app.load("cafe", records.reviews())
    visit("sources/cafe/aspects")
    page.get_by_label("New aspect").fill(aspect)
    press(page, "Add aspect")
    expect(page.locator(".active-aspect")).to_have_text(aspect)
    page.get_by_label("Find clauses").fill("park")
    expect(page.locator(".clause", has_text="Parking was easy")).to_be_visible()
    for text in ("car park was full", "Parking was easy", "Nowhere to park", "Nowhere to park"):
        clause = page.locator(".clause", has_text=text)
        was = clause.get_attribute("aria-pressed")
        clause.click()
        expect(clause).not_to_have_attribute("aria-pressed", was)
    page.get_by_label("Type an example").fill(f"=No parking spaces {MARKUP}")
    press(page, "Add seed")
    expect(page.locator(".seed")).to_have_count(3)
    press(page, "Remove the aspect drinks")
    expect(page.locator("#toast")).to_contain_text("Removed drinks")
    sound(page)
    table = downloaded(page, "Export seeds")
    assert "Parking was easy" in table and "Nowhere" not in table and "\n=" not in table

    press(page, "Retrain")
    press(page, "Adopt the new model")
    expect(page.locator(".in-use")).to_contain_text(aspect)
    expect(page.locator(".in-use")).not_to_contain_text("drinks")
    model = app.get("/api/sources/cafe")["model"]
    assert aspect in json.dumps(app.item("cafe", "car-2", model=model)["score"])

    page.get_by_label("Shipped labeller").select_option("hotels")
    press(page, "Use this labeller")
    expect(page.locator(".in-use h2")).to_have_text("hotels")
    press(page.get_by_role("listitem").filter(has_text="restaurants"), "Compare")
    expect(page.locator(".comparison .caption").first).to_contain_text("restaurants")


def test_verdicts_on_answers_train_a_threads_model(page, visit, app):
    threads = {thread["id"]: thread for thread in records.threads()}
    app.load("school", threads.values())
    for id_, item in app.queue("school", status="all").items():
        labels = {post["id"]: post.get("label", "silent") for post in threads[id_]["posts"]}
        if branches := {post: label for post, label in labels.items() if label != "silent"}:
            app.call("POST", f"/api/items/{item['key']}/verdict", json={"branches": branches})
    visit("sources/school/model")
    press(page, "Retrain")
    expect(page.get_by_role("group", name="Answers labelled as you did")).to_be_visible()
    expect(page.get_by_text("Too few verdicts are held out")).to_be_visible()


def test_a_file_that_is_no_model_is_refused(page, visit, diner):
    visit(f"sources/{diner}/model")
    file = {"name": "notes.evenhand", "mimeType": "text/plain", "buffer": MARKUP.encode()}
    page.get_by_label("Upload a model").set_input_files(file)
    expect(page.locator("#toast .bad")).to_contain_text("notes.evenhand")


def test_a_pages_edits_of_one_day_are_held_out_together():
    def held(page, id_):
        return is_held_out(Edit(id=id_, page=page, old_text="", new_text=id_))

    pages = [f"Page {number}" for number in range(400)]
    assert all(held(page, "edit") == held(page, "revert") for page in pages)
    assert 70 < sum(held(page, "edit") for page in pages) < 130


def scoring(probability):
    """A model that gives each edit ``probability(its number)``, and flags from a half."""

    def score(edits):
        found = ((edit.id, probability(int(edit.id))) for edit in edits)
        return [EditScore(id=id_, probability=p, flagged=p >= 0.5, reasons=()) for id_, p in found]

    return SimpleNamespace(kind="edits", score=score)


BLIND = scoring(lambda _: 0.1)
RIGHT = scoring(lambda number: 0.9 if records.damages(number) else 0.1)
ALARMED = scoring(lambda number: 0.9 if records.damages(number) else 0.6)


@pytest.mark.parametrize(
    ("old", "new", "count", "outcome"),
    [
        (BLIND, RIGHT, 90, "better"),
        (RIGHT, BLIND, 90, "worse"),
        (RIGHT, RIGHT, 90, "close"),
        (BLIND, ALARMED, 90, "mixed"),
        (BLIND, RIGHT, 12, "unknown"),
        (BLIND, RIGHT, 0, "unknown"),
    ],
)
def test_a_comparison_claims_only_what_the_verdicts_show(old, new, count, outcome):
    judged = [
        (Edit(id=str(number), old_text="", new_text=""), EditVerdict(records.damages(number)))
        for number in range(count)
    ]
    assert compare(old, new, judged).outcome == outcome
