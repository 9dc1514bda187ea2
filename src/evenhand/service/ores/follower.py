"""Keep a source in step with a wiki's recent changes."""

import re
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row

from evenhand.edits.readers.live import LATEST, edits_by_id
from evenhand.edits.readers.wiki import VALUES_AT_ONCE, Json, Wiki, hidden_parts
from evenhand.errors import InputError
from evenhand.files.remote import site_url
from evenhand.learning.scorer import batched
from evenhand.service import item_rows, judging
from evenhand.service.follower import Follower
from evenhand.service.models import Models
from evenhand.service.names import LONGEST_NAME, ascii_name, named
from evenhand.service.settings import Settings
from evenhand.service.store import Store, items, scrub, tracking
from evenhand.service.store.sources import Source

OVERLAP = timedelta(minutes=5)
"""A change bears the time at which its save began, and can be listed well after later ones."""
_CHECKED_A_POLL = 100
_CHECKED_WHEN_SLOWED = VALUES_AT_ONCE // 2
"""With their parents these take one request, so a quiet wiki gets eight a minute by default."""
_MARKS = "ids|user|comment|sha1|tags"
_WIKI_ID = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)
"""The ORES extension takes it from LocalSettings.php, and puts it into addresses as it is."""


def wikis_in(flags: Sequence[str]) -> list[Source]:
    """From each --wiki ID=API_URL."""
    urls: dict[str, str] = {}
    for name, url in map(named, flags):
        if not name:
            raise InputError("Give each wiki an id: --wiki mywiki=https://example.org/w/api.php")
        if not _WIKI_ID.fullmatch(name):
            raise InputError(
                f'"{name[:80]}" cannot be a wiki\'s id, which its ORES extension also uses. Use up '
                f'to {LONGEST_NAME} of A-Z, a-z, 0-9, ".", "_" and "-", as in "{ascii_name(name)}".'
            )
        if urls.setdefault(name, url) != url:
            raise InputError(f'Two wikis have the id "{name}". Give each its own.')
    return [Source(name, "edits", "wiki", site_url(url)) for name, url in urls.items()]


