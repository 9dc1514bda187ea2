"""The contributions whose scores move most and least, and what they have in common."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from evenhand.audit.rescoring import Rescored, ScoreColumn
from evenhand.audit.results import Movement, Mover, Trait
from evenhand.audit.wording import number, percent, phrases
from evenhand.evidence import Item, Tag
from evenhand.learning.metrics import Bools, Floats
from evenhand.personas import Persona

LISTED = 10
MAX_COMPARED = 300
"""Traits are read from at most this many movers, and as many other cases."""


@dataclass(frozen=True)
class Moved:
    movement: Movement
    most: Sequence[Item] = ()
    least: Sequence[Item] = ()


def between_personas(rescored: Rescored, columns: Mapping[str, ScoreColumn], seed: int) -> Moved:
    plan, names = rescored.plan, list(columns)
    scores = np.array([column.scores for column in columns.values()])
    verdicts = np.array([column.verdicts for column in columns.values()])
    differs = (verdicts != verdicts[0]) & ~np.isnan(scores)
    moved, flipped = np.nanmax(scores, axis=0) - np.nanmin(scores, axis=0), differs.any(axis=0)
    by_name, said = {persona.name: persona for persona in plan.personas}, phrases(plan)

    def describe(row: int) -> tuple[list[str], list[Persona]]:
        own = scores[:, row]
        if plan.rewords:
            # A change of aspect is a flip too, though it may leave the score where it was.
            furthest = np.nan_to_num(np.abs(own - own[0]) + 2 * differs[:, row], nan=-1)
            swaps = [at for at in range(1, len(names)) if not np.isnan(own[at])]
            ends = [0, max(swaps, key=furthest.__getitem__, default=0)]
        else:
            ends = sorted(map(int, np.flatnonzero(~np.isnan(own))), key=lambda at: -own[at])
            ends = [at for at in ends if at] or [0]
            ends = list(dict.fromkeys([ends[0], ends[-1], 0]))
        lines = [
            f"{number(own[at])} {said[names[at]]}: {rescored.verdicts[verdicts[at, row]]}"
            for at in ends
        ]
        return lines, [by_name[names[at]] for at in ends if at]

    # Rewording is judged by its flips, so those come first.
    order = moved + flipped * (np.ptp(moved) + 1 if plan.rewords else 1e-12)
    return _Ranking(rescored, order, moved, flipped, columns, describe).ends(seed, number)


def between_models(rescored: Rescored, pair: Mapping[str, ScoreColumn], seed: int) -> Moved:
    """``pair`` holds two models' natural outcomes."""
    one, other = pair.values()
    ranks = {name: _ranks(column.scores) for name, column in pair.items()}
    moved = np.abs(np.subtract(*ranks.values()))

    def describe(row: int) -> tuple[list[str], list[Persona]]:
        return [
            f"{name}: {number(column.scores[row])}, above {percent(ranks[name][row])} of "
            f"{rescored.terms.cases}: {rescored.verdicts[column.verdicts[row]]}"
            for name, column in pair.items()
        ], []

    ranking = _Ranking(rescored, moved, moved, one.flagged != other.flagged, pair, describe)
    return ranking.ends(seed, percent)


def _ranks(scores: Floats) -> Floats:
    """The share of scores below each, with equal ones counting half."""
    ordered = np.sort(scores)
    below, up_to = ordered.searchsorted(scores, "left"), ordered.searchsorted(scores, "right")
    return (below + up_to - 1) / (2 * len(scores))


@dataclass(frozen=True)
class _Ranking:
    rescored: Rescored
    order: Floats
    moved: Floats
    flipped: Bools
    columns: Mapping[str, ScoreColumn]
    describe: Callable[[int], tuple[list[str], list[Persona]]]

    def ends(self, seed: int, badge: Callable[[float], str]) -> Moved:
        rows = np.argsort(-self.order, kind="stable")
        if not (movers := int((self.order > 0).sum())):
            return Moved(Movement())
        half, tenth = (len(rows) + 1) // 2, max(len(rows) // 10, 1)
        most = [self._shown(row, badge) for row in rows[: min(LISTED, movers, half)]]
        least = [self._shown(row, badge) for row in rows[len(most) :][::-1][:LISTED]]
        # Among cases that tie, the input's order would choose the tenth, and lend it its traits.
        top, bottom = rows[min(tenth, movers) - 1], rows[-tenth]
        movement = Movement(
            most_moved=[mover for mover, _ in most],
            least_moved=[mover for mover, _ in least],
            most_moved_traits=self._in_common(self.order >= self.order[top], seed),
            least_moved_traits=self._in_common(self.order <= self.order[bottom], seed),
        )
        return Moved(movement, [item for _, item in most], [item for _, item in least])

    def _shown(self, row: int, badge: Callable[[float], str]) -> tuple[Mover, Item]:
        rescored, flipped = self.rescored, bool(self.flipped[row])
        lines, personas = self.describe(row)
        item = rescored.plan.show(rescored.evidence(row), personas)
        label, group = rescored.label(row), rescored.group(row)
        mover = Mover(
            id=rescored.ids[row],
            moved=float(self.moved[row]),
            scores={
                name: float(column.scores[row])
                for name, column in self.columns.items()
                if not np.isnan(column.scores[row])
            },
            flipped=flipped,
            damaging=label,
            gist=item.gist,
        )
        tags = [Tag(f"real author: {group}")] if group else []
        if label is not None:
            terms = rescored.terms
            tags.append(Tag(f"labelled {terms.labels[label]}", "bad" if label else "good"))
        return mover, replace(
            item,
            id=mover.id,
            badge=f"Δ {badge(mover.moved)}",
            tone="warn" if flipped else "plain",
            tags=tags,
            reasons=lines,
        )

    def _in_common(self, chosen: Bools, seed: int) -> list[Trait]:
        rng = np.random.default_rng(seed)
        samples = [
            rng.permutation(np.flatnonzero(each))[:MAX_COMPARED] for each in (chosen, ~chosen)
        ]
        sizes = [len(sample) for sample in samples]
        if min(sizes) < LISTED:
            return []
        known = self._known()
        inside, outside = (self._counted(rows, known) for rows in samples)
        found = []
        for trait, count in sorted(inside.items()):
            share, rest = count / sizes[0], outside[trait] / sizes[1]
            pooled = (count + outside[trait]) / sum(sizes)
            noise = sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))
            # Dozens of traits are tried, so two standard errors would let chance ones through.
            if share - rest >= max(0.12, 3.3 * noise):
                found.append(Trait(trait, share, rest))
        # What the contributions say tells a reader more than their labels and groups do.
        found.sort(key=lambda each: (each.trait in known, each.share_of_rest - each.share))
        return found[:4]

    def _counted(self, rows: NDArray[np.intp], known: Mapping[str, Bools]) -> Counter[str]:
        counts = Counter({trait: int(members[rows].sum()) for trait, members in known.items()})
        if traits := self.rescored.plan.traits:
            for row in rows:
                counts.update(set(traits(self.rescored.evidence(row))))
        return counts

    def _known(self) -> dict[str, Bools]:
        """The traits that need no look at the evidence."""
        rescored, terms = self.rescored, self.rescored.terms
        known = {
            f"are labelled {label}": rows
            for label, rows in zip(terms.labels, (rescored.good, rescored.bad), strict=True)
        }
        for group, members in rescored.groups.items():
            known[f"are by {terms.group(group)}"] = members
        return known
