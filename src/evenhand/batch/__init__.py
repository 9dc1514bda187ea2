"""Scoring on several processes or machines, with the same results in the same order."""

from typing import Any, TypeVar

from evenhand.batch.job import Job
from evenhand.batch.parallel import score_all
from evenhand.errors import require
from evenhand.files.sources import Inputs
from evenhand.kind import Kind

__all__ = ["Job", "open_job", "score_all"]

R = TypeVar("R")
S = TypeVar("S")


def open_job(
    kind: Kind[R, S], inputs: Inputs, *, cluster: str | None = None, **options: Any
) -> Job[R, S]:
    """A job on this machine's cores, or on the Dask scheduler at ``cluster``."""
    if cluster is None:
        return Job(kind, inputs, **options)
    module = require("evenhand.batch.cluster", extra="cluster")
    job: Job[R, S] = module.ClusterJob(kind, inputs, address=cluster, **options)
    return job