class WikiFollower(Follower):
    def __init__(self, source: Source, store: Store, models: Models, settings: Settings) -> None:
        super().__init__(source, store, models, settings)
        self.wiki = Wiki(source.url or "", stopping=self.stopping)
        self._events_seen: set[int] = set()

    def waiting(self) -> str | None:
        return self.wiki.site.waiting

    def poll(self) -> None:
        if (health := self.health()).error or not health.caught_up:
            self._check_same_wiki()
        events = []
        for news in self.wiki.news(*self._starts()):
            self._take_changes(news.changes)
            events += [each for each in news.events if each.get("type") in ("delete", "patrol")]
        self.remember(changes=news.now)
        self._take_events(events)
        self.remember(logs=news.now)
        # Suppression is in no log that we can read, so every item is also looked at in its turn.
        while self._check(_CHECKED_A_POLL, by=0):
            pass
        self._check(_CHECKED_WHEN_SLOWED if self.wiki.site.slowed else _CHECKED_A_POLL)

    def _check_same_wiki(self) -> None:
        """A wiki may move, but another wiki's edits must not take over these ids and verdicts."""
        with self.store.read() as db:
            rows = tracking.some(db, self.source.id, VALUES_AT_ONCE)
        times = {int(row.id): row.site["time"] for row in rows}
        found = self.wiki.revisions(times, "ids|timestamp")
        if found and all(raw["timestamp"] != times[id_] for id_, raw in found.items()):
            raise InputError(
                f'{self.wiki.url} is not the wiki whose edits "{self.source.id}" holds. '
                "Give it another id in --wiki."
            )

    def _starts(self) -> list[str]:
        """Where to read on from, in the changes and in the logs."""
        reached = [self.recall("changes"), self.recall("logs")]
        if None in reached:
            latest = self.wiki.recent(LATEST)
            start = latest[-1]["timestamp"] if latest else self.wiki.now()
            self.remember(changes=start, logs=start)
            reached = [start, start]
        return [f"{datetime.fromisoformat(each) - OVERLAP:%Y-%m-%dT%H:%M:%SZ}" for each in reached]

    def _take_changes(self, changes: list[Json]) -> None:
        """The cursor moves only after the changes before it are stored, and ids stop repeats."""
        for some in batched(changes, VALUES_AT_ONCE):
            with self.store.read() as db:
                ids = [str(change["revid"]) for change in some]
                known = {item.id for item in items.by_ids(db, self.source.id, ids)}
            if new := [change for change in some if str(change["revid"]) not in known]:
                self._take(
                    {each["revid"]: (str(each["pageid"]), each["timestamp"]) for each in new}
                )
                self.remember(changes=some[-1]["timestamp"])

    def _take(self, places: dict[int, tuple[str, str]], was: Sequence[Row[Any]] = ()) -> None:
        """Fetch, score and store revisions, given each one's page id and time."""
        found = edits_by_id(self.wiki, places, recent=places)
        hidden = self.wiki.revisions(places.keys() - found.keys(), _MARKS)
        model = self.models.of(self.source)
        closed = {int(row.id): row.closed for row in was if row.closed not in tracking.GONE}
        scores = dict(zip(found, model.scorer.score(e.edit for e in found.values()), strict=True))
        entries = []
        for id_, (place, created) in places.items():
            columns: dict[str, Any] = {"place": place, "due": self._next_look(created)}
            if live := found.get(id_):
                columns["site"] = {"time": created, "base": live.base, "marks": _marks(live.raw)}
                columns["closed"] = closed.get(id_) or _as_tagged(live.raw)
                entries.append(
                    item_rows.entry(self.source, live.edit, scores[id_], model, **columns)
                )
            else:
                # A lagging replica can lack a new revision. It is taken in when a check finds it.
                columns["site"] = {"time": created, "base": None, "marks": None}
                how = "hidden" if id_ in hidden else "deleted"
                entries.append(tracking.gone(self.source.id, str(id_), how, **columns))
        with self.store.write() as db:
            judging.put(db, self.source, entries)
            undone = {str(id_) for live in found.values() for id_ in live.undoes}
            tracking.close(db, self.source.id, undone, "reverted")
            if any(row.site["marks"] for row in was):
                scrub.drop_results(db, self.source.id)

    def _next_look(self, created: str) -> float:
        changed = datetime.fromisoformat(created).timestamp()
        return tracking.next_look(min(changed, time.time()), self.settings.poll_seconds)

    def _take_events(self, events: list[Json]) -> None:
        """Call it after the changes, since an event can be about the newest of them."""
        for some in batched(events, 500):
            with self.store.write() as db:
                for event in some:
                    if event["type"] == "patrol":
                        revision = str(event.get("params", {}).get("curid"))
                        tracking.close(db, self.source.id, [revision], "patrolled")
                    elif event["logid"] not in self._events_seen:
                        for page in {event.get("logpage"), event.get("pageid")}:
                            tracking.make_due(db, self.source.id, str(page))
        self._events_seen = {event["logid"] for event in events}

    def _check(self, limit: int, by: float | None = None) -> bool:
        """Look again at items that are due. False if none was."""
        with self.store.read() as db:
            rows = tracking.due(db, self.source.id, limit, by=by)
        if not rows:
            return False
        ids = [int(row.id) for row in rows] + [row.site["base"] for row in rows if row.site["base"]]
        raws = self.wiki.revisions(ids, _MARKS)
        # An edit holds its parent's text too.
        changed = [
            row
            for row in rows
            if _marks(raws.get(int(row.id))) != row.site["marks"]
            or (row.site["base"] and _marks(raws.get(row.site["base"])) is None)
        ]
        for some in batched(changed, VALUES_AT_ONCE):
            self._take({int(row.id): (row.place, row.site["time"]) for row in some}, some)
        with self.store.write() as db:
            reverted = (str(id_) for id_, raw in raws.items() if _as_tagged(raw))
            tracking.close(db, self.source.id, reverted, "reverted")
            for row in rows:
                tracking.set_due(db, row.key, self._next_look(row.site["time"]))
        return True


def _marks(raw: Json | None) -> list[str] | None:
    """What can change about a revision after it is saved, or None if its text is out of sight."""
    if raw is None or "text" in hidden_parts(raw):
        return None
    return [raw["title"], *hidden_parts(raw)]


def _as_tagged(raw: Json) -> str | None:
    """The wiki's own word, which also covers reverts that we did not see."""
    return "reverted" if "mw-reverted" in raw.get("tags", ()) else None
