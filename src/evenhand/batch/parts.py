"""Cut the inputs into parts that can be read apart, and do one part's work."""

import hashlib
import io
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from evenhand.batch.run import greatest
from evenhand.errors import NoRecords
from evenhand.files.inputs import InputFile, unpack_all
from evenhand.files.log import ReadLog
from evenhand.kind import Kind
from evenhand.learning.scorer import Scorer, batched
from evenhand.options import Options

Ties = NDArray[np.uint64]
Stamp = tuple[int, int] | None


@dataclass(frozen=True)
class Part:
    """Files that follow one another among the inputs, and need no other to be read."""

    kind: Kind[Any, Any]
    files: Sequence[InputFile]
    options: Options

    def records(self, log: ReadLog) -> Iterator[Any]:
        # Whether there is anything to read is for all the parts together to say.
        with suppress(NoRecords):
            yield from self.kind.read(self.files, self.options, log)


def stamps(files: Iterable[InputFile]) -> list[Stamp]:
    """Each file's size and time of change, or None if it is no plain file on this machine."""
    found = (file.path.stat() if file.path and file.path.is_file() else None for file in files)
    return [stat and (stat.st_size, stat.st_mtime_ns) for stat in found]


def ties(part: Part) -> list[Ties]:
    """What each file holds a share of. They are hashed, since a wiki has millions of pages."""
    hashed = []
    for given in part.files:
        names = {name for file in unpack_all([given], ReadLog()) for name in part.kind.ties(file)}
        digests = (hashlib.sha256(name.encode(errors="replace")).digest()[:8] for name in names)
        hashed.append(np.frombuffer(b"".join(digests), np.uint64))
    return hashed


def cuts(tied: Sequence[Ties], sizes: Sequence[int], *, least_bytes: int) -> list[slice]:
    """Runs of files, each of ``least_bytes`` if it can be, with no tie from one run to another."""
    names = np.concatenate(tied)
    owners = np.repeat(np.arange(len(tied)), [len(each) for each in tied])
    order = np.argsort(names, kind="stable")
    names, owners = names[order], owners[order]
    shared = names[1:] == names[:-1]
    reach = np.arange(len(tied))
    np.maximum.at(reach, owners[:-1][shared], owners[1:][shared])
    runs, start, size = [], 0, 0
    for at, furthest in enumerate(np.maximum.accumulate(reach)):
        size += sizes[at]
        if furthest == at and (size >= least_bytes or at == len(tied) - 1):
            runs.append(slice(start, at + 1))
            start, size = at + 1, 0
    return runs


def greatest_in(part: Part, key: Callable[[Any], Any]) -> list[Any]:
    return [greatest(map(key, part.records(ReadLog())))]


def score(
    scorer: Scorer[Any, Any], work: Part | bytes, slim: Callable[[Any], Any] | None
) -> Iterator[Any]:
    """Lists of (record, score), and last the log. ``work`` is files to read or packed records."""
    log = ReadLog()
    records = work.records(log) if isinstance(work, Part) else unpack(io.BytesIO(work))
    for batch in batched(scorer.stream(records), scorer.batch_size):
        yield [(slim(record) if slim else record, scored) for record, scored in batch]
    yield log


def pack(values: Iterable[Any]) -> bytes:
    packed = io.BytesIO()
    with zstandard.ZstdCompressor().stream_writer(packed, closefd=False) as stream:
        for value in values:
            pickle.dump(value, stream)
    return packed.getvalue()


def unpack(file: IO[bytes]) -> Iterator[Any]:
    stream = io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file))
    while stream.peek(1):
        yield pickle.load(stream)
