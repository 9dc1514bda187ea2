"""Keep a source in step with a Discourse site."""

import math
import time
from collections.abc import Callable, Container, Sequence
from functools import partial
from typing import Any, cast

from sqlalchemy import Connection, Row

from evenhand.errors import InputError
from evenhand.files.remote import SiteError
from evenhand.service import item_rows, judging, queue_settings
from evenhand.service.bot import clock, copies, nudges
from evenhand.service.bot.copies import Copy
from evenhand.service.bot.posting import Bot
from evenhand.service.follower import LONGEST_BACKOFF, Follower
from evenhand.service.models import Models
from evenhand.service.names import ascii_name, named, source_name
from evenhand.service.refusals import explain
from evenhand.service.settings import Settings
from evenhand.service.store import Store, items, scrub, tracking
from evenhand.service.store.sources import Source
from evenhand.threads import Thread, discourse_threads, newest_post
from evenhand.threads.readers.live import FIRST_PAGE, LATEST, Forum, Json, parse_address
from evenhand.threads.settings import ThreadSettings

_POLLS_A_ROUND = 4
"""A round, a minute by default, has one request for new posts and one at most to check a topic."""
_CHECKED_A_POLL = 4
_POSTS_REMEMBERED = 100
_MOST_HINTS = 1000


def forums_in(flags: Sequence[str]) -> dict[Source, list[str]]:
    """From each --forum [ID=]URL. A site's categories share a source, so one bot nudges it."""
    names: dict[str, str] = {}
    sites: dict[str, list[str]] = {}
    for name, url in map(named, flags):
        site, _, topic = parse_address(url)
        if topic:
            raise InputError(f"{url} is one topic. Give --forum a site or a category.")
        if name and names.setdefault(site, name) != name:
            raise InputError(f"{site} has two ids. Its categories share one queue: keep one id.")
        sites.setdefault(site, []).append(url)
    ids = {
        site: source_name(names.get(site) or ascii_name(site.partition("//")[2])) for site in sites
    }
    if len(set(ids.values())) < len(sites):
        raise InputError("Two forums have one id. Give each its own, as --forum ID=URL.")
    return {Source(ids[site], "threads", "forum", site): urls for site, urls in sites.items()}


