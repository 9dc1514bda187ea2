"""Which columns are read from surveys and sites' exports, and what a run says of them."""

import json
import re
from datetime import UTC, datetime
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.files.log import ReadLog
from evenhand.reviews import read_reviews
from tests.reviews.tables import COMMENTS, ROWS, SUBJECTS, WISHES, delimited, rows_of, table

WARDS = ["Day surgery and recovery for adults", "Eye clinic on the second floor", "Blood tests"]
BOXES = ["More evening classes", "Cheaper parking (weekdays)", "A bigger pool", "Towels", "A café"]
TICKS = [", ".join(some) for count in (2, 3, 4) for some in combinations(BOXES, count)]
NOT_TEXT = {
    "Which ward treated you?": WARDS,
    "What would you like to see?": TICKS,
    "Feedback": ["Very good", "Neither good nor poor", "Very poor"],
    "Which tour did you take?": [
        f"The Grand {each.title()} Tour of Wales" for each in SUBJECTS * 3
    ],
    "Hotel_Address": [f"{number} rue de la gare" for number in range(ROWS)],
    "Owner's reply": WISHES,
    "Where is your photo?": [f"https://example.org/photos/{number}" for number in range(ROWS)],
    "Tags": [f"['city break', 'stayed {number} nights']" for number in range(ROWS)],
}
DAYS = [f"2026-01-{day:02} 10:00:00" for day in range(1, ROWS + 1)]


def texts(reviews):
    return [each.text for each in reviews]


def refused_columns(read, content):
    with pytest.raises(InputError, match="columns of text") as refusal:
        read(content)
    return json.loads("[{}]".format(re.search(r'text: (".*")\. Try', str(refusal.value))[1]))


@given(st.permutations([*NOT_TEXT, "Q9"]), st.integers(0, len(NOT_TEXT)))
def test_only_peoples_own_words_are_the_text(tmp_path_factory, order, count):
    names = [name for at, name in enumerate(order) if at < count or name == "Q9"]
    path = tmp_path_factory.getbasetemp() / "survey.csv"
    columns = {name: NOT_TEXT.get(name, COMMENTS) for name in names}
    path.write_text(table({"Date": DAYS, **columns}), "utf-8")
    assert texts(read_reviews(path)) == COMMENTS


@pytest.mark.parametrize("name", NOT_TEXT)
def test_a_table_without_peoples_own_words_is_refused(read, name):
    with pytest.raises(InputError, match="no column that looks like review text"):
        read(table({"Rating": [1, 5], name: NOT_TEXT[name]}))


def test_short_answers_that_repeat_outweigh_a_long_list_of_wards(read):
    answers = ["Quick", "Kind nurses", *(f"Fix the {subject}" for subject in SUBJECTS)]
    reviews = read(table({"Service": WARDS, "Question": ["What was good?"], "Answer": answers}))
    assert texts(reviews)[:12] == answers


def test_names_that_never_repeat_are_not_taken_over_the_answers(read):
    clinics = [
        f"{subject} and {other} clinic" for subject in SUBJECTS for other in ("ear", "eye", "hip")
    ]
    for header in ("Department", "Where", "Seen by"):
        assert texts(read(table({header: clinics, "Answer": COMMENTS}))) == COMMENTS
        with pytest.raises(InputError, match="no column that looks like review text"):
            read(table({header: clinics, "Score": [1, 5]}))


def test_remarks_under_a_header_that_says_nothing_are_still_the_text(read):
    assert texts(read(table({"Notes": WISHES, "Score": [1, 5]}))) == WISHES


def test_a_refusal_suggests_the_column_that_is_headed_as_a_text(read):
    with pytest.raises(InputError, match=r"Try \S*text.column\W+Comment"):
        read(table({"Why did you come?": WISHES, "Comment": COMMENTS}))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_survey_of_long_questions_is_no_list_of_lines(read, separator):
    header = [
        "Taking the whole of your visit together, how satisfied were you? 5 is the best.",
        "Please tell us, in your own words, anything else that we ought to know.",
    ]
    reviews = read(delimited([header, *rows_of([5, 3], COMMENTS)], separator))
    assert texts(reviews) == COMMENTS
    assert [each.stars for each in reviews[:2]] == [5, 3]


def test_a_table_typed_with_spaces_is_no_list_of_lines(read):
    lines = [f"Guest {name}, {comment}." for name, comment in zip("ABC", COMMENTS, strict=False)]
    reviews = read("\n".join(["Name, Tell us about your stay.", *lines]))
    assert texts(reviews) == [f"{comment}." for comment in COMMENTS[:3]]


