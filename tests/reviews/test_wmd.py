"""The published method, against gensim."""

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.reviews import Review, ReviewScorer, Seed, read_seeds

TOPICS = {"food": ["soup", "bread", "tasty", "pie"], "service": ["waiter", "staff", "slow", "rude"]}
WORDS = [word for words in TOPICS.values() for word in words]
SEEDS = [
    *(Seed(text, "food", "positive") for text in ("tasty soup", "soup bread pie", "tasty bread")),
    *(Seed(text, "service", "negative") for text in ("rude waiter", "slow staff", "rude staff")),
]
BAGS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=7)


@pytest.fixture(scope="module")
def space():
    """Each topic's words lie round a point of their own."""
    vectors = np.random.default_rng(0).normal(size=(8, 6)) + 4 * np.eye(6)[[0] * 4 + [1] * 4]
    keyed = KeyedVectors(6)
    keyed.add_vectors(WORDS, vectors.astype(np.float32))
    return keyed


@pytest.fixture(scope="module")
def wmd(space, tmp_path_factory):
    space.save_word2vec_format(path := str(tmp_path_factory.mktemp("wmd") / "words.txt"))
    return ReviewScorer.train(seeds=SEEDS, method="wmd", vectors=path)


@given(BAGS, BAGS)
def test_distances_are_gensims(wmd, space, first, second):
    distance = wmd.labeller.space.distance(" ".join(first), " ".join(second))
    assert distance == pytest.approx(space.wmdistance(first, second), abs=1e-5)


@given(BAGS)
def test_lower_bounds_never_skip_the_nearest_seed(wmd, space, words):
    [[segment]] = wmd.labeller.segments([" ".join(words)])
    [label] = segment.labels
    nearest = min(space.wmdistance(words, seed.text.split()) for seed in SEEDS)
    assert label.confidence == pytest.approx(1 - nearest / 2, abs=1e-4)


def test_near_sentences_join_and_unknown_words_get_no_label(wmd):
    [score] = wmd.score([Review(text="Tasty soup. Tasty soup and bread. Rude staff. Zebras.")])
    assert [(each.text, [label.aspect for label in each.labels]) for each in score.segments] == [
        ("Tasty soup. Tasty soup and bread.", ["food"]),
        ("Rude staff.", ["service"]),
        ("Zebras.", []),
    ]


@pytest.mark.parametrize("form", [{"binary": True}, {"write_header": False}])
def test_binary_and_glove_files_give_the_same_model(wmd, space, tmp_path, form):
    space.save_word2vec_format(path := str(tmp_path / "words"), **form)
    other = ReviewScorer.train(seeds=SEEDS, method="wmd", vectors=path)
    assert other.card.thresholds == pytest.approx(wmd.card.thresholds)


@given(
    st.lists(st.sampled_from([b"2 3\n", b"soup ", b"1 ", b"nan ", b"\n", b"\0\xff"]), max_size=9)
)
def test_a_broken_vector_file_trains_or_is_refused(tmp_path_factory, pieces):
    (path := tmp_path_factory.getbasetemp() / "broken").write_bytes(b"".join(pieces))
    try:
        scorer = ReviewScorer.train(seeds=SEEDS, method="wmd", vectors=path)
    except InputError as error:
        assert "broken" in str(error) or "`vectors`" in str(error)
    else:
        assert np.isfinite(scorer.card.thresholds["distance"])


@pytest.mark.slow
def test_vectors_from_the_encoder_label_words_and_not_the_corpuss_nonsense(samples, said):
    nonsense = ["Blorf snarg wibble.", "q w e r t", "vrenk dolop zim table trosk flurn"]
    corpus = [Review(text=text) for text in nonsense * 3]
    scorer = ReviewScorer.train(corpus, seeds=read_seeds(samples / "seeds.csv"), method="wmd")
    assert said("A rude manager", scorer) == "staff-"
    assert [said(text, scorer) for text in nonsense] == ["", "", ""]
