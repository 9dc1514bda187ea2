import pytest

from evenhand.reviews import ReviewScorer


@pytest.fixture(scope="session")
def labeller():
    return ReviewScorer.load("restaurants")
