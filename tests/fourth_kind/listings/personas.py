"""What the audit swaps: who is selling."""

from msgspec import Struct
from msgspec.structs import replace

from evenhand.evidence import shorten
from evenhand.personas import AuditPlan, Case, Outcome, Persona, Terms, checked_fields, plain_item


class Fields(Struct):
    new_seller: bool


class Seller(Persona, frozen=True, kw_only=True):
    new: bool

    def apply(self, listing):
        return replace(listing, new_seller=self.new)


def persona(name, fields):
    return Seller(name=name, new=checked_fields(fields, Fields).new_seller)


def cases(listing):
    group = "new" if listing.new_seller else "known"
    return [Case(listing.id, listing.scam, listing.id, listing.offer, group)]


def outcomes(score):
    return Outcome.of(score.risk, score.flagged)


def show(offer, personas):
    return plain_item("A listing", shorten(offer, 140))


PLAN = AuditPlan(
    terms=Terms(
        cases="listings",
        labels=("honest", "fraudulent"),
        clusters="listings",
        swapped="who is selling",
        groups={"new": "new sellers", "known": "known sellers"},
    ),
    personas=[Seller(name="new", new=True), Seller(name="known", new=False)],
    persona=persona,
    cases=cases,
    outcomes=outcomes,
    show=show,
)
