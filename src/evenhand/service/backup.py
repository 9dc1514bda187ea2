"""Copy a data folder into one private file, and put such a file back.

A backup is a zip file of a manifest, the database and each model that the database lists.
"""

import os
import re
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from filelock import FileLock

from evenhand import __version__
from evenhand.errors import InputError, NoRoom
from evenhand.files.atomic import atomic, check_writable, clear_drafts, writing
from evenhand.files.disk import is_full
from evenhand.learning.modelfile import SUFFIX
from evenhand.service.data_folder import RESTORING, UPLOADS, check_whole, claim
from evenhand.service.refusals import is_damage
from evenhand.service.sessions import SALT_NOTE
from evenhand.service.store.database import DATABASE, MODELS, Store, TooNew, connected, is_sound

FORMAT_VERSION = 1
_SCRATCH = ".evenhand-backup-"
_MANIFEST = "evenhand-backup.json"
_MEMBER = re.compile(rf"{re.escape(DATABASE)}|{MODELS}/[0-9a-f]{{12}}{re.escape(SUFFIX)}")
_OWN = (MODELS, f"{DATABASE}-journal", f"{DATABASE}-shm", f"{DATABASE}-wal", DATABASE)
"""All that a restore replaces."""


class _Manifest(msgspec.Struct):
    format_version: int
    evenhand_version: str
    created: datetime
    files: list[str]


@dataclass(frozen=True)
class Backup:
    created: datetime
    models: int
    missing: Sequence[str] = ()
    """Models that the database lists, but whose files were not in the folder."""


def back_up(data: Path, file: Path) -> Backup:
    """The folder as it was at one moment. A running service and its jobs are not held up."""
    check_whole(data)
    if not (data / DATABASE).is_file():
        raise InputError(f"{data} holds no Evenhand data. Give --data the service's folder.")
    if any(file.resolve().is_relative_to((data / own).resolve()) for own in (*_OWN, UPLOADS)):
        raise InputError(f"{file} is part of the data. Put the backup somewhere else.")
    check_writable(file)
    # The copy is made beside the backup, since the folder for temporary files is often small.
    with writing(file), _scratch_in(file.resolve().parent) as scratch:
        try:
            while not (backup := _attempt(data, scratch / DATABASE, file)):
                pass
        except sqlite3.Error as error:
            raise _copy_failure(data, file, error) from error
    return backup


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    """A private folder, once those of killed backups are gone: they hold contributors' text."""
    for left in folder.glob(f"{_SCRATCH}*.part"):
        # Its backup still runs if the lock is held, or is about to be.
        with suppress(OSError, ValueError):
            if (left / DATABASE).exists():
                with FileLock(left / "lock", timeout=0):
                    clear_drafts(folder, process=int(left.name.split("-")[2]))
                shutil.rmtree(left)
    with (
        tempfile.TemporaryDirectory(".part", f"{_SCRATCH}{os.getpid()}-", folder) as scratch,
        FileLock(Path(scratch, "lock")),
    ):
        yield Path(scratch)


