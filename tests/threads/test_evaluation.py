"""Measuring whose turn it is, and the labels of branches."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score

from evenhand.errors import InputError
from evenhand.learning.metrics import to_json
from evenhand.threads import Post, Thread, ThreadScore, evaluate, read_threads
from evenhand.threads.model.prose import SIGNATURE
from evenhand.threads.records import STATUSES, TURNS

ASKS, STAFF = ("ana", "How do I do it?"), {"staff": True}


def titles(result):
    return [panel.title for panel in result.panels()]


@given(
    st.lists(
        st.tuples(st.sampled_from(STATUSES), st.sampled_from([*STATUSES, None]), st.floats(0, 1)),
        min_size=1,
        max_size=12,
    )
)
@settings(max_examples=12)
def test_the_turns_figures_agree_with_scikit_learn(scorer, rows):
    posts = (Post(id="q", text="Why?"),)
    scored = [
        (
            Thread(posts=posts, label=label),
            ThreadScore(id="", status=status, need=need, clarity=None, priority=0),
        )
        for label, status, need in rows
    ]
    result = evaluate(scorer, [], run=lambda *_: iter(scored))
    truth, said = ([TURNS.get(row[at], "no_status") for row in rows] for at in (0, 1))
    needing, listed = ([turn == "staff" for turn in side] for side in (truth, said))
    figures = to_json(result)["turns"]
    if any(needing + listed):
        assert figures["needs_staff"]["f1"] == pytest.approx(f1_score(needing, listed))
    if len(set(needing)) == 2:
        area = roc_auc_score(needing, [row[2] for row in rows])
        assert figures["need_roc_auc"] == pytest.approx(area)
    table = confusion_matrix(truth, said, labels=list(figures["confusion"]["staff"]))
    assert [list(row.values()) for row in figures["confusion"].values()] == table[:4].tolist()
    resolved, done = table[:, 2].sum(), table[2].sum()
    assert figures["resolved_needs_staff"] == (table[0, 2] / resolved if resolved else None)
    assert figures["done_found"] == (table[2, 2] / done if done else None)
    assert titles(result)[0] == "threads: whose turn it is"


def test_the_forums_own_rules_are_measured_beside_the_model(scorer, thread_of):
    nudge = ("bot", f"Did it work?\n\n{SIGNATURE}")
    threads = [
        thread_of(ASKS, turn="staff"),
        thread_of(ASKS, ("bo", "So.", STAFF), turn="asker"),
        thread_of(ASKS, ("bo", "So.", STAFF | {"accepted": True}), ("ana", "No."), turn="staff"),
        thread_of(ASKS, ("bo", "So."), ("ana", "Thanks!"), nudge, closed=True, turn="done"),
        thread_of(ASKS, ("cy", "Me too."), turn="staff"),
        thread_of(("bo", "Lab 1 is out.", STAFF), kind="announcement", label="no_question"),
        thread_of(ASKS),
    ]
    turns = evaluate(scorer, threads).turns
    assert (turns.threads, turns.needs_staff.count, turns.with_replies.count) == (6, 3, 2)
    found = {
        name: [
            (each.predicted, each.recall.value) for each in (rule.needs_staff, rule.with_replies)
        ]
        for name, rule in turns.rules.items()
    }
    assert found == {
        "asker_spoke_last": [(4, 2 / 3), (2, 1 / 2)],
        "last_not_staff": [(4, 1), (3, 1)],
        "forum_marks": [(3, 2 / 3), (2, 1 / 2)],
    }
    marks = turns.rules["forum_marks"]
    assert (marks.resolved_needs_staff.value, marks.done_found.value) == (1 / 2, 1)
    assert turns.rules["asker_spoke_last"].done_found is None


def test_either_sort_of_label_will_do_and_turns_come_first(scorer, thread_of):
    answered = thread_of(ASKS, ("bo", "So.", {"label": "neutral"}), ("cy", "Hm."))
    judged = thread_of(ASKS, turn="staff")
    turns, branches, both = (
        evaluate(scorer, threads) for threads in ([judged], [answered], [answered, judged])
    )
    assert list(turns.turns.rules) == ["asker_spoke_last"]
    assert (turns.branches, turns.statuses, branches.turns, branches.branches) == (0, None, None, 1)
    assert titles(both) == titles(turns) + titles(branches)
    assert list(to_json(both))[:2] == ["model", "turns"]
    with pytest.raises(InputError, match="no thread with a status or a turn"):
        evaluate(scorer, [replace(judged, turn=None)])


def test_evaluation_agrees_with_the_scores_and_with_scikit_learn(scorer, sample):
    threads = list(read_threads(sample))
    truth = {post.id: post.label for thread in threads for post in thread.posts if post.label}
    said = {each.id: each.label for score in scorer.score(threads) for each in score.branches}
    result = evaluate(scorer, threads)
    expected = f1_score(list(truth.values()), [said[key] for key in truth], average="weighted")
    assert result.experiments["five_classes"].weighted_f1.value == pytest.approx(expected)
    neutral = list(truth.values()).count("neutral")
    counts = [each.count for each in result.experiments.values()]
    assert counts == [len(truth), len(truth), len(truth) - neutral]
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
