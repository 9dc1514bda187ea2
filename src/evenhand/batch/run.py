"""One scoring of some inputs, shared among this machine's cores."""

import itertools
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from typing import Any, Generic, TypeVar

from evenhand.cores import THREADS_VARIABLE, cores
from evenhand.errors import EvenhandError, Hint
from evenhand.files.disk import temporary_file
from evenhand.files.inputs import Inputs, listed
from evenhand.files.log import ReadLog
from evenhand.kind import Kind
from evenhand.learning.scorer import Scorer, batched
from evenhand.options import Options

R = TypeVar("R")
S = TypeVar("S")
T = TypeVar("T")

Watch = Callable[[Iterable[Any], str, ReadLog], Iterator[Any]]
"""Passes records through, given a word for the stage and the log: a progress bar."""

SECONDS_BEFORE_WORKERS = 0.5
"""A worker takes about this long to start, so a shorter job is done sooner without any."""
_MOST_ON_WINDOWS = 61
"""It cannot wait on more processes at once."""

_scorer: Scorer[Any, Any]
"""In a worker, the model that it was sent."""


def unwatched(records: Iterable[R], *_: object) -> Iterator[R]:
    return iter(records)


class Lookahead(Generic[R]):
    def __init__(self, records: Iterator[R]) -> None:
        self._records = records

    def first(self, count: int) -> list[R]:
        first = list(itertools.islice(self._records, count))
        self._records = itertools.chain(first, self._records)
        return first

    def __iter__(self) -> Iterator[R]:
        return self._records


class ScoringRun(ExitStack, Lookahead[R], Generic[R, S]):
    """Scores the inputs on this machine's cores. Use it in a ``with`` block, and score it once."""

    def __init__(
        self,
        kind: Kind[R, S],
        inputs: Inputs,
        options: Options,
        *,
        jobs: int | None = None,
        log: ReadLog | None = None,
        watch: Watch = unwatched,
    ) -> None:
        self.kind, self.inputs, self.options = kind, listed(inputs), options
        self.log, self._jobs, self._watch = log or ReadLog(), jobs, watch
        ExitStack.__init__(self)
        Lookahead.__init__(self, kind.read(self.inputs, options, self.log))

    def greatest(self, key: Callable[[R], T | None]) -> T | None:
        """The greatest ``key`` of any record. They then wait on disk, so a pipe works too."""
        spool, count = self.enter_context(temporary_file()), 0

        def spooled() -> Iterator[R]:
            nonlocal count
            for record in self._watch(self._records, "Reading", self.log):
                pickle.dump(record, spool)
                count += 1
                yield record

        found: T | None = greatest(map(key, spooled()))
        self.log.bytes_total = spool.tell()
        spool.seek(0)

        def again() -> Iterator[R]:
            for _ in range(count):
                self.log.bytes_read = spool.tell()
                yield pickle.load(spool)

        self._records = again()
        return found

    def score(self, scorer: Scorer[R, S], *, whole: bool = True) -> Iterator[tuple[R, S]]:
        """Each record with its score, in input order. Unless ``whole``, a slim one will do."""
        return self._watch(self._score(scorer, whole), f"Scoring {self.kind.name}", self.log)

    def _score(self, scorer: Scorer[R, S], whole: bool) -> Iterator[tuple[R, S]]:
        return score_all(scorer, self._records, jobs=self._jobs)


def greatest(values: Iterable[Any]) -> Any:
    return max((value for value in values if value is not None), default=None)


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
    # A Queue's own thread could outlive us and free its locks during exit, with a warning.
    models, sending = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs - 1, context, _start_worker, (models, context.Lock()))
    sender = threading.Thread(target=_send, args=(scorer, sending, jobs - 1), daemon=True)
    sender.start()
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
        models.close()  # With no reader left, the sender gives up copies that nobody took.
        sender.join()


def _send(scorer: Scorer[Any, Any], pipe: Any, copies: int) -> None:
    with pipe, suppress(BrokenPipeError):
        pickled = pickle.dumps(scorer)
        for _ in range(copies):
            pipe.send_bytes(pickled)


def _done(score: Callable[[Sequence[R]], list[S]], batch: list[R]) -> Future[list[S]]:
    future: Future[list[S]] = Future()
    future.set_result(score(batch))
    return future


def _start_worker(models: Any, turn: Any) -> None:
    global _scorer
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ[THREADS_VARIABLE] = os.environ["OMP_NUM_THREADS"] = "1"
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with turn:
        sent = models.recv_bytes()
    _scorer = pickle.loads(sent)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _score(batch: Sequence[Any]) -> list[Any]:
    return _scorer.score_batch(batch)
