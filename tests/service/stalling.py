"""Jobs that stop at an awkward moment, until they are killed or for lack of room."""

import errno
import threading

from evenhand.files.atomic import atomic
from evenhand.service.store import notes


def while_storing(work):
    with work.store.write() as db:
        notes.put(db, "half", "stored")
        work.progress("Storing")
        threading.Event().wait()


def without_room(work, **_):
    raise OSError(errno.ENOSPC, "No space left on device")


def while_saving(work):
    work.store.models_folder.mkdir(exist_ok=True)
    with atomic(work.store.models_folder / "half.evenhand"):
        print("A library's chatter.", flush=True)
        work.progress("Saving")
        threading.Event().wait()
