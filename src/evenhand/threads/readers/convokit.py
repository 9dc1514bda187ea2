"""ConvoKit corpora: utterances.jsonl, and the titles in conversations.json."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from evenhand.files.log import ReadLog
from evenhand.threads.readers.pieces import Head, Id, Piece, moment, text_id
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.readers.reddit import GONE
from evenhand.threads.records import Post

NAME = "a ConvoKit corpus"
UNUSED_FILES = ("speakers.json", "users.json", "corpus.json", "index.json")
_OLD_NAMES = {"root": "conversation_id", "reply-to": "reply_to", "user": "speaker"}


class _Utterance(Struct):
    id: Id
    conversation_id: Id
    text: str | None = None
    speaker: Id | None = None
    reply_to: Id | None = None
    timestamp: str | float | None = None


def matches(value: Mapping[str, Any]) -> bool:
    keys = {_OLD_NAMES.get(key, key) for key in value}
    return {"conversation_id", "speaker", "reply_to", "text"} <= keys


def read(value: Mapping[str, Any], log: ReadLog) -> Iterator[Piece]:
    renamed = {_OLD_NAMES.get(key, key): item for key, item in value.items()}
    said = msgspec.convert(renamed, _Utterance, strict=False)
    post = Post(
        id=str(said.id),
        parent=text_id(said.reply_to),
        kind="deleted" if said.text in GONE else None,
        text="" if said.text in GONE else said.text or "",
        author=None if said.speaker in GONE else text_id(said.speaker),
        created=moment(said.timestamp),
        private=is_private(value) or None,
    )
    yield Piece(thread=str(said.conversation_id), post=post, opens=post.parent is None)


def titles(conversations: Any) -> Iterator[Piece]:
    for thread, entry in conversations.items() if isinstance(conversations, dict) else ():
        meta = entry.get("meta", entry) if isinstance(entry, dict) else None
        if isinstance(meta, dict):
            title = meta["title"] if isinstance(meta.get("title"), str) else ""
            yield Piece(thread=thread, head=Head(title, private=is_private(entry) or None))
