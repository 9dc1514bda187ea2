"""Who replies in a queue, and which of them count as staff."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from evenhand.evidence import shorten
from evenhand.threads import Thread
from evenhand.threads.model.prose import is_nudge
from evenhand.threads.records import holds_private
from evenhand.threads.staff import entries_by_key, name_key

OFFERED = 30
MOST_MARKED = 200
_SAMPLE_CHARACTERS = 120


class Replier(Struct, frozen=True):
    name: str
    threads: int
    """How many of other people's they replied in."""
    marked: bool
    """The forum itself marks them as staff."""
    entry: str | None
    """The entry of the queue's list that names them."""
    sample: str
    """The start of one of their replies, for forums that name people by an id."""


class Repliers(Struct, frozen=True):
    repliers: list[Replier]
    """The most frequent first, and then any others whom the forum marks."""
    unmatched: list[str]
    """The entries of the list that name nobody who wrote in these threads."""


def repliers_in(threads: Iterable[Thread], staff: tuple[str, ...]) -> Repliers:
    known, counts, marked = entries_by_key(staff), Counter[str](), set[str]()
    entries, samples = dict[str, str](), dict[str, str]()
    for thread in threads:
        # An alias stands for someone else in the next thread.
        aliases = {post.author for post in thread.posts if post.anonymous}
        replied, public = set(), not holds_private(thread)
        for post in thread.posts:
            if not post.author or post.author in aliases or is_nudge(post.text):
                continue
            if entry := known.get(name_key(post.listed or post.author)) if known else None:
                entries[post.author] = entry
            if post.staff and not post.listed:
                marked.add(post.author)
            if post.author != thread.posts[0].author:
                replied.add(post.author)
                if public and not samples.get(post.author):
                    samples[post.author] = shorten(post.text, _SAMPLE_CHARACTERS)
        counts.update(replied)
    frequent = sorted(counts, key=lambda name: (-counts[name], name))[:OFFERED]
    names = dict.fromkeys([*frequent, *sorted(marked)[:MOST_MARKED]])
    matched = set(entries.values())
    return Repliers(
        [Replier(n, counts[n], n in marked, entries.get(n), samples.get(n, "")) for n in names],
        [entry for entry in staff if entry not in matched],
    )
