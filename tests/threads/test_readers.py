"""Each forum's export, written small, as threads."""

import csv
import gzip
import json
import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.threads import discourse_threads, read_threads
from evenhand.threads.model.branches import shape_of
from tests.threads.exports import (
    COMMENTS_XML,
    DISCUSSION,
    ED,
    EDX,
    MOODLE,
    PIAZZA,
    POSTS_XML,
    REDDIT,
    VOTES_XML,
    comment,
    counted,
    entry,
    graph_reply,
    listing,
    post,
    rest_comment,
    rest_issue,
    shape,
    topic,
)


def test_stack_exchange_joins_its_tables(tmp_path, log):
    dump = tmp_path / "tea.stackexchange.com.zip"
    with zipfile.ZipFile(dump, "w") as archive:
        tables = {"comments": COMMENTS_XML, "posts": POSTS_XML, "votes": VOTES_XML}
        for name, text in (tables | {"users": "<users/>"}).items():
            archive.writestr(f"{name}.xml", text)
    thread, orphan = read_threads(dump, log=log)
    assert shape(thread) == {"2": ["c1 asker"]}
    assert (thread.category, thread.url) == ("loops", "https://tea.stackexchange.com/q/1")
    answer = shape_of(thread).branches[0].answer
    assert (answer.accepted, answer.accepted_at.day, answer.votes) == (True, 4, 3)
    assert shape(orphan) == {"4": []}
    assert (log.skipped, counted(log, "not in the export"), log.warnings) == (1, 1, [])


def test_one_stack_exchange_table_alone_says_what_is_missing(tmp_path, log):
    (tmp_path / "Posts.xml").write_text(POSTS_XML)
    (tmp_path / "Comments.xml").write_text(COMMENTS_XML)
    assert len(list(read_threads(tmp_path / "Posts.xml", log=log))) == 2
    assert "without Comments.xml" in log.warnings[0].text
    (tmp_path / "Votes.xml").write_text(VOTES_XML)
    for name in ("Comments.xml", "Votes.xml"):
        with pytest.raises(InputError, match=rf"{name} .* without Posts\.xml"):
            list(read_threads(tmp_path / name))


def test_discourse_infers_who_replied_to_whom():
    quoted = '<aside class="quote" data-post="3" data-topic="9">Restart.</aside>'
    [thread] = discourse_threads(
        topic(
            post(1, "ana", "Why?"),
            post(2, "ana", "It is version 3."),
            post(3, "bo", "Restart it."),
            post(4, "cy", "Reinstall it."),
            post(5, "ana", "Done."),
            post(6, "ana", f"{quoted} Done that too."),
            post(7, "di", "@Cy where from?"),
            post(8, "eve", "Mind the cache.", reply_to_post_number=6, accepted_answer=True),
            post(9, "system", "Closed.", post_type=3),
        ),
        site="https://forum.test/",
    )
    assert shape(thread) == {"103": ["106 asker", "108 other"], "104": ["105 asker", "107 other"]}
    assert [each.id for each in thread.posts if each.accepted] == ["108"]
    assert thread.url == "https://forum.test/t/9"


def test_thanks_by_name_go_to_that_writers_answer():
    said = [("ana", "Why?"), ("bo", "Because."), ("cy", "Or else."), ("ana", "Thank you Bo!")]
    [thread] = discourse_threads(topic(*(post(n, *each) for n, each in enumerate(said, 1))))
    assert shape(thread) == {"102": ["104 asker"], "103": []}


def test_discourse_pages_are_joined_and_whispers_left_out(tmp_path, log):
    first = topic(post(1, "ana", "Why?"), post(2, "bo", "Because."))
    more = [post(3, "mod", "Secret", post_type=4), post(4, "ana", "Ok.", reply_to_post_number=2)]
    (tmp_path / "9.json").write_text(json.dumps(first))
    (tmp_path / "9-2.json").write_text(json.dumps({"id": 9, "post_stream": {"posts": more}}))
    [thread] = read_threads(tmp_path, log=log)
    assert (thread.title, shape(thread)) == ("Why?", {"102": ["104 asker"]})
    assert counted(log, "private post") == 1
    [thread] = read_threads(tmp_path, include_private=True)
    assert "Secret" in repr(thread)
    assert discourse_threads(first | {"archetype": "private_message"}) == []


