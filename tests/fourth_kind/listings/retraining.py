"""Learn from verdicts, and measure a model against them."""

from evenhand.retraining import Retrained, Retraining, TooFewVerdicts, share

from .scorer import ListingScorer


class ListingRetraining(Retraining):
    def train(self, listings, name, corpus, taught):
        if len({listing.scam for listing in listings}) < 2:
            raise TooFewVerdicts("Training needs a scam and an honest listing.")
        return Retrained(ListingScorer.train(listings, name=name), len(listings))

    def measures(self, pairs, old, new):
        yield share("Judged as you did", ([score.flagged == said.scam] for said, score in pairs))
