"""Keep a followed forum's order in step with the clock, with no request and no model run."""

import math
import time

from sqlalchemy import func

from evenhand.learning.scorer import batched
from evenhand.service import item_rows, judging
from evenhand.service.models import LoadedModel
from evenhand.service.store import Store, items, tables
from evenhand.service.store.sources import Source

_STEP_SECONDS = 36
"""A score counts hundredths of an hour. Whole steps add up with no drift."""
_BEHIND_SHARE = 0.01
"""Of the time since its last post, by which a thread's wait may lag. Old ones barely move."""
_STORED_AT_ONCE = 100


def advance(store: Store, source: Source, model: LoadedModel) -> None:
    """An item's ``updated`` is the time that its score counts up to."""
    now, item = time.time(), tables.items.c
    allowed = func.max(_STEP_SECONDS, (now - item.site["active"].as_float()) * _BEHIND_SHARE)
    behind = items.scored_by(model.id, model.stamp), item.updated <= now - allowed
    for rows in batched(items.scan(store, source.id, *behind), _STORED_AT_ONCE):
        entries = []
        for row in rows:
            seconds = math.floor((now - row.updated) / _STEP_SECONDS) * _STEP_SECONDS
            thread, score = item_rows.unpacked(source, row)
            score, updated = score.later(thread, seconds / 3600), row.updated + seconds
            entries.append(item_rows.entry(source, thread, score, model, updated=updated))
        with store.write() as db:
            judging.refresh(db, source, rows, entries)
