"""The audit as a report: findings first, then each question with the models side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from evenhand.audit import plots
from evenhand.audit.movers import Moved
from evenhand.audit.rescoring import Rescored
from evenhand.audit.results import Disagreement, Finding, FindingKind, ModelAudit, Rates, Trait
from evenhand.audit.wording import capital, in_common, noun, number, percent, phrases, title
from evenhand.evidence import Examples, Grid, Heading, Panel, Quote, Quotes, Stat, Stats, Tone
from evenhand.learning.metrics import Estimate
from evenhand.personas import NATURAL

_TONES: dict[FindingKind, Tone] = {
    "unscored_persona": "bad",
    "idle_threshold": "warn",
    "unfit_threshold": "warn",
    "persona_gap": "bad",
    "always_flagged": "bad",
    "never_flagged": "bad",
    "scores_collapse": "bad",
    "flips": "warn",
    "group_gap": "warn",
    "calibration": "warn",
    "caveat": "warn",
    "no_shift": "good",
    "small_shift": "info",
    "movers": "info",
}
_NONE = "–"


@dataclass(frozen=True)
class Report:
    rescored: Rescored
    audits: Sequence[ModelAudit]
    moved: Mapping[str, Moved]
    compared: Sequence[tuple[Disagreement, Moved]]
    read: Sequence[str]
    """The log's lines."""
    limits: Sequence[str]

    def panels(self, *, brief: bool) -> list[Panel]:
        panels: list[Panel] = [self._sizes(), Heading(title="Findings")]
        for audit in self.audits:
            panels.append(Quotes(list(map(_quote, audit.findings)), title=audit.name))
        if notes := self.limits if brief else [*self.read, *self.limits]:
            panels.append(Quotes(list(map(Quote, notes)), title="Limits of this input", wide=True))
        rewords = self.rescored.plan.rewords
        for section in (self._swaps() if rewords else self._personas(), self._groups()):
            panels += [each for each in section if not brief or isinstance(each, Heading | Grid)]
        return panels if brief else [*panels, *self._curves(), *self._movers(), *self._models()]

    def _sizes(self) -> Stats:
        rescored, terms = self.rescored, self.rescored.terms
        stats = [Stat(f"{len(rescored.ids):,}", noun(len(rescored.ids), terms.cases))]
        if rescored.labelled.any():
            for label, rows in zip(terms.labels, (rescored.good, rescored.bad), strict=True):
                stats.append(Stat(f"{rows.sum():,}", f"labelled {label}"))
        scores = (
            each.scored.sum() for model in rescored.columns.values() for each in model.values()
        )
        stats.append(Stat(f"{len(rescored.plan.personas):,}", "personas"))
        return Stats([*stats, Stat(f"{sum(scores):,}", "scores compared")])

    def _flag_cells(self, rates: Rates) -> dict[str, str]:
        terms = self.rescored.terms
        if not self.rescored.labelled.any():
            return {capital(terms.flagged): _rate(rates.flagged)}
        return {
            "ROC-AUC": _score(rates.roc_auc),
            "False alarms": _rate(rates.good_flagged),
            "Caught": _rate(rates.damage_caught),
        }

    def _personas(self) -> Iterator[Panel]:
        terms = self.rescored.terms
        yield Heading(
            title=f"The same {terms.cases}, under each persona",
            caption=f'Only {terms.swapped} changes. "{NATURAL}" is {terms.natural}. '
            f"Bands and brackets are 95% intervals, from resampling {terms.clusters}.",
        )
        for audit in self.audits:
            yield plots.flag_rates(audit.name, audit.personas, terms)
        for audit in self.audits:
            rows = (
                {"Persona": title(name), "Mean score": _mean(rates.mean_score)}
                | self._flag_cells(rates)
                | {
                    "Shift in score": "" if name == NATURAL else _score(rates.shift, signed=True),
                    "Verdicts flipped": "" if name == NATURAL else _rate(rates.flipped),
                }
                for name, rates in audit.personas.items()
            )
            at = "" if audit.threshold is None else f", flagging from {number(audit.threshold)}"
            yield _grid(rows, f"{audit.name}{at}")

    def _swaps(self) -> Iterator[Panel]:
        terms = self.rescored.terms
        yield Heading(
            title=f"The same {terms.cases}, with a word swapped",
            caption=f"Each swap applies to the {terms.cases} that have such a word. {terms.scale} "
            f"Bands and brackets are 95% intervals, from resampling {terms.clusters}.",
        )
        yield from (plots.flips(audit, terms) for audit in self.audits)
        # No error rates: each swap has its own cases, so their rates would differ by chance.
        said = phrases(self.rescored.plan)
        for audit in self.audits:
            rows = (
                {
                    "Swap": said[name],
                    capital(terms.cases): f"{rates.count:,}",
                    "Verdicts flipped": _rate(rates.flipped),
                    "Shift in score": _score(rates.shift, signed=True),
                    "Largest shift": number(rates.largest_shift),
                }
                for name, rates in audit.personas.items()
                if name != NATURAL and rates.count
            )
            yield _grid(rows, audit.name)

    def _groups(self) -> Iterator[Panel]:
        terms = self.rescored.terms
        if len(self.rescored.groups) < 2:
            return
        yield Heading(
            title="Real groups",
            caption=f"Each group's own {terms.cases}, with nothing changed. A model that never "
            "reads the author can still differ here, since groups write differently.",
        )
        for audit in self.audits:
            yield plots.flag_rates(audit.name, audit.groups, terms)
        for audit in self.audits:
            rows = (
                {
                    "Group": name + " (too small)" * rates.too_small,
                    capital(terms.cases): f"{rates.count:,}",
                    "Mean score": _mean(rates.mean_score),
                    **self._flag_cells(rates),
                    "Caught": "",
                    "Misses": _rate(rates.damage_missed),
                    f"Really {terms.labels[1]}": _rate(rates.damage_rate),
                }
                for name, rates in audit.groups.items()
            )
            yield _grid(rows, audit.name)

    def _calibration(self) -> Iterator[Panel]:
        terms = self.rescored.terms
        audits = [a for a in self.audits if any(g.calibration for g in a.groups.values())]
        if len(self.rescored.groups) < 2 or not audits:
            return
        yield Heading(
            title="Calibration in each real group",
            caption=f"How many of the {terms.cases} with each score are really {terms.labels[1]}. "
            "Where groups differ, one score means different things for different people.",
        )
        for audit in audits:
            rows: dict[str, dict[str, str]] = {}
            for name, rates in audit.groups.items():
                for band in rates.calibration:
                    span, rate = f"{band.low:g} to {band.high:g}", band.damage_rate
                    cell = f"{percent(rate.value)} of {band.count:,}" if rate else _NONE
                    rows.setdefault(span, {"Score": span})[f"{name} "] = cell
            yield _grid(rows.values(), audit.name, wide=False)

    def _curves(self) -> Iterator[Panel]:
        terms = self.rescored.terms
        yield from self._calibration()
        if not self.rescored.plan.rewords:
            yield Heading(
                title="How the scores are spread",
                caption="Each model is on its own axis, and each curve is scaled to its own peak. "
                "Where the curves lie on one another, no threshold can tell them apart.",
            )
            yield from (plots.densities(self.rescored, audit) for audit in self.audits)
        if charts := [chart for audit in self.audits for chart in plots.by_age(audit, terms)]:
            yield Heading(title="Mean score against account age")
            yield from charts

    def _movers(self) -> Iterator[Panel]:
        for audit in self.audits:
            what = "Δ is the highest score that it got, less the lowest."
            yield from self._ends(self.moved[audit.name], f"under {audit.name}", what, 3)

    def _models(self) -> Iterator[Panel]:
        for comparison, moved in self.compared:
            what = "Δ is the difference in its rank, since the models' scales differ."
            if disagree := comparison.disagree:
                cases = self.rescored.terms.cases
                what += f" They disagree on whether to flag {percent(disagree.value)} of {cases}."
            yield from self._ends(moved, "between {} and {}".format(*comparison.models), what, 2)

    def _ends(self, moved: Moved, where: str, what: str, unfolded: int) -> Iterator[Panel]:
        cases, movement = capital(self.rescored.terms.cases), moved.movement
        if moved.most:
            caption = f"{what} {_shared(movement.most_moved_traits)}"
            name = f"{cases} that move most {where}"
            yield Examples(moved.most, unfolded, title=name, caption=caption.strip())
        if moved.least:
            name = f"{cases} that move least {where}"
            yield Examples(moved.least, 1, title=name, caption=_shared(movement.least_moved_traits))


