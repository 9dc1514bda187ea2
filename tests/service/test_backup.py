"""A backup is one private, consistent file, and a restore loses and mixes nothing."""

import gzip
import json
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from evenhand.errors import EvenhandError, InputError, NoRoom
from evenhand.registry import assets_of
from evenhand.reviews import ReviewScorer, read_seeds
from evenhand.service.backup import back_up, restore
from evenhand.service.service import Service
from evenhand.service.settings import Settings
from evenhand.service.store import Store, notes
from harness.service import Served

SEEDS = assets_of("reviews") / "samples/seeds.csv"
DATABASE, MANIFEST, MODEL = (
    "evenhand.sqlite",
    "evenhand-backup.json",
    "models/0123456789ab.evenhand",
)


def folder_of(path, name):
    """A data folder whose note and whose one model both hold ``name``."""
    (path / "models").mkdir(parents=True)
    (path / MODEL).write_text(name)
    with closing(Store(path)) as store:
        store.migrate()
        with store.write() as db:
            notes.put(db, "name", name)
            db.exec_driver_sql("INSERT INTO models VALUES ('0123456789ab', 'edits', NULL, '{}', 0)")
    return path


def names_in(folder):
    with closing(Store(folder)) as store, store.read() as db:
        return {notes.get(db, "name"), (folder / MODEL).read_text()}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def backup(tmp_path):
    back_up(folder_of(tmp_path / "saved", "saved"), tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_running_service_is_backed_up_and_put_back_after_a_crash(evenhand, tmp_path):
    def judge(id_):
        path = f"/api/items/{served.item('inn', id_)['key']}/verdict"
        served.call("POST", path, json={"labels": [["food", "negative"]]})

    ReviewScorer.train([], seeds=read_seeds(SEEDS), name="own").save(tmp_path / "own")
    (tmp_path / "backup").write_text("Last night's, readable by all.")
    with Served(tmp_path) as served:
        served.load("inn", [{"id": n, "text": f"Room {n} was cold."} for n in "123"])
        files = {"model": (tmp_path / "own").read_bytes()}
        model = served.call("POST", "/api/models", 201, files=files)
        served.call("PUT", "/api/sources/inn/model", json=model)
        served.item("inn", 3, **model)
        judge(1)
        with closing(sqlite3.connect(served.data / DATABASE, 60)) as importing:
            importing.execute("UPDATE items SET closed = 'locked'")
            evenhand("backup", "backup", "--data", "data")
        assert (tmp_path / "backup").stat().st_mode & 0o777 == 0o600
        # A reader keeps the end of the rescoring job from emptying the log before the crash.
        read_only = f"{(served.data / DATABASE).as_uri()}?mode=ro"
        with closing(sqlite3.connect(read_only, 60, uri=True)) as reader:
            reader.executescript("BEGIN; SELECT count(*) FROM items;")
            judge(2)
            assert "serving" in evenhand("restore", "backup", "--data", "data", status=2).stderr
            served.kill()
        (served.data / f"models/{model['model']}.evenhand").rename(served.data / "models/later")
        assert (served.data / f"{DATABASE}-wal").stat().st_size
        said = evenhand("restore", "backup", "--data", "data").stderr
        served.start()
        assert served.get("/health")["status"] == "ok"
        assert list(served.queue("inn", status="judged")) == ["1"]
        assert set(served.queue("inn")) == {"2", "3"}
        assert served.get("/api/sources/inn/model")["card"]["name"] == "own"
        assert not (served.data / "models/later").exists()
    [old] = served.data.glob("replaced-*")
    assert old.name in said
    assert (old / "models/later").exists()
    with closing(sqlite3.connect(old / DATABASE)) as db:
        assert db.execute("SELECT count(*) FROM verdicts").fetchone() == (2,)


def test_a_folder_of_schema_0002_is_backed_up_as_it_is_and_restored(tmp_path):
    (tmp_path / "old").mkdir()
    golden = gzip.decompress((Path(__file__).parent / "golden/second.sqlite.gz").read_bytes())
    (tmp_path / "old" / DATABASE).write_bytes(golden)
    back_up(tmp_path / "old", tmp_path / "backup")
    assert contents(tmp_path / "old") == {tmp_path / "old" / DATABASE: golden}
    assert restore(tmp_path / "backup", tmp_path / "data")[1] is None
    with Served(tmp_path) as served:
        assert served.queue("inn", status="judged", tag="food: negative")


def altered(statement):
    def change(members):
        with closing(sqlite3.connect(":memory:")) as db:
            db.deserialize(members[DATABASE][:18] + b"\1\1" + members[DATABASE][20:])
            db.executescript(statement)
            members[DATABASE] = db.serialize()

    return change


def listed(name):
    def change(members):
        manifest = json.loads(members[MANIFEST])
        manifest["files"].append(name)
        members |= {MANIFEST: json.dumps(manifest), name: "Stray."}

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda members: members.pop(MANIFEST), "not made by"),
        (lambda members: members.pop(MODEL), "damaged"),
        (lambda members: members.update({DATABASE: b""}), "damaged"),
        (lambda members: members.update({DATABASE: members[DATABASE][:-5000]}), "damaged"),
        (lambda members: members.update({MANIFEST: '{"format_version": 2}'}), "newer"),
        (altered("UPDATE alembic_version SET version_num = '9999'"), "newer"),
        (altered("DROP TABLE alembic_version"), "not made by"),
        (listed("../stray"), "not made by"),
        (listed("models/../../../stray"), "not made by"),
        (listed(f"{DATABASE}-wal"), "not made by"),
    ],
)
def test_a_file_that_is_not_a_sound_backup_changes_nothing(backup, tmp_path, change, cause):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    data = folder_of(tmp_path / "data", "present")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=cause):
        restore(backup, data)
    assert contents(tmp_path) == before


