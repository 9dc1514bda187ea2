"""The time that waiting counts up to when nobody names one: that of the input's newest post."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

from evenhand.errors import EvenhandError
from evenhand.threads.branches import newest
from evenhand.threads.records import Thread


@contextmanager
def with_newest(threads: Iterable[Thread]) -> Iterator[tuple[datetime | None, Iterator[Thread]]]:
    """The newest post's time, and the threads again. They wait on disk, so a pipe works too."""
    with tempfile.TemporaryFile(buffering=0) as spool:
        latest, count = None, 0
        for thread in threads:
            latest = max(filter(None, (latest, newest(thread.posts))), default=None)
            count += 1
            try:
                pickle.dump(thread, spool)
            except OSError as error:
                raise EvenhandError(
                    f"Cannot write a temporary file: {error.strerror}. Free room, or set TMPDIR."
                ) from error
        with open(spool.fileno(), "rb", closefd=False) as saved:
            saved.seek(0)
            yield latest, (pickle.load(saved) for _ in range(count))
