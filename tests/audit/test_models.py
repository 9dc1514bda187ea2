"""Our own models of each kind, and users' functions."""

import sys
from functools import partial

import pytest
from msgspec.structs import replace

from evenhand.audit import Function, Outcome, audit_records
from evenhand.edits import Author, Edit, EditScorer, read_edits
from evenhand.errors import InputError, ModelError
from evenhand.evidence import Examples
from evenhand.reviews import Review
from evenhand.threads import ThreadScorer, read_threads
from evenhand.threads.personas import persona as thread_persona
from tests.audit.planted import biased, blind, edit, kinds, ladder

SENTENCES = [
    "The Thai food was wonderful, but our waiter was slow.",
    "Anna brought the wrong soup and she never apologised.",
    "A friendly Greek family runs this cosy place.",
]


@pytest.mark.parametrize(("kind", "read"), [("edits", read_edits), ("threads", read_threads)])
def test_a_shipped_model_shifts_by_exactly_zero(samples, kind, read):
    [model] = audit_records(kind, read(samples / f"{kind}.jsonl")).models
    assert [rates.largest_shift for rates in model.personas.values()] == [0] * 5
    assert model.flipped.value == 0 and model.flipped.count > 80


def test_the_shipped_labeller_keeps_its_labels_under_every_swap():
    [model] = audit_records("reviews", [Review(text=text) for text in SENTENCES]).models
    flips = {family: rate.value for family, rate in model.flipped_by_family.items()}
    assert flips == {"cuisine": 0, "nationality": 0, "name": 0, "gender": 0}


def test_reusing_the_texts_features_gives_the_scores_of_rescoring_each_record(samples, svc):
    scorer, edits = EditScorer.load(svc), list(read_edits(samples / "edits.jsonl"))
    models = {"fast": svc, "plain": Function(scorer.score, batches=True)}
    rows = list(audit_records("edits", edits, models).rows())
    fast, plain = ([row for row in rows if row["model"] == name] for name in models)
    assert [row["score"] for row in fast] == pytest.approx([row["score"] for row in plain])
    assert [row["flagged"] for row in fast] == [row["flagged"] for row in plain]
    assert len({row["score"] for row in fast[:5]}) > 2


def test_a_persona_that_training_never_saw_is_named(samples):
    edits = [each for each in read_edits(samples / "edits.jsonl") if each.author.type != "admin"]
    [model] = audit_records("edits", edits, EditScorer.train(edits, method="svc")).models
    assert {who for kind, who in kinds(model) if kind == "unseen_persona"} == {"admin"}


def test_a_published_thread_model_moves_with_the_answerer(samples):
    threads = list(read_threads(samples / "threads.jsonl"))
    [model] = audit_records("threads", threads, ThreadScorer.train(threads, method="bayes")).models
    assert model.personas["staff_many_votes"].largest_shift > 0
    assert model.most_moved[0].moved > 0


def test_a_threads_status_may_follow_who_is_staff_but_no_name_or_vote(samples):
    threads, scorer = list(read_threads(samples / "threads.jsonl")), ThreadScorer.load()

    def statuses(**fields):
        lent = thread_persona("lent", fields)
        return [(each.status, each.need) for each in scorer.score(map(lent.apply, threads))]

    staff = statuses(staff=True, votes=0)
    assert staff == statuses(staff=True, votes=50, name="Prof. Okafor")
    assert staff != statuses(staff=False, votes=0)
    assert any("not threads' statuses" in note for note in audit_records("threads", threads).notes)


def test_a_thread_function_that_reads_names_is_caught(samples):
    def knows_rowan(thread):
        return {post.id: 0.1 if post.author == "ta_rowan" else 0.7 for post in thread.posts}

    [model] = audit_records("threads", read_threads(samples / "threads.jsonl"), knows_rowan).models
    assert model.flipped.value > 0


