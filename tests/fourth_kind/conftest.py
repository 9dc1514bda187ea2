"""The kind in ``listings/`` is added as its author would add it: by two variables."""

import os
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent


@pytest.fixture(scope="session")
def added():
    path = os.pathsep.join(filter(None, [str(FOLDER), os.environ.get("PYTHONPATH")]))
    return {"EVENHAND_KINDS": "listings", "PYTHONPATH": path}


@pytest.fixture(scope="session")
def sample():
    """Twelve model-written listings. Those with even ids are scams, and the first is sold."""
    return FOLDER / "listings/assets/samples/listings.jsonl"
