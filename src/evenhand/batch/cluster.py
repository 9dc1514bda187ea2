"""Score on a Dask cluster, keeping each finished part so that a rerun resumes."""

import itertools
import logging
import shutil
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import distributed
import joblib
import platformdirs

from evenhand import __version__
from evenhand.batch import parts
from evenhand.batch.parts import Part
from evenhand.batch.run import ScoringRun, greatest
from evenhand.errors import EvenhandError
from evenhand.files.atomic import atomic, writing
from evenhand.files.inputs import Inputs, input_files
from evenhand.files.log import ReadLog
from evenhand.files.remote import split_inputs
from evenhand.formats import some
from evenhand.kind import Kind
from evenhand.learning.scorer import Scorer, batched
from evenhand.options import File, Options

R = TypeVar("R")
S = TypeVar("S")
T = TypeVar("T")

Task = tuple[Any, Callable[..., Iterable[Any]], tuple[Any, ...]]
"""All that decides a result, then the function and arguments that give it."""

BLOCK_RECORDS = 256
MOST_PARTS = 1000
CONNECT_SECONDS = 10
WORKER_SECONDS = 60
"""How long a cluster may be without any worker."""
_LOOK_SECONDS = 1

logger = logging.getLogger(__name__)


class ClusterRun(ScoringRun[R, S]):
    """Scores the inputs on the workers of the Dask scheduler at ``address``.

    Workers read their own files. If the inputs have fewer parts than there are workers, or the
    workers cannot see them, they are read here and dealt out in blocks.
    """

    def __init__(
        self, kind: Kind[R, S], inputs: Inputs, options: Options, address: str, **how: Any
    ) -> None:
        super().__init__(kind, inputs, options, **how)
        self.address = address
        self.resumed = 0
        """Scored parts that an earlier run had left."""
        self._urls, given = split_inputs(self.inputs)
        self._files = input_files(given)
        self._stamps = parts.stamps(self._files)
        name = joblib.hash((__version__, kind.name, self._urls, [f.path for f in self._files]))
        self.folder: Path = platformdirs.user_cache_path("evenhand") / "parts" / name
        """Where finished parts wait until the job has succeeded."""
        self.push(self._tidy)

    def _tidy(self, failure: object, *_: object) -> None:
        if failure is None and self.folder.exists():
            shutil.rmtree(self.folder)

    def greatest(self, key: Callable[[R], T | None]) -> T | None:
        if not self._parts:
            return super().greatest(key)
        tasks = ((self._identity(p, key), parts.greatest_in, (p, key)) for p in self._parts)
        found: T | None = greatest(itertools.chain.from_iterable(self._results(tasks)))
        return found

    def _score(self, scorer: Scorer[R, S], whole: bool) -> Iterator[tuple[R, S]]:
        slim = None if whole else self.kind.slim
        asked, model = joblib.hash((scorer, slim)), self._send(scorer)
        works: Iterable[tuple[Any, Part | bytes]]
        if self._parts:
            # Whatever `first` met is met again by a worker.
            fresh = ReadLog(self.log.spell, remarks=self.log.remarks, bytes_total=sum(self._sizes))
            vars(self.log).update(vars(fresh))
            works = ((self._identity(part, asked), part) for part in self._parts)
        else:
            blocks = map(parts.pack, batched(self._records, BLOCK_RECORDS))
            works = (((asked, at, block), block) for at, block in enumerate(blocks))
        tasks = ((identity, _score, (model, work, slim)) for identity, work in works)
        return some(self._merged(tasks), self.kind.name, self.log)

    def _merged(self, tasks: Iterable[Task]) -> Iterator[tuple[R, S]]:
        for value in itertools.chain.from_iterable(self._results(tasks)):
            if isinstance(value, ReadLog):
                self.log.merge(value)
                self.log.bytes_read += value.bytes_read
            else:
                yield from value
        if self.resumed:
            self.log.remark(f"Resumed: an earlier run had finished {self.resumed:,} of the parts.")

    @cached_property
    def _sizes(self) -> list[int]:
        return [stamp[0] for stamp in self._stamps if stamp]

    @cached_property
    def _parts(self) -> list[Part]:
        """What each worker reads, or nothing if the inputs are read here."""
        workers = max(2, len(self._client.nthreads()))
        if self._urls or None in self._stamps or len(self._files) < workers:
            return []
        # What a file among the options says of the records, it says of all the inputs at once.
        files = (each for each in self.kind.verbs.importing.fields.values() if each.type == File)
        if any(getattr(self.options, each.name, None) for each in files):
            return []
        seen = self._client.run(parts.stamps, self._files).values()
        if any([stamp and stamp[0] for stamp in each] != self._sizes for each in seen):
            logger.warning("The workers cannot see the input files, so they are read here.")
            return []
        groups = batched(self._files, -(-len(self._files) // MOST_PARTS))
        surveys = (Part(self.kind, group, self.options) for group in groups)
        tasks = ((self._identity(part, "ties"), parts.ties, (part,)) for part in surveys)
        tied = list(itertools.chain.from_iterable(self._results(tasks)))
        runs = parts.cuts(tied, self._sizes, least_bytes=sum(self._sizes) // MOST_PARTS)
        found = [Part(self.kind, self._files[run], self.options) for run in runs]
        return found if len(found) >= workers else []

    def _identity(self, part: Part, asked: object) -> object:
        return asked, part.files, parts.stamps(part.files), part.options

    @cached_property
    def _client(self) -> Any:
        try:
            # A client that fails on a misspelt address hangs as it is cleared away.
            distributed.comm.resolve_address(self.address)
            client = self.enter_context(distributed.Client(self.address, timeout=CONNECT_SECONDS))
            self._await_worker(client)
        except (OSError, ValueError) as error:
            raise EvenhandError(
                f"Found no Dask scheduler with a worker at {self.address}: {error}. Start them "
                "with `dask scheduler` and `dask worker ADDRESS`, and give tcp://HOST:PORT."
            ) from error

        def version() -> str | None:
            # Defined here, so that it travels whole to a worker that has no Evenhand.
            from importlib import metadata

            return next((each.version for each in metadata.distributions(name="evenhand")), None)

        for worker, found in client.run(version).items():
            if found != __version__:
                raise EvenhandError(
                    f"The worker at {worker} has Evenhand {found or 'missing'}. "
                    f"Install Evenhand {__version__} on the scheduler and on every worker."
                )
        return client

    def _await_worker(self, client: Any) -> None:
        if client.nthreads():
            return
        logger.warning(
            "The cluster at %s has no worker. Waiting up to %s seconds for one: dask worker %s",
            self.address,
            WORKER_SECONDS,
            self.address,
        )
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise TimeoutError(f"it had no worker for {WORKER_SECONDS} seconds") from error

    def _send(self, scorer: Scorer[R, S]) -> str:
        name = f"evenhand-{uuid.uuid4().hex}"
        self._client.register_plugin(_Model(scorer), name=name)
        self.callback(self._withdraw, name)
        return name

    def _withdraw(self, name: str) -> None:
        if self._client.status == "running":
            self._client.unregister_worker_plugin(name)

    def _results(self, tasks: Iterable[Task]) -> Iterator[Iterator[Any]]:
        """Each task's values, in order: from an earlier run if it kept them, or from a worker."""
        with writing(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        room = 3 * sum(self._client.nthreads().values())
        ordered: deque[Path] = deque()
        running: dict[Any, Path] = {}
        for task in itertools.chain(tasks, [None]):
            if task:
                identity, function, arguments = task
                ordered.append(path := self.folder / f"{joblib.hash(identity)}.part")
                if path.exists():
                    self.resumed += function is _score
                else:
                    running[self._client.submit(_packed, function, arguments, pure=False)] = path
            while ordered and (ordered[0].exists() or len(running) >= room or not task):
                self._keep(running, wait=not ordered[0].exists())
                if ordered[0].exists():
                    with ordered.popleft().open("rb") as file:
                        yield parts.unpack(file)

    def _keep(self, running: dict[Any, Path], *, wait: bool) -> None:
        try:
            if wait:
                self._await_any(list(running))
            for future in [future for future in running if future.done()]:
                result = self._fetched(future)
                with atomic(running.pop(future)) as file:
                    file.write(result)
        except (distributed.KilledWorker, CancelledError, OSError) as error:
            raise EvenhandError(
                f"The cluster at {self.address} did not finish ({error}). "
                "Finished parts are kept: run the same command again to resume."
            ) from error

    def _fetched(self, future: Any) -> Any:
        """A finished part can die with its worker, and then waits for another to do it again."""
        seconds = WORKER_SECONDS
        while True:
            try:
                return future.result(timeout=seconds)
            except TimeoutError:
                if future.status == "error":
                    raise
                self._await_worker(self._client)
                # It may only be slow to arrive.
                seconds *= 2

    def _await_any(self, futures: list[Any]) -> None:
        while True:
            try:
                distributed.wait(futures, _LOOK_SECONDS, return_when="FIRST_COMPLETED")
                return
            except TimeoutError:
                self._await_worker(self._client)


class _Model(distributed.WorkerPlugin):  # type: ignore[misc]
    """The scheduler holds it, and gives it once to each worker, even one that joins later."""

    def __init__(self, scorer: Scorer[Any, Any]) -> None:
        self.scorer = scorer


def _packed(function: Callable[..., Iterable[Any]], arguments: tuple[Any, ...]) -> bytes:
    return parts.pack(function(*arguments))


def _score(model: str, work: Part | bytes, slim: Callable[[Any], Any] | None) -> Iterator[Any]:
    return parts.score(distributed.get_worker().plugins[model].scorer, work, slim)
