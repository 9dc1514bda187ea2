"""Whatever a reader asks for, the import dialog has a field for it."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.service.harness import eventually
from tests.web import records
from tests.web.checks import press, sound

TERMINAL = re.compile(r"--[a-z]|evenhand |text_column|day_first|include_private")


@pytest.fixture
def choose(page, visit):
    """Opens the dialog with a file in it."""

    def with_file(name, text):
        visit()
        press(page.get_by_role("navigation"), "Import an export")
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        page.locator("input[type=file]").set_input_files(file)

    return with_file


def imports(page, said):
    press(page, "Import")
    expect(page.get_by_role("dialog").locator(".notice")).to_contain_text(said)
    assert not TERMINAL.search(page.get_by_role("dialog").inner_text())


def test_a_tables_column_and_dates_are_set_as_its_messages_ask(page, app, choose):
    choose(
        "stays.csv",
        "Date,Positive review,Negative review\n"
        "01/02/2026,The breakfast was lovely and fresh,The room was dirty and small\n"
        "3 days ago,The view from the roof was wonderful,The staff were very rude to us\n",
    )
    imports(page, "Fill in “Column with the review's text”")
    sound(page)
    page.get_by_label("Column with the review's text").fill("Negative review")
    imports(page, "choose the “Order of dates”")
    press(page, "Change the options")
    page.get_by_label("Order of dates").select_option(label="Day first")
    page.get_by_label("Day of the export").fill("2026-05-10")
    press(page, "Import")
    expect(page.locator(".item-row")).to_have_count(2)
    for day, word in (("2026-02-01", "dirty"), ("2026-05-07", "rude")):
        [item] = app.queue("stays", since=day, until=day).values()
        assert word in item["view"]["gist"]


def test_a_wrong_kind_or_option_is_explained_by_the_dialogs_own_fields(page, choose):
    choose("wiki.jsonl", "\n".join(map(json.dumps, records.edits(2))))
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Order of dates").select_option(label="Month first")
    imports(page, "“Order of dates” is for reviews")
    page.get_by_label("Order of dates").select_option("")
    page.get_by_label("It holds").select_option("threads")
    imports(page, "Change “It holds”")


def test_private_posts_are_read_once_they_are_asked_for(page, app, choose):
    posts = [
        {"id": 1, "post_number": 1, "post_type": 1, "username": "ana", "raw": "Why is it slow?"},
        {"id": 2, "post_number": 2, "post_type": 4, "username": "bo", "raw": "It is our cache."},
    ]
    stream = {"posts": [{**post, "topic_id": 7, "cooked": post["raw"]} for post in posts]}
    choose("whispers.json", json.dumps({"id": 7, "title": "Slow", "post_stream": stream}))
    imports(page, "“Read private posts too”")
    press(page, "Change the options")
    page.get_by_label("Read private posts too").check()
    press(page, "Import")
    expect(page.get_by_role("dialog")).to_have_count(0)
    record = app.get(f"/api/items/{app.item('whispers', '7')['key']}/record")
    assert len(record["posts"]) == 2


def test_the_dialog_says_what_a_repeated_id_does(page, app, choose):
    app.load("monthly", [{"id": "1", "text": "Awful steak."}])
    verdict = f"/api/items/{app.item('monthly', '1')['key']}/verdict"
    app.client.post(verdict, json={"labels": [["food", "negative"]]}).raise_for_status()
    choose("monthly.csv", "id,text\n1,Lovely friendly staff.\n")
    assert "replaces it, and needs a new verdict" in page.get_by_role("dialog").inner_text()
    imports(page, "open again")
    eventually(lambda: "Lovely" in app.queue("monthly")["1"]["view"]["gist"])
