"""Edits from a live wiki: by revision id, the latest ones, or a history to learn from."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

from msgspec.structs import replace

from evenhand.edits.readers.history import HIDDEN, pair_revisions
from evenhand.edits.readers.reverts import REVERT_RADIUS, restorations, undoes
from evenhand.edits.readers.wiki import (
    VALUES_AT_ONCE,
    WHOLE_REVISION,
    Json,
    Wiki,
    WikiRefusal,
    hidden_parts,
    with_pages,
)
from evenhand.edits.records import Edit, Revision
from evenhand.files.log import ReadLog
from evenhand.files.remote import LOGINS_VARIABLE, limit_in
from evenhand.learning.scorer import batched

LATEST = 500
"""How many edits are scored, unless the address ends in ?limit=N."""
HISTORY = 20_000
"""How many are learnt from."""
_LOOK_BACK = 4 * REVERT_RADIUS
_SPAM = re.compile(
    r"spam|advert|promo|vandal|\bG(?:3|11)\b|werbung|publici|reklam|реклам|спам|вандал"
    r"|荒らし|宣伝|广告|廣告|破坏|破壞",
    re.IGNORECASE,
)
# MediaWiki's own suggestion for a reason quotes the page, in any language after a colon.
_QUOTED_PAGE = re.compile(r"""[:：]\s*["'„“«「].*""", re.DOTALL)


@dataclass(frozen=True)
class LiveEdit:
    edit: Edit
    raw: Json
    """The revision as the API gave it."""
    base: int | None
    """The revision that it was compared with: its parent, or the last visible one before that."""
    undoes: list[int]
    """The revisions that it reverts."""


def edits_by_id(
    wiki: Wiki, ids: Iterable[int], *, recent: Container[int] = ()
) -> dict[int, LiveEdit]:
    """Each edit whose text is visible. An edit comes out the same alone as among others.

    A page's past costs a request. For the `recent` ids, which are in recent changes and so were
    saved here and not imported, it is fetched only if the wiki tagged the edit as a revert.
    """
    raws = wiki.revisions(ids, WHOLE_REVISION)
    accounts = wiki.accounts(raws.values())
    visible = [raw for raw in raws.values() if "text" not in hidden_parts(raw)]
    parents = {raw["parentid"] for raw in visible if raw.get("parentid")}
    raws |= wiki.revisions(parents - raws.keys(), WHOLE_REVISION)
    pasts = {}
    for raw in visible:
        parent = raws.get(raw.get("parentid", 0))
        if parent is None or "text" in hidden_parts(parent):
            continue
        if raw["revid"] in recent and not wiki.may_revert(raw):
            pasts[raw["revid"]] = [parent, raw]
    pasts |= _pasts(wiki, [raw for raw in visible if raw["revid"] not in pasts])
    bases = {id_: _base(raws[id_], past) for id_, past in pasts.items()}
    raws |= wiki.revisions({base for base in bases.values() if base} - raws.keys(), WHOLE_REVISION)
    revisions = {id_: wiki.revision(raw, accounts, groups=True) for id_, raw in raws.items()}
    found = {}
    for id_, past in pasts.items():
        base = revisions.get(bases[id_] or 0)
        old_text = base.text if base else None if bases[id_] else ""
        if old_text is not None and revisions[id_].text is not None:
            hashes = [None if "text" in hidden_parts(each) else each.get("sha1") for each in past]
            restores = restorations(hashes)[-1]
            undone = [each["revid"] for each in past[-1 - undoes(hashes) : -1]]
            edit = revisions[id_].edit(old_text, revisions[id_].text or "", restores)
            found[id_] = LiveEdit(edit, raws[id_], bases[id_], undone)
    return found


def _pasts(wiki: Wiki, raws: list[Json]) -> dict[int, list[Json]]:
    """Each revision's predecessors and itself, with one request for neighbours on a page."""
    pasts: dict[int, list[Json]] = {}
    wanted = {raw["revid"] for raw in raws}
    for raw in sorted(raws, key=lambda each: -each["revid"]):
        if not raw.get("parentid"):
            pasts[raw["revid"]] = [raw]
        elif raw["revid"] not in pasts:
            count = _LOOK_BACK + VALUES_AT_ONCE
            history = wiki.history(raw["pageid"], raw["revid"], count)
            for at, each in enumerate(history):
                if each["revid"] in wanted and (at >= _LOOK_BACK or len(history) < count):
                    pasts[each["revid"]] = history[max(0, at - _LOOK_BACK) : at + 1]
    return pasts


