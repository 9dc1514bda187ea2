"""A person's verdict on a review."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from evenhand.reviews.records import Label, Review, ReviewScore, Segment, Sentiment, checked_aspect


class ReviewVerdict(Struct, frozen=True, forbid_unknown_fields=True):
    """Every (aspect, sentiment) that the review holds."""

    labels: tuple[tuple[str, Sentiment], ...]

    def checked(self, review: Review | None) -> Self:
        pairs = ((checked_aspect(aspect), sentiment) for aspect, sentiment in self.labels)
        return replace(self, labels=tuple(dict.fromkeys(pairs)))

    def contradicts(self, other: Self) -> bool:
        return set(self.labels) != set(other.labels)

    def applied(self, review: Review) -> Review:
        return replace(review, labels=self.labels)

    def over(self, review: Review, score: ReviewScore) -> ReviewScore:
        """A corrected sentiment stays on its words. A new aspect gets an empty last segment."""
        added = [pair for pair in dict.fromkeys(self.labels) if pair not in score.opinions]
        turned = dict(added)

        def corrected(segment: Segment) -> Segment:
            pairs = [(each.aspect, each.sentiment) for each in segment.labels]
            pairs = [p if p in self.labels else (p[0], turned.get(p[0], p[1])) for p in pairs]
            kept = (Label(*pair, 1.0) for pair in dict.fromkeys(pairs) if pair in self.labels)
            # What fitted no aspect may be just what the person has now labelled, or denied.
            unmatched = segment.unmatched if self.labels and not added else None
            return replace(segment, labels=tuple(kept), unmatched=unmatched)

        score = replace(score, segments=tuple(map(corrected, score.segments)))
        if left := tuple(Label(*pair, 1.0) for pair in added if pair not in score.opinions):
            end = len(review.text)
            score = replace(score, segments=(*score.segments, Segment(end, end, "", left)))
        return score


def handled(review: Review, _: ReviewScore) -> str | None:
    return "answered" if review.columns.get("owner_reply") else None
