"""Naive Bayes on a listing's words."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from evenhand.errors import Hint, InputError
from evenhand.learning.calibration import sigmoid
from evenhand.learning.modelfile import Card, ModelFile
from evenhand.learning.scorer import Scorer

from .records import ListingScore


def words_of(listing):
    return sorted(set(re.findall(r"\w+", listing.offer.lower())))


@dataclass
class ListingScorer(Scorer):
    kind = default_model = "listings"
    feature_version = 1

    card: Card
    weights: dict[str, float]
    flag_from: float = 0.5

    @classmethod
    def train(cls, listings, *, name):
        counts = {True: Counter(), False: Counter(), None: Counter()}
        for listing in listings:
            counts[listing.scam].update(words_of(listing))
        scams, honest = counts[True], counts[False]
        if not (scams and honest):
            raise InputError("Training needs scams and honest listings.", Hint("Give {labels}."))
        weights = {
            word: math.log((scams[word] + 1) / (honest[word] + 1)) for word in scams | honest
        }
        return cls(Card(name=name, kind=cls.kind, description="Weighs each word."), weights)

    def score_batch(self, listings):
        sums = [sum(self.weights.get(word, 0) for word in words_of(each)) for each in listings]
        return [
            ListingScore(listing.id, risk, risk >= self.flag_from)
            for listing, risk in zip(listings, sigmoid(sums).tolist(), strict=True)
        ]

    def to_file(self):
        return ModelFile(card=self.card, feature_version=1, settings={"weights": self.weights})

    @classmethod
    def from_file(cls, file):
        return cls(file.card, file.settings["weights"])
