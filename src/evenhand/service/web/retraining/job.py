"""The job that trains on a source's verdicts, and sets the result beside the model in use."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from evenhand.edits import EditScorer
from evenhand.edits.training import LEAST_OF_A_LABEL
from evenhand.errors import InputError
from evenhand.learning.scorer import Scorer
from evenhand.reviews import Review, ReviewScorer, Seed
from evenhand.service import kinds
from evenhand.service.store.sources import Source
from evenhand.service.web import analyses
from evenhand.service.web.retraining import seeds
from evenhand.service.web.retraining.comparison import compare
from evenhand.service.web.retraining.holdout import ONE_IN, is_held_out
from evenhand.service.worker import Work
from evenhand.threads import ThreadScorer
from evenhand.threads.experiments import MIN_BRANCHES, labelled_branches

_AUDITED = 500
_AFTER = f"One verdict in {ONE_IN} is held out for the comparison. Judge some more, then retrain."


def retrain(work: Work, *, source: Source, model: str | None) -> dict[str, Any]:
    """With ``model``, train nothing and compare that one."""
    work.progress("Reading the verdicts", force=True)
    old = work.models.of(source)
    training, held_out = [], []
    for record, verdict in kinds.judged(work.store, source):
        if is_held_out(record):
            held_out.append((record, verdict))
        else:
            training.append(record)
    trained = model is None
    if model is None:
        work.progress("Training", force=True)
        model = work.models.keep(_train(work, source, training), source=source.id)
    new = work.models.get(source.kind, model).scorer
    if isinstance(old.scorer, ReviewScorer) and isinstance(new, ReviewScorer):
        learnt = {seed.text for seed in (*old.scorer.seeds, *new.seeds)}
        held_out = [pair for pair in held_out if not any(text in pair[0].text for text in learnt)]
    work.progress("Comparing on the held-out verdicts", force=True)
    comparison = compare(old.scorer, new, held_out)
    try:
        both = {"In use": old.scorer, "New": new}
        audit, notes = analyses.audit_source(work, source, both, most=_AUDITED)
        audit_panels = audit.panels(brief=True)
    except InputError as error:
        audit_panels, notes = [], [f"There is no audit. {error}"]
    return {
        "model": model,
        "against": old.id,
        "name": new.card.name,
        "trained_on": len(training) if trained else None,
        "warnings": new.card.limits,
        "comparison": comparison,
        "audit_panels": analyses.drawable(audit_panels),
        "audit_notes": notes,
    }


def _train(work: Work, source: Source, records: Sequence[Any]) -> Scorer[Any, Any]:
    """The library's own refusals speak of options and files, so the counts are checked here."""
    name = f"{source.id}, retrained {datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    if source.kind == "edits":
        damaging = sum(edit.damaging for edit in records)
        if min(damaging, good := len(records) - damaging) < LEAST_OF_A_LABEL:
            raise InputError(
                f"Training needs {LEAST_OF_A_LABEL} damaging and {LEAST_OF_A_LABEL} good edits, "
                f"and has {damaging:,} and {good:,}. {_AFTER}"
            )
        return EditScorer.train(records, name=name)
    if source.kind == "threads":
        labels = [row.label for row in labelled_branches(records)]
        if len(labels) < MIN_BRANCHES or len(set(labels)) < 2:
            raise InputError(
                f"Training needs verdicts on {MIN_BRANCHES} answers that have replies, not all "
                f"the same, and has {len(labels):,}. {_AFTER}"
            )
        return ThreadScorer.train(records, name=name)
    corpus = (record for record, _ in kinds.scored(work.store, source))
    return ReviewScorer.train(corpus, seeds=_seeds(work, source, records), name=name)


def _seeds(work: Work, source: Source, judged: Sequence[Review]) -> list[Seed]:
    aspects = seeds.aspects(work.models, source)
    given = list(seeds.starting_labeller(work.models, source).seeds)
    given += [Seed(seed.text, aspect.name) for aspect in aspects for seed in aspect.seeds]
    given += [Seed(review.text, *label) for review in judged for label in review.labels or ()]
    return [
        seed
        for aspect in aspects
        for seed in [each for each in given if each.aspect == aspect.name]
        or [Seed(aspect.name, aspect.name)]
    ]
