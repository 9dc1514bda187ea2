"""Learn from seeds and from verdicts on reviews, and measure a labeller against verdicts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from evenhand.retraining import Measure, Retrained, Retraining, share
from evenhand.reviews.records import Review, ReviewScore, ReviewVerdict, Seed
from evenhand.reviews.scorer import ReviewScorer

_TELLING_WORDS = 3
"""A shorter seed, such as "parking", is in many reviews that it was not taken from."""


class ReviewRetraining(Retraining[Review, ReviewScore]):
    inherits = "a labeller that is retrained from its seeds"
    why_uncounted = "They name an aspect that the new labeller lacks, or their words are a seed."

    def train(
        self,
        reviews: Sequence[Review],
        name: str,
        corpus: Iterable[Review],
        aspects: Mapping[str, Sequence[Seed]],
    ) -> Retrained:
        """``aspects`` are those to learn, with their seeds. Without any, the name is one."""
        by_aspect, used = {aspect: list(given) for aspect, given in aspects.items()}, 0
        for review in reviews:
            labels = [label for label in review.labels or () if label[0] in aspects]
            if labels and review.text.strip():
                used += 1
                for aspect, sentiment in labels:
                    by_aspect[aspect].append(Seed(review.text, aspect, sentiment))
        seeds = [seed for each, own in by_aspect.items() for seed in own or [Seed(each, each)]]
        why = "They hold no opinion, or only aspects that have been removed."
        return Retrained(ReviewScorer.train(corpus, seeds=seeds, name=name), used, why)

    def measures(
        self,
        pairs: Sequence[tuple[ReviewVerdict, ReviewScore]],
        old: ReviewScorer,
        new: ReviewScorer,
    ) -> Iterator[Measure]:
        """Only aspects that both have, since a verdict may be older than an aspect.

        One that names an aspect which the new labeller lacks cannot say where those words belong
        instead, so it counts for nothing. Neutral is dropped, as in ``reviews evaluate``.
        """
        shared = set(old.aspects) & set(new.aspects)
        known = {(aspect, side) for aspect in shared for side in ("positive", "negative")}
        counted = [bool(known) and all(a in new.aspects for a, _ in v.labels) for v, _ in pairs]
        sets = [
            (known & set(verdict.labels), known & score.opinions) if counts else (set(), set())
            for (verdict, score), counts in zip(pairs, counted, strict=True)
        ]
        hits, either = np.array([(2 * len(a & b), len(a) + len(b)) for a, b in sets], dtype=float).T
        name = "Match with your praise and criticism (micro-F1)"
        yield Measure(name, lambda w: w @ hits / (w @ either), counted)
        yield share("Your labels found", ([x in said for x in true] for true, said in sets))
        right = ([x in true for x in said] for true, said in sets)
        yield share("Its labels that were right", right)

    def seen_by(self, old: ReviewScorer, new: ReviewScorer) -> Callable[[Review], bool]:
        """The reviews that a labeller has as a seed, whole or in part."""
        seeds = {seed.text for seed in (*old.seeds, *new.seeds)}
        telling = [seed for seed in seeds if len(seed.split()) >= _TELLING_WORDS]
        return lambda review: review.text.strip() in seeds or any(s in review.text for s in telling)

    def caveats(self, old: ReviewScorer, new: ReviewScorer) -> Iterator[str]:
        for age, own, other in (("old", old, new), ("new", new, old)):
            if names := ", ".join(name for name in own.aspects if name not in other.aspects):
                only = f"that only the {age} labeller has"
                yield f"The figures leave out the aspects {only}: {names}."
