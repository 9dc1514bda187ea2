"""Post nudges to a forum: each at most once, and only if it still fits the thread.

A nudge is marked as sending, on disk, before the request leaves. If the outcome is then lost to a
timeout or a crash, we look for the post in the thread, and never send it again by ourselves.
"""

import time
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, select

from evenhand.files.remote import SiteError
from evenhand.identity import digest
from evenhand.service.bot import nudges
from evenhand.service.settings import Settings
from evenhand.service.store import Store, notes, tables
from evenhand.service.store.sources import Source
from evenhand.threads import Post, Thread, ThreadScore
from evenhand.threads.model.prose import is_nudge
from evenhand.threads.readers.live import Forum, Json

AUTOMATIC_DAYS = 14
"""Only a person may wake a thread that has been quiet for longer."""
UNSURE_POLLS = 40
"""How long we look for a post of unknown fate: ten minutes, with the default poll."""
_LONGEST_PAUSE_SECONDS = 24 * 3600
_TIME = "%Y-%m-%d %H:%M UTC"
_UNSURE = (
    "The forum never confirmed this post, and it is not in the thread. "
    "Check the forum's review queue, then approve it again or dismiss it."
)


class Bot:
    def __init__(self, forum: Forum, source: Source, store: Store, settings: Settings) -> None:
        self._forum, self._source, self._store, self._settings = forum, source, store, settings
        self._pause_note = f"{source.id}:pause"

    def _is_ours(self, post: Post) -> bool:
        name = (self._forum.username or "").casefold()
        return is_nudge(post.text) or (bool(name) and (post.author or "").casefold() == name)

    def score(self, scorer: Any, thread: Thread) -> ThreadScore:
        """A reply to a nudge that says it still fails calls staff at once, with no quiet time."""
        score: ThreadScore = scorer.score([thread])[0]
        last = thread.posts[-1]
        if self._is_ours(last):
            return replace(score, nudge=None)
        if score.status == "disputed" and any(is_nudge(p.text) for p in thread.posts):
            score = scorer.tuned(rules=scorer.rules.calling_staff()).score([thread])[0]
        return score

    def consider(self, db: Connection, key: int, thread: Thread, score: ThreadScore) -> None:
        """Settle any post of unknown fate, then propose what the thread calls for."""
        sent = next((each for each in nudges.of_item(db, key) if each.after is not None), None)
        if sent and sent.status != "posted":
            ours = (post for post in thread.posts if is_nudge(post.text))
            if found := next((post for post in ours if int(post.id) > (sent.after or 0)), None):
                nudges.change(db, sent.id, status="posted", url=found.url, note="")
            elif time.time() - (sent.sent or 0) > UNSURE_POLLS * self._settings.poll_seconds:
                self.give_up(db, key)
        nudges.propose(db, key, _turn(thread), score.nudge)

    def give_up(self, db: Connection, key: int) -> None:
        for nudge in nudges.of_item(db, key):
            if nudge.status == "sending":
                nudges.change(db, nudge.id, status="failed", note=_UNSURE)

    def unsure_topics(self) -> list[int]:
        with self._store.read() as db:
            return [_topic(db, each) for each in nudges.of_source(db, self._source.id, "sending")]

    def _ready(self, db: Connection) -> list[nudges.StoredNudge]:
        """What a person approved, and then, if posting is automatic, what nobody has judged."""
        source = self._source.id
        if not self._forum.username or nudges.sent_today(db, source) >= self._settings.daily_cap:
            return []
        ready = nudges.of_source(db, source, "approved")
        if self._settings.auto_post:
            item = tables.items.c
            recent = item.site["active"].as_float() > time.time() - AUTOMATIC_DAYS * 24 * 3600
            ready += nudges.of_source(db, source, "proposed", item.status == "open", recent)
        return ready

    def post_next(self, reread: Callable[[int], Json | None]) -> None:
        """One post a poll, since Discourse wants five seconds between them."""
        with self._store.read() as db:
            waiting, pause = self._ready(db), notes.get(db, self._pause_note)
            ready = {each.id: _topic(db, each) for each in waiting}
        if pause and time.time() < pause["until"]:
            self._explain([each for each in waiting if each.note != pause["why"]], pause["why"])
            return
        for nudge, number in ready.items():
            if topic := reread(number):
                self._post(nudge, number, topic)
                return

    def _explain(self, waiting: list[nudges.StoredNudge], why: str) -> None:
        for nudge in waiting:
            with self._store.write() as db:
                nudges.change(db, nudge.id, note=why)

    def _pause(self, refusal: SiteError) -> str:
        """A new account may post only so much in a day. Reading goes on meanwhile."""
        until = time.time() + min(refusal.wait_seconds, _LONGEST_PAUSE_SECONDS)
        why = f"{refusal} The bot tries again after {time.strftime(_TIME, time.gmtime(until))}."
        with self._store.write() as db:
            notes.put(db, self._pause_note, {"until": until, "why": why})
        return why

    def _post(self, id_: int, number: int, topic: Json) -> None:
        numbers = {post["id"]: post["post_number"] for post in topic["post_stream"]["posts"]}
        with self._store.write() as db:
            # Rereading may have made it stale, or a person may just have dismissed it.
            nudge = next((each for each in self._ready(db) if each.id == id_), None)
            if nudge is None:
                return
            nudges.change(db, nudge.id, status="sending", sent=time.time(), after=max(numbers))
        outcome: dict[str, Any] = {"status": "posted", "note": ""}
        try:
            posted = self._forum.reply(number, numbers[int(nudge.reply_to)], nudge.text)
            if "post_number" in posted:
                outcome["url"] = f"{self._forum.url}/t/{number}/{posted['post_number']}"
            else:
                outcome["note"] = "The forum holds it for a moderator's approval."
        except SiteError as error:
            if error.unsure:
                return
            outcome = {"status": nudge.status, "sent": nudge.sent, "after": nudge.after}
            if error.status == 429:
                outcome["note"] = self._pause(error)
            elif not error.whole_site:
                cure = "Check that the bot's account may reply there, then approve it again."
                outcome |= {"status": "failed", "note": f"{error} {cure}"}
        with self._store.write() as db:
            nudges.change(db, nudge.id, **outcome)


def _topic(db: Connection, nudge: nudges.StoredNudge) -> int:
    place = select(tables.items.c.place).where(tables.items.c.key == nudge.item)
    return int(db.execute(place).scalar_one())


def _turn(thread: Thread) -> str:
    """Names a thread's posts by people, however edited. Each turn gets at most one nudge."""
    return digest(*sorted(post.id for post in thread.posts if not is_nudge(post.text)))
