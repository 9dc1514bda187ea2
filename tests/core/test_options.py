"""Typed options, the hints that name them, and the list of kinds."""

import pickle
import re
import shlex
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evenhand as package
from evenhand import verbs
from evenhand.errors import Hint, InputError, as_keyword
from evenhand.options import verbs_of
from evenhand.registry import kind_names
from evenhand.terminal import as_flag

EVERY = [
    options
    for each in map(verbs_of, kind_names())
    for options in (each.score, each.train, each.evaluate, each.audit, each.importing)
    if options.fields
]


@pytest.mark.parametrize("window", ["2w", "14 days", " 336H", timedelta(days=14)])
def test_an_option_is_read_from_text_or_taken_as_it_is(window):
    asked = verbs_of("edits").train.parse({"revert_window": window, "seed": "7", "spam": None})
    assert (asked.revert_window, asked.seed, asked.spam) == (timedelta(days=14), 7, None)


@given(st.data(), st.text(max_size=12) | st.floats() | st.integers() | st.booleans())
def test_any_value_is_taken_or_refused_with_the_options_name(data, value):
    options = data.draw(st.sampled_from(EVERY))
    name = data.draw(st.sampled_from(list(options.fields)))
    try:
        assert isinstance(options.parse({name: value}), options)
    except InputError as error:
        assert f"Give `{name}` " in str(error)


def test_a_misspelt_option_or_kind_is_refused_with_the_right_ones():
    with pytest.raises(InputError, match=r'no option "revert_hours".*`revert_window`'):
        verbs.train("edits", "history.xml", revert_hours=3)
    with pytest.raises(InputError, match=r'no kind "poems"\. Choose from edits, reviews, threads'):
        verbs.train("poems", "history.xml")


@given(st.text(min_size=1))
def test_a_value_in_the_commands_hint_can_be_pasted_into_a_shell(value):
    worded = Hint("{text_column}", {"text_column": value}).worded(as_flag)
    assert shlex.split(worded) == ["--text-column", value]
    assert not re.fullmatch(r'--text-column "[^"]*[$`].*"', worded, re.DOTALL)


def test_a_hint_is_dropped_where_its_option_is_lacking_and_survives_another_process():
    error = pickle.loads(pickle.dumps(InputError("No {room}.", Hint("Try fewer {jobs}."))))
    assert error.worded(as_keyword) == "No {room}. Try fewer `jobs`."
    assert error.worded(lambda *_: None) == "No {room}."


def test_every_hint_names_only_options_that_exist():
    known = {"kind", "model", "jobs", "output"}
    commands = [each for kind in kind_names() for each in verbs_of(kind).commands.values()]
    known |= {name for options in (*EVERY, *commands) for name in options.fields}
    source = "".join(path.read_text("utf-8") for path in Path(package.__path__[0]).rglob("*.py"))
    texts = re.findall(r"""\bHint\(\s*((?:(?:"[^"]*"|'[^']*')\s*)+)""", source)
    named = set(re.findall(r"\{(\w+)\}", "".join(texts)))
    assert "text_column" in named and named <= known


@pytest.mark.parametrize(
    ("named", "cause"), [("no.such", "finds no such package"), ("other.edits", "a second kind")]
)
def test_a_kind_that_cannot_be_added_is_named(evenhand, monkeypatch, named, cause):
    monkeypatch.setenv("EVENHAND_KINDS", named)
    assert cause in evenhand("--help", status=2).stderr
