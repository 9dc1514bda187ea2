"""What a study shows: the model's accuracy for each label, and how far the raters agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from sqlalchemy import Connection, Row

from evenhand.evidence import Bars, Examples, Grid, Item, Panel, Series, Stat, Stats
from evenhand.learning.metrics import Estimate, Floats, bootstrap, rate
from evenhand.service.studies import cases, sheets
from evenhand.service.studies.cases import Study

_DISAGREEMENTS_SHOWN = 20


class LabelResult(Struct, frozen=True):
    label: str
    sampled: int
    rated: int
    accuracy: Estimate | None


class Results(Struct, frozen=True):
    """Only items with all three ratings count. One with no majority counts against the model."""

    items: int
    rated: int
    no_majority: int
    accuracy: Estimate | None
    unanimous: Estimate | None
    fleiss_kappa: Estimate | None
    labels: list[LabelResult]
    sheets_needed: int
    sheets: dict[str, int]
    """How many sittings have each status."""
    raters: int


def fleiss_kappa(ratings: Sequence[Sequence[str]]) -> Estimate | None:
    """Agreement beyond chance (Fleiss, 1971). None unless some ratings differ."""
    names = sorted({name for row in ratings for name in row})
    if len(names) < 2:
        return None
    counts, raters = np.array([[row.count(n) for n in names] for row in ratings]), len(ratings[0])
    agreement = (counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))

    def kappa(weights: Floats) -> float:
        chance = np.square(weights @ counts / (raters * weights.sum())).sum()
        return float((weights @ agreement / weights.sum() - chance) / (1 - chance))

    return bootstrap(kappa, len(ratings))


def _complete(db: Connection, study: Study) -> list[tuple[Row[Any], list[str]]]:
    """Each case that has all its ratings, with them."""
    given = defaultdict(list)
    for sitting in sheets.of_study(db, study):
        if sitting.status == "accepted":
            for case, answer in zip(sitting.cases, sitting.answers, strict=True):
                given[case].append(answer)
    every = cases.of_study(db, study).values()
    full = (case for case in every if len(given[case.id]) == sheets.RATERS)
    return [(case, given[case.id]) for case in full if cases.blocks(db, case)]


def _majority(answers: Sequence[str]) -> str | None:
    return next((each for each in answers if 2 * answers.count(each) > len(answers)), None)


def tally(db: Connection, study: Study) -> Results:
    every, sittings = cases.of_study(db, study).values(), sheets.of_study(db, study)
    complete = _complete(db, study)
    right = defaultdict(list)
    for case, answers in complete:
        right[case.label].append(_majority(answers) == case.label)
    return Results(
        items=len(every),
        rated=len(complete),
        no_majority=sum(_majority(answers) is None for _, answers in complete),
        accuracy=rate([each for row in right.values() for each in row]),
        unanimous=rate([len(set(answers)) == 1 for _, answers in complete]),
        fleiss_kappa=fleiss_kappa([answers for _, answers in complete]),
        labels=[
            LabelResult(label, count, len(right[label]), rate(right[label]))
            for label, count in sorted(Counter(case.label for case in every).items())
        ],
        sheets_needed=sheets.RATERS * len({case.sheet for case in every}),
        sheets=Counter(sitting.status for sitting in sittings),
        raters=len({sitting.rater for sitting in sittings if sitting.status == "accepted"}),
    )


def panels(db: Connection, study: Study, results: Results) -> list[Panel]:
    """They quote no item that is still to be rated."""
    accuracy, unanimous, kappa = results.accuracy, results.unanimous, results.fleiss_kappa
    if not (accuracy and unanimous):
        return []
    stats = [
        Stat(f"{results.rated:,}", f"of {results.items:,} items have three ratings"),
        Stat(f"{accuracy.value:.0%}", f"accuracy ({accuracy.low:.0%} to {accuracy.high:.0%})"),
        Stat(f"{unanimous.value:.0%}", f"unanimous ({unanimous.low:.0%} to {unanimous.high:.0%})"),
        Stat(f"{kappa.value:.2f}", f"Fleiss' kappa ({kappa.low:.2f} to {kappa.high:.2f})")
        if kappa
        else Stat("none", "Fleiss' kappa, since every rating is the same"),
    ]
    caption = (
        "Accuracy is the share of items where most raters chose the model's label, with 95% "
        f"intervals. Items with no majority ({results.no_majority:,}) count as wrong. The sample "
        "is even across labels, so rare labels weigh as much as common ones."
    )
    rated = [(each.label, each.accuracy) for each in results.labels if each.accuracy]
    series = Series("accuracy", [estimate.value for _, estimate in rated], "good")
    rows = [
        [each.label, f"{each.rated} of {each.sampled}", each.accuracy.percent()]
        for each in results.labels
        if each.accuracy
    ]
    wrong = list(_disagreements(db, study))[:_DISAGREEMENTS_SHOWN]
    return [
        Stats(stats, caption=caption),
        Bars(
            [label for label, _ in rated], [series], percent=True, title="Accuracy for each label"
        ),
        Grid(["Label", "Rated", "Accuracy"], rows, title="With counts and intervals"),
        *[Examples(wrong, title="Where raters and the model differ")] * bool(wrong),
    ]


def _disagreements(db: Connection, study: Study) -> Iterator[Item]:
    for case, answers in _complete(db, study):
        if (majority := _majority(answers)) != case.label:
            yield Item(
                id=str(case.id),
                title=f"Raters: {majority or 'no majority'}",
                rank=0,
                badge=f"Model: {case.label}",
                tone="warn",
                gist="",
                facts=answers,
                blocks=cases.blocks(db, case) or (),
            )


def ratings(db: Connection, study: Study) -> Iterator[dict[str, Any]]:
    """Every rating of the items that have all three, set-aside sheets' included."""
    complete = {case.id: case for case, _ in _complete(db, study)}
    for sitting in sheets.of_study(db, study):
        for number, answer in zip(sitting.cases, sitting.answers or (), strict=False):
            if case := complete.get(number):
                yield {
                    "item": number,
                    "sheet": sitting.sheet + 1,
                    "text": "\n\n".join(b.spans[0].text for b in cases.blocks(db, case) or ()),
                    "model_label": case.label,
                    "rater": sitting.rater,
                    "rating": answer,
                    "sheet_status": sitting.status,
                    "sheet_seconds": round(sitting.seconds),
                }
