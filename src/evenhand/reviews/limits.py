"""The limit on one review, which keeps it from holding up all the others."""

REVIEW_CHARACTERS = 50_000


def too_long(text: str) -> str | None:
    """Why this review cannot be scored, or None if it can."""
    if len(text) <= REVIEW_CHARACTERS:
        return None
    return (
        f"its text has {len(text):,} characters, and a review's limit is {REVIEW_CHARACTERS:,}; "
        "split it"
    )