class ForumFollower(Follower):
    def __init__(
        self, source: Source, store: Store, models: Models, settings: Settings, urls: Sequence[str]
    ) -> None:
        super().__init__(source, store, models, settings)
        self.forum, self._urls = Forum(urls, stopping=self.stopping), sorted(urls)
        self.bot = Bot(self.forum, source, store, settings)
        self._round_seconds = _POLLS_A_ROUND * settings.poll_seconds
        self._advanced = -math.inf
        self._hints: set[tuple[int, int | None]] = set()
        self._broken: dict[int, tuple[float, str]] = {}
        """For each topic that we failed to read: when to try it again, and what went wrong."""

    def hint(self, topic: int, post: int | None = None) -> None:
        """Look now, at this topic and post. Polling would find it too, so a hint may be lost."""
        if len(self._hints) < _MOST_HINTS:
            self._hints.add((topic, post))
        self.wake()

    def waiting(self) -> str | None:
        return self.forum.waiting

    def poll(self) -> str | None:
        # First, so that the order moves on while the site is down.
        if time.monotonic() - self._advanced >= self._round_seconds:
            clock.advance(self.store, self.source, self.models.of(self.source))
            self._advanced = time.monotonic()
        with self.store.write() as db:
            copies.renew_categories(db, self.source.id, self.forum.categories)
        self._note_new_posts()
        unread = self.recall("unread") or []
        hints = [self._hints.pop() for _ in range(len(self._hints))]
        update = partial(self._update, changed={post for _, post in hints})
        hinted, unsure = [topic for topic, _ in hints], self.bot.unsure_topics()
        for number in dict.fromkeys([*hinted, *unsure, *unread, *self._broken]):
            self._try(update, number)
            if number in unread and number not in self._broken:
                unread.remove(number)
                self.remember(unread=unread)
        self.bot.post_next(partial(self._try, self._reread))
        # Accepting an answer, editing and hiding add no post, and waiting needs none.
        with self.store.read() as db:
            due = {int(row.place) for row in tracking.due(db, self.source.id, _CHECKED_A_POLL)}
        for number in due:
            self._try(self._check, number)
        return self._broken[min(self._broken)][1] if self._broken else None

    def _try(self, read: Callable[[int], Json | None], number: int) -> Json | None:
        """Read a topic. A broken one is set aside for a while, so that it holds up no other."""
        if number in self._broken and time.time() < self._broken[number][0]:
            return None
        try:
            topic = read(number)
        except Exception as error:
            if isinstance(error, SiteError) and error.whole_site:
                raise
            again = time.time() + LONGEST_BACKOFF * self.settings.poll_seconds
            self._broken[number] = again, f"Topic {number}: {explain(error, 'Reading it')}"
            with self.store.write() as db:
                tracking.make_due(db, self.source.id, str(number), again)
            return None
        self._broken.pop(number, None)
        return topic

    def _note_new_posts(self) -> None:
        """Once a round. The topics to read are stored with the cursor, so a crash skips none."""
        followed, asked = self.recall("followed"), self.recall("asked") or 0
        private = self._queue_settings().include_private
        switched = private != bool(self.recall("private"))
        if (
            followed == self._urls
            and not switched
            and abs(time.time() - asked) < self._round_seconds
        ):
            return
        seen, unread = self.recall("posts") or [], self.recall("unread") or []
        posts = self.forum.posts_since(max(seen, default=0) if followed else None)
        # A post can appear after one with a higher id, so the newest ids are all remembered.
        new = [post for post in posts if post["id"] not in seen and post["id"] > min(seen or [0])]
        if switched:
            unread += [
                int(row.place) for row in items.scan(self.store, self.source.id, items.PRIVATE)
            ]
        if followed != self._urls or (switched and private):
            unread += self.forum.latest_topics(LATEST)
        unread += [
            post["topic_id"]
            for post in new
            if "category_id" not in post or self.forum.follows(post["category_id"])
        ]
        self.remember(
            posts=sorted([*seen, *(post["id"] for post in new)])[-_POSTS_REMEMBERED:],
            unread=list(dict.fromkeys(unread)),
            followed=self._urls,
            private=private,
            asked=time.time(),
        )

    def _copy(self, number: int) -> Copy | None:
        """One that was kept without its private posts is of no use once they are wanted."""
        with self.store.read() as db:
            copy = copies.get(db, self.source.id, number)
        return copy if copy and copy.private == self._queue_settings().include_private else None

    def _queue_settings(self) -> ThreadSettings:
        with self.store.read() as db:
            return cast(ThreadSettings, queue_settings.get(db, self.source).values)

    def _reread(self, number: int) -> Json | None:
        """Fetch every post."""
        return self._keep(number, self.forum.topic(number))

    def _update(self, number: int, *, changed: Container[int | None]) -> Json | None:
        """Fetch a topic's first page, its new posts, and those that are said to have `changed`."""
        if not (copy := self._copy(number)):
            return self._reread(number)
        topic = self.forum.updated(copy.topic, changed=changed)
        return self._keep(number, topic, copy.unchecked, due_by=copy.due)

    def _check(self, number: int) -> Json | None:
        """One request's worth of looking for changes: the first page, and later the others."""
        if not (copy := self._copy(number)):
            return self._reread(number)
        if copy.unchecked:
            return self._keep(number, *self.forum.checked(copy.topic, copy.unchecked))
        topic = self.forum.updated(copy.topic)
        later = topic["post_stream"]["posts"][FIRST_PAGE:] if topic else []
        return self._keep(number, topic, [post["id"] for post in later])

    def _keep(
        self,
        number: int,
        topic: Json | None,
        unchecked: Sequence[int] = (),
        *,
        due_by: float = math.inf,
    ) -> Json | None:
        """Store a topic's threads, with the nudges that they call for."""
        place, source, model = str(number), self.source, self.models.of(self.source)
        asked, threads = self._queue_settings(), list[Thread]()
        if topic:
            threads = discourse_threads(
                topic,
                site=self.forum.url,
                category=topic.get("category_name"),
                include_private=asked.include_private,
                staff=asked.staff,
            )
        threads = list(map(model.prepared, threads))
        scores = [self.bot.score(model.scorer, thread) for thread in threads]
        entries = [
            item_rows.entry(
                source, thread, score, model, place=place, site={"active": _active(thread)}
            )
            for thread, score in zip(threads, scores, strict=True)
        ]
        with self.store.write() as db:
            gone = self._drop_what_went(db, tracking.at_place(db, source.id, place), threads)
            judging.put(db, source, entries)
            keys = {row.id: row.key for row in tracking.at_place(db, source.id, place)}
            for thread, score in zip(threads, scores, strict=True):
                self.bot.consider(db, keys[thread.id], thread, score)
            changed = time.time() if unchecked else max([gone, *map(_active, threads)])
            due = min(due_by, tracking.next_look(changed, self._round_seconds))
            tracking.make_due(db, source.id, place, due)
            copy = Copy(topic, due, list(unchecked), asked.include_private) if topic else None
            copies.put(db, source.id, number, copy, threads)
            copies.renew_categories(db, source.id, self.forum.categories)
        return topic

    def _drop_what_went(self, db: Connection, rows: Sequence[Row[Any]], now: list[Thread]) -> float:
        """Gives the time when the last of the topic's threads went, or 0 if none has."""
        threads, latest = {thread.id: thread for thread in now}, 0.0
        for row in rows:
            before, thread = items.record(db, row.key, Thread), threads.get(row.id)
            if before and not _texts(before) <= _texts(thread):
                nudges.drop_text(db, row.key)
                scrub.drop_results(db, self.source.id)
            if thread is None:
                since = row.site.get("gone", time.time())
                gone = tracking.gone(self.source.id, row.id, "hidden", site={"gone": since})
                judging.put(db, self.source, [gone])
                self.bot.give_up(db, row.key)
                latest = max(latest, since)
        return latest


def _active(thread: Thread) -> float:
    return last.timestamp() if (last := newest_post(thread)) else 0


def _texts(thread: Thread | None) -> set[str]:
    return {thread.title, *(post.text for post in thread.posts)} if thread else set()
