"""How scored listings are shown."""

from collections import Counter

from evenhand.evidence import Block, Item, Span, Stat, Stats, Tag, shorten


def item(listing, score):
    return Item(
        id=listing.id,
        title=shorten(listing.offer, 40),
        rank=score.risk,
        badge=f"{score.risk:.0%}",
        tone="bad" if score.flagged else "plain",
        gist=shorten(listing.offer, 140),
        tags=[Tag("flagged", "bad")] if score.flagged else [],
        blocks=[Block([Span(listing.offer)])],
    )


def rows(listing, score):
    return [{"id": score.id, "risk": score.risk, "flagged": score.flagged, "offer": listing.offer}]


class ListingSummary:
    def __init__(self):
        self.flagged = Counter()

    def add(self, listing, score):
        self.flagged[score.flagged] += 1

    def panels(self):
        every = Stat(f"{self.flagged.total():,}", "listings")
        return [Stats([every, Stat(f"{self.flagged[True]:,}", "likely scams", "bad")])]

    briefly = panels
