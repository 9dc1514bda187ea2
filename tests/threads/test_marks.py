"""What each forum itself says of a thread: its kind, and whether it is solved."""

import pytest

from evenhand.threads import discourse_threads
from tests.threads.exports import ED, PIAZZA, edx, entry, listing, post, topic


def test_only_the_forum_makes_a_note_an_announcement(read):
    note = PIAZZA | {"type": "note", "children": []}
    announced = note | {"nr": 7, "config": {"is_announcement": 1}}
    kinds = [each.kind for each in read([note, note | {"nr": 6, "type": "poll"}, announced])]
    assert kinds == ["discussion", "discussion", "announcement"]
    post = ED | {"type": "post", "answers": [], "comments": []}
    kinds = [each.kind for each in read([post, post | {"number": 13, "type": "announcement"}])]
    assert kinds == ["discussion", "announcement"]


def on(day):
    return f"2026-03-{day:02}T09:00:00Z"


def mark(thread):
    return thread.solved, thread.solved_at and thread.solved_at.day


def test_piazzas_unresolved_list(read):
    answer = PIAZZA["children"][0] | {"created": on(2)}
    settled = PIAZZA["children"][1] | {"created": on(3), "no_answer": 0}
    marks = [
        {},
        {"no_answer": 1, "no_answer_followup": 0, "children": []},
        {"no_answer": 0, "no_answer_followup": 0, "children": [answer]},
        {"no_answer": 0, "no_answer_followup": 0, "children": [answer, settled]},
        {"no_answer": 0, "no_answer_followup": 1, "children": [answer, settled | {"no_answer": 1}]},
        {"type": "note", "no_answer_followup": 0, "children": []},
    ]
    threads = read([PIAZZA | {"nr": nr} | each for nr, each in enumerate(marks, 1)])
    assert list(map(mark, threads)) == [
        (None, None),
        (False, None),
        (True, 2),
        (True, 3),
        (False, None),
        (None, None),
    ]
    assert [[p.solved for p in each.posts if p.id == "f"] for each in threads[3:5]] == [
        [True],
        [False],
    ]


def test_eds_answered_questions_and_resolved_comments(read):
    asked = ED | {"comments": [], "answers": [entry("Bo", "So.", created_at=on(2))]}
    comments = [
        entry("Cy", "Thanks.", is_resolved=True),
        entry("Di", "Hm.", is_resolved=False, comments=[entry("Bo", "Yes.", is_resolved=False)]),
    ]
    marks = [
        {},
        {"is_answered": False},
        {"is_answered": True},
        {"answers": [entry("Bo", "So.", accepted=True)]},
        {"type": "post", "is_answered": False, "answers": []},
        {"is_answered": True, "unresolved_count": 1, "comments": comments},
    ]
    threads = read([asked | {"number": n} | each for n, each in enumerate(marks, 1)])
    assert [each.solved for each in threads] == [None, False, True, True, None, False]
    assert mark(threads[2]) == (True, 2)
    assert [each.solved for each in threads[5].posts] == [None, True, False, None, None]


def test_a_question_in_a_megathread_has_its_own_mark(read):
    asked = "How do I run the tests for part 2?"
    comments = [entry("Cy", asked, is_resolved=True), entry("Di", asked, is_resolved=False)]
    notice = entry("Bo", "Please post your questions on lab 2 here.", number=3, type="post")
    fields = {"is_megathread": True, "unresolved_count": 1, "comments": comments}
    _, *questions = read([notice | fields])
    assert [each.solved for each in questions] == [True, False]


@pytest.mark.parametrize(
    ("fields", "answer", "expected"),
    [
        ({}, {}, (None, None)),
        ({"can_have_answer": True}, {}, (False, None)),
        ({}, {"can_accept_answer": True}, (False, None)),
        ({"has_accepted_answer": True, "can_have_answer": True}, {}, (True, None)),
        ({"can_have_answer": True}, {"accepted_answer": True}, (True, 2)),
        ({"accepted_answer": {"post_number": 2}}, {}, (True, 2)),
        ({"accepted_answers": [{"post_number": 2}]}, {}, (True, 2)),
    ],
)
def test_discourse_waits_only_where_a_topic_can_be_solved(fields, answer, expected):
    posts = post(1, "ana", "Why?"), post(2, "bo", "So.", created_at=on(2), **answer)
    [thread] = discourse_threads(topic(*posts, **fields))
    assert (mark(thread), bool(thread.posts[1].accepted)) == (expected, bool(expected[1]))


@pytest.mark.parametrize(
    ("thread_type", "endorser", "solved", "accepted", "endorsed"),
    [
        ("question", None, False, None, None),
        ("question", "1", True, True, None),
        ("question", "9", True, True, True),
        ("discussion", "9", None, None, True),
    ],
)
def test_open_edx_marks_an_answer_by_endorsing_it(
    read, thread_type, endorser, solved, accepted, endorsed
):
    endorsement = {"user_id": endorser, "time": {"$date": on(4)}}
    fields = {"endorsed": True, "endorsement": endorsement} if endorser else {}
    [thread] = read(
        edx("Comment", 2, "2", comment_thread_id="e1", **fields),
        edx("CommentThread", 1, "1", thread_type=thread_type),
    )
    answer = thread.posts[1]
    assert (thread.solved, answer.accepted, answer.endorsed) == (solved, accepted, endorsed)
    assert mark(thread)[1] == (answer.accepted_at and answer.accepted_at.day) == (accepted and 4)


@pytest.mark.parametrize(
    ("flair", "solved", "category"),
    [
        (":tick: SOLVED!", True, "tea"),
        ("Unsolved", False, "tea"),
        ("Not yet answered", False, "tea"),
        ("Dissolved sugar", None, "Dissolved sugar"),
    ],
)
def test_reddits_flair_is_a_mark_or_else_a_category(read, flair, solved, category):
    asked = {"id": "q", "selftext": "Why?", "subreddit": "tea", "link_flair_text": flair}
    [thread] = read(listing({"kind": "t3", "data": asked}))
    assert (thread.solved, thread.category) == (solved, category)


def test_our_own_records_spell_the_time_as_they_like(read):
    times = ["4 March 2026", "2026-03-04", 1772614800, ""]
    threads = read(*({"posts": [{"text": "Why?"}], "solved": True, "solved_at": t} for t in times))
    assert list(map(mark, threads)) == [(True, 4), (True, 4), (True, 4), (True, None)]


def test_our_own_records_spell_marks_as_they_like_and_lose_nothing_to_a_namesake(read, log):
    said = {"text": "Why?", "staff": True, "picture": "https://example.org/me.png", "listed": "yes"}
    marks = ["Yes", "no", 1, {"by": "bo"}]
    threads = read(*({"posts": [said], "solved": each, "solved_at": "n/a"} for each in marks))
    assert list(map(mark, threads)) == [(True, None), (False, None), (True, None), (None, None)]
    assert {(p.staff, p.picture, p.listed) for t in threads for p in t.posts} == {
        (True, None, None)
    }
    assert not log.skipped
