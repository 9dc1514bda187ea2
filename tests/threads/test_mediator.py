"""Nudges and their rules."""

import re
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evenhand.errors import InputError
from evenhand.threads import Rules
from evenhand.threads.model.mediator import quote

ASKS = ("ana", "Which folder do you mean exactly?")
FAILS = ("ana", "It does not work at all.")
SHOWS_ERROR = ("ana", "It does not work at all.\n```\nModuleNotFoundError: helper\n```")


def rule_and_target(score):
    return score.nudge and (score.nudge.rule, score.nudge.reply_to)


def test_silence_asks_the_asker_and_says_that_it_is_automatic(after):
    score = after()
    assert rule_and_target(score) == ("ask_asker", "0")
    assert "Run the script from the folder" in score.nudge.text
    assert "automatic" in score.nudge.text
    assert len(score.nudge.text) < 300


def test_a_question_without_a_word_to_quote_gets_no_nudge(scorer, thread_of):
    titled, bare = scorer.score([thread_of(("ana", "")), thread_of(("ana", ""), title="")])
    assert "“Importing my module”" in titled.nudge.text
    assert bare.nudge is None


def test_an_open_question_is_quoted_to_the_answerer(after):
    score = after(ASKS)
    assert rule_and_target(score) == ("ask_answerer", "1")
    assert f"“{ASKS[1]}”" in score.nudge.text


def test_once_the_answerer_has_replied_it_is_the_askers_turn(after):
    assert rule_and_target(after(ASKS, ("bo", "The one called src."))) == ("ask_asker", "2")


def test_a_failure_without_its_error_asks_for_it_and_one_with_it_calls_staff(after):
    assert rule_and_target(after(FAILS)) == ("ask_for_error", "2")
    assert rule_and_target(after(SHOWS_ERROR)) == ("call_staff", "2")


def test_a_crowd_calls_staff(after):
    assert after(FAILS, ("cy", "Me too."), ("di", "Same here.")).nudge.rule == "call_staff"


def test_resolved_closed_private_and_moving_threads_are_left_alone(after, scorer):
    assert after(("ana", "That worked, thank you!")).nudge is None
    assert after(ASKS, closed=True).nudge is None
    assert after((*ASKS, {"private": True})).nudge is None
    soon = scorer.tuned(now=scorer.now - timedelta(days=2, hours=1))
    assert after(ASKS, using=soon).nudge is None


@pytest.mark.parametrize("mark", ["staff", "endorsed"])
def test_a_staff_endorsed_answer_is_left_alone_until_it_is_questioned(after, mark):
    assert after(answer={mark: True}).nudge is None
    assert after(ASKS, answer={mark: True}).nudge.rule == "ask_answerer"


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
        ("Thanks!", "resolved"),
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
    crowd = [FAILS, ("cy", "Me too."), ("di", "Same here.")]
    called = ("bot", after(*crowd).nudge.text, {"parent": "0"})
    assert after(*crowd, called, ("ana", "Thanks!", {"parent": "5"})).status == "disputed"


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
        ("\n[[rule", "line 2|end of document"),
    ],
)
def test_a_mistake_in_the_rules_is_named(tmp_path, toml, named):
    (tmp_path / "rules.toml").write_text(toml)
    with pytest.raises(InputError, match=named if "|" in named else re.escape(named)):
        Rules.load(tmp_path / "rules.toml")


PIECES = [
    *"@#<>[]()*_`~|\\&!:/. \n\u202e\u200b",
    *["@all", "＠staff", "u/bo", "<b>", "[a](b)", "http://x.test", "x.com", ":cat:", "word"],
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_a_quotation_is_plain_text_that_mentions_nobody(text):
    quoted = quote(text)
    assert MarkdownIt().render(quoted) == f"<p>{quoted}</p>\n"
    assert not re.search(r"[@#\[\n\u202e]|\bu/\w|://|\w\.com|:\w+:", quoted)
