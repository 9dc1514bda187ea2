"""Learning statuses from a forum's stewards."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.optimize import approx_fprime

from evenhand.errors import InputError
from evenhand.learning.calibration import softmax
from evenhand.service.jobs.retraining import compare
from evenhand.threads import Post, ThreadScorer
from evenhand.threads.model.refitting import PULLS, Lesson, refit
from evenhand.threads.records import TURNS, ThreadVerdict
from tests.threads.judged import TROUBLES, forum

JUDGED, UNSEEN = list(forum(TROUBLES[:5])), list(forum(TROUBLES[5:]))


def statuses(scorer, threads):
    return [score.status for score in scorer.score(threads)]


def turns(scorer, threads):
    return [TURNS[status] for status in statuses(scorer, threads)]


def marked(thread):
    return replace(thread, solved=True)


@pytest.fixture(scope="module")
def taught():
    return ThreadScorer.train(iter(JUDGED))


def test_statuses_alone_change_those_of_similar_threads_and_no_branch_label(taught, scorer):
    assert "Adapting to 60 statuses helped" in taught.card.description
    assert statuses(scorer, UNSEEN).count("resolved") < 5
    assert statuses(taught, UNSEEN) == [thread.label for thread in UNSEEN]
    before, after = ([each.branches for each in model.score(UNSEEN)] for model in (scorer, taught))
    assert before == after


def test_a_taught_model_still_sees_what_its_stewards_never_judged(taught, after):
    staff = {"staff": True}
    thanked = after(("ana", "That worked, thank you!"), using=taught)
    asked = after(("ana", "Which folder do you mean? I can't find it."), answer=staff, using=taught)
    assert (thanked.status, asked.needs_staff) == ("resolved", True)


def test_a_saved_model_keeps_what_it_learnt(taught, tmp_path):
    taught.save(tmp_path / "ours")
    loaded = pickle.loads(pickle.dumps(ThreadScorer.load(tmp_path / "ours")))
    assert loaded.score(UNSEEN) == taught.score(UNSEEN)


def test_turns_teach_as_statuses_do_without_choosing_among_their_own():
    coarse = [replace(thread, label=None, turn=TURNS[thread.label]) for thread in JUDGED]
    adapted = ThreadScorer.train(coarse)
    assert turns(adapted, UNSEEN) == [TURNS[thread.label] for thread in UNSEEN]
    assert {"disputed", "unanswered"} <= set(statuses(adapted, UNSEEN))


def test_resolved_teaches_nothing_of_words_where_a_solved_mark_explains_it(scorer):
    """Else the model would learn that any advice from staff resolves a thread without its mark."""
    threads = [marked(each) if each.label == "resolved" else each for each in JUDGED]
    # These make adapting worth while, so that the layer is really replaced.
    threads = [
        replace(each, label="open") if each.label == "disputed" else each for each in threads
    ]
    adapted = ThreadScorer.train(threads)
    assert adapted.card.figures["statuses"]["helped"]
    unmarked = [each for each in UNSEEN if each.label == "resolved"]
    assert statuses(adapted, unmarked).count("resolved") <= statuses(scorer, unmarked).count(
        "resolved"
    )


def test_statuses_that_the_model_gives_already_change_nothing(scorer):
    agreed = [
        replace(thread, label=status)
        for thread, status in zip(JUDGED, statuses(scorer, JUDGED), strict=True)
    ]
    adapted = ThreadScorer.train(agreed)
    assert "did not help" in adapted.card.description
    assert adapted.to_file().scores_like(scorer.to_file())


def test_statuses_of_one_turn_or_that_words_do_not_decide_are_too_few():
    waiting = [each for each in JUDGED if TURNS[each.label] == "staff"]
    with pytest.raises(InputError, match=r"not all of one turn.* Found 30 threads and 0 answers"):
        ThreadScorer.train(waiting)
    spanish = Post(id="r", parent="a", author="ana", text="Gracias, pero no es la causa del fallo.")
    untaught = [
        replace(JUDGED[0], kind="announcement"),
        replace(JUDGED[0], posts=(*JUDGED[0].posts, spanish)),
        replace(JUDGED[3], label="unconfirmed"),
    ]
    with pytest.raises(InputError, match=r"Found 9 threads and 0 answers\. 3 more labels taught"):
        ThreadScorer.train([*JUDGED[:8], replace(JUDGED[3], label="open"), *untaught])


def test_the_comparison_leads_with_statuses_unless_none_was_given(taught, scorer):
    judged = [
        (each, ThreadVerdict(status=each.label, branches={"a": "neutral"})) for each in UNSEEN
    ]
    found = compare(scorer, taught, judged)
    assert [(figure.name, figure.outcome) for figure in found.figures] == [
        ("Statuses as you gave", "better"),
        ("Waiting threads found", "close"),
        ("Answers labelled as you did", "unknown"),
    ]
    assert found.outcome == "better"
    failed = [each for each in UNSEEN + JUDGED if each.label == "disputed"]
    judged = [(each, ThreadVerdict(branches={"a": "neutral"})) for each in failed]
    assert compare(scorer, taught, judged).outcome == "close"


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_a_refitted_layer_is_the_best_under_partial_labels_odds_and_rehearsal(seed):
    """Against the likelihood written out plainly: at its best, it has no slope."""
    rng = np.random.default_rng(seed)
    inputs, odds = rng.normal(size=(12, 2)), np.array([1, 2, 0.5, 0])
    wanted = np.where(inputs[:, :1] > 0, [1, 0.5, 0, 1], [0, 0, 1, 0])

    def outcome(shares):
        return str(shares[:2].sum() > shares[2])

    lessons = [
        Lesson(at, row, str(row[0] > 0), wanted[at], outcome, odds) for at, row in enumerate(inputs)
    ]
    plain = rng.normal(size=(3, 2))
    found = refit(np.zeros((4, 2)), np.array([0, 0, 0, 1.0]), lessons, seed, rehearsed=plain)
    assert (found.weights is None) == (found.after.value <= found.before.value)
    if found.weights:
        fitted = np.column_stack(found.weights).ravel().astype(float)

        # The layer said class 3, which the odds rule out in every lesson, so none gainsays it.
        def cost(flat, pull):
            layer, was = flat.reshape(4, 3), np.array([0, 0, 0, 1.0])
            shares = softmax(inputs @ layer[:, :2].T + layer[:, 2]) * odds
            likely = (shares * wanted).sum(axis=1) / shares.sum(axis=1)
            again = softmax(was) * np.log(softmax(plain @ layer[:, :2].T + layer[:, 2]))
            moved = (layer[:, :2] ** 2).sum() + ((layer[:, 2] - was) ** 2).sum()
            return pull / 2 * moved - np.log(likely).sum() - again.sum()

        assert min(abs(approx_fprime(fitted, cost, 1e-7, pull)).max() for pull in PULLS) < 0.01
