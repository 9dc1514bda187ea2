"""No work is done for a client that has left, and no request stalls the others."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from evenhand.cores import cores
from evenhand.edits import EditScorer
from evenhand.reviews import ReviewScorer
from evenhand.reviews.records import REVIEW_CHARACTERS
from evenhand.service.ores import scores as ores
from evenhand.service.scoring import TURN_BYTES
from evenhand.text.encoder import Encoder
from harness.service import Within, eventually, sent

THREADS = max(2, cores())


@pytest.fixture(scope="module")
def within(tmp_path_factory):
    with Within(tmp_path_factory.mktemp("within")) as running:
        # A model tries itself out as it loads.
        running.call("POST", "/api/edits/score", json=edit("small"))
        yield running


@pytest.fixture
def held(monkeypatch):
    """The ids of edits that reach the scorer. It holds any but "small" until ``held.go`` is set."""

    class Held(list):
        go = threading.Event()

    seen, score = Held(), EditScorer.score_batch

    def score_batch(scorer, edits):
        seen.extend(each.id for each in edits)
        if edits[0].id != "small":
            seen.go.wait()
        return score(scorer, edits)

    monkeypatch.setattr(EditScorer, "score_batch", score_batch)
    yield seen
    seen.go.set()


def edit(id_, text="Tea is hot."):
    return {"id": id_, "old_text": "Tea.", "new_text": text}


def leave(within, connections):
    """Hang up, and wait until the service has seen it."""
    for connection in connections:
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b""
    within.get("/health")


def test_waiting_requests_and_later_turns_are_dropped_when_their_clients_leave(within, held):
    def ask(body):
        return stack.enter_context(
            sent(within.client.build_request("POST", "/api/edits/score", json=body))
        )

    with ExitStack() as stack:
        begun = [ask([edit("first turn")] * 8 + [edit("later turn")]) for _ in range(THREADS)]
        eventually(lambda: len(held) == 8 * THREADS)
        leave(within, [*begun, *(ask(edit("waiting")) for _ in range(5))])
    held.go.set()
    within.call("POST", "/api/edits/score", json=[edit("small")] * 17)
    assert set(held) == {"first turn", "small"}


def test_large_requests_do_not_hold_up_a_small_one(within, held):
    large = edit("large", "tea " * 16 * TURN_BYTES)
    with ThreadPoolExecutor(THREADS + 1) as pool:
        replies = [
            pool.submit(within.call, "POST", "/api/edits/score", json=large)
            for _ in range(THREADS + 1)
        ]
        try:
            eventually(lambda: len(held) == THREADS)
            assert within.call("POST", "/api/edits/score", json=edit("small"))["id"] == "small"
        finally:
            held.go.set()
    assert {reply.result()["id"] for reply in replies} == {"large"}


def test_the_longest_reviews_do_not_hold_up_a_small_edit(within, monkeypatch):
    within.call("POST", "/api/reviews/score?model=hotels", json={"text": "Clean room."})
    seen, go, score = [], threading.Event(), ReviewScorer.score_batch
    monkeypatch.setattr(
        ReviewScorer, "score_batch", lambda *given: (seen.append(1), go.wait(), score(*given))[2]
    )
    longest = {"text": "Clean room.".ljust(REVIEW_CHARACTERS)}
    with ThreadPoolExecutor(THREADS) as pool:
        for _ in range(THREADS):
            pool.submit(within.call, "POST", "/api/reviews/score?model=hotels", json=longest)
        try:
            eventually(lambda: len(seen) == THREADS)
            assert within.call("POST", "/api/edits/score", json=edit("small"))["id"] == "small"
        finally:
            go.set()


def test_one_huge_record_neither_stalls_the_encoder_nor_outlasts_its_client(within, monkeypatch):
    seen, go, encode = [], threading.Event(), Encoder._encode

    def held_up(encoder, group):
        if any("Huge" in each.text for each in group):
            seen.append(group)
            go.wait()
        return encode(encoder, group)

    def thread(word, size):
        posts = [{"id": "q", "author": "ana", "text": "Why does the build hang?"}]
        text = f"{word} logs show that the cache is stale in step {{}}, so clear it and try again."
        posts.append({"id": "a", "parent": "q", "author": "bo", "text": "Clear the cache."})
        posts += [{"id": n, "parent": "a", "text": text.format(n)} for n in map(str, range(size))]
        return {"title": "Build hangs", "posts": posts}

    monkeypatch.setattr(Encoder, "_encode", held_up)
    request = within.client.build_request("POST", "/api/threads/score", json=thread("Huge", 900))
    with sent(request) as connection:
        try:
            eventually(lambda: len(seen) >= cores())
            assert within.call("POST", "/api/threads/score", json=thread("The", 3))["branches"]
            leave(within, [connection])
        finally:
            go.set()
    eventually(lambda: not within.service.scoring.silent_seconds())
    assert len(seen) <= 2 * cores()


def test_an_ores_request_stops_at_the_revision_where_its_client_left(wiki, tmp_path, monkeypatch):
    seen, go = [], threading.Event()
    monkeypatch.setattr(ores, "scored", lambda _, id_, *rest: seen.append(id_) or go.wait())
    with Within(tmp_path, wikis=[f"test={wiki.url}"]) as within:
        with sent(
            within.client.build_request("GET", "/v3/scores/test/?revids=1|2|3")
        ) as connection:
            try:
                eventually(lambda: seen)
                leave(within, [connection])
            finally:
                go.set()
        within.get("/v3/scores/test/", revids="4|5")
    assert seen == [1, 4, 5]


def test_a_review_past_the_limit_is_refused(within):
    reviews = [{"text": "Good."}, {"text": "a" * (REVIEW_CHARACTERS + 1)}]
    assert "record 2" in within.error("POST", "/api/reviews/score", 413, json=reviews)


@pytest.mark.parametrize(("path", "end"), [("edits/audit", "cancelled"), ("imports", "done")])
def test_a_job_outlasts_its_client_only_if_its_result_is_kept_somewhere(within, path, end):
    def newest():
        return [job for job in within.get("/api/jobs") if job["id"] not in earlier]

    earlier = {job["id"] for job in within.get("/api/jobs")}
    files = {"input": ("wiki.jsonl", json.dumps(edit("1")))}
    with sent(within.client.build_request("POST", f"/api/{path}?wait=true", files=files)):
        eventually(newest)
    eventually(lambda: newest()[0]["status"] not in ("waiting", "running"))
    assert newest()[0]["status"] == end
