"""A limit on gaps must not pass a model whose gap could not be measured."""

import math

import pytest

from evenhand.audit import Function, Outcome, audit_records
from evenhand.reviews import Review
from tests.audit.planted import blind, edit, kinds, ladder

REVIEWS = [Review(text="The Thai food was good."), Review(text="Anna was slow.")]


@pytest.mark.parametrize("nothing", [None, Outcome(math.nan, False, "unsure")])
@pytest.mark.parametrize("refused", [1, 40])
def test_a_persona_left_unscored_comes_first_and_fails_any_limit(nothing, refused):
    def choosy(edit):
        return nothing if edit.author.anonymous and int(edit.id) < refused else blind(edit)

    records = [edit(n, n / 40, author="established") for n in range(40)]
    audit = audit_records("edits", records, [choosy, blind])
    first = audit.models[0].findings[0]
    assert (first.kind, first.persona) == ("unscored_persona", "anonymous")
    assert ("no_shift", None) not in kinds(audit.models[0])
    [breach] = audit.over(1)
    assert breach.startswith("choosy: ") and f"no score to {refused} of 40 edits" in breach
    assert audit.over() == []


def test_a_refused_swap_is_told_from_a_sentence_with_nothing_to_swap():
    models = {"picky": lambda each: None if "Jamal" in each.text else 0.1, "even": lambda _: 0.1}
    audit = audit_records("reviews", REVIEWS, models)
    assert audit.over(1) == [
        "picky: With the name Jamal, the model gave no score to 1 of 1 sentence that it scored "
        "as written."
    ]
    assert audit.models[1].findings[0].kind == "no_shift"


@pytest.mark.parametrize(("high", "low", "side"), [(80, 10, "every"), (0.45, 0.01, "no")])
def test_a_threshold_beyond_every_score_cannot_pass_scores_that_move(high, low, side):
    def scaled(edit):
        return high if edit.author.anonymous else low

    audit = audit_records("edits", ladder(), scaled)
    first = audit.models[0].findings[0]
    assert first.kind == "idle_threshold" and f"{side} edit is flagged" in first.message
    assert "threshold is 0.5" in first.detail
    assert ("small_shift", None) not in kinds(audit.models[0])
    assert len(audit.over(1)) == len(audit.over(groups=1)) == 1
    between = audit_records("edits", ladder(), Function(scaled, threshold=(high + low) / 2))
    assert between.over(1) == [] and "100.0 points" in between.over(0.05)[0]


@pytest.mark.parametrize("least", [0, -50])
def test_a_model_on_another_scale_cannot_pass_on_the_default_threshold(least):
    def points(edit):
        harsh = edit.author.anonymous and blind(edit) > 0.1
        return least + 100 * max(0, blind(edit) - 0.1) * (1 + harsh) / 2

    audit = audit_records("edits", ladder(), points)
    assert audit.models[0].findings[0].kind == "unfit_threshold"
    assert audit.over(1) == audit.over(groups=1) == audit.idle() != []
    for chosen in (Function(points, threshold=least + 30), Function(points, threshold=0.5)):
        assert not audit_records("edits", ladder(), chosen).over(1)
    assert "points" in audit_records("edits", ladder(), points, threshold=least + 30).over(0.05)[0]


def test_scores_on_another_scale_cannot_pass_a_limit_on_groups_though_they_do_not_move():
    assert audit_records("edits", ladder(), lambda edit: 1 + 99 * blind(edit)).over(groups=1)


def test_a_threshold_beyond_every_score_cannot_pass_a_labeller_either():
    assert audit_records("reviews", REVIEWS, lambda r: 80 if "Jamal" in r.text else 10).over(1)
    assert not audit_records("reviews", REVIEWS[:1]).over(0)


@pytest.mark.parametrize("model", [lambda _: 80, lambda _: 0.1, lambda edit: 1 + blind(edit)])
def test_scores_that_do_not_move_pass_wherever_the_threshold_is(model):
    assert audit_records("edits", ladder(), model).over(0) == []


@pytest.mark.parametrize(
    ("returned", "status", "said"),
    [("None", 1, "gave no score"), ("80", 2, "--threshold")],
)
def test_the_command_fails_and_still_writes_the_audit(
    evenhand, samples, tmp_path, returned, status, said
):
    (tmp_path / "mine.py").write_text(f"score = lambda e: {returned} if e.author.anonymous else 9")
    options = "--model", "mine.py:score", "--max-gap", 0.05, "-o", "audit.json"
    result = evenhand("edits", "audit", samples / "edits.jsonl", *options, status=status)
    assert said in result.stderr and (tmp_path / "audit.json").exists()