def test_open_edx(read):
    [thread] = read(*EDX, name="course.mongo")
    assert shape(thread) == {"e2": ["e3 asker"]}
    assert (thread.posts[1].endorsed, thread.posts[1].votes) == (True, 4)
    assert thread.posts[0].created.isoformat().startswith("2026-03-01T09:00")


def test_ed_hides_anonymous_names_and_all_under_a_private_comment(read, log):
    [thread] = read([ED, ED | {"number": 13, "private": True}])
    assert shape(thread) == {"12-2": ["12-3 asker"]}
    assert "Ana" not in repr(thread)
    assert "Secret" not in repr(thread)
    assert (counted(log, "private post"), counted(log, "private thread")) == (2, 1)


def test_piazza_nested_and_flat_put_a_follow_up_under_the_answer(read):
    [nested] = read([PIAZZA])
    assert shape(nested) == {"a": ["f asker", "g other"]}
    assert (nested.title, nested.posts[0].text, nested.posts[1].staff) == (
        "Why & how?",
        "Edited",
        True,
    )
    rows = [
        {"id": "q", "parent_id": None, "type": "question", "subject": "Why?", "uid": "ana"},
        {"id": "a", "parent_id": "q", "type": "s_answer", "content": "Because."},
        {"id": "f", "parent_id": "q", "type": "followup", "subject": "Thanks.", "uid": "ana"},
    ]
    [flat] = read([row | {"thread_id": "q"} for row in rows], name="class_content_flat.json")
    assert shape(flat) == {"a": ["f asker"]}


def test_reddit_does_not_take_deleted_authors_for_one_person(read, log):
    [thread] = read(REDDIT)
    assert shape(thread) == {"a": ["b other"]}
    assert (thread.posts[2].text, counted(log, "more")) == ("> Text", 4)


