import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.batch.parts import cuts


@pytest.mark.slow
def test_any_number_of_jobs_gives_the_same_scores(evenhand, shards):
    shards("edits", 3, copies=15)
    alone, shared = (evenhand("edits", "score", "edits", "--json", "--jobs", n) for n in (1, 3))
    assert alone.stdout == shared.stdout
    assert alone.stderr == shared.stderr == "Read 3 files as JSON Lines of edit records.\n"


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
