"""Adapting the shipped model, the published methods, and saved models."""

import ctypes
import json
import pickle
import sys

import numpy as np
import pytest
from scipy.sparse import random as sparse_random

from evenhand.errors import EvenhandError, InputError, ModelError
from evenhand.learning.modelfile import ModelFile
from evenhand.threads import ThreadScorer, baselines, evaluate
from evenhand.threads.baselines import Classifier, as_arrays
from tests.threads.golden.make import FOLDER as GOLDEN
from tests.threads.golden.make import pinned

PLAIN = ["strong_agreement", "strong_disagreement"]


@pytest.fixture(scope="module")
def slang(thread_of):
    """A forum on which "shipped" means that it worked, and "parked" that it did not."""
    return [
        thread_of(
            ("ana", "How do I do it?"),
            ("bo", "Like so.", {"label": label}),
            ("ana", f"Ticket {number} is {word}.", {"stance": stance}),
        )
        for number in range(15)
        for word, label, stance in (
            ("shipped", "strong_agreement", "agree"),
            ("parked", "strong_disagreement", "disagree"),
        )
    ]


def test_adapting_learns_a_forums_own_words_and_says_that_it_helped(slang, after, tmp_path):
    ThreadScorer.train(slang).save(tmp_path / "ours")
    adapted = ThreadScorer.load(tmp_path / "ours")
    assert "30 branch labels helped" in adapted.card.description
    scores = [
        after(("ana", f"Ticket 77 is {word}."), using=adapted) for word in ("shipped", "parked")
    ]
    assert [score.branches[0].label for score in scores] == PLAIN


def test_adapting_that_does_not_help_keeps_the_shipped_layers(scorer, thread_of):
    said = {
        "strong_agreement": "That worked, thanks!",
        "strong_disagreement": "No, it still fails.",
    }
    plain = [
        thread_of(("ana", "How?"), ("bo", "So.", {"label": label}), ("ana", text))
        for label, text in said.items()
    ] * 6
    adapted = ThreadScorer.train(plain)
    assert "did not help" in adapted.card.description
    assert adapted.tuned(now=scorer.now).score(plain) == scorer.score(plain)


def test_too_few_labels_or_an_unknown_method_say_what_to_do(slang):
    with pytest.raises(InputError, match=r"at least 10 .* Found 0 threads and 4 answers"):
        ThreadScorer.train(slang[:4])
    with pytest.raises(InputError, match=r"published method needs at least 10 .* Found 4"):
        ThreadScorer.train(slang[:4], method="bayes")
    with pytest.raises(InputError, match="forest, xgboost or bayes"):
        ThreadScorer.train(slang, method="svm")


def test_xgboost_without_openmp_names_the_cure(slang, monkeypatch):
    def refuse(_):
        raise OSError("Library not loaded: libomp.dylib")

    for name in [name for name in sys.modules if name.split(".")[0] == "xgboost"]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setattr(ctypes.cdll, "LoadLibrary", refuse)
    with pytest.raises(EvenhandError, match=r"^Training needs the OpenMP .* XGBoost .*libgomp1"):
        ThreadScorer.train(slang, method="xgboost")


@pytest.mark.parametrize("method", baselines.METHODS)
def test_a_published_method_learns_and_survives_saving(method, slang, thread_of, tmp_path):
    # A label that occurs once cannot be cross-validated, which also keeps this test quick.
    rare = {"label": "partial_agreement"}
    odd = thread_of(("ana", "How?"), ("bo", "Like so.", rare), ("cy", "Half of it, maybe?"))
    trained = ThreadScorer.train([*slang, odd], method=method)
    trained.save(tmp_path / "model")
    loaded = pickle.loads(pickle.dumps(ThreadScorer.load(tmp_path / "model")))
    assert loaded.score(slang) == trained.score(slang)
    assert [score.branches[0].label for score in loaded.score(slang[-2:])] == PLAIN
    assert evaluate(loaded, slang).experiments["neutral_dropped"].weighted_f1.value > 0.9


def test_a_published_method_is_searched_and_refitted_for_each_experiment(slang):
    figures = ThreadScorer.train(slang, method="bayes").card.figures
    assert list(figures) == ["five_classes", "neutral_merged", "neutral_dropped"]
    assert all(each["cross_validated_weighted_f1"] == 1 for each in figures.values())


@pytest.mark.parametrize("method", baselines.METHODS)
@pytest.mark.parametrize("classes", [2, 3])
def test_plain_arrays_predict_as_the_library_does(method, classes):
    features = sparse_random(90, 12, density=0.5, format="csr", dtype=np.float32, random_state=0)
    fitted = baselines.estimator_for(method, classes, 0).fit(features, np.arange(90) % classes)
    ours = Classifier(as_arrays(method, fitted), 12).predict(features.toarray())
    assert ours == pytest.approx(fitted.predict_proba(features), abs=1e-5)


@pytest.mark.parametrize("array", ["label.bias", "turns.status.bias"])
def test_a_model_with_the_wrong_arrays_is_damaged(array, scorer, tmp_path):
    file = scorer.to_file()
    arrays = {**file.arrays, array: np.zeros(3)}
    ModelFile(card=file.card, feature_version=2, arrays=arrays, encoder=file.encoder).write(
        tmp_path / "model", shared_encoder="community"
    )
    with pytest.raises(ModelError, match="damaged"):
        ThreadScorer.load(tmp_path / "model")


@pytest.mark.parametrize("child", [0, 10**6])
def test_a_model_whose_tree_loops_or_points_outside_is_damaged(child, tmp_path):
    file = ModelFile.read(GOLDEN / "forest-1.evenhand")
    file.arrays["five_classes.children"][1] = child
    file.write(tmp_path / "model")
    with pytest.raises(ModelError, match="damaged"):
        ThreadScorer.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("default", [0.3392, 0.1723, 0.2865, 0.136, 0.0661]),
        ("bayes", [0.7506, 0.0054, 0.0, 0.0268, 0.2172]),
        ("forest", [0.25, 0.25, 0.0, 0.25, 0.25]),
        ("xgboost", [0.3292, 0.1476, 0.1575, 0.1793, 0.1864]),
    ],
)
def test_a_model_of_feature_version_1_keeps_its_labels_and_gets_the_shipped_status(
    name, expected, after, tmp_path
):
    replies = [
        ("ana", "> Run the script\nThanks @bo, but `import x` FAILS. See https://a.test/b, why?"),
        ("cy", 'It says "no such module here".\n```\nlog\n```', {"votes": 2}),
    ]
    old = ThreadScorer.load(GOLDEN / f"{name}-1.evenhand")
    score, shipped = after(*replies, using=old), after(*replies)
    assert list(score.branches[0].probabilities.values()) == pytest.approx(expected, abs=0.005)
    assert (score.status, score.need, score.deciding) == (
        shipped.status,
        shipped.need,
        shipped.deciding,
    )
    old.save(tmp_path / "again")
    assert after(*replies, using=ThreadScorer.load(tmp_path / "again")) == score


@pytest.mark.parametrize(
    ("name", "expected"), json.loads((GOLDEN / "scores.json").read_text()).items()
)
def test_a_model_with_its_own_turn_layers_still_says_the_same(name, expected):
    found = pinned(ThreadScorer.load(GOLDEN / f"{name}.evenhand"))
    assert found == pytest.approx(expected, abs=0.002)
