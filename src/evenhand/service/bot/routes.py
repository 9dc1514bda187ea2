"""Approving nudges, and the forum's webhooks."""

import hmac
import os
import re
from collections.abc import Iterator
from functools import partial
from operator import methodcaller
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Header, Response
from msgspec import Meta, Struct

from evenhand.files.limits import MEGABYTE
from evenhand.files.remote import LOGINS_VARIABLE
from evenhand.service.access import Door
from evenhand.service.api.replies import Body, Number, decoded, reply, shaped
from evenhand.service.bot import nudges
from evenhand.service.bot.follower import ForumFollower, forums_in
from evenhand.service.feature import Feature
from evenhand.service.refusals import Conflict, Forbidden, NotFound
from evenhand.service.service import CurrentService, Service
from evenhand.service.sessions import same
from evenhand.service.settings import Settings
from evenhand.service.store import items, sources
from evenhand.threads import Rules
from evenhand.threads.model.prose import SIGNATURE, is_nudge

router = APIRouter(tags=["Nudges"])
WEBHOOK_VARIABLE = "EVENHAND_WEBHOOK_SECRET"
_WEBHOOKS = Door(re.compile("/hooks/.*"), MEGABYTE, at_once=8, needs_token=False)


class Approval(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=4000, pattern=r"\S")] | None = None


def feature(settings: Settings) -> Feature:
    forums = forums_in(settings.forums)
    return Feature(
        router,
        doors=[_WEBHOOKS],
        sites={source: partial(ForumFollower, urls=urls) for source, urls in forums.items()},
        announce=_announce,
        tunes={"threads": methodcaller("tuned", rules=Rules.load(settings.rules))},
    )


def _announce(service: Service, url: str) -> Iterator[str]:
    settings = service.settings
    for name, follower in service.followers.items():
        if not isinstance(follower, ForumFollower):
            continue
        posting = "posted automatically" if settings.auto_post else "posted once they are approved"
        if not follower.forum.username:
            posting = f"only proposed, as {LOGINS_VARIABLE} has no API key for it"
        yield f"Following the forum {name}. Its nudges are {posting}."
        if os.environ.get(WEBHOOK_VARIABLE):
            base = settings.public_urls[0].rstrip("/") if settings.public_urls else url
            yield f"Its webhook, signed with {WEBHOOK_VARIABLE}, goes to {base}/hooks/{quote(name)}"


@router.get("/api/sources/{source}/nudges")
@shaped(gives=list[nudges.StoredNudge])
def list_nudges(
    service: CurrentService, source: str, status: nudges.Status = "proposed"
) -> Response:
    """A forum's nudges with this status, for its 200 most urgent threads."""
    with service.store.read() as db:
        return reply(nudges.of_source(db, sources.get(db, source).id, status))


@router.get("/api/items/{key}/nudges")
@shaped(gives=list[nudges.StoredNudge])
def get_nudges(service: CurrentService, key: Number) -> Response:
    """A thread's nudges, newest first."""
    with service.store.read() as db:
        return reply(nudges.shown(db, items.get(db, key).key))


@router.post("/api/nudges/{nudge}/approve")
@shaped(takes=Approval, gives=nudges.StoredNudge)
def approve_nudge(
    service: CurrentService, nudge: Number, body: Body, version: int | None = None
) -> Response:
    """Let the bot post a nudge, in your `text` if you give one. It rereads the thread first.

    `version` is that of the item as you read it. A thread that has changed since gives a 409.
    """
    text = decoded(body or b"{}", Approval).text
    with service.store.write() as db:
        proposed = nudges.get(db, nudge)
        item = items.get(db, proposed.item)
        if version not in (None, item.version):
            raise Conflict(nudges.MOVED)
        follower = service.followers.get(item.source)
        if not isinstance(follower, ForumFollower) or not follower.forum.username:
            raise Conflict(
                f"To post, the service needs --forum, and the bot's API key in {LOGINS_VARIABLE}. "
                "Until then, copy the nudge and post it yourself."
            )
        edits = {}
        if text and (text := text.strip()) != proposed.text:
            edits = {"text": text if is_nudge(text) else f"{text}\n\n{SIGNATURE}", "edited": True}
        approved = nudges.decide(db, nudge, status="approved", **edits)
    follower.wake()
    return reply(approved)


@router.post("/api/nudges/{nudge}/dismiss")
@shaped(gives=nudges.StoredNudge)
def dismiss_nudge(service: CurrentService, nudge: Number) -> Response:
    """Turn a nudge down. It is not proposed again."""
    with service.store.write() as db:
        return reply(nudges.decide(db, nudge, status="dismissed"))


@router.post("/hooks/{source}")
def take_webhook(
    service: CurrentService,
    source: str,
    body: Body,
    x_discourse_event_signature: Annotated[str, Header()] = "",
) -> Response:
    """Discourse's webhook. It only says what to read now: nothing in it is stored."""
    secret = os.environ.get(WEBHOOK_VARIABLE, "")
    signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
    if not secret or not same(x_discourse_event_signature, f"sha256={signature}"):
        raise Forbidden(f"The signature does not match the service's {WEBHOOK_VARIABLE}.")
    if not isinstance(follower := service.followers.get(source), ForumFollower):
        raise NotFound(f'No forum is followed as "{source[:80]}".')
    match decoded(body):
        case {"post": {"topic_id": int(topic), "id": int(post)}}:
            follower.hint(topic, post)
        case (
            {"post": {"topic_id": int(topic)}}
            | {"solved": {"topic_id": int(topic)}}
            | {"topic": {"id": int(topic)}}
        ):
            follower.hint(topic)
    return reply({"status": "ok"})
