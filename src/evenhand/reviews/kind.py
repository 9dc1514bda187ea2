"""Reviews, as the rest of Evenhand asks about them."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from evenhand.errors import Hint, InputError, TooLarge
from evenhand.evidence import Panel
from evenhand.files.inputs import Inputs
from evenhand.files.json import to_record
from evenhand.files.log import ReadLog
from evenhand.kind import First, Kind
from evenhand.reviews import display, options, records
from evenhand.reviews.evaluation import NOT_ENGLISH, evaluate
from evenhand.reviews.readers.columns import named_column
from evenhand.reviews.readers.inputs import read_reviews
from evenhand.reviews.readers.labels import read_seeds, with_labels
from evenhand.reviews.records import Review, ReviewScore, ReviewVerdict, too_long
from evenhand.reviews.retraining import ReviewRetraining
from evenhand.reviews.scorer import FIT_REVIEWS, ReviewScorer, best_fit


class Reviews(Kind[Review, ReviewScore]):
    name = "reviews"
    title = "What reviews praise and criticise"
    record_type = Review
    score_type = ReviewScore
    scorer_type = ReviewScorer
    verdict_type = ReviewVerdict
    retraining = ReviewRetraining()

    evaluate = staticmethod(evaluate)
    item = staticmethod(display.item)
    rows = staticmethod(display.rows)
    summary = staticmethod(display.ReviewSummary)
    identity = staticmethod(records.identity_of)
    content = staticmethod(records.content_of)
    handled = staticmethod(records.handled)

    def read(
        self, inputs: Inputs, asked: options.Score | options.Import, log: ReadLog
    ) -> Iterator[Review]:
        return read_reviews(
            inputs,
            log=log,
            text_column=asked.text_column,
            stars_column=asked.stars_column,
            date_column=asked.date_column,
            day_first=asked.day_first,
            now=asked.now,
        )

    def read_labelled(
        self, inputs: Inputs, asked: options.Labels, log: ReadLog
    ) -> Iterator[Review]:
        reviews = read_reviews(inputs, log=log, text_column=asked.text_column)
        return with_labels(reviews, asked.labels, log=log) if asked.labels else reviews

    def from_json(
        self, value: dict[str, Any], row: int, asked: options.Score, _: ReadLog
    ) -> list[Review]:
        """As in a file, all but the id and the text is a column."""
        text = options.one_text_column(asked.text_column) or "text"
        others = {name: cell for name, cell in value.items() if name not in ("id", text, "labels")}
        columns = others.get("columns", others)
        fields = {"id": value.get("id"), "text": value.get(text), "columns": columns}
        review = to_record(fields, Review, default_id=str(row))
        if reason := too_long(review.text):
            raise TooLarge(reason)
        return [review]

    def choose_model(self, first: First[Review], log: ReadLog) -> str:
        name = best_fit(first(FIT_REVIEWS))
        log.remark(
            f'Using the "{name}" labeller, which fits best.',
            Hint("Choose another with {model}, or for another subject train your own."),
        )
        return name

    def remark(self, review: Review, score: ReviewScore, log: ReadLog) -> None:
        log.count(NOT_ENGLISH, not score.english)
        log.count("with no text", not review.text.strip())

    def train(
        self, corpus: Iterable[Review], asked: options.Train, name: str, log: ReadLog
    ) -> ReviewScorer:
        if asked.seeds and asked.labels:
            raise InputError(
                "Labelled reviews serve as seeds.", Hint("Give {seeds} or {labels}, not both.")
            )
        return ReviewScorer.train(
            corpus,
            seeds=read_seeds(asked.seeds, log=log) if asked.seeds else None,
            method=asked.method,
            vectors=asked.vectors,
            name=name,
            seed=asked.seed,
        )

    def after_training(self, scorer: ReviewScorer, log: ReadLog) -> list[Panel]:
        for limit in scorer.card.limits:
            log.remark(f"Warning: {limit}")
        return [display.worth_labelling(scorer.worth_labelling)] if scorer.worth_labelling else []

    def summary_for(self, asked: options.Score, first: First[Review]) -> display.ReviewSummary:
        for name in filter(None, [asked.stars_column, asked.date_column]):
            named_column(name, first(FIT_REVIEWS))
        return display.ReviewSummary(by=asked.by and named_column(asked.by, first(FIT_REVIEWS)))

    def active(self, review: Review) -> datetime | None:
        return review.created


KIND = Reviews()