def test_a_backup_with_any_byte_changed_or_cut_is_refused_or_restored_whole(backup, tmp_path):
    whole, chance, refused = backup.read_bytes(), random.Random(0), 0
    for trial in range(80):
        at = chance.randrange(len(whole))
        rest = bytes([whole[at] ^ chance.randint(1, 255)]) + whole[at + 1 :] if trial % 4 else b""
        backup.write_bytes(whole[:at] + rest)
        try:
            restore(backup, tmp_path / str(trial))
        except InputError:
            refused += 1
            assert not (tmp_path / str(trial)).exists()
        else:
            assert names_in(tmp_path / str(trial)) == {"saved"}
    assert refused > 60


def test_a_restore_that_stops_at_any_step_is_finished_by_the_next(backup, tmp_path, monkeypatch):
    rename = Path.rename
    for step in range(5):
        data, moves = folder_of(tmp_path / str(step), "present"), count()

        def stopping(path, target, moves=moves, step=step):
            if next(moves) == step:
                raise KeyboardInterrupt
            return rename(path, target)

        monkeypatch.setattr(Path, "rename", stopping)
        with pytest.raises(KeyboardInterrupt):
            restore(backup, data)
        with pytest.raises(InputError, match="interrupted"):
            Service(Settings(data=data, token=""))
        _, old = restore(backup, data)
        assert (names_in(data), names_in(old)) == ({"saved"}, {"present"})


def test_a_backup_that_cannot_be_sound_leaves_the_last_one(backup, tmp_path):
    data, last = tmp_path / "saved", backup.read_bytes()
    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, unlimited[1]))
    try:
        with pytest.raises(NoRoom):
            back_up(data, backup)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
    with pytest.raises(EvenhandError, match="part of the data"):
        back_up(data, data / DATABASE)
    with (data / DATABASE).open("r+b") as file:
        file.seek(8192)
        file.write(b"\xff" * 8192)
    with pytest.raises(EvenhandError, match="damaged"):
        back_up(data, backup)
    shutil.rmtree(data)
    with pytest.raises(EvenhandError, match="no Evenhand data"):
        back_up(data, backup)
    assert contents(tmp_path) == {backup: last}


def test_the_next_backup_clears_what_a_killed_one_left_but_not_a_running_ones(backup, tmp_path):
    stall = (
        "import sys, zipfile; from pathlib import Path; from evenhand.service import backup;"
        "zipfile.ZipFile = lambda *_, **__: input('copied\\n');"
        "backup.back_up(*map(Path, sys.argv[1:]))"
    )
    command = [sys.executable, "-c", stall, tmp_path / "saved", backup]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline() == b"copied\n"
        back_up(tmp_path / "saved", backup)
        assert len(list(tmp_path.glob(".evenhand-*"))) == 2
        other.kill()
    back_up(tmp_path / "saved", backup)
    assert not list(tmp_path.glob(".evenhand-*"))


def test_a_missing_model_is_named_and_the_rest_is_saved(evenhand, tmp_path):
    (folder_of(tmp_path / "evenhand-data", "present") / MODEL).unlink()
    assert f"{MODEL} is missing" in evenhand("backup", "backup").stderr
    assert restore(tmp_path / "backup", tmp_path / "new")[0].models == 0
