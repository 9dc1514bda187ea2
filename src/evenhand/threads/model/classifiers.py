"""Fitted classifiers as plain arrays, so that a saved one needs no pickle to predict."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.learning.calibration import softmax
from evenhand.learning.trees import Trees
from evenhand.threads.model.heads import FloatArray

Arrays = dict[str, NDArray[Any]]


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
