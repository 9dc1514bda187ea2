"""Share a stream of batches among worker processes."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from evenhand.cores import THREADS_VARIABLE, cores
from evenhand.errors import EvenhandError, Hint
from evenhand.learning.scorer import Scorer, batched

R = TypeVar("R")
S = TypeVar("S")

SECONDS_BEFORE_WORKERS = 0.5
"""A worker takes about this long to start, so a shorter job is done sooner without any."""
_MOST_ON_WINDOWS = 61
"""It cannot wait on more processes at once."""

_scorer: Scorer[Any, Any]


def score_all(
    scorer: Scorer[R, S], records: Iterable[R], *, jobs: int | None = None
) -> Iterator[tuple[R, S]]:
    """As ``scorer.stream``, on ``jobs`` processes: by default, one a core.

    As with any use of ``multiprocessing``, call it under ``if __name__ == "__main__":``.
    """
    jobs = jobs or cores()
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_ON_WINDOWS)
    batches = batched(records, scorer.batch_size)
    started = None
    for batch in batches:
        yield from zip(batch, scorer.score_batch(batch), strict=True)
        started = started or time.monotonic()
        if jobs > 1 and time.monotonic() - started > SECONDS_BEFORE_WORKERS:
            yield from _with_workers(scorer, batches, jobs)


def _with_workers(
    scorer: Scorer[R, S], batches: Iterator[list[R]], jobs: int
) -> Iterator[tuple[R, S]]:
    """This process is one of the jobs: it reads, and scores whenever the workers have enough."""
    context = multiprocessing.get_context("spawn")
    # Sent as a task, the model would wait in a queue; sent at the start, it would hold us up.
    models = context.Queue()
    models.cancel_join_thread()
    pool = ProcessPoolExecutor(jobs - 1, context, _start_worker, (models,))
    for _ in range(jobs - 1):
        models.put(scorer)
    ready = [pool.submit(int) for _ in range(jobs - 1)]
    pending: deque[tuple[list[R], Future[list[S]]]] = deque()
    try:
        for batch in batches:
            busy = sum(not future.done() for _, future in pending)
            if busy < 2 * sum(future.done() for future in ready):
                pending.append((batch, pool.submit(_score, batch)))
            else:
                pending.append((batch, _done(scorer.score_batch, batch)))
            while pending and (pending[0][1].done() or len(pending) > 4 * jobs):
                first, future = pending.popleft()
                yield from zip(first, future.result(), strict=True)
        for batch, future in pending:
            yield from zip(batch, future.result(), strict=True)
    except BrokenProcessPool as error:
        raise EvenhandError(
            "A worker process died, perhaps for lack of memory. Give it less at once.",
            Hint("Or try fewer {jobs}."),
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _done(score: Callable[[Sequence[R]], list[S]], batch: list[R]) -> Future[list[S]]:
    future: Future[list[S]] = Future()
    future.set_result(score(batch))
    return future


def _start_worker(models: Any) -> None:
    global _scorer
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ[THREADS_VARIABLE] = os.environ["OMP_NUM_THREADS"] = "1"
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _scorer = models.get()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _score(batch: Sequence[Any]) -> list[Any]:
    return _scorer.score_batch(batch)
