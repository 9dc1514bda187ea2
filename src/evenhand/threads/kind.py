"""Threads, as the rest of Evenhand asks about them."""

from collections.abc import Iterable, Iterator
from typing import Any

from evenhand.errors import TooLarge
from evenhand.files.inputs import Inputs
from evenhand.files.log import ReadLog
from evenhand.kind import Kind
from evenhand.threads import display, options, records
from evenhand.threads.evaluation import evaluate
from evenhand.threads.model.rules import Rules
from evenhand.threads.readers import native
from evenhand.threads.readers.inputs import read_threads, ties
from evenhand.threads.readers.preparation import ready_to_score
from evenhand.threads.readers.splitting import taken_back
from evenhand.threads.records import Thread, ThreadScore, ThreadVerdict
from evenhand.threads.retraining import ThreadRetraining
from evenhand.threads.scorer import ThreadScorer
from evenhand.threads.settings import ThreadSettings
from evenhand.threads.staff import relisted
from evenhand.threads.summary import ThreadSummary


class Threads(Kind[Thread, ThreadScore]):
    name = "threads"
    title = "Threads that need staff"
    record_type = Thread
    score_type = ThreadScore
    scorer_type = ThreadScorer
    verdict_type = ThreadVerdict
    retraining = ThreadRetraining()
    settings_type = ThreadSettings
    sample_source = "sample-forum"

    ties = staticmethod(ties)
    evaluate = staticmethod(evaluate)
    item = staticmethod(display.item)
    rows = staticmethod(display.rows)
    summary = staticmethod(ThreadSummary)
    identity = staticmethod(records.identity_of)
    content = staticmethod(records.content_of)
    active = staticmethod(records.newest_post)
    handled = staticmethod(records.handled)
    private = staticmethod(records.holds_private)
    taken_back = staticmethod(taken_back)

    def read(self, inputs: Inputs, asked: options.Import, log: ReadLog) -> Iterator[Thread]:
        return read_threads(
            inputs, log=log, include_private=asked.include_private, staff=asked.staff
        )

    def read_labelled(
        self, inputs: Inputs, asked: options.Train | options.Evaluate | options.Audit, log: ReadLog
    ) -> Iterator[Thread]:
        return read_threads(
            inputs,
            log=log,
            include_private=asked.include_private,
            labels=asked.labels,
            staff=asked.staff,
        )

    def from_json(
        self, value: dict[str, Any], row: int, asked: options.Score, log: ReadLog
    ) -> list[Thread]:
        """A megathread gives several, and a private thread none."""
        thread = native.read(value, row, log)
        # A request brings no file: its staff are a queue's setting, or names in its query.
        if isinstance(asked.staff, tuple) and asked.staff:
            thread = relisted(thread, asked.staff)
        threads = list(ready_to_score(thread, log, include_private=asked.include_private))
        if log.skipped:
            raise TooLarge(log.examples[0])
        return threads

    def tuned(self, scorer: ThreadScorer, asked: options.Score) -> ThreadScorer:
        rules = Rules.load(asked.rules) if asked.rules else None
        return scorer.tuned(now=asked.now, rules=rules, response_time=asked.response_time)

    def remark(self, _: Thread, score: ThreadScore, log: ReadLog) -> None:
        log.count("branches got no label, since they are not in English", score.not_english)

    def train(
        self, threads: Iterable[Thread], asked: options.Train, name: str, _: ReadLog
    ) -> ThreadScorer:
        return ThreadScorer.train(threads, method=asked.method, name=name, seed=asked.seed)


KIND = Threads()
