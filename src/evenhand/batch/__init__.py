"""Scoring on several processes or machines, with the same results in the same order."""

from typing import Any, TypeVar

from evenhand.batch.parallel import score_all
from evenhand.batch.run import ScoringRun
from evenhand.errors import require
from evenhand.files.inputs import Inputs
from evenhand.kind import Kind
from evenhand.options import Options

__all__ = ["ScoringRun", "open_job", "open_run", "score_all"]

R = TypeVar("R")
S = TypeVar("S")


def open_job(
    kind: Kind[R, S],
    inputs: Inputs,
    *,
    cluster: str | None = None,
    jobs: int | None = None,
    **reading: Any,
) -> ScoringRun[R, S]:
    """As ``open_run``, with the options of the kind's ``score`` as keywords."""
    return open_run(kind, inputs, kind.verbs.score.parse(reading), cluster=cluster, jobs=jobs)


def open_run(
    kind: Kind[R, S], inputs: Inputs, options: Options, *, cluster: str | None, **how: Any
) -> ScoringRun[R, S]:
    """A run on this machine's cores, or on the Dask scheduler at ``cluster``."""
    if cluster is None:
        return ScoringRun(kind, inputs, options, **how)
    module = require("evenhand.batch.cluster", extra="cluster")
    run: ScoringRun[R, S] = module.ClusterRun(kind, inputs, options, address=cluster, **how)
    return run
