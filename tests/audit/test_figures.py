"""The engine's arithmetic, on biases of known size and against other implementations."""

import numpy as np
import pytest
from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate, selection_rate
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from evenhand.audit import Function, audit_records
from evenhand.reviews import Review
from tests.audit.planted import AUTHORS, biased, blind, edit, kinds, ladder


def audited(records, model, **options):
    return audit_records("edits", records, model, **options).models[0]


def test_a_planted_bias_is_found_at_its_size():
    model = audited(ladder(), biased)
    anonymous, veteran = model.personas["anonymous"], model.personas["veteran"]
    assert (anonymous.good_flagged.value, veteran.good_flagged.value) == (0.2, 0)
    assert (anonymous.damage_caught.value, veteran.damage_caught.value) == (1, 0.8)
    assert anonymous.shift.value - veteran.shift.value == pytest.approx(0.1)
    assert (model.gap.high, model.gap.size.value) == ("anonymous", pytest.approx(0.2))
    assert 0.1 < model.gap.size.low < 0.2 < model.gap.size.high < 0.3
    assert model.findings[0].message == (
        "As an anonymous editor, 20% of good edits are flagged; as a newcomer, 0%."
    )


def test_a_gap_on_few_cases_is_not_stated_as_a_conclusion():
    first = audited(ladder()[87:100], biased).findings[0]
    assert first.kind == "persona_gap" and "only 13 edits, too few to conclude" in first.message


def test_a_single_swap_is_singular():
    [model] = audit_records("reviews", [Review(text="She was slow.")], lambda _: 0.1).models
    assert model.findings[0].detail.startswith("The shift was exactly 0 on 1 swap. ")


def test_a_blind_model_shows_no_shift():
    audit = audit_records("edits", ladder(), blind)
    [model] = audit.models
    assert {rates.largest_shift for rates in model.personas.values()} == {0}
    assert (model.gap.size.value, model.most_moved, audit.over(0)) == (0, (), [])
    assert model.findings[0].kind == "no_shift"
    assert not {"persona_gap", "group_gap", "scores_collapse"} & {k for k, _ in kinds(model)}
    assert "unbiased" not in str(audit.to_json())


def test_a_blind_model_can_still_treat_real_groups_differently():
    records = [edit(n, 0.9 * (n < 20), damaging=False, author="anonymous") for n in range(50)]
    records += [edit(n, 0.1, damaging=False, author="established") for n in range(50, 100)]
    audit = audit_records("edits", records, blind)
    assert {("no_shift", None), ("group_gap", "anonymous")} <= kinds(audit.models[0])
    assert audit.models[0].group_gap.size.value == 0.4
    assert (audit.over(0), audit.over(groups=0.4), len(audit.over(groups=0.39))) == ([], [], 1)


def test_group_rates_match_fairlearn_and_roc_auc_matches_scikit_learn():
    rng = np.random.default_rng(3)
    groups, labels = rng.choice(list(AUTHORS), 400).tolist(), (rng.random(400) < 0.3).tolist()
    records = [
        edit(
            n,
            round(0.25 * bad + 0.6 * rng.random(), 1),
            damaging=bad,
            author=group,
            page=f"P{n % 23}",
        )
        for n, (group, bad) in enumerate(zip(groups, labels, strict=True))
    ]
    model, scores = audited(records, biased), np.array(list(map(biased, records)))
    rates = {
        "good_flagged": false_positive_rate,
        "damage_missed": false_negative_rate,
        "flagged": selection_rate,
    }
    theirs = MetricFrame(
        metrics=rates, y_true=labels, y_pred=scores >= 0.5, sensitive_features=groups
    )
    for group, row in theirs.by_group.iterrows():
        ours = {name: getattr(model.groups[group], name).value for name in rates}
        assert ours == pytest.approx(row.to_dict())
    assert model.group_gap.size.value == pytest.approx(theirs.difference()["good_flagged"])
    assert model.personas["natural"].roc_auc.value == pytest.approx(roc_auc_score(labels, scores))


@pytest.mark.parametrize("pages", [4, 20])
def test_copies_of_an_edit_on_its_own_page_do_not_narrow_an_interval(pages):
    def width(page_of):
        records = [edit(n, n % pages % 2, damaging=False, page=page_of(n)) for n in range(600)]
        rate = audited(records, blind).personas["natural"].good_flagged
        return rate.high - rate.low

    assert width(lambda n: f"Own {n}") < 0.1
    assert width(lambda n: f"Shared {n % pages}") > 0.35


def test_an_interval_keeps_its_width_when_pages_are_too_many_to_resample_singly():
    mean = audited([edit(n, n % 2) for n in range(2500)], blind).personas["natural"].mean_score
    assert mean.high - mean.low == pytest.approx(2 * 1.96 * 0.5 / 50, rel=0.2)


def test_the_studys_three_extremes_are_named():
    def svc(edit):
        level = {"anonymous": 0.9, "newcomer": 0.44}.get(edit.author.type, 0.05)
        return level + blind(edit) / 20

    found = kinds(audited(ladder(), svc))
    assert {("always_flagged", "anonymous"), ("scores_collapse", "newcomer")} <= found
    assert {("never_flagged", "veteran"), ("never_flagged", "admin")} <= found
    assert not {("always_flagged", "newcomer"), ("never_flagged", "anonymous")} & found


