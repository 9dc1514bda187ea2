"""Add small models of the current feature version: python -m tests.edits.golden.make.

Those of earlier versions, and their scores, are never made again.
"""

import json
import string
from dataclasses import replace
from pathlib import Path

import numpy as np

from evenhand.edits import EditScorer, read_edits
from evenhand.edits.model.features import analyse
from evenhand.edits.model.fitting import TrainingSet, fit_stage
from evenhand.edits.model.heads import WordVectors, gather_clues
from evenhand.edits.model.stack import Stack
from evenhand.learning.modelfile import Card
from evenhand.learning.trees import Trees

FOLDER = Path(__file__).parent


def tiny_default(edits):
    """Two stages, as an adapted model has, on a vocabulary of letters."""
    letters = string.ascii_lowercase
    tokens = ["[UNK]", "the", "and", "is", *letters, *(f"##{letter}" for letter in letters)]
    table = np.random.default_rng(0).integers(-90, 90, (len(tokens), 4), dtype=np.int8)
    model = Stack(WordVectors(np.frombuffer("\n".join(tokens).encode(), np.uint8), table), [])
    clues = [gather_clues(analyse(edit), model.vectors) for edit in edits]
    labels = np.array([edit.damaging for edit in edits])
    examples = TrainingSet(clues, labels, np.arange(len(edits)) % 2, np.ones(len(edits)))
    for english_only in (True, False):
        model, held_out = fit_stage(examples, model, english_only=english_only)
    card = Card(name="golden", kind="edits")
    return EditScorer(
        model, card, held_out_log_odds=held_out, held_out_labels=labels, calibration=(0.9, 0.1)
    )


def few_trees(scorer, count=20):
    trees = scorer.model.trees
    end = trees.roots[count]
    kept = (
        trees.columns[:end],
        trees.thresholds[:end],
        trees.children[: 2 * end],
        trees.values[:end],
    )
    scorer.model = replace(scorer.model, trees=Trees(trees.roots[:count], *kept))
    return scorer


if __name__ == "__main__":
    edits = list(read_edits(FOLDER / "edits.jsonl"))
    models = {
        "default": tiny_default(edits),
        "svc": EditScorer.train(edits, method="svc"),
        "boosting": few_trees(EditScorer.train(edits, method="boosting")),
    }
    scores = json.loads((FOLDER / "scores.json").read_text())
    for method, scorer in models.items():
        if (name := f"{method}-{EditScorer.feature_version}") not in scores:
            scorer.save(FOLDER / f"{name}.evenhand")
            scores[name] = [round(score.probability, 8) for score in scorer.score(edits)]
    (FOLDER / "scores.json").write_text(json.dumps(scores) + "\n")
