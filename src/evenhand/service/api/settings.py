"""A queue's settings."""

from typing import Any

from fastapi import APIRouter, Response

from evenhand.service import queue_settings
from evenhand.service.api.replies import Body, decoded, reply, shaped
from evenhand.service.queue_settings import Kept
from evenhand.service.refusals import Conflict
from evenhand.service.service import CurrentService

router = APIRouter(prefix="/api/sources/{source}", tags=["Queues"])


def _described(kept: Kept) -> dict[str, Any]:
    defaults = {name: getattr(type(kept.values), name) for name in kept.values.fields}
    return {"settings": {**defaults, **kept.given}, "version": kept.version}


@router.get("/settings")
def get_settings(service: CurrentService, source: str) -> Response:
    """The settings that the source's kind has, as this queue keeps them."""
    target = service.source(source)
    with service.store.read() as db:
        return reply(_described(queue_settings.get(db, target)))


@router.patch("/settings")
@shaped(takes=dict[str, Any])
def change_settings(
    service: CurrentService, source: str, body: Body, version: str | None = None
) -> Response:
    """Change those that the body names. Null restores a default.

    The reply's `job`, if there is one, scores the items again; verdicts stay. With the `version`
    that GET gave, it is refused if the settings have changed since.
    """
    target, changes = service.source(source), decoded(body, dict[str, Any])
    model = service.models.of(target)
    with service.store.write() as db:
        if version not in (None, queue_settings.get(db, target).version):
            raise Conflict(
                "Nothing was saved: someone has changed these settings since you looked. "
                "Look again, then make your change."
            )
        kept = queue_settings.change(db, target, changes)
        # What the model refuses is not kept.
        model.under(kept)
    if follower := service.followers.get(target.id):
        follower.wake()
    return reply(_described(kept) | {"job": service.rescore(target)})
