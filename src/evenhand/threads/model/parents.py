"""Who replied to whom, on forums that show a topic as one flat list."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from msgspec.structs import replace

from evenhand.threads.model import cues
from evenhand.threads.model.prose import is_nudge, own_text, own_words
from evenhand.threads.records import Post

QUOTE_REACH_POSTS = 30
_MENTION = re.compile(
    r"(?<!\w)(?:@|(?:hi|hello|hey|dear|thanks|thank you)[, ]{1,2})(\w(?:[\w.-]*\w)?)", re.IGNORECASE
)
_QUOTE = re.compile(r"^ {0,3}>[ >]*(\S.{11,79})", re.MULTILINE)


def infer_parents(posts: Sequence[Post], *, megathread: bool = False) -> tuple[Post, ...]:
    """Give each post after the first a parent, keeping those that the forum gave.

    A quotation decides, then a mention or a greeting by name, then order: the asker, a returning
    writer and anyone who only reacts continue the latest exchange, and a newcomer gives a new
    answer. What the asker adds before any answer is a comment. In a megathread, a newcomer who
    asks starts an exchange.
    """
    opening = posts[0]
    placed = {opening.id: opening}
    in_branches: dict[str, Post] = {}
    latest_by_name: dict[str, Post] = {}
    recent: list[tuple[Post, str]] = []
    exchange_authors: set[str | None] = set()
    for post in posts[1:]:
        if is_nudge(post.text):
            placed[post.id] = replace(post, parent=post.parent or opening.id)
            if post.parent in in_branches:
                in_branches[post.id] = post
            continue
        words = own_words(post.text)
        by_asker = post.author is not None and post.author == opening.author
        returning = post.author is not None and post.author.casefold() in latest_by_name
        if megathread:
            continues = post.author in exchange_authors or not cues.asks(words)
        else:
            continues = by_asker or returning or cues.reacts(words)
        if post.parent in placed:
            target = in_branches.get(post.parent or "")
        else:
            target = _quoted(post, recent) or _mentioned(post, latest_by_name)
            if target is None and continues and recent:
                target = recent[-1][0]
        if target is not None:
            post = replace(post, parent=target.id)
        elif not megathread and (by_asker or cues.says_me_too(words)) and not post.accepted:
            post = replace(post, parent=opening.id, kind="comment")
        else:
            post = replace(post, parent=opening.id)
            exchange_authors.clear()
        placed[post.id] = post
        if post.kind != "comment" or target is not None:
            in_branches[post.id] = post
            recent.append((post, " ".join(own_text(post.text).split())))
            if post.author is not None:
                exchange_authors.add(post.author)
                if not by_asker:
                    latest_by_name[post.author.casefold()] = post
    return tuple(placed.values())


def _quoted(post: Post, earlier: Sequence[tuple[Post, str]]) -> Post | None:
    quote = _QUOTE.search(post.text)
    if quote is None:
        return None
    wanted = " ".join(quote[1].split())
    nearby = reversed(earlier[-QUOTE_REACH_POSTS:])
    return next((other for other, text in nearby if wanted in text), None)


def _mentioned(post: Post, latest_by_name: dict[str, Post]) -> Post | None:
    names = (name.casefold() for name in _MENTION.findall(normalize("NFC", own_text(post.text))))
    return next((latest_by_name[name] for name in names if name in latest_by_name), None)
