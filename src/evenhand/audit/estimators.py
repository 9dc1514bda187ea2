"""A fitted estimator in scikit-learn's manner, as a model of a table's rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evenhand.audit.frames import Row
from evenhand.audit.models import Function
from evenhand.errors import ModelError
from evenhand.files.labels import parse_bool
from evenhand.files.tables import cell_text


def parse_label(text: str, positive: Any) -> bool:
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
        if threshold is None:
            threshold = 0.0 if self.method == "decision_function" else 0.5
        super().__init__(self._scores, threshold=threshold, batches=True, name=type(last).__name__)
        if self.method is None:
            raise ModelError(f"A {self.name} has no predict method. Give a fitted estimator.")
        self.estimator, self.positive = estimator, positive
        remembered = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
        self.named = bool(remembered) and set(remembered) <= set(columns)
        self.features = list(features or (remembered if self.named else columns))
        if (wanted := getattr(estimator, "n_features_in_", None)) not in (None, len(self.features)):
            lacking = [name for name in remembered if name not in columns]
            cure = f'The table lacks "{lacking[0]}".' if lacking else "List them in features=."
            raise ModelError(
                f"{self.name} takes {wanted} features, and was offered {len(self.features)}. {cure}"
            )
        # A pipeline fitted on pandas may need its types, such as categories, as they were.
        self._pandas = table if hasattr(table, "iloc") else None

    def _scores(self, rows: Sequence[Row]) -> list[float]:
        answers = np.asarray(getattr(self.estimator, str(self.method))(self._frame(rows)))
        classes = getattr(self.estimator, "classes_", None)
        if classes is None:
            return list((answers[:, -1] if answers.ndim == 2 else answers).astype(float).tolist())
        try:
            at = [parse_label(cell_text(each), self.positive) for each in classes].index(True)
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

    def _frame(self, rows: Sequence[Row]) -> Any:
        columns = {name: [row.cells[name] for row in rows] for name in self.features}
        if not self.named:
            return np.array(list(columns.values()), dtype=float).T
        if self._pandas is None:
            import polars

            return polars.DataFrame(columns, strict=False)
        types = {name: self._pandas[name].dtype for name in self.features}
        return type(self._pandas)(columns).astype({k: v for k, v in types.items() if v.kind == "O"})
