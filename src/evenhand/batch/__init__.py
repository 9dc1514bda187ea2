"""Scoring on several processes or machines, with the same results in the same order."""

from typing import Any, TypeVar

from evenhand.batch.run import ScoringRun, Watch, score_all, unwatched
from evenhand.errors import require
from evenhand.files.inputs import Inputs
from evenhand.files.log import ReadLog
from evenhand.kind import Kind

__all__ = ["ScoringRun", "open_job", "score_all"]

R = TypeVar("R")
S = TypeVar("S")


def open_job(
    kind: Kind[R, S],
    inputs: Inputs,
    *,
    cluster: str | None = None,
    jobs: int | None = None,
    log: ReadLog | None = None,
    watch: Watch = unwatched,
    **options: Any,
) -> ScoringRun[R, S]:
    """A run on this machine's cores, or on the Dask scheduler at ``cluster``.

    ``options`` are those of the kind's ``score``.
    """
    asked = kind.verbs.score.parse(options)
    if cluster is None:
        return ScoringRun(kind, inputs, asked, jobs=jobs, log=log, watch=watch)
    module = require("evenhand.batch.cluster", extra="cluster")
    run: ScoringRun[R, S] = module.ClusterRun(kind, inputs, asked, cluster, log=log, watch=watch)
    return run
