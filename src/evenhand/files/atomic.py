"""Writes that either finish or leave the old file as it was."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from evenhand.errors import EvenhandError


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of ``path`` if the block ends without an error."""
    target = Path(path).resolve()
    draft = target.with_name(f".evenhand-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise EvenhandError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed. "
            "Check that its folder exists, is writable and has room."
        ) from error
    finally:
        if draft.exists():
            draft.unlink()
