"""Verdicts among colleagues, on texts that change, and when they cannot be stored."""

import pytest
from playwright.sync_api import expect

from harness.service import eventually
from tests.web import records
from tests.web.checks import MARKUP, press, shows, sound, verdicts

COLD = {"id": "soup", "text": "The soup was cold and tasteless."}
WARM = {"id": "soup", "text": "The waiter was friendly and kind."}


@pytest.fixture(scope="module")
def loaded(app):
    app.load("shared", records.edits(6))


@pytest.fixture
def ranked(app, loaded, take_back):
    take_back("shared")
    return list(app.queue("shared"))


def mark(page, at=0):
    return page.locator(".item-row").nth(at).locator(".row-mark")


def pressed(page):
    buttons = page.locator(".aspect-rows [aria-pressed=true]").all()
    return [each.get_attribute("aria-label") for each in buttons]


@pytest.mark.parametrize(("ann", "bob"), [(f"Ann {MARKUP}", "Bob"), ("", "")])
def test_a_disagreement_is_said_and_each_undoes_only_their_own(
    page, colleague, app, ranked, ann, bob
):
    for each, name in ((page, ann), (colleague, bob)):
        each.goto(f"{app.url}/#/sources/shared/queue")
        shows(each, ranked[0])
        each.get_by_label("Sign verdicts as").fill(name)
        each.keyboard.press("Escape")
    page.keyboard.press("d")
    expect(mark(page)).to_have_text("damaging")
    colleague.keyboard.press("g")
    other = ann or "Someone else"
    expect(colleague.locator("#toast")).to_contain_text(f"{other} judged it: damaging")
    press(colleague, "Show it")
    both = ["You judged this: good.", f"{other} judged this: damaging."]
    expect(colleague.locator(".given > span")).to_have_text(both)
    sound(colleague)

    page.keyboard.press("u")
    expect(page.locator(".given > span")).to_have_text(f"{bob or other} judged this: good.")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert verdicts(app, "shared") == {ranked[0]: {"damaging": False}}
    press(page.locator(".given"), "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.locator(".given")).to_have_count(0)
    colleague.keyboard.press("u")
    expect(colleague.get_by_role("alert")).to_contain_text("Not undone")
    expect(colleague.locator(".given")).to_have_count(0)


def test_a_row_its_tags_and_the_filtered_counts_follow_a_verdict_and_its_undo(page, visit, ranked):
    visit("sources/shared/queue?tag=flagged")
    shows(page, ranked[0])
    counts, badge = page.locator(".statuses .count"), page.locator(".item-row .badge").first
    expect(counts).to_have_text(["2", "0", "0"])
    modelled = badge.inner_text()
    for key in "gdkk":
        page.keyboard.press(key)
    expect(counts).to_have_text(["0", "1", "0"])
    expect(badge).to_have_text("good")
    expect(page.locator(".detail .tags")).not_to_contain_text("flagged")
    expect(page.locator(".detail .facts")).to_contain_text(f"The model said: {modelled}")
    for key in "uu":
        page.keyboard.press(key)
    expect(counts).to_have_text(["2", "0", "0"])
    expect(badge).to_have_text(modelled)
    expect(page.locator(".news")).to_be_empty()


def test_a_verdict_shows_as_saved_only_once_it_is(page, visit, app, ranked):
    visit("sources/shared/queue")
    shows(page, ranked[0])
    held = []
    page.route("**/verdict?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/verdict?*"):
        page.keyboard.press("d")
    shows(page, ranked[1])
    expect(mark(page)).to_have_text("saving")
    route = eventually(lambda: page.title() and held)[0]
    route.fulfill(status=507, json={"error": {"message": "The disk is full."}})
    expect(page.locator("#toast")).to_contain_text("A verdict was not saved. The disk is full.")
    expect(mark(page)).to_have_text("not saved")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()

    for key in "kd":
        page.keyboard.press(key)
    expect(mark(page)).to_have_text("damaging")
    expect(page.locator("#toast")).to_be_empty()
    page.route("**/verdict?*", lambda route: route.abort(), times=1)
    page.keyboard.press("u")
    expect(page.get_by_role("alert")).to_contain_text("Not undone. The service does not answer.")
    assert verdicts(app, "shared") == {ranked[0]: {"damaging": True}}
    page.keyboard.press("u")
    eventually(lambda: not verdicts(app, "shared"))


def test_a_verdict_on_a_text_that_has_changed_is_refused_and_the_new_text_shown(page, visit, app):
    app.load("moving", [COLD])
    visit("sources/moving/queue")
    press(page, "price: neutral")
    page.keyboard.press("a")
    expect(mark(page)).to_have_text("2 labels")
    page.keyboard.press("k")
    press(page, "drinks: neutral")
    app.load("moving", [WARM])
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. Its text changed")
    detail = page.locator(".detail")
    expect(detail.locator(".block-text")).to_contain_text("waiter")
    expect(detail).to_contain_text("You judged an earlier text: food −, price =.")
    expect(detail).to_contain_text("Your unsaved labels were for this item before it changed")
    assert pressed(page) == ["service: positive"]
    assert app.item("moving", "soup")["verdict"] is None
    sound(page)
    eventually(lambda: page.keyboard.press("a") or app.item("moving", "soup")["verdict"])
    assert app.item("moving", "soup")["verdict"] == {"labels": [["service", "positive"]]}


def test_a_verdict_on_a_closed_item_is_among_the_judged(page, visit, app):
    thread = {"id": "1", "closed": True, "posts": [{"id": "q", "text": "Why is the lift slow?"}]}
    app.load("locked", [thread])
    visit("sources/locked/queue?status=closed")
    expect(page.locator(".handling")).to_have_text("Its site shows it as locked.")
    page.keyboard.press("3")
    expect(page.locator(".statuses .count")).to_have_text(["0", "1", "0"])
    expect(page.locator(".news")).to_be_empty()
    press(page, "Judged 1")
    expect(page.locator(".detail .badge")).to_have_text("disputed")
    expect(page.locator(".handling")).to_contain_text("Its site shows it as locked.")


def test_agreeing_confirms_the_status_that_is_shown_and_not_one_that_was_overruled(
    page, colleague, visit, app, course, take_back
):
    take_back(course)
    link = f"sources/{course}/queue?search=kettle&status=all"
    colleague.goto(f"{app.url}/#/{link}")
    press(colleague, "Resolved")
    expect(mark(colleague)).to_have_text("resolved")
    visit(link)
    expect(page.locator(".detail .badge")).to_have_text("resolved")
    page.keyboard.press("a")
    expect(page.locator(".last")).to_contain_text("Resolved, like someone else")
    assert verdicts(app, course) == {"kettle": {"status": "resolved"}}
