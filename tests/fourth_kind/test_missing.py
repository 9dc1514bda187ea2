"""A stored source outlives the kind that it holds."""

import json

from playwright.sync_api import expect

from harness.service import Served
from tests.web.checks import press, sound


def test_a_source_whose_kind_is_missing_says_so_and_can_be_removed(page, tmp_path, added, sample):
    with Served(tmp_path, env=added) as app:
        app.load("market", map(json.loads, sample.read_text().splitlines()))
    with Served(tmp_path) as app:
        page.goto(f"{app.url}/#/sources/market/queue")
        expect(page.get_by_role("main")).to_contain_text("no such kind is installed")
        page.get_by_role("link", name="Go to the overview").click()
        card = page.get_by_role("region", name="market")
        expect(card).to_contain_text("EVENHAND_KINDS")
        sound(page)
        press(card, "Remove")
        expect(page.get_by_role("dialog")).to_contain_text("get the queue to open again first")
        press(page.get_by_role("dialog"), "Remove")
        expect(page.get_by_text("Start with an export")).to_be_visible()
    assert "failed" not in app.log, app.log