def test_the_one_question_of_a_survey_is_no_review(read):
    assert texts(read(table({"Please share any comments on the day": COMMENTS}))) == COMMENTS


def test_long_answers_under_the_name_of_a_fact_are_text(read):
    long = [
        f"{comment}, so {wish} next year" for comment, wish in zip(COMMENTS, WISHES, strict=True)
    ]
    assert refused_columns(read, table({"Location": long, "Food": COMMENTS})) == [
        "Location",
        "Food",
    ]


def test_a_table_without_a_header_keeps_its_first_row(read):
    reviews = read(delimited(rows_of(DAYS, COMMENTS)))
    assert texts(reviews) == COMMENTS
    assert reviews[0].created.day == 1


def test_a_table_that_was_saved_in_one_column_is_refused(read):
    lines = table({"rating": [4], "review": COMMENTS}).splitlines()
    with pytest.raises(InputError, match="each whole row in one cell"):
        read(delimited([line] for line in lines))


def test_several_text_columns_are_refused_by_name_and_one_can_be_chosen(read):
    rare = ["a hut by the lake", *[""] * ROWS]
    asked = {"Review": COMMENTS, 'What, if anything, should we "fix"?': WISHES}
    content = table({**NOT_TEXT, "Review title": WISHES, "Other kind of room?": rare, **asked})
    assert refused_columns(read, content) == list(asked)
    assert texts(read(content, text_column="what, if")) == WISHES


def test_a_second_text_column_is_refused(read):
    with pytest.raises(InputError, match='one text column, not 2: "good", "bad"'):
        read(table({"good": COMMENTS, "bad": WISHES}), text_column=["good", "bad"])


@pytest.mark.parametrize("with_ids", [False, True])
def test_a_surveys_rows_of_questions_and_ids_are_no_reviews(read, with_ids):
    header = ["StartDate", "RecordedDate", "Q1", "Q2"]
    asked = ["Start Date", "Recorded Date", "Overall, how would you rate us?", "Why is that?"]
    ids = [[json.dumps({"ImportId": name}) for name in header]] * with_ids
    log, rows = ReadLog(), rows_of(["2025-12-31 09:00:00"], DAYS, [2, 5], COMMENTS)
    reviews = read(delimited([header, asked, *ids, *rows]), log=log)
    assert texts(reviews) == COMMENTS
    assert (reviews[0].id, reviews[0].stars, reviews[0].created.year) == ("1", 2, 2026)
    assert 'text "Q2", rating "Q1" out of 5, date "RecordedDate"' in log.summary()


def test_a_first_review_with_gaps_is_no_second_header(read):
    rows = [["unrated", "unknown", "we never got a table"], *rows_of([4], DAYS, COMMENTS)]
    assert len(read(delimited([["rating", "date", "text"], *rows]))) == ROWS + 1


def test_a_rating_that_is_spread_over_columns_is_one_rating(read):
    grid = [f"{subject} - Good" for subject in SUBJECTS]
    header = ["Respondent ID", "Start Date", "Your overall experience", "", "", "", "", "Parts"]
    header += [""] * (len(grid) - 1) + ["Anything else?"]
    parts = ["", "", " - 1", " - 2", " - 3", " - 4", " - 5", *grid, "Open-Ended Response"]
    spread = [[""], ["2", ""], [""], [""], ["", "5"]]
    rows = rows_of(range(100, 200), DAYS, *spread, *[["Good"]] * len(grid), COMMENTS)
    reviews = read(delimited([header, parts, *rows]))
    assert texts(reviews) == COMMENTS
    assert [(each.stars, each.created.day) for each in reviews[:2]] == [(2, 1), (5, 2)]
    assert reviews[0].columns["Parts - soup"] == "Good"


def test_what_stands_for_a_blank_is_no_text(read):
    cells = ["No Negative", "NA", " n/a ", "-", "No lift", ":("]
    reviews = read(table({"Score": [8], "Negative": cells}), text_column="Negative")
    assert texts(reviews)[:6] == ["", "", "", "", "No lift", ":("]
    assert reviews[0].as_given == "No Negative"


@pytest.mark.parametrize("name", ["text", "Review", "Comments"])
def test_a_table_whose_texts_are_all_empty_is_refused(read, name):
    with pytest.raises(InputError, match=f'has no text in "{name}"'):
        read(table({"Rating": [4], name: ["", "NA"], "Title": WISHES}))


