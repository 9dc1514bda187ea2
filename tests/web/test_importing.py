"""The import dialog: which queue it fills, and a field for whatever a reader asks."""

import json
import re
import unicodedata

import pytest
from playwright.sync_api import expect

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
    expect(page.get_by_role("dialog").locator(".notice", has_text=said)).to_be_visible()
    assert not TERMINAL.search(page.get_by_role("dialog").inner_text())


def test_a_tables_column_and_dates_are_set_as_its_messages_ask(page, app, choose):
    choose(
        "stays.csv",
        'Date,Good,"Bad, or ""so-so"""\n'
        "01/02/2026,The breakfast was lovely and fresh,The room was dirty and small\n"
        "3 hours ago,The view from the roof was wonderful,The staff were very rude to us\n",
    )
    imports(page, "has 2 columns of text")
    sound(page)
    press(page, 'Bad, or "so-so"')
    expect(page.get_by_role("dialog")).to_contain_text("comes first, with “Order of dates”")
    press(page, "Change the options")
    page.get_by_label("Order of dates").select_option(label="Day first")
    page.get_by_label("Day of the export").fill("2026-05-10")
    imports(page, "Read 1 file as")
    press(page, "Open the queue")
    expect(page.locator(".item-row")).to_have_count(2)
    for day, word in (("2026-02-01", "dirty"), ("2026-05-10", "rude")):
        [item] = app.queue("stays", since=day, until=day).values()
        assert word in item["view"]["gist"]


def test_a_wrong_kind_or_option_is_explained_by_the_dialogs_own_fields(page, choose):
    choose("wiki.jsonl", "\n".join(map(json.dumps, records.edits(2))))
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Order of dates").select_option(label="Month first")
    imports(page, "“Order of dates” is for reviews")
    page.get_by_label("Order of dates").select_option("")
    page.get_by_label("It holds").select_option("threads")
    imports(page, "Try: “Wiki edits” under “It holds”")


def test_a_file_of_no_known_kind_offers_the_kinds_as_buttons(page, choose):
    choose("notes.txt", "Nothing here shows what it is.")
    imports(page, "Cannot tell what notes.txt holds. Choose below for “It holds”.")
    expect(page.locator(".offered button")).to_have_text(["Wiki edits", "Reviews", "Forum threads"])
    with page.expect_request("**/api/imports"):
        press(page, "Wiki edits")
    expect(page.get_by_role("alert")).to_contain_text("no format that we read wiki edits from")
    expect(page.get_by_label("It holds")).to_have_value("edits")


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
    expect(page.get_by_role("button", name="Open the queue")).to_be_visible()
    record = app.get(f"/api/items/{app.item('whispers', '7')['key']}/record")
    assert len(record["posts"]) == 2


def test_a_file_gets_a_queue_of_its_own_unless_the_dialog_says_that_it_adds(page, app, choose):
    name, dialog = "Café отзывы #1? 50%.jan", page.get_by_role("dialog")
    queue = page.get_by_label("Queue", exact=True)
    choose(unicodedata.normalize("NFD", f"{name}.csv"), "text\nAwful steak.\n")
    expect(dialog).to_contain_text("This makes a new queue.")
    press(page, "Import")
    expect(dialog.locator(".notice.tone-plain")).to_contain_text("labeller, which fits best")
    expect(dialog.locator(".notice.tone-warn", has_text="labeller")).to_have_count(0)
    press(page, "Open the queue")
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(page.locator(".side-links [aria-current]")).to_contain_text(name)
    expect(page.locator(".item-row")).to_have_count(1)

    # The file is chosen before the page has heard which queues there are.
    page.route("**/api/sources", lambda _: None)
    choose(f"{name}.csv", "text\nLovely friendly staff.\n")
    expect(queue).to_have_value(name)
    page.unroute("**/api/sources")
    expect(queue).to_have_value(f"{name} (2)")
    for refused in ("a/b", "x" * 65):
        queue.fill(refused)
        assert "up to 64" in queue.evaluate("input => input.validationMessage")
    press(page, f"Add to “{name}” instead")
    expect(dialog).to_contain_text(f"This adds to the queue “{name}”, which holds 1 review.")
    sound(page)
    press(page, "Import")
    press(page, "Open the queue")
    expect(page.locator(".item-row")).to_have_count(2)


def test_a_cancelled_import_says_that_it_stored_nothing(page, app, choose):
    choose("long.jsonl", "\n".join(map(json.dumps, records.edits(20_000))))
    press(page, "Import")
    expect(page.get_by_role("dialog")).to_contain_text("Scored")
    press(page, "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("cancelled, and nothing was stored")
    app.call("GET", "/api/sources/long", 404)
