"""A thread's status, need and clarity, from its words and its forum's marks."""

from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from evenhand.threads import Post, Thread, read_threads
from evenhand.threads.model.branches import shape_of

WORKS = "That worked, thank you!"
FAILS = "It does not work, I get the same error as before."
QUESTION = ("ana", "Why can't Python find my helper module?")
ACCEPTED = {"accepted": True}
TO_QUESTION = {"parent": "0"}
COMMENT = {"parent": "0", "kind": "comment"}


def test_an_answer_without_replies_is_silent_and_unconfirmed(after):
    score = after()
    assert score.status == "unconfirmed"
    assert (score.branches[0].label, score.branches[0].probabilities) == ("silent", None)


def test_comments_bumps_and_me_too_are_no_answers(scorer, thread_of):
    thread = thread_of(
        QUESTION,
        ("bo", "Which version are you on?", COMMENT),
        ("cy", "Thanks, mine too.", TO_QUESTION),
        ("ana", "Anyone?", TO_QUESTION),
        ("di", "+1, any update?", TO_QUESTION),
        ("ed", "My laptop does that. Did you ever find a solution?", TO_QUESTION),
    )
    [score] = scorer.score([thread])
    assert (score.status, score.me_too) == ("unanswered", 3)
    assert [branch.id for branch in score.branches] == ["2", "3", "4", "5"]


def test_an_edit_to_the_question_can_say_that_it_is_solved(scorer, thread_of):
    edits = ("EDIT: solved, it was a typo.", "Update: not solved yet.")
    scores = scorer.score(thread_of(("ana", f"{QUESTION[1]}\n\n{edit}")) for edit in edits)
    assert [score.status for score in scores] == ["resolved", "unanswered"]


def test_a_closed_thread_falls_behind_those_that_can_be_helped(after):
    assert after(("ana", FAILS), closed=True).priority < after().priority


def test_a_solved_mark_resolves_until_later_words_speak_against_it(after):
    marked = after(answer=ACCEPTED)
    assert (marked.status, marked.mark, marked.deciding.post) == ("resolved", "solved", "1")
    assert after(("cy", "Nice one."), answer=ACCEPTED).status == "resolved"
    wrong = ("cy", "This answer is wrong, please do not follow it.", {"staff": True})
    assert after(wrong, answer=ACCEPTED).status == "disputed"
    back = after(("ana", WORKS), ("ana", FAILS), answer=ACCEPTED)
    assert (back.status, back.mark, back.deciding.text) == ("disputed", "solved", FAILS)
    assert back.reason.startswith("It is marked as solved, but the asker")


def test_the_failure_of_a_rival_answer_does_not_undo_the_mark(after):
    rival = ("cy", "Try adding an empty __init__.py.", TO_QUESTION)
    assert after(rival, ("ana", FAILS, {"parent": "2"}), answer=ACCEPTED).status == "resolved"


def test_a_mark_on_the_whole_thread_counts_from_its_time(after):
    assert after(solved=True).status == "resolved"
    early, late = (datetime(2026, 3, 1, 9, minute, 30, tzinfo=UTC) for minute in (1, 2))
    assert after(("ana", FAILS), solved=True, solved_at=early).status == "disputed"
    assert after(("ana", FAILS), solved=True, solved_at=late).status == "resolved"


def test_a_promise_is_still_owed_though_the_forum_calls_it_an_answer(scorer, thread_of):
    promise = ("bo", "I will look into it and get back to you.", {"staff": True})
    [score] = scorer.score([thread_of(("ana", "Why is my grade missing?"), promise, solved=True)])
    assert (score.status, score.mark) == ("unanswered", "solved")


def test_a_forum_that_lists_a_thread_as_waiting_can_be_wrong(after):
    score = after(("ana", WORKS), solved=False)
    assert (score.status, score.mark) == ("resolved", "waiting")


def test_staffs_final_answer_needs_no_thanks(scorer, thread_of):
    ruling = "No, calculators are not allowed in the exam."
    thread = thread_of(("ana", "May we bring a calculator?"), ("bo", ruling, {"staff": True}))
    [score] = scorer.score([thread])
    assert (score.status, score.deciding.text) == ("resolved", ruling)
    assert score.need < 0.1


def test_politeness_confirms_nothing(after):
    assert after(("ana", "Thanks, I will try that tomorrow.")).status == "unconfirmed"


def test_a_follow_up_waits_only_until_it_is_answered(after):
    asked = ("ana", "Which folder do you mean?")
    waiting, answered = after(asked), after(asked, ("bo", "Use the one that holds helper.py."))
    assert (waiting.status, waiting.deciding.text) == ("open", asked[1])
    assert waiting.need > 0.8 > 0.2 > answered.need


