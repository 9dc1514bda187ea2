"""Adapt a model to one forum's labels, by refitting its last layers close to where they were."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from evenhand import __version__
from evenhand.learning.calibration import group_folds, softmax
from evenhand.learning.metrics import Estimate, classification, to_json
from evenhand.learning.modelfile import Card
from evenhand.threads.model.experiments import (
    MIN_BRANCHES,
    check_enough,
    label_counts,
    labelled_branches,
)
from evenhand.threads.model.heads import StanceHeads
from evenhand.threads.model.labeller import EncodedReplies, StanceLabeller
from evenhand.threads.model.layers import FloatArray, Texts
from evenhand.threads.records import LABELS, STANCES, Thread

PULLS = (100.0, 10.0, 1.0)
"""How hard the weights are pulled back to the shipped ones. Cross-validation picks one."""

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class _Layer:
    """A softmax layer's inputs and wanted classes. The bias is its weights' last column."""

    shipped: FloatArray
    inputs: FloatArray
    classes: Indices
    threads: Indices
    seed: int

    def fit(self, rows: Indices, pull: float) -> FloatArray:
        from scipy.optimize import minimize

        inputs, wanted = self.inputs[rows], np.eye(len(self.shipped))[self.classes[rows]]
        start = inputs @ self.shipped.T

        def cost(flat: FloatArray) -> tuple[float, FloatArray]:
            change = flat.reshape(self.shipped.shape)
            shares = softmax(start + inputs @ change.T)
            loss = -np.log((shares * wanted).sum(axis=1) + 1e-12).sum() + pull / 2 * (flat @ flat)
            return loss, ((shares - wanted).T @ inputs + pull * change).ravel()

        zeros = np.zeros(self.shipped.size)
        found = minimize(cost, zeros, jac=True, method="L-BFGS-B", options={"maxiter": 50})
        return np.asarray(self.shipped + found.x.reshape(self.shipped.shape))

    def splits(self, rows: Indices, count: int) -> list[tuple[Indices, Indices]]:
        threads = self.threads[rows]
        groups = threads if len(set(threads.tolist())) >= count else rows
        folds = group_folds(groups, folds=count, seed=self.seed)
        return [(rows[folds != fold], rows[folds == fold]) for fold in range(count)]

    def tuned(self, rows: Indices) -> FloatArray:
        def surprise(pull: float) -> float:
            total = 0.0
            for train, test in self.splits(rows, 3):
                shares = softmax(self.inputs[test] @ self.fit(train, pull).T)
                total -= np.log(shares[np.arange(len(test)), self.classes[test]] + 1e-12).sum()
            return total

        return self.fit(rows, min(PULLS, key=surprise))

    def weighted_f1(self, predicted: Indices) -> Estimate:
        names = [list(map(str, side)) for side in (self.classes, predicted)]
        estimate = classification(*names, groups=self.threads, seed=self.seed).weighted_f1
        assert estimate is not None
        return estimate

    def before_and_after(self) -> tuple[Estimate, Estimate]:
        """Each row is predicted by a layer that neither learnt from it nor was tuned on it."""
        held_out = np.zeros_like(self.classes)
        for train, test in self.splits(np.arange(len(self.classes)), 5):
            held_out[test] = (self.inputs[test] @ self.tuned(train).T).argmax(axis=1)
        shipped = (self.inputs @ self.shipped.T).argmax(axis=1)
        return self.weighted_f1(shipped), self.weighted_f1(held_out)


def train(
    card: Card, shipped: StanceLabeller, threads: Iterable[Thread], *, name: str, seed: int
) -> tuple[Card, StanceLabeller]:
    """A layer is replaced only if that raises its cross-validated weighted F1."""
    given = labelled_branches(threads)
    check_enough(given)
    encoded = EncodedReplies(shipped, [row.branch for row in given], Texts())
    rows = [row for row in given if encoded.english(row.branch)]
    check_enough(rows, which=" in English (the published methods take any language)")
    cases: dict[str, list[tuple[FloatArray, int, int]]] = {"label": [], "stance": []}
    for row in rows:
        state = encoded.state(row.branch)
        cases["label"].append((state.branch, LABELS.index(row.label), row.thread))
        for reply, inputs in zip(encoded.english(row.branch), state.replies, strict=True):
            if reply.stance:
                cases["stance"].append((inputs, STANCES.index(reply.stance), row.thread))

    weights, figures, findings = dict(shipped.heads.weights), {}, []
    for part, noun in (("label", "branch labels"), ("stance", "reply stances")):
        if len(cases[part]) < MIN_BRANCHES:
            continue
        inputs, classes, groups = map(np.array, zip(*cases[part], strict=True))
        start = np.column_stack([weights[f"{part}.weight"], weights[f"{part}.bias"]])
        padded = np.column_stack([inputs, np.ones(len(inputs))])
        layer = _Layer(start, padded, classes, groups, seed)
        with _one_blas_thread():
            before, after = layer.before_and_after()
            helped = after.value > before.value
            fitted = layer.tuned(np.arange(len(classes))).astype(np.float32) if helped else None
        if fitted is not None:
            weights[f"{part}.weight"] = fitted[:, :-1].copy()
            weights[f"{part}.bias"] = fitted[:, -1].copy()
        figures[noun.replace(" ", "_")] = to_json(
            {"count": len(classes), "shipped_f1": before, "adapted_f1": after, "helped": helped}
        )
        findings.append(_finding(noun, before, after))

    provenance = f"{len(rows):,} labelled branches of the user's forum, for the last layers."
    if left_out := len(given) - len(rows):
        provenance += f" {left_out:,} more were not in English."
    adapted = replace(
        card,
        name=name,
        description=" ".join(findings),
        data=[provenance, *card.data],
        figures=figures,
        details={"labels": label_counts(row.label for row in rows), "seed": seed},
        evenhand_version=__version__,
    )
    return adapted, StanceLabeller(shipped.encoder, StanceHeads(weights))


def _one_blas_thread() -> threadpool_limits:
    """NumPy's and SciPy's idle threads spin on each other's cores, and make fitting 4x slower."""
    import scipy.optimize  # noqa: F401 - only a library that is loaded can be limited

    return threadpool_limits(1, "blas")


def _finding(noun: str, before: Estimate, after: Estimate) -> str:
    measured = f"cross-validated weighted F1 {after}, against the shipped model's {before}"
    if after.value <= before.value:
        return f"Adapting to {before.count:,} {noun} did not help: {measured}. Its layer is kept."
    doubt = "" if after.low > before.value else ", though by no more than chance might"
    return f"Adapting to {before.count:,} {noun} helped{doubt}: {measured}."
