import pytest

from evenhand.edits import EditScorer, read_edits


@pytest.fixture(scope="session")
def svc(samples, tmp_path_factory):
    """A saved model that reads the author."""
    path = tmp_path_factory.mktemp("models") / "svc.evenhand"
    EditScorer.train(read_edits(samples / "edits.jsonl"), method="svc", name="svc").save(path)
    return path
