"""Loading, failed and missing pages each say what to do next."""

import pytest
from playwright.sync_api import expect

from tests.service.harness import Served
from tests.web.checks import MARKUP, press, sound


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
    held[0].fulfill(status=503, json={"error": {"message": f"Busy. {MARKUP}"}})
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


def test_signing_in_keeps_the_link_even_after_a_wrong_token(page, tmp_path):
    token = "a-token-that-is-long-enough-to-be-taken"
    with Served(tmp_path, env={"EVENHAND_TOKEN": token}) as locked:
        page.goto(link := f"{locked.url}/#/sources/diner/queue?item=3")
        for typed in ("a guess", token):
            page.get_by_label("Token").fill(typed)
            with page.expect_navigation():
                press(page, "Sign in")
        assert page.url == link


def test_a_followed_site_that_stops_answering_is_shown(page, visit, followed):
    visit("sources/help/queue")
    followed.down = True
    try:
        expect(page.get_by_text("Not answering")).to_be_visible()
        expect(page.get_by_text("If this lasts, tell whoever runs it.")).to_be_visible()
    finally:
        followed.down = False
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
