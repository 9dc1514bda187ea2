"""A full disk, a damaged database and stuck work are told as they are, and pass."""

import json
import os
import resource
import signal
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest

from evenhand.edits import EditScorer
from evenhand.service.store import notes
from harness.service import Served, Within, eventually
from tests.service import stalling

EDITS = [{"id": str(n), "old_text": "Tea.", "new_text": f"Tea {n}. " * 99} for n in range(300)]
VERDICT = {"damaging": True}


@pytest.fixture(scope="module")
def within(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, Within(tmp_path_factory.mktemp("in")) as running:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)
        running.load("wiki", EDITS[:3])
        eventually(lambda: not running.service.jobs.silent_seconds())
        yield running


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("own")) as running:
        running.load("wiki", EDITS[:1])
        yield running


def causes(served):
    reply = served.client.get("/health")
    found = [problem["cause"] for problem in reply.json()["problems"]]
    assert (reply.status_code, reply.json()["status"]) == ((503, "bad") if found else (200, "ok"))
    return found


@pytest.fixture
def stalled(within):
    """Starts a job that never ends by itself, and gives its path. It ends with the test."""
    jobs = []

    def start(name, function):
        jobs.append(job := f"/api/jobs/{within.service.jobs.start(name, None, function).id}")
        eventually(lambda: within.get(job)["message"])
        return job

    yield start
    for job in jobs:
        within.call("DELETE", job)


@contextmanager
def no_room(process, most_bytes):
    unlimited = resource.prlimit(process, resource.RLIMIT_FSIZE)
    resource.prlimit(process, resource.RLIMIT_FSIZE, (most_bytes, unlimited[1]))
    try:
        yield
    finally:
        resource.prlimit(process, resource.RLIMIT_FSIZE, unlimited)


def importing(served, source, edits):
    """The path of an import that has just begun, and its process."""
    service = psutil.Process(served.process.pid)
    eventually(lambda: not service.children())
    files = {"input": (f"{source}.jsonl", "\n".join(map(json.dumps, edits)))}
    job = served.call("POST", "/api/imports", 202, files=files)
    return f"/api/jobs/{job['id']}", eventually(service.children)[0]


def test_a_full_disk_is_named_by_everything_that_meets_it_until_there_is_room(own):
    def upload(content):
        files = {"input": ("export.jsonl", content)}
        return own.error("POST", "/api/imports?wait=true", 507, files=files)

    verdict = f"/api/items/{own.item('wiki', 0)['key']}/verdict"
    with no_room(own.process.pid, 2000):
        assert causes(own) == ["disk"]
        assert "is full" in own.error("POST", verdict, 507, json=VERDICT)
        assert "data is full" in upload(json.dumps(EDITS[0]) * 9)
        assert "TMPDIR" in upload(" " * 2**21)
        assert own.queue("wiki")
        own.call("POST", "/api/edits/score", json=EDITS[0])
    assert causes(own) == []
    assert own.call("POST", verdict, json=VERDICT)["status"] == "judged"


def test_an_import_that_fills_the_disk_fails_whole_though_nothing_can_be_written(own):
    job, worker = importing(own, "new", EDITS)
    worker.rlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    with no_room(own.process.pid, 2000):
        message = own.error("GET", f"{job}?wait=true", 507)
        assert message.endswith("then try again. Nothing was imported.")
        assert own.get(job)["status"] == "failed"
        own.error("GET", "/api/sources/new", 404)
    assert own.load("new", EDITS[:2])["items"] == 2
    assert own.restart().get(job)["message"] == message


