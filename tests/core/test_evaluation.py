"""What every kind's ``evaluate`` does alike."""

import pytest

from evenhand.kind import kind_named
from evenhand.registry import kind_names, sample_of


@pytest.mark.parametrize("name", kind_names())
def test_an_evaluation_scores_as_it_is_told_and_its_intervals_follow_the_seed(name):
    kind = kind_named(name)
    scorer, records, runs = kind.scorer_type.load(), list(kind.records(sample_of(name))), []

    def run(scorer, records):
        runs.append(scorer)
        return scorer.stream(records)

    one, other = (kind.evaluate(scorer, records[:12], seed=seed, run=run) for seed in (0, 1))
    assert one != other
    assert runs == [scorer, scorer]
