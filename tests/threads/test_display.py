"""What staff see: an item's posts, the forum's misleading marks, and questions that are alike."""

import random
from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from evenhand.evidence import GROUPED_AMONG, grouping, groups_in
from evenhand.threads import KIND, BranchScore, Post, Thread, ThreadScore, read_threads
from evenhand.threads.model.branches import shape_of
from evenhand.threads.records import Passage, ReplyScore

QUESTION = ("ana", "Why can't Python find my helper module?")
ANSWER = "Run the script from the folder that holds the module."
FAILS = "It does not work, I get the same error as before."
WORKS = "That worked, thank you!"
WAITS = ThreadScore(id="t", status="unanswered", need=1, clarity=0, priority=0.6)
COPIES = [
    ("Autograder failed to execute", "I get 'The autograder failed to execute correctly' today."),
    ("Is the autograder broken?", "It says that the autograder failed to execute correctly."),
    ("Autograder failed to execute on my upload", "The autograder failed to execute. Why?"),
]
OTHERS = [
    ("Midterm room", "Which room is the midterm in?"),
    ("Question", "How do I install numpy?"),
    ("Question", "How do I submit the lab?"),
    ("HW3 Q2 part b", "I don't understand what the loop invariant should be here. Any hints?"),
    ("HW3 Q4 part b", "I don't understand what the recurrence should be here. Any hints?"),
]


def questions(*pairs):
    return [
        Thread(id=str(at), title=title, posts=(Post(id="0", text=text),))
        for at, (title, text) in enumerate(pairs)
    ]


def summary_of(scored):
    summary = KIND.summary()
    for pair in scored:
        summary.add(*pair)
    return summary


def groups_of(threads, scores=None):
    scored = zip(threads, scores or [WAITS] * len(threads), strict=True)
    return groups_in(summary_of(scored).briefly())


def ids(groups):
    return [[member.id for member in group.members] for group in groups]


def test_staff_are_shown_as_staff_and_nobody_by_name(scorer, thread_of):
    staff = {"staff": True}
    thread = thread_of(
        QUESTION, ("rowan", ANSWER, staff), ("ana", FAILS), ("sasha", "Which folder is it?", staff)
    )
    item = KIND.item(thread, scorer.score([thread])[0])
    writers = [block.heading.split(":")[0].split(" · ")[0] for block in item.blocks[:4]]
    assert writers == ["Question", "Answer by staff", "Asker", "Staff"]
    assert item.blocks[3].heading.endswith("last post")
    assert "rowan" not in repr(item) and "sasha" not in repr(item)


@given(st.lists(st.tuples(st.integers(0, 30), st.booleans()), max_size=30), st.integers(0, 30))
@settings(max_examples=60)
def test_the_deciding_post_and_the_last_are_always_shown(replies, deciding):
    start = datetime(2026, 3, 1, tzinfo=UTC)
    posts = [
        Post(
            id=str(at),
            parent=str(parent % at if parent % 2 else 0) if at else None,
            kind="comment" if at and comment else None,
            author=f"u{at % 4}",
            created=start + timedelta(hours=at),
            text=f"Post {at}.",
        )
        for at, (parent, comment) in enumerate([(0, False), *replies])
    ]
    thread, key = Thread(posts=tuple(posts)), posts[deciding % len(posts)]
    branches = tuple(
        BranchScore(b.answer.id, "neutral", None, tuple(ReplyScore(r.id, None) for r in b.replies))
        for b in shape_of(thread).branches
    )
    passage = Passage(key.id, 0, len(key.text), key.text)
    item = KIND.item(thread, replace(WAITS, branches=branches, deciding=passage))
    spans = [span for block in item.blocks for span in block.spans]
    assert [span.text for span in spans if span.note == "deciding"] == [key.text]
    assert [span.text for span in spans].count(posts[-1].text) == 1


