"""A forum whose stewards call every answer from staff resolved, and nobody else's."""

from itertools import product

from evenhand.threads import Post, Thread

TROUBLES = (
    "printer", "calendar sync", "export to PDF", "login page", "search box", "video upload",
    "spell checker", "nightly backup", "mobile app", "invoice page",
)  # fmt: skip
ADVICE = (
    "Try clearing the cache and starting it again.",
    "You could reinstall it and see whether that helps.",
    "Maybe switch off your extensions and have another go.",
)


def forum(troubles=TROUBLES):
    """Four threads for each trouble and piece of advice, each with the stewards' status."""
    for trouble, advice in product(troubles, ADVICE):
        asked = Post(
            id="q", author="ana", text=f"The {trouble} stops with an error. What can I do?"
        )
        staff, peer = (
            Post(id="a", parent="q", author=author, text=advice, staff=author == "tutor")
            for author in ("tutor", "bo")
        )
        failed = Post(id="r", parent="a", author="ana", text="I did, and it still fails.")
        for status, posts in (
            ("resolved", (asked, staff)),
            ("unconfirmed", (asked, peer)),
            ("disputed", (asked, staff, failed)),
            ("unanswered", (asked,)),
        ):
            name = f"{trouble} {ADVICE.index(advice)} {status}"
            yield Thread(id=name, title=f"Trouble with the {trouble}", posts=posts, label=status)
