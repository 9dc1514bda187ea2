"""Writes that either finish or leave the old file as it was."""

import io
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from evenhand.errors import EvenhandError, Hint, InputError, NoRoom
from evenhand.files.disk import Blaming, is_full

Target = str | os.PathLike[str]


@contextmanager
def atomic(path: Target, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of ``path`` if the block ends without an error.

    Only its owner can read a ``private`` one. Any other keeps the old file's permissions.
    """
    target = Path(path).resolve()
    with _draft_of(path, private=private) as (draft, file):
        yield file
        with writing(path):
            file.flush()
            os.fsync(file.fileno())
            file.close()
            draft.replace(target)


def check_writable(path: Target) -> None:
    """Prove that ``atomic`` could write there, and change nothing."""
    with _draft_of(path, private=True) as (_, file):
        file.write(b"\0")


def check_output(path: Target, inputs: Iterable[Target | None]) -> None:
    """Refuse, before any long work, an output that cannot be written or would replace an input."""
    check_writable(output := Path(path))
    for given in inputs:
        if given and output.exists() and os.path.exists(given):
            inside = Path(given).is_dir() and output.resolve().is_relative_to(Path(given).resolve())
            if output.samefile(given) or (
                inside and output.suffix in (".csv", ".jsonl", ".parquet")
            ):
                raise InputError(
                    f"{output} is among the inputs.", Hint("Give {output} another name or folder.")
                )


@contextmanager
def _draft_of(path: Target, *, private: bool) -> Iterator[tuple[Path, BinaryIO]]:
    target = Path(path).resolve()
    draft = draft_in(target.parent)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with writing(path):
            # A device, such as /dev/null, would be replaced like any file.
            if (target.exists() and not target.is_file()) or not target.parent.is_dir():
                raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
            descriptor = os.open(draft, flags, 0o600 if private else 0o666)
            raw = Blaming(descriptor, "wb", blame=partial(cannot_write, path), closefd=True)
            if target.exists() and not private:
                shutil.copymode(target, draft)
        try:
            with io.BufferedWriter(raw) as file:
                yield draft, file
        except Exception:
            if raw.fault:
                raise raw.fault from raw.fault.__cause__
            raise
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def writing(path: Target) -> Iterator[None]:
    """For a block in which any fault of the system is a failure to write ``path``."""
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Target, error: OSError) -> EvenhandError:
    failed = f"Cannot write {path}: {error.strerror or error}. Nothing was changed."
    if is_full(error):
        return NoRoom(f"{failed} Free some room, or write to another disk.")
    return EvenhandError(f"{failed} Check that its folder is writable, and the file not in use.")


def draft_in(folder: Path) -> Path:
    """A new name for a file that is being written, by which ``clear_drafts`` knows it."""
    return folder / f".evenhand-{os.getpid()}-{secrets.token_hex(6)}.part"


def clear_drafts(folder: Path, *, process: int | None = None) -> None:
    """Remove what a killed ``process`` was writing, or with none given, what any was."""
    for draft in folder.glob(f".evenhand-{f'{process}-' if process else ''}*.part"):
        with suppress(OSError):
            draft.unlink()
