"""Who is staff: the writers whom a list names, and those whose role says so."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from unicodedata import normalize

from msgspec.structs import replace

from evenhand.files.json import id_text
from evenhand.threads.records import Thread

_ROLE = re.compile(
    r"\b(?:staff|faculty|instructor|(?:editing)?teacher|teaching|professor|lecturer|tutor|[gu]?ta"
    r"|mentor|moderator|admin|administrator|maintainer|core dev(?:eloper)?"
    r"|(?:^|core |course |support )team(?=$))s?\b"
)
_OR = " | "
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


def with_listed(thread: Thread, names: Mapping[str, str]) -> Thread:
    """Marks these authors' posts as staff's in a way that `relisted` can undo.

    `names` has the name by which the list knows each author.
    """
    posts = (
        replace(post, staff=True, listed=names[post.author])
        if post.author and post.author in names and not post.staff
        else post
        for post in thread.posts
    )
    return replace(thread, posts=tuple(posts))


def relisted(thread: Thread, entries: tuple[str, ...]) -> Thread:
    """The thread under another list of staff. The forum's own marks stay."""
    known = entries_by_key(entries)
    posts = tuple(
        replace(post, staff=None, listed=None)
        if post.listed and name_key(post.listed) not in known
        else post
        for post in thread.posts
    )
    authors = {post.author for post in posts if post.author} if known else set()
    names = {author: author for author in authors if name_key(author) in known}
    return with_listed(replace(thread, posts=posts), names)


def entry_of(names: Iterable[str]) -> str:
    """One person on a list, by all their names, as in "Ana Ruiz | ana@example.org"."""
    return _OR.join(dict.fromkeys(names))


def names_in(entry: str) -> tuple[str, ...]:
    """A name can hold the separator itself, so the whole entry is one too."""
    return tuple(dict.fromkeys([*entry.split(_OR), entry]))


@lru_cache(maxsize=16)
def entries_by_key(entries: tuple[str, ...]) -> Mapping[str, str]:
    return {key: entry for entry in entries for key in map(name_key, names_in(entry)) if key}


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
