"""Which nudge a thread gets: as the shipped model reads it, and then for a given reading."""

import dataclasses
import re
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.threads import Rules
from evenhand.threads.model.prose import SIGNATURE, is_nudge
from evenhand.threads.model.turns import ACTS
from evenhand.threads.records import STATUSES, Passage

ASKS = ("ana", "Which folder do you mean exactly?")
FAILS = ("ana", "It does not work at all.")
SHOWS_ERROR = ("ana", "It does not work at all.\n```\nModuleNotFoundError: helper\n```")


def rule_and_target(nudge):
    return nudge and (nudge.rule, nudge.reply_to)


def test_silence_asks_the_asker_and_says_that_it_is_automatic(after):
    nudge = after().nudge
    assert rule_and_target(nudge) == ("ask_asker", "0")
    assert "“Run the script from the folder that holds the module.”" in nudge.text
    assert "automatic" in nudge.text


def test_an_open_question_is_quoted_to_the_answerer(after):
    nudge = after(ASKS).nudge
    assert rule_and_target(nudge) == ("ask_answerer", "1")
    assert f"“{ASKS[1]}”" in nudge.text


def test_a_failure_that_shows_its_error_calls_staff(after):
    assert rule_and_target(after(SHOWS_ERROR).nudge) == ("call_staff", "2")


def test_resolved_closed_private_moving_and_long_dead_threads_are_left_alone(after, scorer):
    assert after(("ana", "That worked, thank you!")).nudge is None
    assert after(ASKS, closed=True).nudge is None
    assert after(ASKS, private=True).nudge is None
    assert after((*ASKS, {"private": True})).nudge is None

    def nudged(days, *replies):
        return bool(after(*replies, using=scorer.tuned(now=scorer.now + timedelta(days))).nudge)

    assert [nudged(days) for days in (-2.1, 80, 100)] == [False, True, False]
    assert [nudged(days, SHOWS_ERROR) for days in (100, 400)] == [True, False]


@pytest.mark.parametrize("mark", ["staff", "endorsed"])
def test_a_staff_endorsed_answer_is_left_alone_until_it_is_questioned(after, mark):
    assert after(answer={mark: True}).nudge is None
    asks = ("ana", "I don't understand. How do I run it from there?")
    assert after(asks, answer={mark: True}).nudge.rule == "ask_answerer"


def test_our_own_nudge_is_no_reply_is_not_repeated_and_escalates_once(after, scorer):
    first = ("bot", after(ASKS).nudge.text)
    nudged = after(ASKS, first)
    assert (nudged.branches, nudged.nudge) == (after(ASKS).branches, None)
    later = scorer.tuned(now=scorer.now + timedelta(days=5))
    second = after(ASKS, first, using=later).nudge
    assert second.rule == "call_staff"
    assert after(ASKS, first, ("bot", second.text), using=later).nudge is None


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("Yes", "resolved"),
        ("Perfect, the import goes through now.", "resolved"),
        ("No", "disputed"),
        ("Sadly it didn't, thanks.", "disputed"),
        ("Thanks, but it still does not work.", "disputed"),
        ("I'll try it tomorrow.", "unconfirmed"),
    ],
)
def test_the_askers_answer_to_our_question_settles_the_status(after, reply, status):
    asked = ("bot", after().nudge.text, {"parent": "0"})
    assert after(asked, ("ana", reply, {"parent": "2"})).status == status


def test_thanks_for_calling_staff_resolve_nothing(after):
    called = ("bot", after(SHOWS_ERROR).nudge.text, {"parent": "2"})
    assert after(SHOWS_ERROR, called, ("ana", "Thanks!", {"parent": "3"})).status == "disputed"


def test_staff_can_be_called_without_waiting(after, scorer):
    at_once = scorer.tuned(now=scorer.now - timedelta(days=3), rules=scorer.rules.calling_staff())
    assert after(FAILS, using=at_once).nudge.rule == "call_staff"


def test_staff_can_write_their_own_rules(after, scorer, tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text('[[rule]]\nname = "ping"\nstatus = ["open"]\ntext = "@tutors see {point}"')
    own = scorer.tuned(rules=Rules.load(path))
    assert after(ASKS, using=own).nudge.text.startswith(f"@tutors see “{ASKS[1]}”")
    assert after(using=own).nudge is None


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ("quiet_hour = 3", "quiet_hour"),
        ('[[rule]]\nname = "a"\ntext = "Hi {author}"', "{author}"),
        ('[[rule]]\nname = "a"\ntext = "Hi"\nstatus = ["resolved"]', "rule[0].status"),
        ('[[rule]]\nname = "a"\ntext = ["Hi", "{who}"]', "{who}"),
        ('[[rule]]\nname = "a"\ntext = "Hi"\nabout = ["thanks"]', "rule[0].about"),
        ("\n[[rule", "line 2|end of document"),
    ],
)
def test_a_mistake_in_the_rules_is_named(tmp_path, toml, named):
    (tmp_path / "rules.toml").write_text(toml)
    with pytest.raises(InputError, match=named if "|" in named else re.escape(named)):
        Rules.load(tmp_path / "rules.toml")


