"""Today's queue: need, weighed for the date and against the response time."""

from datetime import timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.threads import KIND, Post, Thread, ThreadScore
from evenhand.threads.model.prose import SIGNATURE
from evenhand.threads.records import STATUSES, ThreadVerdict

QUESTION = "Why can't Python find my helper module? How do I import it?"
THREAD = Thread(posts=(Post(id="0", text=QUESTION),))
HOURS = st.none() | st.floats(0, 1e6)


def ranked(status="unanswered", need=1, waited=None, idle=None, thread=THREAD, **fields):
    times = {"waiting_hours": waited, "idle_hours": idle}
    score = ThreadScore(id="t", status=status, need=need, clarity=0, priority=0, **times, **fields)
    return score.ranked(thread)


@pytest.fixture
def asked(scorer, thread_of):
    """The score of a question of so many hours ago, and of replies as (hours ago, text)."""

    def score(hours, *replies, using=scorer):
        posts = [
            ("ana", text, {"created": scorer.now - timedelta(hours=ago), "parent": None})
            for ago, text in [(hours, QUESTION), *replies]
        ]
        return using.score([thread_of(*posts)])[0]

    return score


def test_a_question_rises_past_the_response_time_and_then_fades(asked):
    scores = [asked(hours) for hours in (30, 20, 1, 240, 2400)]
    assert [each.priority for each in scores] == sorted({s.priority for s in scores}, reverse=True)
    assert [each.overdue for each in scores] == [True, False, False, True, True]


def test_the_manuals_priorities():
    waits = [(None, None), (24, 24), (72, 72), (240, 240), (240, 0), (8760, 8760)]
    found = [ranked(waited=waited, idle=idle).priority for waited, idle in waits]
    assert found == pytest.approx([0.63, 0.80, 0.85, 0.37, 0.85, 0.31], abs=0.006)


def test_a_bump_revives_a_question_and_our_own_nudge_does_not(asked):
    bumped = asked(240, (2, "Any update on this? I am still stuck."))
    assert (bumped.waiting_hours, bumped.idle_hours) == (240, 2)
    assert bumped.priority > asked(1).priority
    assert asked(240, (2, f"Could someone help?\n\n{SIGNATURE}")).idle_hours == 240


def test_staff_set_the_response_time(asked, scorer):
    strict = scorer.tuned(response_time=timedelta(hours=4)).tuned(now=scorer.now)
    assert asked(6, using=strict).overdue and not asked(6).overdue
    assert asked(6, using=strict).priority > asked(6).priority
    patient = scorer.tuned(response_time=timedelta(weeks=2))
    assert asked(240, using=patient).priority > asked(1, using=patient).priority
    with pytest.raises(InputError, match="more than zero"):
        scorer.tuned(response_time=timedelta(0))


def test_a_crowd_counts_but_the_least_sure_fresh_question_outranks_one_of_ten_days_ago():
    assert ranked(me_too=2).priority > ranked(me_too=1).priority > ranked().priority
    assert ranked(need=0.4, waited=0).priority > ranked(waited=240, me_too=9).priority


def test_in_an_old_export_sure_cases_lead_whatever_their_age():
    assert ranked(need=0.95, waited=40_000).priority > ranked(need=0.7, waited=800).priority


@given(
    st.floats(0.4, 1),
    HOURS,
    st.sampled_from(["unconfirmed", "resolved", "no_question", None]),
    st.floats(0, 1),
    HOURS,
    st.integers(0, 10_000),
    st.floats(0.01, 1e4),
)
def test_any_waiting_thread_outranks_all_others(need, waited, status, doubt, idle, crowd, response):
    waiting = ranked("open", need, waited, response_hours=response)
    other = ranked(status, doubt, idle, me_too=crowd, response_hours=response)
    locked = ranked(waited=idle, me_too=crowd, thread=Thread(posts=THREAD.posts, closed=True))
    assert 1 >= waiting.priority > max(other.priority, locked.priority) >= 0


@pytest.mark.parametrize("status", STATUSES)
def test_a_verdict_is_sure_and_ranks_by_the_same_clock(status):
    modelled = ranked("resolved", 0.1, idle=6, response_hours=4)
    judged = ThreadVerdict(status).over(THREAD, modelled)
    waits = status in ("open", "disputed", "unanswered")
    assert (judged.status, judged.need, judged.overdue) == (status, waits, waits)
    rest = 0.05 * (status == "unconfirmed")
    assert judged.priority == (ranked(waited=6, response_hours=4).priority if waits else rest)
    assert judged.announcement == (status == "no_question")


def test_an_older_queues_announcement_is_no_question_until_a_person_says_otherwise():
    stored = (
        '{"id": "t", "status": "unanswered", "clarity": 0, "priority": 0, "announcement": true,'
    )
    score = msgspec.json.decode(stored + '"waiting_hours": 30}', type=ThreadScore)
    item = KIND.item(THREAD, score)
    assert (item.badge, item.facts, [tag.text for tag in item.tags]) == (
        "no question",
        [],
        ["no question"],
    )
    judged = KIND.item(THREAD, ThreadVerdict("unanswered").over(THREAD, score))
    assert judged.badge == "unanswered" and "waiting 30 h, overdue" in judged.facts


@pytest.mark.parametrize(
    ("status", "mark", "closed", "handled"),
    [
        ("resolved", "solved", False, "resolved"),
        ("resolved", None, False, None),
        ("resolved", "waiting", False, None),
        ("disputed", "solved", False, None),
        ("open", "solved", True, None),
        ("unconfirmed", "solved", True, "locked"),
        ("open", None, True, "locked"),
    ],
)
def test_a_solved_mark_never_hides_a_thread_that_needs_staff(status, mark, closed, handled):
    thread = Thread(posts=THREAD.posts, closed=closed)
    assert KIND.handled(thread, ranked(status, mark=mark)) == handled
