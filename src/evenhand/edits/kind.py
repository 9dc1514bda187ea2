"""Edits, as the rest of Evenhand asks about them."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from typing import Any

from evenhand.edits import display, options, records
from evenhand.edits.evaluation import evaluate
from evenhand.edits.readers.exports import page_titles
from evenhand.edits.readers.inputs import edit_fields, read_edits
from evenhand.edits.readers.labels import read_spam, with_labels
from evenhand.edits.readers.reverts import RevertWatch
from evenhand.edits.records import Edit, EditScore, EditVerdict
from evenhand.edits.retraining import EditRetraining
from evenhand.edits.scorer import EditScorer
from evenhand.evidence import Panel
from evenhand.files.inputs import Inputs
from evenhand.files.json import to_record
from evenhand.files.log import ReadLog
from evenhand.kind import Kind


class Edits(Kind[Edit, EditScore]):
    name = "edits"
    title = "Edits to review"
    record_type = Edit
    score_type = EditScore
    scorer_type = EditScorer
    verdict_type = EditVerdict
    retraining = EditRetraining()
    sample_source = "sample-wiki"
    # Most of an edit is the page around its change, which is only passed over.
    bulk = 32

    ties = staticmethod(page_titles)
    evaluate = staticmethod(evaluate)
    item = staticmethod(display.item)
    rows = staticmethod(display.rows)
    summary = staticmethod(display.EditSummary)
    slim = staticmethod(display.slim)
    identity = staticmethod(records.identity_of)
    content = staticmethod(records.content_of)
    watch_handling = staticmethod(RevertWatch)
    marked = staticmethod(display.marked)
    filters = staticmethod(records.author_filters)

    def read(self, inputs: Inputs, _: object, log: ReadLog) -> Iterator[Edit]:
        return read_edits(inputs, log=log)

    def read_labelled(self, inputs: Inputs, asked: options.Reverts, log: ReadLog) -> Iterator[Edit]:
        """A table of labels replaces reverts, which would outnumber it and bring their own bias."""
        if asked.labels:
            return with_labels(read_edits(inputs, log=log), asked.labels, log=log)
        return read_edits(inputs, log=log, revert_window=asked.revert_window)

    def from_json(self, value: dict[str, Any], row: int, *_: object) -> list[Edit]:
        return [to_record(edit_fields(value), Edit, default_id=str(row))]

    def tuned(self, scorer: EditScorer, asked: options.Score) -> EditScorer:
        return scorer.tuned(
            population_rate=asked.population_rate,
            min_precision=asked.min_precision,
            min_recall=asked.min_recall,
            max_false_alarms=asked.max_false_alarms,
        )

    def train(
        self, edits: Iterable[Edit], asked: options.Train, name: str, log: ReadLog
    ) -> EditScorer:
        return EditScorer.train(
            chain(read_spam(asked.spam, log=log) if asked.spam else (), edits),
            method=asked.method,
            use_author=asked.use_author,
            from_scratch=asked.from_scratch,
            name=name,
            seed=asked.seed,
        )

    def after_training(self, scorer: EditScorer, log: ReadLog) -> list[Panel]:
        card, cutoff = scorer.card, scorer.cutoff
        low, high = card.figures["held_out_roc_auc_interval"]
        log.remark(f"Trained on {card.data[0]}")
        log.remark(
            f"On held-out edits: ROC-AUC {card.figures['held_out_roc_auc']:.3f} ({low:.3f} to "
            f"{high:.3f}); it catches {cutoff.recall:.0%} of damage and flags "
            f"{cutoff.false_alarms:.1%} of good edits."
        )
        for limit in card.limits:
            log.remark(f"Warning: {limit}")
        return []

    def active(self, edit: Edit) -> datetime | None:
        return edit.created


KIND = Edits()