def test_misleading_marks_are_tagged_counted_and_written(scorer, thread_of):
    accepted = ("bo", ANSWER, {"accepted": True})
    threads = [
        thread_of(QUESTION, accepted, ("ana", FAILS)),
        thread_of(QUESTION, ("bo", ANSWER), ("ana", WORKS), solved=False),
        thread_of(QUESTION, accepted, ("ana", WORKS)),
        thread_of(QUESTION, solved=False),
    ]
    scored = list(scorer.stream(threads))
    tags = ["marked solved, but someone came back", "listed as waiting, but needs nobody"]
    rows = [row for pair in scored for row in KIND.rows(*pair)]
    assert [row["against_mark"] for row in rows] == [*tags, None, None]
    assert [row["mark"] for row in rows] == ["solved", "waiting"] * 2
    assert [row["need"] > 0.4 for row in rows] == [True, False, False, True]
    shown = [{tag.text for tag in KIND.item(*pair).tags} & set(tags) for pair in scored]
    assert shown == [{tags[0]}, {tags[1]}, set(), set()]
    leading = [(stat.value, stat.label) for stat in summary_of(scored).briefly()[0].stats[:4]]
    assert leading == [("2", "need staff"), ("2", "overdue"), ("1", tags[0]), ("1", tags[1])]


def test_copies_are_grouped_under_their_plainest_title_and_others_are_not():
    threads = questions(*COPIES, *OTHERS)
    [group] = groups = groups_of(threads)
    assert (group.name, ids(groups)) == ("Autograder failed to execute", [["0", "1", "2"]])
    first, *_, last = (grouping(groups)(KIND.item(thread, WAITS)) for thread in threads)
    assert "2 more like this" in first.facts and first.tags[-1].text == group.tag
    assert last == KIND.item(threads[-1], WAITS)


def test_only_questions_that_staff_can_answer_are_grouped(sample):
    threads = questions(*COPIES, *OTHERS)
    scores = [WAITS, replace(WAITS, status="resolved"), *[WAITS] * 6]
    assert ids(groups_of(threads, scores)) == [["0", "2"]]
    threads[2] = replace(threads[2], closed=True)
    assert groups_of(threads, scores) == []
    assert ids(groups_of(list(read_threads(sample)))) == [["35", "37", "39"]]


def test_a_flood_of_copies_is_one_group(sample):
    flood = questions(*COPIES * 20)
    earlier = list(read_threads(sample)) * 3
    scores = [WAITS] * len(flood) + [replace(WAITS, status="resolved")] * len(earlier)
    assert [len(each) for each in ids(groups_of(flood + earlier, scores))] == [60]


def test_another_files_thread_with_the_same_id_joins_no_group():
    [stranger] = questions(OTHERS[0])
    item = KIND.item(stranger, WAITS)
    assert grouping(groups_of(questions(*COPIES)))(item) == item


def test_questions_without_words_form_no_group():
    assert groups_of(questions(("", ""), ("", ""), ("?", "…"))) == []


def test_groups_are_disjoint_and_come_from_the_head_of_a_long_queue():
    chance = random.Random(0)
    words = ["".join(chance.choices("bcdfghklmnprt", k=6)) for _ in range(3000)]
    texts = [" ".join(chance.sample(words, 8)) for _ in range(500)]
    picked = [chance.choice(texts) for _ in range(GROUPED_AMONG + 200)]
    scores = [replace(WAITS, priority=0.3 if at < 200 else 0.6) for at in range(len(picked))]
    found = ids(groups_of(questions(*((text, text) for text in picked)), scores))
    copies = {text: [] for text in texts}
    for at in range(200, len(picked)):
        copies[picked[at]].append(str(at))
    assert sorted(found) == sorted(each for each in copies.values() if len(each) > 1)
    assert [len(each) for each in found] == sorted(map(len, found), reverse=True)


def test_a_private_thread_is_marked_in_the_report_and_the_table(scorer, thread_of):
    threads = [thread_of(QUESTION), thread_of(QUESTION, ("bo", ANSWER, {"private": True}))]
    scored = list(scorer.stream(threads))
    assert [row["private"] for pair in scored for row in KIND.rows(*pair)] == [False, True]
    assert [[tag.text for tag in KIND.item(*pair).tags].count("private") for pair in scored] == [
        0,
        1,
    ]
