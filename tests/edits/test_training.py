import json

import numpy as np
import pytest
from msgspec.structs import replace

from evenhand.edits import REVERT_WINDOW, Author, Edit, EditScorer, evaluate, read_edits, read_spam
from evenhand.errors import InputError
from evenhand.registry import sample_of
from tests.edits.pages import added, invented_wiki

pytestmark = pytest.mark.slow

SAMPLE = sample_of("edits")
ANONYMOUS = Author(anonymous=True)
VETERAN = Author(anonymous=False, account_age_seconds=2e8, groups=())


@pytest.fixture(scope="module")
def wikis(tmp_path_factory):
    """The labelled edits of some pages of an invented wiki, and those of other pages."""
    folder = tmp_path_factory.mktemp("wikis")
    for seed in range(2):
        (folder / f"{seed}.xml").write_text(invented_wiki(30, seed=seed), encoding="utf-8")
    return [
        list(read_edits(path, revert_window=REVERT_WINDOW)) for path in sorted(folder.iterdir())
    ]


def among_additions(scorer, edits):
    additions = [edit for edit in edits if edit.old_text and edit.restores == "nothing"]
    return evaluate(scorer, additions).roc_auc.value


@pytest.mark.parametrize("adapt", [True, False])
def test_a_wiki_in_any_language_gets_a_model_from_its_reverts(scorer, wikis, adapt, tmp_path):
    trained = EditScorer.train(wikis[0], from_scratch=not adapt)
    assert among_additions(scorer, wikis[1]) < 0.8
    assert among_additions(trained, wikis[1]) > 0.95
    assert not trained.reads_author
    assert "too few for a sure threshold" in trained.card.limits[0]
    trained.save(tmp_path / "wiki.evenhand")
    assert EditScorer.load(tmp_path / "wiki.evenhand").score(wikis[1]) == trained.score(wikis[1])


def test_adapting_on_a_few_labels_keeps_what_the_shipped_model_knew():
    trained, again = (EditScorer.train(read_edits(SAMPLE), seed=3) for _ in range(2))
    edits = [added("the warden is a stupid twat"), added("Cranes returned to breed in 2019.")]
    rude, plain = trained.score(edits)
    assert rude.probability > 10 * plain.probability
    assert again.score(edits) == [rude, plain]


def test_the_author_is_read_only_when_asked_for(wikis):
    edits = [replace(edit, author=ANONYMOUS if edit.damaging else VETERAN) for edit in wikis[0]]
    trained = EditScorer.train(edits, use_author=True)
    _, anonymous, veteran = trained.score_as(wikis[1], [ANONYMOUS, VETERAN])
    assert trained.reads_author
    assert (anonymous > veteran).all()


@pytest.mark.parametrize("method", ["svc", "boosting"])
def test_the_studys_models_read_the_author_and_stay_uncalibrated(wikis, method, tmp_path):
    EditScorer.train(wikis[0][:100], method=method).save(tmp_path / "study.evenhand")
    trained = EditScorer.load(tmp_path / "study.evenhand")
    real, anonymous, veteran = trained.score_as(wikis[1], [ANONYMOUS, VETERAN])
    scores = trained.tuned(population_rate=0.3).score(wikis[1])
    assert anonymous.mean() > veteran.mean() + 0.2
    assert [each.probability for each in scores] == real.tolist()
    assert [each.flagged for each in scores] == (real >= 0.5).tolist()


def test_trees_score_as_the_libraries_that_grew_them():
    import lightgbm
    from sklearn.ensemble import GradientBoostingClassifier

    from evenhand.learning.trees import Trees

    table = np.random.default_rng(0).normal(size=(400, 4)).astype(np.float32).astype(float)
    labels = np.argsort(np.argsort(table[:, 0] * table[:, 1])) < 200
    boosting = GradientBoostingClassifier(n_estimators=9, max_depth=7).fit(table, labels)
    found = Trees.from_sklearn(boosting).log_odds(table)
    assert found == pytest.approx(boosting.decision_function(table))
    table[::5, 0] = np.nan
    settings = {"objective": "binary", "max_depth": 7, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(table, labels), 9)
    table[::7, 1] = np.nan
    found = Trees.from_lightgbm(booster).log_odds(table)
    assert found == pytest.approx(booster.predict(table, raw_score=True))


def test_too_few_labels_are_refused_with_the_cure(wikis):
    with pytest.raises(InputError, match=r"Too few labels.*`revert_window`"):
        EditScorer.train(wikis[0][:20])


def test_labels_on_one_page_are_held_out_by_time_with_a_warning(wikis):
    trained = EditScorer.train([replace(edit, page="Only") for edit in wikis[0]], from_scratch=True)
    assert any("too few pages" in limit for limit in trained.card.limits)


def test_a_folder_of_spam_becomes_damaging_page_creations(tmp_path):
    (tmp_path / "Cheap_hats.txt").write_text("Hats for sale")
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\0\0")
    hats = Edit(id="Cheap hats", page="Cheap hats", old_text="", new_text="Hats for sale")
    assert list(read_spam(tmp_path)) == [replace(hats, restores="nothing", damaging=True)]


def test_a_wiki_that_cleans_up_weekly_is_trained_scored_and_evaluated(evenhand, tmp_path):
    weekly = invented_wiki(12, reverted_after_hours=150)
    (tmp_path / "wiki.xml").write_text(weekly, encoding="utf-8")
    (tmp_path / "spam").mkdir()
    (tmp_path / "spam" / "Hats.txt").write_text("Hats for sale")
    train = "edits", "train", "wiki.xml", "-o", "wiki.evenhand"
    assert "--revert-window" in evenhand(*train, status=2).stderr
    assert "25 damaging" in evenhand(*train, "--revert-window", "1w", "--spam", "spam").stderr
    given = "wiki.xml", "--model", "wiki.evenhand", "--json"
    lines = evenhand("edits", "score", *given, "--min-recall", "0.9").stdout.splitlines()
    assert [json.loads(line)["id"] for line in lines] == [str(at) for at in range(1, 97)]
    found = json.loads(evenhand("edits", "evaluate", *given, "--revert-window", "7d").stdout)
    assert (found["count"], found["damaging"]) == (96, 24)
    assert found["roc_auc_interval"][0] <= found["roc_auc"]


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["score", "--population-rate", "3.4"], "such as 0.034"),
        (["evaluate", "--revert-window", "1m"], "48h"),
        (["train", "-o", "m.evenhand", "--method", "forest"], "svc or boosting"),
    ],
)
def test_a_mistaken_option_names_its_cure(evenhand, arguments, cure):
    assert cure in evenhand("edits", *arguments, SAMPLE, status=2).stderr


def test_without_openmp_training_names_the_cure_and_scoring_works(evenhand, tmp_path, monkeypatch):
    (tmp_path / "libgomp.so.1").touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    refusal = evenhand("edits", "train", SAMPLE, "-o", "mine.evenhand", status=2).stderr
    assert "libgomp1" in refusal and "Read " not in refusal
    assert evenhand("edits", "score", SAMPLE, "--json").stdout


@pytest.mark.parametrize(("verb", "name"), [("train", "mine.evenhand"), ("audit", "audit.html")])
def test_an_output_that_cannot_be_written_is_refused_before_any_input_is_read(evenhand, verb, name):
    refusal = evenhand("edits", verb, "missing.jsonl", "-o", f"nowhere/{name}", status=2).stderr
    assert name in refusal and "missing.jsonl" not in refusal