def test_text_that_starts_far_down_is_read(read):
    reviews = read("stars,Review\n" + "5,\n" * 300 + "2,cold soup\n")
    assert texts(reviews) == [""] * 300 + ["cold soup"]


@pytest.mark.parametrize(
    ("name", "cells", "stars"),
    [
        ("rating", [50, 10, 35], [5, 1, 3.5]),
        ("Review score", ["bubble_40", "bubble_10"], [4, 1]),
        ("Reviewer_Score", [9.6, 2.5], [4.8, 1.25]),
        ("Score out of 10", [4, 2], [2, 1]),
        ("Satisfaction", [7, 1], [5, 0.71]),
        ("score", [90, 40], [4.5, 2]),
        ("voted_up", ["true", "false"], [5, 1]),
        ("Recommended", [0, 1], [1, 5]),
        ("How was your stay?", ["5 - Superb", "2 - Poor"], [5, 2]),
        ("stars", [4, 55, *[5] * ROWS], [4, None]),
        ("Urteil", ["★★★☆☆", "★★★★★"], [3, 5]),
        ("Room rate", [80, 95], [None, None]),
    ],
)
def test_a_rating_on_any_scale_becomes_stars(read, name, cells, stars):
    reviews = read(table({"Average_Score": [7.7], name: cells, "Review": COMMENTS}))
    assert [each.stars for each in reviews[: len(stars)]] == stars


def test_a_scale_that_shows_itself_late_stops_the_run(read):
    rows = "2,poor\n" * 200 + "9,fine\n" * 50
    with pytest.raises(InputError, match=r"line \d+: many ratings .* are over 5"):
        read(f"score,text\n{rows}")
    assert read(f"score out of 10,text\n{rows}")[0].stars == 1


@pytest.mark.parametrize(
    "cell",
    [
        "Stayed in January 2026",
        "Reviewed 1 January 2026 ",
        "Reviewed in Canada on January 1, 2026",
        "Written on 01.01.2026",
        "2026/01/01 2:00:00 AM GMT+2",
        "01 1, 2026",
        "01.01.2026",
        "2026年1月1日",
        "Reviewed 73 days ago",
    ],
)
def test_a_date_is_found_by_its_cells(read, cell):
    [review, *_] = read(table({"Besuch": [cell], "Review": COMMENTS}))
    assert review.created == datetime(2026, 1, 1, tzinfo=UTC)


def test_one_line_says_what_was_used_and_what_was_not(read):
    columns = {"Title": WISHES, "Review": COMMENTS, "Food rating": [4], "Wine rating": [2]}
    content = table({**columns, "Date": ["last spring"]})
    read(f"Our guests\n{content}Total,,120,60,\n", log=(log := ReadLog()))
    assert log.lines() == [
        'Read 1 file as a CSV table (text "Review", no rating, no date; not used: text "Title", '
        'rating "Food rating", "Wine rating", date "Date"). Left out 1 row of totals, 1 title line.'
    ]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda each: {"summary": {"count": 1}, "reviews": {"71": each}},
        lambda each: {"71": each},
        lambda each: {"features": [{"geometry": {"type": "Point"}, "properties": each}]},
        lambda each: {"feed": {"entry": [{key: {"label": each[key]} for key in each}]}},
    ],
)
def test_records_are_found_inside_a_json_reply(read, wrap):
    reply = wrap({"title": "we will be back", "content": COMMENTS[0], "rating": 4})
    [review] = read(json.dumps(reply), "reply.json")
    assert (review.text, review.stars) == (COMMENTS[0], 4)


def test_a_survey_with_a_forums_word_for_a_key_is_no_forum(read):
    record = {"text": "Kind staff", "answers": [3], "thread_id": 1, "author": {"posts": 12}}
    assert texts(read(json.dumps(record), "a.jsonl")) == ["Kind staff"]


def test_an_exports_markup_goes_but_a_records_text_stays_as_it_was_sent(read):
    given = 'So &#34;fresh&#34;<br/>See <a href="/x">this</a> &amp; R&D <3 <b>'
    [review] = read(delimited([["stars", "text"], [4, given]]))
    assert (review.text, review.as_given) == ('So "fresh"\nSee this & R&D <3 <b>', given)
    assert texts(read(json.dumps({"text": given}), "a.jsonl")) == [given]


def test_bbcode_goes_but_other_brackets_stay(read):
    given = "[h1]Verdict[/h1]A [b]fine[/b] [url=https://example.org/a]game[/url] [sic]"
    [review] = read(delimited([["stars", "review"], [4, given]]))
    assert review.text.strip() == "Verdict\nA fine game [sic]"


