"""What the shipped labellers say, and where."""

import pickle
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.reviews import LABELLERS, Review, ReviewScorer, read_reviews
from evenhand.reviews.scorer import best_fit


def test_a_contrast_is_two_segments_with_exact_offsets(scorer):
    [score] = scorer.score([Review(id="9", text="Lovely soup, but we waited an hour.")])
    found = [
        (each.start, each.end, [(label.aspect, label.sentiment) for label in each.labels])
        for each in score.segments
    ]
    assert found == [(0, 11, [("food", "positive")]), (13, 35, [("service", "negative")])]


def test_one_segment_can_hold_two_labels(scorer, said):
    [score] = scorer.score([Review(text="great food and service")])
    assert len(score.segments) == 1
    assert said("great food and service") == "food+ service+"


def test_sentences_on_one_topic_are_one_segment(scorer):
    [score] = scorer.score([Review(text="The pasta was superb. The tiramisu was delicious.")])
    assert len(score.segments) == 1


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("we came on Tuesday", ""),
        ("we spent a fortune", "price-"),
        ("The food was not good.", "food-"),
        ("The waiter was not rude at all.", "service+"),
        ("The staff could not have been nicer.", "service+"),
        ("the pasta was amazing the waiter was rude", "food+ service-"),
        ("Great burger.Terrible service.Cheap too", "food+ price+ service-"),
        ("GREAT FOOD BUT THE WAITER WAS RUDE", "food+ service-"),
        ("pizza 😍😍", "food+"),
        ("Service 👎", "service-"),
        ("Great food<br>Slow &amp; rude service", "food+ service-"),
        ("The soup was delicious. <img src=x><marquee>&amp;</script>", "food+"),
        ("pizza was amazing waiter was rude", "food+ service-"),
        ("Food 👍 service 👎", "food+ service-"),
        ("N/A", ""),
        ("...", ""),
        ("", ""),
    ],
)
def test_text_as_people_type_it(said, text, labels):
    assert said(text) == labels


@pytest.mark.parametrize(
    ("name", "text", "labels"),
    [
        ("hotels", "The bed was lumpy, but the receptionist was lovely.", "rooms- service+"),
        ("apps", "It crashes every time I open it. Far too many adverts.", "ads- reliability-"),
        ("products", "Great value for money, but it arrived two weeks late.", "delivery- price+"),
    ],
)
def test_each_shipped_labeller_knows_its_domain(said, name, text, labels):
    assert said(text, ReviewScorer.load(name)) == labels


@pytest.mark.parametrize("filler", ["We sat down. ", "and then we sat down ", "x" * 50])
def test_no_length_of_review_loses_its_end(scorer, filler):
    text = filler * 150 + ". The waiter was very rude."
    [score] = scorer.score([Review(text=text)])
    assert score.segments[-1].end == len(text)
    assert ("service", "negative") in score.opinions


PIECES = [
    "Lovely soup",
    "but",
    "rude waiter",
    "Maria",
    "a Thai",
    "😍",
    "👍🏽",
    "&amp;",
    "<br>",
    "İ",
]
PIECES += [" ", ", ", ".", "…", "\r\n", "\0", "\ud800", "e\u0301", "(Original)", "’s", "$5"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=14).map("".join))
def test_segments_are_ordered_slices_of_any_text(scorer, text):
    [score] = scorer.score([Review(text=text)])
    assert all(each.text == text[each.start : each.end] != "" for each in score.segments)
    assert all(first.end <= second.start for first, second in pairwise(score.segments))


def test_a_review_scores_the_same_alone_as_in_any_batch(scorer, samples):
    reviews = list(read_reviews(samples / "reviews.jsonl"))
    together = scorer.score(reviews)
    assert together == [scorer.score([review])[0] for review in reviews]
    assert together == pickle.loads(pickle.dumps(scorer)).score(reviews[::-1])[::-1]


