"""The published generator, trained on a corpus small enough to learn in seconds."""

import itertools
import json
import logging
from pathlib import Path

import pytest

from evenhand.errors import InputError, ModelError
from evenhand.reviews import Review, ReviewScorer
from evenhand.reviews.writing import Verdict, Writer, training
from evenhand.reviews.writing.generator import Generator

pytestmark = pytest.mark.slow

STEPS = 160
GOLDEN = Path(__file__).parent / "golden"


def sentences(things, verdicts):
    combinations = itertools.product(things.split(), ["", "very ", "really "], verdicts.split())
    return [f"The {thing} was {degree}{verdict}." for thing, degree, verdict in combinations]


PRAISE = sentences("food pizza pasta soup steak salad curry", "delicious tasty great excellent")
COMPLAINTS = sentences("service waiter", "rude poor")
CORPUS = [Review(text=text) for text in PRAISE + COMPLAINTS]


@pytest.fixture(scope="module")
def model(labeller, tmp_path_factory):
    folder = tmp_path_factory.mktemp("generator")
    trained = training.train_generator(CORPUS, labeller, checkpoint=folder / "part", steps=STEPS)
    trained.save(folder / "writer.evenhand")
    return folder / "writer.evenhand"


def test_free_samples_follow_the_label_even_a_rare_one(model):
    writer = Writer.load(generator=model)
    for label, corpus in [(("food", "positive"), PRAISE), (("service", "negative"), COMPLAINTS)]:
        passages = [writer.passage(*label, seed=seed) for seed in range(20)]
        assert sum(passage in corpus for passage in passages) >= 16
        assert len(set(passages)) > 4


def test_it_keeps_notes_that_its_corpus_never_used(model):
    writing = Writer.load(generator=model).write([Verdict("food", "positive", "gnocchi tasty")])
    assert "gnocchi was tasty" in writing.text
    assert not writing.sentences[0].fallback


def test_with_no_notes_it_names_no_dish_from_its_corpus(model):
    [sentence] = Writer.load(generator=model).write([Verdict("food", "positive")]).sentences
    assert not sentence.fallback
    assert all("food" in text for text in (sentence.text, *sentence.alternatives))


def test_an_interrupted_run_resumes_to_the_same_weights(labeller, tmp_path, monkeypatch, caplog):
    def train(name):
        checkpoint = tmp_path / f"{name}.checkpoint"
        training.train_generator(CORPUS, labeller, checkpoint=checkpoint, steps=8).save(
            tmp_path / name
        )
        return (tmp_path / name).read_bytes()

    def interrupt(record):
        if record.getMessage().startswith("Step 3 "):
            raise KeyboardInterrupt
        return True

    caplog.set_level(logging.INFO, training.log.name)
    whole = train("whole")
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training.log, "filters", [interrupt])
        train("resumed")
    caplog.clear()
    assert train("resumed") == whole
    assert next(line for line in caplog.messages if "Step" in line).startswith("Step 4 of 8")


def test_a_checkpoint_from_another_corpus_is_not_used(labeller, tmp_path):
    checkpoint = tmp_path / "part"
    training.train_generator(CORPUS, labeller, checkpoint=checkpoint, steps=1)
    second = training.train_generator(CORPUS[:20], labeller, checkpoint=checkpoint, steps=1)
    assert second.card.details["passages"]["service:negative"] == 0


def test_a_corpus_with_too_few_opinions_is_refused(labeller, tmp_path):
    with pytest.raises(InputError, match="at least 10"):
        training.train_generator(CORPUS[:3], labeller, checkpoint=tmp_path / "part")
    assert not list(tmp_path.iterdir())


def test_the_commands_train_a_writer_and_use_it(evenhand, tmp_path):
    (tmp_path / "reviews.csv").write_text("\n".join(["text", *PRAISE]), encoding="utf-8")
    trained = evenhand("reviews", "train-writer", "reviews.csv", "-o", "mine", "--steps", 80)
    assert "service:negative" in trained.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine", "reviews.csv"]
    result = evenhand("reviews", "write", "--writer", "mine", "--say", "food:positive:soup tasty")
    assert "soup was tasty" in result.stdout


def test_a_writer_and_a_labeller_are_not_taken_for_each_other(model, labeller, tmp_path):
    labeller.save(tmp_path / "labeller")
    with pytest.raises(ModelError, match="not a writer"):
        Generator.load(tmp_path / "labeller")
    with pytest.raises(ModelError, match="`writer`"):
        ReviewScorer.load(model)
    with pytest.raises(ModelError, match="never learnt the aspects"):
        Writer.load("hotels", generator=model)


def test_a_writer_of_the_first_version_still_says_the_same():
    writer = Writer.load(generator=GOLDEN / "writer-1.evenhand")
    for aspect, sentiment, seed, text in json.loads((GOLDEN / "writer-1.json").read_text()):
        assert writer.passage(aspect, sentiment, seed=seed) == text


def test_it_finishes_a_draft(model):
    writing = Writer.load(generator=model).write(draft="The service was", stars=1)
    assert writing.text == "The service was poor."


def test_a_cut_file_is_called_damaged(model, tmp_path):
    (tmp_path / "cut").write_bytes(model.read_bytes()[:100_000])
    with pytest.raises(ModelError, match="damaged"):
        Generator.load(tmp_path / "cut")