def test_moodle_gives_the_same_threads_in_any_table(tmp_path, read):
    with (tmp_path / "forum.csv").open("w", newline="", encoding="cp1252") as file:
        csv.writer(file, delimiter=";").writerows(
            [[name.upper() for name in MOODLE[0]], *MOODLE[1:]]
        )
    with xlsxwriter.Workbook(tmp_path / "forum.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(MOODLE):
            sheet.write_row(number, 0, row)
    threads = read([[dict(zip(MOODLE[0], row, strict=True)) for row in MOODLE[1:]]])
    assert [shape(thread) for thread in threads] == [{"2": ["3 asker"]}]
    assert list(read_threads(tmp_path / "forum.csv")) == threads
    assert list(read_threads(tmp_path / "forum.xlsx")) == threads


def test_moodle_from_a_data_frame_with_a_row_of_totals(tmp_path, log):
    rows = [[float(cell) if isinstance(cell, int) else cell for cell in row] for row in MOODLE]
    with (tmp_path / "forum.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([*rows, ["Total", 16, 5, 30, "", "", "", 7]])
    [thread] = read_threads(tmp_path / "forum.csv", log=log)
    assert (shape(thread), counted(log, "totals")) == ({"2": ["3 asker"]}, 1)


def test_convokit_folder(tmp_path, log):
    said = [("q", None, "ana"), ("a", "q", "bo"), ("b", "a", "ana")]
    lines = [
        json.dumps({"id": i, "reply_to": to, "speaker": who, "conversation_id": "q", "text": "Hm"})
        for i, to, who in said
    ]
    (tmp_path / "utterances.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    (tmp_path / "conversations.json").write_text('{"q": {"meta": {"title": "Why?"}}}')
    (tmp_path / "speakers.json").write_text('{"ana": {}}')
    [thread] = read_threads(tmp_path, log=log)
    assert (thread.title, shape(thread)) == ("Why?", {"a": ["b asker"]})
    assert log.lines() == ["Read 1 file as a ConvoKit corpus."]


def test_each_question_in_a_megathread_stands_alone(read):
    comments = [
        entry("Ana", "Is part 2 optional?", comments=[entry("Bo", "No."), entry("Ana", "Ok.")]),
        entry("Cy", "I can't get part 3 to build."),
        entry("Di", "Good luck, all."),
    ]
    notice = entry("Tutor", "Ask here.", number=3, type="post", title="Lab 2 megathread")
    parent, first, second = read([notice | {"comments": comments}])
    assert (parent.kind, len(parent.posts)) == ("announcement", 2)
    assert (first.id, first.title) == ("3/3-1", "Is part 2 optional?")
    assert (shape(first), shape(second)) == ({"3-2": ["3-3 asker"]}, {})


def test_a_bad_record_is_skipped_with_its_place(read, log):
    good = {"posts": [{"id": 1, "text": "Why?", "created": "2026-03-01"}]}
    threads = read(good, {"posts": []}, {"posts": [{"text": "Hm", "created": "soon"}]}, good)
    assert [thread.id for thread in threads] == ["1", "4"]
    assert "line 2" in log.examples[0]
    assert "posts[0].created" in log.examples[1]


@pytest.mark.parametrize("said", [{"text": []}, {"text": {}}, {"text": 0}, {"text": False}, {}])
def test_a_text_that_is_no_text_is_not_taken_for_an_empty_one(read, log, said):
    [thread] = read({"posts": [{"text": "Why?"}, {"text": None}]}, {"posts": [said]})
    assert [each.text for each in thread.posts] == ["Why?", ""]
    assert "line 2" in log.examples[0] and "text" in log.examples[0]


def test_a_file_of_which_no_line_parses_names_the_fault_and_not_the_format(tmp_path):
    (tmp_path / "cut.jsonl").write_text('{"posts": [{"text": "Why?"},]}\n' * 2)
    with pytest.raises(InputError, match=r"line 1: .*trailing comma"):
        list(read_threads(tmp_path / "cut.jsonl"))


def test_replies_ten_thousand_deep_are_refused(read, tmp_path):
    chain = [{"id": n, "parent": n - 1 if n else None, "text": "Hm"} for n in range(10_000)]
    with pytest.raises(InputError, match="nested over 2,000 deep"):
        read({"posts": chain})
    nested = '[{"number": 1, "comments": ' + '[{"comments": ' * 10_000 + "[]" + "}]" * 10_001
    (tmp_path / "deep.json").write_text(nested)
    with pytest.raises(InputError, match="nested too deeply"):
        list(read_threads(tmp_path / "deep.json"))


def test_a_file_of_another_kind_names_the_right_command(read):
    with pytest.raises(InputError, match='kind="edits"'):
        read({"old_text": "a", "new_text": "b"})


@pytest.mark.parametrize(
    "foreign",
    [
        {"number": 4, "title": "Crash", "body": "It stops.", "comments": [{"body": "Upgrade."}]},
        {"number": 4, "type": "question", "text": "Why?", "comments": [{"body": "Upgrade."}]},
        {"number": 4, "type": "invoice", "text": "Two chairs."},
        {"id": "1", "conversation_id": "1", "text": "A short public message."},
        {"name": "Ana", "history": [{"subject": "Art", "content": "Passed."}]},
        {"_type": "Comment", "_id": "1", "body": "On a blog."},
        {"kind": "Listing", "price": 400},
        {"name": "Ana", "posts": 12},
        {"error": None, "result": {"feed": [{"nr": 1, "type": "question", "subject": "Why?"}]}},
    ],
)
def test_a_file_that_only_shares_some_keys_with_a_forums_is_refused(read, foreign):
    with pytest.raises(InputError, match=r"export\.json (is in no format|seems to hold)"):
        read([foreign])


def test_a_file_with_no_text_in_any_post_is_refused_or_passed_over(read, tmp_path, log):
    with pytest.raises(InputError, match="looks like Ed threads, but none of its posts has any"):
        read([entry("Ana", "", number=1, type="question", answers=[entry("Bo", " ")])])
    (tmp_path / "good.json").write_text(json.dumps([ED | {"number": 2, "text": ""}]))
    assert [thread.id for thread in read_threads(tmp_path, log=log)] == ["2"]
    assert log.lines()[0].startswith("Read 1 file as Ed threads. Left out 1 file passed over")


def test_eds_api_is_read_with_its_bodies_writers_and_accepted_answer(read, log):
    def said(id_, user, text, **fields):
        return {"id": id_, "user_id": user, "document": text, "is_private": False} | fields

    answer = said(71, 6, "Because.", vote_count=2, comments=[said(72, 5, "Thanks.")])
    withdrawn = said(73, 7, "Never mind.", deleted_at="2026-03-01T09:00:00+11:00")
    asked = said(70, 5, "Why?", number=3, type="question", title="Why?", accepted_id=71)
    users = [{"id": 5, "course_role": "student"}, {"id": 6, "role": "user", "course_role": "tutor"}]
    [thread] = read(
        {"thread": asked | {"answers": [answer, withdrawn], "comments": []}, "users": users},
        {"threads": [asked | {"number": 4, "reply_count": 2}]},
    )
    assert [each.text for each in thread.posts] == ["Why?", "Because.", "Thanks.", ""]
    assert shape(thread) == {"71": ["72 asker"], "73": []}
    assert (thread.posts[1].accepted, thread.posts[1].staff, thread.posts[1].votes) == (
        True,
        True,
        2,
    )
    assert counted(log, "without replies") == 1


def test_eds_api_tells_an_anonymous_asker_by_their_alias(read):
    def said(id_, alias, **fields):
        unnamed = {"user_id": 0, "is_anonymous": True, "anonymous_id": alias}
        return {"id": id_, "document": "Hm."} | unnamed | fields

    answer = said(2, 0, user_id=6, is_anonymous=False, comments=[said(3, 88), said(4, 77)])
    [thread] = read({"thread": said(1, 77, number=1, type="question", answers=[answer])})
    assert shape(thread) == {"2": ["3 other", "4 asker"]}


def test_piazzas_api_reply_is_read_like_the_post_inside_it(read):
    answer = {"id": "a", "type": "s_answer", "history": [{"content": 'Yes!<img src="a.png">'}]}
    asked = PIAZZA | {"children": [answer]}
    [thread] = read({"error": None, "result": asked})
    assert [thread] == read([asked])
    assert thread.posts[1].text == "Yes!"


def test_a_staff_coloured_reply_is_an_answer_and_a_pictures_caption_is_nobodys_words():
    picture = (
        '<div class="lightbox-wrapper"><a class="lightbox"><img src="a.png"><div class="meta">'
        '<span class="filename">still broken</span><span>640 by 480</span></div></a></div>'
    )
    [thread] = discourse_threads(
        topic(
            post(1, "ana", "Why?"),
            post(2, "mod", "Because.", post_type=2),
            post(3, "mod", "Moved here.", post_type=2, action_code="split_topic"),
            post(4, "ana", f"Fixed.{picture}"),
        )
    )
    assert shape(thread) == {"102": ["104 asker"]}
    assert (thread.posts[1].staff, thread.posts[2].text) == (True, "Fixed.")


def test_only_the_pages_that_were_not_saved_are_missed(tmp_path, log):
    posts = [post(1, "ana", "Why?"), post(2, "bo", "So."), post(3, "cy", "Buy!", hidden=True)]
    first = topic() | {"post_stream": {"posts": posts[:1], "stream": [101, 102, 103]}}
    (tmp_path / "9.json").write_text(json.dumps(first))
    list(read_threads(tmp_path, log=log))
    assert counted(log, "save every page") == 2
    (tmp_path / "9-2.json").write_text(json.dumps({"id": 9, "post_stream": {"posts": posts[1:]}}))
    list(read_threads(tmp_path, log=log))
    assert counted(log, "save every page") == 2


def test_reddits_continue_this_thread_is_reported_until_its_page_is_given(read, tmp_path, log):
    cut = {"kind": "more", "data": {"count": 0, "children": [], "parent_id": "t1_a"}}
    read([REDDIT[0], listing(comment("a", "t3_q", "bo", cut))])
    assert counted(log, "continue this thread") == 1
    rest = [REDDIT[0], listing(comment("a", "t3_q", "bo", comment("b", "t1_a", "cy")))]
    (tmp_path / "rest.json").write_text(json.dumps(rest))
    [thread] = read_threads(tmp_path, log=log)
    assert (shape(thread), counted(log, "continue this thread")) == ({"a": ["b other"]}, 1)


@pytest.mark.parametrize(
    ("site", "tables"),
    [
        ("stackoverflow.com", ["-Comments", "-Posts"]),
        ("askubuntu.com", ["", ""]),
        ("meta.superuser.com", ["", ""]),
        ("mathoverflow.net", ["", ""]),
    ],
)
def test_every_stack_exchange_site_is_joined_and_linked(tmp_path, log, site, tables):
    files = [("Comments.xml", COMMENTS_XML), ("Posts.xml", POSTS_XML)]
    for ending, file in zip(tables, files, strict=True):
        with zipfile.ZipFile(tmp_path / f"{site}{ending}.zip", "a") as archive:
            archive.writestr(*file)
    thread, _ = read_threads(sorted(tmp_path.iterdir()), log=log)
    assert (shape(thread), log.warnings) == ({"2": ["c1 asker"]}, [])
    assert thread.url == f"https://{site}/q/1"


def damaged(value, choices, junk):
    """`value` with the part that `choices` lead to replaced by `junk`."""
    if not choices or not value or not isinstance(value, list | dict):
        return junk
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key, copy = keys[choices[0] % len(keys)], value.copy()
    copy[key] = damaged(value[key], choices[1:], junk)
    return copy


@pytest.mark.parametrize(
    "export",
    [
        [topic(post(1, "ana", "Why?"), post(2, "bo", "So."))],
        EDX,
        [ED],
        [PIAZZA],
        REDDIT,
        [graph_reply(discussion=DISCUSSION)],
        [rest_issue(1, comments=1), rest_comment(1, 11, "bo", "So.")],
        [dict(zip(MOODLE[0], row, strict=True)) for row in MOODLE[1:]],
        [{"posts": [{"id": "q", "text": "Why?", "created": 1}, {"parent": "q", "text": "So."}]}],
    ],
)
@given(
    choices=st.lists(st.integers(0, 20), min_size=2, max_size=7),
    junk=st.sampled_from([None, "", "x", 0, -1, 1e300, True, [], [1], {}, {"$date": []}]),
)
def test_a_damaged_export_gives_threads_or_a_clear_error(tmp_path_factory, export, choices, junk):
    path = tmp_path_factory.mktemp("fuzz") / "export.json"
    path.write_text(json.dumps(damaged(export, choices, junk)))
    try:
        threads = list(read_threads(path))
    except InputError as error:
        assert "export.json" in str(error) or "private" in str(error)
    else:
        assert all(shape_of(thread).posts for thread in threads)


def test_piazzas_markdown_is_not_read_as_html(tmp_path):
    said = {"subject": "Bounds", "content": "<md>Why is a<b false when a &amp; b are 0?</md>"}
    (tmp_path / "post.json").write_text(
        json.dumps({"nr": 4, "type": "question", "history": [said]})
    )
    [thread] = read_threads(tmp_path / "post.json")
    assert thread.posts[0].text == "Why is a<b false when a & b are 0?"
