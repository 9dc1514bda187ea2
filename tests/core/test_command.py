"""What every kind's command promises alike."""

import gzip
import io
import json
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest

from evenhand.registry import sample_of

KINDS = ("edits", "threads", "reviews")


def lines_of(kind):
    return (sample_of(kind)).read_text("utf-8").splitlines()


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "evenhand", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "threads" in result.stdout
    assert not [name for name in ("numpy", "rich", "fastapi") if f" {name}\n" in result.stderr]


@pytest.mark.parametrize(("kind", "other"), [*zip(KINDS, KINDS[1:] + KINDS[:1], strict=True)])
def test_a_file_of_another_kind_names_the_right_command(evenhand, kind, other):
    result = evenhand(kind, "score", sample_of(other), status=2)
    assert f"evenhand {other} score" in result.stderr


@pytest.mark.parametrize("kind", KINDS)
def test_a_bad_record_is_placed_and_the_rest_are_scored(evenhand, tmp_path, kind):
    lines = lines_of(kind)[:4]
    text = "\n".join([*lines[:2], '{"id": "cut', *lines[2:]])
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    result = evenhand(kind, "score", "in.jsonl.gz", "--json")
    scored = [json.loads(line)["id"] for line in result.stdout.splitlines()]
    assert scored == [json.loads(line)["id"] for line in lines]
    assert "line 3" in result.stderr
    assert "1 bad record" in result.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_nothing(tmp_path, stop):
    running = subprocess.Popen(
        [sys.executable, "-m", "evenhand", "edits", "score", "-", "-o", "out.jsonl"],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell ignores Ctrl-C for what it runs in the background, and that is inherited.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not list(tmp_path.iterdir()):
        assert running.poll() is None
        time.sleep(0.02)
    time.sleep(0.1)
    running.send_signal(stop)
    assert running.wait() != 0
    assert b"Traceback" not in running.communicate()[1]
    assert not list(tmp_path.iterdir())


def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    (tmp_path / "in.jsonl").write_text("\n".join(lines_of("edits") * 20), "utf-8")
    script = f'"{sys.executable}" -m evenhand edits score in.jsonl --json | head -1'
    result = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert "probability" in result.stdout
    assert not result.stderr


def test_an_input_is_never_replaced_by_the_output(evenhand, tmp_path):
    (tmp_path / "in.jsonl").write_text(lines_of("edits")[0], "utf-8")
    assert "inputs" in evenhand("edits", "score", "in.jsonl", "-o", "./in.jsonl", status=2).stderr


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_with_a_wrong_array_is_refused_or_harmless(tmp_path, kind):
    from evenhand import edits, reviews, threads
    from evenhand.errors import EvenhandError
    from evenhand.learning.modelfile import locate

    found = {"edits": edits, "threads": threads, "reviews": reviews}[kind].KIND
    records = list(found.records(sample_of(kind)))[:6]
    with zipfile.ZipFile(locate(found.scorer_type.default_model)) as model:
        members = {name: model.read(name) for name in model.namelist()}
    refused = 0
    for name in filter(lambda name: name.endswith(".npy"), members):
        array = np.load(io.BytesIO(members[name]))
        for wrong in (np.zeros((3, 1), array.dtype), np.full_like(array, 100)):
            np.save(data := io.BytesIO(), wrong)
            with zipfile.ZipFile(tmp_path / "crafted", "w") as crafted:
                for each, content in (members | {name: data.getvalue()}).items():
                    crafted.writestr(each, content)
            try:
                assert len(found.scorer_type.load(tmp_path / "crafted").score(records)) == 6
            except EvenhandError:
                refused += 1
    assert refused


def test_a_card_names_its_data(evenhand):
    card = json.loads(evenhand("card", "edits", "--json").stdout)
    assert card["kind"] == "edits"
    assert card["data"][0][:20] in evenhand("card", "edits").stdout


def test_a_record_may_give_a_bare_day_or_a_bare_author(evenhand):
    edit = {"old_text": "", "new_text": "Tea", "created": "2026-03-01", "author": "Mira"}
    result = evenhand("edits", "score", "-", "--json", stdin=json.dumps(edit))
    assert json.loads(result.stdout)["id"] == "1"


def test_redirected_output_is_utf_8_whatever_the_systems_code_page(evenhand, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    edit = {"page": "Чай 茶", "old_text": "Tea.", "new_text": "Tea is STUPID"}
    assert "Чай 茶" in evenhand("edits", "score", "-", stdin=json.dumps(edit)).stdout
    assert "茶.jsonl" in evenhand("edits", "score", "茶.jsonl", status=2).stderr
