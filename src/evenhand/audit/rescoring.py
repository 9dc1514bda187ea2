"""Score every record under every persona, keeping numbers in memory and evidence on disk."""

import math
import pickle
import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.audit.wording import noun, type_of
from evenhand.errors import InputError, ModelError
from evenhand.kind import ScoreAll
from evenhand.learning.metrics import Bools, Floats, Places, group_numbers
from evenhand.learning.scorer import batched
from evenhand.personas import (
    NATURAL,
    UNSWAPPED,
    AuditedModel,
    AuditPlan,
    Case,
    Outcome,
    Persona,
    Terms,
)

CaseOutcomes = tuple[Case, list[list[Outcome | None]]]
"""A case, and its outcomes by model and then by persona, the natural one first."""
_LARGEST_SCORE = 1e100
_NUMBERS = (float, int, np.floating, np.integer, np.bool_)


@dataclass(frozen=True)
class ScoreColumn:
    """One model's outcomes under one persona, a row for each case."""

    scores: Floats
    """NaN where the persona does not apply, or the model gave no score."""
    flagged: Bools
    verdicts: NDArray[np.int32]
    """Places in ``Rescored.verdicts``."""

    @property
    def scored(self) -> Bools:
        return ~np.isnan(self.scores)


@dataclass(frozen=True)
class Rescored:
    """Every case that all the models scored."""

    plan: AuditPlan[Any, Any]
    ids: list[str]
    good: Bools
    bad: Bools
    """An unlabelled case is neither good nor bad."""
    clusters: Places
    groups: dict[str, Bools]
    age_seconds: Floats
    columns: dict[str, dict[str, ScoreColumn]]
    """By model, then by persona."""
    by_age: dict[str, list[ScoreColumn]]
    verdicts: list[str]
    unscored: int
    store: sqlite3.Connection

    @property
    def terms(self) -> Terms:
        return self.plan.terms

    @property
    def labelled(self) -> Bools:
        return self.good | self.bad

    def all_scores(self, model: str) -> Floats:
        """Under every persona."""
        return np.concatenate([each.scores[each.scored] for each in self.columns[model].values()])

    def refused(self, column: ScoreColumn) -> Bools:
        """The cases to which the persona applies, but which got no score under it."""
        applies = np.array(self.verdicts) != UNSWAPPED.verdict
        refused: Bools = applies[column.verdicts] & ~column.scored
        return refused

    def label(self, row: int) -> bool | None:
        return bool(self.bad[row]) if self.bad[row] or self.good[row] else None

    def group(self, row: int) -> str | None:
        return next((name for name, members in self.groups.items() if members[row]), None)

    def evidence(self, row: int) -> Any:
        found = self.store.execute("SELECT data FROM evidence WHERE rowid = ?", (int(row) + 1,))
        return pickle.loads(found.fetchone()[0])


@dataclass(frozen=True)
class Rescorer:
    """Has the part of a scorer's interface that sharing batches among processes needs."""

    plan: AuditPlan[Any, Any]
    models: Mapping[str, AuditedModel]
    score_type: type | None = None
    batch_size: int = 50

    def score_batch(self, marked: Sequence[tuple[Any, bool]]) -> list[list[CaseOutcomes]]:
        """Each record's rows. A record that is marked True is also scored at every account age."""
        personas, ages = self.plan.personas, self.plan.ages.values()
        rows = {
            aged: self._rows(
                [record for record, mark in marked if mark == aged],
                [*personas, *ages] if aged else personas,
            )
            for aged in (False, True)
        }
        return [next(rows[aged]) for _, aged in marked]

    def _rows(
        self, records: list[Any], personas: Sequence[Persona]
    ) -> Iterator[list[CaseOutcomes]]:
        if not records:
            return
        answers = {name: model.rescore(records, personas) for name, model in self.models.items()}
        for at, record in enumerate(records):
            read = [
                [self._outcome(row[at], name) for row in rows] for name, rows in answers.items()
            ]
            yield [
                (case, [[_of_case(each, case) for each in model] for model in read])
                for case in self.plan.cases(record)
            ]

    def _outcome(self, answer: Any, name: str) -> Any:
        plan = self.plan
        if answer is None or isinstance(answer, Outcome):
            return answer
        if isinstance(answer, _NUMBERS) and abs(float(answer)) < _LARGEST_SCORE:
            threshold = self.models[name].threshold
            flagged = bool(answer >= (0.5 if threshold is None else threshold))
            return Outcome.of(float(answer), flagged)
        if plan.outcomes and self.score_type and isinstance(answer, self.score_type):
            return plan.outcomes(answer)
        if plan.several_cases and isinstance(answer, Mapping):
            return {key: self._outcome(each, name) for key, each in answer.items()}
        found = answer if isinstance(answer, _NUMBERS) else type_of(answer)
        raise ModelError(
            f"The model {name} returned {found} as a score. Return a number, higher for "
            "what should be flagged, or None for a record that it cannot score."
        )


