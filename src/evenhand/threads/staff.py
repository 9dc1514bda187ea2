"""Who is staff: the writers whom a list names, and those whose role says so."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from msgspec.structs import replace

from evenhand.files.json import id_text
from evenhand.threads.records import Thread

_ROLE = re.compile(
    r"\b(?:staff|faculty|instructor|(?:editing)?teacher|teaching|professor|lecturer|tutor|[gu]?ta"
    r"|mentor|moderator|admin|administrator|maintainer|core dev(?:eloper)?"
    r"|(?:^|core |course |support )team(?=$))s?\b"
)
_FORMER = re.compile(r"\b(?:former|ex|past|retired|alumn\w+|emerit\w+)\b")


def with_staff(thread: Thread, names: Iterable[str]) -> Thread:
    """The thread with `staff` set on every post whose `author` is one of `names`.

    Case, spaces and a leading @ do not matter. No post loses the mark.
    """
    keys = set(map(name_key, names)) - {""}
    if not keys:
        return thread
    posts = (
        replace(post, staff=True) if name_key(post.author or "") in keys else post
        for post in thread.posts
    )
    return replace(thread, posts=tuple(posts))


def name_key(name: str) -> str:
    """What all spellings of a name or an id share."""
    spaced = " ".join(normalize("NFKC", name).casefold().split())
    return id_text(re.sub(r"^(?:@|/?u/|mailto:)", "", spaced))


def is_staff_role(role: str | None) -> bool:
    """Whether a role, title or group that the forum gave, such as "cs101_TAs", is one of staff."""
    if not role:
        return False
    words = " ".join(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", role[:200]).lower()))
    return bool(_ROLE.search(words)) and not _FORMER.search(words)
