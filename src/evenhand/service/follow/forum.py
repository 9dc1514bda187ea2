"""Keep a source in step with a Discourse site."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row

from evenhand.files.remote import SiteError
from evenhand.service import kinds
from evenhand.service.follow.bot import Bot
from evenhand.service.follow.follower import LONGEST_BACKOFF, Follower
from evenhand.service.models import Models
from evenhand.service.refusals import explain
from evenhand.service.settings import Settings
from evenhand.service.store import Store, items, notes, nudges, tracking
from evenhand.service.store.sources import Source
from evenhand.threads import Thread, discourse_threads
from evenhand.threads.branches import newest
from evenhand.threads.live import LATEST, Forum, Json

_CHECKED_A_POLL = 4
"""With the default poll, this leaves most of Discourse's 60 requests a minute for new posts."""
_POSTS_REMEMBERED = 100
_MOST_HINTS = 1000


class ForumFollower(Follower):
    def __init__(self, source: Source, store: Store, models: Models, settings: Settings) -> None:
        super().__init__(source, store, models, settings)
        self.forum = Forum(settings.forums[source.id])
        self.bot = Bot(self.forum, source, store, settings)
        self._hints: set[int] = set()
        self._broken: dict[int, tuple[float, str]] = {}
        """For each topic that we failed to read: when to try it again, and what went wrong."""

    def hint(self, topic: int) -> None:
        """Look now, and at this topic. Polling would find it too, so a hint may be lost."""
        if len(self._hints) < _MOST_HINTS:
            self._hints.add(topic)
        self.wake()

    def poll(self) -> str | None:
        unread = self._note_new_posts()
        hinted = [self._hints.pop() for _ in range(len(self._hints))]
        # Accepting an answer, editing and hiding add no post, and waiting needs none.
        with self.store.read() as db:
            due = [int(row.place) for row in tracking.due(db, self.source.id, _CHECKED_A_POLL)]
        unsure = self.bot.unsure_topics()
        for number in dict.fromkeys([*hinted, *unsure, *unread, *due, *self._broken]):
            self._try(number)
            if number in unread and number not in self._broken:
                unread.remove(number)
                with self.store.write() as db:
                    notes.put(db, f"{self.source.id}:unread", unread)
        self.bot.post_next(self._try)
        return self._broken[min(self._broken)][1] if self._broken else None

    def _try(self, number: int) -> Json | None:
        """Read a topic. A broken one is set aside for a while, so that it holds up no other."""
        if number in self._broken and time.time() < self._broken[number][0]:
            return None
        try:
            topic = self._read(number)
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

    def _note_new_posts(self) -> list[int]:
        """The topics to read. They are stored with the cursor, so that a crash skips none."""
        with self.store.read() as db:
            seen, unread, followed = (
                notes.get(db, f"{self.source.id}:{name}") or []
                for name in ("posts", "unread", "followed")
            )
        urls = sorted(self.settings.forums[self.source.id])
        posts = self.forum.posts_since(max(seen, default=0) if followed else None)
        # A post can appear after one with a higher id, so the newest ids are all remembered.
        new = [post for post in posts if post["id"] not in seen and post["id"] > min(seen or [0])]
        if followed != urls:
            unread += self.forum.latest_topics(LATEST)
        unread += [
            post["topic_id"]
            for post in new
            if "category_id" not in post or self.forum.follows(post["category_id"])
        ]
        unread = list(dict.fromkeys(unread))
        if new or followed != urls:
            seen = sorted([*seen, *(post["id"] for post in new)])[-_POSTS_REMEMBERED:]
            with self.store.write() as db:
                for name, value in (("posts", seen), ("unread", unread), ("followed", urls)):
                    notes.put(db, f"{self.source.id}:{name}", value)
        return [int(number) for number in unread]

    def _read(self, number: int) -> Json | None:
        """Fetch a topic, and store its threads with the nudges that they call for."""
        topic, place, source = self.forum.topic(number), str(number), self.source
        threads: list[Thread] = []
        if topic:
            threads = discourse_threads(topic, site=self.forum.url, category=topic["category_name"])
        model = self.models.of(source)
        scores = [self.bot.score(model.scorer, thread) for thread in threads]
        entries = [
            kinds.entry(source, thread, score, model.id, place=place, **self._tracked(thread))
            for thread, score in zip(threads, scores, strict=True)
        ]
        with self.store.write() as db:
            self._drop_what_went(db, tracking.at_place(db, source.id, place), threads)
            items.put(db, entries)
            keys = {row.id: row.key for row in tracking.at_place(db, source.id, place)}
            for thread, score in zip(threads, scores, strict=True):
                self.bot.consider(db, keys[thread.id], thread, score)
        return topic

    def _tracked(self, thread: Thread) -> dict[str, Any]:
        active = last.timestamp() if (last := newest(thread.posts)) else 0
        due = tracking.next_look(active, self.settings.poll_seconds)
        return {"due": due, "site": {"active": active}}

    def _drop_what_went(self, db: Connection, rows: Sequence[Row[Any]], now: list[Thread]) -> None:
        threads = {thread.id: thread for thread in now}
        for row in rows:
            before, thread = items.record(db, row.key, Thread), threads.get(row.id)
            if before and not _texts(before) <= _texts(thread):
                nudges.drop_text(db, row.key)
                tracking.text_dropped(db, self.source.id)
            if thread is None:
                since = row.site.get("gone", time.time())
                due = tracking.next_look(since, self.settings.poll_seconds)
                gone = tracking.gone(
                    self.source.id, row.id, "hidden", due=due, site={"gone": since}
                )
                items.put(db, [gone])
                self.bot.give_up(db, row.key)


def _texts(thread: Thread | None) -> set[str]:
    return {thread.title, *(post.text for post in thread.posts)} if thread else set()
