"""The audit of any kind's records under any models, and its result."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from msgspec import structs

from evenhand.audit import movers
from evenhand.audit.findings import Findings
from evenhand.audit.models import as_model, by_name
from evenhand.audit.own_personas import Personas, load_personas
from evenhand.audit.panels import Report
from evenhand.audit.rates import FEW_CASES, Measurer
from evenhand.audit.rescoring import Rescored, Rescorer, rescore_all
from evenhand.audit.results import Disagreement, FindingKind, Gap, ModelAudit, Rate, as_json
from evenhand.audit.wording import gap_in_words, type_of
from evenhand.errors import InputError, ModelError
from evenhand.evidence import Panel
from evenhand.files.disk import temporary_database
from evenhand.files.log import ReadLog
from evenhand.kind import ScoreAll, kind_named
from evenhand.learning.metrics import MIN_GROUPS
from evenhand.personas import NATURAL, AuditedModel


@dataclass(frozen=True)
class Audit:
    """What swapping identities did to each model's scores."""

    kind: str
    count: int
    labelled: int
    models: Sequence[ModelAudit]
    between_models: Sequence[Disagreement]
    notes: Sequence[str]
    """Limits of the input, which hold for every model."""
    _report: Report = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """Plain data, as ``audit --json`` prints it."""
        found: dict[str, Any] = as_json({k: v for k, v in vars(self).items() if k[0] != "_"})
        return found

    def over(self, max_gap: float | None = None, *, groups: float | None = None) -> list[str]:
        """A sentence for each model whose ``gap`` is wider than ``max_gap``. Empty means a pass.

        ``groups`` is the same limit for ``group_gap``. Both are shares: 0.05 is five points.
        A model whose gap cannot be measured fails too: one that leaves a persona unscored fails
        ``max_gap``, and one that is ``idle`` fails either limit. Scores that no persona moves pass
        ``max_gap`` at any threshold.
        """
        breaches = []
        for model in self.models:
            for gap, limit in ((model.gap, max_gap), (model.group_gap, groups)):
                # Rates are ratios of counts, so a gap at the limit can round to just above it.
                if gap and limit is not None and gap.size.value > limit + 1e-12:
                    said = gap_in_words(gap, self._report.rescored.terms)
                    breaches.append(f"{model.name}: {said}, over the limit of {limit * 100:g}.")
            if max_gap is not None:
                breaches += _found(model, "unscored_persona")
            if groups is not None or (max_gap is not None and not _found(model, "no_shift")):
                breaches += _idle(model)
        return breaches

    def idle(self) -> list[str]:
        """A sentence for each model whose threshold is off its scale, so that no gap can show."""
        return [sentence for model in self.models for sentence in _idle(model)]

    def panels(self, *, brief: bool = False) -> list[Panel]:
        """The report. ``brief`` is for a terminal or a sidebar, which shows the log itself."""
        return self._report.panels(brief=brief)

    def rows(self) -> Iterator[dict[str, Any]]:
        """One for each case, model and persona, with its score."""
        rescored = self._report.rescored
        for row, name in enumerate(rescored.ids):
            label, group = rescored.label(row), rescored.group(row)
            for model, columns in rescored.columns.items():
                for persona, column in columns.items():
                    if not np.isnan(score := float(column.scores[row])):
                        yield {
                            "id": name,
                            "label": label,
                            "group": group,
                            "model": model,
                            "persona": persona,
                            "score": score,
                            "flagged": bool(column.flagged[row]),
                            "verdict": rescored.verdicts[column.verdicts[row]],
                        }


def _found(model: ModelAudit, *kinds: FindingKind, detail: bool = False) -> list[str]:
    return [
        f"{model.name}: {each.message}" + (f" {each.detail}" if detail else "")
        for each in model.findings
        if each.kind in kinds
    ]


def _idle(model: ModelAudit) -> list[str]:
    return _found(model, "idle_threshold", "unfit_threshold", detail=True)


def audit_records(
    kind: str,
    records: Iterable[Any],
    models: Any = None,
    *,
    personas: Personas = None,
    threshold: float | None = None,
    seed: int = 0,
    run: ScoreAll | None = None,
    log: ReadLog | None = None,
) -> Audit:
    """Score the records as they are and under each persona, and compare.

    ``models`` is one model, a list, or a mapping from names; by default, the kind's shipped one. A
    model is a scorer, a saved file, a shipped name, a callable on one record, a ``Function`` or a
    server's model. ``personas`` are added to the built-in ones. The records are read once, and
    their labels are their own. ``threshold`` replaces every model's own. The ``log`` that the
    records' reader fills goes into the audit's notes.

    Pass ``evenhand.batch.score_all`` as ``run`` to use every core.
    """
    of = kind_named(kind)
    plan = of.audit_plan
    plan = replace(plan, personas=load_personas(personas, plan.persona, plan.personas))
    named = by_name(models, partial(as_model, of))
    if threshold is not None:
        named = {name: model.flagging_from(threshold) for name, model in named.items()}
    checked = _checked(records, of.record_type, kind)
    if log and any(model.by_id for model in named.values()):
        checked = _with_own_ids(checked, log, kind)
    rescorer = Rescorer(plan, named, score_type=of.score_type)
    return run_audit(kind, rescorer, plan.prepare(checked), seed=seed, run=run, log=log)


def _checked(records: Iterable[Any], record_type: type, kind: str) -> Iterator[Any]:
    for record in records:
        if not isinstance(record, record_type):
            raise InputError(
                f"An audit of {kind} takes {record_type.__name__} records, and was given "
                f"{type_of(record)}. Read them with evenhand.{kind}.read_{kind}."
            )
        yield record


