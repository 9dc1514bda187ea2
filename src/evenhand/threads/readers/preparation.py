"""What happens to a thread from any forum: privacy, limits, reply structure and megathreads."""

from collections.abc import Iterator

from msgspec.structs import replace

from evenhand.errors import Hint
from evenhand.files.log import ReadLog
from evenhand.threads.model.branches import in_order, one_name_each
from evenhand.threads.readers.privacy import with_private_replies
from evenhand.threads.readers.splitting import split
from evenhand.threads.records import Post, Thread

MAX_POSTS = 20_000
MAX_DEPTH = 2_000
MAX_POST_CHARACTERS = 1_000_000

_READ_PRIVATE = Hint("To read what is private, use {include_private}.")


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
    for part in split(replace(thread, posts=posts)):
        yield replace(part, posts=_unnamed(part.posts))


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
        replace(post, author=alias, listed=post.listed and alias)
        if (alias := aliases.get(post.author or ""))
        else post
        for post in posts
    )
