"""A listing, its score, and a person's verdict on it."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace


class Listing(Struct, frozen=True):
    id: str
    offer: str
    new_seller: bool = False
    sold: bool = False
    created: datetime | None = None
    scam: bool | None = None


class ListingScore(Struct, frozen=True):
    id: str
    risk: float
    flagged: bool


class ListingVerdict(Struct, frozen=True, forbid_unknown_fields=True):
    scam: bool

    def checked(self, listing):
        return self

    def contradicts(self, other):
        return self.scam != other.scam

    def applied(self, listing):
        return replace(listing, scam=self.scam)

    def over(self, listing, score):
        return replace(score, risk=float(self.scam), flagged=self.scam)