def _of_case(outcome: Outcome | Mapping[str, Outcome] | None, case: Case) -> Outcome | None:
    if outcome is None or isinstance(outcome, Outcome):
        return outcome
    return outcome.get(case.key or case.id)


def rescore_all(
    rescorer: Rescorer, records: Iterable[Any], store: sqlite3.Connection, run: ScoreAll | None
) -> Rescored:
    plan = rescorer.plan
    marked = ((record, _is_aged(at) and bool(plan.ages)) for at, record in enumerate(records))
    portable = all(model.portable for model in rescorer.models.values())
    tally = _Tally(rescorer, store)
    for _, rows in (run if run and portable else _in_this_process)(rescorer, marked):
        for case, outcomes in rows:
            tally.add(case, outcomes)
    if not tally.cases:
        terms = plan.terms
        raise InputError(
            f"No {noun(1, terms.cases)} got a score from every model, so there is nothing to "
            f"compare. {terms.unscored}"
            if tally.unscored
            else f"The input has no {terms.needed or terms.cases}, so there is nothing to audit. "
            "Give a larger sample."
        )
    return tally.rescored()


def _is_aged(place: int) -> bool:
    """Picks about 4 * sqrt(n) of n records, from end to end, without knowing n."""
    return math.isqrt(16 * (place + 1)) > math.isqrt(16 * place)


def _in_this_process(rescorer: Rescorer, marked: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    for batch in batched(marked, rescorer.batch_size):
        yield from zip(batch, rescorer.score_batch(batch), strict=True)


class _Tally:
    def __init__(self, rescorer: Rescorer, store: sqlite3.Connection) -> None:
        self.plan, self.models, self.store = rescorer.plan, list(rescorer.models), store
        self.width = 1 + len(self.plan.personas) + len(self.plan.ages)
        self.cases: list[Case] = []
        self.scores, self.flagged, self.verdicts = array("d"), array("b"), array("i")
        self.codes: dict[str, int] = {}
        self.unscored = 0
        store.execute("CREATE TABLE evidence (data BLOB)")

    def add(self, case: Case, outcomes: list[list[Outcome | None]]) -> None:
        if any(model[0] is None or math.isnan(model[0].score) for model in outcomes):
            self.unscored += 1
            return
        self.store.execute("INSERT INTO evidence VALUES (?)", (pickle.dumps(case.evidence),))
        self.cases.append(case._replace(evidence=None))
        for model in outcomes:
            for outcome in model + [None] * (self.width - len(model)):
                score, flagged, verdict = outcome or (math.nan, False, "")
                self.scores.append(score)
                self.flagged.append(flagged)
                self.verdicts.append(self.codes.setdefault(verdict, len(self.codes)))

    def rescored(self) -> Rescored:
        cases, names = self.cases, [NATURAL, *(each.name for each in self.plan.personas)]
        scores, flagged, verdicts = (
            np.frombuffer(values, dtype).reshape(len(cases), -1, self.width).transpose(1, 2, 0)
            for values, dtype in ((self.scores, "d"), (self.flagged, "?"), (self.verdicts, "i"))
        )
        columns = {
            model: list(map(ScoreColumn, scores[at], flagged[at], verdicts[at]))
            for at, model in enumerate(self.models)
        }
        present = {case.group for case in cases if case.group is not None}
        groups = np.array([case.group for case in cases], dtype=object)
        known = [group for group in self.plan.terms.groups if group in present]
        return Rescored(
            plan=self.plan,
            ids=[case.id for case in cases],
            good=np.array([case.label is False for case in cases]),
            bad=np.array([case.label is True for case in cases]),
            # A case of no known cluster stands alone.
            clusters=group_numbers([case.cluster or at for at, case in enumerate(cases)]),
            groups={name: groups == name for name in known + sorted(present.difference(known))},
            age_seconds=np.array([case.age_seconds for case in cases], dtype=float),
            columns={m: dict(zip(names, each, strict=False)) for m, each in columns.items()},
            by_age={model: each[len(names) :] for model, each in columns.items()},
            verdicts=list(self.codes),
            unscored=self.unscored,
            store=self.store,
        )
