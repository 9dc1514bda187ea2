"""Which records of a later export are the items of an earlier one."""

import random
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from evenhand import edits, reviews, threads
from evenhand.files.log import ReadLog
from evenhand.identity import pair_up, repeats

COLD = "The soup came cold and nobody said sorry."
WARM = "Warm bread and a kind waiter."
HEADER = "name,date,text"


def numbered(*texts):
    return ["id,text", *(f"{number},{text}" for number, text in enumerate(texts, 1))]


@pytest.fixture
def read(tmp_path):
    def identities(*lines, **options):
        (tmp_path / "export.csv").write_text("\n".join(lines), "utf-8")
        log = ReadLog()
        found = list(reviews.read_reviews(tmp_path / "export.csv", log=log, **options))
        return [
            replace(reviews.KIND.identity(each), id=None if log.numbered else each.id)
            for each in found
        ]

    return identities


@pytest.mark.parametrize(
    ("before", "after", "pairs"),
    [
        pytest.param(
            [HEADER, "Ida,2026-01-05,Slow."],
            [HEADER, "Omar,2026-01-05,Slow.", "Ida,2026-01-05,Slow."],
            {1: 0},
            id="the same words from another person",
        ),
        pytest.param(
            [HEADER, "Ida,2026-01-05,Slow."],
            [HEADER, "Ida,2026-02-09,Slow."],
            {},
            id="the same words on another day",
        ),
        pytest.param(
            ["product,name,date,text", "Kettle,Ida,2026-01-05,It broke."],
            ["product,name,date,text", "Toaster,Ida,2026-01-05,It broke."],
            {},
            id="the same words on another subject",
        ),
        pytest.param(
            ["Имя,text", "Ида,Slow."],
            ["Имя,text", "Омар,Slow.", "Ида,Slow."],
            {1: 0},
            id="an author under an unknown header",
        ),
        pytest.param(
            [HEADER, f"Ida,2026-01-05,{COLD}"],
            [HEADER, f"Omar,2026-01-06,{COLD}", f"Ida,2026-01-05,{WARM}"],
            {1: 0},
            id="rewritten",
        ),
        pytest.param(
            [f"{HEADER},title", f"Ida,2026-01-05,{COLD},Never again", "Kim,2026-01-06,Fine.,Ok"],
            [f"{HEADER},title", "Kim,2026-01-06,Fine.,Ok", f"Ida,2026-01-05,{WARM},Won over"],
            {0: 1, 1: 0},
            id="rewritten with its title, among rows that are not",
        ),
        pytest.param(
            [f"{HEADER},sitting", f"Ida,2026-01-05,{COLD},Lunch"],
            [f"{HEADER},sitting", f"Ida,2026-01-05,{WARM},Dinner"],
            {},
            id="a subject under an unknown header",
        ),
        pytest.param(
            [
                f"id,{HEADER},sitting",
                f"1,Ida,2026-01-05,{COLD},Lunch",
                "2,Kim,2026-01-05,Fine.,Lunch",
            ],
            [f"id,{HEADER},sitting", f"1,Ida,2026-01-05,{WARM},Tea", "2,Kim,2026-01-05,Loud.,Tea"],
            {},
            id="the same people in the same rows of another subject's export",
        ),
        pytest.param(
            [HEADER, f"Ida,2026-01-05,{COLD}", "Kim,2026-01-05,Fine."],
            [HEADER, "Omar,2026-01-05,Loud.", f"Ida,2026-01-05,{WARM}"],
            {},
            id="one person in two exports that share nothing else",
        ),
        pytest.param(
            ["id,text", f"2,{COLD}", "5,Fine.", "9,Slow."],
            ["id,text", f"2,{WARM}", "5,Too loud.", "7,Superb."],
            {},
            id="row numbers with gaps",
        ),
        pytest.param(
            numbered(COLD, "Good", "Good", "Quick and polite", "Slow", "Dear", "Dark"),
            numbered(WARM, "Good", "Good", "So quick and polite!", "Salty", "Dry", "Loud"),
            {},
            id="stock phrases that meet by chance",
        ),
        pytest.param(
            [HEADER, f"Ida,2026-01-05,{COLD}"],
            [HEADER, f"Ida,2026-02-01,{COLD} Update: they rang me."],
            {0: 0},
            id="added to, and dated anew",
        ),
        pytest.param(
            ["user,text", "Kim,Fine.", "Ida,Slow.", "Omar,Loud."],
            ["user,text", "Kim,Fine.", f"Ida,{WARM}", "Lea,Loud."],
            {0: 0, 1: 1},
            id="rewritten in its place, with no date",
        ),
        pytest.param(
            ["text", "Fine.", COLD, "Loud."],
            ["text", "Fine.", f"{COLD} They rang me.", WARM],
            {1: 1},
            id="added to in its place, with no author",
        ),
        pytest.param(
            [HEADER, "Ida,2026-01-05,Slow."],
            [f"{HEADER},branch", "Ida,2026-01-05,Slow.,Harbour"],
            {0: 0},
            id="a subject that only one export has",
        ),
        pytest.param(
            ["id,date,text", f"1,2026-01-05,{COLD}", f"2,2026-01-06,{WARM}"],
            ["id,date,text", f"1,2026-02-05,{COLD}", f"2,2026-02-06,{WARM}"],
            {},
            id="the same numbers and words in another month",
        ),
        pytest.param(
            [HEADER, f"A Google user,2026-01-05,{COLD}"],
            [HEADER, f"A Google user,2026-01-05,{WARM}"],
            {},
            id="nobody is not one person",
        ),
        pytest.param(
            ["user,date,thumbs,text,owner_reply", "Ida,a week ago,0,Slow.,"],
            ["user,date,thumbs,text,owner_reply", "Ida,2 months ago,7,Slow.,We are sorry."],
            {0: 0},
            id="what passes with time",
        ),
        pytest.param(
            [HEADER, "Ida,2026-01-25 10:30:15,Slow."],
            ["Name,Date,Text,Town", "IDA,25/01/2026 10:30,Slow.,Leeds"],
            {0: 0},
            id="saved again with another column",
        ),
        pytest.param(
            ["id,text", f"1,{COLD}", "2,Fine."],
            ["id,text", f"1,{WARM}", "2,Too loud."],
            {},
            id="ids that count each file's rows",
        ),
        pytest.param(
            ["id,text", f"1,{COLD}", "2,Fine."],
            ["id,text", f"1,{WARM}"],
            {},
            id="a month of one row",
        ),
        pytest.param(
            ["id,text", "r1,Fine.", "r2,Too loud."],
            ["id,text", "r1,Superb.", "r2,Fine.", "r3,Too loud."],
            {1: 0, 2: 1},
            id="renumbered",
        ),
        pytest.param(
            ["id,text", f"1,{COLD}", "2,Fine.", "3,Too loud."],
            ["id,text", f"1,{WARM}", "2,Fine.", "3,Too loud."],
            {0: 0, 1: 1, 2: 2},
            id="numbers that last",
        ),
        pytest.param(
            ["id,text", f"k7x,{COLD}", "p2q,Fine."],
            ["id,text", f"k7x,{WARM}", "z9z,Fine."],
            {0: 0},
            id="a site's own ids",
        ),
        pytest.param(
            ["text", "Great!", COLD, "Fine.", "Great!"],
            ["text", "Great!", WARM, "Great!", COLD],
            {2: 0, 3: 1},
            id="short remarks where two exports overlap",
        ),
        pytest.param(
            ["text", "Great!", "Fine.", "Great!", "Too loud."],
            ["text", "Too loud.", "Great!", "Great!", "Superb.", "Fine."],
            {0: 3, 1: 0, 2: 2, 4: 1},
            id="short remarks in another order",
        ),
        pytest.param(
            ["text", "Great!", COLD, "Too loud.", "No parking."],
            ["text", WARM, "Great!", "Small portions.", "Lovely view."],
            {},
            id="a short remark in two months that share nothing else",
        ),
    ],
)
def test_reviews_of_two_exports(read, before, after, pairs):
    assert pair_up(read(*before), read(*after)) == pairs