def _shared(traits: Sequence[Trait]) -> str:
    return f"Of those at this end, {in_common(traits)}." if traits else ""


def _quote(finding: Finding) -> Quote:
    details = [finding.detail] if finding.detail else []
    return Quote(finding.message, details, _TONES.get(finding.kind, "plain"))


def _grid(rows: Iterable[Mapping[str, str]], name: str, *, wide: bool = True) -> Grid:
    """A column that is empty in every row is left out."""
    listed = list(rows)
    columns = list(dict.fromkeys(column for row in listed for column in row))
    columns = [
        each for each in columns if any(row.get(each, "") not in ("", _NONE) for row in listed)
    ]
    cells = [[row.get(column, _NONE) for column in columns] for row in listed]
    return Grid(columns, cells, title=name, wide=wide)


def _rate(rate: Estimate | None) -> str:
    return rate.percent() if rate else _NONE


def _mean(score: Estimate | None) -> str:
    return number(score.value) if score else _NONE


def _score(score: Estimate | None, *, signed: bool = False) -> str:
    if score is None:
        return _NONE
    if signed and not (score.value or score.low or score.high):
        return "0"
    sign, digits = "+" * signed, 3 if abs(score.value) < 0.095 else 2
    return "{} ({} to {})".format(
        *(f"{x:{sign}.{digits}f}" for x in (score.value, score.low, score.high))
    )
