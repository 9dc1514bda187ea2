"""The shipped restaurant labeller, and the samples."""

from datetime import UTC, datetime

import pytest

from evenhand.reviews import Review, ReviewScorer, read_reviews


@pytest.fixture(scope="session")
def scorer():
    return ReviewScorer.load("restaurants")


@pytest.fixture
def read(tmp_path):
    """The reviews in a file with this content, on 15 March 2026."""

    def reviews(content, name="reviews.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        now = datetime(2026, 3, 15, tzinfo=UTC)
        return list(read_reviews(tmp_path / name, now=now, **options))

    return reviews


@pytest.fixture(scope="session")
def said(scorer):
    """A text's labels, spelt as "food+ service-" in the order of the alphabet."""

    def labels(text, using=scorer):
        [score] = using.score([Review(text=text)])
        signs = {"positive": "+", "negative": "-", "neutral": "="}
        return " ".join(sorted(aspect + signs[sentiment] for aspect, sentiment in score.opinions))

    return labels
