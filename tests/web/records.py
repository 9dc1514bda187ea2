"""Small sources, with markup in their texts."""

import json

from evenhand.registry import sample_of
from tests.web.checks import MARKUP

_TOPICS = ["tea", "rivers", "owls", "bridges", "chess", "glass", "maps", "wool", "salt", "ferns"]


def edits(count):
    """Every third does damage. No record has a label."""
    for number in range(count):
        topic = _TOPICS[number % len(_TOPICS)]
        old = f"People have written about {topic} for centuries."
        added = f"The library holds {number + 2} books on {topic}."
        if damages(number):
            added = f"{topic} is stupid and you all suck lol!!! {MARKUP}"
        yield {
            "id": str(number),
            "page": f"{topic} {number} {MARKUP}",
            "created": f"2026-03-{number % 28 + 1:02}T09:30:00Z",
            "comment": MARKUP,
            "old_text": old,
            "new_text": f"{old} {added}",
            "author": {"name": MARKUP, "anonymous": number % 2 == 0},
            "url": f"https://wiki.example/diff/{number}" if number % 2 else "javascript:alert(1)",
        }


def damages(id_):
    return int(id_) % 3 == 0


def _sample(kind):
    return map(json.loads, sample_of(kind).read_text("utf-8").splitlines())


def threads():
    """The sample's, and one whose answer failed."""
    yield from _sample("threads")
    posts = [
        ("q", None, "ana", f"Why does the kettle not start? {MARKUP}"),
        ("a", "q", "bo", f"Press the switch at the back. {MARKUP}"),
        ("r", "a", "ana", f"That does not work, it still fails. {MARKUP}"),
    ]
    yield {
        "id": "kettle",
        "title": f"Kettle {MARKUP}",
        "category": MARKUP,
        "url": "https://forum.example/t/kettle",
        "posts": [
            dict(zip(("id", "parent", "author", "text"), post, strict=True), created="2026-02-01")
            for post in posts
        ],
    }


def reviews():
    yield from _sample("reviews")
    yield {"id": "marked", "text": f"The gazpacho was awful {MARKUP}", MARKUP: MARKUP}
    for number, text in enumerate(
        ["The car park was full.", "Parking was easy and free.", "Nowhere to park the car."]
    ):
        yield {"id": f"car-{number}", "text": text}