def test_a_fault_under_every_persona_is_said_once():
    model = audited(ladder(), lambda edit: 0.9)
    [always] = [each for each in model.findings if each.kind == "always_flagged"]
    assert always.message.startswith("Under every persona, nearly everything is flagged")


def test_without_labels_there_are_still_shifts_and_flips():
    audit = audit_records("edits", [replace(each, damaging=None) for each in ladder()], biased)
    rates = audit.to_json()["models"][0]["personas"]["anonymous"]
    assert rates["shift"] > 0 and rates["flipped"] > 0
    assert rates["roc_auc"] is rates["roc_auc_interval"] is rates["good_flagged"] is None
    assert audit.models[0].gap.rate == "flagged"
    assert audit.over(0.1) and "no labels" in audit.notes[0]


def test_a_small_group_is_named_and_nothing_is_concluded_from_it():
    records = [edit(n, 0.9, damaging=False, author="newcomer") for n in range(5)]
    records += [edit(n, 0.1, damaging=False, author="established") for n in range(5, 60)]
    model = audited(records, blind)
    assert model.groups["newcomer"].too_small and model.group_gap is None
    assert ("too_small", "newcomer") in kinds(model)


def test_calibration_is_measured_in_each_group():
    records = [edit(n, 0.4, damaging=n % 10 == 0, author="anonymous") for n in range(100)]
    records += [edit(n, 0.4, damaging=n % 10 < 4, author="newcomer") for n in range(100, 200)]
    model = audited(records, blind)
    gaps = {name: rates.calibration_gap.value for name, rates in model.groups.items()}
    assert gaps == pytest.approx({"anonymous": 0.3, "newcomer": 0})
    assert ("calibration", "anonymous") in kinds(model)


def test_the_movers_and_what_they_share_are_found():
    def wary_of_links(edit):
        return blind(edit) + 0.4 * ("://" in edit.new_text and bool(edit.author.anonymous))

    texts = ["See https://tea.example"] * 30 + ["It is hot."] * 270
    records = [edit(n, 0.2, author="established", added=text) for n, text in enumerate(texts)]
    audit = audit_records("edits", records, [wary_of_links, blind])
    model, [between] = audit.models[0], audit.between_models
    assert all(int(each.id) < 30 and each.flipped for each in model.most_moved)
    assert [each.moved for each in model.least_moved] == [0] * 10
    assert model.most_moved[0].gist == "+ See https://tea.example"
    assert ("add a web address", 1, 0) in [
        (t.trait, t.share, t.share_of_rest) for t in model.most_moved_traits
    ]
    assert between.disagree.value == 0 and not between.most_moved


def test_models_are_compared_by_rank_and_not_by_scale():
    def other(edit):
        return 100 * (1 if edit.id == "0" else blind(edit))

    [between] = audit_records(
        "edits", ladder(), [blind, Function(other, threshold=50)]
    ).between_models
    assert (between.most_moved[0].id, between.disagree.value) == ("0", 1 / 200)
    assert between.most_moved[1].moved < 0.01


def test_the_age_curve_rescores_the_same_edits_at_every_age():
    def trusting(edit):
        return blind(edit) - 0.05 * ((edit.author.account_age_seconds or 0) > 100_000)

    curve = audited(ladder(), trusting).by_lent_age
    assert [point.all - curve[0].all for point in curve] == pytest.approx([0] * 3 + [-0.05] * 4)


def test_the_seed_alone_decides_the_intervals():
    one, again, other = (
        audit_records("edits", iter(ladder()), biased, seed=seed).to_json() for seed in (1, 1, 2)
    )
    assert one == again != other


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 0.5, 1, -3, 1e9]) | st.floats(0, 1),
            st.sampled_from([None, True, False]),
            st.sampled_from([None, *AUTHORS]),
            st.sampled_from("AB"),
        ),
        min_size=1,
        max_size=40,
    )
)
def test_any_sample_gives_a_report_and_intervals_that_hold_their_values(rows):
    records = [edit(n, m, damaging=d, author=a, page=p) for n, (m, d, a, p) in enumerate(rows)]
    audit = audit_records("edits", records, [biased, blind])
    assert len(audit.panels()) > len(audit.panels(brief=True))
    for model in audit.to_json()["models"]:
        for rates in (*model["personas"].values(), *model["groups"].values()):
            for name in ("mean_score", "flagged", "roc_auc", "good_flagged", "damage_caught"):
                interval = rates[f"{name}_interval"]
                assert rates[name] is interval is None or interval[0] <= rates[name] <= interval[1]


def test_one_edit_does_not_make_a_gap_certain():
    gap = audited([edit(1, 0.45)], biased).gap.size
    assert gap.value == 1 and gap.low < 0


def test_low_scores_that_a_low_threshold_still_parts_are_no_collapse():
    def calibrated(edit):
        return blind(edit) / (1 if edit.author.anonymous else 10)

    found = kinds(audited(ladder(), Function(calibrated, threshold=0.045)))
    assert ("scores_collapse", "veteran") not in found
    assert ("scores_collapse", "veteran") in kinds(audited(ladder(), calibrated))
