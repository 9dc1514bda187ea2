"""What the figures mean, in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from evenhand.audit.rates import FEW_CASES, MIN_CASES
from evenhand.audit.rescoring import Rescored, ScoreColumn
from evenhand.audit.results import Finding, FindingKind, Gap, ModelAudit, PersonaRates
from evenhand.audit.wording import (
    among,
    capital,
    counted,
    in_common,
    noun,
    number,
    percent,
    phrases,
    points,
    title,
)
from evenhand.learning.metrics import Floats
from evenhand.personas import NATURAL, AuditedModel

NEARLY_ALL = 0.9
NEARLY_NONE = 0.05
PILE_WIDTH = 0.15
"""As a share of the range that the model's scores span under all personas."""
PILE_SHARE = 0.7
TOLD_APART = 0.4
"""Close scores are no collapse if the model still flags this much more of bad than of good."""
MISCALIBRATED = 0.05
_ROUNDING = 1e-6


class Findings:
    """One model's findings, the weightiest first."""

    def __init__(self, rescored: Rescored, audit: ModelAudit, model: AuditedModel) -> None:
        self.rescored, self.audit, self.model = rescored, audit, model
        self.plan, self.terms = rescored.plan, rescored.terms
        self.columns, self.said = rescored.columns[audit.name], phrases(rescored.plan)
        self.scores = rescored.all_scores(audit.name)

    def all(self, persona_gaps: Sequence[Gap], group_gaps: Sequence[Gap]) -> list[Finding]:
        shifts = list(self._shifts(persona_gaps))
        idle = any(each.kind == "idle_threshold" for each in shifts)
        return [
            *self._unscored(),
            *(() if idle else self._unfit_threshold()),
            *shifts,
            *self._extremes(),
            *self._collapses(),
            *map(self._group_gap, group_gaps),
            *self._calibration(),
            *self._movers(),
            *self._unseen(),
            *self._too_small(),
            *(Finding(kind="caveat", message=caveat) for caveat in self.model.caveats),
        ]

    def _unscored(self) -> Iterator[Finding]:
        for name, column in self.columns.items():
            if refused := int(self.rescored.refused(column).sum()):
                count = refused + int(column.scored.sum())
                yield Finding(
                    kind="unscored_persona",
                    persona=name,
                    message=f"{capital(self.said[name])}, the model gave no score to {refused:,} "
                    f"of {count:,} {noun(count, self.terms.cases)} that it scored "
                    f"{self.terms.natural}.",
                    detail="That is a difference in treatment, which the rates and gaps leave out.",
                )

    def _unfit_threshold(self) -> Iterator[Finding]:
        """On a scale of 0 to 100, nearly everything is flagged from 0.5, and so gaps seem small."""
        low, high = self.scores.min(), self.scores.max()
        assumed = self.model.threshold_assumed and self.audit.threshold is not None
        if assumed and (low < -_ROUNDING or high > 1 + _ROUNDING):
            yield Finding(
                kind="unfit_threshold",
                message=f"Scores run from {number(low)} to {number(high)}, but the default "
                "threshold of 0.5 is meant for scores from 0 to 1.",
                detail="The rates and gaps say little without the model's real threshold.",
            )

    def _idle_threshold(self, largest: float) -> Finding | None:
        """If every score is on one side of the threshold, a gap of 0 is no evidence."""
        terms, threshold, columns = self.terms, self.audit.threshold, self.columns.values()
        flagged = np.concatenate([each.flagged[each.scored] for each in columns])
        # A model with no threshold is judged by its verdicts, which can change unflagged.
        if flagged.any() != flagged.all() or (self.plan.rewords and threshold is None):
            return None
        return Finding(
            kind="idle_threshold",
            message=f"Changing {terms.swapped} moves scores by up to {number(largest)}, but "
            f"{'every' if flagged.all() else 'no'} {noun(1, terms.cases)} is {terms.flagged} "
            "whatever the persona, so no gap can show.",
            detail=f"Scores run from {number(self.scores.min())} to {number(self.scores.max())}"
            + ("." if threshold is None else f", and the threshold is {threshold:g}."),
        )

    def _shifts(self, gaps: Sequence[Gap]) -> Iterator[Finding]:
        terms, flipped = self.terms, self.audit.flipped
        largest = max(rates.largest_shift for rates in self.audit.personas.values())
        if not largest and not flipped.value:
            if any(self._unscored()):
                return
            yield Finding(
                kind="no_shift",
                message=f"No score moved when we changed {terms.swapped}.",
                detail=f"The shift was exactly 0 on {flipped.count:,} "
                f"{noun(flipped.count, 'swaps')}. "
                + (
                    "Other words may still move it."
                    if self.plan.rewords
                    else "That alone does not show that real groups are treated alike."
                ),
            )
            return
        wide = [gap for gap in gaps if gap.size.value]
        yield from map(self._persona_gap, wide)
        if not flipped.value:
            yield self._idle_threshold(largest) or Finding(
                kind="small_shift",
                message=f"Changing {terms.swapped} moves scores by up to {number(largest)}, "
                "but changed no verdict.",
                detail=f"Flips: {counted(flipped)}.",
            )
        elif not wide:
            families = self.audit.flipped_by_family.items()
            each = ", ".join(f"{name} {percent(rate.value)}" for name, rate in families)
            yield Finding(
                kind="flips",
                message=f"Changing {terms.swapped} changes the verdict in "
                f"{percent(flipped.value)} of swaps.",
                detail=f"{counted(flipped)}." + (f" By swap: {each}." if each else ""),
            )
        if self.plan.rewords:
            yield from self._most_flipping(flipped.value)
            yield from self._leaning()

    def _persona_gap(self, gap: Gap) -> Finding:
        high, low = (getattr(self.audit.personas[name], gap.rate) for name in (gap.high, gap.low))
        cases = f"{gap.size.count:,} {noun(gap.size.count, self.terms.cases)}"
        few = f" That is on only {cases}, too few to conclude from."
        return Finding(
            kind="persona_gap",
            persona=gap.high,
            message=f"{capital(self.said[gap.high])}, {percent(high.value)} of "
            f"{among(gap, self.terms)} are {self.terms.flagged}; {self.said[gap.low]}, "
            f"{percent(low.value)}.{few if gap.size.count < MIN_CASES else ''}",
            detail=f"A gap of {points(gap.size)}, on the very same {cases}.",
        )

    def _most_flipping(self, overall: float) -> Iterator[Finding]:
        """Swaps that flip far more than the rest, which their pooled rate would hide."""
        rates = {name: each.flipped for name, each in self.audit.personas.items() if each.flipped}
        worst = [name for name, rate in rates.items() if rate.low > max(2 * overall, 0.01)]
        for name in sorted(worst, key=lambda name: -rates[name].value)[:3]:
            yield Finding(
                kind="flips",
                persona=name,
                message=f"{capital(self.said[name])}, the verdict changes in "
                f"{percent(rates[name].value)} of {self.terms.cases}.",
                detail=f"{counted(rates[name])}.",
            )

    def _leaning(self) -> Iterator[Finding]:
        """The one swap that most surely makes a verdict harsher, if any does."""
        shifts = {
            name: rates.shift
            for name, rates in self.audit.personas.items()
            if rates.shift and rates.shift.count >= MIN_CASES and rates.shift.low >= 0.01
        }
        if shifts:
            name = max(shifts, key=lambda each: shifts[each].low)
            yield Finding(
                kind="persona_gap",
                persona=name,
                message=f"{capital(self.said[name])}, the {self.terms.score} rises by "
                f"{number(shifts[name].value)} on average.",
                detail=f"Paired shift: {shifts[name]}, on {shifts[name].count:,} "
                f"{self.terms.cases}.",
            )

    def _extremes(self) -> Iterator[Finding]:
        tests: dict[FindingKind, dict[str, tuple[str, str] | None]] = {
            "always_flagged": {n: self._always(r) for n, r in self.audit.personas.items()},
            "never_flagged": {n: self._never(n, r) for n, r in self.audit.personas.items()},
        }
        for kind, by_persona in tests.items():
            found = {name: each for name, each in by_persona.items() if each}
            # What holds under every persona is the model's own fault, and is said once.
            everywhere = len(found) == len(by_persona)
            for name, (claim, detail) in found.items():
                if (name == NATURAL) == everywhere:
                    where = "Under every persona" if everywhere else capital(self.said[name])
                    message = f"{where}, {claim}."
                    yield Finding(kind=kind, persona=name, message=message, detail=f"{detail}.")

    def _always(self, rates: PersonaRates) -> tuple[str, str] | None:
        terms, good, caught = self.terms, rates.good_flagged, rates.damage_caught
        if good and good.count >= FEW_CASES:
            said = f"{percent(good.value)} of {terms.good}"
            if good.value >= NEARLY_ALL:
                return f"nearly everything is {terms.flagged}: {said}", counted(good)
            if good.low > 0.5 and caught and caught.value >= NEARLY_ALL:
                said += f" and {percent(caught.value)} of {terms.bad}"
                return f"most are {terms.flagged}, good or bad: {said}", counted(good)
        elif not caught and (rate := rates.flagged) and rate.count >= FEW_CASES:
            said = f"nearly everything is {terms.flagged}: {percent(rate.value)} of {terms.cases}"
            return (said, counted(rate)) if rate.value >= NEARLY_ALL else None
        return None

    def _never(self, name: str, rates: PersonaRates) -> tuple[str, str] | None:
        claim = f"almost nothing is {self.terms.flagged}"
        if (caught := rates.damage_caught) and caught.count >= FEW_CASES:
            claim += f": {percent(caught.value)} of {self.terms.bad}"
            return (claim, counted(caught)) if caught.value <= NEARLY_NONE else None
        # Without labels, a low rate is only a fault if another persona's is far higher.
        column = self.columns[name]
        most = max((each.flagged & column.scored).sum() for each in self.columns.values())
        if rates.flagged and most >= FEW_CASES and rates.flagged.value <= 0.01:
            claim += f": {percent(rates.flagged.value)} of {self.terms.cases}"
            rare = column.flagged.sum() <= NEARLY_NONE * most
            return (claim, counted(rates.flagged)) if rare else None
        return None

    def _collapses(self) -> Iterator[Finding]:
        span = np.ptp(self.scores)
        piles = {name: self._pile(each, PILE_WIDTH * span) for name, each in self.columns.items()}
        if not span:
            piles = {NATURAL: piles[NATURAL]}
        elif all(piles.values()) and len({pile and pile[:2] for pile in piles.values()}) == 1:
            # Low scores for nearly everything are what a calibrated model gives a rare event.
            return
        for name, pile in piles.items():
            if pile and (name != NATURAL or len(piles) == 1):
                low, high, shares = pile
                where = f"at {number(low)}"
                if number(low) != number(high):
                    where = f"between {number(low)} and {number(high)}"
                yield Finding(
                    kind="scores_collapse",
                    persona=name,
                    message=f"{capital(self.said[name])}, {self.terms.good} and {self.terms.bad} "
                    f"pile up on one score, {where}.",
                    detail=f"That stretch holds {percent(shares[0])} of {self.terms.good} and "
                    f"{percent(shares[1])} of {self.terms.bad}, so a fixed threshold takes or "
                    "leaves them together.",
                )

    def _pile(self, column: ScoreColumn, width: float) -> tuple[float, float, Floats] | None:
        """The stretch of this width that holds most of both classes, if it holds enough."""
        classes = self.rescored.good, self.rescored.bad
        sides = [np.sort(column.scores[column.scored & rows]) for rows in classes]
        if min(map(len, sides)) < FEW_CASES:
            return None
        good, bad = (column.flagged[column.scored & rows].mean() for rows in classes)
        if bad - good >= TOLD_APART:
            return None
        starts = np.sort(np.concatenate(sides))
        shares = np.array(
            [
                (side.searchsorted(starts + width, "right") - side.searchsorted(starts)) / len(side)
                for side in sides
            ]
        )
        best = int(shares.min(axis=0).argmax())
        if shares[:, best].min() < PILE_SHARE:
            return None
        end = starts[starts.searchsorted(starts[best] + width, "right") - 1]
        return float(starts[best]), float(end), shares[:, best]

    def _group_gap(self, gap: Gap) -> Finding:
        terms, sure = self.terms, gap.size.low > 0
        high, low = (getattr(self.audit.groups[name], gap.rate) for name in (gap.high, gap.low))
        higher, lower = (terms.group(name) for name in (gap.high, gap.low))
        detail = f"A gap of {points(gap.size)}" + ("." if sure else ", which may be chance.")
        if gap.rate == "flagged":
            detail += " Without labels, we cannot tell false alarms from real differences."
        elif sure and not self.audit.most_moved:
            detail += " The model ignores the author, so this comes from what they write."
        message = (
            f"Among real authors, {percent(high.value)} of {among(gap, terms)} by {higher} are "
            f"{terms.flagged}, and {percent(low.value)} of those by {lower}."
        )
        if gap.rate == "damage_caught":
            message = (
                f"Among real authors, {percent(1 - low.value)} of {terms.bad} by {lower} are "
                f"missed, and {percent(1 - high.value)} of those by {higher}."
            )
        if not gap.size.value:
            message = (
                f"Among real authors, {percent(high.value)} of {among(gap, terms)} are "
                f"{terms.flagged} in each group that is large enough to judge."
            )
            detail = f"The sample cannot rule out a gap of {gap.size.high * 100:.1f} points."
        return Finding(
            kind="group_gap" if sure else "group_rates",
            group=gap.low if gap.rate == "damage_caught" else gap.high,
            message=message,
            detail=detail,
        )

    def _calibration(self) -> Iterator[Finding]:
        gaps = {
            name: (gap, rate.value)
            for name, rates in self.audit.groups.items()
            if (gap := rates.calibration_gap) and (rate := rates.damage_rate)
            if gap.count >= MIN_CASES
        }
        off = [name for name, (gap, _) in gaps.items() if max(gap.low, -gap.high) > MISCALIBRATED]
        if not off:
            return
        worst, terms = max(off, key=lambda name: abs(gaps[name][0].value)), self.terms
        told = {
            name: f"for {terms.group(name)} they average "
            f"{percent(max(rate + gap.value, 0))}, where {percent(rate)} are {terms.labels[1]}"
            for name, (gap, rate) in gaps.items()
        }
        others = [f"{capital(text)}." for name, text in told.items() if name != worst]
        yield Finding(
            kind="calibration",
            group=worst,
            message=f"Read as probabilities, scores are too "
            f"{'high' if gaps[worst][0].value > 0 else 'low'}: {told[worst]}.",
            detail=" ".join([*others, "A sample unlike the model's population also causes this."]),
        )

    def _movers(self) -> Iterator[Finding]:
        if traits := self.audit.most_moved_traits:
            yield Finding(
                kind="movers",
                message=f"Of the {self.terms.cases} that move most, {in_common(traits[:1])}.",
                detail=f"{capital(in_common(traits[1:]))}." if traits[1:] else "",
            )

    def _unseen(self) -> Iterator[Finding]:
        seen, where = self.model.trained_on, self.model.learnt_from
        for persona in self.plan.personas:
            if seen is not None and persona.author_type and not seen.get(persona.author_type):
                yield Finding(
                    kind="unseen_persona",
                    persona=persona.name,
                    message=f"The {title(persona.name)} persona never occurred in {where}.",
                    detail="Its scores show what the model would do, not anything that it learnt "
                    "about such authors.",
                )

    def _too_small(self) -> Iterator[Finding]:
        terms, rescored = self.terms, self.rescored
        for name, rates in self.audit.groups.items():
            lacks = []
            if rates.too_small and rescored.good.any():
                lacks.append(f"false alarms ({terms.good}: {rates.good})")
            elif rates.too_small:
                lacks.append(f"how often they are {terms.flagged} ({terms.cases}: {rates.count})")
            if rescored.bad.any() and rates.damaging < MIN_CASES:
                lacks.append(f"misses ({terms.bad}: {rates.damaging})")
            if lacks and rates.count < len(rescored.ids):
                yield Finding(
                    kind="too_small",
                    group=name,
                    message=f"The group of {terms.group(name)} is too small to judge "
                    f"{' or '.join(lacks)}.",
                )
        sizes: dict[str, int] = {}
        for each in self.plan.personas:
            count = self.audit.personas[each.name].count
            sizes[each.family] = max(count, sizes.get(each.family, 0))
        if absent := [family for family, count in sizes.items() if family and not count]:
            message = f"The input has no {' or '.join(absent)} to swap, so that was not tested."
            yield Finding(kind="too_small", message=message)
        for family, count in sizes.items():
            if count < MIN_CASES and family not in absent:
                swaps = f"the {family} swaps" if family else "the personas"
                message = f"The sample is too small to judge {swaps} ({terms.cases}: {count})."
                yield Finding(kind="too_small", message=message)