def test_quoted_mail_and_signatures_are_not_the_writers_words(after):
    for trailer in ("-- \n", "On Monday, Bo wrote:\n", "From: Bo\nSent: Monday\n"):
        score = after(("ana", f"{FAILS}\n\n{trailer}{WORKS}"))
        assert (score.status, score.deciding.text) == ("disputed", FAILS)


def test_what_asks_nothing_needs_nobody(scorer, thread_of):
    said = ("tutor", "Thursday's lecture has moved to hall B. See you there.")
    [score] = scorer.score([thread_of(said, title="Room change")])
    assert (score.status, score.announcement, score.clarity) == ("no_question", True, None)


def test_a_score_is_the_same_alone_and_among_others(scorer, sample):
    threads = list(read_threads(sample))
    assert [scorer.score([thread])[0] for thread in threads] == scorer.score(threads)


def test_an_objection_from_before_the_accept_mark_does_not_dispute_it(after):
    later = ACCEPTED | {"accepted_at": datetime(2026, 3, 2, tzinfo=UTC)}
    assert after(("ana", FAILS), answer=later).status == "resolved"
    assert after(("ana", FAILS), ("bo", "Add it to the path.", ACCEPTED)).status == "resolved"


def test_solved_in_the_title_is_an_accept_mark(after):
    assert after(title="[SOLVED] Imports").status == "resolved"
    assert after(("ana", FAILS), title="[SOLVED] Imports").status == "disputed"
    helped = after(("ana", FAILS), ("bo", "Add it to the path."), title="[SOLVED] Imports")
    assert helped.status == "resolved"


def test_success_on_one_branch_resolves_after_failure_on_another(after):
    second = ("cy", "Add an empty __init__.py.", TO_QUESTION)
    assert after(second, ("ana", FAILS), ("ana", WORKS, {"parent": "2"})).status == "resolved"


def test_a_new_answer_overtakes_an_objection_to_an_old_one(after):
    second = ("cy", "Add an empty __init__.py.", TO_QUESTION)
    assert after(("ana", FAILS), second).status == "unconfirmed"
    assert after(second, ("ana", FAILS)).status == "disputed"


def test_the_asker_can_report_a_solution_or_a_relapse_outside_any_branch(after):
    assert after(("ana", "Never mind, I fixed it. It was a typo.", COMMENT)).status == "resolved"
    assert after(("ana", "Thanks for the edit!", COMMENT)).status == "unconfirmed"
    assert after(("ana", WORKS), ("ana", FAILS, COMMENT)).status == "disputed"


def test_two_unknown_authors_are_not_one_person(scorer, thread_of):
    thread = thread_of((None, QUESTION[1]), ("bo", "Check the folder."), (None, FAILS))
    assert scorer.score([thread])[0].reason.startswith("Someone")


def test_clarity_is_the_share_who_understood_with_the_asker_counting_double(after):
    lost = "I don't understand, which folder do you mean?"
    assert after(("cy", WORKS), ("di", WORKS), ("ana", WORKS)).clarity == 1
    assert after(("cy", lost), ("di", WORKS), ("ana", WORKS)).clarity == 3 / 4
    assert after(("cy", WORKS), ("di", WORKS), ("ana", lost)).clarity == 2 / 4
    assert after(("ana", lost)).clarity == 0


def test_priority_follows_status_me_too_and_waiting(after, scorer):
    disputed, crowd = after(("ana", FAILS)), after(("ana", FAILS), ("cy", "Same problem here."))
    assert crowd.priority > disputed.priority > after().priority > after(("ana", WORKS)).priority
    earlier = scorer.tuned(now=scorer.now - timedelta(days=2))
    fresher = after(("ana", FAILS), using=earlier)
    assert fresher.priority < disputed.priority
    assert disputed.waiting_hours - fresher.waiting_hours == 48


def test_an_announcement_stays_out_of_the_queue(after):
    score = after(kind="announcement")
    assert (score.priority, score.nudge, score.announcement) == (0, None, True)


@given(st.lists(st.none() | st.integers(0, 12), min_size=1, max_size=10))
def test_no_post_is_lost_or_doubled_whatever_the_parents(parents):
    posts = tuple(
        Post(
            id=str(n),
            parent=None if parent is None else str(parent),
            text="Text",
            author=f"u{n % 3}",
        )
        for n, parent in enumerate(parents)
    )
    shape = shape_of(Thread(posts=posts))
    in_branches = [post for branch in shape.branches for post in (branch.answer, *branch.replies)]
    placed = [shape.opening, *shape.remarks, *in_branches]
    assert sorted(post.id for post in placed) == sorted(post.id for post in posts)
