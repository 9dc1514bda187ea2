"""Private text, and what is under it, stays out of threads from every forum."""

import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.threads import discourse_threads
from tests.threads.exports import MOODLE, PIAZZA, REDDIT, comment, edx, entry, listing, post, topic


def own(mark):
    said = [("q", None, "Why?"), ("a", "q", "So."), ("u", "s", "Under"), ("s", "a", "Secret")]
    posts = [{"id": i, "parent": to, "text": text} for i, to, text in said]
    return [{"posts": [*posts[:3], posts[3] | mark]}]


def ed(mark):
    secret = entry("Di", "Secret", comments=[entry("Bo", "Under")]) | mark
    answer = entry("Bo", "So.", comments=[secret])
    return [entry("Ana", "Why?", number=1, type="question", answers=[answer])]


def discourse(mark):
    under = post(4, "bo", "Under", reply_to_post_number=3)
    return [
        topic(post(1, "ana", "Why?"), post(2, "bo", "So."), post(3, "di", "Secret") | mark, under)
    ]


def piazza(mark):
    asked = copy.deepcopy(PIAZZA)
    asked["children"][1] |= {"subject": "Secret"} | mark
    asked["children"][1]["children"][0]["subject"] = "Under"
    return [asked]


def open_edx(mark):
    replies = [("e1", "So.", {}), ("e2", "Secret", mark), ("e3", "Under", {})]
    return [edx("CommentThread", 1, "1")] + [
        edx("Comment", number, "2", comment_thread_id="e1", parent_id=to, body=text) | more
        for number, (to, text, more) in enumerate(replies, 2)
    ]


def moodle(mark):
    rows = [dict(zip(MOODLE[0], row, strict=True)) | {"privatereplyto": 0} for row in MOODLE[1:]]
    return [*rows[:2], rows[3] | mark, rows[2] | {"parent": 4, "message": "Under"}]


def reddit(mark):
    secret = comment("s", "t1_a", "di", comment("u", "t1_s", "bo", body="Under"), body="Secret")
    secret["data"] |= mark
    return [REDDIT[0], listing(comment("a", "t3_q", "bo", secret))]


def convokit(mark):
    return [
        {"conversation_id": "q", "speaker": "x", "reply_to": each.pop("parent")} | each
        for each in own({"meta": mark})[0]["posts"]
    ]


FORUMS = [own, ed, discourse, piazza, open_edx, moodle, reddit, convokit]
PRIVATE = [
    {"private": True},
    {"private": "perhaps"},
    {"is_private": 1},
    {"staff_only": True},
    {"instructorsOnly": "Yes"},
    {"privatereplyto": 7},
    {"internal": True},
    {"visibility": "staff"},
    {"visibility": 2},
    {"visible_to": ["tutors"]},
    {"visible_to_students": False},
    {"public": False},
    {"status": "private"},
    {"config": {"ionly": True}},
    {"comment_type": "internal"},
    {"is_draft": True},
]
PUBLIC = [
    {},
    {"private": False, "staff_only": None, "is_private": "no"},
    {"visibility": "Public", "visible": True, "visible_to": []},
    {"score_hidden": True, "can_see_hidden_post": True, "internal_id": 4, "read_only": True},
    {"draft": "the reader's own", "drafts": {}, "config": {"editor": "rte", "ionly": False}},
    {"change_log": [{"v": "private"}, {"v": "all"}, {"type": "followup"}]},
]


@pytest.mark.parametrize("forum", FORUMS)
def test_a_marked_post_and_the_replies_under_it_are_left_out(read, log, forum):
    for mark in PRIVATE:
        [thread] = read(forum(mark))
        assert len(thread.posts) == 2, mark
        assert "Secret" not in repr(thread) and "Under" not in repr(thread), mark
    assert f"Left out {2 * len(PRIVATE)} private posts" in log.lines()[0]


@pytest.mark.parametrize("forum", FORUMS)
def test_a_mark_that_says_public_or_speaks_of_something_else_hides_nothing(read, forum):
    for mark in PUBLIC:
        assert len(read(forum(mark))[0].posts) == 4, mark


@pytest.mark.parametrize("forum", FORUMS)
def test_a_thread_read_with_its_private_posts_gets_no_nudge(read, scorer, forum):
    [thread] = read(forum({"staff_only": True}), include_private=True)
    assert {each.text for each in thread.posts if each.private} == {"Secret", "Under"}
    assert scorer.score([thread])[0].nudge is None


@pytest.mark.parametrize(
    "export",
    [
        own({})[0] | {"visibility": "course staff"},
        ed({})[0] | {"is_private": True},
        ed({})[0] | {"approved_status": "pending"},
        discourse({})[0] | {"archetype": "a new sort"},
        discourse({})[0] | {"visible": False},
        discourse({})[0] | {"is_shared_draft": True},
        topic(post(1, "ana", "Why?", hidden=True), post(2, "bo", "So.")),
        PIAZZA | {"status": "a new sort"},
        PIAZZA | {"config": {"feed_groups": "instructors,ana"}},
        PIAZZA | {"change_log": [{"v": "all"}, {"v": "private"}, {"type": "followup"}]},
    ],
)
def test_a_marked_thread_is_left_out_whole(read, export):
    with pytest.raises(InputError, match="Left out 1 private thread"):
        read([export])


def test_a_discourse_post_of_an_unknown_type_is_private(read):
    assert len(read(discourse({"post_type": 9}))[0].posts) == 2


def test_a_question_under_a_private_megathread_is_private_too(read, scorer):
    notice = {"id": "n", "text": "Ask here.", "staff_only": True}
    asked = {"id": "q", "author": "ana", "text": "Is part two of the lab optional for us?"}
    threads = read({"title": "Lab megathread", "posts": [notice, asked]}, include_private=True)
    assert [score.nudge for score in scorer.score(threads)] == [None, None]


def test_a_public_follow_up_is_not_lost_to_a_private_answer(read):
    asked = copy.deepcopy(PIAZZA)
    asked["children"][0]["status"] = "private"
    assert [each.id for each in read([asked])[0].posts] == ["q", "f", "g"]


@given(st.lists(st.tuples(st.integers(1, 12), st.booleans()), max_size=11))
def test_exactly_the_posts_with_no_whisper_above_them_are_kept(replies):
    parents = {number: parent for number, (parent, _) in enumerate(replies, 2)}
    whispers = {number for number, (_, whisper) in enumerate(replies, 2) if whisper}

    def public(number):
        above = [number]
        for _ in parents:
            above.append(parents.get(above[-1]))
        return whispers.isdisjoint(above)

    posts = [
        post(n, "bo", "Hm", reply_to_post_number=to, post_type=4 if n in whispers else 1)
        for n, to in parents.items()
    ]
    [thread] = discourse_threads(topic(post(1, "ana", "Why?"), *posts))
    assert {int(each.id) - 100 for each in thread.posts} == {1, *filter(public, parents)}
