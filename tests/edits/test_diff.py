import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.edits.diff import diff, length
from evenhand.edits.words import prose
from tests.edits.pages import ARTICLE

PIECES = [
    "tea ",
    "teas",
    " ",
    "\n",
    "\r\n",
    "[[",
    "]]",
    "a long line that can be moved about\n",
    "茶",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)


def shown(text, spans):
    return [text[start:end].strip() for start, end in spans]


@given(texts, texts)
def test_the_changes_turn_the_old_text_into_the_new(old, new):
    rebuilt, done = "", 0
    for change in diff(old, new).changes:
        assert done <= change.old.start <= change.old.end <= len(old)
        rebuilt += old[done : change.old.start] + new[slice(*change.new)]
        done = change.old.end
    assert "".join((rebuilt + old[done:]).split()) == "".join(new.split())
    assert bool(diff(old, new).changes) == (old != new)


@given(texts, texts)
def test_each_changed_character_is_new_or_moved(old, new):
    found = diff(old, new)
    come = sum(length(change.new) for change in found.changes)
    gone = sum(length(change.old) for change in found.changes)
    assert sum(map(length, found.inserted + found.moved_to)) == come
    assert sum(map(length, found.removed + found.moved_from)) == gone


def test_only_the_changed_words_are_reported():
    new = ARTICLE.replace("twelfth", "tenth").replace("Ponies", "Cattle")
    found = diff(ARTICLE, new)
    assert shown(ARTICLE, found.removed) == ["twelfth", "Ponies"]
    assert shown(new, found.inserted) == ["tenth", "Cattle"]


def test_a_moved_section_is_not_new_text():
    lead, history, wildlife, *rest = ARTICLE.split("\n\n")
    new = "\n\n".join([lead, wildlife, history, *rest])
    found = diff(ARTICLE, new)
    assert sum(map(length, found.moved_to)) > 100
    assert sum(map(length, found.inserted + found.removed)) < 40


@pytest.mark.parametrize("separator", [" ", "\n", ""])
def test_two_huge_unrelated_texts_count_as_one_replacement(separator):
    rng = random.Random(1)
    old, new = (separator.join(map(str, rng.choices(range(999), k=200_000))) for _ in range(2))
    assert len(diff(old, new).changes) == 1


def test_prose_is_what_a_reader_sees():
    text = "'''Tea''' is [[Drink|drunk]] hot.<ref>Lu Yu</ref> {{fact}} [https://t.example More]"
    assert prose(text) == "Tea is drunk hot. More"
