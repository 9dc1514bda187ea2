"""The two models of the ORES bias study, on our diff statistics and its author features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evenhand.edits.model.authors import ACCOUNT_AGE, AUTHOR_FEATURES
from evenhand.edits.model.features import AnalysedEdit
from evenhand.learning.calibration import fit_platt
from evenhand.learning.metrics import Bools, Floats
from evenhand.learning.modelfile import prefixed, under
from evenhand.learning.trees import Trees, in_parts

METHODS = ("svc", "boosting")

# Our counterparts of ORES's features. It has nothing on wording, place or the page's past.
_COUNTS = (
    *("chars", "words", "shouted_words", "obscene", "abuse", "doubtful", "chat"),
    *("links", "templates", "references", "tags", "headings", "urls"),
)
COLUMNS = [
    *("page.chars", "page.is_article", "change.growth", "summary.links", "summary.names_section"),
    *("inserted.longest_word", "inserted.longest_repeat"),
    *(f"{side}.{name}" for side in ("inserted", "removed") for name in _COUNTS),
    *AUTHOR_FEATURES,
]
_LOGGED = np.isin(COLUMNS, [ACCOUNT_AGE, "page.chars"])
# A kernel SVC's time grows with the square of its rows.
_SVC_ROWS_A_LABEL = 2000


@dataclass(frozen=True)
class Baseline:
    """A linear SVC with Platt scaling, or gradient boosting, on centred and scaled features."""

    method: str
    scaling: Floats
    """Three rows: what stands in for an unknown value, the mean and the spread."""
    weights: Floats | None = None
    """The SVC's, through its Platt scaling, with the intercept last."""
    trees: Trees | None = None

    @property
    def columns(self) -> list[str]:
        return COLUMNS

    def describe(self, analysed: AnalysedEdit) -> dict[str, float]:
        return analysed.values

    def weigh_characters(self, text: str) -> None:
        """These models read no words."""

    def log_odds(self, table: Floats, shares: Floats | None = None) -> Floats:
        scaled = _scaled(table, self.scaling)
        if self.weights is None:
            assert self.trees is not None
            # scikit-learn's trees compare in single precision.
            return self.trees.log_odds(scaled.astype(np.float32).astype(float), shares)
        terms = scaled * self.weights[:-1]
        if shares is not None:
            shares += terms
        total: Floats = terms.sum(axis=1) + self.weights[-1]
        return total

    def to_parts(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        arrays = prefixed("trees/", self.trees.arrays) if self.trees else {}
        if self.weights is not None:
            arrays["weights"] = self.weights
        return {"method": self.method}, arrays | {"scaling": self.scaling}

    @classmethod
    def from_parts(cls, settings: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        method = settings["method"]
        if method == "svc":
            return cls(method, arrays["scaling"], weights=arrays["weights"])
        trees = Trees(**under("trees/", arrays)).check(len(COLUMNS))
        return cls(method, arrays["scaling"], trees=trees)


def _logged(table: Floats) -> Floats:
    """The study takes age as log(seconds + 1), and ORES a page's size likewise."""
    return np.where(_LOGGED, np.log1p(np.abs(table)), table)


def _scaled(table: Floats, scaling: Floats) -> Floats:
    stand_in, centre, spread = scaling
    scaled: Floats = (np.where(np.isnan(table), stand_in, _logged(table)) - centre) / spread
    return scaled


def _fit_scaling(table: Floats) -> Floats:
    logged = np.ma.masked_invalid(_logged(table))
    stand_in = logged.mean(axis=0).filled(0)
    # An account of unknown age is like other accounts, and not like anonymous authors.
    ages = logged[:, COLUMNS.index(ACCOUNT_AGE)].compressed()
    stand_in[COLUMNS.index(ACCOUNT_AGE)] = ages[ages > 0].mean() if ages.any() else 0
    filled = logged.filled(stand_in)
    spread = filled.std(axis=0)
    return np.array([stand_in, filled.mean(axis=0), np.where(spread > 1e-9, spread, 1)])


def fit_baseline(
    method: str,
    rows: Sequence[Mapping[str, float]],
    labels: Bools,
    folds: NDArray[np.int64],
    *,
    seed: int,
) -> tuple[Baseline, Floats]:
    """The model, and each row's log-odds from one that was not fitted on its fold."""
    table = np.array([[row[name] for name in COLUMNS] for row in rows], dtype=float)

    def fit(kept: Bools) -> Baseline:
        scaling = _fit_scaling(table[kept])
        scaled = _scaled(table[kept], scaling)
        if method == "svc":
            return Baseline(method, scaling, weights=_fit_svc(scaled, labels[kept], seed))
        return Baseline(method, scaling, trees=_fit_boosting(scaled, labels[kept], seed))

    held_out = np.zeros(len(table))
    for fold in np.unique(folds):
        held_out[folds == fold] = in_parts(fit(folds != fold).log_odds, table[folds == fold])
    return fit(np.ones(len(table), dtype=bool)), held_out


def _fit_svc(table: Floats, labels: Bools, seed: int) -> Floats:
    from sklearn.model_selection import cross_val_predict
    from sklearn.svm import SVC

    rng = np.random.default_rng(seed)
    size = min(labels.sum(), (~labels).sum(), _SVC_ROWS_A_LABEL)
    sample = np.concatenate(
        [rng.permutation(np.flatnonzero(side))[:size] for side in (labels, ~labels)]
    )
    table, labels, svc = table[sample], labels[sample], SVC(kernel="linear", C=0.1)
    # What probability=True does inside, with a slope and an intercept that we can save.
    margins = cross_val_predict(svc, table, labels, cv=min(5, size), method="decision_function")
    slope, intercept = fit_platt(margins, labels)
    svc.fit(table, labels)
    return np.append(slope * svc.coef_[0], slope * svc.intercept_[0] + intercept)


def _fit_boosting(table: Floats, labels: Bools, seed: int) -> Trees:
    from sklearn.ensemble import GradientBoostingClassifier
    from sklearn.utils.class_weight import compute_sample_weight

    # With balanced weights the prior log-odds are zero, so the trees are the whole model.
    model = GradientBoostingClassifier(
        n_estimators=700, max_depth=7, learning_rate=0.01, max_features="log2", random_state=seed
    )
    return Trees.from_sklearn(model.fit(table, labels, compute_sample_weight("balanced", labels)))
