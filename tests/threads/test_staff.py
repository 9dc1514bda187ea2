"""Who is staff, by the export's own marks and by a list."""

import json

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from evenhand import verbs
from evenhand.errors import InputError
from evenhand.threads import Post, Thread, discourse_threads, read_threads, with_staff
from tests.threads.exports import (
    COMMENTS_XML,
    ED,
    MOODLE,
    PIAZZA,
    POSTS_XML,
    comment,
    edx,
    entry,
    listing,
    post,
    topic,
)

WRITERS = ["Zoë Ruiz", "bo", "cy@uni.test", "1", "2", "77", "Zoë", "Tutor"]


def staff_of(*threads):
    return [each.author for thread in threads for each in thread.posts if each.staff]


@pytest.fixture
def listed(tmp_path, read):
    """Those of WRITERS whom a file makes staff."""

    def staff(text, name="staff.csv", encoding="utf-8"):
        if text is not None:
            (tmp_path / name).write_bytes(text.encode(encoding))
        posts = [{"author": each, "text": "Hm?"} for each in ["asker", *WRITERS]]
        return staff_of(*read({"posts": posts}, staff=tmp_path / name))

    return staff


@pytest.mark.parametrize(
    ("fields", "staff"),
    [
        ({"moderator": True}, True),
        ({"group_moderator": True}, True),
        ({"user_title": "Course TA"}, True),
        ({"user_title": "Teaching Assistant"}, True),
        ({"primary_group_name": "cs101_Instructors"}, True),
        ({"flair_name": "CourseTeam"}, True),
        ({"user_title": "Former TA"}, False),
        ({"user_title": "Regular", "primary_group_name": "data_team_4"}, False),
        ({"admin": True, "staff": True, "user_id": -1}, False),
    ],
)
def test_discourse_shows_staff_by_rights_titles_and_groups(fields, staff):
    answer = post(2, "bo", "So.", staff=False) | fields
    [thread] = discourse_threads(topic(post(1, "ana", "Why?"), answer))
    assert thread.posts[1].staff is staff


def test_piazzas_follow_ups_are_staffs_by_what_they_did_anywhere_in_the_export(read):
    endorsers = [{"id": "cy", "role": "ta", "admin": True}, {"id": "di", "role": "student"}]
    answer = {"id": "a", "type": "i_answer", "tag_endorse": endorsers}
    answer["history"] = [{"content": "Because.", "uid": uid} for uid in ("eve", "bo")]
    follow_ups = [
        {"id": uid, "type": "followup", "subject": "So.", "uid": uid}
        for uid in ("bo", "cy", "di", "eve", "ana")
    ]
    first, _ = read([PIAZZA | {"children": follow_ups}, PIAZZA | {"nr": 6, "children": [answer]}])
    assert staff_of(first) == ["bo", "cy", "eve"]


def test_an_alias_of_one_thread_is_not_staff_in_the_next(read):
    unnamed = {"content": "Hm?", "uid_a": "a_0", "anon": "stud"}
    asked = {"nr": 1, "type": "question", "history": [unnamed]}
    threads = read([asked | {"tags": ["instructor-question"]}, asked | {"nr": 2}])
    assert [each.posts[0].staff for each in threads] == [True, None]


def test_a_moderator_is_staff_throughout_their_own_subreddit(read):
    def page(name, subreddit, author="bo", **fields):
        said = comment(f"{name}1", f"t3_{name}", author)
        said["data"] |= {"link_id": f"t3_{name}", "subreddit": subreddit} | fields
        return listing({"kind": "t3", "data": {"id": name, "subreddit": subreddit}}, said)

    threads = read(
        page("a", "tea"),
        page("b", "tea", distinguished="moderator"),
        page("c", "coffee"),
        page("d", "tea", "AutoModerator", distinguished="moderator"),
    )
    assert list(map(staff_of, threads)) == [["bo"], ["bo"], [], []]


def test_whoever_endorses_in_another_persons_open_edx_thread_is_staff(read):
    def endorsed(number, author, by):
        mark = {"endorsed": True, "endorsement": {"user_id": by}}
        return edx("Comment", number, author, comment_thread_id="e1", **mark)

    asked = edx("CommentThread", 1, "1", thread_type="question")
    assert staff_of(*read(asked, endorsed(2, "2", by="9"), endorsed(3, "9", by="1"))) == ["9"]


