"""A fitted estimator in scikit-learn's manner, as a model of a table's rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evenhand.audit.columns import FeatureRow
from evenhand.audit.models import Function
from evenhand.errors import ModelError
from evenhand.files.labels import parse_bool
from evenhand.files.tables import cell_text


def is_positive(text: str, positive: Any) -> bool:
    if positive is not None:
        return text.casefold() == cell_text(positive).casefold()
    try:
        return parse_bool(text.strip().lower())
    except ValueError:
        raise ValueError("Use true and false, or name the class to flag in positive=.") from None


class Estimator(Function):
    """Scored by the first that it has of ``predict_proba``, ``decision_function``, ``predict``."""

    learnt_from = "the table"

    def __init__(
        self,
        estimator: Any,
        *,
        table: Any,
        columns: Sequence[str],
        features: Sequence[str] | None,
        positive: Any,
        threshold: float | None,
    ) -> None:
        """``columns`` are those of ``table`` that could be features."""
        last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
        methods = ("predict_proba", "decision_function", "predict")
        self.method = next((name for name in methods if hasattr(estimator, name)), None)
        if threshold is None and self.method == "decision_function":
            threshold = 0.0
        super().__init__(self._scores, threshold=threshold, batches=True, name=type(last).__name__)
        if self.method is None:
            raise ModelError(f"A {self.name} has no predict method. Give a fitted estimator.")
        self.estimator, self.positive = estimator, positive
        remembered = _remembered(estimator, columns)
        self.named, self.features = bool(remembered), list(features or remembered or columns)
        if lacking := [name for name in self.features if name not in columns]:
            raise ModelError(f'{self.name} reads the column "{lacking[0]}", and was not given it.')
        if (wanted := getattr(estimator, "n_features_in_", None)) not in (None, len(self.features)):
            raise ModelError(
                f"{self.name} takes {wanted} features, and was offered {len(self.features)}. "
                "List them in features=."
            )
        # A pipeline fitted on pandas may need its categories as they were.
        self._pandas = table if hasattr(table, "iloc") else None

    def _scores(self, rows: Sequence[FeatureRow]) -> list[float]:
        answers = np.asarray(getattr(self.estimator, str(self.method))(self._frame(rows)))
        classes = getattr(self.estimator, "classes_", None)
        if classes is None:
            return list((answers[:, -1] if answers.ndim == 2 else answers).astype(float).tolist())
        try:
            at = [is_positive(cell_text(each), self.positive) for each in classes].index(True)
        except ValueError:
            raise ModelError(
                f"{self.name} has the classes {', '.join(map(str, classes))}. Name the one to flag "
                "in positive=."
            ) from None
        if self.method == "predict":
            scores = answers == classes[at]
        else:
            scores = answers[:, at] if answers.ndim == 2 else answers * (1 if at else -1)
        return list(scores.astype(float).tolist())

    def _frame(self, rows: Sequence[FeatureRow]) -> Any:
        columns = {name: [row.cells[name] for row in rows] for name in self.features}
        if not self.named:
            return np.array(list(columns.values()), dtype=float).T
        if self._pandas is None:
            import polars

            return polars.DataFrame(columns, strict=False)
        frame = type(self._pandas)(columns)
        for name in self.features:
            if (real := self._pandas[name]).dtype == "category":
                new = set(frame[name].dropna()).difference(real.cat.categories)
                frame[name] = frame[name].astype(real.cat.add_categories(sorted(new)).dtype)
        return frame


def _remembered(estimator: Any, columns: Sequence[str]) -> list[str]:
    """The columns that it was fitted on. LightGBM makes names up, and respells those it has."""
    names = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
    if names[:1] == ["Column_0"] and "Column_0" not in columns:
        return []
    spelt = {name.replace(" ", "_"): name for name in columns} | {name: name for name in columns}
    return [spelt.get(name, name) for name in names]
