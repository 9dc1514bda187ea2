import pytest

from evenhand.edits import EditScorer


@pytest.fixture(scope="session")
def scorer():
    return EditScorer.load()
