"""Work that is not saved yet stays until it is saved or discarded."""

from playwright.sync_api import expect

from tests.web import records
from tests.web.checks import MARKUP, press, shows, sound, verdicts


def test_changed_labels_outlast_keys_filters_tabs_and_a_reload(page, visit, app, diner, take_back):
    take_back(diner)
    first, second, *_ = app.queue(diner)
    visit(f"sources/{diner}/queue")
    label = page.get_by_role("button", name="drinks: neutral", exact=True)
    mark = page.locator(".item-row .row-mark").first
    label.click()
    page.keyboard.press("j")
    shows(page, second)
    expect(label).to_have_attribute("aria-pressed", "false")
    expect(mark).to_have_text("draft")
    press(page, "All")
    page.get_by_role("link", name="Aspects").click()
    page.get_by_role("link", name="Queue", exact=True).click()
    page.reload()
    shows(page, first)
    expect(label).to_have_attribute("aria-pressed", "true")
    sound(page)

    page.keyboard.press("a")
    expect(mark).to_contain_text("labels")
    assert ["drinks", "neutral"] in verdicts(app, diner)[first]["labels"]
    page.keyboard.press("u")
    expect(mark).to_have_text("draft")
    expect(label).to_have_attribute("aria-pressed", "true")
    press(page, "Discard")
    expect(label).to_have_attribute("aria-pressed", "false")
    expect(mark).to_be_empty()


def test_a_threads_labels_and_its_edited_nudge_outlast_a_reload(page, visit, course):
    visit(f"sources/{course}/queue?search=kettle")
    box = page.get_by_label("The nudge's text")
    suggested = box.input_value()
    box.fill(f"Any luck? {MARKUP}")
    press(page.get_by_role("group", name="Answer 1"), "Neutral")
    page.reload()
    expect(box).to_have_value(f"Any luck? {MARKUP}")
    expect(page.locator(".answer [aria-pressed=true]")).to_have_text("Neutral")
    press(page.locator(".nudge"), "Discard")
    expect(box).to_have_value(suggested)


def test_an_edited_nudge_is_still_shown_once_it_is_not_on_offer(page, visit, course, take_back):
    take_back(course)
    visit(f"sources/{course}/queue?search=kettle")
    page.get_by_label("The nudge's text").fill("Have you tried the fuse?")
    press(page, "Resolved")
    expect(page.locator(".last")).to_contain_text("Resolved")
    page.keyboard.press("k")
    expect(page.locator(".nudge")).to_contain_text("did not post it")
    expect(page.locator(".nudge .block-text")).to_have_text("Have you tried the fuse?")
    expect(page.get_by_label("The nudge's text")).to_have_count(0)


def test_an_edit_of_an_earlier_nudge_outlasts_an_edit_of_the_next(page, visit, app):
    *others, kettle = records.threads()
    app.load("kitchen", [*others, kettle])
    visit("sources/kitchen/queue?search=kettle")
    box, earlier = page.get_by_label("The nudge's text"), page.locator(".nudge .block-text")
    box.fill("Have you tried the fuse?")
    kettle["posts"][2]["text"] = "No, that is wrong. The lamp stays dark and it still fails."
    app.load("kitchen", [kettle])
    page.reload()
    expect(earlier).to_have_text("Have you tried the fuse?")
    box.fill("Is the socket live?")
    page.reload()
    expect(earlier).to_have_text("Have you tried the fuse?")
    press(page.locator(".unsaved", has_text="earlier nudge"), "Discard")
    page.reload()
    expect(box).to_have_value("Is the socket live?")
    expect(earlier).to_have_count(0)
