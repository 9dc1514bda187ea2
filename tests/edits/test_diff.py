import itertools
import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.edits.model.diff import diff
from evenhand.edits.model.wikitext import prose, sides, total_length
from tests.edits.pages import ARTICLE, ROWS, table, table_rows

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


def check_that_it_adds_up(old, new):
    found = diff(old, new)
    rebuilt, done = [], 0
    for change in found.changes:
        assert done <= change.old.start <= change.old.end <= len(old)
        rebuilt += old[done : change.old.start], new[slice(*change.new)]
        done = change.old.end
    assert "".join("".join([*rebuilt, old[done:]]).split()) == "".join(new.split())
    assert bool(found.changes) == (old != new)
    gone, come = sides(found.changes)
    assert total_length(found.inserted + found.moved_to) == total_length(come)
    assert total_length(found.removed + found.moved_from) == total_length(gone)
    assert all(spans == sorted(spans) for spans in found)
    return found


@given(texts, texts)
def test_the_changes_turn_the_old_text_into_the_new_and_each_is_new_or_moved(old, new):
    check_that_it_adds_up(old, new)


@pytest.mark.parametrize("seed", range(25))
def test_so_do_those_of_a_long_page_that_was_cut_about(seed):
    rng = random.Random(seed)
    words = [*PIECES, *(f"w{number} " for number in range(rng.choice([1, 30, 3000])))]
    old = new = "".join(rng.choices(words, k=rng.choice([4000, 30_000])))
    for _ in range(rng.choice([2, 10, 200])):
        start, size = rng.randrange(len(new)), rng.choice([0, 3, 40, 900])
        piece, new = new[start : start + size], new[:start] + new[start + size :]
        at = rng.randrange(len(new) + 1)
        new = new[:at] + rng.choice(["", "fresh ", piece, piece * 2]) + new[at:]
    check_that_it_adds_up(old, new)


@pytest.mark.parametrize("form", ROWS.values(), ids=ROWS)
@pytest.mark.parametrize("count", [50, 2500, 12_000])
def test_small_changes_are_found_anywhere_in_a_long_page(form, count):
    rng = random.Random(count)
    rows = table_rows(count)
    old, places = table(form, rows), {0, count - 1, *rng.sample(range(count), 5)}
    for at in places:
        rows[at][2] += " flooded"
    found = check_that_it_adds_up(old, new := table(form, rows))
    assert shown(new, found.inserted) == ["flooded"] * len(places)
    assert not any(shown(old, found.removed) + found.moved_to)


@pytest.mark.parametrize("form", ROWS.values(), ids=ROWS)
@pytest.mark.parametrize("count", [12, 100, 2500])
@pytest.mark.parametrize("order", ["sorted", "reversed", "shuffled"])
def test_a_small_change_is_found_in_a_table_that_was_reordered(form, count, order):
    rng = random.Random(count)
    rows = table_rows(count)
    old = table(form, rows)
    keys = {"sorted": lambda row: row[2], "shuffled": lambda _: rng.random()}
    rows = sorted(rows, key=keys[order]) if order in keys else rows[::-1]
    rng.choice(rows)[2] += " flooded twice"
    found = check_that_it_adds_up(old, new := table(form, rows))
    assert " ".join(shown(new, found.inserted)).split() == ["flooded", "twice"]
    assert not any(shown(old, found.removed))


@pytest.mark.parametrize("scrap", ["ha ", "\n", "|-\n", "The fen lies low and wet. "])
def test_a_small_change_is_found_in_a_page_that_repeats_itself(scrap):
    third = scrap * (300_000 // len(scrap))
    new = f"First {third}middle {third * 2}last"
    found = check_that_it_adds_up(third * 3, new)
    assert "middle" in " ".join(shown(new, found.inserted))
    assert total_length(found.inserted + found.removed) < 50


SYLLABLES = {
    "latin": ["ka", "lo", "mir", "sel"],
    "cyrillic": ["ка", "ло", "мир", "сел"],
    "devanagari": ["का", "लो", "ज़ा", "क्षी"],
}


def paragraphs(script):
    rng = random.Random(script)
    words = ("".join(rng.choices(SYLLABLES[script], k=4)) for _ in itertools.count())
    return [" ".join(itertools.islice(words, 60)) + "." for _ in range(40)]


@pytest.mark.parametrize("script", SYLLABLES)
@pytest.mark.parametrize("width", [60, 74, 100])
def test_a_small_change_is_found_in_a_page_that_was_wrapped_anew(script, width):
    before = paragraphs(script)
    after = [*before[:20], before[20].replace(".", " flooded."), *before[21:]]
    old = "\n\n".join(textwrap.fill(each, 72) for each in before)
    new = "\n\n".join(textwrap.fill(each, width) for each in after)
    found = check_that_it_adds_up(old, new)
    assert " ".join(shown(new, found.inserted)).split() == ["flooded"]
    assert not any(shown(old, found.removed))


@pytest.mark.parametrize(("was", "now"), [("नदियाँ", "नदियों"), ("किनारा", "कीनारा")])
def test_a_word_is_not_cut_at_a_vowel_sign(was, now):
    old, new = (f"यहाँ {word} और झील" for word in (was, now))
    found = diff(old, new)
    assert (shown(old, found.removed), shown(new, found.inserted)) == ([was], [now])


def test_a_link_that_is_new_among_reordered_links_stays_whole():
    links = [f"[[{code}:Fen {at}]]" for at, code in enumerate(["de", "es", "fr", "nl", "pl"] * 4)]
    old, new = "\n".join(links), "\n".join(sorted([*links, "[[hi:Daldal]]"]))
    found = check_that_it_adds_up(old, new)
    assert shown(new, found.inserted) == ["[[hi:Daldal]]"]


def test_only_the_changed_words_are_reported():
    new = ARTICLE.replace("twelfth", "tenth").replace("Ponies", "Cattle")
    found = diff(ARTICLE, new)
    assert shown(ARTICLE, found.removed) == ["twelfth", "Ponies"]
    assert shown(new, found.inserted) == ["tenth", "Cattle"]


def test_a_moved_section_is_not_new_text():
    lead, history, wildlife, *rest = ARTICLE.split("\n\n")
    new = "\n\n".join([lead, wildlife, history, *rest])
    found = diff(ARTICLE, new)
    assert total_length(found.moved_to) > 100
    assert total_length(found.inserted + found.removed) < 40


@pytest.mark.parametrize("separator", [" ", "\n", ""])
def test_two_huge_unrelated_texts_count_as_one_replacement(separator):
    rng = random.Random(1)
    old, new = (separator.join(map(str, rng.sample(range(10**9), k=60_000))) for _ in range(2))
    found = diff(old, new)
    assert len(found.changes) == 1
    assert total_length(found.inserted) > 0.99 * len(new)


@pytest.mark.parametrize("pieces", ["ab", ",;|", ("a\n", "b\n"), ("a" * 15 + "b", "a" * 16)])
def test_texts_in_which_everything_matches_a_little_still_add_up(pieces):
    rng = random.Random(2)
    count = 200_000 // len(pieces[0])
    check_that_it_adds_up(*("".join(rng.choices(pieces, k=count)) for _ in range(2)))


def test_prose_is_what_a_reader_sees():
    text = "'''Tea''' is [[Drink|drunk]] hot.<ref>Lu Yu</ref> {{fact}} [https://t.example More]"
    assert prose(text) == "Tea is drunk hot. More"
