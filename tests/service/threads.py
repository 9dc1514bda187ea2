"""Plain threads, and what a downloaded report holds."""

import base64
import gzip
import re
from datetime import UTC, datetime, timedelta

NOON = datetime(2026, 3, 9, 12, tzinfo=UTC)
ANSWER = "That is probably the lock, which is held until the first step ends."


def asked(id_, *replies, hours_ago=0, **fields):
    """A question, with replies given as an author or as a post's fields."""
    created = (NOON - timedelta(hours=hours_ago)).isoformat()
    text = f"Why does my {id_} job never finish? It hangs at the first step."
    posts = [{"id": "q", "author": "ana", "created": created, "text": text}]
    answer = {"parent": "q", "author": "bo", "created": created, "text": ANSWER}
    for at, reply in enumerate(replies):
        posts.append(
            answer | {"id": f"r{at}"} | ({"author": reply} if isinstance(reply, str) else reply)
        )
    return {"id": id_, "title": f"Job {id_} hangs", "posts": posts, **fields}


def unpacked(report):
    """The page's own text, and that of the items and search terms packed in it."""
    chunks = re.findall(r"H4sI[\w+/=]+", report)
    return report + "".join(gzip.decompress(base64.b64decode(each)).decode() for each in chunks)
