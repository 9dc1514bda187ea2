"""A source's summary and its downloaded report, while its verdicts, model and text change."""

import json

import pytest
from playwright.sync_api import expect

from evenhand.service.jobs import analyses
from evenhand.service.jobs.worker import JobContext
from evenhand.service.models import Models
from evenhand.service.refusals import Conflict
from evenhand.service.store import Store, items, scrub, tracking
from evenhand.service.store.sources import Source


def bar(page, name):
    return page.get_by_role("button", name=name).first


def open_report(page, app, source, folder):
    (path := folder / "report.html").write_bytes(
        app.client.get(f"/api/sources/{source}/report.html").content
    )
    page.goto(path.as_uri())
    expect(page.get_by_role("status")).to_contain_text("Showing")


def test_summary_and_report_follow_a_verdict_its_undoing_and_an_adoption(
    page, visit, app, tmp_path
):
    app.load(
        "bistro", [{"id": str(n), "text": f"The soup was awful on day {n}."} for n in range(3)]
    )
    latest, verdict = "/api/sources/bistro/latest/summary", "/api/items/{key}/verdict"
    verdict = verdict.format(**app.item("bistro", "0"))
    app.call("POST", verdict, json={"labels": [["price", "negative"]]})
    visit("sources/bistro/summary")
    expect(page.get_by_text("It counts 1 verdict by people")).to_be_visible()
    expect(bar(page, "food: negative")).to_have_attribute("title", "food: negative, 2")
    expect(bar(page, "price: negative")).to_be_visible()
    assert not app.get(latest)["stale"]
    open_report(page, app, "bistro", tmp_path)
    expect(page.get_by_label("Notes on the input")).to_contain_text("People have judged 1 of")
    bar(page, "price: negative").click()
    expect(page.locator("#items .item", has_text="judged")).to_have_count(1)

    app.call("DELETE", verdict)
    assert app.get(latest)["stale"]
    open_report(page, app, "bistro", tmp_path)
    expect(bar(page, "food: negative")).to_have_attribute("title", "food: negative, 3")

    job = app.call("PUT", "/api/sources/bistro/model", json={"model": "apps"})["job"]
    app.call("DELETE", f"/api/jobs/{job['id']}")
    open_report(page, app, "bistro", tmp_path)
    expect(page.locator("#about")).to_contain_text("apps")
    for part in ("#summary", "#items"):
        expect(page.locator(part)).not_to_contain_text("food")


class Interrupted(JobContext):
    """A job during which the site hides a review, each time that the job has begun to read."""

    def __init__(self, models, source, hidden):
        super().__init__(None, models)
        self.source, self.hidden, self.result = source, list(hidden), None

    def progress(self, message, share=None, **_):
        if share == 0 and self.hidden:
            with self.store.write() as db:
                items.put(db, [tracking.gone(self.source.id, self.hidden.pop(), "hidden")])
                scrub.drop_results(db, self.source.id)

    def finish(self, db, result):
        self.result = json.dumps(result)


def test_a_summary_starts_over_when_text_is_hidden_while_it_is_made(app):
    texts = ["The pickled wombat was awful.", *["The waiter was rude."] * 6]
    app.load("hushed", [{"id": str(at), "text": text} for at, text in enumerate(texts)])
    models, source = Models(Store(app.data)), Source("hushed", "reviews")
    for hidden in ([], ["0"]):
        analyses.summarise(work := Interrupted(models, source, hidden), source=source)
        assert ("wombat" in work.result) == (not hidden) and "waiter" in work.result
    with pytest.raises(Conflict, match="Try again when the site is quieter"):
        analyses.summarise(work := Interrupted(models, source, "12345"), source=source)
    assert work.result is None
