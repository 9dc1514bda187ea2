"""Questions that stand alone inside another thread."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.files.log import ReadLog
from evenhand.threads import Post, Thread
from evenhand.threads.readers.preparation import ready_to_score

ASKED = [
    ("ana", "For 2b, may we assume that the list is sorted?"),
    ("tutor", "Yes, you may assume that."),
    ("bo", "My part 3 keeps timing out on the grader and I can't see why."),
    ("cy", "Good luck, everyone!"),
    ("di", "What does the second figure in question 4 show?"),
]
SOLVED = [
    ("ana", "Why can't Python find my helper module?"),
    ("bo", "Run the script from the folder that holds the module."),
    ("ana", "That fixed it, thank you!"),
]


def flat(title, *posts, staff=(), **fields):
    rows = [
        {"id": str(at), "author": author, "text": text, "staff": author in staff}
        for at, (author, text) in enumerate(posts)
    ]
    return {"id": "t", "title": title, "posts": rows, **fields}


def posts_of(threads):
    return {thread.id: [post.id for post in thread.posts] for thread in threads}


@pytest.mark.parametrize("staff", [("tutor",), ()], ids=["staff marked", "no marks"])
@pytest.mark.parametrize(
    "opening",
    ["Please put anything about this week's problems below.", "Stuck on the sheet? Ask away."],
)
def test_each_question_under_an_invitation_stands_alone(read, scorer, opening, staff):
    threads = read(flat("Sheet 4", ("tutor", opening), *ASKED, staff=staff))
    assert posts_of(threads) == {"t": ["0"], "t/1": ["1", "2"], "t/3": ["3", "4"], "t/5": ["5"]}
    assert [score.status for score in scorer.score(threads)] == [
        "no_question",
        "resolved",
        "unanswered",
        "unanswered",
    ]
    assert (threads[1].title, threads[1].category) == (ASKED[0][1], "Sheet 4")


def test_a_word_in_the_title_splits_nothing(read):
    opening = ("ana", "I cannot find the link to it anywhere. Where is it?")
    threads = read(flat("Megathread missing", opening, ("bo", "It is pinned at the top.")))
    assert posts_of(threads) == {"t": ["0", "1"]}


def test_helpers_who_ask_for_details_make_no_megathread(read):
    requests = [
        ("bo", "Which version are you on?"),
        ("cy", "Can you paste the error?"),
        ("di", "Have you tried another folder?"),
    ]
    assert len(read(flat("Import fails", SOLVED[0], *requests))) == 1


def test_a_new_question_under_a_solved_thread_stands_alone(read, scorer):
    new = ("cy", "Unrelated question, but how do I get a parking permit for the exam day?")
    threads = read(flat("Import fails", *SOLVED, new, turn="staff"))
    assert posts_of(threads) == {"t": ["0", "1", "2"], "t/3": ["3"]}
    assert [score.status for score in scorer.score(threads)] == ["resolved", "unanswered"]
    assert [thread.turn for thread in threads] == [None, "staff"]


def test_a_question_about_the_same_answer_stays_and_reopens_the_thread(read, scorer):
    [thread] = read(flat("Import fails", *SOLVED, ("cy", "Which folder do you mean exactly?")))
    assert scorer.score([thread])[0].status == "open"


@settings(max_examples=30, deadline=None)
@given(
    st.sampled_from([None, "megathread", "question"]),
    st.lists(st.tuples(st.sampled_from(ASKED + SOLVED), st.none() | st.integers(0, 8)), max_size=8),
)
def test_splitting_loses_and_doubles_no_post(kind, replies):
    posts = [Post(id="0", author="tutor", text="Ask your questions here.", staff=True)]
    for at, ((author, text), parent) in enumerate(replies, 1):
        posts.append(
            Post(
                id=str(at), author=author, text=text, parent=None if parent is None else str(parent)
            )
        )
    thread = Thread(id="t", posts=tuple(posts), kind=kind)
    parts = posts_of(ready_to_score(thread, ReadLog(), include_private=False))
    assert sorted(each for ids in parts.values() for each in ids) == [post.id for post in posts]


def test_answers_from_many_people_do_not_undo_a_split(read):
    thread = flat("Sheet 4", ("ed", "Why is sheet 4 so hard? What are you all stuck on?"))
    for at, (author, text) in enumerate([ASKED[0], ("bo", "Is part 3 due on Friday?"), ASKED[4]]):
        thread["posts"].append({"id": f"q{at}", "parent": "0", "author": author, "text": text})
        thread["posts"] += [
            {"id": f"{who}{at}", "parent": f"q{at}", "author": f"{who}{at}", "text": "I think so."}
            for who in ("x", "y")
        ]
    assert list(posts_of(read(thread))) == ["t", "t/q0", "t/q1", "t/q2"]
