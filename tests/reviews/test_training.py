"""Learning a user's own aspects, saving them, and measuring them."""

import json
from pathlib import Path

import pytest

from evenhand.errors import InputError
from evenhand.reviews import Review, ReviewScorer, Seed, evaluate, read_reviews, read_seeds

GOLDEN = Path(__file__).parent / "golden"
PRAISE = {
    "animals": ["The lions were magnificent", "We loved the penguins", "Such playful monkeys"],
    "parking": ["Plenty of parking spaces", "The car park is handy", "Easy to park nearby"],
    "Ticket price": ["Entry is cheap", "Tickets are good value", "A bargain for a family"],
}
SEEDS = [Seed(text, aspect, "positive") for aspect, texts in PRAISE.items() for text in texts]


@pytest.fixture(scope="module")
def zoo():
    return ReviewScorer.train(seeds=SEEDS)


def test_an_aspect_seeded_with_praise_alone_finds_complaints(zoo, said):
    assert said("The elephants looked miserable.", zoo) == "animals-"
    assert said("The car park was full and muddy.", zoo) == "parking-"
    assert said("Admission is far too expensive.", zoo) == "ticket price-"
    assert not zoo.card.limits


def test_an_opinion_on_something_else_is_kept_as_unmatched(zoo):
    [score] = zoo.score([Review(text="The receptionist was rude.")])
    assert [(each.labels, each.unmatched) for each in score.segments] == [((), "negative")]


def test_thin_and_overlapping_aspects_are_warned_of():
    fees = ["Entry is so cheap", "Tickets are great value", "A real bargain for a family"]
    more = [Seed(text, "ticket cost") for text in fees] + [Seed("Clean toilets", "toilets")]
    thin, overlap = ReviewScorer.train(seeds=SEEDS + more).card.limits
    assert thin.startswith('"toilets" is thin')
    assert overlap.startswith('"ticket price" and "ticket cost" overlap')


def test_segments_in_doubt_are_suggested_before_clear_ones():
    texts = ["The tigers were wonderful", "The receptionist was rude", "We loved the penguins"]
    scorer = ReviewScorer.train([Review(text=text) for text in texts], seeds=SEEDS)
    assert [each.text for each in scorer.worth_labelling] == [texts[1], texts[0]]


def test_a_saved_labeller_says_the_same(zoo, samples, tmp_path):
    zoo.save(tmp_path / "zoo.evenhand")
    reviews = list(read_reviews(samples / "reviews.jsonl"))[:10]
    assert ReviewScorer.load(tmp_path / "zoo.evenhand").score(reviews) == zoo.score(reviews)


def test_labelled_reviews_serve_as_seeds():
    corpus = [Review(text=seed.text, labels=((seed.aspect, "positive"),)) for seed in SEEDS]
    assert ReviewScorer.train(corpus).aspects == ("animals", "parking", "ticket price")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": []}, "no seeds"),
        ({"seeds": [Seed("Nice", str(number)) for number in range(201)]}, "limit is 200"),
        ({"seeds": SEEDS, "method": "svm"}, "no method"),
        ({"seeds": SEEDS, "vectors": "glove.txt"}, 'method="wmd"'),
    ],
)
def test_training_refuses_what_cannot_work(options, message):
    with pytest.raises(InputError, match=message):
        ReviewScorer.train(**options)


def test_seeds_may_have_other_headers_cases_and_separators(tmp_path):
    (path := tmp_path / "seeds.csv").write_text(
        "My seeds;;\nText;CATEGORY;Polarity\nLovely crème;Food ;POS\n;;\nSlow;service;\n", "cp1252"
    )
    assert read_seeds(path) == [Seed("Lovely crème", "food", "positive"), Seed("Slow", "service")]


def test_a_misspelt_sentiment_is_refused_with_its_line(tmp_path):
    (path := tmp_path / "seeds.csv").write_text("text,aspect,sentiment\nNice soup,food,good\n")
    with pytest.raises(InputError, match='line 2: "good" is not a sentiment'):
        read_seeds(path)


def test_evaluation_matches_a_case_worked_by_hand(scorer):
    good, bad = ("food", "positive"), ("service", "negative")
    reviews = [
        Review(text="The soup was delicious.", labels=(good, ("price", "neutral"))),
        Review(text="The soup was delicious.", labels=(good, bad)),
        Review(text="The soup was delicious.", labels=()),
        Review(text="The waiter was rude.", labels=(bad, ("parking", "negative"))),
        Review(text="Nobody labelled this one."),
    ]
    result = evaluate(scorer, reviews)
    assert (result.count, result.unlabelled, result.unknown_aspects) == (4, 1, ["parking"])
    assert result.micro_f1.value == pytest.approx(2 * 3 / (4 + 5))
    assert result.labels["food:positive"].precision.value == pytest.approx(2 / 3)
    assert result.labels["service:negative"].recall.value == pytest.approx(1 / 2)


@pytest.mark.parametrize("name", ["default-1", "wmd-1"])
def test_a_model_of_each_feature_version_still_says_the_same(name):
    expected = json.loads((GOLDEN / "scores.json").read_text("utf-8"))[name]
    scores = ReviewScorer.load(GOLDEN / f"{name}.evenhand").score(
        Review(text=text) for text in expected
    )
    for score, labels in zip(scores, expected.values(), strict=True):
        assert {
            f"{each.start}-{each.end} {label.aspect} {label.sentiment}": label.confidence
            for each in score.segments
            for label in each.labels
        } == pytest.approx(labels, abs=0.02)
