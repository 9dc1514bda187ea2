"""The files that kinds and features bring to the app."""

import pytest
from playwright.sync_api import expect

from tests.web.checks import sound


def test_a_feature_adds_its_tab_only_for_its_kinds(page, visit, course, diner):
    visit(f"sources/{course}/queue")
    tabs = page.locator(".tabs a")
    expect(tabs).to_have_text(["Queue", "Summary", "Model", "Audit", "Studies", "Settings"])
    page.get_by_role("link", name=diner).click()
    expect(tabs).to_have_text(["Queue", "Summary", "Aspects", "Model", "Audit", "Studies"])


def test_a_kind_whose_script_fails_leaves_the_others_working(page, visit, course, diner):
    page.route("**/static/kinds/reviews/web.js", lambda route: route.abort())
    visit()
    expect(page.get_by_role("region", name=diner)).to_contain_text("did not load")
    sound(page)
    page.get_by_role("link", name=diner).click()
    expect(page.get_by_role("main")).to_contain_text("This queue cannot be opened")
    page.get_by_role("link", name=course).click()
    expect(page.get_by_role("button", name="Agree", exact=True)).to_be_visible()


@pytest.mark.parametrize(
    "path", ["kinds/edits/edits.evenhand", "kinds/edits/..%2Fkind.py", "aspects/routes.py"]
)
def test_only_scripts_styles_and_pictures_are_served(app, path):
    assert "no such file" in app.error("GET", f"/static/{path}", 404)
