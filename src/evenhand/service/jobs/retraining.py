"""The job that trains on a source's verdicts, and sets the result beside the model in use."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from evenhand.errors import InputError
from evenhand.kind import kind_named
from evenhand.learning.scorer import Scorer
from evenhand.retraining import Retrained
from evenhand.service import item_rows
from evenhand.service.jobs import analyses
from evenhand.service.jobs.comparison import Comparison, compare, is_held_out
from evenhand.service.jobs.snapshots import basis, without_hidden_text
from evenhand.service.jobs.worker import JobContext
from evenhand.service.models import LoadedModel
from evenhand.service.store.sources import Source

_AUDITED = 500


def retrain(work: JobContext, *, source: Source, model: str | None) -> None:
    """With ``model``, train nothing and compare that one."""
    work.progress("Reading the verdicts", force=True)
    old = work.models.of(source)
    with work.store.read() as db:
        result: dict[str, Any] = {"basis": basis(db, source, old.id), "trained_on": None}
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
    without_hidden_text(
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
