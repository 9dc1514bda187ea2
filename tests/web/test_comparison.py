"""Which verdicts are held out, and what a comparison makes of them."""

from types import SimpleNamespace

import pytest

from evenhand.edits import Edit, EditScore
from evenhand.edits.records import EditVerdict
from evenhand.reviews import Label, Review, ReviewScore, Seed, Segment
from evenhand.reviews.records import ReviewVerdict
from evenhand.service.jobs.retraining import compare, is_held_out
from evenhand.threads import Post, Thread, ThreadScorer
from evenhand.threads.records import ThreadVerdict
from tests.web import records


def test_a_pages_edits_of_one_day_are_held_out_together():
    def held(page, id_):
        return is_held_out("edits", Edit(id=id_, page=page, old_text="", new_text=id_))

    pages = [f"Page {number}" for number in range(400)]
    assert all(held(page, "edit") == held(page, "revert") for page in pages)
    assert 70 < sum(held(page, "edit") for page in pages) < 130


def scoring(probability):
    """A model that gives each edit ``probability(its number)``, and flags from a half."""

    def score(edits):
        found = ((edit.id, probability(int(edit.id))) for edit in edits)
        return [EditScore(id=id_, probability=p, flagged=p >= 0.5, reasons=()) for id_, p in found]

    return SimpleNamespace(kind="edits", score=score)


BLIND = scoring(lambda _: 0.1)
RIGHT = scoring(lambda number: 0.9 if records.damages(number) else 0.1)
ALARMED = scoring(lambda number: 0.9 if records.damages(number) else 0.6)


@pytest.mark.parametrize(
    ("old", "new", "count", "outcome"),
    [
        (BLIND, RIGHT, 90, "better"),
        (RIGHT, BLIND, 90, "worse"),
        (RIGHT, RIGHT, 90, "close"),
        (BLIND, ALARMED, 90, "mixed"),
        (BLIND, RIGHT, 12, "unknown"),
        (BLIND, RIGHT, 0, "unknown"),
    ],
)
def test_a_comparison_claims_only_what_the_verdicts_show(old, new, count, outcome):
    judged = [
        (Edit(id=str(number), old_text="", new_text=""), EditVerdict(records.damages(number)))
        for number in range(count)
    ]
    assert compare(old, new, judged).outcome == outcome


def test_one_damaging_edit_among_many_decides_nothing():
    numbers = [0, *(number for number in range(60) if not records.damages(number))]
    judged = [(Edit(id=str(n), old_text="", new_text=""), EditVerdict(not n)) for n in numbers]
    found = compare(BLIND, RIGHT, judged)
    assert found.outcome == "unknown"
    assert [figure.verdicts for figure in found.figures] == [41, 1, 40]


def praising(*aspects, seeds=()):
    """A labeller that finds each of its aspects praised in every review."""
    segment = Segment(0, 0, "", tuple(Label(aspect, "positive", 0.9) for aspect in aspects))

    def score(reviews):
        return [ReviewScore(review.id, (segment,), {}) for review in reviews]

    return SimpleNamespace(kind="reviews", aspects=aspects, seeds=seeds, score=score)


def test_labellers_are_compared_only_on_the_aspects_that_both_have():
    verdicts = [ReviewVerdict(((aspect, "positive"),)) for aspect in ["food"] * 30 + ["drinks"] * 9]
    judged = [(Review(id=str(at), text=""), each) for at, each in enumerate(verdicts)]
    found = compare(praising("food", "drinks"), praising("food", "parking"), judged)
    assert (found.outcome, found.held_out) == ("close", 30)
    assert [(figure.old.value, figure.new.value) for figure in found.figures] == [(1, 1)] * 3
    apart = compare(praising("food", "drinks"), praising("parking"), judged)
    assert (apart.outcome, apart.held_out, apart.figures) == ("unknown", 0, [])


def test_only_a_review_that_a_seed_came_from_is_kept_out_of_a_comparison():
    seeds = [Seed("Parking", "parking"), Seed("the lot was full", "parking")]
    texts = ["Parking", "Sadly the lot was full again.", "Parking took a minute."]
    old, new = praising("parking"), praising("parking", seeds=seeds)
    verdict = ReviewVerdict((("parking", "positive"),))
    counts = [compare(old, new, [(Review(text=text), verdict)]).held_out for text in texts]
    assert counts == [0, 0, 1]


def test_a_label_on_an_answer_without_replies_counts_for_no_model():
    posts = Post(id="q", text="Why is it slow?"), Post(id="a", parent="q", text="Add an index.")
    verdicts = ThreadVerdict(branches={"a": "neutral"}), ThreadVerdict(status="open")
    judged = [(Thread(id=str(at), posts=posts), each) for at, each in enumerate(verdicts)]
    found = compare(scorer := ThreadScorer.load(), scorer, judged)
    assert [figure.name for figure in found.figures] == [
        "Statuses as you gave",
        "Waiting threads found",
    ]
    assert found.held_out == 1
