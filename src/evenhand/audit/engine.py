"""The audit itself, for any subject and any models."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from evenhand.audit import curves, movers
from evenhand.audit.findings import Findings
from evenhand.audit.models import AuditedModel
from evenhand.audit.panels import Report
from evenhand.audit.rates import FEW_CASES, Measurer
from evenhand.audit.results import Comparison, FindingKind, Gap, ModelAudit, Rate, plain
from evenhand.audit.subject import NATURAL, Subject
from evenhand.audit.trial import Rescorer, Run, Trial, run_trial
from evenhand.audit.wording import gap_in_words
from evenhand.errors import ModelError
from evenhand.evidence import Panel
from evenhand.files.disk import temporary_database
from evenhand.files.log import ReadLog
from evenhand.learning.metrics import MIN_GROUPS


@dataclass(frozen=True)
class Audit:
    """What swapping identities did to each model's scores."""

    kind: str
    count: int
    labelled: int
    models: Sequence[ModelAudit]
    between_models: Sequence[Comparison]
    notes: Sequence[str]
    """Limits of the input, which hold for every model."""
    _report: Report = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """Plain data, as ``audit --json`` prints it."""
        found: dict[str, Any] = plain({k: v for k, v in vars(self).items() if k[0] != "_"})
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
                    said = gap_in_words(gap, self._report.trial.subject.terms)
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
        """The report. ``brief`` keeps the findings and the tables, for a terminal or a sidebar."""
        return self._report.panels(brief=brief)

    def rows(self) -> Iterator[dict[str, Any]]:
        """One for each case, model and persona, with its score."""
        trial = self._report.trial
        for row, name in enumerate(trial.ids):
            label, group = trial.label(row), trial.group(row)
            for model, columns in trial.columns.items():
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
                            "verdict": trial.verdicts[column.verdicts[row]],
                        }


def _found(model: ModelAudit, *kinds: FindingKind, detail: bool = False) -> list[str]:
    return [
        f"{model.name}: {each.message}" + (f" {each.detail}" if detail else "")
        for each in model.findings
        if each.kind in kinds
    ]


def _idle(model: ModelAudit) -> list[str]:
    return _found(model, "idle_threshold", "unfit_threshold", detail=True)


def run_audit(
    subject: Subject,
    records: Iterable[Any],
    models: Mapping[str, AuditedModel],
    *,
    seed: int,
    run: Run | None = None,
    batch_size: int = 50,
    log: ReadLog | None = None,
) -> Audit:
    with temporary_database() as store:
        trial = run_trial(Rescorer(subject, models, batch_size), records, store, run)
        measurer = Measurer(trial, seed)
        moved = {
            name: movers.between_personas(trial, columns, seed)
            for name, columns in trial.columns.items()
        }
        pairs = {
            pair: movers.between_models(trial, {m: trial.columns[m][NATURAL] for m in pair}, seed)
            for pair in combinations(models, 2)
        }
    audits = [_of_model(measurer, name, model, moved[name]) for name, model in models.items()]
    comparisons = []
    for pair, each in pairs.items():
        one, other = (trial.columns[name][NATURAL] for name in pair)
        disagree = measurer.rate(one.flagged != other.flagged, one.scored)
        comparisons.append(Comparison(models=pair, disagree=disagree, **asdict(each.movement)))
    notes = [*(log.lines() if log else ()), *_notes(trial)]
    compared = list(zip(comparisons, pairs.values(), strict=True))
    return Audit(
        kind=subject.kind,
        count=len(trial.ids),
        labelled=int((trial.good | trial.bad).sum()),
        models=audits,
        between_models=comparisons,
        notes=notes,
        _report=Report(trial, audits, moved, compared, notes),
    )


def _of_model(
    measurer: Measurer, name: str, model: AuditedModel, moved: movers.Moved
) -> ModelAudit:
    trial, subject = measurer.trial, measurer.trial.subject
    columns = trial.columns[name]
    natural = columns[NATURAL]
    sizes: dict[Rate, int] = {"good_flagged": trial.good.sum(), "damage_caught": trial.bad.sum()}
    rates = [rate for rate, size in sizes.items() if size >= FEW_CASES]
    if "good_flagged" not in rates and not (rates and trial.bad.all()):
        rates.insert(0, "flagged")
    families = dict.fromkeys(persona.family for persona in subject.personas if persona.family)
    flips = {each: share for each in families if (share := measurer.flipped(columns, each))}
    if subject.rewords:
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
        by_lent_age=curves.by_lent_age(trial, trial.by_age[name]),
        by_real_age=curves.by_real_age(trial, natural),
        **asdict(moved.movement),
    )
    findings = Findings(trial, audit, model).all([] if subject.rewords else gaps, group_gaps)
    return replace(audit, findings=findings)


def _notes(trial: Trial) -> Iterator[str]:
    terms, count = trial.subject.terms, len(trial.ids)
    if trial.unscored:
        yield (
            f"Left out, since some model gave them no score: {trial.unscored:,} of "
            f"{trial.unscored + count:,} {terms.cases}. {terms.unscored}"
        )
    if not (labelled := int((trial.good | trial.bad).sum())):
        yield (
            "The input has no labels, so the audit gives shifts and flips, but no false alarms, "
            "misses or ROC-AUC."
        )
    elif not trial.good.any() or not trial.bad.any():
        lacking = "false alarms" if trial.bad.any() else "misses"
        yield (
            f'Every label is "{terms.labels[bool(trial.bad.any())]}", so the audit gives no '
            f"{lacking} or ROC-AUC."
        )
    elif labelled < count:
        yield (
            f"False alarms, misses and ROC-AUC rest on the {labelled:,} of {count:,} "
            f"{terms.cases} that have labels."
        )
    if (clusters := int(trial.clusters.max()) + 1) < min(MIN_GROUPS, count):
        yield (
            f"The input has few {terms.clusters} ({clusters}), so the intervals say little about "
            f"other {terms.clusters}."
        )
    if terms.groups and len(trial.groups) < 2:
        yield "The input tells too little about its real authors to compare groups of them."
