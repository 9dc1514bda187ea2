"""What happens to a thread from any forum: privacy, limits, reply structure and megathreads."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from evenhand.errors import Hint
from evenhand.files.log import ReadLog
from evenhand.threads.model import cues
from evenhand.threads.model.branches import (
    in_order,
    infer_parents,
    one_name_each,
    same_author,
    subtrees,
)
from evenhand.threads.model.prose import own_sentences, own_words
from evenhand.threads.readers.privacy import with_private_replies
from evenhand.threads.records import Post, Thread

MAX_POSTS = 20_000
MAX_DEPTH = 2_000
MAX_POST_CHARACTERS = 1_000_000
OPENING_CHARACTERS = 3000

_MEGATHREAD = re.compile(
    r"\bmega[ -]?thread|\b(?:questions?|q ?& ?a|help) thread\b"
    r"|\b(?:post|ask) (?:\w+ ){0,4}questions (?:\S+ ){0,4}(?:here|below)\b",
    re.IGNORECASE,
)
_READ_PRIVATE = Hint("To read what is private, use {include_private}.")
_ANNOUNCEMENT = re.compile(
    r"^\W*(?:announc\w+|ann\]|reminder|welcome to)"
    r"|\b(?:(?:is|are|now) (?:released|posted)|deadline extended|class cancell?ed)\W*$",
    re.IGNORECASE,
)


def ready_to_score(thread: Thread, log: ReadLog, *, include_private: bool) -> Iterator[Thread]:
    """The thread as it is scored, then any questions inside it that stand alone."""
    if excess := _past_limits(thread):
        log.skip(f"thread {thread.id}", f"{excess}; split it")
        return
    posts = one_name_each(in_order(with_private_replies(thread.posts)))
    thread = replace(thread, private=thread.private or posts[0].private)
    if not include_private:
        if thread.private:
            log.leave_out("private thread(s)", hint=_READ_PRIVATE)
            log.private[thread.id] = posts[0].created
            return
        public = tuple(post for post in posts if not post.private)
        log.leave_out("private post(s)", len(posts) - len(public), _READ_PRIVATE)
        log.private |= {f"{thread.id}/{post.id}": post.created for post in posts if post.private}
        posts = public
    kind = _kind(thread, posts[0])
    if any(post.parent is None for post in posts[1:]):
        posts = infer_parents(posts, megathread=kind in ("megathread", "announcement"))
    thread = replace(thread, posts=_unnamed(posts), kind=kind)
    yield from _split(thread) if kind in ("megathread", "announcement") else [thread]


def _past_limits(thread: Thread) -> str | None:
    if len(thread.posts) > MAX_POSTS:
        return f"it has over {MAX_POSTS:,} posts"
    depths: dict[str | None, int] = {}
    for post in thread.posts:
        depths[post.id] = depths.get(post.parent, -1) + 1
        if depths[post.id] > MAX_DEPTH:
            return f"its replies are nested over {MAX_DEPTH:,} deep"
        if len(post.text) > MAX_POST_CHARACTERS:
            return f"post {post.id} has over {MAX_POST_CHARACTERS:,} characters"
    return None


def _unnamed(posts: tuple[Post, ...]) -> tuple[Post, ...]:
    """Whoever posted anonymously gets an alias throughout, so the asker is still known as such."""
    hidden = dict.fromkeys(post.author for post in posts if post.anonymous and post.author)
    aliases = {author: f"anonymous {number}" for number, author in enumerate(hidden, 1)}
    return tuple(
        replace(post, author=aliases[post.author]) if post.author in aliases else post
        for post in posts
    )


def _kind(thread: Thread, opening: Post) -> str | None:
    """The forum's word for it, or else what the title and the opening post show."""
    if thread.kind in ("megathread", "announcement"):
        return thread.kind
    if _MEGATHREAD.search(thread.title) and "?" not in thread.title:
        return "megathread"
    if thread.kind == "question" or cues.asks(thread.title):
        return thread.kind
    signs = [opening.staff, thread.kind == "discussion", _ANNOUNCEMENT.search(thread.title)]
    if not any(signs):
        return thread.kind
    words = f"{thread.title}. {own_words(opening.text[:OPENING_CHARACTERS])}"
    # Staff ask questions too, and one that is dropped from the queue is never seen. So a single
    # sign counts only for an impersonal text that asks nothing; two outweigh "Any questions?".
    doubtful = (
        cues.asks(words) or cues.reports_failure(words) or bool(re.search(r"\b[Ii]\b", words))
    )
    return "announcement" if sum(map(bool, signs)) > doubtful else thread.kind


def _split(thread: Thread) -> Iterator[Thread]:
    """The notice, with the replies that ask nothing; then each question as a thread."""
    opening = thread.posts[0]
    kept, questions = [opening], []
    for head, *under in subtrees(thread.posts):
        words = own_words(head.text)
        wants_help = cues.asks(words) or cues.reports_failure(words)
        # In a megathread, a statement that somebody took up was a question too.
        taken_up = thread.kind == "megathread" and bool(under)
        if not same_author(head, opening) and (wants_help or taken_up):
            questions.append(_alone(thread, head, under))
        else:
            kept += [head, *under]
    yield replace(thread, posts=tuple(kept), kind="announcement")
    yield from questions


def _alone(thread: Thread, question: Post, under: list[Post]) -> Thread:
    first = next(iter(own_sentences(question.text[:OPENING_CHARACTERS])), None)
    summary = question.text[first.start : first.end] if first else ""
    # Under a question, forums that allow only comments put the answers in comments too.
    posts = (
        replace(question, parent=None, kind=None),
        *(replace(p, kind=None) if p.kind == "comment" else p for p in under),
    )
    return replace(
        thread,
        id=f"{thread.id}/{question.id}",
        title=summary,
        category=thread.category or thread.title or None,
        kind="question",
        posts=infer_parents([replace(post, parent=None) for post in posts])
        if all(post.parent == question.id for post in under)
        else posts,
        url=question.url or thread.url,
    )