def _base(raw: Json, past: list[Json]) -> int | None:
    if not raw.get("parentid"):
        return None
    visible = [each["revid"] for each in past[:-1] if "text" not in hidden_parts(each)]
    return raw["parentid"] if raw["parentid"] in visible else visible[-1] if visible else None


def read_wiki(url: str, *, log: ReadLog, revert_window: timedelta | None = None) -> Iterator[Edit]:
    """A wiki's latest edits, oldest first.

    With `revert_window`, a longer history labelled by its reverts, and then its deleted spam.
    """
    limit = limit_in(url, LATEST if revert_window is None else HISTORY)
    with closing(Wiki(url)) as wiki:
        pages = wiki.listed("allrevisions", arvprop="ids|user", arvlimit=min(limit + 1, 500))
        latest = list(islice(with_pages(pages), limit + 1))
        log.read_as("a MediaWiki", unit="site")
        if len(latest) > limit:
            log.warn(f"Read the latest {limit:,} edits. For more, end the address in ?limit=N.")
        latest = sorted(latest, key=lambda raw: raw["revid"])[-limit:]
        if revert_window is None:
            recent = {change["revid"] for change in wiki.recent(limit)}
            for some in batched((raw["revid"] for raw in latest), VALUES_AT_ONCE):
                found = edits_by_id(wiki, some, recent=recent)
                log.leave_out(HIDDEN, len(some) - len(found))
                yield from (found[id_].edit for id_ in some if id_ in found)
        else:
            wanted = {str(raw["revid"]) for raw in latest}
            edits = pair_revisions(_by_page(wiki, latest), revert_window=revert_window, log=log)
            yield from (edit for edit in edits if edit.id in wanted)
            yield from _deleted_spam(wiki, limit, log)


def _by_page(wiki: Wiki, latest: list[Json]) -> Iterator[Revision]:
    """The revisions with their texts, page by page, each page led by the text that came before."""
    pages: dict[int, list[int]] = defaultdict(list)
    leads = set()
    for raw in latest:
        if not pages[raw["pageid"]] and raw.get("parentid"):
            pages[raw["pageid"]].append(raw["parentid"])
            leads.add(raw["parentid"])
        pages[raw["pageid"]].append(raw["revid"])
    accounts = wiki.accounts(latest)
    for some in batched((id_ for ids in pages.values() for id_ in ids), VALUES_AT_ONCE):
        raws = wiki.revisions(some, WHOLE_REVISION)
        for id_ in filter(raws.__contains__, some):
            revision = wiki.revision(raws[id_], accounts, groups=False)
            yield replace(revision, parent_id="0") if id_ in leads else revision


def _deleted_spam(wiki: Wiki, limit: int, log: ReadLog) -> Iterator[Edit]:
    """The creation of each page whose reason for deletion speaks of spam or vandalism."""
    deleted: dict[str, list[str]] = defaultdict(list)
    for event in islice(wiki.listed("logevents", leaction="delete/delete", lelimit=500), limit):
        if "title" in event and _SPAM.search(_QUOTED_PAGE.sub("", event.get("comment", ""))):
            deleted[event["title"]].append(event["timestamp"])
        else:
            log.leave_out("page(s) deleted for a reason other than spam or vandalism")
    unread = (
        f"{len(deleted):,} pages that were deleted as spam could not be read. To learn from them, "
        f"put an administrator's bot password in {LOGINS_VARIABLE}, granted \"View deleted files "
        'and pages".'
    )
    for titles in batched(deleted, VALUES_AT_ONCE):
        asked = {"titles": "|".join(titles), "drvprop": WHOLE_REVISION, "drvslots": "main"}
        try:
            parts = list(wiki.query(prop="deletedrevisions", **asked))
        except WikiRefusal as refusal:
            if refusal.code != "permissiondenied":
                raise
            log.warn(unread)
            return
        raws = [raw for part in parts for raw in with_pages(part["pages"], "deletedrevisions")]
        accounts = wiki.accounts(raws)
        for raw in _creations(raws, deleted):
            if (revision := wiki.revision(raw, accounts, groups=False)).text:
                log.count("page(s) deleted as spam read as damage")
                yield revision.edit("", revision.text or "", "nothing", damaging=True)


def _creations(raws: list[Json], deleted: dict[str, list[str]]) -> Iterable[Json]:
    """A title can have had several lives. Each deletion ended the last that began before it."""
    chosen = {}
    for raw in sorted(raws, key=lambda each: each["revid"]):
        for time in deleted[raw["title"]]:
            if not raw.get("parentid") and raw["timestamp"] <= time:
                chosen[raw["title"], time] = raw
    return {raw["revid"]: raw for raw in chosen.values()}.values()
