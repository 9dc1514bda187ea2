"""The published affirmation models: a random forest, XGBoost and naive Bayes.

Each is fitted once for each experiment, and kept as plain arrays.
"""

import json
import string
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evenhand.errors import needing_openmp, require
from evenhand.learning.calibration import softmax
from evenhand.learning.modelfile import Card, ModelFile, prefixed, under
from evenhand.learning.trees import Trees
from evenhand.threads.model.branches import Branch, person
from evenhand.threads.model.experiments import (
    EXPERIMENTS,
    FIVE,
    Experiment,
    check_enough,
    label_counts,
    labelled_branches,
)
from evenhand.threads.model.labeller import branch_score
from evenhand.threads.model.layers import FloatArray, Texts
from evenhand.threads.records import BranchScore, Post, ReplyScore, Thread

METHODS = ("forest", "xgboost", "bayes")
FOLDS = 7
MAX_TERMS = 2000
_GRIDS: dict[str, dict[str, list[Any]]] = {
    "forest": {"min_samples_leaf": [1, 3], "class_weight": ["balanced", None]},
    "xgboost": {"max_depth": [3, 5], "learning_rate": [0.15, 0.3]},
    "bayes": {"alpha": [0.1, 0.01, 1.0], "fit_prior": [True, False]},
}
_TFIDF = {"ngram_range": (1, 2), "sublinear_tf": True, "token_pattern": r"(?u)\b\w\w+\b|\+1"}


Arrays = dict[str, NDArray[Any]]


