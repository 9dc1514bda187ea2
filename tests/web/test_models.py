"""From verdicts and seeds to a new model, and the audit."""

import csv
import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from evenhand.learning.modelfile import locate
from evenhand.reviews import read_seeds
from evenhand.service.jobs.retraining import is_held_out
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

    page.get_by_label("Upload a model").set_input_files(locate("threads"))
    expect(page.locator("#toast .bad")).to_contain_text("is a model for threads, and was not kept")
    app.error("POST", "/api/sources/taught/retrain", 400, json={"model": "threads"})
    page.reload()
    headings = comparison.get_by_role("group", name="ROC-AUC").locator(
        ".values .caption:first-child"
    )
    expect(headings).to_have_text(["Old, in use", "New", "Change"])
    expect(page.get_by_text("did not finish")).to_have_count(0)

    press(page, "Adopt the new model")
    expect(page.locator(".in-use")).to_contain_text("taught, retrained")
    expect(headings).to_have_text(["Old", "New, in use", "Change"])
    app.item("taught", "0", model=result["model"])
    tab(page, "Audit")
    expect(page.get_by_text("No audit yet")).to_be_visible()
    page.get_by_label("edits", exact=True).check()
    press(page, "Run the audit")
    expect(page.get_by_text("No score moved")).to_have_count(2)
    sound(page)
    expect(page.get_by_text("out of date")).to_have_count(0)
    app.call("DELETE", f"/api/items/{item['key']}/verdict")
    page.reload()
    expect(page.get_by_text("This audit is out of date")).to_be_visible()

    tab(page, "Model")
    press(page, "Roll back")
    expect(page.locator(".in-use h2")).to_have_text("edits")
    assert app.get("/api/sources/taught")["model"] == shipped

    page.get_by_role("button", name="Delete taught, retrained").click()
    press(page.get_by_role("dialog"), "Delete")
    expect(comparison).to_have_count(0)
    app.error("GET", f"/api/models/{result['model']}", 404)


def test_a_double_click_or_a_second_tab_rolls_back_once(page, visit, app):
    app.load("wavering", [{"text": "The soup was cold."}])
    for name in ("apps", "products", "hotels"):
        app.call("PUT", "/api/sources/wavering/model", json={"model": name})
    visit("sources/wavering/model")
    in_use = page.locator(".in-use h2")
    press(page, "Roll back")
    expect(in_use).to_have_text("products")
    page.get_by_role("button", name="Roll back").dispatch_event("click", {"detail": 2})

    seen = app.get("/api/sources/wavering/model")
    assert seen["card"]["name"] == "products"
    app.call("DELETE", "/api/sources/wavering/model", params={"version": seen["version"]})
    press(page, "Roll back")
    expect(page.locator("#toast .bad")).to_contain_text("have changed since you looked")
    expect(in_use).to_have_text("apps")


@pytest.mark.parametrize(
    "name", ["...", " ", "\u200b", "No  Aspect.", "no_aspect: negative", "x" * 61]
)
def test_an_aspect_needs_a_name_of_its_own(app, diner, name):
    message = app.error("POST", f"/api/sources/{diner}/aspects", 400, json={"name": name})
    assert "aspect" in message and "$." not in message


def test_clicked_clauses_teach_a_new_aspect(page, visit, app, tmp_path):
    aspect = "parking <img src=x>"
    app.load("cafe", records.reviews())
    visit("sources/cafe/aspects")
    page.get_by_label("New aspect").fill("...")
    press(page, "Add aspect")
    expect(page.locator("#toast .bad")).to_contain_text("needs a letter")
    page.get_by_label("New aspect").fill(aspect)
    press(page, "Add aspect")
    expect(page.locator(".active-aspect")).to_have_text(aspect)
    expect(page.locator("#toast .bad")).to_have_count(0)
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
    (tmp_path / "seeds.csv").write_text(table, "utf-8")
    exported = {seed.aspect for seed in read_seeds(tmp_path / "seeds.csv")}
    assert exported == {each["name"] for each in app.get("/api/sources/cafe/aspects")}
    origins = {row["aspect"]: row["from"] for row in csv.DictReader(table.splitlines())}
    assert (origins["food"], origins[aspect]) == ("labeller", "person")

    press(page, "Retrain")
    expect(page.get_by_text("only the old labeller has: drinks.")).to_be_visible()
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


def test_a_threads_model_is_new_only_if_verdicts_have_changed_it(page, visit, app):
    app.load("school", records.threads())
    taught = 0
    for id_, item in app.queue("school", status="all").items():
        labels = {b["id"]: b["label"] for b in item["score"]["branches"] if b["probabilities"]}
        verdict = {"branches": labels} if labels else {"status": "open"}
        app.call("POST", f"/api/items/{item['key']}/verdict", json=verdict)
        taught += bool(labels) and not is_held_out("threads", SimpleNamespace(id=id_))
    visit("sources/school/model")
    press(page, "Retrain")
    comparison = page.locator(".comparison")
    expect(comparison).to_contain_text(f"No new modelRetraining with {taught} verdicts")
    expect(comparison).to_contain_text("too few or too alike to learn from")
    expect(page.get_by_role("button", name="Adopt the new model")).to_have_count(0)
    assert app.get("/api/models", kind="threads") == []

    for item in app.queue("school", status="judged").values():
        if answers := item["verdict"].get("branches"):
            milder = {post: label.replace("strong", "partial") for post, label in answers.items()}
            app.call("POST", f"/api/items/{item['key']}/verdict", json={"branches": milder})
    press(page, "Retrain")
    expect(page.get_by_role("group", name="Answers labelled as you did")).to_be_visible()
    expect(page.get_by_text("Too few verdicts are held out")).to_be_visible()


def test_a_file_that_is_no_model_is_refused(page, visit, diner):
    visit(f"sources/{diner}/model")
    file = {"name": "notes.evenhand", "mimeType": "text/plain", "buffer": MARKUP.encode()}
    page.get_by_label("Upload a model").set_input_files(file)
    expect(page.locator("#toast .bad")).to_contain_text("notes.evenhand")
