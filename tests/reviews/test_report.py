"""The answers that the report gives an owner."""

from datetime import UTC, datetime

import pytest

from evenhand.reviews import Label, Review, ReviewScore, ReviewSummary, Segment


def scored(text, aspect, sentiment, *, month, stars, branch):
    labels = (Label(aspect, sentiment, 0.9),) if aspect else ()
    segment = Segment(0, len(text), text, labels, None if aspect else sentiment)
    review = Review(text=text, stars=stars, created=datetime(2026, month, 1, tzinfo=UTC))
    return review, ReviewScore("1", (segment,) * (2 if aspect else 1), {"branch": branch})


@pytest.fixture(scope="module")
def panels():
    summary = ReviewSummary(by="branch")
    happy, sad = (
        {"month": 1, "stars": 5, "branch": "Quay"},
        {"month": 3, "stars": 1, "branch": "Mall"},
    )
    for pair in [
        *[scored("The soup was delicious", "food", "positive", **happy)] * 20,
        *[scored("We waited an hour for a table", "service", "negative", **sad)] * 15,
        *[scored("The toilets were filthy", None, "negative", **sad)] * 5,
    ]:
        summary.add(*pair)
    return {getattr(panel, "title", ""): panel for panel in summary.panels()}


def test_a_review_counts_once_for_an_opinion_that_it_repeats(panels):
    [quote] = panels["Criticised most"].quotes
    assert quote.heading.startswith("service: 15 of 40 reviews")
    assert quote.texts == ["We waited an hour for a table"]


def test_shares_move_with_time_and_stars(panels):
    assert panels["Criticism by month"].series[0].values == [0, None, 0.75]
    assert panels["Praise by stars"].labels == ["1 ★", "5 ★"]
    assert panels["Praise by stars"].series[0].values == [0, 1]


def test_a_branch_that_differs_is_marked(panels):
    grid = panels["Reviews that criticise each aspect, by branch"]
    assert grid.columns == ["branch", "reviews", "food", "service"]
    assert grid.rows == [["Quay", "20", "0%", "0% ▼"], ["Mall", "20", "0%", "75% ▲"]]


def test_opinions_that_fit_no_aspect_are_grouped_by_their_topic(panels):
    [quote] = panels["Frequent opinions that fit no aspect"].quotes
    assert quote.heading == "“toilets”: 5 complaints"