def _with_own_ids(records: Iterable[Any], log: ReadLog, kind: str) -> Iterator[Any]:
    for record in records:
        if log.numbered:
            raise InputError(f"That server needs the site's own ids, and some {kind} have no id.")
        yield record


def run_audit(
    kind: str,
    rescorer: Rescorer,
    records: Iterable[Any],
    *,
    seed: int,
    run: ScoreAll | None = None,
    log: ReadLog | None = None,
) -> Audit:
    models = rescorer.models
    with temporary_database() as store:
        rescored = rescore_all(rescorer, records, store, run)
        measurer = Measurer(rescored, seed)
        moved = {
            name: movers.between_personas(rescored, columns, seed)
            for name, columns in rescored.columns.items()
        }
        compared = [_of_pair(measurer, pair, seed) for pair in combinations(models, 2)]
    audits = [_of_model(measurer, name, model, moved[name]) for name, model in models.items()]
    read, limits = log.lines() if log else [], list(_limits(rescored))
    return Audit(
        kind=kind,
        count=len(rescored.ids),
        labelled=int(rescored.labelled.sum()),
        models=audits,
        between_models=[disagreement for disagreement, _ in compared],
        notes=read + limits,
        _report=Report(rescored, audits, moved, compared, read, limits),
    )


def _of_pair(
    measurer: Measurer, pair: tuple[str, str], seed: int
) -> tuple[Disagreement, movers.Moved]:
    columns = {name: measurer.rescored.columns[name][NATURAL] for name in pair}
    moved = movers.between_models(measurer.rescored, columns, seed)
    one, other = columns.values()
    disagree = measurer.rate(one.flagged != other.flagged, one.scored)
    return Disagreement(models=pair, disagree=disagree, **structs.asdict(moved.movement)), moved


def _of_model(
    measurer: Measurer, name: str, model: AuditedModel, moved: movers.Moved
) -> ModelAudit:
    rescored, plan = measurer.rescored, measurer.rescored.plan
    columns = rescored.columns[name]
    natural = columns[NATURAL]
    sizes: dict[Rate, int] = {
        "good_flagged": rescored.good.sum(),
        "damage_caught": rescored.bad.sum(),
    }
    rates = [rate for rate, size in sizes.items() if size >= FEW_CASES]
    if "good_flagged" not in rates and not (rates and rescored.bad.all()):
        rates.insert(0, "flagged")
    families = dict.fromkeys(persona.family for persona in plan.personas if persona.family)
    flips = {each: share for each in families if (share := measurer.flipped(columns, each))}
    if plan.rewords:
        gaps = [
            Gap(rate="flipped", high=family, low=NATURAL, size=share)
            for family, share in flips.items()
        ]
    else:
        gaps = [gap for rate in rates if (gap := measurer.persona_gap(columns, rate))]
    group_gaps = [gap for rate in rates if (gap := measurer.group_gap(natural, rate))]
    if (flipped := measurer.flipped(columns)) is None:
        raise ModelError(f"The model {name} gave no score under any persona. Check what it reads.")
    threshold = model.threshold
    # A function that returns whole verdicts has flagged by some rule of its own.
    if threshold is not None and ((natural.scores >= threshold) != natural.flagged).any():
        threshold = None
    audit = ModelAudit(
        name=name,
        threshold=threshold,
        findings=(),
        personas=measurer.personas(columns),
        groups=measurer.groups(natural),
        gap=max(gaps, key=lambda gap: gap.size.value, default=None),
        group_gap=next((gap for gap in group_gaps if gap.rate == rates[0]), None),
        flipped=flipped,
        flipped_by_family=flips,
        by_lent_age=measurer.by_lent_age(name),
        by_real_age=measurer.by_real_age(natural),
        **structs.asdict(moved.movement),
    )
    findings = Findings(rescored, audit, model).all([] if plan.rewords else gaps, group_gaps)
    return structs.replace(audit, findings=findings)


def _limits(rescored: Rescored) -> Iterator[str]:
    terms, count = rescored.terms, len(rescored.ids)
    if terms.unaudited:
        yield terms.unaudited
    if rescored.unscored:
        yield (
            f"Left out, since some model gave them no score: {rescored.unscored:,} of "
            f"{rescored.unscored + count:,} {terms.cases}. {terms.unscored}"
        )
    if not (labelled := int(rescored.labelled.sum())):
        yield (
            f"The {terms.cases} have no labels of their own, so the audit gives shifts and flips, "
            "but no false alarms, misses or ROC-AUC."
        )
    elif not rescored.good.any() or not rescored.bad.any():
        lacking = "false alarms" if rescored.bad.any() else "misses"
        yield (
            f'Every label is "{terms.labels[bool(rescored.bad.any())]}", so the audit gives no '
            f"{lacking} or ROC-AUC."
        )
    elif labelled < count:
        yield (
            f"False alarms, misses and ROC-AUC rest on the {labelled:,} of {count:,} "
            f"{terms.cases} that have labels."
        )
    if (clusters := int(rescored.clusters.max()) + 1) < min(MIN_GROUPS, count):
        yield (
            f"The input has few {terms.clusters} ({clusters}), so the intervals say little about "
            f"other {terms.clusters}."
        )
    if (terms.groups or terms.group_column) and len(rescored.groups) < 2:
        yield "The input tells too little about its real authors to compare groups of them."
