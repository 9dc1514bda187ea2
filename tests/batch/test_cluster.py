"""A real scheduler and two real workers, on loopback."""

import json
import os
import subprocess
import sys
import time

import distributed
import pytest

from evenhand import edits
from evenhand.batch import open_job
from evenhand.errors import EvenhandError


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers = folder, []
        self.file = folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", "0")
        self.client = distributed.Client(scheduler_file=str(self.file), timeout=120)
        self.address = self.client.scheduler.address
        self.fill()

    def start(self, role, *options):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(
            [sys.executable, "-m", "dask", role, *options, *common, "--scheduler-file", self.file],
            cwd=self.folder,
            env=os.environ | {"EVENHAND_THREADS": "1"},
            stderr=subprocess.DEVNULL,
        )

    def fill(self):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < 2:
            self.workers.append(self.start("worker", "--no-nanny", "--nthreads", "1"))
        self.client.wait_for_workers(2, timeout=120)

    def close(self):
        self.client.close()
        for process in [*self.workers, self.scheduler]:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.close()


@pytest.fixture
def cluster(started, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    started.fill()
    return started


def kept(tmp_path):
    return list((tmp_path / "cache").glob("evenhand/parts/*/[!.]*.part"))


@pytest.mark.parametrize(("kind", "ending"), [("threads", "jsonl"), ("reviews", "csv")])
def test_a_cluster_writes_the_same_bytes(evenhand, cluster, shards, tmp_path, kind, ending):
    shards(kind, 3)
    here = evenhand(kind, "score", kind, "-o", f"scores.{ending}")
    wanted = (tmp_path / f"scores.{ending}").read_bytes()
    there = evenhand(kind, "score", kind, "-o", f"scores.{ending}", "--cluster", cluster.address)
    assert (tmp_path / f"scores.{ending}").read_bytes() == wanted
    assert there.stderr == here.stderr
    assert there.stderr.count("Read 3 files as ") == 1
    assert not kept(tmp_path)


def test_a_list_of_staff_is_matched_against_all_the_files(evenhand, cluster, shards, tmp_path):
    shards("threads", 3)
    (tmp_path / "staff.txt").write_text("Nobody Here\n")
    asked = "threads", "score", "threads", "--staff", "staff.txt", "--json"
    here, there = evenhand(*asked), evenhand(*asked, "--cluster", cluster.address)
    assert (there.stdout, there.stderr) == (here.stdout, here.stderr)
    assert there.stderr.count('No writer matches "Nobody Here"') == 1


@pytest.mark.parametrize("ending", ["html", "csv"])
def test_a_page_that_spans_files_stays_whole(evenhand, cluster, histories, tmp_path, ending):
    evenhand("edits", "score", "histories", "-o", f"here.{ending}")
    evenhand("edits", "score", "histories", "-o", f"there.{ending}", "--cluster", cluster.address)
    assert (tmp_path / f"there.{ending}").read_bytes() == (tmp_path / f"here.{ending}").read_bytes()


def test_workers_read_their_own_files(cluster, histories):
    scorer = edits.EditScorer.load()
    wanted = scorer.score(edits.read_edits(histories))
    with open_job(edits.KIND, histories, cluster=cluster.address) as job:
        opened = []
        sys.addaudithook(lambda event, path: event == "open" and opened.append(str(path[0])))
        assert [score for _, score in job.score(scorer)] == wanted
    assert opened
    assert not [path for path in opened if path.startswith(str(histories))]


def test_a_pipe_is_dealt_out_in_blocks(evenhand, cluster, shards):
    text = (shards("reviews", 1, copies=15) / "part-0.jsonl").read_text()
    there = evenhand("reviews", "score", "-", "--json", "--cluster", cluster.address, stdin=text)
    assert there.stdout == evenhand("reviews", "score", "-", "--json", stdin=text).stdout
    assert there.stderr.count("Read 1 file as ") == 1


def until_first_score(cluster, tmp_path, kind):
    command = [sys.executable, "-m", "evenhand", kind, "score", kind, "--json"]
    running = subprocess.Popen(
        [*command, "--cluster", cluster.address], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    )
    # The pipe fills while we do not read it, so the job cannot finish before we go on.
    return running, running.stdout.readline()


def test_a_killed_worker_loses_nothing(evenhand, cluster, shards, tmp_path):
    shards("edits", 24, copies=2)
    running, first = until_first_score(cluster, tmp_path, "edits")
    cluster.workers[0].kill()
    cluster.workers[0].wait()
    scores = first + running.stdout.read()
    assert running.wait() == 0
    assert scores == evenhand("edits", "score", "edits", "--json").stdout


@pytest.mark.parametrize("kind", ["edits", "threads", "reviews"])
def test_a_rerun_resumes(evenhand, cluster, shards, tmp_path, kind):
    shards(kind, 8, copies=3)
    running, first = until_first_score(cluster, tmp_path, kind)
    running.kill()
    running.communicate()
    assert kept(tmp_path)
    again = evenhand(kind, "score", kind, "--json", "--cluster", cluster.address)
    assert "Resumed" in again.stderr
    assert "Read 8 files as " in again.stderr
    assert again.stdout.startswith(first)
    written = (tmp_path / kind).iterdir()
    ids = [json.loads(line)["id"] for line in again.stdout.splitlines()]
    assert len(ids) == len(set(ids)) == sum(len(f.read_text().splitlines()) for f in written)


def test_a_changed_file_is_scored_again(cluster, shards):
    folder, scorer = shards("edits", 2), edits.EditScorer.load()
    with (
        pytest.raises(KeyboardInterrupt),
        open_job(edits.KIND, folder, cluster=cluster.address) as job,
    ):
        list(job.score(scorer))
        raise KeyboardInterrupt
    time.sleep(0.01)
    (folder / "part-1.jsonl").write_text('{"id": "new", "old_text": "a", "new_text": "b"}')
    with open_job(edits.KIND, folder, cluster=cluster.address) as job:
        scores = [score for _, score in job.score(scorer)]
    assert job.resumed == 1
    assert scores == scorer.score(edits.read_edits(folder))


def test_a_bad_file_is_reported_as_it_is_here(evenhand, cluster, shards):
    shards("edits", 2), shards("reviews", 1)
    inputs = "edits", "reviews/part-0.jsonl"
    there = evenhand("edits", "score", *inputs, "--cluster", cluster.address, status=2)
    assert "evenhand reviews score" in there.stderr


def test_a_bad_address_says_how_to_start_a_scheduler(evenhand, shards):
    shards("edits", 1)
    result = evenhand("edits", "score", "edits", "--cluster", "nonsense://127.0.0.1:1", status=2)
    assert "dask scheduler" in result.stderr


def test_a_cluster_whose_workers_all_died_is_given_up_aloud(cluster, shards, monkeypatch, caplog):
    monkeypatch.setattr("evenhand.batch.cluster.WORKER_SECONDS", 1)
    with (
        pytest.raises(EvenhandError, match=r"had no worker.*run the same command again"),
        open_job(edits.KIND, shards("edits", 24), cluster=cluster.address) as job,
    ):
        for _ in job.score(edits.EditScorer.load()):
            for worker in cluster.workers:
                worker.kill()
                worker.wait()
    assert f"{cluster.address} has no worker" in caplog.text


def test_a_result_that_dies_with_the_last_worker_is_not_awaited_for_ever(
    cluster, shards, monkeypatch
):
    fetch = distributed.Future.result

    def fetch_too_late(future, **options):
        for worker in cluster.workers:
            worker.kill()
            worker.wait()
        return fetch(future, **options)

    monkeypatch.setattr(distributed.Future, "result", fetch_too_late)
    monkeypatch.setattr("evenhand.batch.cluster.WORKER_SECONDS", 1)
    with (
        pytest.raises(EvenhandError, match=r"had no worker.*run the same command again"),
        open_job(edits.KIND, shards("edits", 2), cluster=cluster.address) as job,
    ):
        list(job.score(edits.EditScorer.load()))