def test_records_without_ids_are_told_apart_by_their_files(tmp_path):
    (tmp_path / "jan.csv").write_text("text\nCold soup\n")
    (tmp_path / "feb.jsonl").write_text('{"text": "Warm soup"}')
    assert [each.id for each in read_reviews(tmp_path)] == ["feb.jsonl:1", "jan.csv:1"]
    assert [each.id for each in read_reviews(tmp_path / "jan.csv")] == ["1"]


def test_a_table_in_the_shape_of_our_records_is_read_by_its_text(read):
    reviews = read(table({"Suggestion": WISHES, "text": COMMENTS}), log=(log := ReadLog()))
    assert texts(reviews) == COMMENTS
    assert 'not used: text "Suggestion"' in log.summary()


def test_choices_under_the_name_text_give_way_and_are_named(read):
    reviews = read(table({"text": ["sent", "not sent"], "Why": COMMENTS}), log=(log := ReadLog()))
    assert texts(reviews) == COMMENTS
    assert 'not used: text "text"' in log.summary()


def test_several_text_columns_stop_a_folders_run_too(tmp_path):
    (tmp_path / "jan.csv").write_text(table({"Review": COMMENTS}))
    (tmp_path / "menu.csv").write_text("dish,price\nSoup,4\n")
    assert texts(read_reviews(tmp_path)) == COMMENTS
    (tmp_path / "may.csv").write_text(table({"liked": COMMENTS, "disliked": WISHES}))
    with pytest.raises(InputError, match=r'may\.csv has 2 columns of text: "liked", "disliked"'):
        list(read_reviews(tmp_path))


def test_numbers_that_may_be_the_rating_are_named(read):
    columns = {"id": [1, 2], "Оценка": [5, 2], "Счёт": [310, 1280], "Отзыв": COMMENTS}
    [review, *_] = read(table(columns), log=(log := ReadLog()))
    assert review.stars is None
    assert log.summary().endswith('no rating, no date; not used: numbers "Оценка").')


@given(st.lists(st.booleans(), min_size=1, max_size=8), st.sampled_from(["Guest", "Table"]))
def test_a_typed_table_is_never_cut_or_read_as_lines(tmp_path_factory, commas, name):
    said = [f"{COMMENTS[at]}{', sadly' * comma}." for at, comma in enumerate(commas)]
    path, first = tmp_path_factory.getbasetemp() / "typed.csv", "Ann" if name == "Guest" else 4
    path.write_text(f"{name}, Meinung\n" + "".join(f'{first}, "{each}"\n' for each in said))
    assert texts(read_reviews(path)) == said
    path.write_text(path.read_text().replace('"', ""))
    try:
        reviews = list(read_reviews(path, log=(log := ReadLog())))
    except InputError as error:
        assert 'Put quotes around text that holds ","' in str(error)
    else:
        assert texts(reviews) == [each for each in said if "," not in each]
        assert log.skipped == sum(commas)


@pytest.mark.parametrize(
    "units", [["", "-", "min", ""], ["yyyy-mm-dd", "1-5", "(minutes)", "free text"]]
)
def test_a_row_of_units_is_no_review(read, units):
    rows = [["date", "rating", "wait", "comment"], units, *rows_of(DAYS, [4], [15], COMMENTS)]
    assert texts(read(delimited(rows), log=(log := ReadLog()))) == COMMENTS
    assert log.lines() == [log.summary()]
    assert log.summary().endswith("Left out 1 further header row.")


@pytest.mark.parametrize("rows", [1, 2, 3, 5])
def test_a_surveys_first_few_answers_are_read_before_its_choices_repeat(read, rows):
    header = ["Which ward treated you?", "Tell us about your stay"]
    content = delimited([header, *rows_of(WARDS, COMMENTS)[:rows]])
    assert texts(read(content)) == COMMENTS[:rows]
    assert texts(read("Guest,What they said\nAnn Lee,Loved it\n")) == ["Loved it"]


def test_sentences_that_share_clauses_are_not_ticked_choices(read):
    said = [f"Tasty soup and a warm welcome, but the {each} was slow." for each in SUBJECTS]
    assert texts(read(delimited([["Avis", "Note"], *([each, 3] for each in said)]))) == said


def test_a_plain_list_that_opens_with_a_bare_remark_keeps_it_and_its_repeats(read):
    lines = ["good", "we waited an hour", "good"]
    assert texts(read("\n".join(lines), "list.txt")) == lines
    assert texts(read("\n".join(["Guest comments", *lines]), "list.txt")) == lines
