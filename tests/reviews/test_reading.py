"""Review tables as people save them, and Google's Takeout export."""

import io
import json
import zipfile
from datetime import UTC, datetime

import polars
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.files.log import ReadLog
from evenhand.reviews import Review, read_reviews, read_seeds, with_labels
from evenhand.reviews.records import REVIEW_CHARACTERS
from tests.reviews.tables import delimited

HEADER = ["Guest", "Rating", "Date", "Review Text", "Owner reply"]
ROWS = [
    ["Zoë", 5, "2026-01-02", 'Crème brûlée, "the best";\nwe loved it', "Thank you for coming in"],
    ["Bo", 1, "2026-01-03", None, "We are sorry to hear that you were unhappy"],
    ["Cy", 2, "2026-01-04", "=cold soup and slow service", None],
    ["Cy", 2, "2026-01-04", "=cold soup and slow service", None],
]
FRAME = polars.DataFrame(ROWS, HEADER, orient="row")


def saved_by(write):
    write(file := io.BytesIO())
    return file.getvalue()


def workbook(file):
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"strings_to_formulas": False}) as book:
        FRAME.write_excel(book)


def test_every_row_is_kept_and_the_reply_is_not_the_review(read):
    reviews = read(delimited([HEADER, *ROWS]))
    assert [(each.id, each.text, each.stars, each.created.day) for each in reviews] == [
        (str(number), row[3] or "", row[1], int(row[2][-1])) for number, row in enumerate(ROWS, 1)
    ]
    assert list(reviews[0].columns) == ["Guest", "Rating", "Date", "Owner reply"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("semicolons.csv", delimited([HEADER, *ROWS], ";").encode("cp1252")),
        ("marked.csv", delimited([HEADER, *ROWS]).encode("utf-8-sig")),
        ("wide.tsv", delimited([HEADER, *ROWS], "\t").encode("utf-16")),
        ("titled.csv", delimited([["Spring export"], [], HEADER, ROWS[0], [""] * 5, *ROWS[1:]])),
        ("book.xlsx", saved_by(workbook)),
        ("list.json", saved_by(FRAME.write_json)),
        ("lines.jsonl", saved_by(FRAME.write_ndjson)),
        ("table.parquet", saved_by(FRAME.write_parquet)),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_every_format_gives_the_same_reviews(read, name, content):
    assert read(content, name) == read(delimited([HEADER, *ROWS]))


@pytest.mark.parametrize(
    ("cell", "stars"),
    [("5 star rating", 5), ("4,5", 4.5), ("Rated 3.0 out of 5", 3), ("8/10", 4), ("★★☆☆☆", 2)],
)
def test_ratings_are_understood(read, cell, stars):
    assert read(delimited([["text", "RATING"], ["Nice", cell]]))[0].stars == stars


@pytest.mark.parametrize(
    "cell", ["a month ago", "4 weeks ago", "15/02/2026", "2/15/2026", "Feb 15, 2026", "15.02.26"]
)
def test_dates_are_understood(read, cell):
    [review] = read(delimited([["text", "date"], ["Nice", cell]]))
    assert review.created == datetime(2026, 2, 15, tzinfo=UTC)


def test_a_date_that_could_be_either_way_round_is_not_guessed(read):
    table, log = "text,date\nNice,01/02/2026\n", ReadLog()
    assert read(table, log=log)[0].created is None
    assert "`day_first`" in log.lines()[1]
    assert read(table, day_first=True)[0].created.month == 2


def test_an_ambiguous_table_lists_its_candidates(read):
    table = "liked,disliked\nThe pool was warm,The bed was hard\n"
    with pytest.raises(InputError, match=r'"liked", "disliked"\. Try text_column="liked"'):
        read(table)
    assert read(table, text_column="Disliked")[0].text == "The bed was hard"
    with pytest.raises(InputError, match=r'no column "body"\. It has: "liked", "disliked"'):
        read(table, text_column="body")


def test_a_plain_list_keeps_its_first_line(read):
    lines = ["Lovely soup, warm bread.", "We waited an hour."]
    assert [each.text for each in read("\n".join(lines), "list.txt")] == lines


def test_a_bad_record_is_counted_with_its_place_and_the_rest_are_read(read):
    log = ReadLog()
    reviews = read('{"text": "One"}\n{"text": \n{"text": [1]}\n{"text": "Two"}', "a.jsonl", log=log)
    assert [each.text for each in reviews] == ["One", "Two"]
    assert log.skipped == 2
    assert "line 2" in log.examples[0]


def test_labels_that_cannot_be_read_are_counted(read):
    log = ReadLog()
    reviews = read("text,labels\nNice soup,Food:Positive.\nNice pie,food:yummy\n", log=log)
    assert [each.labels for each in reviews] == [(("food", "positive"),), None]
    assert log.lines()[1].startswith('1 "labels" cells not read')


def test_takeout_gives_each_review_its_location(read):
    listed = [
        {"starRating": "TWO", "comment": "Cold soup", "reviewReply": {"comment": "Sorry!"}},
        {"starRating": "FIVE", "createTime": "2026-01-02T03:04:05.678901Z"},
    ]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        folder = "Takeout/Google Business Profile/account-1/location-7"
        archive.writestr(f"{folder}/data.json", '{"title": "The Harbour"}')
        archive.writestr(f"{folder}/reviews.json", json.dumps({"reviews": listed}))
    first, second = read(file.getvalue(), "takeout.zip")
    assert (first.text, first.stars, first.columns["owner_reply"]) == ("Cold soup", 2, "Sorry!")
    assert (second.text, second.stars, second.created.year) == ("", 5, 2026)
    assert first.columns["location"] == "location-7"


def test_labels_are_joined_by_id(tmp_path):
    (path := tmp_path / "labels.csv").write_text(
        "ID,Aspect,Sentiment\na,Food,Positive\na,price,negative\nb,,\n"
    )
    reviews = [Review(id=name, text="Nice") for name in "abc"]
    assert [each.labels for each in with_labels(reviews, path)] == [
        (("food", "positive"), ("price", "negative")),
        (),
        None,
    ]
    with pytest.raises(InputError, match="Two reviews have the id a"):
        list(with_labels(reviews * 2, path))
    path.write_text("id,aspect,sentiment\na,,positive\n")
    with pytest.raises(InputError, match="line 2 has a sentiment and no aspect"):
        list(with_labels(reviews, path))


@pytest.mark.parametrize("name", ["...", "No aspect"])
def test_a_seeds_aspect_needs_a_name_of_its_own(tmp_path, name):
    (path := tmp_path / "seeds.csv").write_text(f"text,aspect\nNice soup,food\nNice day,{name}\n")
    with pytest.raises(InputError, match=r"line 3: .*Name what reviews speak of"):
        read_seeds(path)


def test_a_review_past_the_limit_is_skipped_with_its_place(read):
    table = f"stars,text\n4,{'a' * REVIEW_CHARACTERS}\n3,{'a' * (REVIEW_CHARACTERS + 1)}\n"
    [review] = read(table, log=(log := ReadLog()))
    assert review.stars == 4
    assert "line 3: its text has 50,001 characters" in log.examples[0]


CELLS = st.sampled_from(["", "9/0", "1e999", "²", "31/31/31", "[", "a:b", "[[1]]", "99 years ago"])
NAMES = st.sampled_from(["text", "stars", "date", "labels", "id", "url", "columns", "reply", ""])
VALUES = st.recursive(
    CELLS | st.none() | st.integers() | st.text(max_size=6), st.lists, max_leaves=3
)


@given(st.lists(st.dictionaries(NAMES, VALUES), max_size=3), st.booleans())
def test_any_cells_are_read_or_refused(tmp_path_factory, rows, as_json):
    cells = [list(row) for row in rows[:1]] + [row.values() for row in rows]
    path = tmp_path_factory.getbasetemp() / ("any.json" if as_json else "any.csv")
    path.write_text(json.dumps(rows) if as_json else delimited(cells), "utf-8")
    try:
        reviews = list(read_reviews(path))
    except InputError as error:
        assert str(error).endswith((".", "?")) or "\n" in str(error)
    else:
        assert all(each.id and isinstance(each.text, str) for each in reviews)
        assert all(each.stars is None or 0 <= each.stars <= 5 for each in reviews)