def test_the_chosen_text_column_makes_no_difference(read):
    table = "pros,cons", f"{WARM},{COLD}", f"NA,{WARM}", "Tea &amp; cake<br/>to go,"
    pros, cons = (read(*table, text_column=name) for name in ("pros", "cons"))
    assert pair_up(pros, cons) == {0: 0, 1: 1, 2: 2}


def test_like_rows_are_one_review_only_across_files(read):
    rows = read(HEADER, *["Ida,2026-01-05,Slow."] * 3)
    assert repeats(rows, [1, 1, 1]) == set()
    assert repeats(rows, [1, 1, 2]) == {0}


def test_two_files_that_count_their_rows_repeat_nothing_by_chance(read):
    march = read(*numbered(COLD, "Good", "Slow"))
    assert repeats(march + read(*numbered(WARM, "Good", "Loud")), [1, 1, 1, 2, 2, 2]) == set()
    assert repeats(march + march, [1, 1, 1, 2, 2, 2]) == {0, 1, 2}


def identity(kind, record):
    return replace(kind.identity(record), id=record.id)


def test_an_edit_outlives_a_move_but_another_wikis_edit_is_another():
    when = datetime(2026, 1, 5, 9, 30, tzinfo=UTC)
    edit = edits.Edit(id="5001", page="Tea", created=when, old_text="a", new_text="b")
    known = [identity(edits.KIND, edit)]
    moved, foreign = replace(edit, page="Teas"), replace(edit, created=when.replace(day=9))
    assert pair_up(known, [identity(edits.KIND, moved)]) == {0: 0}
    assert pair_up(known, [identity(edits.KIND, foreign)]) == {}


def test_a_thread_outlives_replies_but_another_courses_thread_is_another():
    question = threads.Post(id="q", author="ana", text="Why does my loop never end?")
    thread = threads.Thread(id="12", posts=(question,))
    grown = replace(thread, posts=(question, threads.Post(id="a", text="Count up.")))
    foreign = replace(thread, posts=(threads.Post(id="q", author="bo", text="When is the exam?"),))
    known = [identity(threads.KIND, thread)]
    assert pair_up(known, [identity(threads.KIND, grown)]) == {0: 0}
    assert pair_up(known, [identity(threads.KIND, foreign)]) == {}


@given(st.integers(), st.sampled_from(["none", "rows", "own"]))
def test_any_two_windows_on_a_site_share_just_what_they_have_in_common(seed, ids):
    chance = random.Random(seed)
    site = [
        reviews.Review(
            text=chance.choice(["Good", "Bad", COLD, WARM]),
            created=datetime(2026, 1, chance.randint(1, 3)),
            columns={"user": f"person {number}"},
        )
        for number in range(12)
    ]

    def export():
        chosen = chance.sample(range(12), chance.randint(1, 12))
        names = {"none": lambda *_: None, "rows": lambda row, _: str(row), "own": "x{1}y".format}
        return chosen, [
            replace(reviews.KIND.identity(site[number]), id=names[ids](row, number))
            for row, number in enumerate(chosen, 1)
        ]

    (first, known), (second, found) = export(), export()
    shared = {at: first.index(number) for at, number in enumerate(second) if number in first}
    assert pair_up(known, found) == shared
