"""How well a model does on labelled listings."""

from msgspec import Struct

from evenhand.errors import Hint, InputError
from evenhand.evidence import Stat, Stats
from evenhand.learning.metrics import Estimate, rate


class Evaluation(Struct):
    right: Estimate

    def panels(self):
        return [Stats([Stat(self.right.percent(), "right")])]


def evaluate(scorer, listings, *, seed, run, log):
    labelled = (listing for listing in listings if listing.scam is not None)
    hits = [listing.scam == score.flagged for listing, score in run(scorer, labelled)]
    if not hits:
        raise InputError("No listing has a label.", Hint("Give {labels}."))
    return Evaluation(rate(hits, seed=seed))
