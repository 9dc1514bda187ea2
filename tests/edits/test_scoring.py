import json
import math
import pickle
from dataclasses import replace as replace_field
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from evenhand.edits import KIND, Author, Edit, EditScorer, evaluate, read_edits
from evenhand.errors import InputError, ModelError
from evenhand.registry import sample_of
from tests.edits.pages import ARTICLE, added, changed

GOLDEN = Path(__file__).with_name("golden")
SAMPLE = list(read_edits(sample_of("edits")))
MARKS = ["[[", "]]", "{{", "<ref>", "\n==", "http://", "lol ", "gay ", "\ud800", "1" * 5000, "&#0;"]
texts = st.lists(st.sampled_from(MARKS) | st.text(max_size=8), max_size=12).map("".join)


def test_a_score_is_the_same_alone_as_in_any_batch(scorer):
    alone = [scorer.score([edit])[0] for edit in SAMPLE]
    assert scorer.score(SAMPLE) == alone
    assert pickle.loads(pickle.dumps(scorer)).score(SAMPLE[::-1]) == alone[::-1]


def test_neither_the_author_nor_the_label_is_read(scorer):
    admin = Author(name="Root", anonymous=False, account_age_seconds=3e8, groups=("sysop",))
    others = [replace(edit, author=admin, damaging=not edit.damaging) for edit in SAMPLE]
    assert scorer.score(others) == scorer.score(SAMPLE)
    assert not scorer.reads_author


def test_the_name_in_a_reverts_summary_is_not_read(scorer):
    summaries = (f"Undid [[Special:Contributions/{who}|{who}]]" for who in ("192.0.2.1", "Ada"))
    one, other = scorer.score(changed("twelfth", "tenth", each) for each in summaries)
    assert one.probability == other.probability


@given(texts, texts, st.none() | texts)
def test_any_text_gets_a_probability_and_reasons_that_point_into_it(scorer, old, new, comment):
    edit = Edit(old_text=old, new_text=new, comment=comment, page=comment)
    [score] = scorer.score([edit])
    assert 0 < score.probability < 1
    assert score.reasons
    for reason in score.reasons:
        assert math.isfinite(reason.weight)
        assert not reason.field or 0 <= reason.start < reason.end <= len(
            getattr(edit, reason.field)
        )
    assert KIND.item(edit, score).blocks


def test_the_first_reason_points_at_the_abuse(scorer):
    edit = added("The warden is a dickhead.")
    reason = scorer.score([edit])[0].reasons[0]
    assert reason.weight > 0
    assert "dickhead" in reason.text
    assert edit.new_text[reason.start : reason.end] == "dickhead"


def test_a_small_change_is_told_as_one(scorer):
    edit = changed("centurry", "century", page=ARTICLE.replace("century", "centurry"))
    told = [reason.text for reason in scorer.score([edit])[0].reasons]
    assert [text for text in told if "centur" in text] == ["respells “centurry” as “century”"]


def test_the_population_rate_moves_the_odds_and_not_the_flags(scorer):
    usual, half = scorer.score(SAMPLE), scorer.tuned(population_rate=0.5).score(SAMPLE)
    for one, other in zip(usual, half, strict=True):
        odds = [each.probability / (1 - each.probability) for each in (one, other)]
        assert odds[0] / odds[1] == pytest.approx(0.034 / 0.966)
        assert one.flagged == other.flagged


def test_thresholds_meet_their_goals(scorer):
    assert scorer.cutoff.recall == pytest.approx(0.8, abs=0.01)
    assert scorer.threshold(min_precision=0.9).precision >= 0.9
    assert scorer.threshold(max_false_alarms=0.01).false_alarms <= 0.01
    assert scorer.threshold(min_recall=0.95).value < scorer.cutoff.value
    with pytest.raises(InputError, match="Ask for less"):
        scorer.tuned(min_precision=0.99, min_recall=0.99)


def test_evaluation_agrees_with_scikit_learn(scorer):
    from sklearn.metrics import recall_score, roc_auc_score

    found, scores = evaluate(scorer, SAMPLE), scorer.score(SAMPLE)
    labels = [edit.damaging for edit in SAMPLE]
    area = roc_auc_score(labels, [each.probability for each in scores])
    assert found.roc_auc.value == pytest.approx(area)
    assert found.recall.value == pytest.approx(recall_score(labels, [s.flagged for s in scores]))


def test_a_misspelt_feature_is_refused(scorer):
    with pytest.raises(InputError, match="no feature"):
        scorer.score_with(SAMPLE[0], {"inserted.charz": 1})


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("0/trees/children", lambda array: array + 10**6),
        ("0/trees/values", lambda array: array * np.nan),
        ("0/heads/wording", lambda array: array[:9]),
        ("0/linear/weights", lambda array: array[:, :9]),
        ("held_out/labels", lambda array: array[:9]),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_crafted_model_is_refused_when_it_is_loaded(tmp_path, name, spoil):
    file = EditScorer.load(GOLDEN / "default-1.evenhand").to_file()
    arrays = {**file.arrays, name: spoil(file.arrays[name])}
    replace_field(file, arrays=arrays).write(tmp_path / "bad.evenhand")
    with pytest.raises(ModelError, match="damaged"):
        EditScorer.load(tmp_path / "bad.evenhand")


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.evenhand")), ids=lambda path: path.stem)
def test_a_saved_model_of_any_version_gives_the_scores_it_gave(path):
    expected = json.loads((GOLDEN / "scores.json").read_text())[path.stem]
    scores = EditScorer.load(path).score(read_edits(GOLDEN / "edits.jsonl"))
    assert [each.probability for each in scores] == pytest.approx(expected, rel=1e-4, abs=1e-7)
