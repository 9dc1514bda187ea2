"""The shipped restaurant labeller, and the samples."""

from pathlib import Path

import pytest

import evenhand
from evenhand.reviews import Review, ReviewScorer


@pytest.fixture(scope="session")
def scorer():
    return ReviewScorer.load("restaurants")


@pytest.fixture(scope="session")
def samples():
    return Path(evenhand.__file__).parent / "samples"


@pytest.fixture(scope="session")
def said(scorer):
    """A text's labels, spelt as "food+ service-" in the order of the alphabet."""

    def labels(text, using=scorer):
        [score] = using.score([Review(text=text)])
        signs = {"positive": "+", "negative": "-", "neutral": "="}
        return " ".join(sorted(aspect + signs[sentiment] for aspect, sentiment in score.opinions))

    return labels