def _attempt(data: Path, copy: Path, file: Path) -> Backup | None:
    """Nothing, if the service deleted a model between our copying the database and reaching it."""
    created = datetime.now(UTC)
    copy.unlink(missing_ok=True)
    with closing(connected(data / DATABASE)) as live:
        # One read, where SQLite's own backup starts again after each write by another.
        live.execute("VACUUM INTO ?", [str(copy.absolute())])
    if not is_sound(copy):
        raise _damaged(data)
    with closing(connected(copy)) as db, db:
        # Or a restore would bring back the sessions that have been signed out since.
        db.execute("DELETE FROM notes WHERE name = ?", [SALT_NOTE])
    listed = _models_in(copy)
    missing = [name for name in listed if not (data / name).exists()]
    files = {DATABASE: copy} | {name: data / name for name in listed if name not in missing}
    if set(missing) - set(_models_in(data / DATABASE)):
        return None
    try:
        with (
            atomic(file, private=True) as raw,
            zipfile.ZipFile(
                raw, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive,
        ):
            manifest = _Manifest(FORMAT_VERSION, __version__, created, list(files))
            archive.writestr(_MANIFEST, msgspec.json.encode(manifest))
            for name, path in files.items():
                archive.write(path, name, None if name == DATABASE else zipfile.ZIP_STORED)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _unreadable(error.filename, error.strerror) from error
    return Backup(created, len(files) - 1, missing)


def _models_in(database: Path) -> list[str]:
    with closing(connected(database)) as db:
        return [f"{MODELS}/{id_}{SUFFIX}" for (id_,) in db.execute("SELECT id FROM models")]


def _copy_failure(data: Path, file: Path, error: sqlite3.Error) -> Exception:
    if is_full(error):
        return NoRoom(f"There is no room for {file}. Free some, or write to another disk.")
    if is_damage(error):
        return _damaged(data)
    return _unreadable(data / DATABASE, error)


def _unreadable(path: object, cause: object) -> InputError:
    return InputError(f"Cannot read {path}: {cause}. Run this as the service's user.")


def _damaged(data: Path) -> InputError:
    return InputError(f"{data / DATABASE} is damaged, so no backup was made. Restore an older one.")


def restore(file: Path, data: Path) -> tuple[Backup, Path | None]:
    """Check the backup, and put it in the folder. Also gives where the folder's old data went."""
    with ExitStack() as stack:
        archive, manifest = _opened(file, stack)
        stack.callback(claim(data).release)
        staging = data / UPLOADS
        stack.callback(shutil.rmtree, staging, ignore_errors=True)
        with writing(data):
            shutil.rmtree(staging, ignore_errors=True)
            (staging / MODELS).mkdir(parents=True)
            for name in manifest.files:
                with archive.open(name) as packed, atomic(staging / name, private=True) as unpacked:
                    shutil.copyfileobj(packed, unpacked)
        _check_database(file, staging)
        try:
            replaced = _swap(staging, data)
        except OSError as error:
            raise InputError(
                f"Cannot move the files in {data}: {error.strerror}. Put that right, and run the "
                "restore again."
            ) from error
    return Backup(manifest.created, len(manifest.files) - 1), replaced


def _opened(file: Path, stack: ExitStack) -> tuple[zipfile.ZipFile, _Manifest]:
    """The backup, once it is known to be whole and to hold our files alone."""
    try:
        raw = stack.enter_context(file.open("rb"))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    try:
        archive = stack.enter_context(zipfile.ZipFile(raw))
        with archive.open(_MANIFEST) as packed:
            given = msgspec.json.decode(packed.read(2**24))
        if given["format_version"] > FORMAT_VERSION:
            raise _too_new(file)
        manifest = msgspec.convert(given, _Manifest)
        sound = (
            sorted(archive.namelist()) == sorted([_MANIFEST, *manifest.files])
            and DATABASE in manifest.files
            and all(map(_MEMBER.fullmatch, manifest.files))
            and archive.testzip() is None
        )
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and msgspec share no narrower base class
        raise _unsound(file) from error
    if not sound:
        raise _unsound(file)
    return archive, manifest


def _check_database(file: Path, staging: Path) -> None:
    """It is sound, and this release can bring it up to date."""
    if not is_sound(staging / DATABASE):
        raise _unsound(file)
    with closing(Store(staging)) as store:
        try:
            store.migrate()
        except TooNew as error:
            raise _too_new(file) from error


def _swap(staging: Path, data: Path) -> Path | None:
    """After an interruption at any point, the service will not start until this has run again."""
    (old := data / RESTORING).mkdir(mode=0o700, exist_ok=True)
    for name in filter(lambda name: (data / name).exists(), _OWN):
        # If the old one is aside already, this is what the interrupted restore brought.
        (data / name).rename(staging / f"{name}.dropped" if (old / name).exists() else old / name)
    for name in (MODELS, DATABASE):
        (staging / name).rename(data / name)
    if not any(old.iterdir()):
        old.rmdir()
        return None
    return old.rename(data / f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")


def _unsound(file: Path) -> InputError:
    return InputError(
        f"{file} is damaged, cut short or not made by evenhand backup. Nothing was changed. "
        "Try another copy."
    )


def _too_new(file: Path) -> InputError:
    return InputError(
        f"{file} was made by a newer Evenhand than this one ({__version__}). Nothing was changed. "
        "Upgrade to restore it."
    )
