"""The data folder, which one service or one restore has to itself."""

from pathlib import Path

from filelock import FileLock, Timeout

from evenhand.errors import InputError

UPLOADS = "evenhand-uploads"
"""It is emptied at each start, so its name must be one that no folder of the operator's has."""
RESTORING = "evenhand-restoring"
"""It exists while a restore changes the folder's files, and holds the old ones."""


def claim(folder: Path) -> FileLock:
    """Two services on one folder would each post the same nudge."""
    lock = FileLock(folder / "evenhand.lock", thread_local=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another Evenhand is serving from {folder}. Stop it, or give another --data."
        ) from None
    except OSError as error:
        raise unusable(folder, error) from error
    return lock


def unusable(folder: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot keep data in {folder}: {error.strerror}. Give another --data folder."
    )


def check_whole(folder: Path) -> None:
    if (folder / RESTORING).exists():
        raise InputError(
            f"A restore into {folder} was interrupted. Run it again: "
            f"evenhand restore FILE --data {folder}"
        )
