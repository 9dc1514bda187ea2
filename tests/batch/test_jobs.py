import os
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.batch import score_all
from evenhand.batch.parts import cuts
from evenhand.errors import EvenhandError


class Doubler:
    batch_size = 1

    def __init__(self):
        self.weights = bytes(2**20)  # More than a pipe holds.

    def score_batch(self, batch):
        return [2 * each for each in batch]


class TooLargeForWorkers(Doubler):
    def __reduce__(self):
        return os._exit, (1,), vars(self)


@pytest.mark.slow
def test_any_number_of_jobs_gives_the_same_scores(evenhand, shards):
    shards("edits", 3, copies=15)
    alone, shared = (evenhand("edits", "score", "edits", "--json", "--jobs", n) for n in (1, 3))
    assert alone.stdout == shared.stdout
    assert alone.stderr == shared.stderr == "Read 3 files as JSON Lines of edit records.\n"


@pytest.mark.slow
def test_workers_leave_no_thread_behind_even_if_they_die(monkeypatch):
    monkeypatch.setattr("evenhand.batch.run.SECONDS_BEFORE_WORKERS", -1)
    before = set(threading.enumerate())
    assert list(score_all(Doubler(), range(3), jobs=3)) == [(0, 0), (1, 2), (2, 4)]
    assert set(threading.enumerate()) <= before
    with pytest.raises(EvenhandError, match="A worker process died"):
        all(score_all(TooLargeForWorkers(), range(10**9), jobs=3))
    assert set(threading.enumerate()) <= before


@given(st.lists(st.sets(st.integers(0, 15), max_size=2), min_size=1), st.integers(0, 3))
def test_parts_keep_every_file_in_order_and_no_page_is_in_two(pages, least):
    tied = [np.array(list(each), np.uint64) for each in pages]
    runs = cuts(tied, [1] * len(pages), least_bytes=least)
    assert [each for run in runs for each in pages[run]] == pages
    held = [set().union(*pages[run]) for run in runs]
    assert sum(map(len, held)) == len(set().union(*pages))


def test_files_with_nothing_in_common_are_parts_of_their_own():
    tied = [np.array(each, np.uint64) for each in ([1], [2], [1], [], [3])]
    assert cuts(tied, [1] * 5, least_bytes=0) == [slice(0, 3), slice(3, 4), slice(4, 5)]