@pytest.fixture(scope="module")
def nudge_for(scorer, thread_of):
    """The nudge for a thread that is read as the test says, so that no weights decide the case.

    A post is (author, act, text), and then any of its fields, `sure`, `vague`, `key` and
    `key_share`. Each replies to the one before.
    """

    def shares(names, name, sure):
        return np.where(np.array(names) == name, sure, (1 - sure) / (len(names) - 1))

    def propose(status, *posts, sure=0.99, rules=None, **fields):
        built, readings = [], {}
        for number, (author, act, text, *more) in enumerate(posts):
            more = {"parent": str(number - 1) if number else None} | dict(*more)
            start = text.index(key := more.pop("key", text))
            readings[str(number)] = {
                "acts": shares(ACTS, act, more.pop("sure", 0.99)),
                "statuses": shares(STATUSES, status, sure),
                "key": Passage(str(number), start, start + len(key), key) if key else None,
                "key_share": more.pop("key_share", 0.99),
                "vague": more.pop("vague", 0),
                "unread": False,
            }
            built.append((author, text, more))

        class Reader:
            def read(self, views, texts):
                [moves] = scorer.reader.read(views, texts)
                return [[dataclasses.replace(move, **readings[move.post.id]) for move in moves]]

        later = scorer.tuned(now=scorer.now + timedelta(days=1), rules=rules)
        told = dataclasses.replace(later, reader=Reader())
        return told.score([thread_of(*built, **fields)])[0].nudge

    return propose


QUESTION = ("ana", "question", "Why can't Python find my helper module?")
ADVICE = ("bo", "advice", "Run the script from the folder that holds it.")
REQUEST = ("bo", "request", "Which version of Python do you have?")
PROMISE = ("bo", "promise", "I will try it on my machine tonight.")
FOLLOW_UP = ("ana", "question", ASKS[1])
FAILURE = ("ana", "failure", FAILS[1])
DETAILS = ("ana", "details", "It is version 3.11, on Windows.")
OTHER_ADVICE = ("cy", "advice", "Or add its folder to the path.", {"parent": "0"})
ME_TOO = [(name, "me_too", "I have the same trouble.") for name in ("cy", "di")]
CASES = {
    "no reply": ("unanswered", [], ("call_staff", "0")),
    "a bump": ("unanswered", [("ana", "bump", "Anyone?"), ME_TOO[0]], ("call_staff", "0")),
    "advice": ("unconfirmed", [ADVICE], ("ask_asker", "0")),
    "will try": ("unconfirmed", [ADVICE, ("ana", "thanks", "Will try.")], ("ask_asker", "0")),
    "request": ("unconfirmed", [(*REQUEST, {"staff": True})], ("ask_for_details", "0")),
    "details came": ("unanswered", [REQUEST, DETAILS], ("ask_answerer", "1")),
    "promise": ("unanswered", [PROMISE], ("ask_for_news", "1")),
    "follow-up": ("open", [ADVICE, FOLLOW_UP], ("ask_answerer", "1")),
    "another's follow-up": ("open", [ADVICE, ("cy", *FOLLOW_UP[1:])], ("ask_answerer", "1")),
    "to which helper?": ("open", [ADVICE, OTHER_ADVICE, FOLLOW_UP], ("call_staff", "3")),
    "failure": ("disputed", [ADVICE, FAILURE], ("call_staff", "2")),
    "vague": ("disputed", [ADVICE, (*FAILURE, {"vague": 0.9})], ("ask_for_error", "2")),
    "crowd": ("disputed", [ADVICE, (*FAILURE, {"vague": 0.9}), *ME_TOO], ("call_staff", "2")),
    "a ruling": ("unconfirmed", [("bo", "final_answer", "That is not supported.")], None),
    "own idea": ("unconfirmed", [("ana", *ADVICE[1:])], None),
    "advice to another": ("unconfirmed", [ME_TOO[0], ADVICE], None),
    "a bystander objects": ("disputed", [ADVICE, ("cy", "failure", "That is wrong.")], None),
    "helpers talk shop": ("open", [ADVICE, OTHER_ADVICE, ("bo", *FOLLOW_UP[1:])], None),
    "perhaps an answer": ("unanswered", [("bo", "aside", "See the FAQ.", {"sure": 0.6})], None),
}


@pytest.mark.parametrize(("status", "replies", "expected"), CASES.values(), ids=CASES)
def test_a_nudge_goes_to_whoever_can_move_the_thread_on(nudge_for, status, replies, expected):
    assert rule_and_target(nudge_for(status, QUESTION, *replies)) == expected
    assert nudge_for(status, QUESTION, *replies, sure=0.5) is None
    assert nudge_for(status, QUESTION, *replies, private=True) is None