def test_a_rescore_that_lacked_room_goes_on_once_there_is_some(within, monkeypatch, tmp_path):
    def rescores():
        return [job.status for job in within.service.jobs.recent(source="other", name="rescore")]

    within.load("other", EDITS[:2])
    EditScorer.load().tuned(min_recall=0.5).save(tmp_path / "tuned.evenhand")
    files = {"model": (tmp_path / "tuned.evenhand").read_bytes()}
    model = within.client.post("/api/models", files=files).json()
    with monkeypatch.context() as full:
        full.setattr("evenhand.service.jobs.importing.rescore", stalling.without_room)
        within.call("PUT", "/api/sources/other/model", json=model)
        eventually(lambda: rescores() == ["failed"])
    monkeypatch.setattr("evenhand.service.service._RETRY_SECONDS", 0)
    eventually(lambda: rescores() == ["done", "failed"])
    # Its process outlives its "done" by a moment, and a later test would find that stuck.
    eventually(lambda: not within.service.jobs.silent_seconds())
    within.client.delete("/api/sources/other").raise_for_status()
    within.client.delete(f"/api/models/{model['model']}").raise_for_status()


def test_a_damaged_database_is_found_though_no_request_reads_that_part(own):
    path = own.data / "evenhand.sqlite"
    with closing(sqlite3.connect(path)) as db:
        eventually(lambda: not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'items'")
        [(size,)] = db.execute("PRAGMA page_size")
    whole = path.read_bytes()[(page - 1) * size : page * size]

    def put(content):
        with path.open("r+b") as file:
            file.seek((page - 1) * size)
            file.write(content)

    put(b"\xff" * size)
    try:
        eventually(lambda: causes(own) == ["database"])
        assert "evenhand restore" in own.error("GET", "/health", 503)
    finally:
        put(whole)
    eventually(lambda: not causes(own))


def test_stuck_scoring_is_bad_until_it_moves(within, monkeypatch):
    moving, score = threading.Event(), EditScorer.score_batch
    monkeypatch.setattr(EditScorer, "score_batch", lambda *given: moving.wait() and score(*given))
    monkeypatch.setattr("evenhand.service.monitoring.STUCK_SECONDS", 0.1)
    with ThreadPoolExecutor() as pool:
        scored = pool.submit(within.call, "POST", "/api/edits/score", json=EDITS[0])
        try:
            eventually(lambda: causes(within) == ["scoring"])
        finally:
            moving.set()
        assert scored.result()["id"] == "0"
    assert causes(within) == []


def test_a_frozen_job_is_bad_until_it_is_cancelled_and_leaves_no_draft(
    within, stalled, monkeypatch
):
    job = stalled("train", stalling.while_saving)
    [draft] = within.data.glob("models/.*.part")
    os.kill(int(draft.name.split("-")[1]), signal.SIGSTOP)
    monkeypatch.setattr("evenhand.service.monitoring.STUCK_SECONDS", 0.5)
    eventually(lambda: causes(within) == ["scoring"])
    assert within.call("DELETE", job)["message"] == "Cancelled."
    assert causes(within) == []
    assert not draft.exists()


def test_while_an_import_is_stored_verdicts_wait_and_nothing_else_does(within, stalled):
    verdict = f"/api/items/{within.item('wiki', 1)['key']}/verdict"
    job = stalled("import", stalling.while_storing)
    with ThreadPoolExecutor(50) as pool:
        given = [
            pool.submit(within.call, "POST", f"{verdict}?steward={n}", json=VERDICT)
            for n in range(50)
        ]
        try:
            assert causes(within) == []
            assert within.get(job)["message"] == "Storing"
            assert not any(each.done() for each in given)
        finally:
            cancelled = within.call("DELETE", job)
    assert cancelled["status"] == "cancelled"
    assert cancelled["message"] == "Cancelled. Nothing was imported."
    assert len(within.item("wiki", 1)["verdicts"]) == 50
    with within.service.store.read() as db:
        assert notes.get(db, "half") is None


def test_a_kill_ends_the_jobs_process_and_the_next_start_clears_up(own):
    def ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    job, worker = importing(own, "killed", [edit | {"id": None} for edit in EDITS] * 20)
    eventually(lambda: own.get(job)["message"])
    own.kill()
    eventually(ended)
    (own.data / "models").mkdir(exist_ok=True)
    (own.data / "models/.evenhand-12-0a1b2c.part").write_text("Half a model.")
    assert own.start().get(job)["message"].endswith("Nothing was imported.")
    own.error("GET", "/api/sources/killed", 404)
    assert not list((own.data / "models").iterdir())
