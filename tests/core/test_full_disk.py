"""The command says which place has no room, and leaves what was there."""

import gzip
import os
import resource
import subprocess
import sys
from contextlib import contextmanager

import pytest

from evenhand.errors import EvenhandError, NoRoom
from evenhand.files.atomic import atomic
from evenhand.files.writers import write_csv, write_parquet
from evenhand.registry import assets_of, sample_of

EDITS = sample_of("edits")


def refusal(*arguments, most_bytes=1000, stdout=None):
    """What the command says when no file may grow past ``most_bytes``."""
    result = subprocess.run(
        [sys.executable, "-m", "evenhand", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert result.returncode == 2, result.stderr
    assert result.stderr.count("Error") == 1, result.stderr
    return result.stderr


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("out.html", ["edits", "score", EDITS]),
        ("out.jsonl", ["edits", "score", EDITS]),
        (
            "out.evenhand",
            ["reviews", "train", "--seeds", assets_of("reviews") / "samples/seeds.csv"],
        ),
    ],
)
def test_a_full_disk_leaves_the_old_output(tmp_path, name, command):
    (output := tmp_path / name).write_text("old")
    message = refusal(*command, "-o", output)
    assert f"Cannot write {output}" in message
    assert "room" in message
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [(name, "old")]


@contextmanager
def on_a_full_disk(path):
    with atomic(path) as file, open("/dev/full", "wb") as full:
        os.dup2(full.fileno(), file.fileno())
        yield file


@pytest.mark.parametrize("write", [write_csv, write_parquet])
def test_a_table_on_a_full_disk_blames_the_output(tmp_path, write):
    with (
        pytest.raises(NoRoom, match=r"Cannot write .*out"),
        on_a_full_disk(tmp_path / "out") as file,
    ):
        write(file, ({"id": str(at**5), "stars": at} for at in range(5000)))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("kind", "given", "ending"),
    [
        ("edits", EDITS, "csv"),
        ("edits", EDITS, "parquet"),
        ("threads", sample_of("threads"), "jsonl"),
        ("reviews", "table.csv.gz", "jsonl"),
    ],
)
def test_a_full_temporary_folder_is_not_blamed_on_the_output(tmp_path, kind, given, ending):
    table = "text\n" + "".join(f"Room {number} was clean.\n" for number in range(900))
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(table.encode()))
    message = refusal(kind, "score", tmp_path / given, "-o", tmp_path / f"out.{ending}")
    assert "TMPDIR" in message
    assert f"out.{ending}" not in message


@pytest.mark.parametrize(
    "command", [["edits", "score", EDITS, "--json"], ["edits", "score", EDITS], ["--version"]]
)
def test_results_that_find_no_room_are_an_error(command):
    with open("/dev/full", "wb") as full:
        assert "standard output: No space" in refusal(*command, stdout=full)


@pytest.mark.parametrize(("verb", "name"), [("train", "m.evenhand"), ("audit", "a.html")])
def test_an_output_that_cannot_be_written_is_refused_before_any_input_is_read(tmp_path, verb, name):
    (tmp_path / "unread").write_text("Not edits.")
    message = refusal("edits", verb, tmp_path / "unread", "-o", tmp_path / name, most_bytes=0)
    assert f"Cannot write {tmp_path / name}" in message


def test_only_a_plain_file_is_ever_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(EvenhandError, match="name a file"), atomic(tmp_path / "pipe"):
        pass
    assert (tmp_path / "pipe").is_fifo()
