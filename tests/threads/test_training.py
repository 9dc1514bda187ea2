"""Adapting the shipped model, the published methods, evaluation and saved models."""

import ctypes
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import random as sparse_random
from sklearn.metrics import f1_score

from evenhand.errors import EvenhandError, InputError, ModelError
from evenhand.learning.modelfile import ModelFile
from evenhand.threads import ThreadScorer, baselines, evaluate, read_threads
from evenhand.threads.baselines import Classifier, as_arrays

GOLDEN = Path(__file__).with_name("golden")


@pytest.fixture(scope="module")
def threads(sample):
    return list(read_threads(sample))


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
    assert after(("ana", "Ticket 77 is shipped."), using=adapted).status == "resolved"
    assert after(("ana", "Ticket 77 is parked."), using=adapted).status == "disputed"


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
    with pytest.raises(InputError, match=r"at least 10 .* Found 4"):
        ThreadScorer.train(slang[:4])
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
    assert [score.status for score in loaded.score(slang[-2:])] == ["resolved", "disputed"]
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


def test_evaluation_agrees_with_the_scores_and_with_scikit_learn(scorer, threads):
    given = {post.id: post.label for thread in threads for post in thread.posts if post.label}
    said = {each.id: each.label for score in scorer.score(threads) for each in score.branches}
    result = evaluate(scorer, threads)
    expected = f1_score(list(given.values()), [said[key] for key in given], average="weighted")
    assert result.experiments["five_classes"].weighted_f1.value == pytest.approx(expected)
    neutral = list(given.values()).count("neutral")
    counts = [each.count for each in result.experiments.values()]
    assert counts == [len(given), len(given), len(given) - neutral]
    assert result.stances.macro_f1.value > 0.6


def test_threads_without_an_accept_mark_do_not_count_against_agreement(scorer, thread_of):
    def thread(text, **mark):
        other = [("cy", "Or so.", {"parent": "0"}), ("ana", "No, it still fails.", {"parent": "3"})]
        return thread_of(("ana", "How?"), ("bo", "So.", mark), ("ana", text), *other)

    threads = [thread("Thanks, I think.", accepted=True), thread("That worked, thank you!")]
    accept = evaluate(scorer, threads).accept_roc_auc
    assert (accept.value, accept.count) == (1, 2)


def test_drift_compares_the_training_labels_with_unlabelled_branches(scorer, thread_of):
    texts = ["That worked, thanks!"] * 2 + ["Which folder do you mean?"]
    unlabelled = [thread_of(("ana", "How?"), ("bo", "So."), ("ana", text)) for text in texts]
    labelled = thread_of(("ana", "How?"), ("bo", "So.", {"label": "neutral"}), ("cy", "Hm."))
    drift = evaluate(scorer, [labelled, *unlabelled]).drift["five_classes"]
    counts = scorer.card.details["labels"]
    partial = counts["partial_agreement"] + counts["partial_disagreement"]
    assert (drift.predicted_ratio, drift.unlabelled) == (2, 3)
    assert drift.training_ratio == counts["strong_agreement"] / partial


def test_a_model_with_the_wrong_arrays_is_damaged(scorer, tmp_path):
    file = scorer.to_file()
    arrays = {**file.arrays, "label.bias": np.zeros(3)}
    ModelFile(card=file.card, feature_version=1, arrays=arrays, encoder=file.encoder).write(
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
def test_a_model_of_feature_version_1_still_says_the_same(name, expected, after):
    replies = [
        ("ana", "> Run the script\nThanks @bo, but `import x` FAILS. See https://a.test/b, why?"),
        ("cy", 'It says "no such module here".\n```\nlog\n```', {"votes": 2}),
    ]
    score = after(*replies, using=ThreadScorer.load(GOLDEN / f"{name}-1.evenhand"))
    assert list(score.branches[0].probabilities.values()) == pytest.approx(expected, abs=0.005)
