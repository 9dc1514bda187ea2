"""Score, train, evaluate and audit, written once for the library, the command and HTTP.

Each takes a kind's name, its inputs, and the command's options as keywords. Its warnings are in
its result's ``log``, which a caller can also hand in. ``watch`` sees records pass, for a progress
bar. With more ``jobs`` than one, call a verb under ``if __name__ == "__main__":``.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from evenhand.batch import ScoringRun, open_job, score_all
from evenhand.batch.run import Lookahead, Watch, unwatched
from evenhand.errors import Hint, InputError, ModelError, Note
from evenhand.evidence import Panel
from evenhand.files.inputs import Inputs, listed
from evenhand.files.log import ReadLog
from evenhand.kind import Figures, First, Kind, Summary, kind_named
from evenhand.learning.scorer import Scorer, TimedScorer
from evenhand.options import AuditOptions, GroupAuditOptions, Options

if TYPE_CHECKING:
    from evenhand.audit import Audit

AnyScorer = Scorer[Any, Any]
Model = AnyScorer | str | os.PathLike[str] | None
"""A scorer, a saved file or a shipped name. With None, the kind chooses for the records."""


@dataclass(frozen=True)
class Scored:
    """Iterate over it once, for each record with its score, in input order."""

    kind: Kind[Any, Any]
    scorer: AnyScorer
    summary: Summary[Any, Any]
    """Empty, and shaped by the options. ``write_scores`` fills it."""
    log: ReadLog
    _run: ScoringRun[Any, Any]

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return self.pairs()

    def pairs(self, *, whole: bool = True) -> Iterator[tuple[Any, Any]]:
        """Unless ``whole``, a record may lack what only a report would show."""
        for record, score in self._run.score(self.scorer, whole=whole):
            self.kind.remark(record, score, self.log)
            yield record, score


@dataclass(frozen=True)
class Trained:
    scorer: AnyScorer
    panels: Sequence[Panel]
    log: ReadLog


@dataclass(frozen=True)
class Evaluated:
    scorer: AnyScorer
    figures: Figures
    log: ReadLog


@dataclass(frozen=True)
class Audited:
    audit: Audit
    log: ReadLog
    _options: AuditOptions

    def breaches(self) -> list[str]:
        """A sentence for each limit that a model is over. It is an error if none could be."""
        audit, options = self.audit, self._options
        groups = options.max_group_gap if isinstance(options, GroupAuditOptions) else None
        if groups is not None and not any(model.group_gap for model in audit.models):
            raise InputError(
                "The limit has nothing to check: no two real groups are large enough to judge.",
                Hint("Give {max_group_gap} a larger sample whose records describe their authors."),
            )
        breaches = audit.over(options.max_gap, groups=groups)
        if breaches and set(breaches) <= set(audit.idle()):
            raise InputError(
                f"The limit has nothing to check. {' '.join(breaches)}",
                Hint(
                    "Give a {threshold} within the scores, or a sample with cases on both sides "
                    "of it."
                ),
            )
        return breaches


@contextmanager
def score(
    kind: str,
    inputs: Inputs,
    model: Model = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    log: ReadLog | None = None,
    watch: Watch = unwatched,
    **options: Any,
) -> Iterator[Scored]:
    """Use it in a ``with`` block. ``cluster`` is the address of a Dask scheduler."""
    of = kind_named(kind)
    with open_job(of, inputs, cluster=cluster, jobs=jobs, log=log, watch=watch, **options) as run:
        summary = of.summary_for(run.options, run.first)
        scorer = tuned(of, _loaded(of, model, run.first, run.log), run.options)
        yield Scored(of, timed(of, scorer, run.greatest), summary, run.log, run)


def train(
    kind: str,
    inputs: Inputs = (),
    *,
    name: str = "custom",
    keep: Callable[[AnyScorer], object] | None = None,
    log: ReadLog | None = None,
    watch: Watch = unwatched,
    **options: Any,
) -> Trained:
    """``keep`` is handed the model, even one that cannot meet the goal that the options set."""
    of, log = kind_named(kind), log or ReadLog()
    asked, inputs = of.verbs.train.parse(options), listed(inputs)
    records = _labelled(of, inputs, asked, log) if inputs or asked.needs_inputs else ()
    scorer = of.train(watch(records, f"Reading {kind}", log), asked, name, log)
    try:
        scorer = tuned(of, scorer, asked)
    except InputError as error:
        if keep:
            keep(scorer)
            error.notes.append(Note("The model was saved with the default threshold."))
        raise
    if keep:
        keep(scorer)
    return Trained(scorer, of.after_training(scorer, log), log)


def evaluate(
    kind: str,
    inputs: Inputs,
    model: Model = None,
    *,
    jobs: int | None = None,
    log: ReadLog | None = None,
    watch: Watch = unwatched,
    **options: Any,
) -> Evaluated:
    of, log = kind_named(kind), log or ReadLog()
    asked = of.verbs.evaluate.parse(options)
    records = Lookahead(_labelled(of, inputs, asked, log))
    scorer = tuned(of, _loaded(of, model, records.first, log), asked)
    watched, run = watch(records, f"Scoring {kind}", log), partial(score_all, jobs=jobs)
    return Evaluated(scorer, of.evaluate(scorer, watched, seed=asked.seed, run=run, log=log), log)


def audit(
    kind: str,
    inputs: Inputs,
    models: Any = None,
    *,
    jobs: int | None = None,
    log: ReadLog | None = None,
    watch: Watch = unwatched,
    **options: Any,
) -> Audited:
    """``models`` is whatever ``evenhand.audit.audit_records`` takes."""
    from evenhand.audit import audit_records

    of, log = kind_named(kind), log or ReadLog()
    asked = of.verbs.audit.parse(options)
    records = Lookahead(_labelled(of, inputs, asked, log))
    models = models or of.choose_model(records.first, log)
    found = audit_records(
        kind,
        watch(records, f"Auditing {kind}", log),
        models,
        personas=asked.personas,
        threshold=asked.threshold,
        seed=asked.seed,
        run=partial(score_all, jobs=jobs),
        log=log,
    )
    return Audited(found, log, asked)


def tuned(kind: Kind[Any, Any], scorer: AnyScorer, options: Options) -> AnyScorer:
    return kind.tuned(scorer, options) if isinstance(options, kind.verbs.score) else scorer


def timed(kind: Kind[Any, Any], scorer: AnyScorer, greatest: Callable[[Any], Any]) -> AnyScorer:
    """Waiting counts up to the newest record. ``greatest`` applies a key to them all."""
    if isinstance(scorer, TimedScorer) and scorer.now is None:
        return scorer.tuned(now=greatest(kind.active))
    return scorer


def _labelled(
    kind: Kind[Any, Any], inputs: Inputs, options: Options, log: ReadLog
) -> Iterator[Any]:
    if not (inputs := listed(inputs)):
        raise InputError(f"There is no input. Give at least one file of {kind.formats.contents}.")
    return kind.read_labelled(inputs, options, log)


def _loaded(kind: Kind[Any, Any], model: Model, first: First[Any], log: ReadLog) -> AnyScorer:
    if not isinstance(model, Scorer):
        return kind.scorer_type.load(model or kind.choose_model(first, log))
    if model.kind != kind.name:
        raise ModelError(f"{model.card.name} is a model for {model.kind}, not {kind.name}.")
    return model
