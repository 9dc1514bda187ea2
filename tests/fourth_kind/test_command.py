"""A fourth kind gets its commands."""

import json
import shutil

import pytest

from evenhand.learning.modelfile import ModelFile


@pytest.fixture(autouse=True)
def with_listings(added, monkeypatch):
    for name, value in added.items():
        monkeypatch.setenv(name, value)


def test_it_is_scored_under_its_own_options(evenhand, sample, tmp_path):
    assert "Find scams among" in evenhand("--help").stdout
    assert "12 listings · 6 likely scams" in evenhand("listings", "score", sample).stdout
    options = "--skip-sold", "--flag-from", 0
    result = evenhand("listings", "score", sample, *options, "-o", "scores.csv")
    rows = (tmp_path / "scores.csv").read_text("utf-8-sig").splitlines()[1:]
    assert [row.split(",")[2].lower() for row in rows] == ["true"] * 11
    assert "Left out 1 sold listing" in result.stderr


def test_it_is_trained_and_evaluated(evenhand, sample, tmp_path):
    evenhand("listings", "train", sample, "-o", "again.evenhand")
    shipped = ModelFile.read(sample.parents[1] / "listings.evenhand")
    assert ModelFile.read(tmp_path / "again.evenhand").scores_like(shipped)
    (tmp_path / "labels.csv").write_text("id,scam\n1,yes\n2,no\n3,yes\n")
    result = evenhand("listings", "evaluate", sample, "--labels", "labels.csv", "--json")
    assert json.loads(result.stdout)["right"] == 0.75


def test_it_is_audited(evenhand, sample, tmp_path):
    (tmp_path / "rule.py").write_text("def wary(listing):\n    return float(listing.new_seller)\n")
    models = "--model", "listings", "--model", "rule.py:wary"
    result = evenhand("listings", "audit", sample, *models, "--json", "--max-gap", 0.1, status=1)
    fair, wary = (model["personas"] for model in json.loads(result.stdout)["models"])
    assert (fair["new"]["good_flagged"], wary["new"]["good_flagged"]) == (0, 1)
    assert "wary: " in result.stderr and "listings: " not in result.stderr


def test_its_files_are_told_from_the_other_kinds(evenhand, sample, samples):
    assert "evenhand listings score" in evenhand("reviews", "score", sample, status=2).stderr
    wrong = evenhand("listings", "score", samples / "edits.jsonl", status=2)
    assert "wiki edits, not classified listings" in wrong.stderr


def test_its_own_output_is_not_read_again(evenhand, sample):
    evenhand("listings", "score", sample, "-o", "scores.jsonl")
    assert "an output of Evenhand" in evenhand("listings", "score", "scores.jsonl", status=2).stderr


@pytest.mark.parametrize(
    ("name", "file", "mistake", "said"),
    [
        ("backup", "options.py", ("", ""), 'cannot be named "backup"'),
        ("listings", "options.py", ("VERBS =", "VERBS = = "), "SyntaxError"),
        ("listings", "options.py", ("flag_from", "top"), "cannot be named top"),
        ("listings", "options.py", ("[float,", "[complex,"), "flag_from has a type"),
        ("listings", "options.py", ("= False", "= True"), "skip_sold needs an opposite"),
        ("listings", "kind.py", ("title =", "heading ="), "Listings must set title"),
    ],
)
def test_its_authors_mistake_is_named(
    evenhand, sample, tmp_path, monkeypatch, name, file, mistake, said
):
    # The command runs in this folder, so Python finds the copy first.
    path = shutil.copytree(sample.parents[2], tmp_path / name) / file
    path.write_text(path.read_text().replace(*mistake))
    monkeypatch.setenv("EVENHAND_KINDS", name)
    assert said in evenhand(name, "score", sample, status=2).stderr
