"""A fourth kind gets its routes, and a queue in the browser."""

import json

import pytest
from playwright.sync_api import expect

from harness.service import Served
from tests.web.checks import press, shows, sound, verdicts


@pytest.fixture(scope="module")
def app(tmp_path_factory, added):
    with Served(tmp_path_factory.mktemp("listings"), env=added) as served:
        yield served
    assert "failed" not in served.log, served.log


def test_the_four_verbs_answer_over_http(app, sample):
    def job(verb, **data):
        files = {"input": (sample.name, sample.read_bytes())}
        return app.call("POST", f"/api/listings/{verb}?wait=true", files=files, data=data)["result"]

    model = job("train", name="own", skip_sold=True)["model"]
    offers = [{"offer": "Urgent, wire the deposit"}, {"offer": "Collect on Saturday"}]
    scores = app.call("POST", f"/api/listings/score?model={model}", json=offers)
    assert [score["flagged"] for score in scores] == [True, False]
    assert job("evaluate", model=model, flag_from=0)["evaluation"]["right"] == 0.5
    [audited] = job("audit", model=model)["audit"]["models"]
    assert (audited["name"], set(audited["personas"])) == ("own", {"natural", "new", "known"})
    assert "For listings: Flag from here." in json.dumps(app.get("/openapi.json"))


def test_an_export_becomes_a_queue_that_is_judged_summed_up_and_retrained(page, app, sample):
    page.goto(app.url)
    press(page.get_by_role("navigation"), "Import an export")
    page.locator("input[type=file]").set_input_files(sample)
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Skip what is sold").check()
    press(page, "Import")
    expect(page.get_by_role("dialog")).to_contain_text("Left out 1 sold listing")

    page.goto("about:blank")
    page.goto(f"{app.url}/#/sources/listings/queue")
    ranked = list(app.queue("listings"))
    assert len(ranked) == 11 and all(int(id_) % 2 == 0 for id_ in ranked[:6])
    shows(page, ranked[0])
    sound(page)
    for id_ in ranked:
        shows(page, id_)
        page.keyboard.press("h" if int(id_) % 2 else "s")
    expect(page.locator(".row-mark")).to_have_text(["scam"] * 6 + ["honest"] * 5)
    assert verdicts(app, "listings") == {id_: {"scam": int(id_) % 2 == 0} for id_ in ranked}

    page.get_by_role("link", name="Summary").click()
    expect(page.get_by_text("likely scams")).to_be_visible()
    page.get_by_role("link", name="Model", exact=True).click()
    press(page, "Retrain")
    expect(page.get_by_text("Judged as you did")).to_be_visible()
    expect(page.get_by_role("button", name="Adopt the new model")).to_be_visible()