@pytest.mark.parametrize(
    "text",
    [
        "Zoë Ruiz\nbo\ncy@uni.test\n",
        "# Spring\r\n  zoë   RUIZ \r\n\r\n@Bo\r\nCy Chen <CY@uni.test>",
        "Staff\nRuiz, Zoë\n- bo\ncy@uni.test\n",
        "Zoë Ruiz, bo, cy@uni.test",
        "Zoë Ruiz,Tutor\nbo,Tutor\ncy@uni.test,Tutor\n77,Student\n",
        "Name\nZoë Ruiz\nbo\ncy@uni.test\n",
        "ID,Full Name,User_Name,E-mail\n1,Zoë Ruiz,,\n2,Bo Li,bo,\n3,Cy Chen,,cy@uni.test\n",
        "CS 101 staff\n\nFirst name;Surname;Login;Role\nZoë;Ruiz;zr;Tutor\nBo;Li;bo;Tutor\n"
        "Cy;Chen;cy@uni.test;Tutor\nDi;Ng;77;Student\n",
        'Name\tHours\n"Ruiz, Zoë"\t77\nbo\t2\ncy@uni.test\t1\n',
        '["Zoë Ruiz", "bo", "cy@uni.test"]',
        '[{"name": "Zoë Ruiz"}, {"login": "bo"}, {"email": "cy@uni.test"}]',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_list_of_staff_is_read_as_people_save_it(listed, log, text, encoding):
    assert listed(text, encoding=encoding) == WRITERS[:3]
    assert log.lines()[-1] == "The list of staff marked 3 posts."


def test_a_workbooks_ids_are_not_fractions(listed, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "staff.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["User ID", "Name"], [77, "Di Ng"]]):
            sheet.write_row(number, 0, row)
    assert listed(None, "staff.xlsx") == ["77"]


def test_a_name_that_matches_nobody_is_named(listed, log):
    assert listed("bo\nBob\n") == ["bo"]
    assert log.lines()[-2] == "The list of staff marked 1 post."
    assert log.lines()[-1].startswith('No writer matches "Bob", ')


@pytest.mark.parametrize("text", ["", "Name,Email\n", "Name,Role\nBo,Student\n"])
def test_a_list_without_staff_is_refused(listed, text):
    with pytest.raises(InputError, match=r"staff\.csv names no staff"):
        listed(text)


def test_a_list_matches_whatever_the_export_calls_a_writer(read, tmp_path):
    answer = {"user_id": 6, "text": "So."}
    users = [{"id": 6, "name": "Bo Li", "email": "bo@uni.test"}]
    ed = {
        "thread": entry("Ana", "Why?", number=1, type="question", answers=[answer]),
        "users": users,
    }
    assert staff_of(*read(ed, staff=["BO@uni.test"])) == ["6"]
    discourse = topic(post(1, "ana", "Why?"), post(2, "bo", "So.") | {"name": "Bo Li"})
    assert staff_of(*read(discourse, staff=["bo li"])) == ["bo"]
    assert staff_of(*read(edx("CommentThread", 1, "6", author_username="bo"), staff=["bo"])) == [
        "6"
    ]
    moodle = dict(zip(MOODLE[0], MOODLE[1], strict=True)) | {"userfullname": "Bo Li"}
    assert staff_of(*read(moodle, staff=["Bo Li"])) == ["7"]
    users = '<users><row Id="8" DisplayName="Bo Li"/></users>'
    (dump := tmp_path / "dump").mkdir()
    for name, text in {"Posts": POSTS_XML, "Comments": COMMENTS_XML, "Users": users}.items():
        (dump / f"{name}.xml").write_text(text)
    assert staff_of(*read_threads(dump, staff=["Bo Li"])) == ["8"]


def test_staff_who_post_anonymously_are_marked_and_still_not_named(read):
    [thread] = read([ED], staff=["Ana Ruiz"])
    assert staff_of(thread) == ["anonymous 1", "anonymous 1"]


def test_the_verbs_take_a_list_that_lies_in_the_exports_folder(tmp_path):
    (tmp_path / "ed.json").write_text(json.dumps([ED]))
    (tmp_path / "staff.csv").write_text("Name,Email\nBo,bo@uni.test\n")
    with verbs.score("threads", tmp_path, staff=tmp_path / "staff.csv", jobs=1) as scored:
        assert staff_of(*(thread for thread, _ in scored)) == ["Bo"]
    assert scored.log.warnings == []


@given(
    authors=st.lists(st.sampled_from(["ana", "bo li", "zoë", None]), min_size=1, max_size=6),
    names=st.sets(st.sampled_from(["ana", "bo li", "zoë", ""])),
    spell=st.sampled_from([str.upper, " @{} ".format, lambda name: name.replace(" ", "\u00a0 ")]),
    marked=st.booleans(),
)
def test_names_mark_just_their_posts_however_they_are_spelt(authors, names, spell, marked):
    posts = (Post(id=str(n), text="", author=each, staff=marked) for n, each in enumerate(authors))
    thread = with_staff(Thread(posts=tuple(posts)), map(spell, names))
    assert [each.staff for each in thread.posts] == [marked or each in names for each in authors]
