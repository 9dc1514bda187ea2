"""What every kind's reader shares: gaps and ids in JSON, and files that are no input."""

import json
import math
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand import edits, reviews, threads
from evenhand.errors import InputError
from evenhand.files.inputs import unpack_all
from evenhand.files.json import decode
from evenhand.files.log import ReadLog
from evenhand.formats import kind_of
from evenhand.registry import assets_of, sample_of
from evenhand.reports import write_scores

KINDS = [edits.KIND, threads.KIND, reviews.KIND]
RECORDS = {
    "edits": {"old_text": "NaN", "new_text": "b", "namespace": math.nan},
    "threads": {"posts": [{"id": 1.0, "text": "NaN", "votes": math.nan}]},
    "reviews": {"text": "NaN", "stars": math.nan},
}


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
@pytest.mark.parametrize("listed", [False, True])
def test_a_data_frames_gaps_and_ids_lose_no_record(tmp_path, kind, listed):
    record = {"id": 101.0, **RECORDS[kind.name]}
    (path := tmp_path / "a.json").write_text(json.dumps([record] if listed else record))
    [read] = kind.records(path)
    assert read.id == "101"
    assert "NaN" in repr(read)


@given(st.lists(st.text('"\\NaInfity-') | st.sampled_from([math.nan, math.inf, -math.inf, 1.5])))
def test_only_gaps_outside_strings_become_null(values):
    expected = json.loads(json.dumps(values), parse_constant=lambda _: None)
    assert decode(json.dumps(values)) == expected


def test_labels_match_ids_that_a_data_frame_wrote(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,damaging,labels\n101.0,true,food:negative\n")
    [edit] = edits.with_labels([edits.Edit(id="101", old_text="a", new_text="b")], path)
    [review] = reviews.with_labels([reviews.Review(id="101", text="Cold")], path)
    assert (edit.damaging, review.labels) == (True, (("food", "negative"),))


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_earlier_outputs_and_models_in_a_folder_are_left_out_and_counted(tmp_path, kind):
    sample = Path(shutil.copy(sample_of(kind.name), tmp_path))
    records = list(kind.records(sample))
    scored = list(kind.scorer_type.load().stream(records[:2]))
    endings = ["jsonl", "csv", "html"] + ["parquet"] * (kind is reviews.KIND)
    for ending in endings:
        write_scores(tmp_path / f"scores.{ending}", kind, scored)
    shutil.copy(assets_of("reviews") / "apps.evenhand", tmp_path / "own.model")
    (tmp_path / "audit.json").write_text('{"models": [{"name": "svc", "personas": {}}]}')
    again = kind.records(tmp_path, log=(log := ReadLog()))
    assert [each.id for each in again] == [each.id for each in records]
    assert f"Left out {len(endings) + 2} earlier outputs of Evenhand." in log.summary()
    assert not log.warnings
    with pytest.raises(InputError, match="is an output of Evenhand"):
        list(kind.records(tmp_path / "scores.csv"))


def test_seeds_in_a_folder_are_left_out_and_counted(tmp_path):
    shutil.copy(assets_of("reviews") / "samples" / "seeds.csv", tmp_path)
    (tmp_path / "may.csv").write_text("text,label\nCold soup,0\n")
    [review] = reviews.read_reviews(tmp_path, log=(log := ReadLog()))
    assert review.text == "Cold soup"
    assert log.summary().endswith("Left out 1 table of seeds or labels.")


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ([{"number": 4, "body": "It fails", "comments": [{"text": "Me too"}]}], None),
        ([{"number": 4, "document": "Why?", "is_private": False, "answers": []}], "threads"),
        ({"result": {"nr": 7, "history": [{"subject": "Why?"}], "children": []}}, "threads"),
        ({"history": ["opened"], "subject": "Parcel", "thread_id": 3}, None),
        ({"text": "Cold", "answers": [2, 4]}, "reviews"),
    ],
)
def test_a_kind_is_told_only_by_what_is_particular_to_it(tmp_path, value, kind):
    (path := tmp_path / "a.json").write_text(json.dumps(value))
    assert [kind_of(source) for source in unpack_all(path, ReadLog())] == [kind]
