"""A report's search finds what the app's finds."""

import random

from playwright.sync_api import expect

from evenhand.reports import search
from evenhand.reports.page import STATIC, joined
from evenhand.text.stems import stems

TEXTS = [
    "A clean room with a view.",
    "The rooms were cleaned every day.",
    "Roomy, but not what I call cleanliness.",
    "Crème brûlée at the CAFÉ, and Wi-Fi that worked.",
    "Cre\u0300me fraiche, no wifi.",
    "部屋がとても綺麗でした。",
    "屋上の部分は汚い。",
    "Чистый НОМЕР, ΚΑΛΟΣ καφές.",
    "ห้องสะอาดมาก",
    "It's great🥰 and the room's fine.",
]
QUERIES = {
    "clean room": {0, 1},
    "ROOMS cleaning": {0, 1},
    '"clean room"': {0},
    '"room clean"': set(),
    'day "were cleaning': {1},
    "roo": set(),
    "creme": {3, 4},
    "cafe\u0301 wi-fi": {3},
    "部屋": {5},
    "номер καλος": {7},
    "สะอาด": {8},
    "room's": {9},
    "clean OR wifi": set(),
}
ENDINGS = """s es ies sses eed ed ing y e ll at bl iz ational tional enci anci izer logi bli alli
entli eli ousli ization ation ator alism iveness fulness ousness aliti iviti biliti icate ative
alize iciti ical ful ness al ance ence er ic able ible ant ement ment ent sion tion ion ou ism ate
iti ous ive ize""".split()  # noqa: SIM905


def test_a_downloaded_report_and_its_queue_find_the_same(page, app, tmp_path):
    name = "Отель №1"
    app.load(name, ({"id": f"r{at}", "text": text} for at, text in enumerate(TEXTS)))
    reply = app.client.get(f"/api/sources/{name}/report.html")
    assert "filename*=UTF-8''%D0%9E" in reply.headers["content-disposition"]
    (report := tmp_path / "report.html").write_bytes(reply.content)
    page.goto(report.as_uri())
    for query, wanted in QUERIES.items():
        found = list(app.queue(name, status="all", search=query))
        assert set(found) == {f"r{at}" for at in wanted}, query
        page.get_by_label("Search the text").fill(query)
        expect(page.get_by_role("status")).not_to_have_text("Searching…")
        assert page.locator("#items .facts bdi:last-child").all_inner_texts() == [
            f"id {id_}" for id_ in found
        ], query


def test_a_query_is_cut_into_the_terms_that_sqlite_makes(page):
    chance, letters = random.Random(0), "aeiouybcdlnrstwxz" * 3 + "ÉñÖØßłİıЁЙΣς部ก'-2"
    words = [
        "".join(chance.choices(letters, k=chance.randint(1, 6)))
        + "".join(chance.choices(ENDINGS, k=chance.randrange(4)))
        for _ in range(5000)
    ]
    script = joined(STATIC / f"{name}.js" for name in ("stem", "search"))
    cut = page.evaluate(
        f"([words, each]) => {{ {script} return words.map((w) => wantedTerms(w, each)[0]); }}",
        [words, search.UNSPACED.pattern],
    )
    assert [each or " " for each in cut] == stems(map(search.spaced, words))
