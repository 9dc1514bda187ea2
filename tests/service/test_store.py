"""The queue's index against plain Python, on random items, changes and filters."""

import random
from collections import Counter
from datetime import date
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.evidence import Item, Tag
from evenhand.service import judging
from evenhand.service.app import FEATURES
from evenhand.service.store import Store, items, queue, scrub, sources, tables
from evenhand.service.store.queue import Filter
from evenhand.service.store.verdicts import Person

tags = st.lists(st.sampled_from(["red", "green", 'x" OR "y']), unique=True, max_size=2)
days = st.dates(date(2024, 11, 1), date(2026, 2, 1))
words = st.sampled_from(["otter", "heron", "NOT"])
changes = st.tuples(
    st.integers(0, 12), st.integers(0, 8), tags, st.none() | days, words, st.booleans()
)
filters = st.builds(
    Filter,
    status=st.sampled_from(["open", "judged", "all"]),
    tags=tags.map(lambda some: some[:1]),
    without=tags.map(lambda some: some[:1]),
    search=st.just("") | words,
    since=st.none() | days,
    until=st.none() | days,
)
names = (f"source{number}" for number in count())


def entry(source, view, **options):
    return items.entry(source, view.id, **queue.evidence(source, view, **options))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    opened = Store(tmp_path_factory.mktemp("store"))
    opened.migrate()
    yield opened
    opened.close()


@given(st.lists(changes, min_size=8, max_size=25), st.lists(filters, min_size=5, max_size=5))
def test_pages_and_counts_match_a_plain_scan(store, history, questions):
    source, kept, judged = next(names), {}, set()
    with store.write() as db:
        sources.ensure(db, sources.Source(source, "edits"))
        for number, rank, held, day, word, judge in history:
            view = Item(str(number), word, rank / 8, "", "plain", "", [Tag(tag) for tag in held])
            items.put(db, [entry(source, view, day=day)])
            [stored] = items.by_ids(db, source, [view.id])
            kept[stored.key] = rank, held, day, word
            if judge:
                judging.give(db, stored.key, {"damaging": True}, Person(), version=None)
                judged.add(stored.key)

    def status(key):
        return "judged" if key in judged else "open"

    def passes(key, wanted):
        _, held, day, word = kept[key]
        return (
            wanted.status in ("all", status(key))
            and set(wanted.tags) <= set(held)
            and not set(wanted.without) & set(held)
            and wanted.search in ("", word)
            and (not wanted.since or (day and day >= wanted.since))
            and (not wanted.until or (day and day <= wanted.until))
        )

    with store.read() as db:
        for wanted in questions:
            found, after = [], -1
            while after is not None:
                page = queue.page(db, source, wanted, after=int(after), limit=3)
                found, after = found + [item.key for item in page.items], page.next
            ranked = sorted(kept, key=lambda key: (-kept[key][0], key))
            assert found == [key for key in ranked if passes(key, wanted)]
            tally = queue.tally(db, source, wanted)
            assert +Counter(tally.counts) == Counter(map(status, found))
            held = Counter(tag for key in set(found) & judged for tag in kept[key][1])
            assert tally.tags["judged"] == held
        assert +Counter(queue.totals(db, source)) == Counter(map(status, kept))
        open_tags = Counter(tag for key in kept.keys() - judged for tag in kept[key][1])
        assert queue.tally(db, source).tags["open"] == open_tags


@given(st.text(st.sampled_from(list('"*:^()-{}\0 \\aé茶'))) | st.text())
def test_no_search_is_taken_for_query_syntax(store, text):
    with store.read() as db:
        assert queue.page(db, "empty", Filter(search=text)).items == []


def test_an_items_text_cannot_give_it_a_tag(store):
    trusted = entry("spoof", Item("1", "", 0, "", "plain", ""), filters=["author: admin"])
    posing = entry("spoof", Item("2", trusted["words"], 0, "", "plain", ""))
    with store.write() as db:
        sources.ensure(db, sources.Source("spoof", "edits"))
        items.put(db, [trusted, posing])
        page = queue.page(db, "spoof", Filter(without=["author: admin"]))
    assert [item.id for item in page.items] == ["2"]


def test_dropped_text_leaves_the_files_though_new_items_keep_coming(tmp_path):
    store, chance = Store(tmp_path), random.Random(0)
    store.migrate()

    def put(*pairs):
        views = (Item(id_, text, chance.random(), "", "plain", "") for id_, text in pairs)
        with store.write() as db:
            sources.ensure(db, sources.Source("busy", "edits"))
            items.put(db, [entry("busy", view) for view in views])

    def stored():
        return any(b"5550147123" in file.read_bytes() for file in tmp_path.iterdir())

    put(("leak", "zz5550147123"))
    put(*((str(number), chance.randbytes(1000).hex(" ", 10)) for number in range(1500)))
    put(("leak", "hidden"))
    with store.write() as db:
        scrub.ask(db)
    assert stored()
    for step, _ in enumerate(scrub.steps(store)):
        put((f"new {step}", "Another item."))
        assert step < 50
    assert step > 1
    assert not stored()


def test_the_migrations_make_every_column_that_queries_use(store):
    assert FEATURES, "Their tables are declared as they are imported."
    store.migrate()
    with store.read() as db:
        for table in tables.metadata.tables.values():
            made = {row.name for row in db.exec_driver_sql(f"PRAGMA table_xinfo({table.name})")}
            assert made == set(table.columns.keys())
