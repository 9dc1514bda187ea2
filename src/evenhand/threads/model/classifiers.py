"""Fitted classifiers as plain arrays, so that a saved one needs no pickle to predict."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.learning.calibration import softmax
from evenhand.threads.model.heads import Floats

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


def predict(arrays: Mapping[str, NDArray[Any]], features: Floats) -> Floats:
    """Each row's probability for each class that the classifier was fitted on."""
    if "weights" in arrays:
        logits = [arrays["weights"] @ row + arrays["bias"] for row in features]
        return np.asarray(softmax(np.array(logits)))
    leaves = _leaves(arrays, features)
    if "shares" in arrays:
        return np.asarray(arrays["shares"][leaves].mean(axis=1))
    return np.asarray(softmax(arrays["margins"][leaves].sum(axis=1)))


def _leaves(arrays: Mapping[str, NDArray[Any]], features: Floats) -> NDArray[Any]:
    """A node's three children are for a value up to its threshold, above it, and of zero."""
    children, feature = arrays["children"], arrays["feature"]
    # Children that come after their parents also make sure that every walk ends.
    backwards = (children >= 0) & (children <= np.arange(len(children))[:, None])
    if backwards.any() or children.max() >= len(children) or feature.max() >= features.shape[1]:
        raise ValueError("a tree points outside itself")
    nodes = np.tile(arrays["roots"], (len(features), 1))
    while True:
        values = np.take_along_axis(features, feature[nodes], axis=1)
        below = children[nodes, np.where(values == 0, 2, values > arrays["threshold"][nodes])]
        if (below < 0).all():
            return nodes
        nodes = np.where(below < 0, nodes, below)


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