@pytest.mark.parametrize("reply", [ADVICE, REQUEST])
def test_an_unsure_act_or_an_asker_long_gone_gets_no_nudge(nudge_for, scorer, reply):
    assert nudge_for("unconfirmed", QUESTION, (*reply, {"sure": 0.7})) is None
    long_ago = {"created": scorer.now - timedelta(days=60)}
    assert nudge_for("unconfirmed", (*QUESTION, long_ago), reply) is None


def test_staff_are_not_called_to_their_own_question(nudge_for):
    assert nudge_for("unanswered", (*QUESTION, {"staff": True})) is None


@pytest.mark.parametrize(
    "opening",
    [
        ("Why?\n```\nModuleNotFoundError: helper\n```",),
        ("Why does it say `No module named helper`?",),
        ("Why? ![screen](upload://a1.png)",),
        ("Why this?", {"picture": True}),
    ],
)
def test_an_error_that_the_thread_shows_is_not_asked_for(nudge_for, opening):
    vague = (*FAILURE, {"vague": 0.9})
    assert nudge_for("disputed", ("ana", "question", *opening), ADVICE, vague).rule == "call_staff"


def test_a_picture_is_known_though_the_text_has_lost_it(read):
    bodies = ['<p>See <img src="a.png"></p>', '<p>Hi <img src="b.png" class="emoji"></p>']
    posts = [{"id": n, "post_number": n, "cooked": body} for n, body in enumerate(bodies, 1)]
    [thread] = read({"id": 1, "title": "Why?", "post_stream": {"posts": posts}})
    assert [post.picture for post in thread.posts] == [True, None]


@pytest.mark.parametrize(
    ("text", "reading", "quoted"),
    [
        ("@ana: You are offline. Untick that.", {}, "You are offline. Untick that."),
        (
            "Hello!\nDivide by $n! k$ and by \\(2. x\\) first. Good luck.",
            {"key": "Divide by $n!"},
            "Divide by $n! k$ and by \\(2. x\\) first.",
        ),
        ("Hello!\nMove the file up one folder.", {"key": "Move", "key_share": 0.5}, None),
        ("Run this in a shell:\n```\nls\n```", {"key": "Run this in a shell:"}, None),
        ("First move the file to\nthe folder above.", {"key": "First move the file to"}, None),
        ("First move the file to\nthe folder just above.", {"key": "the folder just above."}, None),
        ("- Open the file menu.\n- Choose Repair.", {"key": "- Open the file menu."}, None),
        ("Follow the steps [here](https://x.test/a) in order.", {}, None),
        ("Move it and " * 30 + "run it.", {}, None),
    ],
)
def test_only_whole_sentences_that_stand_alone_are_quoted(nudge_for, text, reading, quoted):
    nudge = nudge_for("unconfirmed", QUESTION, ("bo", "advice", text, reading))
    assert (nudge and re.findall("“(.*)”", nudge.text)) == (quoted and [quoted])


@pytest.mark.parametrize(
    ("title", "quoted"),
    [
        ("Helper module is not found on import", "Helper module is not found on import"),
        ("Help", QUESTION[2]),
        ("[code] Helper module is not found", QUESTION[2]),
    ],
)
def test_a_question_is_named_by_its_title_if_that_says_enough(nudge_for, title, quoted):
    assert f"“{quoted}”" in nudge_for("unanswered", QUESTION, title=title).text


PIECES = ["word ", "word word ", "[quote]", "[/quote]", "[code]", "```", "`", "> ", "\n", '"', "$"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_we_know_our_own_nudge_whatever_it_quotes(nudge_for, words):
    assert is_nudge(nudge_for("unanswered", ("ana", "question", words), title=words).text)


@pytest.mark.parametrize(
    "posted",
    [
        "This answer came in: “Run it．” Did it work for you? A short reply helps the next reader.",
        "There has been a reply to this: “Why?” Did that settle it? If not, say what is left.",
        "This answer came in: “Run `it`.” Did it help? If not, say where you are stuck.",
        "Welcome to the forum.",
    ],
)
def test_the_asker_is_asked_once_in_whichever_words(nudge_for, posted):
    asked = ("bot", "aside", f"{posted}\n\n{SIGNATURE}")
    nudge = nudge_for("unconfirmed", QUESTION, ADVICE, asked, ("ana", "thanks", "Will try."))
    assert (nudge is None) == (not posted.startswith("Welcome"))


def test_rules_from_an_earlier_release_do_not_take_a_request_for_an_answer(nudge_for, tmp_path):
    (tmp_path / "rules.toml").write_text(
        'quiet_hours = 24\n[[rule]]\nname = "ask_asker"\nstatus = ["unconfirmed"]\n'
        'reply_to = "question"\ntext = "This answer came in: {answer} Did it work?"'
    )
    rules = Rules.load(tmp_path / "rules.toml")
    assert ADVICE[2] in nudge_for("unconfirmed", QUESTION, ADVICE, rules=rules).text
    assert nudge_for("unconfirmed", QUESTION, REQUEST, rules=rules) is None
