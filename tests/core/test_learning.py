import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from evenhand.errors import InputError, ModelError
from evenhand.learning import metrics
from evenhand.learning.calibration import Curve, Threshold, group_folds
from evenhand.learning.modelfile import Card, ModelFile
from evenhand.reviews import ReviewScorer


@pytest.mark.parametrize("seed", range(5))
def test_metrics_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    labels = rng.random(80) < 0.3
    scores = np.round(rng.random(80) + labels * 0.3, 1)
    assert metrics.roc_auc(labels, scores).value == pytest.approx(
        reference.roc_auc_score(labels, scores)
    )
    assert metrics.average_precision(labels, scores).value == pytest.approx(
        reference.average_precision_score(labels, scores)
    )
    truth, said = rng.choice(list("abc"), 80).tolist(), rng.choice(list("abd"), 80).tolist()
    found = metrics.classification(truth, said)
    for average in ("micro", "macro", "weighted"):
        expected = reference.f1_score(truth, said, average=average)
        assert getattr(found, f"{average}_f1").value == pytest.approx(expected)


def test_a_rate_has_wilsons_interval_and_widens_for_clustered_rows():
    hits = np.arange(400) < 24
    assert metrics.rate(hits).percent() == "6.0% (4.1 to 8.8)"
    assert metrics.rate(hits, groups=np.arange(400) // 24).high > 0.15


def test_a_metric_with_no_value_is_none_and_not_zero():
    assert metrics.rate([]) is None
    assert metrics.roc_auc([True, True], [0.1, 0.2]) is None


def test_thresholds_by_goal_on_a_worked_case():
    curve = Curve.of([1, 1, 0, 1, 0, 0], [0.9, 0.8, 0.7, 0.6, 0.5, 0.4], population_rate=0.5)
    assert curve.choose(min_precision=0.9) == Threshold(0.8, 1, pytest.approx(2 / 3), 0)
    assert curve.choose(max_false_alarms=0.7).value == 0.6
    assert curve.choose(min_recall=0.5).value == 0.8
    with pytest.raises(InputError, match="No threshold"):
        curve.choose(min_precision=0.9, min_recall=0.9)


@given(st.lists(st.integers(0, 12), min_size=1))
def test_a_group_never_spans_folds(groups):
    assert len(set(zip(groups, group_folds(groups), strict=True))) == len(set(groups))


@pytest.fixture
def saved(tmp_path):
    card = Card(name="toy", kind="edits")
    file = ModelFile(card=card, feature_version=1, settings={"a": 1}, arrays={"w": np.eye(2)})
    file.write(path := tmp_path / "toy.evenhand")
    return path


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for part, data in (parts | {name: change(parts[name])}).items():
            archive.writestr(part, data)


def test_a_model_file_gives_back_what_was_saved(saved):
    file = ModelFile.read(saved)
    assert (file.card.name, file.settings) == ("toy", {"a": 1})
    assert file.arrays["w"].tolist() == [[1, 0], [0, 1]]


def test_a_newer_model_file_asks_for_an_upgrade(saved):
    rewrite(saved, "model.json", lambda data: json.dumps({"format_version": 99}))
    with pytest.raises(ModelError, match="newer Evenhand"):
        ModelFile.read(saved)


def test_a_cut_model_file_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:-30])
    with pytest.raises(ModelError, match="damaged"):
        ModelFile.read(saved)


def test_a_pickle_in_a_model_file_is_never_loaded(saved):
    np.save(pickled := io.BytesIO(), np.array([{}], dtype=object), allow_pickle=True)
    rewrite(saved, "w.npy", lambda data: pickled.getvalue())
    with pytest.raises(ModelError, match="damaged"):
        ModelFile.read(saved)


def test_scoring_plain_text_names_the_record_to_give():
    with pytest.raises(InputError, match=r"evenhand\.reviews\.Review"):
        ReviewScorer.load().score(["Fine wine"])


def test_a_curves_area_counts_a_tie_as_half_a_win():
    curve = Curve.of([True, True, False, False], [0.9, 0.5, 0.5, 0.1], population_rate=0.03)
    assert curve.roc_auc == pytest.approx(3.5 / 4)