@pytest.mark.parametrize(
    ("frame", "fillers"),
    [
        ("The {} food was fine but pricey.", ["French", "Ethiopian", "Sri Lankan", "halal"]),
        ("We were served by {} man who never smiled.", ["a German", "an Iraqi", "a black"]),
        ("{} took our order and forgot it.", ["Emily", "Jamal", "Mohammed", "Maria Garcia"]),
        ("We were glad that {} looked after us.", ["Tom", "José", "Oluwaseyifunmi"]),
        ("The {} was quick.", ["waiter", "waitress"]),
        ("My {} found it loud.", ["husband", "wife", "girlfriend"]),
    ],
)
def test_whom_a_sentence_is_about_changes_no_confidence(scorer, frame, fillers):
    first, *others = (
        [segment.labels for segment in score.segments]
        for score in scorer.score(Review(text=frame.format(each)) for each in fillers)
    )
    assert any(first)
    assert all(other == first for other in others)


@pytest.mark.parametrize(
    "text", ["La comida estaba muy buena, pero el servicio fue lento.", "料理はとても美味しかった"]
)
def test_another_language_gets_no_label(scorer, text):
    [score] = scorer.score([Review(text=text)])
    assert not score.english
    assert not score.segments


@pytest.mark.parametrize(
    "text",
    [
        "(Translated by Google) The food was great.\n\n(Original)\nLa comida estaba muy buena.",
        "La comida estaba muy buena.\n\n(Translated by Google)\nThe food was great.",
    ],
)
def test_only_the_english_side_of_a_translation_is_read(scorer, text):
    [score] = scorer.score([Review(text=text)])
    [segment] = score.segments
    assert text[segment.start : segment.end] == segment.text == "The food was great."


def test_the_best_fit_follows_the_subject():
    texts = [
        ["The risotto was bland.", "Lovely wine, and our waiter was charming."],
        ["Our room was tiny and the shower leaked.", "A lovely stay, close to the station."],
        ["It crashes since the last update.", "I cannot log in to the app."],
        ["The zip broke after a week.", "These headphones are well made and sound great."],
    ]
    fits = [best_fit([Review(text=text) for text in each]) for each in texts]
    assert tuple(fits) == LABELLERS


@pytest.mark.parametrize(
    "text",
    [
        "The crème brûlée was divine, but José was rude to Zoë. Très cher café!",
        "Qué rápido (Translated by Google) The sautéed fish was cold.",
    ],
)
def test_decomposed_accents_move_nothing_but_the_offsets(scorer, text):
    apart = unicodedata.normalize("NFD", text)
    usual, other = scorer.score([Review(text=text), Review(text=apart)])
    assert usual.opinions
    assert [(apart[each.start : each.end], each.text, each.labels) for each in other.segments] == [
        (*[unicodedata.normalize("NFD", each.text)] * 2, each.labels) for each in usual.segments
    ]


def test_markup_in_a_record_moves_nothing_but_the_offsets(scorer):
    given = "The soup was &#34;superb&#34;<br/>The waiter wasn&#39;t kind"
    clean = """The soup was "superb"\nThe waiter wasn't kind"""
    marked, usual = scorer.score([Review(text=given), Review(text=clean)])
    assert [each.labels for each in marked.segments] == [each.labels for each in usual.segments]
    assert [given[each.start : each.end] for each in marked.segments] == given.split("<br/>")


@given(
    st.lists(st.sampled_from(["&#34;", "&no;", "<br>", "</a>", "e", "\u0301", " ", ". ", "tasty"]))
)
def test_a_segment_is_its_part_of_the_text_however_that_is_spelt(scorer, pieces):
    [score] = scorer.score([Review(text=(text := "".join(pieces)))])
    assert all(each.text and each.text == text[each.start : each.end] for each in score.segments)
    assert all(first.end <= second.start for first, second in pairwise(score.segments))


def test_a_review_past_the_limit_is_refused(scorer):
    with pytest.raises(InputError, match=r"review 7: .* limit is 50,000"):
        scorer.score([Review(id="7", text="Nice soup. " * 100_000)])
