"""Loading, failed and missing pages each say what to do next."""

import pytest
from playwright.sync_api import expect

from harness.service import Served, eventually
from tests.web.checks import MARKUP, press, shows, sound

TOKEN = "a-token-that-is-long-enough-to-be-taken"


@pytest.mark.parametrize(
    ("path", "request_", "shown"),
    [
        ("sources/diner/queue", "**/queue?*", "Confirm labels"),
        ("sources/diner/aspects", "**/aspects", "Click the clauses"),
        ("sources/diner/model", "**/choices", "Model in use"),
        ("sources/diner/audit", "**/choices", "Does it matter who wrote?"),
        ("sources/diner/studies", "**/studies", "New study"),
        ("write", "**/embed/aspects", "Okay"),
    ],
)
def test_a_page_waits_then_fails_and_can_be_tried_again(page, visit, diner, path, request_, shown):
    held = []
    page.route(request_, lambda route: held.append(route), times=1)
    with page.expect_request(request_):
        visit(path)
    expect(page.get_by_text("If this takes more than a few seconds, reload")).to_be_visible()
    route = eventually(lambda: page.title() and held)[0]
    route.fulfill(status=503, json={"error": {"message": f"Busy. {MARKUP}"}})
    expect(page.get_by_role("alert")).to_contain_text(f"Busy. {MARKUP}")
    press(page, "Try again")
    expect(page.get_by_text(shown).first).to_be_visible()


def test_a_service_that_does_not_answer_is_named_as_the_cause(page, visit):
    page.route("**/api/app", lambda route: route.abort())
    visit()
    expect(page.get_by_role("main")).to_contain_text("The service does not answer.")
    sound(page)
    page.unroute("**/api/app")
    press(page, "Try again")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("path", ["sources/gone/queue", "sources/help/constructor", MARKUP])
def test_an_address_with_nothing_at_it_leads_to_the_overview(page, visit, path):
    visit(path)
    page.get_by_role("link", name="Go to the overview").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()


@pytest.mark.parametrize("key", ["12)", "99999999", "9" * 30])
def test_a_link_to_no_item_says_so_and_shows_the_queue(page, visit, app, course, key):
    visit(f"sources/{course}/queue?item={key}")
    expect(page.locator("#toast")).to_contain_text("The link's item is not in this queue.")
    shows(page, next(iter(app.queue(course))))


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("locked"), env={"EVENHAND_TOKEN": TOKEN}) as served:
        yield served


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    with page.expect_navigation():
        press(page, "Sign in")


def test_signing_in_keeps_the_link_even_after_a_wrong_token(page, locked):
    page.goto(link := f"{locked.url}/#/sources/diner/queue?item=3")
    sign_in(page, "a guess")
    sign_in(page, TOKEN)
    assert page.url == link


def test_signing_out_asks_before_it_takes_the_drafts_and_the_name_with_it(page, locked):
    locked.load("lifts", [{"posts": [{"text": "Why is the lift so slow today?"}]}])
    page.goto(f"{locked.url}/#/sources/lifts/queue")
    sign_in(page, TOKEN)
    page.get_by_label("Sign verdicts as").fill("Ann Example")
    box = page.get_by_label("The nudge's text")
    box.fill("Which lift do you mean?")
    press(page, "Sign out")
    press(page, "Cancel")
    page.reload()
    expect(box).to_have_value("Which lift do you mean?")
    press(page, "Sign out")
    press(page, "Discard and sign out")
    expect(page.get_by_label("Token")).to_be_visible()
    kept = page.evaluate("JSON.stringify(localStorage)")
    assert "lift" not in kept and "Ann Example" not in kept


def test_a_followed_site_that_stops_answering_is_shown(page, visit, followed):
    visit("sources/help/queue")
    followed.down = True
    try:
        expect(page.get_by_text("Not answering")).to_be_visible()
        expect(page.get_by_text("If this lasts, tell whoever runs it.")).to_be_visible()
    finally:
        followed.down = False
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
