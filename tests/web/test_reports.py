"""The standalone reports, opened from disk."""

import json

import pytest
from playwright.sync_api import expect

from evenhand import edits, reviews, threads
from evenhand.evidence import Item, Tag
from evenhand.reports import write_scores
from evenhand.reports.page import ranked, write_page
from tests.web import records
from tests.web.checks import MARKUP, press, sound


def opened(page, folder, kind, given):
    (path := folder / "input.jsonl").write_text("\n".join(map(json.dumps, given)), "utf-8")
    scorer, report = kind.scorer_type.load(), folder / "report.html"
    write_scores(report, kind, scorer.stream(kind.records(path)), card=scorer.card, source=MARKUP)
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(report.as_uri())
    expect(page.get_by_role("status")).to_contain_text("Showing")
    assert fetched == [report.as_uri()]


@pytest.mark.parametrize(
    ("kind", "given", "word", "scheme"),
    [
        (edits.KIND, lambda: records.edits(10), "owls", "light"),
        (threads.KIND, records.threads, "kettle", "dark"),
        (reviews.KIND, records.reviews, "gazpacho", "light"),
    ],
    ids=["edits", "threads", "reviews"],
)
def test_a_report_shows_markup_as_text_and_finds_an_item(page, tmp_path, kind, given, word, scheme):
    page.emulate_media(color_scheme=scheme)
    opened(page, tmp_path, kind, given())
    expect(page.locator(".subtitle")).to_have_text(MARKUP)
    page.get_by_label("Search the text").fill(word.upper())
    expect(page.get_by_role("status")).to_have_text("1 found")
    expect(page.locator("#items .item")).to_contain_text("<img src=x")
    assert page.locator("a[href^=javascript]").count() == 0
    page.get_by_text("About the model").click()
    sound(page)


def test_a_bar_leads_to_the_reviews_behind_it(page, tmp_path):
    opened(page, tmp_path, reviews.KIND, records.reviews())
    bar = page.locator("#summary").get_by_role("button", name="service: negative")
    count = int(bar.get_attribute("title").rpartition(" ")[2])
    bar.click()
    expect(page.get_by_role("status")).to_have_text(f"Showing {count} of {count}")
    expect(page.locator("#items .item", has_text="service: negative")).to_have_count(count)


def test_a_long_report_pages_in_rank_order_and_searches_to_its_end(page, tmp_path):
    def item(number):
        tags = [Tag("rare")] * (number == 7) + [Tag("odd")] * (number % 2)
        return Item(str(number), f'Item "{number}"', number / 2000, "", "plain", "Text", tags)

    with (tmp_path / "long.html").open("wb") as file, ranked(map(item, range(2000))) as ranking:
        write_page(file, title="Long", panels=[], ranking=ranking)
    page.goto((tmp_path / "long.html").as_uri())
    press(page, "Show more")
    titles = page.locator(".item-title")
    expect(titles).to_have_text([f'Item "{number}"' for number in range(1999, 1939, -1)])
    page.get_by_label("Search the text").fill('"item 3"')
    expect(titles).to_have_text(['Item "3"'])
    page.get_by_label("Show only").select_option("rare")
    expect(page.get_by_role("status")).to_contain_text("Nothing matches")
    page.get_by_label("Search the text").fill("")
    expect(page.locator(".facts")).to_contain_text(["No. 1,993"])
