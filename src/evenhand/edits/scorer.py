"""Score edits, and ask what a score would be under another author or other feature values."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from math import isnan, nan
from typing import Any, Self

import msgspec
import numpy as np

from evenhand.edits.baselines import METHODS, Baseline
from evenhand.edits.model.authors import AUTHOR_FEATURES, author_features
from evenhand.edits.model.features import AnalysedEdit, analyse
from evenhand.edits.model.reasons import explain
from evenhand.edits.model.stack import Stack
from evenhand.edits.model.training import train
from evenhand.edits.records import Author, Edit, EditScore
from evenhand.errors import InputError
from evenhand.learning.calibration import Curve, Threshold, logit, sigmoid
from evenhand.learning.metrics import Bools, Floats
from evenhand.learning.modelfile import Card, ModelFile
from evenhand.learning.scorer import Scorer, batched, chosen_method

POPULATION_RATE = 0.034
"""The share of English Wikipedia's edits that do damage, as ORES states it."""
DEFAULT_GOAL = {"min_recall": 0.8}


class EditScorer(Scorer[Edit, EditScore]):
    """Gives the probability that an edit does damage. It can be shared among threads."""

    kind = "edits"
    default_model = "edits"
    feature_version = 1
    batch_size = 32
    takes = "a list of evenhand.edits.Edit, or read_edits(path)"

    def __init__(
        self,
        model: Stack | Baseline,
        card: Card,
        *,
        held_out_log_odds: Floats,
        held_out_labels: Bools,
        calibration: tuple[float, float] | None,
        population_rate: float = POPULATION_RATE,
        goal: Mapping[str, float] = DEFAULT_GOAL,
    ) -> None:
        """Use `load` or `train`.

        Without `calibration`, probabilities are the model's raw ones. With an empty `goal`, an edit
        is flagged at one half, as in ORES.
        """
        self.model, self.card, self._calibration = model, card, calibration
        self._held_out_log_odds, self._held_out_labels = held_out_log_odds, held_out_labels
        self._columns = model.columns
        self._aim(population_rate, goal)

    @classmethod
    def train(
        cls,
        edits: Iterable[Edit],
        *,
        method: str | None = None,
        use_author: bool = False,
        from_scratch: bool = False,
        name: str = "custom",
        seed: int = 0,
    ) -> Self:
        """A model fitted on the edits that have labels. Its card warns if they are few.

        `method` is "svc" or "boosting" for a model of the ORES bias study. Our own model starts
        from the shipped one unless `from_scratch`, and reads the author only with `use_author`.
        """
        method, shipped = chosen_method(method, METHODS), cls.load()
        assert isinstance(shipped.model, Stack)
        fitted = train(
            edits,
            shipped.model,
            shipped.card,
            method=method,
            use_author=use_author,
            adapt=not from_scratch,
            name=name,
            seed=seed,
        )
        return cls(**fitted._asdict(), goal=DEFAULT_GOAL if method == "default" else {})

    def tuned(
        self,
        *,
        population_rate: float | None = None,
        min_precision: float | None = None,
        min_recall: float | None = None,
        max_false_alarms: float | None = None,
    ) -> Self:
        """The same model, calibrated to another rate of damage or flagging for other goals."""
        goals = {
            "min_precision": min_precision,
            "min_recall": min_recall,
            "max_false_alarms": max_false_alarms,
        }
        goal = {name: value for name, value in goals.items() if value is not None}
        if population_rate is None and not goal:
            return self
        other = copy.copy(self)
        other._aim(
            self.population_rate if population_rate is None else population_rate, goal or self.goal
        )
        return other

    def _aim(self, population_rate: float, goal: Mapping[str, float]) -> None:
        if not 0 < population_rate < 1:
            raise InputError(
                f"The population rate is {population_rate}. Give the share of edits that do "
                "damage, above 0 and below 1, such as 0.034."
            )
        self.population_rate, self.goal = population_rate, dict(goal)
        held_out = self._probabilities(self._held_out_log_odds)
        self.curve = Curve.of(self._held_out_labels, held_out, population_rate=population_rate)
        """What every threshold did on edits that the model was not fitted on."""
        self.cutoff = self.threshold(**goal) if goal else self._threshold_at(0.5, held_out)
        """An edit is flagged if its probability is at least `cutoff.value`."""
        thresholds = msgspec.structs.asdict(self.cutoff) | {"population_rate": population_rate}
        self.card = msgspec.structs.replace(self.card, thresholds=thresholds)

    def _threshold_at(self, value: float, held_out: Floats) -> Threshold:
        flagged, labels = held_out >= value, self._held_out_labels
        recall, false_alarms = float(flagged[labels].mean()), float(flagged[~labels].mean())
        caught = recall * self.population_rate
        alarms = caught + false_alarms * (1 - self.population_rate)
        return Threshold(value, caught / alarms if alarms else 0.0, recall, false_alarms)

    def threshold(
        self,
        *,
        min_precision: float | None = None,
        min_recall: float | None = None,
        max_false_alarms: float | None = None,
    ) -> Threshold:
        """The threshold that met these goals on held-out edits, at the population rate."""
        return self.curve.choose(
            min_precision=min_precision, min_recall=min_recall, max_false_alarms=max_false_alarms
        )

    @property
    def reads_author(self) -> bool:
        return any(name in AUTHOR_FEATURES for name in self._columns)

    def score_batch(self, records: Sequence[Edit]) -> list[EditScore]:
        analyses = [analyse(edit) for edit in records]
        return self._scores(records, analyses, self._table(analyses))

    def score_as(self, edits: Iterable[Edit], authors: Sequence[Author | None]) -> Floats:
        """Probabilities under the real authors, in row 0, and under each of `authors` in turn.

        Each edit's text is read once, and the model is run for every author.
        """
        places = {name: at for at, name in enumerate(self._columns) if name in AUTHOR_FEATURES}
        personas = [[values[name] for name in places] for values in map(author_features, authors)]
        parts = [np.empty((1 + len(authors), 0))]
        for batch in batched(edits, self.batch_size):
            table = self._table([analyse(edit) for edit in batch])
            rows = [self.model.log_odds(table)]
            for persona in personas:
                table[:, list(places.values())] = persona
                rows.append(self.model.log_odds(table))
            parts.append(self._probabilities(np.array(rows)))
        return np.concatenate(parts, axis=1)

    def features(self, edit: Edit) -> dict[str, float | None]:
        """Every value that the model reads, by name. None means that this edit has none."""
        [row] = self._table([analyse(edit)]).tolist()
        return {
            name: None if isnan(each) else each
            for name, each in zip(self._columns, row, strict=True)
        }

    def score_with(self, edit: Edit, overrides: Mapping[str, float | None]) -> EditScore:
        """The score with some `features` replaced. Any model takes the author's, read or not."""
        analyses = [analyse(edit)]
        table = self._table(analyses)
        for name, value in overrides.items():
            if name in self._columns:
                table[0, self._columns.index(name)] = nan if value is None else value
            elif name not in AUTHOR_FEATURES:
                raise InputError(f'This model has no feature "{name}". Check its spelling.')
        return self._scores([edit], analyses, table)[0]

    def _table(self, analyses: Sequence[AnalysedEdit]) -> Floats:
        rows = []
        for analysed in analyses:
            values = self.model.describe(analysed) | author_features(analysed.edit.author)
            rows.append([values[name] for name in self._columns])
        return np.array(rows, dtype=float).reshape(len(rows), len(self._columns))

    def _scores(
        self, edits: Sequence[Edit], analyses: Sequence[AnalysedEdit], table: Floats
    ) -> list[EditScore]:
        shares = np.zeros(table.shape)
        probabilities = self._probabilities(self.model.log_odds(table, shares)).tolist()
        shares *= self._calibration[0] if self._calibration else 1
        return [
            EditScore(
                edit.id,
                probability,
                probability >= self.cutoff.value,
                explain(edit, analysed, self._columns, row, self.model.weigh_characters),
            )
            for edit, analysed, probability, row in zip(
                edits, analyses, probabilities, shares, strict=True
            )
        ]

    def _probabilities(self, log_odds: Floats) -> Floats:
        if self._calibration is None:
            return sigmoid(log_odds)
        slope, intercept = self._calibration
        return sigmoid(slope * log_odds + intercept + logit(self.population_rate))

    def to_file(self) -> ModelFile:
        settings, arrays = self.model.to_parts()
        arrays["held_out/log_odds"] = self._held_out_log_odds
        arrays["held_out/labels"] = self._held_out_labels
        return ModelFile(
            card=self.card,
            feature_version=self.feature_version,
            settings={
                "model": settings,
                "calibration": self._calibration,
                "population_rate": self.population_rate,
                "goal": self.goal,
            },
            arrays=arrays,
        )

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        settings: dict[str, Any] = dict(file.settings)
        model_type = Stack if file.card.method == Stack.method else Baseline
        scorer = cls(
            model_type.from_parts(settings.pop("model"), file.arrays),
            file.card,
            held_out_log_odds=file.arrays["held_out/log_odds"],
            held_out_labels=file.arrays["held_out/labels"],
            **settings,
        )
        # A damaged file fails here, where it is named, and not in the middle of a run.
        [probe] = scorer.score([Edit(old_text="Tea is hot.", new_text="Tea is a drink.")])
        if isnan(probe.probability):
            raise ValueError("the weights are not numbers")
        return scorer