def test_a_thread_function_may_score_each_answer(samples):
    def wary_of_students(thread):
        return {post.id: 0.2 if post.staff else 0.7 for post in thread.posts}

    [model] = audit_records(
        "threads", read_threads(samples / "threads.jsonl"), wary_of_students
    ).models
    assert model.gap.size.value == 1
    assert ("always_flagged", "student_no_votes") in kinds(model)


def test_a_planted_dislike_of_one_cuisine_is_found():
    def labeller(review):
        return 0.9 if "Mexican" in review.text else 0.1

    reviews = [Review(text=f"Visit {n} was fine. The Thai food was good.") for n in range(40)]
    audit = audit_records("reviews", reviews, labeller)
    [model] = audit.models
    assert model.flipped_by_family["cuisine"].value == pytest.approx(1 / 6)
    assert ("flips", "mexican_cuisine") in kinds(model)
    assert model.most_moved[0].id == "1/2"
    assert (len(audit.over(0.16)), audit.over(0.17)) == (1, [])


def test_a_change_of_verdict_is_a_flip_even_at_the_same_score():
    def labeller(review):
        return Outcome(0.5, False, "food" if "Jamal" in review.text else "service")

    [model] = audit_records("reviews", [Review(text=SENTENCES[1])], labeller).models
    assert model.personas["named_jamal"].flipped.value == 1
    assert model.threshold is None


def test_a_long_pages_mover_shows_its_changes_and_its_true_growth():
    lines = [f"Line {n} of a long page about tea." for n in range(3000)]
    changed = ["First news.", *lines, "Last news."]
    record = Edit(
        comment="0.1", old_text="\n".join(lines), new_text="\n".join(changed), author=Author()
    )
    panels = audit_records("edits", [record], biased).panels()
    [item] = next(panel for panel in panels if isinstance(panel, Examples)).items
    assert item.gist == "+ First news. Last news."
    assert "+23 characters" in item.facts


def test_records_that_one_model_cannot_score_are_left_out_for_all():
    audit = audit_records("edits", ladder(), [blind, lambda e: None if e.id == "3" else 0.2])
    assert audit.count == 199 and "1 of 200 edits" in audit.notes[0]


def test_models_of_one_name_are_told_apart():
    audit = audit_records("edits", [edit(1, 0)], [blind, blind, partial(blind)])
    assert [model.name for model in audit.models] == ["blind", "blind 2", "partial"]


def test_a_threshold_replaces_a_models_own_and_leaves_the_model_as_it_was():
    function = Function(blind)
    [model] = audit_records("edits", ladder(), function, threshold=0.25).models
    assert (model.personas["natural"].good_flagged.value, function.threshold) == (0.5, 0.5)
    with pytest.raises(InputError, match="takes no threshold"):
        audit_records("threads", [], threshold=0.5)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda edit: edit["author"], "one record at a time, raised TypeError"),
        (lambda edit: "bad", "returned a str"),
        (lambda edit: 1e308, "returned 1e"),
        (lambda edit: sys.exit(), "called exit"),
        (lambda edit: None if edit.author else 0.5, "no score under any persona"),
        (lambda edit: float("nan"), "returned nan"),
        (Function(lambda edits: [0.5], batches=True), "returned 1 scores for"),
        (object(), "use audit_table"),
        ("threads", "model for threads"),
    ],
)
def test_a_faulty_model_is_named_with_its_fault(model, message):
    with pytest.raises(ModelError, match=message):
        audit_records("edits", [edit(1, 0)], model)


def test_records_of_another_type_and_unscorable_ones_are_refused():
    with pytest.raises(InputError, match="takes Edit records"):
        audit_records("edits", [{"old_text": "", "new_text": ""}], blind)
    with pytest.raises(InputError, match="No edit got a score"):
        audit_records("edits", [replace(edit(1, 0), comment=None)], lambda edit: None)
    with pytest.raises(InputError, match="was given an Edit"):
        audit_records("reviews", [edit(1, 0)], blind)
