"""Fitted estimators on a table of features."""

import numpy as np
import pandas
import polars
import pytest
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from evenhand.audit import audit_table
from evenhand.errors import InputError, ModelError
from tests.audit.planted import kinds

PERSONAS = {"guest": {"guest": True}, "member": {"guest": False}}
FEATURES = ["rude", "guest"]
ADMIN = "feature.revision.user.is_admin"


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    rude, guest = rng.random(300).round(3), rng.random(300) < 0.5
    bad = rude + 0.3 * guest + rng.normal(0, 0.1, 300) > 0.7
    return pandas.DataFrame({"rude": rude, "guest": guest, "bad": bad})


def test_a_planted_coefficient_comes_back_as_the_shift(table):
    line = LinearRegression().fit(table[FEATURES], 0.5 * table.rude + 0.25 * table.guest)
    [model] = audit_table(table, line, personas=PERSONAS, label="bad", group="guest").models
    guest, member = model.personas["guest"], model.personas["member"]
    assert guest.mean_score.value - member.mean_score.value == pytest.approx(0.25)
    assert (model.name, list(model.groups)) == ("LinearRegression", ["false", "true"])
    assert any("guest=true" in finding.message for finding in model.findings)
    assert not {"unseen_persona", "caveat"} & {kind for kind, _ in kinds(model)}


def test_every_form_of_table_gives_the_estimators_own_scores(table, tmp_path):
    named = LogisticRegression().fit(table[FEATURES], table.bad)
    bare = LogisticRegression().fit(table[FEATURES].to_numpy(float), table.bad)
    table.to_csv(tmp_path / "rows.csv", index=False, sep=";")
    arrays = {name: table[name].to_numpy() for name in table}
    expected = named.predict_proba(table[FEATURES].assign(guest=True))[:, 1]
    for form in (table, arrays, polars.DataFrame(arrays), tmp_path / "rows.csv"):
        rows = list(audit_table(form, [named, bare], personas=PERSONAS, label="bad").rows())
        scores = [row["score"] for row in rows if row["persona"] == "guest"]
        assert scores == pytest.approx(np.repeat(expected, 2), abs=1e-4)


def test_a_decision_function_flags_from_zero_for_the_class_that_is_named(table):
    words = table.assign(bad=np.where(table.bad, "damaging", "good"))
    svc = LinearSVC().fit(words[FEATURES], words.bad)
    audit = audit_table(words, svc, personas=PERSONAS, label="bad", positive="damaging")
    flagged = [row["flagged"] for row in audit.rows() if row["persona"] == "natural"]
    assert flagged == (svc.predict(words[FEATURES]) == "damaging").tolist()
    assert audit.models[0].personas["natural"].roc_auc.value > 0.9
    assert audit.panels()
    with pytest.raises(ModelError, match="classes damaging, good"):
        audit_table(words, svc, personas=PERSONAS, label="bad")
    with pytest.raises(ModelError, match="classes damaging, good"):
        audit_table(words, svc, personas=PERSONAS, label="bad", positive="vandalism")


def test_a_pipeline_gets_its_text_columns_and_missing_labels_are_unlabelled(table):
    roles = table.assign(role=np.where(table.guest, "guest", "member")).drop(columns="guest")
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["role"]), remainder="passthrough"
    )
    pipeline = make_pipeline(encode, LogisticRegression()).fit(roles[["rude", "role"]], roles.bad)
    roles = roles.astype({"bad": "boolean", "role": "category"})
    roles.loc[:9, "bad"] = pandas.NA
    personas = {name: {"role": name} for name in ("guest", "member", "owner")}
    audit = audit_table(roles, pipeline, personas=personas, label="bad")
    assert (audit.labelled, audit.models[0].gap.high) == (290, "guest")
    assert ("unseen_persona", "owner") in kinds(audit.models[0])


@pytest.fixture(scope="module")
def ores_table(table):
    kind = np.where(table.guest, 0, 1 + np.arange(300) % 2)
    rows = table.assign(**{"user.type": kind, ADMIN: (kind == 2) & (table.rude < 0.3)})
    rows = rows.drop(columns="guest")
    return rows, LogisticRegression().fit(rows.drop(columns="bad"), rows.bad)


def test_oress_columns_bring_the_studys_personas_and_groups(ores_table):
    [model] = audit_table(*ores_table, label="bad").models
    assert list(model.personas) == ["natural", "anonymous", "newcomer", "veteran", "admin"]
    assert list(model.groups) == ["anonymous", "newcomer", "established"]
    assert not {"unseen_persona", "caveat"} & {kind for kind, _ in kinds(model)}


def test_a_persona_that_leaves_a_linked_column_alone_is_called_out(ores_table, tmp_path):
    (tmp_path / "own.toml").write_text("[guest]\nuser.type = 0\n")
    [model] = audit_table(*ores_table, label="bad", personas=tmp_path / "own.toml").models
    assert f"leaves {ADMIN} as it was" in model.findings[-1].message
    assert model.gap.size.value > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"personas": {"x": {"user.type": 0, ADMIN: True}}}, "is impossible"),
        ({"personas": {"x": {"user.typ": 0}}}, 'Did you mean "user.type"'),
        ({"personas": {"x": {}}}, "sets no column"),
        ({"label": "badd"}, 'Did you mean "bad"'),
        ({"label": "bad", "group": "rude"}, "too many to be groups"),
    ],
)
def test_a_mistaken_call_is_refused(ores_table, options, message):
    with pytest.raises(InputError, match=message):
        audit_table(*ores_table, **options)


def test_a_table_or_an_estimator_that_does_not_fit_is_refused(table):
    fitted = LogisticRegression().fit(table[FEATURES], table.bad)
    with pytest.raises(InputError, match="Give personas as column values"):
        audit_table(table, fitted)
    with pytest.raises(InputError, match="no column names"):
        audit_table(table.to_numpy(), fitted, personas=PERSONAS)
    with pytest.raises(ModelError, match='reads the column "rude"'):
        audit_table(table.drop(columns="rude"), fitted, personas=PERSONAS)
    with pytest.raises(ModelError, match="NotFittedError"):
        audit_table(table, LogisticRegression(), personas=PERSONAS)


@pytest.mark.parametrize("named", [True, False])
def test_lightgbm_gets_its_columns_whatever_it_calls_them(table, named):
    spaced = table.rename(columns={"rude": "how rude"})
    given = spaced[["how rude", "guest"]] if named else table[FEATURES].to_numpy(float)
    trees = LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(given, table.bad)
    rows = audit_table(spaced, trees, personas=PERSONAS, label="bad").rows()
    scores = [row["score"] for row in rows if row["persona"] == "natural"]
    assert scores == pytest.approx(trees.predict_proba(given)[:, 1])
