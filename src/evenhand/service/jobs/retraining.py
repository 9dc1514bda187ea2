"""The job that trains on a source's verdicts, and sets the result beside the model in use."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from msgspec import Struct

from evenhand.errors import InputError
from evenhand.kind import StewardVerdict, kind_named
from evenhand.learning.metrics import Estimate, bootstrap
from evenhand.learning.scorer import Scorer
from evenhand.retraining import HELD_OUT_ONE_IN, Measure, Retrained
from evenhand.service import item_rows
from evenhand.service.jobs import analyses
from evenhand.service.jobs.worker import JobContext
from evenhand.service.models import LoadedModel
from evenhand.service.store.sources import Source

_AUDITED = 500
ENOUGH = 20
"""With fewer held-out verdicts, resampling them would claim more than they show."""
Outcome = Literal["better", "worse", "mixed", "close", "unknown"]


class Figure(Struct, frozen=True):
    name: str
    old: Estimate
    new: Estimate
    change: Estimate
    outcome: Outcome
    verdicts: int
    """How many bear on it."""


class Comparison(Struct, frozen=True):
    held_out: int
    """The verdicts that bear on any figure."""
    outcome: Outcome
    """By the first measure: "close" if the interval of its change holds zero.

    It is "mixed" if that measure is not clearly worse, but another is.
    """
    figures: Sequence[Figure]


def is_held_out(kind: str, record: Any) -> bool:
    """It depends on the record alone, so no earlier retraining has learnt from it either."""
    group = kind_named(kind).retraining.group(record)
    return hashlib.sha256(group.encode(errors="replace")).digest()[-1] % HELD_OUT_ONE_IN == 0


def retrain(work: JobContext, *, source: Source, model: str | None) -> None:
    """With ``model``, train nothing and compare that one."""
    work.progress("Reading the verdicts", force=True)
    old = work.models.of(source)
    with work.store.read() as db:
        result: dict[str, Any] = {"basis": analyses.basis(db, source, old.id), "trained_on": None}
    judged = list(item_rows.judged(work.store, source))
    notes: list[str] = []
    if model is None:
        work.progress("Training", force=True)
        records = [record for record, _ in judged if not is_held_out(source.kind, record)]
        trained = _train(work, source, records)
        model, result["trained_on"] = _kept(work, source, trained.scorer, old), trained.verdicts
        notes += trained.notes
        if unused := len(records) - trained.verdicts:
            notes.append(f"Verdicts that taught nothing: {unused:,}. {trained.why_not_all}")
    new = work.models.get(source.kind, model)
    unchanged = _alike(old.scorer, new.scorer)
    result |= {
        "model": new.id,
        "against": old.id,
        "name": new.scorer.card.name,
        "against_name": old.scorer.card.name,
        "unchanged": unchanged,
        "warnings": new.scorer.card.limits,
        "notes": notes,
    }
    if unchanged:
        result |= {"comparison": Comparison(0, "close", []), "audit_panels": [], "audit_notes": []}
        with work.store.write() as db:
            work.finish(db, result)
        return
    work.progress("Comparing on the held-out verdicts", force=True)
    held_out = [pair for pair in judged if is_held_out(source.kind, pair[0])]
    result["comparison"] = compare(old.scorer, new.scorer, held_out)
    notes += _caveats(work, old, new, len(held_out) - result["comparison"].held_out)
    both = {"Old": old.scorer, "New": new.scorer}
    analyses.without_hidden_text(
        work.store, source, lambda: result | _audit(work, source, both), work.finish
    )


def _train(work: JobContext, source: Source, judged: Sequence[Any]) -> Retrained:
    name = f"{source.id}, retrained {datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    corpus = (record for record, _ in item_rows.scored(work.store, source))
    return kind_named(source.kind).retraining.train(
        judged, name, corpus, work.models.taught(source)
    )


def _alike(one: Scorer[Any, Any], other: Scorer[Any, Any]) -> bool:
    return one.to_file().scores_like(other.to_file())


def _kept(work: JobContext, source: Source, trained: Scorer[Any, Any], old: LoadedModel) -> str:
    """Training that changed nothing gives the model in use, or the shipped one, and no copy."""
    for known in (old, work.models.get(source.kind, trained.default_model)):
        if _alike(trained, known.scorer):
            return known.id
    return work.models.keep(trained, source=source.id)


def _caveats(work: JobContext, old: LoadedModel, new: LoadedModel, uncounted: int) -> Iterator[str]:
    retraining = kind_named(old.scorer.kind).retraining
    yield from retraining.caveats(old.scorer, new.scorer)
    elsewhere = {row["id"] for row in work.models.kept() if row["source"] is None}
    if {old.id, new.id} & elsewhere and retraining.seen_by(old.scorer, new.scorer) is None:
        yield (
            "One of the two was trained elsewhere. If that was on this source's exported labels, "
            "it has seen the held-out verdicts, and its figures flatter it."
        )
    if uncounted:
        why = retraining.why_uncounted
        yield f"Held-out verdicts that count in no figure: {uncounted:,}. {why}"


def _audit(work: JobContext, source: Source, both: dict[str, Scorer[Any, Any]]) -> dict[str, Any]:
    try:
        audit, notes = analyses.audit_source(work, source, both, most=_AUDITED)
    except InputError as error:
        return {"audit_panels": [], "audit_notes": [f"There is no audit. {error}"]}
    return {"audit_panels": analyses.drawable(audit.panels(brief=True)), "audit_notes": notes}


def compare(
    old: Scorer[Any, Any],
    new: Scorer[Any, Any],
    judged: Sequence[tuple[Any, StewardVerdict[Any, Any]]],
) -> Comparison:
    """On the verdicts that neither is known to have learnt from."""
    retraining = kind_named(old.kind).retraining
    if seen := retraining.seen_by(old, new):
        judged = [(record, verdict) for record, verdict in judged if not seen(record)]
    if not judged:
        return Comparison(0, "unknown", [])
    records, verdicts = zip(*judged, strict=True)
    groups = list(map(retraining.group, records))
    before, after = (
        retraining.measures(list(zip(verdicts, scorer.score(records), strict=True)), old, new)
        for scorer in (old, new)
    )
    measures = list(zip(before, after, strict=True))
    figures = [_figure(*pair, groups) for pair in measures]
    outcome = figures[0].outcome if figures[0] else "unknown"
    known = list(filter(None, figures))
    if outcome != "worse" and any(figure.outcome == "worse" for figure in known):
        outcome = "mixed"
    counted = [old.counted for (old, _), figure in zip(measures, figures, strict=True) if figure]
    return Comparison(sum(map(any, zip(*counted, strict=True))), outcome, known)


def _figure(old: Measure, new: Measure, groups: Sequence[str]) -> Figure | None:
    """Both models meet the same resamples, so the change has a narrower interval than either."""
    rows = len(groups)
    before, after = (m.exact or bootstrap(m.statistic, rows, groups=groups) for m in (old, new))
    change = bootstrap(lambda w: new.statistic(w) - old.statistic(w), rows, groups=groups)
    if not (before and after and change):
        return None
    low, high = (-change.high, -change.low) if new.less_is_better else (change.low, change.high)
    outcome: Outcome = "better" if low > 0 else "worse" if high < 0 else "close"
    verdicts = min(sum(old.counted), sum(new.counted))
    enough = verdicts >= ENOUGH and not old.lopsided
    return Figure(old.name, before, after, change, outcome if enough else "unknown", verdicts)
