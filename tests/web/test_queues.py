"""Importing, the three queues, and verdicts."""

import json

import pytest
from playwright.sync_api import expect

from harness.service import eventually
from tests.web import records
from tests.web.checks import MARKUP, PHONE, press, shows, sound, verdicts

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def loaded(app):
    app.load("patrol", records.edits(60))


@pytest.fixture
def ranked(app, loaded, take_back):
    """The ids of the source "patrol" in rank order."""
    take_back("patrol")
    return list(app.queue("patrol"))


def test_a_dropped_export_becomes_a_queue_and_can_be_removed(page, visit, app):
    visit()
    expect(page.get_by_role("link", name="Work the queue").first).to_be_visible()
    lines = "\n".join(map(json.dumps, records.edits(4)))
    page.evaluate(DROP, [f"My wiki {MARKUP}.jsonl", lines + "\n{broken " + MARKUP])
    page.get_by_label("Queue", exact=True).fill("dropped")
    sound(page)
    press(page, "Import")
    expect(page.get_by_role("dialog")).to_contain_text("Imported 4 edits into dropped.")
    expect(page.get_by_role("dialog")).to_contain_text("line 5")
    press(page, "Open the queue")
    expect(page.locator(".item-row")).to_have_count(4)

    page.get_by_role("link", name="Overview").click()
    press(page.get_by_role("region", name="dropped"), "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_role("region", name="dropped")).to_have_count(0)
    sound(page)
    app.call("GET", "/api/sources/dropped", 404)


def test_an_unreadable_export_says_why_and_keeps_the_form(page, visit):
    visit()
    press(page.get_by_role("navigation"), "Import an export")
    file = {"name": "photo.png", "mimeType": "image/png", "buffer": b"\x89PNG\r\n\x1a\n\0\0"}
    page.locator("input[type=file]").set_input_files(file)
    press(page, "Import")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("photo.png")
    expect(page.get_by_label("Queue", exact=True)).to_have_value("photo")


def test_one_key_records_a_verdict_and_one_undoes_it(page, visit, app, ranked):
    visit("sources/patrol/queue")
    shows(page, ranked[0])
    expect(page.locator(".detail .block-text ins")).to_contain_text(MARKUP)
    expect(page.locator(".detail .reason").first).to_be_visible()
    page.get_by_label("Sign verdicts as").fill(MARKUP)
    page.keyboard.press("Escape")
    for key in "dgjdu":
        page.keyboard.press(key)
    shows(page, ranked[3])
    expect(page.get_by_role("button", name="Judged 2")).to_be_visible()
    given = {ranked[0]: {"damaging": True}, ranked[1]: {"damaging": False}}
    eventually(lambda: verdicts(app, "patrol") == given)
    assert app.get("/api/sources/patrol/verdicts")[0]["steward"] == MARKUP
    sound(page)

    visit("sources/patrol/queue?status=judged")
    press(page, "Take it back")
    eventually(lambda: list(verdicts(app, "patrol")) == [ranked[1]])


def test_a_held_key_or_typing_gives_no_verdicts(page, visit, app, ranked):
    visit("sources/patrol/queue")
    shows(page, ranked[0])
    for _ in range(5):
        page.keyboard.down("d")
    page.keyboard.up("d")
    shows(page, ranked[1])
    page.keyboard.press("/")
    page.keyboard.type("bridges")
    expect(page.locator(".item-row")).to_have_count(6 - ranked[0].endswith("3"))
    assert list(eventually(lambda: verdicts(app, "patrol"))) == [ranked[0]]


@pytest.mark.parametrize(
    ("key", "code", "step"),
    [("о", "KeyJ", 1), ("Λ", "KeyK", -1), ("j", "KeyC", 1), ("h", "KeyJ", 0), (",", "KeyG", 0)],
    ids=["Russian J", "Greek K", "Dvorak J", "Dvorak H", "BEPO comma"],
)
def test_a_key_goes_by_its_latin_letter_or_else_by_its_place(page, visit, ranked, key, code, step):
    visit("sources/patrol/queue")
    shows(page, ranked[0])
    page.keyboard.press("j")
    page.dispatch_event("body", "keydown", {"key": key, "code": code})
    shows(page, ranked[1 + step])


def test_digits_and_the_slash_work_on_other_layouts(page, visit, app, course, take_back):
    take_back(course)
    visit(f"sources/{course}/queue?search=kettle")
    shows(page, "kettle")
    page.dispatch_event("body", "keydown", {"key": "!", "code": "Digit1", "shiftKey": True})
    page.dispatch_event("body", "keydown", {"key": "'", "code": "Digit4"})
    eventually(lambda: verdicts(app, course) == {"kettle": {"status": "unconfirmed"}})
    page.dispatch_event("body", "keydown", {"key": ".", "code": "Slash"})
    expect(page.get_by_label("Search the queue")).to_be_focused()


def test_the_keys_walk_past_a_page_to_the_end_of_the_queue(page, visit, ranked):
    visit("sources/patrol/queue")
    shows(page, ranked[0])
    for _ in range(45):
        page.keyboard.press("j")
    expect(page.locator(".item-row")).to_have_count(60)
    for _ in range(15):
        page.keyboard.press("ArrowDown")
    expect(page.get_by_text("That was the last one")).to_be_visible()
    page.keyboard.press("k")
    shows(page, ranked[-1])
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Verdict: Damaging")


def test_filters_narrow_the_queue_and_a_hidden_group_stays_in_view(page, visit, ranked):
    visit("sources/patrol/queue")
    press(page, "Filter")
    press(page.get_by_role("group", name="author: anonymous"), "Hide")
    expect(page.locator(".item-row")).to_have_count(30)
    page.get_by_label("Until").first.fill("2026-03-02")
    expect(page.locator(".item-row")).to_have_count(3)
    sound(page)

    visit("sources/patrol/queue")
    expect(page.locator(".chip")).to_have_text("Hiding author: anonymous")
    page.get_by_label("Search the queue").fill(f"zebra {MARKUP}")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    press(page, "Clear the filters")
    expect(page.locator(".item-row")).to_have_count(30)
    page.locator(".chip").click()
    visit("sources/patrol/queue")
    expect(page.locator(".statuses .count").first).to_have_text("60")


def test_a_link_or_a_chip_neither_loses_what_is_hidden_nor_adds_to_it(page, visit, app, ranked):
    hidden, chips = "Hiding author: anonymous", page.locator(".chip")
    visit("sources/patrol/queue")
    press(page, "Filter")
    press(page.get_by_role("group", name="author: anonymous"), "Hide")
    visit()
    page.get_by_role("region", name="patrol").get_by_role("link", name="flagged").click()
    expect(chips).to_have_text(["flagged", hidden])
    expect(page.locator(".statuses .count").first).to_have_text("10")
    for link, shown in [
        (f"item={app.item('patrol', '2')['key']}", [hidden]),
        ("without=flagged", ["Hiding flagged", hidden]),
        ("tag=author: anonymous", ["author: anonymous"]),
    ]:
        visit(f"sources/patrol/queue?{link}")
        press(page, "All")
        expect(chips).to_have_text(shown)
    visit("sources/patrol/queue")
    expect(chips).to_have_text([hidden])


def test_an_item_links_to_its_site_only_if_that_is_a_web_address(page, visit, app, ranked):
    for id_, links in (("2", 0), ("1", 1)):
        visit(f"sources/patrol/queue?item={app.item('patrol', id_)['key']}")
        shows(page, id_)
        expect(page.get_by_role("link", name="Open on the site")).to_have_count(links)
    link = page.get_by_role("link", name="Open on the site")
    expect(link).to_have_attribute("href", "https://wiki.example/diff/1")


def test_on_a_phone_an_item_opens_over_the_list_and_back_returns(page, visit, app, ranked):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    visit("sources/patrol/queue")
    page.locator(".item-row").nth(1).click()
    press(page, "Good")
    shows(page, ranked[2])
    sound(page)
    page.go_back()
    expect(page.locator(".item-row").nth(1)).to_be_visible()
    expect(page.locator(".item-row").nth(1).locator(".row-mark")).to_have_text("good")
    eventually(lambda: verdicts(app, "patrol") == {ranked[1]: {"damaging": False}})
    press(page, "Menu")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()


def test_a_thread_shows_its_deciding_sentence_and_a_nudge_to_copy(page, visit, app, course):
    visit(f"sources/{course}/queue?search=kettle")
    expect(page.locator("mark", has_text="deciding").first).to_contain_text("does not work")
    page.keyboard.press("n")
    expect(page.get_by_label("The nudge's text")).to_be_focused()
    page.get_by_label("The nudge's text").fill(f"Any luck? {MARKUP}")
    press(page, "Copy")
    expect(page.locator("#toast")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"Any luck? {MARKUP}"
    page.get_by_text("The whole thread").click()
    expect(page.locator(".whole .block-heading")).to_have_text(["Asker", "Person 1", "Asker"])
    sound(page)


def test_the_nudge_is_one_press_away_and_covers_no_evidence(page, visit, course):
    def covers():
        evidence, nudge = (page.locator(each).bounding_box() for each in (".item", ".nudge"))
        return evidence["y"] + evidence["height"] > nudge["y"]

    page.set_viewport_size({"width": 1366, "height": 768})
    visit(f"sources/{course}/queue?search=window")
    assert not covers()
    press(page, "Nudge")
    expect(page.get_by_role("button", name="Copy", exact=True)).to_be_in_viewport()
    page.set_viewport_size(PHONE)
    page.locator(".item-row").first.click()
    assert not covers()


def test_a_verdict_given_while_an_undo_is_on_its_way_keeps_nothing_of_the_undone_one(
    page, visit, app, course, take_back
):
    take_back(course)
    visit(f"sources/{course}/queue?search=kettle")
    shows(page, "kettle")
    page.keyboard.press("a")
    expect(page.locator(".row-mark")).to_have_text("disputed")
    held = []
    page.route("**/verdict?*", lambda route: held.append(route), times=1)
    page.keyboard.press("u")
    shows(page, "kettle")
    page.keyboard.press("1")
    eventually(lambda: page.title() and held)[0].continue_()
    expect(page.locator(".last")).to_contain_text("Resolved")
    assert verdicts(app, course) == {"kettle": {"status": "resolved"}}


def test_a_thread_verdict_keeps_the_models_labels_only_if_it_agrees(
    page, visit, app, course, take_back
):
    take_back(course)
    score = app.item(course, "kettle")["score"]
    visit(f"sources/{course}/queue?search=kettle")

    def gives(key, expected):
        shows(page, "kettle")
        page.keyboard.press(key)
        eventually(lambda: verdicts(app, course) == {"kettle": expected})
        page.keyboard.press("u")
        eventually(lambda: not verdicts(app, course))

    gives("a", {"status": score["status"], "branches": {"a": score["branches"][0]["label"]}})
    gives("1", {"status": "resolved"})
    expect(page.locator(".excerpt")).to_contain_text("Press the switch")
    press(page.get_by_role("group", name="Answer 1"), "Neutral")
    gives("4", {"status": "unconfirmed", "branches": {"a": "neutral"}})


def test_a_followed_forum_gets_the_nudge_that_a_steward_edits(page, visit, app, followed):
    visit("sources/help/queue")
    expect(page.get_by_text("New threads appear here")).to_be_visible()
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    topic = followed.answered()
    page.get_by_label("The nudge's text").fill(f"Did that help? {MARKUP}")
    assert not followed.nudges(topic)
    press(page, "Approve and post")
    expect(page.get_by_role("link", name="See the post")).to_be_visible()
    [post] = followed.nudges(topic)
    assert "Did that help?" in post["cooked"]
    assert page.locator("img, marquee").count() == 0


def test_approving_too_late_shows_the_new_post_and_keeps_the_edit(page, visit, app, followed):
    topic = followed.answered("sorter")
    item = app.item("help", str(topic))
    visit(f"sources/help/queue?item={item['key']}")
    page.get_by_label("The nudge's text").fill("Did the counter help?")
    followed.say(topic, "cy", "Print the counter on each turn, and look at it.")
    app.item("help", str(topic), version=item["version"] + 1)
    press(page, "Approve and post")
    expect(page.locator("#toast .bad")).to_be_visible()
    expect(page.locator(".detail .item")).to_contain_text("Print the counter")
    expect(page.locator(".nudge .block-text")).to_have_text("Did the counter help?")
    assert not followed.nudges(topic)


def test_the_summary_drills_down_to_clauses_whose_labels_can_be_corrected(
    page, visit, app, diner, take_back
):
    take_back(diner)
    visit(f"sources/{diner}/summary")
    bar = page.get_by_role("button", name="food: negative")
    expect(bar).to_be_visible()
    sound(page)
    bar.click()
    expect(page.locator(".chip")).to_have_text("food: negative")
    blamed = app.queue(diner, tag="food: negative")
    expect(page.locator(".item-row")).to_have_count(len(blamed))
    page.locator(".item-row", has_text="gazpacho").click()
    expect(page.locator(".detail mark").first).to_contain_text("gazpacho was awful")
    assert "Choose + for praise" in page.locator(".detail").inner_text()
    for pressed in page.locator(".aspect-rows [aria-pressed=true]").element_handles():
        pressed.click()
    press(page.locator(".aspect-rows"), "price: neutral")
    sound(page)
    page.keyboard.press("a")
    eventually(lambda: verdicts(app, diner) == {"marked": {"labels": [["price", "neutral"]]}})
    page.keyboard.press("u")
    eventually(lambda: not verdicts(app, diner))


def test_the_summary_downloads_as_a_standalone_report(page, visit, app, diner, tmp_path):
    visit(f"sources/{diner}/summary")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    download.value.save_as(report := tmp_path / download.value.suggested_filename)
    page.goto(report.as_uri())
    expect(page.get_by_role("status")).to_have_text(f"Showing 30 of {len(app.queue(diner))}")
    page.locator("#summary").get_by_role("button", name="food: negative").click()
    expect(page.locator("#items .item")).to_have_count(len(app.queue(diner, tag="food: negative")))