class PublishedLabeller:
    """Gives branch labels only: the published methods have no stances."""

    def __init__(self, terms: Sequence[str], arrays: Mapping[str, NDArray[Any]]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.terms, self.arrays = list(terms), arrays
        self._tfidf = TfidfVectorizer(vocabulary=self.terms, **_TFIDF)
        self._tfidf.idf_ = arrays["idf"]
        self._classifiers: dict[Experiment, Classifier] = {}

    @classmethod
    def fit(
        cls, threads: Iterable[Thread], *, method: str, name: str, seed: int
    ) -> tuple[Card, Self]:
        from scipy.sparse import csr_matrix
        from sklearn.feature_extraction.text import TfidfVectorizer

        rows = labelled_branches(threads)
        check_enough(rows)
        branches = [row.branch for row in rows]
        # The extra text keeps the vocabulary from being empty when no reply holds a word.
        texts = [*map(_branch_text, branches), "thanks"]
        tfidf = TfidfVectorizer(max_features=MAX_TERMS, **_TFIDF).fit(texts)
        arrays: Arrays = {"idf": tfidf.idf_}
        model = cls(tfidf.get_feature_names_out().tolist(), arrays)
        features, figures = csr_matrix(model.features(branches)), {}
        for experiment in EXPERIMENTS:
            merged = [experiment.class_of(row.label) for row in rows]
            kept = [place for place, each in enumerate(merged) if each]
            numbers = [experiment.classes.index(each) for each in merged if each]
            seen, classes = np.unique(numbers, return_inverse=True)
            fitted, figures[experiment.name] = _search(method, features[kept], classes, seed)
            fitted["classes"] = seen
            arrays |= prefixed(f"{experiment.name}.", fitted)
        staff = sum(bool(branch.answer.staff) for branch in branches)
        card = Card(
            name=name,
            kind="threads",
            method=method,
            description=f'The published "{method}" method of Lalingkar et al.',
            data=[f"{len(rows):,} labelled branches, given by the user."],
            figures=figures,
            limits=["It reads an answer's votes and staff mark, so who answered can sway it."],
            details={
                "labels": label_counts(row.label for row in rows),
                "authors": {"staff": staff, "student": len(rows) - staff},
                "seed": seed,
            },
        )
        return card, model

    def features(self, branches: Sequence[Branch]) -> FloatArray:
        words = self._tfidf.transform(map(_branch_text, branches)).toarray()
        return np.hstack([_counted_features(branches), words], dtype=np.float32)

    def shares(self, branches: Sequence[Branch], experiment: Experiment) -> FloatArray:
        """Each branch's probability for each of the experiment's classes."""
        fitted = under(f"{experiment.name}.", self.arrays)
        shares = np.zeros((len(branches), len(experiment.classes)))
        if branches:
            features = self.features(branches)
            if experiment not in self._classifiers:
                self._classifiers[experiment] = Classifier(fitted, features.shape[1])
            shares[:, fitted["classes"]] = self._classifiers[experiment].predict(features)
        return shares

    def label(self, branches: Sequence[Branch], _: Texts) -> list[BranchScore]:
        return [
            branch_score(branch, shares, [ReplyScore(reply.id, None) for reply in branch.replies])
            for branch, shares in zip(branches, self.shares(branches, FIVE), strict=True)
        ]

    def parts(self) -> dict[str, Any]:
        return {"settings": {"terms": self.terms}, "arrays": self.arrays}

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        model, post = cls(file.settings["terms"], file.arrays), Post(id="", text="")
        # Arrays that do not fit together must fail now, as a damaged model, and not mid-file.
        for experiment in EXPERIMENTS:
            model.shares([Branch(post, (post,), ("other",), False)], experiment)
        return model


def _search(
    method: str, features: Any, classes: NDArray[np.int64], seed: int
) -> tuple[Arrays, dict[str, Any]]:
    """Grid search by stratified 7-fold validation, where every class has rows enough for it."""
    from sklearn.model_selection import GridSearchCV, ParameterGrid, StratifiedKFold

    counts = np.bincount(classes)
    if len(counts) == 1:
        return {"weights": np.zeros((1, features.shape[1])), "bias": np.zeros(1)}, {}
    estimator, grid = estimator_for(method, len(counts), seed), _GRIDS[method]
    if counts.min() < 2:
        estimator.set_params(**ParameterGrid(grid)[0]).fit(features, classes)
        return as_arrays(method, estimator), {}
    folds = StratifiedKFold(min(FOLDS, counts.max()), shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        search = GridSearchCV(estimator, grid, scoring="f1_weighted", cv=folds)
        search.fit(features, classes)
    figures = {"cross_validated_weighted_f1": float(search.best_score_), **search.best_params_}
    return as_arrays(method, search.best_estimator_), figures


def estimator_for(method: str, classes: int, seed: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.naive_bayes import MultinomialNB

    if method == "forest":
        return RandomForestClassifier(random_state=seed)
    if method == "bayes":
        return MultinomialNB()
    with needing_openmp("XGBoost"):
        xgboost = require("xgboost", extra="baselines")
    return xgboost.XGBClassifier(
        objective="multi:softprob" if classes > 2 else "multi:softmax",
        num_class=classes,
        n_estimators=50,
        colsample_bytree=0.3,
        max_bin=16,
        base_score=0.5,
        random_state=seed,
        n_jobs=1,
    )


def _branch_text(branch: Branch) -> str:
    """The last reply. A forest on all the replies' text does far worse on other forums."""
    return branch.replies[-1].text


def _counted_features(branches: Sequence[Branch]) -> FloatArray:
    """The structural and meta features, each a logarithm so that none drowns the TF-IDF."""
    blob = require("textblob", extra="baselines").TextBlob
    rows = [
        [*_structure(branch), *_meta(branch), blob(_branch_text(branch)).sentiment.polarity + 1]
        for branch in branches
    ]
    return np.log1p(np.array(rows, dtype=np.float32))


def _structure(branch: Branch) -> list[float]:
    answer = branch.answer
    depths = Counter({answer.id: 1})
    for reply in branch.replies:
        depths[reply.id] = max(depths[reply.parent or ""], 1) + 1
    return [
        max(depths.values()),
        len(branch.replies),
        _people(branch),
        min(max(answer.votes or 0, 0), 10**9),
        bool(answer.staff or answer.endorsed),
        "?" in branch.replies[-1].text,
        "asker" in branch.roles,
        _intermediate_questions(branch),
    ]


def _meta(branch: Branch) -> list[float]:
    text = _branch_text(branch)
    words = text.split()
    return [
        sum(word.isupper() for word in words),
        sum(word.istitle() for word in words),
        sum(map(text.count, string.punctuation)),
        _intermediate_questions(branch) / _people(branch),
    ]


def _people(branch: Branch) -> int:
    return len({person(post) for post in (branch.answer, *branch.replies)})


def _intermediate_questions(branch: Branch) -> int:
    return sum("?" in reply.text for reply in branch.replies[:-1])


def as_arrays(method: str, estimator: Any) -> Arrays:
    if method == "bayes":
        return {"weights": estimator.feature_log_prob_, "bias": estimator.class_log_prior_}
    trees = _forest(estimator) if method == "forest" else _boosted(estimator)
    sizes = [len(tree["feature"]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    arrays = {part: np.concatenate([tree[part] for tree in trees]) for part in trees[0]}
    children = arrays["children"]
    arrays["children"] = np.where(children < 0, -1, children + np.repeat(roots, sizes)[:, None])
    return arrays | {"roots": roots}


class Classifier:
    """One that ``as_arrays`` saved, for rows of ``width`` features."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], width: int) -> None:
        self._arrays = arrays
        self._trees = None if "weights" in arrays else _trees(arrays).check(width)

    def predict(self, features: FloatArray) -> FloatArray:
        """Each row's probability for each class that it was fitted on."""
        if self._trees is None:
            logits = [self._arrays["weights"] @ row + self._arrays["bias"] for row in features]
            return np.asarray(softmax(np.array(logits)))
        found = self._trees.values[self._trees.leaves(np.where(features == 0, np.nan, features))]
        voted = "shares" in self._arrays
        return np.asarray(found.mean(axis=1) if voted else softmax(found.sum(axis=1)))


def _trees(arrays: Mapping[str, NDArray[Any]]) -> Trees:
    """A saved node's children are for a value up to its threshold, above it, and of zero."""
    saved = arrays["children"]
    children = np.where(saved < 0, np.arange(len(saved))[:, None], saved)
    return Trees(
        roots=arrays["roots"],
        columns=2 * arrays["feature"] + (children[:, 2] != children[:, 0]),
        thresholds=arrays["threshold"],
        children=children[:, :2].ravel(),
        values=arrays["shares" if "shares" in arrays else "margins"],
    )


def _forest(forest: Any) -> list[Arrays]:
    return [
        {
            "feature": np.maximum(tree.feature, 0),
            "threshold": tree.threshold,
            # No feature is negative, so a zero lies below every threshold.
            "children": np.c_[tree.children_left, tree.children_right, tree.children_left],
            "shares": tree.value[:, 0].astype(np.float32),
        }
        for tree in (each.tree_ for each in forest.estimators_)
    ]


def _boosted(boosted: Any) -> list[Arrays]:
    model = json.loads(boosted.get_booster().save_raw("json"))["learner"]["gradient_booster"]
    classes = model["model"]["tree_info"]
    trees = []
    for tree, which in zip(model["model"]["trees"], classes, strict=True):
        left, right = tree["left_children"], tree["right_children"]
        # At a leaf, the condition is the leaf's value. Elsewhere, less than it goes left.
        conditions = np.array(tree["split_conditions"], dtype=np.float32)
        trees.append(
            {
                "feature": np.array(tree["split_indices"]),
                "threshold": np.nextafter(conditions, np.float32(-np.inf)),
                # To XGBoost, a sparse matrix's zeros are missing values.
                "children": np.c_[left, right, np.where(tree["default_left"], left, right)],
                "margins": np.outer(conditions, np.eye(max(classes) + 1)[which]),
            }
        )
    return trees
