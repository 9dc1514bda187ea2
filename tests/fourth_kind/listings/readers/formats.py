"""Whether a file holds listings."""

from evenhand.files.sniffing import has_key, is_json
from evenhand.formats import Claim, Formats


def claim(file):
    return Claim.SURELY if is_json(file) and has_key(file, "offer") else Claim.NO


FORMATS = Formats(
    contents="classified listings",
    listed='JSON Lines with an "offer"',
    claim=claim,
    outputs=[{"id", "risk", "flagged"}],
)
