"""A queue's response time, its staff, and whether it reads private posts."""

from datetime import timedelta
from typing import Annotated, Any

from evenhand.errors import Hint, InputError
from evenhand.files.log import ReadLog
from evenhand.kind import QueueSettings
from evenhand.options import File, Option, Several
from evenhand.threads.readers.rosters import read_roster
from evenhand.threads.records import Thread
from evenhand.threads.staff import entry_of, relisted

MAX_STAFF = 5000
MAX_ENTRY_CHARACTERS = 500


class ThreadSettings(QueueSettings):
    reading_only = ("include_private",)

    response_time: Annotated[
        timedelta | None,
        Option(
            "A question that has waited longer is overdue. Write it as 4h, 2d or 1w. Default: 24h.",
            label="Response time",
        ),
    ] = None
    staff: Annotated[
        Several,
        Option(
            "Their replies count as staff's, beside those that the forum marks.",
            label="Who is staff",
        ),
    ] = ()
    include_private: Annotated[
        bool,
        Option(
            "Private threads are marked, get no nudge, and stay out of studies and, unless you "
            "ask, downloads. It applies from the next import or look at the site. Switch it off, "
            "and private text is dropped then.",
            label="Read private posts too",
        ),
    ] = False

    def __post_init__(self) -> None:
        if len(self.staff) > MAX_STAFF or not all(map(_is_entry, self.staff)):
            raise InputError(
                "Cannot use this list of staff.",
                Hint(
                    f"Give {{staff}} up to {MAX_STAFF:,} names, each a text of 1 to "
                    f"{MAX_ENTRY_CHARACTERS} characters."
                ),
            )

    def with_file(self, _: str, file: File, log: ReadLog) -> list[str]:
        return list(dict.fromkeys([*self.staff, *map(entry_of, read_roster(file, log))]))

    def applied(self, thread: Thread) -> Thread:
        return relisted(thread, self.staff)


def _is_entry(entry: Any) -> bool:
    return isinstance(entry, str) and bool(entry.strip()) and len(entry) <= MAX_ENTRY_CHARACTERS
